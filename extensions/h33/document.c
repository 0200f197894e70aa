#include "document.h"

#include "base/hex.h"
#include "base/number.h"
#include "base/utf16.h"
#include "base/utf8.h"
#include "json/reader.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    hats_json_reader *json;
    hats_json_token token; /* the last one read */
    hats_arena *arena;
    hats_error *error;
    size_t items;
} parser;

/* The way from the top level to a value: a member's name or, without one, an item's index. */
typedef struct place {
    const struct place *parent;
    const char *name;
    size_t index;
} place;

static hats_phrase_text describe(const place *at) {
    if (at == NULL) {
        return hats_phrase("the top level");
    }
    if (at->parent == NULL) {
        return hats_phrase("%s", at->name);
    }
    return at->name != NULL ? hats_phrase("%s.%s", describe(at->parent).text, at->name)
                            : hats_phrase("%s[%zu]", describe(at->parent).text, at->index);
}

static bool advance(parser *p) {
    return hats_json_next(p->json, &p->token, p->error);
}

static bool skip_member(parser *p) {
    if (!advance(p)) {
        return false;
    }
    const hats_json_token first = p->token;
    return hats_json_skip(p->json, &first, p->error);
}

/* Kept out of line, so that its large temporaries weigh on no frame of the parser's. */
__attribute__((noinline)) static bool must_be(parser *p, const place *at, const char *wanted) {
    const hats_json_token *token = &p->token;
    const char *quote = token->type == HATS_JSON_STRING ? "\"" : "";
    const bool is_shown = token->type == HATS_JSON_STRING || token->type == HATS_JSON_NUMBER;
    return hats_fail_at(p->error, token->line, token->column, "%s must be %s, not %s%s%s",
                        describe(at).text, wanted, quote,
                        is_shown ? hats_excerpt(token->text).text : hats_json_describe(token->type),
                        quote);
}

bool hats_h33_uuid_parse(hats_bytes text, uint8_t uuid[HATS_UUID_SIZE]) {
    if (text.size == 32) {
        return hats_hex_decode(text, uuid, HATS_UUID_SIZE);
    }
    if (text.size == 38 && text.data[0] == '{' && text.data[37] == '}') {
        text = (hats_bytes){text.data + 1, 36};
    } else if (text.size == 45 && hats_bytes_start_with(text, "urn:uuid:")) {
        text = (hats_bytes){text.data + 9, 36};
    }
    return hats_uuid_parse(text, uuid);
}

hats_excerpt_text hats_h33_show(const hats_value *value) {
    if (hats_is_bytes(value, HATS_UUID_SIZE)) {
        return hats_excerpt(hats_bytes_of(hats_uuid_format(value->as.bytes).text));
    }
    return hats_excerpt(hats_is_present(value) ? hats_value_bytes(value) : hats_bytes_of("unset"));
}

static bool read_text(parser *p, const place *at, hats_value *out) {
    if (p->token.type != HATS_JSON_STRING) {
        return must_be(p, at, "a string");
    }
    const char *copy = hats_arena_copy(p->arena, p->token.text.data, p->token.text.size);
    *out = hats_make_sized_text(copy, p->token.text.size);
    return copy != NULL || hats_out_of_memory(p->error);
}

static bool read_check_name(parser *p, const place *at, hats_value *out) {
    for (size_t i = 0; i < H33_BUNDLE_CHECKS; i++) {
        if (hats_bytes_is(p->token.text, hats_h33_kinds[H33_BUNDLE].checks[i].name)) {
            return read_text(p, at, out);
        }
    }
    return must_be(p, at, "the name of one of the 11 checks");
}

static bool read_uuid(parser *p, const place *at, hats_value *out) {
    uint8_t *uuid = hats_arena_alloc(p->arena, HATS_UUID_SIZE);
    if (uuid == NULL) {
        return hats_out_of_memory(p->error);
    }
    *out = hats_make_bytes(uuid, HATS_UUID_SIZE);
    return (p->token.type == HATS_JSON_STRING && hats_h33_uuid_parse(p->token.text, uuid)) ||
           must_be(p, at, "a UUID");
}

