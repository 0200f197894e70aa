/* From libyaml's events to a tree. */
#include "yaml/document.h"

#include "base/buffer.h"
#include "base/escape.h"
#include "yaml/typing_mistakes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <yaml.h>

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event; /* the current one */
    hats_bytes text;
    hats_arena *arena;
    hats_error *error;
} builder;

static uint64_t line_at(hats_bytes text, size_t offset) {
    uint64_t line = 1;
    for (size_t i = 0; i < offset && i < text.size; i++) {
        line += text.data[i] == '\n';
    }
    return line;
}

static bool fail_to_parse(const builder *b) {
    const yaml_parser_t *parser = &b->parser;
    if (parser->error == YAML_MEMORY_ERROR || parser->problem == NULL) {
        return hats_out_of_memory(b->error);
    }
    if (parser->error == YAML_READER_ERROR) {
        return hats_fail_at(b->error, line_at(b->text, parser->problem_offset), 0,
                            "this is not text in UTF-8, or in UTF-16 with a byte order mark (%s); "
                            "save it as UTF-8",
                            parser->problem);
    }
    const yaml_mark_t *mark = &parser->problem_mark;
    const hats_yaml_typing_mistake slip = hats_yaml_typing_mistake_before(b->text, mark->line + 1);
    if (slip.what != NULL) {
        return hats_fail_at(b->error, mark->line + 1, mark->column + 1,
                            "not valid YAML: line %" PRIu64 " has %s (%s)", slip.line, slip.what,
                            parser->problem);
    }
    return hats_fail_at(b->error, mark->line + 1, mark->column + 1, "not valid YAML: %s%s%s",
                        parser->problem, parser->context ? " " : "",
                        parser->context ? parser->context : "");
}

static bool advance(builder *b) {
    yaml_event_delete(&b->event);
    return yaml_parser_parse(&b->parser, &b->event) == 1 || fail_to_parse(b);
}

static bool has_anchor_or_tag(const yaml_event_t *event) {
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return event->data.scalar.anchor != NULL || event->data.scalar.tag != NULL;
    case YAML_SEQUENCE_START_EVENT:
        return event->data.sequence_start.anchor != NULL || event->data.sequence_start.tag != NULL;
    case YAML_MAPPING_START_EVENT:
        return event->data.mapping_start.anchor != NULL || event->data.mapping_start.tag != NULL;
    default:
        return true; /* an alias */
    }
}

static bool build_scalar(builder *b, hats_yaml *node) {
    const yaml_char_t *value = b->event.data.scalar.value;
    const size_t length = b->event.data.scalar.length;
    if (memchr(value, 0, length) != NULL) {
        return hats_yaml_fail(b->error, node, "this text has a NUL character");
    }
    const hats_bytes text = {value, length};
    const bool is_plain = b->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    const char *slip = is_plain ? hats_yaml_typing_mistake_in_scalar(text) : NULL;
    if (slip != NULL) {
        return hats_yaml_fail(b->error, node,
                              "\"%s\" has %s (if it is meant, put the text in straight quotes)",
                              hats_excerpt(text).text, slip);
    }
    node->type = HATS_YAML_SCALAR;
    node->is_blank = length == 0 && is_plain;
    /* A block scalar ends at the start of the line after it. */
    node->end_line = b->event.end_mark.line + (b->event.end_mark.column > 0 || length == 0);
    node->text = hats_arena_copy(b->arena, value, length);
    return node->text != NULL || hats_out_of_memory(b->error);
}

static int compare_keys(const void *left, const void *right) {
    const hats_yaml *a = *(const hats_yaml *const *)left;
    const hats_yaml *b = *(const hats_yaml *const *)right;
    const int order = strcmp(a->key, b->key);
    return order != 0 ? order : (a > b) - (a < b);
}

static bool refuse_repeated_keys(builder *b, const hats_yaml *map) {
    const hats_yaml **sorted = hats_arena_array(b->arena, map->count, sizeof *sorted);
    if (sorted == NULL) {
        return hats_out_of_memory(b->error);
    }
    for (size_t i = 0; i < map->count; i++) {
        sorted[i] = &map->children[i];
    }
    qsort(sorted, map->count, sizeof *sorted, compare_keys);
    for (size_t i = 1; i < map->count; i++) {
        if (strcmp(sorted[i - 1]->key, sorted[i]->key) == 0) {
            return hats_yaml_fail(
                b->error, sorted[i],
                "the key \"%s\" is repeated (first on line %" PRIu64 "); keep one",
                hats_excerpt(hats_bytes_of(sorted[i]->key)).text, sorted[i - 1]->line);
        }
    }
    return true;
}

