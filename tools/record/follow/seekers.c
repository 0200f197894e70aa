#include "seekers.h"

#include "follower.h"
#include "names.h"

#include <stdlib.h>
#include <zlib.h>

static uint32_t key_of(const char *path) {
    const char *name = hats_name_of(path);
    return (uint32_t)crc32_z(0, (const uint8_t *)name, hats_name_root_size(name));
}

static void add(hats_follower *follower, hats_seekers *list, uint32_t key, hats_stream *stream) {
    hats_seeker *grown = hats_grow(list->items, &list->capacity, list->count + 1, sizeof *grown);
    if (hats_follow_need(follower, grown != NULL)) {
        list->items = grown;
        grown[list->count++] = (hats_seeker){key, stream};
    }
}

static int compare(const void *a, const void *b) {
    const hats_seeker *first = a;
    const hats_seeker *second = b;
    if (first->key != second->key) {
        return first->key < second->key ? -1 : 1;
    }
    return (first->stream->id > second->stream->id) - (first->stream->id < second->stream->id);
}

static void sort(hats_seekers *list) {
    if (list->count > 1) {
        qsort(list->items, list->count, sizeof *list->items, compare);
    }
}

static bool is_seeking(const hats_stream *stream) {
    return !stream->is_forgotten && stream->state != HATS_STREAM_PLACED &&
           stream->state != HATS_STREAM_DORMANT;
}

void hats_seekers_make(hats_follower *follower, hats_seekers *all) {
    for (size_t i = 0; i < follower->stream_count; i++) {
        hats_stream *stream = follower->streams[i];
        if (!is_seeking(stream)) {
            continue;
        }
        const uint32_t key = key_of(stream->log->name);
        add(follower, all, key, stream);
        if (key_of(stream->path) != key) {
            add(follower, all, key_of(stream->path), stream);
        }
    }
    sort(all);
}

/* Low for the likeliest: one from the same directory, that is no copy, and has only just gone. */
static uint32_t rank(const hats_stream *stream, const char *path) {
    const size_t size = (size_t)(hats_name_of(path) - path);
    const bool is_beside =
        strncmp(stream->path, path, size) == 0 && strchr(stream->path + size, '/') == NULL;
    return (is_beside ? 0U : 4U) + (stream->kept.is_copy ? 2U : 0U) +
           (stream->state == HATS_STREAM_GONE ? 1U : 0U);
}

static void select_by(hats_follower *follower, const hats_seekers *all, uint32_t key,
                      const char *path, hats_seekers *kin) {
    size_t low = 0;
    for (size_t high = all->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (all->items[middle].key < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    for (; low < all->count && all->items[low].key == key; low++) {
        hats_stream *stream = all->items[low].stream;
        if (is_seeking(stream)) {
            add(follower, kin, rank(stream, path), stream);
        }
    }
}

void hats_seekers_select(hats_follower *follower, const hats_seekers *all, const char *path,
                         hats_seekers *kin) {
    kin->count = 0;
    if (all->count == 0) {
        return;
    }
    const uint32_t key = key_of(path);
    select_by(follower, all, key, path, kin);
    char guess[PATH_MAX];
    for (size_t cursor = 0; hats_name_next_guess(path, &cursor, guess);) {
        if (key_of(guess) != key) {
            select_by(follower, all, key_of(guess), path, kin);
        }
    }
    sort(kin);
}

void hats_seekers_narrow(hats_seekers *kin, const char *path, const char *source) {
    /* A file that was already rotated when it was first met has a name that passes to others. */
    if (source[hats_name_root_size(source)] != '\0') {
        return;
    }
    const size_t root = hats_name_root_size(path);
    size_t kept = 0;
    for (size_t i = 0; i < kin->count; i++) {
        const hats_stream *stream = kin->items[i].stream;
        const bool had_such_a_name =
            hats_name_root_size(stream->path) == root && strncmp(stream->path, path, root) == 0;
        if (strcmp(stream->log->name, source) == 0 || had_such_a_name ||
            hats_name_is_numbered_within(path, stream->log->name)) {
            kin->items[kept++] = kin->items[i];
        }
    }
    kin->count = kept;
}
