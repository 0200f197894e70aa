/* Strings and numbers. */
#include "json/internal.h"

#include "base/hex.h"
#include "base/size.h"
#include "base/utf8.h"

static inline bool is_special(uint8_t c) {
    return ((int8_t)c < 0x20) | (c == '"') | (c == '\\');
}

/* The inner loop has a fixed length and no exit, so that the compiler makes vector code of it. */
size_t hats_json_plain_run(hats_bytes text) {
    enum {
        PROBE = 16,
        BLOCK = 128
    };
    size_t run = 0;
    while (run < PROBE && run < text.size && !is_special(text.data[run])) {
        run++;
    }
    if (run < PROBE) {
        return run;
    }
    for (; text.size - run >= BLOCK; run += BLOCK) {
        uint8_t found = 0;
        for (size_t i = 0; i < BLOCK; i++) {
            found |= is_special(text.data[run + i]) ? 0xff : 0;
        }
        if (found != 0) {
            break;
        }
    }
    while (run < text.size && !is_special(text.data[run])) {
        run++;
    }
    return run;
}

static bool check_length(const hats_json_reader *reader, const hats_json_token *token,
                         hats_error *error) {
    return reader->position - reader->keep <= reader->options.max_token ||
           hats_fail_at(error, token->line, token->column,
                        "a string or number takes more than the limit of %s",
                        hats_size_in_words(reader->options.max_token).text);
}

static bool take_code_unit(hats_bytes *cursor, uint32_t *unit) {
    hats_bytes digits;
    uint8_t bytes[2];
    if (!hats_take_one_of(cursor, "\\") || !hats_take_one_of(cursor, "u") ||
        !hats_take(cursor, 4, &digits) || !hats_hex_decode(digits, bytes, 2)) {
        return false;
    }
    *unit = (uint32_t)hats_load_be(bytes, 2);
    return true;
}

/* Returns NULL, or what is wrong. */
static const char *take_escape(hats_bytes *cursor, uint32_t *code_point) {
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    hats_bytes after_backslash = {cursor->data + 1, cursor->size - 1};
    const uint8_t letter = hats_take_one_of(&after_backslash, letters);
    if (letter != 0) {
        *code_point = (uint8_t)meanings[strchr(letters, letter) - letters];
        *cursor = after_backslash;
        return NULL;
    }
    if (!take_code_unit(cursor, code_point)) {
        return "this is not a JSON escape; a backslash itself is written \\\\";
    }
    if ((*code_point & 0xf800) != 0xd800) {
        return NULL;
    }
    uint32_t low = 0;
    *code_point = take_code_unit(cursor, &low) ? hats_utf16_join(*code_point, low) : 0;
    if (*code_point == 0) {
        return "this escape is half of a surrogate pair (a lone surrogate), which is no character";
    }
    return NULL;
}

/* Steps over an escape or a character that is not ASCII; anything else here is an error. */
static bool step_over_special(hats_json_reader *reader, bool *has_escape, hats_error *error) {
    enum {
        LONGEST_ESCAPE = 12
    };
    if (!json_need(reader, LONGEST_ESCAPE, error)) {
        return false;
    }
    hats_bytes rest = json_rest(reader);
    uint32_t code_point = 0;
    if (rest.data[0] == '\\') {
        const char *wrong = take_escape(&rest, &code_point);
        if (wrong != NULL) {
            return json_fail(reader, error, "%s", wrong);
        }
        reader->position = reader->end - rest.size;
        *has_escape = true;
        return true;
    }
    if (rest.data[0] == '\n' || rest.data[0] == '\r') {
        return json_fail(reader, error,
                         "a line break inside a string: a quote is missing, or long lines were "
                         "wrapped on the way");
    }
    const size_t size = hats_utf8_decode(rest, &code_point);
    if (size < 2) {
        return hats_json_fail_unexpected(reader, "an escape in its place", error);
    }
    reader->position += size;
    reader->line_start += size - 1;
    return true;
}

/* `raw` has been checked. */
static bool unescape(hats_json_reader *reader, hats_bytes *text, hats_error *error) {
    hats_buffer *out = &reader->unescaped;
    hats_buffer_truncate(out, 0);
    for (hats_bytes raw = *text, plain; raw.size > 0;) {
        const uint8_t *backslash = memchr(raw.data, '\\', raw.size);
        if (hats_take(&raw, backslash != NULL ? (size_t)(backslash - raw.data) : raw.size,
                      &plain)) {
            hats_buffer_append(out, plain.data, plain.size);
        }
        uint32_t code_point = 0;
        uint8_t encoded[4];
        if (backslash != NULL && take_escape(&raw, &code_point) == NULL) {
            hats_buffer_append(out, encoded, hats_utf8_encode(code_point, encoded));
        }
    }
    *text = hats_buffer_bytes(out);
    return !out->failed || hats_out_of_memory(error);
}

bool hats_json_read_string(hats_json_reader *reader, hats_json_token *token, hats_error *error) {
    bool has_escape = false;
    reader->position++;
    for (;;) {
        reader->position += hats_json_plain_run(json_rest(reader));
        if (!check_length(reader, token, error) || !json_need(reader, 1, error)) {
            return false;
        }
        if (reader->position == reader->end) {
            return hats_json_fail_unexpected(reader, "the rest of a string", error);
        }
        const uint8_t next = reader->data[reader->position];
        if (next == '"') {
            break;
        }
        if (is_special(next) && !step_over_special(reader, &has_escape, error)) {
            return false;
        }
    }
    token->text =
        (hats_bytes){reader->data + reader->keep + 1, reader->position - reader->keep - 1};
    reader->position++;
    return check_length(reader, token, error) &&
           (!has_escape || unescape(reader, &token->text, error));
}

static bool take_digits(hats_bytes *cursor) {
    const size_t before = cursor->size;
    while (cursor->size > 0 && hats_ascii_is_digit(cursor->data[0])) {
        cursor->data++;
        cursor->size--;
    }
    return cursor->size < before;
}

static bool is_number(hats_bytes text) {
    hats_take_one_of(&text, "-");
    if (!hats_take_one_of(&text, "0") && !take_digits(&text)) {
        return false;
    }
    if (hats_take_one_of(&text, ".") && !take_digits(&text)) {
        return false;
    }
    if (hats_take_one_of(&text, "eE")) {
        hats_take_one_of(&text, "+-");
        return take_digits(&text) && text.size == 0;
    }
    return text.size == 0;
}

static bool may_be_in_number(uint8_t c) {
    return hats_ascii_is_digit(c) || c == '-' || c == '+' || c == '.' || c == 'e' || c == 'E';
}

bool hats_json_read_number(hats_json_reader *reader, hats_json_token *token, hats_error *error) {
    do {
        reader->position++;
        if (!check_length(reader, token, error) || !json_need(reader, 1, error)) {
            return false;
        }
    } while (reader->position < reader->end && may_be_in_number(reader->data[reader->position]));
    token->text = (hats_bytes){reader->data + reader->keep, reader->position - reader->keep};
    return is_number(token->text) ||
           hats_fail_at(error, token->line, token->column, "\"%.*s\" is not a JSON number",
                        token->text.size < 40 ? (int)token->text.size : 40, token->text.data);
}
