/* Padded standard base64. */
#ifndef HATS_MATRIX_FORMATS_BASE64_H
#define HATS_MATRIX_FORMATS_BASE64_H

#include "base/buffer.h"

/* False if `text` is anything else; some bytes may have been appended by then. */
HATS_MUST_USE bool hats_base64_append_decoded(hats_buffer *out, hats_bytes text);

#endif
