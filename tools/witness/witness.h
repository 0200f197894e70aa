/* A witness's directory:
 *
 *   witness.key    its secret key, in PEM
 *   witness.vkey   its verifier key
 *   logs/ID/       what it knows of one log; see log.h
 */
#ifndef HATS_WITNESS_WITNESS_H
#define HATS_WITNESS_WITNESS_H

#include "note/key.h"

/* Starts as {0}. Call hats_witness_close whatever the functions that fill it return.
 * Threads may share one. */
typedef struct {
    const char *directory; /* the caller's */
    hats_note_key key;
    hats_ed25519_key secret;
} hats_witness;

/* The directory must be empty, or not exist yet. */
HATS_MUST_USE bool hats_witness_create(hats_witness *witness, const char *directory,
                                       const char *name, hats_error *error);

/* For looking: `secret` stays empty. */
HATS_MUST_USE bool hats_witness_open(hats_witness *witness, const char *directory,
                                     hats_error *error);

/* For changing. It refuses any user but the directory's owner, since a server could not replace
 * the files of another. */
HATS_MUST_USE bool hats_witness_open_as_owner(hats_witness *witness, const char *directory,
                                              hats_error *error);

void hats_witness_close(hats_witness *witness);

#endif
