#include "pair_list.h"

#include "base/buffer.h"

#include <stdlib.h>

bool hats_pair_list_add(void *list, hats_bytes key, hats_bytes value, hats_error *error) {
    hats_pair_list *to = list;
    hats_listed_pair *pairs = hats_grow(to->pairs, &to->capacity, to->count + 1, sizeof *pairs);
    to->pairs = pairs != NULL ? pairs : to->pairs;
    uint8_t *copy = hats_arena_alloc(&to->arena, key.size + value.size + 1);
    if (pairs == NULL || copy == NULL) {
        return hats_out_of_memory(error);
    }
    if (key.size > 0) {
        memcpy(copy, key.data, key.size);
    }
    if (value.size > 0) {
        memcpy(copy + key.size, value.data, value.size);
    }
    pairs[to->count++] = (hats_listed_pair){{copy, key.size}, {copy + key.size, value.size}};
    return true;
}

static int by_key(const void *a, const void *b) {
    return hats_bytes_compare(((const hats_listed_pair *)a)->key,
                              ((const hats_listed_pair *)b)->key);
}

const hats_bytes *hats_pair_list_sort(hats_pair_list *list) {
    size_t kept = 1;
    while (kept < list->count && by_key(&list->pairs[kept - 1], &list->pairs[kept]) < 0) {
        kept++;
    }
    if (kept >= list->count) {
        return NULL;
    }
    qsort(list->pairs, list->count, sizeof *list->pairs, by_key);
    const hats_bytes *repeated = NULL;
    kept = 1;
    for (size_t i = 1; i < list->count; i++) {
        if (by_key(&list->pairs[kept - 1], &list->pairs[i]) == 0) {
            repeated = &list->pairs[kept - 1].key;
        } else {
            list->pairs[kept++] = list->pairs[i];
        }
    }
    list->count = kept;
    return repeated;
}

size_t hats_pair_list_seek(const hats_pair_list *list, hats_bytes key) {
    size_t low = 0;
    for (size_t high = list->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (hats_bytes_compare(list->pairs[middle].key, key) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

bool hats_pair_list_has(const hats_pair_list *list, hats_bytes key) {
    const size_t place = hats_pair_list_seek(list, key);
    return place < list->count && hats_bytes_equal(list->pairs[place].key, key);
}

void hats_pair_list_free(hats_pair_list *list) {
    free(list->pairs);
    hats_arena_free(&list->arena);
    *list = (hats_pair_list){0};
}
