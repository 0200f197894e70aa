/* Making and checking the signature lines of a note: a log's own, and witnesses' cosignatures.
 * Times are seconds since the Unix epoch. */
#ifndef HATS_NOTE_SIGNATURE_H
#define HATS_NOTE_SIGNATURE_H

#include "note/checkpoint.h"
#include "note/key.h"

typedef enum {
    HATS_NOTE_UNSIGNED, /* no line has the key's name and id */
    HATS_NOTE_VALID,    /* some do, and they all hold */
    HATS_NOTE_INVALID,  /* one of them does not */
} hats_note_verdict;

typedef struct {
    hats_note_verdict verdict;
    uint64_t time; /* if valid: of the earliest cosignature, at most 2^63 - 1; 0 for a log's key */
    hats_bytes line; /* if valid: that line, with its LF */
} hats_note_signature;

/* Judges the lines of one key, and passes over all others. `note->lines` must be well formed.
 * False only on a fault. */
HATS_MUST_USE bool hats_note_verify(const hats_signed_note *note, const hats_note_key *key,
                                    hats_note_signature *signature, hats_error *error);

/* Appends a signature line for `text`, which may lie within `out`. `secret` is the other half of
 * `key`. Only a witness's key uses `time`. */
HATS_MUST_USE bool hats_note_sign(hats_buffer *out, hats_bytes text, const hats_note_key *key,
                                  const hats_ed25519_key *secret, uint64_t time, hats_error *error);

/* Appends the checkpoint as a whole note, signed by its log. */
HATS_MUST_USE bool hats_note_checkpoint_sign(hats_buffer *out,
                                             const hats_note_checkpoint *checkpoint,
                                             const hats_note_key *key,
                                             const hats_ed25519_key *secret, hats_error *error);

#endif
