/* The form of a C2SP signed note: a text, an empty line, and signature lines. Nothing here checks a
 * signature, and results point into what was read. */
#ifndef HATS_NOTE_NOTE_H
#define HATS_NOTE_NOTE_H

#include "base/error.h"

#define HATS_NOTE_LINE_START "\xe2\x80\x94 " /* an em dash and a space */

enum {
    HATS_NOTE_MAX_SIZE = 1024 * 1024, /* for whoever reads one from a file */
    HATS_NOTE_MAX_LINES = 100,
    HATS_NOTE_ID_SIZE = 4,
};

typedef struct {
    hats_bytes text;  /* what is signed, with its last LF */
    hats_bytes lines; /* the signature lines */
} hats_signed_note;

typedef struct {
    hats_bytes whole; /* with its LF */
    hats_bytes name;
    uint8_t id[HATS_NOTE_ID_SIZE];
    hats_bytes base64; /* of the id and the signature */
} hats_note_line;

HATS_MUST_USE bool hats_note_split(hats_bytes bytes, hats_signed_note *note, hats_error *error);

/* Checks that `lines` is 1 to HATS_NOTE_MAX_LINES signature lines, as a witness's reply is. */
HATS_MUST_USE bool hats_note_check_lines(hats_bytes lines, hats_error *error);

/* Takes one signature line off the front of `*cursor`. False at the end, or at anything else. */
HATS_MUST_USE bool hats_note_take_line(hats_bytes *cursor, hats_note_line *line);

/* UTF-8, not empty, and without a plus, a space of any kind or a control character. */
bool hats_note_name_is_valid(hats_bytes name);

/* Decimal, with no sign and no leading zero, and at most 2^63 - 1. */
HATS_MUST_USE bool hats_note_number_parse(hats_bytes text, uint64_t *number);

#endif
