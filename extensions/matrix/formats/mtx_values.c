/* Single tokens and values of a .mtx file. */
#include "mtx_parser.h"

#include "base/escape.h"

typedef enum {
    STRING,
    NUMBER,
    NAME,
    OTHER,
} value_class;

void hats_mtx_lose(hats_mtx_parser *p, hats_bytes subject, const char *remark) {
    hats_parser_notes_add(&p->mtx->losses, p->next.line, subject, remark);
}

hats_mtx_token hats_mtx_take(hats_mtx_parser *p) {
    const hats_mtx_token token = p->next;
    if (token.has_bad_utf8) {
        hats_mtx_lose(p, token.spelling, "has bytes that are not UTF-8, which all hash as U+FFFD");
    }
    p->next = hats_mtx_next(&p->lexer);
    return token;
}

hats_bytes hats_mtx_copy(hats_mtx_parser *p) {
    const hats_bytes spelling = p->next.spelling;
    if (p->next.type == HATS_MTX_STRING && memchr(spelling.data, '\n', spelling.size) != NULL) {
        hats_mtx_lose(p, spelling, "is hashed without its quotes, as if it were several lines");
    }
    hats_mtx_take(p);
    hats_buffer_append(&p->out, spelling.data, spelling.size);
    return spelling;
}

bool hats_mtx_skip_type(hats_mtx_parser *p, hats_mtx_type type) {
    const bool fits = p->next.type == type;
    if (fits) {
        hats_mtx_take(p);
    }
    return fits;
}

bool hats_mtx_skip(hats_mtx_parser *p, const char *spelling) {
    return hats_mtx_at(p, spelling) && hats_mtx_skip_type(p, p->next.type);
}

bool hats_mtx_copy_if(hats_mtx_parser *p, const char *spelling) {
    const bool fits = hats_mtx_at(p, spelling);
    if (fits) {
        hats_mtx_copy(p);
    }
    return fits;
}

static const char *describe(const hats_mtx_token *token) {
    if (token->is_open_string) {
        return "a string that is not closed on its line";
    }
    if (hats_bytes_is(token->spelling, "\xEF\xBB\xBF")) {
        return "a byte order mark, which Matrix refuses; save the file as UTF-8 without one";
    }
    if (token->has_bad_utf8 && token->type == HATS_MTX_OTHER) {
        return "a byte that is not UTF-8; save the file as UTF-8";
    }
    switch (token->type) {
    case HATS_MTX_END:
        return "the end of the file";
    case HATS_MTX_NEWLINE:
        return "the end of the line";
    case HATS_MTX_INDENT:
        return "an indented line (an indented comment or a line of spaces counts as one)";
    case HATS_MTX_STRING:
        return "a string";
    default:
        return NULL;
    }
}

bool hats_mtx_unexpected(hats_mtx_parser *p, const char *expected) {
    const bool is_nul = p->next.type == HATS_MTX_END && p->lexer.rest.size > 0;
    const char *found = is_nul ? "a NUL byte, which ends the file" : describe(&p->next);
    const char *quote = found != NULL ? "" : "`";
    return hats_fail_at(p->error, p->next.line, p->next.column, "expected %s but found %s%s%s",
                        expected, quote,
                        found != NULL ? found : hats_excerpt(p->next.spelling).text, quote);
}

bool hats_mtx_need(hats_mtx_parser *p, const char *spelling) {
    if (hats_mtx_copy_if(p, spelling)) {
        return true;
    }
    char quoted[16] = "`";
    const size_t size = strlen(spelling);
    memcpy(quoted + 1, spelling, size + 1);
    quoted[size + 1] = '`';
    return hats_mtx_unexpected(p, quoted);
}

bool hats_mtx_descend(hats_mtx_parser *p) {
    return ++p->depth <= HATS_MTX_MAX_DEPTH ||
           hats_fail_at(p->error, p->next.line, p->next.column,
                        "blocks and lists are nested deeper than the limit of %d",
                        HATS_MTX_MAX_DEPTH);
}

