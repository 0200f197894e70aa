/* A payload signed as a tagged COSE_Sign1 (RFC 9052) whose only header is alg = EdDSA. */
#ifndef HATS_JOURNAL_ENVELOPE_H
#define HATS_JOURNAL_ENVELOPE_H

#include "note/ed25519.h"

/* What every envelope starts with. */
extern const hats_bytes hats_journal_envelope_start;

typedef struct {
    hats_bytes payload;
    const uint8_t *signature;
} hats_journal_envelope;

HATS_MUST_USE bool hats_journal_envelope_seal(const hats_ed25519_key *key, hats_bytes payload,
                                              hats_buffer *out, hats_error *error);

/* Checks the encoding, and not the signature. */
HATS_MUST_USE bool hats_journal_envelope_read(hats_bytes input, hats_journal_envelope *envelope,
                                              hats_error *error);

/* Checks both. */
HATS_MUST_USE bool hats_journal_envelope_verify(const hats_ed25519_key *key, hats_bytes input,
                                                hats_error *error);

/* Appends the bytes that are signed, COSE's Sig_structure. */
void hats_journal_envelope_message(hats_bytes payload, hats_buffer *out);

#endif
