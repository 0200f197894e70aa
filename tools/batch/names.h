/* What the name of a file says about it. */
#ifndef HATS_BATCH_NAMES_H
#define HATS_BATCH_NAMES_H

#include "base/buffer.h"
#include "base/name.h"

/* Appends `path` without repeated slashes, "." parts or a final slash, so that every spelling of a
 * name gives one input in one shard. A name that could be taken for a flag keeps "./". */
void hats_name_normalise(hats_buffer *out, const char *path);

/* It ends in ".hats.json", as `hats seal` names a bundle, perhaps packed. */
bool hats_name_is_sealed(hats_bytes name);

bool hats_name_is_key_or_seed(hats_bytes name);

/* A bundle that is named after this file lies beside it, which is how a log in JSON is told. */
bool hats_has_own_bundle(const char *path);

/* It ends in ".json", perhaps packed, and is not named like a key or like macOS's "._" files. */
bool hats_name_may_be_bundle(hats_bytes name);

#endif
