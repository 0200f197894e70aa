/* What the name of a file says about it. */
#ifndef HATS_BATCH_NAMES_H
#define HATS_BATCH_NAMES_H

#include "base/buffer.h"
#include "base/error.h"

/* Appends `path` without repeated slashes, "." parts or a final slash, so that every spelling of a
 * name gives one input in one shard. A name that could be taken for a flag keeps "./". */
void hats_name_normalise(hats_buffer *out, const char *path);

/* `name` without ".gz" or ".zst". Suffixes match in any case. */
hats_bytes hats_name_unpacked(hats_bytes name);

/* It ends in ".hats.json", as `hats seal` names a bundle, perhaps packed. */
bool hats_name_is_sealed(hats_bytes name);

/* It ends in ".tar.zst", and so goes to a reader as it is. */
bool hats_name_is_archive(hats_bytes name);

/* It ends in ".json", perhaps packed, and is not named like a key or like macOS's "._" files. */
bool hats_name_may_be_bundle(hats_bytes name);

/* Finds under `directory` the log that the bundle's name was made from, and appends its path. The
 * bundle a/b/x.log.hats.json is looked for as a/b/x.log, b/x.log and x.log, each also with ".gz",
 * up to the first whose folder is there. */
HATS_MUST_USE bool hats_find_log(const char *directory, const char *bundle, hats_buffer *log,
                                 hats_error *error);

#endif
