/* The grammar. */
#include "json/internal.h"

#include "base/escape.h"
#include "base/utf8.h"

#include <stdlib.h>

enum {
    DEFAULT_MAX_MEMBERS = 256,
    DEFAULT_MAX_TOKEN = 1024 * 1024,
    SNIFF_SIZE = 32
};

hats_json_reader *hats_json_new_allowing_repeats(const hats_json_options *options) {
    hats_json_reader *reader = calloc(1, sizeof *reader);
    if (reader == NULL) {
        return NULL;
    }
    reader->options = *options;
    if (options->max_depth == 0 || options->max_depth > HATS_JSON_MAX_DEPTH) {
        reader->options.max_depth = HATS_JSON_MAX_DEPTH;
    }
    if (options->max_members == 0) {
        reader->options.max_members = DEFAULT_MAX_MEMBERS;
    }
    if (options->max_token == 0) {
        reader->options.max_token = DEFAULT_MAX_TOKEN;
    }
    return reader;
}

void hats_json_free(hats_json_reader *reader) {
    if (reader != NULL) {
        free(reader->storage);
        free(reader->names);
        hats_buffer_free(&reader->utf16.raw);
        hats_buffer_free(&reader->unescaped);
        free(reader);
    }
}

void hats_json_start(hats_json_reader *reader, hats_source source) {
    reader->source = source;
    reader->data = reader->storage;
    reader->keep = reader->position = reader->end = 0;
    reader->base = reader->line_start = 0;
    reader->line = 1;
    reader->has_ended = reader->utf16.is_on = false;
    reader->expectation = EXPECT_START;
    reader->depth = 0;
    reader->name_count = 0;
    reader->limit.what = NULL;
}

void hats_json_start_bytes(hats_json_reader *reader, hats_bytes text) {
    hats_json_start(reader, (hats_source){NULL, NULL});
    reader->data = text.size > 0 ? text.data : (const uint8_t *)"";
    reader->end = text.size;
    reader->has_ended = true;
}

uint64_t hats_json_offset(const hats_json_reader *reader) {
    return reader->base + reader->position;
}

bool hats_json_has_begun(const hats_json_reader *reader) {
    return reader->expectation != EXPECT_START;
}

const char *hats_json_describe(hats_json_type type) {
    static const char *const descriptions[] = {
        [HATS_JSON_END] = "the end of the file",
        [HATS_JSON_OBJECT] = "an object",
        [HATS_JSON_OBJECT_END] = "the end of an object",
        [HATS_JSON_ARRAY] = "an array",
        [HATS_JSON_ARRAY_END] = "the end of an array",
        [HATS_JSON_NAME] = "a member's name",
        [HATS_JSON_STRING] = "a string",
        [HATS_JSON_NUMBER] = "a number",
        [HATS_JSON_TRUE] = "true",
        [HATS_JSON_FALSE] = "false",
        [HATS_JSON_NULL] = "null",
    };
    return descriptions[type];
}

static const char *hint_for(uint32_t code_point) {
    switch (code_point) {
    case '/':
    case '#':
        return " (JSON has no comments)";
    case '\'':
    case 0x2018:
    case 0x2019:
    case 0x201c:
    case 0x201d:
        return " (JSON takes straight double quotes only)";
    case ']':
    case '}':
        return " (is there a trailing comma, or a wrong bracket?)";
    case 0xa0:
        return " (a no-break space, as pasted from a web page)";
    case 0xfeff:
        return " (a byte order mark that is not at the start)";
    case 0x1a:
        return " (a DOS end-of-file mark)";
    default:
        return "";
    }
}

