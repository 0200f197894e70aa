/* What the two halves of the .mtx parser share. It prints the canonical text as it reads. */
#ifndef HATS_MATRIX_FORMATS_MTX_PARSER_H
#define HATS_MATRIX_FORMATS_MTX_PARSER_H

#include "mtx.h"
#include "mtx_tokens.h"

typedef struct {
    hats_mtx_lexer lexer;
    hats_mtx_token next;
    hats_bytes section;
    uint32_t depth;
    hats_buffer out;
    hats_mtx *mtx;
    hats_error *error;
} hats_mtx_parser;

/* Only a word or a mark matches: never a string that is spelled the same. */
static inline bool hats_mtx_at(const hats_mtx_parser *p, const char *spelling) {
    return (p->next.type == HATS_MTX_WORD || p->next.type == HATS_MTX_MARK) &&
           hats_bytes_is(p->next.spelling, spelling);
}

static inline bool hats_mtx_at_line_end(const hats_mtx_parser *p) {
    return p->next.type == HATS_MTX_NEWLINE || p->next.type == HATS_MTX_END;
}

static inline void hats_mtx_print(hats_mtx_parser *p, const char *text) {
    hats_buffer_append_text(&p->out, text);
}

hats_mtx_token hats_mtx_take(hats_mtx_parser *p);

/* Takes a token of any kind and prints its spelling. */
hats_bytes hats_mtx_copy(hats_mtx_parser *p);

/* These take the next token if it fits; the last two also print it. */
bool hats_mtx_skip_type(hats_mtx_parser *p, hats_mtx_type type);
bool hats_mtx_skip(hats_mtx_parser *p, const char *spelling);
bool hats_mtx_copy_if(hats_mtx_parser *p, const char *spelling);
HATS_MUST_USE bool hats_mtx_need(hats_mtx_parser *p, const char *spelling);

/* Fills the error with what was `expected` and what comes next. Always false. */
bool hats_mtx_unexpected(hats_mtx_parser *p, const char *expected);

/* Notes, on the line of the next token, something that the digest leaves out. */
void hats_mtx_lose(hats_mtx_parser *p, hats_bytes subject, const char *remark);

/* The caller takes 1 from `depth` when it leaves. */
HATS_MUST_USE bool hats_mtx_descend(hats_mtx_parser *p);

void hats_mtx_slot_path(hats_mtx_parser *p);
HATS_MUST_USE bool hats_mtx_value(hats_mtx_parser *p);
HATS_MUST_USE bool hats_mtx_pair_value(hats_mtx_parser *p);

#endif
