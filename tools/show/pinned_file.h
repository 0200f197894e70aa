/* Reads a file a second time, and gives out no byte but those that had a known SHA-256. */
#ifndef HATS_SHOW_PINNED_FILE_H
#define HATS_SHOW_PINNED_FILE_H

#include "crypto/hash.h"
#include "folder/folder.h"

/* Starts as {0}. */
typedef struct {
    hats_folder_file file;
    hats_buffer path;
    bool is_pinned; /* `digests` are those of the blocks of a file with this SHA-256 */
    uint8_t sha256[HATS_HASH_SIZE];
    hats_buffer digests;
    hats_buffer block;
    size_t blocks_read;
    hats_bytes unread; /* of the block */
} hats_pinned_file;

/* Fails unless the file has this hash. It closes the file that was open before. Without a
 * `folder`, `name` is a path. Both must outlive the reading. */
HATS_MUST_USE bool hats_pinned_open(hats_pinned_file *file, const hats_folder *folder,
                                    const char *name, const uint8_t sha256[HATS_HASH_SIZE],
                                    hats_error *error);

/* Reading fails if the file has changed since it was opened. */
hats_source hats_source_of_pinned(hats_pinned_file *file);

void hats_pinned_close(hats_pinned_file *file);

#endif