/* Unicode's White_Space property. */
static bool is_white_space(uint32_t c) {
    return (c >= 0x09 && c <= 0x0D) || c == 0x20 || c == 0x85 || c == 0xA0 || c == 0x1680 ||
           (c >= 0x2000 && c <= 0x200A) || c == 0x2028 || c == 0x2029 || c == 0x202F ||
           c == 0x205F || c == 0x3000;
}

static hats_bytes trim(hats_bytes text) {
    hats_bytes kept = {NULL, 0};
    hats_bytes character;
    uint32_t code_point = 0;
    while (text.size > 0 && hats_take(&text, hats_utf8_decode(text, &code_point), &character) &&
           character.size > 0) {
        if (!is_white_space(code_point)) {
            kept.data = kept.data != NULL ? kept.data : character.data;
            kept.size = (size_t)(character.data - kept.data) + character.size;
        }
    }
    return kept;
}

static bool read_hex(parser *p, const place *at, hats_value *out) {
    if (p->token.type != HATS_JSON_STRING) {
        return must_be(p, at, "a string");
    }
    const hats_bytes digits = trim(p->token.text);
    uint8_t *bytes = hats_arena_alloc(p->arena, digits.size / 2 + 1);
    if (bytes == NULL) {
        return hats_out_of_memory(p->error);
    }
    *out = hats_make_bytes(bytes, digits.size / 2);
    return hats_hex_decode(digits, bytes, digits.size / 2) ||
           must_be(p, at, "an even number of hex digits without a prefix");
}

static bool read_integer(parser *p, const place *at, h33_type type, hats_value *out) {
    static const struct {
        uint64_t most_below_zero;
        uint64_t most;
        const char *wanted;
    } ranges[] = {
        [H33_I32] = {(uint64_t)INT32_MAX + 1, INT32_MAX, "an integer that fits 32 bits"},
        [H33_I64] = {(uint64_t)INT64_MAX + 1, INT64_MAX, "an integer that fits 64 bits"},
        [H33_U32] = {0, UINT32_MAX, "an integer from 0 to 4294967295"},
        [H33_U64] = {0, UINT64_MAX, "an integer from 0 that fits 64 bits"},
    };
    hats_bytes digits = p->token.text;
    const bool is_negative = hats_take_one_of(&digits, "-") != 0;
    const uint64_t most = is_negative ? ranges[type].most_below_zero : ranges[type].most;
    uint64_t magnitude = 0;
    const bool fits =
        p->token.type == HATS_JSON_NUMBER && hats_number_parse(digits, most, &magnitude);
    /* The reference's JSON library takes -0 for a floating-point number. */
    if (!fits || (is_negative && magnitude == 0)) {
        return must_be(p, at, ranges[type].wanted);
    }
    *out = hats_make_integer(is_negative             ? -(int64_t)(magnitude - 1) - 1
                             : magnitude > INT64_MAX ? INT64_MAX
                                                     : (int64_t)magnitude);
    return true;
}

static bool read_object(parser *p, const place *at, const h33_member *shape, hats_value *out);
static bool read_list(parser *p, const place *at, const h33_member *member, hats_value *out);

static bool read_pair(parser *p, const place *at, hats_value *out) {
    static const h33_member strings = {"", H33_TEXT, H33_LIST, NULL};
    const hats_json_token start = p->token;
    return read_list(p, at, &strings, out) &&
           (out->size == 2 ||
            hats_fail_at(p->error, start.line, start.column,
                         "%s must hold two strings, a key and a value", describe(at).text));
}

