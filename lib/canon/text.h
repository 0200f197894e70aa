/* The text of a bundle: short, visible, and in one normal form for good. */
#ifndef HATS_CANON_TEXT_H
#define HATS_CANON_TEXT_H

#include "base/bytes.h"

enum {
    HATS_TEXT_MAX_GIVEN = 4096,
    HATS_TEXT_MAX = 1024
};

/* Writes `given` in NFC, with a NUL. Returns NULL, or what is wrong as a phrase such as "it is
 * empty". Refused are: more than HATS_TEXT_MAX_GIVEN bytes, or HATS_TEXT_MAX in NFC; bad UTF-8;
 * control characters; and code points that Unicode 15.0 leaves unassigned, which later versions may
 * normalise differently. It allocates nothing. */
HATS_MUST_USE const char *hats_text_normalise(hats_bytes given, char out[HATS_TEXT_MAX + 1]);

#endif
