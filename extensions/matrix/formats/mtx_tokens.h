/* The tokens of a .mtx file. */
#ifndef HATS_MATRIX_FORMATS_MTX_TOKENS_H
#define HATS_MATRIX_FORMATS_MTX_TOKENS_H

#include "base/buffer.h"

typedef enum {
    HATS_MTX_END,
    HATS_MTX_NEWLINE,
    HATS_MTX_SECTION,
    HATS_MTX_INDENT,
    HATS_MTX_STRING,
    HATS_MTX_MARK,
    HATS_MTX_NUMBER,
    HATS_MTX_URI,
    HATS_MTX_BOOL,
    HATS_MTX_WORD,
    HATS_MTX_OTHER,
} hats_mtx_type;

typedef struct {
    hats_mtx_type type;
    hats_bytes spelling; /* lasts as long as the lexer */
    uint64_t line;
    uint64_t column;
    bool is_open_string; /* an OTHER that is a string without its closing quote */
    bool has_bad_utf8;
} hats_mtx_token;

typedef struct {
    hats_bytes rest;
    uint64_t line;
    uint64_t column;
    uint8_t *source;  /* with LF for every line ending */
    uint8_t *decoded; /* room for every spelling that differs from its source */
    size_t decoded_size;
} hats_mtx_lexer;

/* False if memory runs out. Call hats_mtx_lexer_free whatever this returns. */
HATS_MUST_USE bool hats_mtx_lexer_start(hats_mtx_lexer *lexer, hats_bytes source);
void hats_mtx_lexer_free(hats_mtx_lexer *lexer);
hats_mtx_token hats_mtx_next(hats_mtx_lexer *lexer);

#endif
