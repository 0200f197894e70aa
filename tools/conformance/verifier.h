/* The verifier under test: a program that is run in the directory of the cases. */
#ifndef HATS_CONFORMANCE_VERIFIER_H
#define HATS_CONFORMANCE_VERIFIER_H

#include "base/error.h"

#include <jansson.h>

typedef struct {
    const char *directory;
    json_t *words; /* the command, as an array of strings */
} hats_verifier_program;

typedef struct {
    int32_t exit_code; /* 128 plus the signal if it was killed, as it is after a minute */
    json_t *output;    /* NULL if standard output was not JSON; the caller's to release */
} hats_verifier_answer;

/* Splits `command` as a shell would, without running one; NULL means this hats. */
HATS_MUST_USE bool hats_verifier_program_open(hats_verifier_program *program, const char *command,
                                              const char *directory, hats_error *error);
void hats_verifier_program_close(hats_verifier_program *program);

/* Runs the command, then `leading` (ending with NULL), "--format json", and the array `arguments`.
 */
HATS_MUST_USE bool hats_verifier_ask(const hats_verifier_program *program,
                                     const char *const *leading, const json_t *arguments,
                                     hats_verifier_answer *answer, hats_error *error);

#endif
