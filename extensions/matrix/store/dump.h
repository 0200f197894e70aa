/* A store as JSON Lines: one {"k": hex key, "v": hex value} to a line. */
#ifndef HATS_MATRIX_STORE_DUMP_H
#define HATS_MATRIX_STORE_DUMP_H

#include "base/buffer.h"
#include "base/source.h"
#include "source.h"

/* Reads all of `text`, whose lines may be in any order. Unless `wants_deep_nodes`, those are not
 * kept. Errors carry a line but no file name. Close `source` whatever this returns. */
HATS_MUST_USE bool hats_dump_open(hats_source text, bool wants_deep_nodes, hats_pair_source *source,
                                  hats_error *error);

void hats_dump_append(hats_buffer *out, hats_bytes key, hats_bytes value);

#endif
