#include "json/pointer.h"

#include "base/escape.h"
#include "base/number.h"
#include "json/internal.h"

#include <stdlib.h>

enum {
    MAX_INDEX_DIGITS = 18
};

static uint64_t array_index(hats_bytes name) {
    const bool has_leading_zero = name.size > 1 && name.data[0] == '0';
    uint64_t index = 0;
    if (has_leading_zero || name.size > MAX_INDEX_DIGITS ||
        !hats_number_parse(name, UINT64_MAX, &index)) {
        return UINT64_MAX;
    }
    return index;
}

/* Unescapes up to the next slash into `out`. False at a bad escape. */
static bool take_step(hats_bytes *rest, uint8_t *out, hats_pointer_step *step) {
    size_t size = 0;
    hats_bytes next;
    while (rest->size > 0 && rest->data[0] != '/' && hats_take(rest, 1, &next)) {
        uint8_t byte = next.data[0];
        if (byte == '~') {
            const uint8_t code = hats_take_one_of(rest, "01");
            if (code == 0) {
                return false;
            }
            byte = code == '0' ? '~' : '/';
        }
        out[size++] = byte;
    }
    step->name = (hats_bytes){out, size};
    step->index = array_index(step->name);
    return true;
}

bool hats_pointer_parse(hats_bytes text, hats_arena *arena, hats_pointer *pointer,
                        hats_error *error) {
    if (text.size > 0 && text.data[0] != '/') {
        return hats_fail(error,
                         "\"%s\" is not a JSON Pointer: write a slash before each member's name, "
                         "as in /event/type",
                         hats_excerpt(text).text);
    }
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++) {
        count += text.data[i] == '/';
    }
    hats_pointer_step *steps = hats_arena_array(arena, count + 1, sizeof *steps);
    uint8_t *names = hats_arena_alloc(arena, text.size + 1);
    if (steps == NULL || names == NULL) {
        return hats_out_of_memory(error);
    }
    hats_bytes rest = text;
    for (size_t i = 0; hats_take_one_of(&rest, "/") != 0; i++) {
        if (!take_step(&rest, names, &steps[i])) {
            return hats_fail(error,
                             "\"%s\" is not a JSON Pointer: within a name, write ~ as ~0 and / "
                             "as ~1",
                             hats_excerpt(text).text);
        }
        names += steps[i].name.size;
    }
    *pointer = (hats_pointer){steps, count};
    return true;
}

/* How far one pointer has come in the current text. */
typedef struct {
    size_t depth;   /* steps that match the way to the current value */
    size_t deepest; /* a step taken for a second time is a repeated member */
} progress;

struct hats_pointer_finder {
    const hats_pointer *pointers;
    size_t count;
    progress *progress;
    hats_pointer_value *values;
    hats_json_reader *reader;
    hats_bytes json;
    hats_arena strings;
};

hats_pointer_finder *hats_pointer_finder_new(const hats_pointer *pointers, size_t count) {
    hats_pointer_finder *finder = calloc(1, sizeof *finder);
    if (finder == NULL) {
        return NULL;
    }
    finder->pointers = pointers;
    finder->count = count;
    finder->progress = calloc(count + 1, sizeof *finder->progress);
    finder->values = calloc(count + 1, sizeof *finder->values);
    finder->reader = hats_json_new_allowing_repeats(&(hats_json_options){
        .max_token = HATS_POINTER_MAX_TEXT + 1, .refuse_byte_order_mark = true});
    if (finder->progress == NULL || finder->values == NULL || finder->reader == NULL) {
        hats_pointer_finder_free(finder);
        return NULL;
    }
    return finder;
}

void hats_pointer_finder_free(hats_pointer_finder *finder) {
    if (finder != NULL) {
        hats_arena_free(&finder->strings);
        hats_json_free(finder->reader);
        free(finder->values);
        free(finder->progress);
        free(finder);
    }
}