/* Each read_ function starts with the value's first token read, and ends on its last. */
static bool read_item(parser *p, const place *at, const h33_member *member, hats_value *out) {
    switch (member->type) {
    case H33_TEXT:
        return read_text(p, at, out);
    case H33_UUID:
        return read_uuid(p, at, out);
    case H33_BOOL:
        *out = hats_make_bool(p->token.type == HATS_JSON_TRUE);
        return p->token.type == HATS_JSON_TRUE || p->token.type == HATS_JSON_FALSE ||
               must_be(p, at, "true or false");
    case H33_HEX:
        return read_hex(p, at, out);
    case H33_CHECK_NAME:
        return read_check_name(p, at, out);
    case H33_PAIR:
        return read_pair(p, at, out);
    case H33_OBJECT:
        return read_object(p, at, member->members, out);
    default:
        return read_integer(p, at, member->type, out);
    }
}

static bool read_items(parser *p, const place *at, const h33_member *member, hats_buffer *items) {
    for (place here = {at, NULL, 0}; advance(p); here.index++) {
        if (p->token.type == HATS_JSON_ARRAY_END) {
            return !items->failed || hats_out_of_memory(p->error);
        }
        const uint64_t line = p->token.line;
        if (++p->items > HATS_H33_MAX_ITEMS) {
            return hats_fail_at(p->error, line, p->token.column,
                                "its arrays hold more than the limit of %d items",
                                HATS_H33_MAX_ITEMS);
        }
        hats_value item = hats_make_absent();
        if (!read_item(p, &here, member, &item)) {
            return false;
        }
        item.line = line;
        hats_buffer_append(items, &item, sizeof item);
    }
    return false;
}

static bool read_list(parser *p, const place *at, const h33_member *member, hats_value *out) {
    if (p->token.type != HATS_JSON_ARRAY) {
        return must_be(p, at, "an array");
    }
    hats_buffer items = {0};
    bool ok = read_items(p, at, member, &items);
    if (ok) {
        const void *kept = hats_arena_copy(p->arena, hats_buffer_text(&items), items.size);
        *out = hats_make_list(kept, items.size / sizeof(hats_value));
        ok = kept != NULL || hats_out_of_memory(p->error);
    }
    hats_buffer_free(&items);
    return ok;
}

typedef struct {
    hats_member set[H33_MAX_MEMBERS];
    size_t set_count;
    bool is_seen[H33_MAX_MEMBERS];
} object;

static bool read_member(parser *p, const place *at, const h33_member *shape, object *found) {
    size_t row = 0;
    while (shape[row].name != NULL && !hats_bytes_is(p->token.text, shape[row].name)) {
        row++;
    }
    const h33_member *member = &shape[row];
    if (member->name == NULL) {
        return skip_member(p);
    }
    const place here = {at, member->name, 0};
    if (found->is_seen[row]) {
        return hats_fail_at(p->error, p->token.line, p->token.column, "%s is given twice",
                            describe(&here).text);
    }
    found->is_seen[row] = true;
    if (!advance(p)) {
        return false;
    }
    if (p->token.type == HATS_JSON_NULL && (member->flags & H33_MAY_BE_NULL) != 0) {
        return true;
    }
    const uint64_t line = p->token.line;
    hats_value value = hats_make_absent();
    if (!((member->flags & H33_LIST) != 0 ? read_list : read_item)(p, &here, member, &value)) {
        return false;
    }
    found->set[found->set_count++] = (hats_member){member->name, hats_on_line(value, line)};
    return true;
}

static bool read_object(parser *p, const place *at, const h33_member *shape, hats_value *out) {
    if (p->token.type != HATS_JSON_OBJECT) {
        return must_be(p, at, "an object");
    }
    const hats_json_token start = p->token;
    object found = {0};
    for (;;) {
        if (!advance(p)) {
            return false;
        }
        if (p->token.type == HATS_JSON_OBJECT_END) {
            break;
        }
        if (!read_member(p, at, shape, &found)) {
            return false;
        }
    }
    for (size_t row = 0; shape[row].name != NULL; row++) {
        if (!found.is_seen[row] && (shape[row].flags & H33_MAY_BE_MISSING) == 0) {
            return hats_fail_at(p->error, start.line, start.column, "%s has no member \"%s\"",
                                describe(at).text, shape[row].name);
        }
    }
    const void *kept = hats_arena_copy(p->arena, found.set, found.set_count * sizeof(hats_member));
    *out = hats_make_map(kept, found.set_count);
    return kept != NULL || hats_out_of_memory(p->error);
}

