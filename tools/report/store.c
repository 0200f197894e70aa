#include "store.h"

#include "tally.h"
#include "json/tree.h"

#include "base/file.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_RECENT = 1024 * 1024
};

static const char scratch_name[] = "the scratch copy of the results";

static bool write_recent(hats_store *store, hats_error *error) {
    if (store->file_size == 0 && !hats_scratch_open(&store->fd, error)) {
        return false;
    }
    store->file_size += store->recent.size;
    if (!hats_fd_write(store->fd, scratch_name, store->recent.data, store->recent.size, error)) {
        return hats_fail(error, "%s; set TMPDIR to a directory with room", error->message);
    }
    hats_buffer_truncate(&store->recent, 0);
    return true;
}

bool hats_store_add(hats_store *store, const char *input, size_t origin, hats_bytes line,
                    hats_error *error) {
    hats_stored *items = hats_grow(store->items, &store->capacity, store->count + 1, sizeof *items);
    if (items == NULL) {
        return hats_out_of_memory(error);
    }
    store->items = items;
    const hats_stored item = {hats_arena_text(&store->names, input), origin,
                              store->file_size + store->recent.size, line.size};
    hats_buffer_append(&store->recent, line.data, line.size);
    if (item.input == NULL || store->recent.failed) {
        return hats_out_of_memory(error);
    }
    items[store->count++] = item;
    return store->recent.size < MOST_RECENT || write_recent(store, error);
}

bool hats_store_add_new(hats_store *store, json_t *result, hats_error *error) {
    hats_buffer line = {0};
    hats_result_line(&line, result);
    const bool ok = line.failed
                        ? hats_out_of_memory(error)
                        : hats_store_add(store, hats_view_text(hats_result_view_of(result).input),
                                         0, hats_buffer_bytes(&line), error);
    hats_buffer_free(&line);
    json_decref(result);
    return ok;
}

static int compare_stored(const void *left, const void *right) {
    const hats_stored *a = left;
    const hats_stored *b = right;
    const int order = strcmp(a->input, b->input);
    return order != 0 ? order : (a->offset > b->offset) - (a->offset < b->offset);
}

void hats_store_sort(hats_store *store) {
    if (store->count > 0) {
        qsort(store->items, store->count, sizeof *store->items, compare_stored);
    }
}

static bool read_line(const hats_store *store, const hats_stored *item, hats_buffer *room,
                      hats_bytes *line, hats_error *error) {
    if (item->offset >= store->file_size) {
        *line = (hats_bytes){store->recent.data + (item->offset - store->file_size), item->size};
        return true;
    }
    hats_buffer_truncate(room, 0);
    uint8_t *data = hats_buffer_extend(room, item->size);
    line->data = data;
    return data != NULL ? hats_fd_read_at(store->fd, scratch_name, item->offset, data, item->size,
                                          &line->size, error)
                        : hats_out_of_memory(error);
}

bool hats_store_walk(void *source, hats_result_visitor *visit, void *context, hats_error *error) {
    const hats_store *store = source;
    hats_buffer room = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < store->count; i++) {
        hats_bytes line;
        ok = read_line(store, &store->items[i], &room, &line, error);
        json_t *result = ok ? hats_json_tree_of_text(line) : NULL;
        ok = ok && (result != NULL ? visit(context, result, error) : hats_out_of_memory(error));
        json_decref(result);
    }
    hats_buffer_free(&room);
    return ok;
}

void hats_store_free(hats_store *store) {
    if (store->file_size > 0) {
        close(store->fd);
    }
    free(store->items);
    hats_arena_free(&store->names);
    hats_buffer_free(&store->recent);
}