/* Moves on the pointers whose next step is the member `name`, or without one the item `index`. */
static void enter(hats_pointer_finder *finder, size_t depth, const hats_bytes *name,
                  uint64_t index) {
    for (size_t i = 0; i < finder->count; i++) {
        progress *at = &finder->progress[i];
        if (at->depth != depth || finder->pointers[i].count == depth) {
            continue;
        }
        const hats_pointer_step *step = &finder->pointers[i].steps[depth];
        if (name != NULL ? !hats_bytes_equal(step->name, *name) : step->index != index) {
            continue;
        }
        if (at->deepest > depth) {
            finder->values[i] = (hats_pointer_value){.outcome = HATS_POINTER_AMBIGUOUS};
        } else {
            at->depth = at->deepest = depth + 1;
        }
    }
}

static bool any_goes_deeper(const hats_pointer_finder *finder, size_t depth) {
    for (size_t i = 0; i < finder->count; i++) {
        if (finder->progress[i].depth == depth && finder->pointers[i].count > depth) {
            return true;
        }
    }
    return false;
}

/* Gives the value just read to the pointers that end at it, and takes all back up a step. */
static bool leave(hats_pointer_finder *finder, const hats_json_token *first, size_t depth,
                  hats_error *error) {
    for (size_t i = 0; i < finder->count; i++) {
        if (finder->progress[i].depth != depth) {
            continue;
        }
        finder->progress[i].depth -= depth > 0;
        if (finder->pointers[i].count != depth) {
            continue;
        }
        hats_bytes text = {finder->json.data + first->offset,
                           (size_t)(hats_json_offset(finder->reader) - first->offset)};
        if (first->type == HATS_JSON_STRING) {
            text.size = first->text.size;
            text.data = (uint8_t *)hats_arena_copy(&finder->strings, first->text.data, text.size);
            if (text.data == NULL) {
                return hats_out_of_memory(error);
            }
        }
        finder->values[i] = (hats_pointer_value){HATS_POINTER_FOUND, first->type, text};
    }
    return true;
}

static bool walk(hats_pointer_finder *finder, const hats_json_token *first, size_t depth,
                 hats_error *error);

static bool walk_children(hats_pointer_finder *finder, size_t depth, hats_error *error) {
    for (uint64_t index = 0;; index++) {
        hats_json_token token;
        if (!hats_json_next(finder->reader, &token, error)) {
            return false;
        }
        if (token.type == HATS_JSON_OBJECT_END || token.type == HATS_JSON_ARRAY_END) {
            return true;
        }
        const bool is_member = token.type == HATS_JSON_NAME;
        enter(finder, depth, is_member ? &token.text : NULL, index);
        if ((is_member && !hats_json_next(finder->reader, &token, error)) ||
            !walk(finder, &token, depth + 1, error)) {
            return false;
        }
    }
}

/* The reader's limit on nesting bounds the recursion. */
static bool walk(hats_pointer_finder *finder, const hats_json_token *first, size_t depth,
                 hats_error *error) {
    if (first->type == HATS_JSON_OBJECT || first->type == HATS_JSON_ARRAY) {
        const bool ok = any_goes_deeper(finder, depth)
                            ? walk_children(finder, depth, error)
                            : hats_json_skip(finder->reader, first, error);
        if (!ok) {
            return false;
        }
    }
    return leave(finder, first, depth, error);
}

const hats_pointer_value *hats_pointer_find(hats_pointer_finder *finder, hats_bytes json,
                                            hats_error *error) {
    memset(finder->progress, 0, finder->count * sizeof *finder->progress);
    memset(finder->values, 0, finder->count * sizeof *finder->values);
    hats_arena_reset(&finder->strings);
    finder->json = json;

    if (json.size > 0 && json.size <= HATS_POINTER_MAX_TEXT) {
        hats_json_token token;
        hats_json_start_bytes(finder->reader, json);
        if (hats_json_next(finder->reader, &token, error) && walk(finder, &token, 0, error) &&
            hats_json_next(finder->reader, &token, error)) {
            return finder->values;
        }
        if (error->is_fault) {
            return NULL;
        }
    }
    for (size_t i = 0; i < finder->count; i++) {
        finder->values[i] = (hats_pointer_value){.outcome = HATS_POINTER_NOT_JSON};
    }
    return finder->values;
}
