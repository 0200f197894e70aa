/* Makes chunks. */
#ifndef HATS_TRAIL_BUILDER_H
#define HATS_TRAIL_BUILDER_H

#include "base/buffer.h"
#include "base/error.h"
#include "trail/chunk.h"

/* Starts as {0}, and keeps its memory from one chunk to the next. */
typedef struct {
    uint64_t first;
    int64_t time_before;
    int64_t last_time;
    bool has_seed;
    uint8_t seed[HATS_CHUNK_SEED_SIZE];
    bool packs_hard; /* about a fifth smaller for logs, in several times the time */
    size_t count;
    uint8_t *columns; /* with room for a full chunk, so that adding is a few stores */
    hats_buffer extras;
    hats_buffer text;
    hats_buffer index; /* while packing */
    struct ZSTD_CCtx_s *packer;
} hats_chunk_builder;

/* Starts an empty chunk. `seed` must be fresh and random, or NULL for one that stores salts. */
HATS_MUST_USE bool hats_builder_start(hats_chunk_builder *builder, uint64_t first,
                                      int64_t time_before, const uint8_t *seed, hats_error *error);

/* Whether an entry of this kind and size is within the chunk's limits. Any fits an empty one. */
bool hats_builder_has_room(const hats_chunk_builder *builder, hats_entry_kind kind, size_t size);

/* The entry must fit, and not be dated before the last one. Its `number` is not read, and nor is
 * its `extra` if there is a seed. False if memory runs out. */
HATS_MUST_USE bool hats_builder_add(hats_chunk_builder *builder, const hats_trail_entry *entry);

/* The entries so far. It lasts until the next is added. */
hats_chunk hats_builder_view(const hats_chunk_builder *builder);

/* Appends the chunk as a segment stores it. It must have an entry. */
HATS_MUST_USE bool hats_builder_pack(hats_chunk_builder *builder, hats_buffer *out,
                                     hats_error *error);

void hats_builder_free(hats_chunk_builder *builder);

#endif
