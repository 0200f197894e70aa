/* A verifier on every back end, and OpenSSL's where there is one, asked the same questions. */
#ifndef HATS_TESTS_LIB_CRYPTO_PANEL_H
#define HATS_TESTS_LIB_CRYPTO_PANEL_H

#include "backends.h"

typedef struct {
    size_t count;
    const char *names[MAX_BACKENDS + 1];
    hats_verifier *verifiers[MAX_BACKENDS + 1];
} panel;

/* The references are the portable code and OpenSSL; the rest work in lanes. */
panel panel_open(bool with_references);
void panel_close(panel *p);

/* Asserts that every verifier's verdicts on the batch are `expected`. */
void panel_expect(const panel *p, hats_signature_check *checks, const bool *expected, size_t count);

/* The same for one check, whose bytes it first moves to where ASan sees a read past their end. */
void panel_expect_one(const panel *p, hats_signature_check check, bool expected);

#endif
