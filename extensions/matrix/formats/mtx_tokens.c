#include "mtx_tokens.h"

#include "base/utf8.h"

#include <stdlib.h>

#define SECTION_SIGN "\xC2\xA7"
#define REPLACEMENT "\xEF\xBF\xBD"

bool hats_mtx_lexer_start(hats_mtx_lexer *lexer, hats_bytes source) {
    /* A byte that is not UTF-8 is spelled in three. */
    *lexer = (hats_mtx_lexer){.line = 1,
                              .column = 1,
                              .source = malloc(source.size + 1),
                              .decoded = malloc(3 * source.size + 1)};
    if (lexer->source == NULL || lexer->decoded == NULL) {
        return false;
    }
    size_t size = 0;
    for (size_t i = 0; i < source.size; i++) {
        if (source.data[i] != '\n' || i == 0 || source.data[i - 1] != '\r') {
            lexer->source[size++] = source.data[i] == '\r' ? '\n' : source.data[i];
        }
    }
    lexer->rest = (hats_bytes){lexer->source, size};
    return true;
}

void hats_mtx_lexer_free(hats_mtx_lexer *lexer) {
    free(lexer->source);
    free(lexer->decoded);
}

/* 0 at the end, which a NUL also is. */
static uint8_t peek(const hats_mtx_lexer *lexer, size_t ahead) {
    return ahead < lexer->rest.size ? lexer->rest.data[ahead] : 0;
}

static hats_bytes advance(hats_mtx_lexer *lexer, size_t size) {
    hats_bytes taken = hats_bytes_of("");
    if (!hats_take(&lexer->rest, size, &taken)) {
        return taken;
    }
    for (size_t i = 0; i < size; i++) {
        if (taken.data[i] == '\n') {
            lexer->line++;
            lexer->column = 1;
        } else if (i == 0 || (taken.data[i] & 0xC0) != 0x80) {
            lexer->column++;
        }
    }
    return taken;
}

static bool is_letter(uint8_t c) {
    return hats_ascii_lower(c) >= 'a' && hats_ascii_lower(c) <= 'z';
}

static bool is_in_word(uint8_t c) {
    return is_letter(c) || hats_ascii_is_digit(c) || c == '_' || c == '-';
}

static bool is_in_section_name(uint8_t c) {
    return (c >= 'A' && c <= 'Z') || hats_ascii_is_digit(c) || c == '_';
}

static bool is_in_uri(uint8_t c) {
    return c != 0 && strchr(" \t\n])>,", c) == NULL;
}

static bool is_in_comment(uint8_t c) {
    return c != 0 && c != '\n';
}

static bool is_blank(uint8_t c) {
    return c == ' ' || c == '\t';
}

static size_t run_end(const hats_mtx_lexer *lexer, size_t from, bool (*belongs)(uint8_t)) {
    while (belongs(peek(lexer, from))) {
        from++;
    }
    return from;
}

static void spell(hats_mtx_lexer *lexer, hats_mtx_token *token, hats_bytes bytes) {
    memcpy(lexer->decoded + lexer->decoded_size, bytes.data, bytes.size);
    lexer->decoded_size += bytes.size;
    token->spelling.size += bytes.size;
}

static void spell_character(hats_mtx_lexer *lexer, hats_mtx_token *token) {
    uint32_t code_point;
    const size_t size = hats_utf8_decode(lexer->rest, &code_point);
    const hats_bytes taken = advance(lexer, size > 0 ? size : 1);
    token->has_bad_utf8 |= size == 0;
    spell(lexer, token, size > 0 ? taken : hats_bytes_of(REPLACEMENT));
}

static void spell_escape(hats_mtx_lexer *lexer, hats_mtx_token *token) {
    static const char *const escapes[] = {"\"\"", "\\\\", "n\n", "t\t"};
    for (size_t i = 0; i < HATS_COUNT(escapes); i++) {
        if (peek(lexer, 1) == (uint8_t)escapes[i][0]) {
            advance(lexer, 2);
            spell(lexer, token, hats_bytes_of(escapes[i] + 1));
            return;
        }
    }
    spell_character(lexer, token);
    if (lexer->rest.size > 0) {
        spell_character(lexer, token);
    }
}

