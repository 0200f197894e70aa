#include "yaml/typing_mistakes.h"

#include "base/utf16.h"
#include "base/utf8.h"

static const char odd_space[] =
    "a no-break or invisible space, as pasted from a web page; retype it";
static const char curly_quote[] = "a curly quote, as a word processor writes; use straight quotes";

static bool is_odd_space(uint32_t c) {
    return c == 0xa0 || (c >= 0x2000 && c <= 0x200b) || c == 0x202f || c == 0x2060 || c == 0x3000 ||
           c == 0xfeff;
}

static bool is_curly_quote(uint32_t c) {
    return c >= 0x2018 && c <= 0x201f;
}

/* False at the end, and at what is no character, past which the parser did not read either. */
static bool take_character(hats_bytes *cursor, hats_byte_order_mark form, uint32_t *c) {
    const size_t size = hats_mark_is_utf16(form) ? hats_utf16_decode(*cursor, form, c)
                                                 : hats_utf8_decode(*cursor, c);
    hats_bytes taken;
    return size > 0 && hats_take(cursor, size, &taken);
}

typedef struct {
    enum {
        IN_MARGIN, /* the indentation, and the dash of a list's item */
        IN_KEY,
        AFTER_COLON,
        IN_REST,
        IN_COMMENT
    } part;
    uint32_t open_quote;
    uint32_t previous;
} line_state;

static const char *slip_at(const line_state *line, uint32_t c) {
    if (is_odd_space(c)) {
        return odd_space;
    }
    if (is_curly_quote(c)) {
        return curly_quote;
    }
    if (line->part == IN_MARGIN && c == '`') {
        return "the backticks of a Markdown code block; remove those lines";
    }
    if (line->part == IN_MARGIN && c == '\t') {
        return "a tab; indent with spaces, not tabs";
    }
    return line->part == AFTER_COLON && c > ' ' ? "no space after its colon; add one" : NULL;
}

static void step(line_state *line, uint32_t c) {
    const bool starts_word =
        line->previous <= ' ' || line->previous == '[' || line->previous == ',';
    if (c == '#' && line->previous <= ' ') {
        line->part = IN_COMMENT;
    } else if (line->part <= IN_KEY && ((c >= 'a' && c <= 'z') || c == '_')) {
        line->part = IN_KEY;
    } else if (line->part == IN_KEY && c == ':') {
        line->part = AFTER_COLON;
    } else if (line->part != IN_MARGIN || (c != ' ' && c != '-')) {
        line->part = IN_REST;
    }
    line->open_quote = starts_word && (c == '"' || c == '\'') ? c : 0;
    line->previous = c;
}

hats_yaml_typing_mistake hats_yaml_typing_mistake_before(hats_bytes file, uint64_t failed_line) {
    const hats_byte_order_mark form = hats_take_byte_order_mark(&file);
    hats_yaml_typing_mistake slip = {NULL, 0};
    line_state state = {0};
    uint32_t c = 0;
    for (uint64_t line = 1; line <= failed_line && take_character(&file, form, &c);) {
        if (c == '\n') {
            state = (line_state){0};
            line++;
        } else if (state.open_quote != 0) {
            state.open_quote = c == state.open_quote ? 0 : state.open_quote;
        } else if (state.part != IN_COMMENT) {
            const char *what = slip_at(&state, c);
            slip = what != NULL ? (hats_yaml_typing_mistake){what, line} : slip;
            step(&state, c);
        }
    }
    return slip;
}

const char *hats_yaml_typing_mistake_in_scalar(hats_bytes text) {
    uint32_t c = 0;
    for (uint32_t previous = 0; take_character(&text, HATS_MARK_NONE, &c); previous = c) {
        if (previous == 0 && is_curly_quote(c)) {
            return curly_quote;
        }
        /* At either end it was meant as layout, and beside ":" or "#" as what makes them syntax. */
        if (is_odd_space(c) && (previous == 0 || previous == ':' || text.size == 0 ||
                                hats_bytes_start_with(text, "#"))) {
            return odd_space;
        }
    }
    return NULL;
}
