#include "edit.h"

#include "places.h"
#include "writer.h"

#include "base/hex.h"
#include "canon/time.h"

#include <stdio.h>
#include <stdlib.h>

/* ---- What a text says, to show that an edit changed just what was meant ---- */

/* Scalars become text, and a blank an empty list. `*twin` is set to what `wanted` became. */
static json_t *as_json(const hats_yaml *node, const hats_yaml *wanted, json_t **twin) {
    const bool is_map = node->type == HATS_YAML_MAP;
    json_t *value = is_map ? json_object() : NULL;
    if (!is_map) {
        value =
            node->type == HATS_YAML_LIST || node->is_blank ? json_array() : json_string(node->text);
    }
    for (size_t i = 0; value != NULL && i < node->count; i++) {
        json_t *child = as_json(&node->children[i], wanted, twin);
        if ((is_map ? json_object_set_new(value, node->children[i].key, child)
                    : json_array_append_new(value, child)) != 0) {
            json_decref(value);
            value = NULL;
        }
    }
    *twin = node == wanted ? value : *twin;
    return value;
}

static bool says_scalar(const hats_yaml *node, const json_t *value) {
    char number[24];
    snprintf(number, sizeof number, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    const char *spelt = json_is_true(value) ? "true" : number;
    return node->type == HATS_YAML_SCALAR &&
           strcmp(node->text, json_is_string(value) ? json_string_value(value) : spelt) == 0;
}

static bool says(const hats_yaml *node, const json_t *value) {
    const bool is_map = json_is_object(value);
    if (!is_map && !json_is_array(value)) {
        return value != NULL && says_scalar(node, value);
    }
    bool same =
        is_map ? node->type == HATS_YAML_MAP : node->type == HATS_YAML_LIST || node->is_blank;
    same = same && node->count == (is_map ? json_object_size(value) : json_array_size(value));
    for (size_t i = 0; same && i < node->count; i++) {
        const hats_yaml *child = &node->children[i];
        same = says(child, is_map ? json_object_get(value, child->key) : json_array_get(value, i));
    }
    return same;
}

/* ---- An edit ---- */

/* It goes through the old text from start to end. */
typedef struct {
    hats_trust_text *file;
    const char *old;
    const char *rest; /* of the old text, which has not been copied yet */
    hats_yaml_writer out;
    json_t *expected; /* what the new text must say */
    json_t *twin;     /* the part of that which is to change */
} edit;

static edit begin(hats_trust_text *file, const hats_yaml *changed) {
    const char *old = hats_buffer_text(&file->text);
    edit e = {.file = file, .old = old, .rest = old, .out.line_end = file->line_end};
    if (file->trust.root == NULL) {
        e.expected = e.twin = json_object();
    } else {
        e.expected = as_json(file->trust.root, changed, &e.twin);
    }
    e.twin = e.expected != NULL ? e.twin : NULL;
    return e;
}

static void copy_up_to(edit *e, const char *place) {
    hats_buffer_append(&e->out.text, e->rest, place > e->rest ? (size_t)(place - e->rest) : 0);
    e->rest = place;
}

static bool check_and_load(hats_trust_text *file, const json_t *expected, hats_error *error) {
    const hats_bytes text = hats_buffer_bytes(&file->text);
    const hats_yaml *root = hats_yaml_parse(text, &file->arena, error);
    if (root == NULL && error->is_fault) {
        return false;
    }
    if (root == NULL || !says(root, expected)) {
        return hats_fail(error, "its size or layout does not allow this change to be made safely, "
                                "so it was left alone; edit it by hand");
    }
    const bool ok = hats_trust_parse(text, &file->arena, &file->trust, error);
    error->line = error->column = 0; /* which would be those of a text that is never saved */
    return ok;
}

static bool finish(edit *e, bool has_memory, hats_error *error) {
    hats_buffer_append_text(&e->out.text, e->rest);
    hats_buffer_free(&e->file->text);
    e->file->text = e->out.text;
    const bool ok = has_memory && !e->out.text.failed ? check_and_load(e->file, e->expected, error)
                                                      : hats_out_of_memory(error);
    json_decref(e->expected);
    return ok;
}

static void go_to_end_in_brackets(edit *e, const hats_yaml *node) {
    const char *last = hats_last_in_brackets(e->old, node);
    copy_up_to(e, last + 1);
    if (node->count > 0) {
        hats_buffer_append_text(&e->out.text, *last == ',' ? " " : ", ");
    }
}

static void write_new_item(edit *e, const hats_yaml *list, json_t *item) {
    e->out.is_flow = list->is_flow;
    if (list->is_flow) {
        go_to_end_in_brackets(e, list);
        hats_write_item(&e->out, item, 0);
        return;
    }
    size_t dash = (size_t)list->column + 1;
    size_t indent = dash + 2;
    if (list->count == 0) {
        copy_up_to(e, hats_end_with_comments(e->old, list->line, (size_t)list->column - 1));
    } else {
        const hats_yaml *last = &list->children[list->count - 1];
        dash = hats_dash_indent(e->old, last);
        indent = last->column > dash + 2 ? (size_t)last->column - 1 : dash + 2;
        copy_up_to(e, hats_end_with_comments(e->old, last->end_line, dash));
    }
    hats_write_new_line(&e->out, dash);
    hats_buffer_printf(&e->out.text, "%-*s", (int)(indent - dash), "-");
    hats_write_item(&e->out, item, indent);
}

/* For a file that has only comments. */
static void write_first_member(edit *e, const char *key, json_t *value) {
    const char *end = e->old + e->file->text.size;
    copy_up_to(e, end);
    if (end > e->old && end[-1] != '\n' && end[-1] != '\r') {
        hats_write_new_line(&e->out, 0);
    }
    hats_write_member(&e->out, key, value, 0);
    hats_write_new_line(&e->out, 0);
}

static void write_member(edit *e, const hats_yaml *map, const char *key, json_t *value) {
    const hats_yaml *old = hats_yaml_get(map, key);
    e->out.is_flow = map->is_flow;
    if (old != NULL) {
        const hats_text_span span = hats_span_of_value(e->old, map, old);
        copy_up_to(e, span.from);
        e->rest = span.to;
        hats_write_scalar(&e->out, value);
    } else if (map->is_flow) {
        go_to_end_in_brackets(e, map);
        hats_write_member(&e->out, key, value, 0);
    } else {
        const size_t indent = (size_t)map->children[0].column - 1;
        copy_up_to(e, hats_end_with_comments(e->old, map->end_line, indent > 0 ? indent - 1 : 0));
        hats_write_new_line(&e->out, indent);
        hats_write_member(&e->out, key, value, indent);
    }
}

bool hats_trust_text_set(hats_trust_text *file, const hats_yaml *map, const char *key,
                         json_t *value, hats_error *error) {
    edit e = begin(file, map);
    const bool has_memory = json_object_set_new(e.twin, key, value) == 0;
    if (has_memory && map == NULL) {
        write_first_member(&e, key, value);
    } else if (has_memory) {
        write_member(&e, map, key, value);
    }
    return finish(&e, has_memory, error);
}

bool hats_trust_text_append(hats_trust_text *file, const hats_yaml *map, const char *key,
                            json_t *item, hats_error *error) {
    const hats_yaml *list = map != NULL ? hats_yaml_get(map, key) : NULL;
    if (list == NULL) {
        return hats_trust_text_set(file, map, key, json_pack("[o]", item), error);
    }
    edit e = begin(file, list);
    const bool has_memory = json_array_append_new(e.twin, item) == 0;
    if (has_memory) {
        write_new_item(&e, list, item);
    }
    return finish(&e, has_memory, error);
}

bool hats_trust_text_revoke(hats_trust_text *file, hats_trust_choice *is_chosen,
                            const void *context, int64_t time, hats_error *error) {
    const hats_trust *trust = &file->trust;
    edit e = begin(file, trust->signers);
    json_t *value = json_string(hats_time_format(time).text);
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < trust->count; i++) {
        const hats_trust_entry *entry = hats_trust_entry_at(trust, i);
        if (!is_chosen(context, entry) || time >= entry->revoked_at) {
            continue;
        }
        has_memory = json_object_set(json_array_get(e.twin, i), "revoked_at", value) == 0;
        if (has_memory) {
            write_member(&e, entry->source, "revoked_at", value);
        }
    }
    json_decref(value);
    return finish(&e, has_memory, error);
}

const hats_trust_entry *hats_trust_entry_at(const hats_trust *trust, size_t place) {
    const hats_yaml *spelt = hats_yaml_get(&trust->signers->children[place], "key_id");
    uint8_t id[HATS_HASH_SIZE];
    if (!hats_hex_decode(hats_bytes_of(spelt->text), id, sizeof id)) {
        abort(); /* the parser has read it */
    }
    return hats_trust_find(trust, id);
}