static void read_string(hats_mtx_lexer *lexer, hats_mtx_token *token) {
    advance(lexer, 1);
    while (peek(lexer, 0) != '"') {
        if (!is_in_comment(peek(lexer, 0))) {
            token->is_open_string = true;
            return;
        }
        if (peek(lexer, 0) == '\\') {
            spell_escape(lexer, token);
        } else {
            spell_character(lexer, token);
        }
    }
    advance(lexer, 1);
    token->type = HATS_MTX_STRING;
}

static size_t mark_size(const hats_mtx_lexer *lexer) {
    static const char *const long_marks[] = {"==", "<-", "<=", ">=", "..."};
    for (size_t i = 0; i < HATS_COUNT(long_marks); i++) {
        if (hats_bytes_start_with(lexer->rest, long_marks[i])) {
            return strlen(long_marks[i]);
        }
    }
    return strchr("=:.,[]{}()<>@/|", peek(lexer, 0)) != NULL ? 1 : 0;
}

static size_t number_size(const hats_mtx_lexer *lexer) {
    const size_t whole = run_end(lexer, 0, hats_ascii_is_digit);
    const bool has_fraction =
        peek(lexer, whole) == '.' && hats_ascii_is_digit(peek(lexer, whole + 1));
    return has_fraction ? run_end(lexer, whole + 1, hats_ascii_is_digit) : whole;
}

static size_t word_size(const hats_mtx_lexer *lexer) {
    static const char *const dotted[] = {"cortex.find", "cortex.resolve", "cortex.context"};
    for (size_t i = 0; i < HATS_COUNT(dotted); i++) {
        const size_t size = strlen(dotted[i]);
        if (hats_bytes_start_with(lexer->rest, dotted[i]) && !is_in_word(peek(lexer, size))) {
            return size;
        }
    }
    return run_end(lexer, 0, is_in_word);
}

/* The type and size of a token that is spelled as its source. HATS_MTX_OTHER if none starts here.
 */
static hats_mtx_type measure(const hats_mtx_lexer *lexer, size_t *size) {
    const uint8_t first = peek(lexer, 0);
    if (first == 0 || first == '\n') {
        *size = first == '\n';
        return first == '\n' ? HATS_MTX_NEWLINE : HATS_MTX_END;
    }
    if (lexer->column == 1 && hats_bytes_start_with(lexer->rest, SECTION_SIGN)) {
        *size = run_end(lexer, 2, is_in_section_name);
        return HATS_MTX_SECTION;
    }
    if (hats_ascii_is_digit(first)) {
        *size = number_size(lexer);
        return HATS_MTX_NUMBER;
    }
    if (hats_bytes_start_with(lexer->rest, "matrix://")) {
        *size = run_end(lexer, 0, is_in_uri);
        return HATS_MTX_URI;
    }
    if (is_letter(first)) {
        const hats_bytes word = {lexer->rest.data, *size = word_size(lexer)};
        const bool is_bool = hats_bytes_is(word, "true") || hats_bytes_is(word, "false");
        return is_bool ? HATS_MTX_BOOL : HATS_MTX_WORD;
    }
    *size = mark_size(lexer);
    return *size > 0 ? HATS_MTX_MARK : HATS_MTX_OTHER;
}

hats_mtx_token hats_mtx_next(hats_mtx_lexer *lexer) {
    if (lexer->column == 1 && hats_bytes_start_with(lexer->rest, "  ")) {
        return (hats_mtx_token){.type = HATS_MTX_INDENT,
                                .line = lexer->line,
                                .column = 1,
                                .spelling = advance(lexer, 2)};
    }
    advance(lexer, run_end(lexer, 0, is_blank));
    if (peek(lexer, 0) == '#') {
        advance(lexer, run_end(lexer, 0, is_in_comment));
    }
    hats_mtx_token token = {.line = lexer->line, .column = lexer->column};
    size_t size;
    token.type = measure(lexer, &size);
    if (token.type != HATS_MTX_OTHER) {
        token.spelling = advance(lexer, size);
        return token;
    }
    token.spelling.data = lexer->decoded + lexer->decoded_size;
    if (peek(lexer, 0) == '"') {
        read_string(lexer, &token);
    } else {
        spell_character(lexer, &token);
    }
    return token;
}
