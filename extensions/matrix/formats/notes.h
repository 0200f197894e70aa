/* Remarks that a parser makes about a file which it accepts. */
#ifndef HATS_MATRIX_FORMATS_NOTES_H
#define HATS_MATRIX_FORMATS_NOTES_H

#include "base/arena.h"

enum {
    HATS_MAX_NOTES = 1000
};

typedef struct hats_parser_note {
    uint64_t line;
    const char *subject; /* a member's name or a key, escaped */
    const char *remark;  /* completes a sentence that starts with the subject */
    struct hats_parser_note *next;
} hats_parser_note;

/* Starts with only `arena` set. Keeps the first HATS_MAX_NOTES. */
typedef struct {
    hats_arena *arena;
    hats_parser_note *first;
    hats_parser_note *last;
    size_t count;
    bool failed; /* memory ran out */
} hats_parser_notes;

/* `remark` must outlive the notes. */
void hats_parser_notes_add(hats_parser_notes *notes, uint64_t line, hats_bytes subject,
                           const char *remark);

#endif