static bool build(builder *b, uint32_t depth, hats_yaml *node);

static bool build_member(builder *b, uint32_t depth, hats_yaml *member) {
    hats_yaml key;
    if (!build(b, depth, &key)) {
        return false;
    }
    if (key.type != HATS_YAML_SCALAR) {
        return hats_yaml_fail(b->error, &key, "a key must be plain text");
    }
    if (!advance(b) || !build(b, depth, member)) {
        return false;
    }
    member->key = key.text;
    member->line = key.line;
    member->column = key.column;
    return true;
}

static bool build_children(builder *b, uint32_t depth, hats_yaml *node, hats_buffer *children) {
    const bool is_map = node->type == HATS_YAML_MAP;
    while (advance(b)) {
        if (b->event.type == (is_map ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT)) {
            node->end_line = node->is_flow ? b->event.end_mark.line + 1 : node->end_line;
            return true;
        }
        hats_yaml child;
        if (!(is_map ? build_member(b, depth, &child) : build(b, depth, &child))) {
            return false;
        }
        hats_buffer_append(children, &child, sizeof child);
        node->end_line = child.end_line;
        node->count++;
    }
    return false;
}

static bool build_collection(builder *b, uint32_t depth, hats_yaml *node) {
    const bool is_map = b->event.type == YAML_MAPPING_START_EVENT;
    node->type = is_map ? HATS_YAML_MAP : HATS_YAML_LIST;
    node->is_flow = is_map ? b->event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
                           : b->event.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
    hats_buffer children = {0};
    bool ok = build_children(b, depth + 1, node, &children);
    if (ok) {
        const void *kept = hats_arena_copy(b->arena, children.data, children.size);
        node->children = kept;
        ok = (kept != NULL && !children.failed) || hats_out_of_memory(b->error);
    }
    hats_buffer_free(&children);
    return ok && (!is_map || refuse_repeated_keys(b, node));
}

/* Builds the node that starts with the current event. */
static bool build(builder *b, uint32_t depth, hats_yaml *node) {
    *node =
        (hats_yaml){.line = b->event.start_mark.line + 1, .column = b->event.start_mark.column + 1};
    if (has_anchor_or_tag(&b->event)) {
        return hats_yaml_fail(b->error, node,
                              "anchors (&), aliases (*) and tags (!) are not allowed; write the "
                              "value out, in quotes if it starts with one of these");
    }
    if (b->event.type == YAML_SCALAR_EVENT) {
        return build_scalar(b, node);
    }
    if (depth == HATS_YAML_MAX_DEPTH) {
        return hats_yaml_fail(b->error, node, "nesting is deeper than the limit of %d levels",
                              HATS_YAML_MAX_DEPTH);
    }
    return build_collection(b, depth, node);
}

/* Steps from the start of the stream, or from a document's root, to what starts or ends next. */
static bool advance_twice(builder *b) {
    bool ok = true;
    for (uint32_t step = 0; ok && step < 2; step++) {
        ok = advance(b);
    }
    return ok;
}

static bool build_document(builder *b, hats_yaml *root) {
    if (!advance_twice(b)) {
        return false;
    }
    if (b->event.type != YAML_DOCUMENT_START_EVENT) {
        return hats_fail_at(b->error, 1, 1, "the file is empty, or has only comments");
    }
    if (!advance(b) || !build(b, 0, root) || !advance_twice(b)) {
        return false;
    }
    return b->event.type == YAML_STREAM_END_EVENT ||
           hats_fail_at(b->error, b->event.start_mark.line + 1, 1,
                        "a second YAML document starts here; the file must hold one");
}

const hats_yaml *hats_yaml_parse(hats_bytes text, hats_arena *arena, hats_error *error) {
    builder b = {.text = text.size > 0 ? text : hats_bytes_of(""), .arena = arena, .error = error};
    hats_yaml *root = hats_arena_alloc(arena, sizeof *root);
    if (text.size > HATS_YAML_MAX_SIZE) {
        (void)hats_fail(error, "larger than the limit of %d MiB", HATS_YAML_MAX_SIZE >> 20);
        return NULL;
    }
    if (root == NULL || yaml_parser_initialize(&b.parser) != 1) {
        (void)hats_out_of_memory(error);
        return NULL;
    }
    yaml_parser_set_input_string(&b.parser, b.text.data, b.text.size);
    const bool ok = build_document(&b, root);
    yaml_event_delete(&b.event);
    yaml_parser_delete(&b.parser);
    return ok ? root : NULL;
}