bool hats_json_fail_unexpected(hats_json_reader *reader, const char *expected, hats_error *error) {
    if (!json_need(reader, 4, error)) {
        return false;
    }
    const hats_bytes rest = json_rest(reader);
    if (rest.size == 0) {
        return json_fail(reader, error,
                         "the file ends where %s should be: it is cut short, perhaps by an "
                         "interrupted download; get it again",
                         expected);
    }
    uint32_t code_point = 0;
    const size_t size = hats_utf8_decode(rest, &code_point);
    if (size == 0 && reader->utf16.is_on) {
        return json_fail(reader, error, "not valid UTF-16: a lone surrogate or half a character");
    }
    if (size == 0) {
        return json_fail(reader, error,
                         "the byte 0x%02x is not valid UTF-8; if the file is in another encoding, "
                         "such as Windows-1252, save it as UTF-8",
                         rest.data[0]);
    }
    return json_fail(reader, error, "found %s\"%s\"%s, but expected %s",
                     code_point < 0x20 ? "the control character " : "",
                     hats_excerpt((hats_bytes){rest.data, size}).text, hint_for(code_point),
                     expected);
}

/* Stops at the next token, whose first byte is `*next`; that is -1 at the end of the input. */
static bool skip_space(hats_json_reader *reader, int32_t *next, hats_error *error) {
    for (;; reader->position++) {
        reader->keep = reader->position;
        if (!json_need(reader, 1, error)) {
            return false;
        }
        *next = reader->position < reader->end ? reader->data[reader->position] : -1;
        if (*next == '\n') {
            json_note_line_feed(reader);
        } else if (*next != ' ' && *next != '\t' && *next != '\r') {
            return true;
        }
    }
}

static bool end_value(hats_json_reader *reader, hats_error *error) {
    reader->expectation = reader->depth == 0 ? EXPECT_END : EXPECT_COMMA_OR_CLOSE;
    return hats_json_check_limit(reader, error);
}

bool hats_json_leave(hats_json_reader *reader, hats_error *error) {
    reader->name_count = reader->levels[--reader->depth].first_name;
    const bool ok = end_value(reader, error);
    if (reader->depth < reader->limit.depth) {
        reader->limit.what = NULL;
    }
    return ok;
}

static bool enter(hats_json_reader *reader, bool is_object, hats_json_token *token,
                  hats_error *error) {
    if (reader->depth == reader->options.max_depth) {
        return json_fail(reader, error, "nesting is deeper than the limit of %u levels",
                         reader->options.max_depth);
    }
    reader->levels[reader->depth++] = (json_level){is_object, reader->name_count};
    reader->position++;
    reader->expectation = is_object ? EXPECT_NAME_OR_CLOSE : EXPECT_VALUE_OR_CLOSE;
    token->type = is_object ? HATS_JSON_OBJECT : HATS_JSON_ARRAY;
    return true;
}

static bool read_literal(hats_json_reader *reader, hats_json_token *token, hats_error *error) {
    if (!json_need(reader, sizeof "false", error)) {
        return false;
    }
    for (hats_json_type type = HATS_JSON_TRUE; type <= HATS_JSON_NULL; type++) {
        if (hats_bytes_start_with(json_rest(reader), hats_json_describe(type))) {
            token->type = type;
            token->text = hats_bytes_of(hats_json_describe(type));
            reader->position += token->text.size;
            return true;
        }
    }
    return hats_json_fail_unexpected(reader, "a JSON value", error);
}

static bool read_value(hats_json_reader *reader, int32_t next, hats_json_token *token,
                       hats_error *error) {
    if (next == '{' || next == '[') {
        return enter(reader, next == '{', token, error);
    }
    bool ok = false;
    if (next == '"') {
        token->type = HATS_JSON_STRING;
        ok = hats_json_read_string(reader, token, error);
    } else if (next == '-' || (next >= '0' && next <= '9')) {
        token->type = HATS_JSON_NUMBER;
        ok = hats_json_read_number(reader, token, error);
    } else {
        ok = read_literal(reader, token, error);
    }
    return ok && end_value(reader, error);
}

