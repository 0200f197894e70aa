/* Keys and values gathered in any order. */
#ifndef HATS_MATRIX_STORE_PAIR_LIST_H
#define HATS_MATRIX_STORE_PAIR_LIST_H

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    hats_bytes key;
    hats_bytes value;
} hats_listed_pair;

/* Starts as {0}. */
typedef struct {
    hats_listed_pair *pairs;
    size_t count;
    size_t capacity;
    hats_arena arena;
} hats_pair_list;

/* Copies a pair. It is a hats_pair_visitor, for a context that is a list. */
HATS_MUST_USE bool hats_pair_list_add(void *list, hats_bytes key, hats_bytes value,
                                      hats_error *error);

/* Sorts by key and keeps one pair of each. Returns a key that was repeated, or NULL. */
const hats_bytes *hats_pair_list_sort(hats_pair_list *list);

/* The place of the first key of a sorted list that is not below `key`. */
size_t hats_pair_list_seek(const hats_pair_list *list, hats_bytes key);
bool hats_pair_list_has(const hats_pair_list *list, hats_bytes key);
void hats_pair_list_free(hats_pair_list *list);

#endif
