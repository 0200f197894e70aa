/* Matrix defines a JSON number by the float64 nearest to it. */
#ifndef HATS_MATRIX_FORMATS_NUMBER_H
#define HATS_MATRIX_FORMATS_NUMBER_H

#include "base/buffer.h"

/* Appends the JSON number `text` as JavaScript prints that float64, or nothing if it is zero.
 * False if it overflows. Neither the locale nor libm plays a part. */
HATS_MUST_USE bool hats_number_append_canonical(hats_buffer *out, hats_bytes text);

#endif
