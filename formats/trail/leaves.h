/* From entries to the trail's tree. */
#ifndef HATS_TRAIL_LEAVES_H
#define HATS_TRAIL_LEAVES_H

#include "merkle/range.h"
#include "trail/chunk.h"

/* Adds the entries of a chunk that has its text, from `place` on, until `range` ends at `end` or
 * the chunk does. `range` must end at the entry that is next. */
void hats_chunk_hash(const hats_chunk *chunk, hats_cpu cpu, hats_chunk_place *place, uint64_t end,
                     hats_range *range);

/* Adds a segment's seal entry, which follows its stored ones. */
void hats_range_add_seal(hats_range *range, int64_t closed,
                         const uint8_t seal_digest[HATS_HASH_SIZE]);

#endif