static void print_quoted(hats_mtx_parser *p, hats_bytes text) {
    static const char special[] = "\"\\\n\t";
    hats_mtx_print(p, "\"");
    for (size_t i = 0; i < text.size; i++) {
        const char *found = memchr(special, text.data[i], sizeof special - 1);
        if (found != NULL) {
            hats_mtx_print(p, "\\");
        }
        hats_buffer_append_byte(&p->out,
                                found != NULL ? (uint8_t) "\"\\nt"[found - special] : text.data[i]);
    }
    hats_mtx_print(p, "\"");
}

void hats_mtx_slot_path(hats_mtx_parser *p) {
    hats_mtx_copy(p);
    while (hats_mtx_copy_if(p, ".")) {
        hats_mtx_copy(p);
    }
}

static bool read_list(hats_mtx_parser *p) {
    if (!hats_mtx_descend(p)) {
        return false;
    }
    hats_mtx_copy(p);
    for (const char *gap = ""; !hats_mtx_at(p, "]") && !hats_mtx_at_line_end(p); gap = " ") {
        hats_mtx_print(p, gap);
        if (!hats_mtx_value(p)) {
            return false;
        }
    }
    p->depth--;
    return hats_mtx_need(p, "]");
}

static bool at_name_part(const hats_mtx_parser *p) {
    return p->next.type == HATS_MTX_WORD || p->next.type == HATS_MTX_NUMBER;
}

static value_class read_name(hats_mtx_parser *p) {
    value_class class = p->next.type == HATS_MTX_NUMBER ? NUMBER : NAME;
    hats_mtx_copy(p);
    while (hats_mtx_copy_if(p, ".")) {
        class = NAME;
        if (at_name_part(p)) {
            hats_mtx_copy(p);
        }
    }
    return class;
}

static bool read_value(hats_mtx_parser *p, value_class *class) {
    *class = OTHER;
    if (p->next.type == HATS_MTX_STRING || hats_mtx_at_line_end(p)) {
        *class = STRING;
        print_quoted(p, hats_mtx_at_line_end(p) ? hats_bytes_of("") : hats_mtx_take(p).spelling);
    } else if (p->next.type == HATS_MTX_BOOL || p->next.type == HATS_MTX_URI) {
        hats_mtx_copy(p);
    } else if (hats_mtx_at(p, "slot")) {
        hats_mtx_slot_path(p);
    } else if (hats_mtx_at(p, "[")) {
        return read_list(p);
    } else if (at_name_part(p)) {
        *class = read_name(p);
    } else {
        return hats_mtx_unexpected(p, "a value (put other text in quotes)");
    }
    return true;
}

bool hats_mtx_value(hats_mtx_parser *p) {
    value_class class;
    return read_value(p, &class);
}

/* The value that starts with `first` and was printed from `start` turns out to begin a path. */
static void extend_as_path(hats_mtx_parser *p, value_class class, hats_bytes first, size_t start) {
    if (class == STRING || class == OTHER) {
        hats_buffer_truncate(&p->out, start);
        hats_mtx_lose(p, first,
                      class == STRING ? "is hashed without its quotes, since `/` or `@` follows"
                                      : "starts a value that is dropped, since `/` or `@` follows");
    }
    if (class == STRING) {
        hats_buffer_append(&p->out, first.data, first.size);
    }
    while (!hats_mtx_at_line_end(p) && !hats_mtx_at(p, ")") && !hats_mtx_at(p, "]") &&
           !hats_mtx_at(p, ",")) {
        hats_mtx_copy(p);
    }
}

static bool extend_with_colon(hats_mtx_parser *p) {
    const bool has_colon = hats_mtx_copy_if(p, ":");
    if (has_colon && p->next.type == HATS_MTX_WORD) {
        hats_mtx_copy(p);
    }
    return has_colon;
}

bool hats_mtx_pair_value(hats_mtx_parser *p) {
    const size_t start = p->out.size;
    const hats_bytes first = p->next.spelling;
    value_class class;
    if (!read_value(p, &class)) {
        return false;
    }
    if (hats_mtx_at(p, "/") || hats_mtx_at(p, "@")) {
        extend_as_path(p, class, first, start);
    } else if (class == NAME && !extend_with_colon(p)) {
        while (p->next.type == HATS_MTX_WORD) {
            hats_mtx_print(p, " ");
            hats_mtx_copy(p);
            extend_with_colon(p);
        }
    }
    return true;
}
