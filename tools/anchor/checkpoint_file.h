/* A segment's file of cosignatures, to which each witness's thread adds its own. */
#ifndef HATS_ANCHOR_CHECKPOINT_FILE_H
#define HATS_ANCHOR_CHECKPOINT_FILE_H

#include "peer.h"

/* `note` is the segment's checkpoint with the log's line, and `line` is the witness's. A good line
 * of that witness that is there already stays, since it is the earlier. A file that is damaged, or
 * about another tree, is moved into .recorder. */
HATS_MUST_USE bool hats_checkpoint_file_add(const hats_anchor_peer *peer, uint64_t number,
                                            const hats_signed_note *note, hats_bytes line,
                                            hats_error *error);

#endif