/* A signed report covers a bundle's exact bytes, so converting a file would mislead. */
static bool check_encoding(hats_bytes text, hats_error *error) {
    const bool is_wide = hats_starts_as_utf16(text) ||
                         (text.size >= 2 && (text.data[0] == 0) != (text.data[1] == 0));
    if (!is_wide && !hats_bytes_start_with(text, "\xEF\xBB\xBF")) {
        return true;
    }
    return hats_fail_at(error, 1, 1,
                        "it %s, and H33's files are UTF-8 without a byte order mark; an editor or "
                        "PowerShell has probably saved it again, so use the original",
                        is_wide ? "is in UTF-16" : "starts with a byte order mark");
}

/* Reads the first token. Free p->json afterwards, whatever this returns. */
static bool start(parser *p, hats_bytes text) {
    static const hats_json_options options = {.max_token = HATS_H33_MAX_SIZE,
                                              .allow_repeated_members = true,
                                              .refuse_byte_order_mark = true};
    if (!check_encoding(text, p->error)) {
        return false;
    }
    p->json = hats_json_new(&options);
    if (p->json == NULL) {
        return hats_out_of_memory(p->error);
    }
    hats_json_start_bytes(p->json, text);
    return advance(p);
}

bool hats_h33_parse(hats_bytes text, const h33_member *shape, hats_arena *arena,
                    hats_value *document, hats_error *error) {
    parser p = {.arena = arena, .error = error};
    /* The last step refuses whatever follows the value. */
    const bool ok = start(&p, text) && read_object(&p, NULL, shape, document) && advance(&p);
    hats_json_free(p.json);
    return ok;
}

/* Sets a bit of found[kind] for each of that kind's marks among the top-level members. */
static bool find_marks(parser *p, uint32_t found[H33_KIND_COUNT]) {
    if (p->token.type != HATS_JSON_OBJECT) {
        return must_be(p, NULL, "an object");
    }
    while (advance(p)) {
        if (p->token.type == HATS_JSON_OBJECT_END) {
            return true;
        }
        for (size_t kind = 0; kind < H33_KIND_COUNT; kind++) {
            for (size_t i = 0; hats_h33_kinds[kind].marks[i] != NULL; i++) {
                found[kind] |= (uint32_t)hats_bytes_is(p->token.text, hats_h33_kinds[kind].marks[i])
                               << i;
            }
        }
        if (!skip_member(p)) {
            return false;
        }
    }
    return false;
}

static bool choose_kind(const uint32_t found[H33_KIND_COUNT], h33_kind *kind, hats_error *error) {
    const h33_kind_row *fitting = NULL;
    int32_t most = 0;
    for (uint32_t i = 0; i < H33_KIND_COUNT; i++) {
        const int32_t count = __builtin_popcount(found[i]);
        const bool fits = hats_h33_kinds[i].marks[count] == NULL;
        if (fits && fitting != NULL) {
            return hats_fail(error, "it has the members of both %s and %s; a file can be only one",
                             fitting->title, hats_h33_kinds[i].title);
        }
        if (fits || (fitting == NULL && count > most)) {
            fitting = fits ? &hats_h33_kinds[i] : NULL;
            most = count;
            *kind = (h33_kind)i;
        }
    }
    return most > 0 ||
           hats_fail(error, "it is not an H33 replay bundle, signed report or single receipt: it "
                            "has no member such as timeline, signed_transcript or substrate_hex");
}

bool hats_h33_recognise(hats_bytes text, h33_kind *kind, hats_error *error) {
    parser p = {.error = error};
    uint32_t found[H33_KIND_COUNT] = {0};
    const bool ok = start(&p, text) && find_marks(&p, found) && choose_kind(found, kind, error);
    hats_json_free(p.json);
    return ok;
}
