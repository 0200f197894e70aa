/* Sorted keys, with which the checks group, find and count in O(n log n). */
#ifndef HATS_H33_INDEX_H
#define HATS_H33_INDEX_H

#include "base/arena.h"

/* Keys are ordered by their members in turn, so ending with the position makes the sort stable. */
typedef struct {
    hats_bytes group;
    hats_bytes subgroup;
    hats_bytes text;
    int64_t number;
    size_t position;
} h33_key;

typedef struct {
    h33_key *keys;
    size_t count;
} h33_index;

/* An empty index with room for `capacity` keys. False if memory runs out. */
HATS_MUST_USE bool hats_h33_index_new(hats_arena *arena, size_t capacity, h33_index *index);

static inline void hats_h33_index_add(h33_index *index, h33_key key) {
    index->keys[index->count++] = key;
}

void hats_h33_index_sort(h33_index *index);

/* The keys of one group and subgroup, as a view of the index; it may be empty. */
h33_index hats_h33_index_group(const h33_index *index, hats_bytes group, hats_bytes subgroup);

/* The last key that does not sort after `key`, if it has the same group and subgroup; or NULL. */
const h33_key *hats_h33_index_latest(const h33_index *index, h33_key key);

static inline bool hats_h33_index_has(const h33_index *index, hats_bytes group) {
    return hats_h33_index_group(index, group, (hats_bytes){0}).count > 0;
}

/* The key before the one at `i`, if the two have the same group and subgroup; or NULL. */
const h33_key *hats_h33_index_previous(const h33_index *index, size_t i);

#endif
