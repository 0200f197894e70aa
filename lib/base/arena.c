#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>

enum {
    SMALL_BLOCK = 8 * 1024,
    LARGE_BLOCK = 120 * 1024
};

typedef struct hats_arena_block {
    struct hats_arena_block *next;
    size_t used;
    size_t capacity;
    alignas(max_align_t) uint8_t data[];
} block;

static void free_blocks(block *list) {
    while (list != NULL) {
        block *next = list->next;
        free(list);
        list = next;
    }
}

static block *add_block(hats_arena *arena, size_t size) {
    block *added = arena->spare;
    if (added != NULL && size <= added->capacity) {
        arena->spare = added->next;
    } else {
        const size_t usual = arena->used + size <= SMALL_BLOCK ? SMALL_BLOCK : LARGE_BLOCK;
        const size_t capacity = size > usual ? size : usual;
        added = malloc(sizeof *added + capacity);
        if (added == NULL) {
            return NULL;
        }
        added->capacity = capacity;
    }
    added->used = 0;
    added->next = arena->blocks;
    arena->blocks = added;
    return added;
}

void *hats_arena_alloc(hats_arena *arena, size_t size) {
    if (size > SIZE_MAX / 2) {
        return NULL;
    }
    size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    block *current = arena->blocks;
    if (current == NULL || size > current->capacity - current->used) {
        current = add_block(arena, size);
        if (current == NULL) {
            return NULL;
        }
    }
    current->used += size;
    arena->used += size;
    return current->data + current->used - size;
}

void *hats_arena_array(hats_arena *arena, size_t count, size_t item_size) {
    if (item_size != 0 && count > SIZE_MAX / item_size) {
        return NULL;
    }
    void *items = hats_arena_alloc(arena, count * item_size);
    return items != NULL ? memset(items, 0, count * item_size) : NULL;
}

char *hats_arena_copy(hats_arena *arena, const void *data, size_t size) {
    char *copy = size < SIZE_MAX ? hats_arena_alloc(arena, size + 1) : NULL;
    if (copy != NULL) {
        if (size > 0) {
            memcpy(copy, data, size);
        }
        copy[size] = '\0';
    }
    return copy;
}

char *hats_arena_text(hats_arena *arena, const char *text) {
    return hats_arena_copy(arena, text, strlen(text));
}

void hats_arena_reset(hats_arena *arena) {
    while (arena->blocks != NULL) {
        block *emptied = arena->blocks;
        arena->blocks = emptied->next;
        /* Spare blocks are all one size, so that any of them fits and none piles up unused. */
        if (emptied->capacity == LARGE_BLOCK) {
            emptied->next = arena->spare;
            arena->spare = emptied;
        } else {
            free(emptied);
        }
    }
    arena->used = 0;
}

void hats_arena_free(hats_arena *arena) {
    free_blocks(arena->blocks);
    free_blocks(arena->spare);
    *arena = (hats_arena){0};
}
