/* Asks an RFC 3161 authority for a time stamp. */
#ifndef HATS_ANCHOR_AUTHORITY_H
#define HATS_ANCHOR_AUTHORITY_H

#include "stamp/stamp.h"
#include "tools/network/http.h"

/* True only for a sound answer to this very request. With `certificates`, they must also back it;
 * without, `stamp` has no times. `*reply` lasts until the next request. */
HATS_MUST_USE bool hats_authority_ask(hats_http *http, hats_stamp_authority *certificates,
                                      const uint8_t digest[HATS_HASH_SIZE], hats_bytes *reply,
                                      hats_stamp *stamp, hats_error *error);

/* Appends a file of certificates to `pem`, and reads them. NULL on failure. */
HATS_MUST_USE hats_stamp_authority *hats_authority_read(const char *path, hats_buffer *pem,
                                                        hats_error *error);

#endif
