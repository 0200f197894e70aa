#include "json_tree.h"

#include "base/hex.h"
#include "base/number.h"

#include <stdlib.h>

enum {
    ESCAPE_SIZE = 6,
    HIGH_SURROGATE = 0xD8,
    LOW_SURROGATE = 0xDC,
};

typedef struct {
    hats_json_reader *reader;
    hats_arena *arena;
    hats_error *error;
    size_t values;
} builder;

/* HIGH_SURROGATE or LOW_SURROGATE if such an escape starts at `at`. */
static uint32_t surrogate_at(const char *text, size_t size, size_t at) {
    uint8_t unit[2];
    if (size - at < ESCAPE_SIZE || text[at] != '\\' || text[at + 1] != 'u' ||
        !hats_hex_decode((hats_bytes){(const uint8_t *)text + at + 2, 4}, unit, 2)) {
        return 0;
    }
    return unit[0] & 0xFCU;
}

/* The replacement is as long as the escape, so that positions stay right. */
static void replace_lone_surrogates(char *text, size_t size) {
    for (size_t at = 0; at < size; at += text[at] == '\\' ? 2 : 1) {
        const uint32_t kind = surrogate_at(text, size, at);
        if (kind == HIGH_SURROGATE && surrogate_at(text, size, at + ESCAPE_SIZE) == LOW_SURROGATE) {
            at += ESCAPE_SIZE;
        } else if (kind == HIGH_SURROGATE || kind == LOW_SURROGATE) {
            static const char replacement[4] = {'f', 'f', 'f', 'd'};
            memcpy(text + at + 2, replacement, sizeof replacement);
        }
    }
}

static bool keep(builder *b, hats_bytes text, hats_bytes *kept) {
    *kept =
        (hats_bytes){(const uint8_t *)hats_arena_copy(b->arena, text.data, text.size), text.size};
    return kept->data != NULL || hats_out_of_memory(b->error);
}

static hats_matrix_json *build(builder *b, hats_json_token *token);

static bool build_children(builder *b, hats_matrix_json *parent) {
    const hats_matrix_json **link = &parent->first;
    hats_json_token token;
    while (hats_json_next(b->reader, &token, b->error)) {
        if (token.type == HATS_JSON_OBJECT_END || token.type == HATS_JSON_ARRAY_END) {
            return true;
        }
        hats_matrix_json *child = build(b, &token);
        if (child == NULL) {
            return false;
        }
        *link = child;
        link = &child->next;
        parent->count++;
    }
    return false;
}

/* The reader bounds the depth. */
static hats_matrix_json *build(builder *b, hats_json_token *token) {
    if (++b->values > HATS_TREE_MAX_VALUES) {
        (void)hats_fail_at(b->error, token->line, token->column,
                           "the document has more than the limit of %d values",
                           HATS_TREE_MAX_VALUES);
        return NULL;
    }
    hats_matrix_json *tree = hats_arena_array(b->arena, 1, sizeof *tree);
    if (tree == NULL) {
        (void)hats_out_of_memory(b->error);
        return NULL;
    }
    tree->start = (size_t)token->offset;
    if (token->type == HATS_JSON_NAME &&
        !(keep(b, token->text, &tree->name) && hats_json_next(b->reader, token, b->error))) {
        return NULL;
    }
    tree->type = token->type;
    tree->line = token->line;
    tree->column = token->column;
    const bool has_children = tree->type == HATS_JSON_OBJECT || tree->type == HATS_JSON_ARRAY;
    if (!(has_children ? build_children(b, tree) : keep(b, token->text, &tree->text))) {
        return NULL;
    }
    tree->end = (size_t)hats_json_offset(b->reader);
    return tree;
}

static const hats_matrix_json *build_document(builder *b, hats_bytes text) {
    hats_json_token token;
    hats_json_start_bytes(b->reader, text);
    if (!hats_json_next(b->reader, &token, b->error)) {
        return NULL;
    }
    const hats_matrix_json *tree = build(b, &token);
    if (tree == NULL || !hats_json_next(b->reader, &token, b->error)) {
        return NULL;
    }
    if (tree->type != HATS_JSON_OBJECT) {
        hats_matrix_json_wrong_type(tree, "the document", "an object", b->error);
        return NULL;
    }
    return tree;
}

const hats_matrix_json *hats_matrix_json_read(hats_bytes text, bool allow_repeats,
                                              hats_arena *arena, hats_error *error) {
    const hats_json_options options = {.max_token = HATS_TREE_MAX_SIZE,
                                       .max_members = HATS_TREE_MAX_MEMBERS,
                                       .allow_repeated_members = allow_repeats};
    builder b = {hats_json_new(&options), arena, error, 0};
    char *copy = hats_arena_copy(arena, text.data, text.size);
    const hats_matrix_json *tree = NULL;
    if (b.reader == NULL || copy == NULL) {
        (void)hats_out_of_memory(error);
    } else {
        replace_lone_surrogates(copy, text.size);
        tree = build_document(&b, (hats_bytes){(const uint8_t *)copy, text.size});
    }
    hats_json_free(b.reader);
    return tree;
}

const hats_matrix_json *hats_matrix_json_member(const hats_matrix_json *object, const char *name) {
    const hats_matrix_json *found = NULL;
    for (const hats_matrix_json *m = object != NULL ? object->first : NULL; m != NULL;
         m = m->next) {
        if (hats_bytes_is(m->name, name)) {
            found = m;
        }
    }
    return found;
}

hats_bytes hats_matrix_json_text(const hats_matrix_json *object, const char *name) {
    const hats_matrix_json *member = hats_matrix_json_member(object, name);
    return member != NULL && member->type == HATS_JSON_STRING ? member->text : hats_bytes_of("");
}

const hats_matrix_json **hats_matrix_json_sort(const hats_matrix_json *object, hats_arena *arena,
                                               int (*order)(const void *, const void *)) {
    const hats_matrix_json **members = hats_arena_array(arena, object->count + 1, sizeof *members);
    if (members != NULL) {
        size_t count = 0;
        for (const hats_matrix_json *member = object->first; member != NULL;
             member = member->next) {
            members[count++] = member;
        }
        qsort(members, count, sizeof *members, order);
    }
    return members;
}

bool hats_matrix_json_integer(const hats_matrix_json *number, bool *is_negative,
                              uint64_t *magnitude) {
    hats_bytes rest = number->text;
    *is_negative = hats_take_one_of(&rest, "-") != 0;
    *magnitude = 0;
    return number->type == HATS_JSON_NUMBER && hats_number_parse(rest, UINT64_MAX, magnitude);
}

bool hats_matrix_json_wrong_type(const hats_matrix_json *value, const char *name,
                                 const char *wanted, hats_error *error) {
    return hats_fail_at(error, value->line, value->column, "%s is %s, where Matrix needs %s", name,
                        hats_json_describe(value->type), wanted);
}
