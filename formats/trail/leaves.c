/* No entry's hashes depend on another's, so each step runs across the SHA-256 lanes. */
#include "trail/leaves.h"

enum {
    GROUP = 256,        /* entries whose messages stay in the first cache */
    SUBTREE = 4 * 1024, /* leaves; the top levels of a smaller one would leave the lanes idle */
    LEAF_PREFIX = 14,
};

typedef struct {
    hats_trail_entry entries[GROUP];
    hats_message messages[GROUP];
    uint8_t salts[GROUP][HATS_HASH_SIZE];
    uint8_t digests[GROUP][HATS_HASH_SIZE];
    uint8_t spelt[GROUP][16];
} group;

static void spell_leaf_prefix(uint8_t out[LEAF_PREFIX], hats_entry_kind kind, int64_t time,
                              uint32_t source) {
    out[0] = 0;
    out[1] = (uint8_t)kind;
    hats_store_le(out + 2, (uint64_t)time, 8);
    hats_store_le(out + 10, source, 4);
}

static void derive_salts(group *g, size_t count, const uint8_t *seed, hats_cpu cpu) {
    for (size_t i = 0; i < count; i++) {
        hats_store_le(g->spelt[i], g->entries[i].number, 8);
        g->messages[i] = (hats_message){{seed, HATS_CHUNK_SEED_SIZE}, {g->spelt[i], 8}};
        g->entries[i].extra = g->salts[i];
    }
    hats_sha256_many(cpu, g->messages, count, (uint8_t *)g->salts);
}

static void hash_group(group *g, size_t count, hats_cpu cpu, uint8_t *leaves) {
    for (size_t i = 0; i < count; i++) {
        const hats_trail_entry *entry = &g->entries[i];
        const size_t salt_size = hats_is_text_kind(entry->kind) ? HATS_SALT_SIZE : 0;
        g->messages[i] = (hats_message){{entry->extra, salt_size}, entry->bytes};
    }
    hats_sha256_many(cpu, g->messages, count, (uint8_t *)g->digests);
    for (size_t i = 0; i < count; i++) {
        const hats_trail_entry *entry = &g->entries[i];
        spell_leaf_prefix(g->spelt[i], entry->kind, entry->time, entry->source);
        g->messages[i] =
            (hats_message){{g->spelt[i], LEAF_PREFIX},
                           {entry->is_withheld ? entry->extra : g->digests[i], HATS_HASH_SIZE}};
    }
    hats_sha256_many(cpu, g->messages, count, leaves);
}

void hats_chunk_hash(const hats_chunk *chunk, hats_cpu cpu, hats_chunk_place *place, uint64_t end,
                     hats_range *range) {
    group g;
    uint8_t leaves[SUBTREE * HATS_HASH_SIZE];
    end = end < chunk->first + chunk->count ? end : chunk->first + chunk->count;
    while (range->end < end) {
        const uint64_t aligned = SUBTREE - range->end % SUBTREE;
        const size_t wanted = (size_t)(end - range->end < aligned ? end - range->end : aligned);
        for (size_t done = 0; done < wanted; done += GROUP) {
            size_t count = 0;
            while (count < GROUP && done + count < wanted &&
                   hats_chunk_next(chunk, place, &g.entries[count])) {
                count++;
            }
            if (chunk->seed != NULL) {
                derive_salts(&g, count, chunk->seed, cpu);
            }
            hash_group(&g, count, cpu, leaves + done * HATS_HASH_SIZE);
        }
        hats_range_add_leaves(range, cpu, leaves, wanted);
    }
}

void hats_range_add_seal(hats_range *range, int64_t closed,
                         const uint8_t seal_digest[HATS_HASH_SIZE]) {
    uint8_t spelt[LEAF_PREFIX + HATS_HASH_SIZE], leaf[HATS_HASH_SIZE];
    spell_leaf_prefix(spelt, HATS_ENTRY_SEAL, closed, 0);
    memcpy(spelt + LEAF_PREFIX, seal_digest, HATS_HASH_SIZE);
    hats_sha256(spelt, sizeof spelt, leaf);
    hats_range_add_leaves(range, HATS_CPU_PORTABLE, leaf, 1);
}
