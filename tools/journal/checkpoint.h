/* Checkpoints: a journal's size and root as a signed note (C2SP tlog-checkpoint, signed-note). */
#ifndef HATS_JOURNAL_CHECKPOINT_H
#define HATS_JOURNAL_CHECKPOINT_H

#include "hashes.h"
#include "note/ed25519.h"

typedef struct {
    hats_bytes origin;
    hats_journal_roots roots; /* past `entries` and `log`, only if `has_state` */
    bool has_state;           /* an extension line states the roots of the heads and the edges */
    hats_bytes body;          /* as read: what is signed, and the signature lines */
    hats_bytes signatures;
} hats_checkpoint;

/* 1 to 255 printable ASCII characters, with no space and no plus. */
bool hats_checkpoint_origin_is_valid(hats_bytes origin);

HATS_MUST_USE bool hats_checkpoint_write(const hats_checkpoint *checkpoint,
                                         const hats_ed25519_key *key, hats_buffer *out,
                                         hats_error *error);

/* Checks the form, and not the signature. The result points into `text`. */
HATS_MUST_USE bool hats_checkpoint_read(hats_bytes text, hats_checkpoint *checkpoint,
                                        hats_error *error);

/* Signatures by other keys, such as witnesses', are passed over. */
HATS_MUST_USE bool hats_checkpoint_verify(const hats_checkpoint *checkpoint,
                                          const hats_ed25519_key *key, hats_error *error);

/* Appends the key as signed-note tools take it: origin+id+key. */
void hats_verifier_key_append(hats_buffer *out, hats_bytes origin, const hats_ed25519_key *key);

/* Reads a public key in that form or in PEM. */
HATS_MUST_USE bool hats_verifier_key_read(const char *text, hats_ed25519_key *key,
                                          hats_error *error);

#endif
