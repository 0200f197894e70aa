/* A C2SP checkpoint: a log's origin, size and root. Nothing here checks a signature or needs
 * OpenSSL, and results point into what was read. */
#ifndef HATS_NOTE_CHECKPOINT_H
#define HATS_NOTE_CHECKPOINT_H

#include "base/buffer.h"
#include "note/note.h"

typedef struct {
    hats_bytes origin;
    uint64_t size;
    uint8_t root[32];
    bool has_extensions;
} hats_note_checkpoint;

/* For a checkpoint that a person saved. Only signature lines may follow its text, and they need not
 * be there. It allows a byte order mark, CRLF and spaces at the ends of lines. */
HATS_MUST_USE bool hats_note_checkpoint_parse(hats_bytes note, hats_note_checkpoint *checkpoint,
                                              hats_error *error);

/* For one whose signatures are to be checked: it must be a signed note to the letter. */
HATS_MUST_USE bool hats_note_checkpoint_read(hats_bytes bytes, hats_signed_note *note,
                                             hats_note_checkpoint *checkpoint, hats_error *error);

/* Appends the three lines of its text. */
void hats_note_checkpoint_append(hats_buffer *out, const hats_note_checkpoint *checkpoint);

#endif
