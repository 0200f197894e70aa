#include "index.h"

#include <stdlib.h>

typedef int (*comparison)(const void *, const void *);

static int compare_groups(const void *left, const void *right) {
    const h33_key *a = left;
    const h33_key *b = right;
    const int order = hats_bytes_compare(a->group, b->group);
    return order != 0 ? order : hats_bytes_compare(a->subgroup, b->subgroup);
}

static int compare_keys(const void *left, const void *right) {
    const h33_key *a = left;
    const h33_key *b = right;
    int order = compare_groups(a, b);
    order = order != 0 ? order : hats_bytes_compare(a->text, b->text);
    order = order != 0 ? order : (a->number > b->number) - (a->number < b->number);
    return order != 0 ? order : (a->position > b->position) - (a->position < b->position);
}

/* How many keys sort before `key`, or also level with it. */
static size_t rank(const h33_index *index, const h33_key *key, comparison compare,
                   bool with_equal) {
    size_t low = 0;
    size_t high = index->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        const int order = compare(&index->keys[middle], key);
        if (order < 0 || (order == 0 && with_equal)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

bool hats_h33_index_new(hats_arena *arena, size_t capacity, h33_index *index) {
    *index = (h33_index){hats_arena_array(arena, capacity + 1, sizeof(h33_key)), 0};
    return index->keys != NULL;
}

void hats_h33_index_sort(h33_index *index) {
    qsort(index->keys, index->count, sizeof(h33_key), compare_keys);
}

h33_index hats_h33_index_group(const h33_index *index, hats_bytes group, hats_bytes subgroup) {
    const h33_key key = {.group = group, .subgroup = subgroup};
    const size_t first = rank(index, &key, compare_groups, false);
    return (h33_index){index->keys + first, rank(index, &key, compare_groups, true) - first};
}

const h33_key *hats_h33_index_latest(const h33_index *index, h33_key key) {
    const size_t count = rank(index, &key, compare_keys, true);
    const h33_key *last = count > 0 ? &index->keys[count - 1] : NULL;
    return last != NULL && compare_groups(last, &key) == 0 ? last : NULL;
}

const h33_key *hats_h33_index_previous(const h33_index *index, size_t i) {
    const h33_key *key = &index->keys[i];
    return i > 0 && compare_groups(key - 1, key) == 0 ? key - 1 : NULL;
}