static bool read_name(hats_json_reader *reader, int32_t next, hats_json_token *token,
                      hats_error *error) {
    if (next != '"') {
        return hats_json_fail_unexpected(reader, "a member's name in double quotes", error);
    }
    token->type = HATS_JSON_NAME;
    reader->expectation = EXPECT_COLON;
    return hats_json_read_string(reader, token, error) &&
           (reader->note_member == NULL || reader->note_member(reader, token, error));
}

static bool begin_document(hats_json_reader *reader, hats_error *error) {
    int32_t next = 0;
    if (!hats_json_begin_input(reader, error) || !skip_space(reader, &next, error) ||
        !json_need(reader, SNIFF_SIZE, error)) {
        return false;
    }
    if (next < 0) {
        return json_fail(reader, error, "the file is empty%s",
                         hats_json_offset(reader) > 0 ? " but for white space" : "");
    }
    const char *advice = hats_json_sniff(json_rest(reader));
    if (advice != NULL) {
        return json_fail(reader, error, "%s", advice);
    }
    reader->expectation = EXPECT_VALUE;
    return true;
}

static bool step_over(hats_json_reader *reader, int32_t *next, hats_error *error) {
    reader->position++;
    return skip_space(reader, next, error);
}

bool hats_json_next(hats_json_reader *reader, hats_json_token *token, hats_error *error) {
    int32_t next = 0;
    if ((reader->expectation == EXPECT_START && !begin_document(reader, error)) ||
        !skip_space(reader, &next, error)) {
        return false;
    }
    const json_expectation expected = reader->expectation;
    const bool in_object = reader->depth > 0 && reader->levels[reader->depth - 1].is_object;
    const bool may_close = expected == EXPECT_VALUE_OR_CLOSE || expected == EXPECT_NAME_OR_CLOSE ||
                           expected == EXPECT_COMMA_OR_CLOSE;
    const bool closes = may_close && next == (in_object ? '}' : ']');

    if (!closes && (expected == EXPECT_COMMA_OR_CLOSE || expected == EXPECT_COLON)) {
        if (next != (expected == EXPECT_COLON ? ':' : ',')) {
            const char *closing = in_object ? "a comma or }" : "a comma or ]";
            return hats_json_fail_unexpected(reader, expected == EXPECT_COLON ? "a colon" : closing,
                                             error);
        }
        if (!step_over(reader, &next, error)) {
            return false;
        }
    }

    *token = (hats_json_token){.type = HATS_JSON_END,
                               .offset = hats_json_offset(reader),
                               .line = reader->line,
                               .column = json_column(reader)};
    if (closes) {
        token->type = in_object ? HATS_JSON_OBJECT_END : HATS_JSON_ARRAY_END;
        reader->position++;
        return hats_json_leave(reader, error);
    }
    if (expected == EXPECT_END && (next < 0 || !reader->options.allow_many_values)) {
        return next < 0 ||
               hats_json_fail_unexpected(
                   reader, "nothing after the one JSON value (is this a log, or two files joined?)",
                   error);
    }
    return in_object && expected != EXPECT_COLON ? read_name(reader, next, token, error)
                                                 : read_value(reader, next, token, error);
}

bool hats_json_skip(hats_json_reader *reader, const hats_json_token *first, hats_error *error) {
    if (first->type != HATS_JSON_OBJECT && first->type != HATS_JSON_ARRAY) {
        return true;
    }
    hats_json_token token;
    for (const uint32_t depth = reader->depth; reader->depth >= depth;) {
        if (!hats_json_next(reader, &token, error)) {
            return false;
        }
    }
    return true;
}

bool hats_json_limit_value(hats_json_reader *reader, const hats_json_token *first, size_t limit,
                           const char *what, hats_error *error) {
    reader->limit.what = what;
    reader->limit.size = limit;
    reader->limit.depth = reader->depth;
    reader->limit.first = *first;
    const bool ok = hats_json_check_limit(reader, error);
    if (first->type != HATS_JSON_OBJECT && first->type != HATS_JSON_ARRAY) {
        reader->limit.what = NULL;
    }
    return ok;
}
