/* Asking for a secret on the terminal. */
#ifndef HATS_SEAL_TERMINAL_H
#define HATS_SEAL_TERMINAL_H

#include "base/error.h"

/* Wipe it after use. */
typedef struct {
    uint8_t bytes[1024];
    size_t size;
} hats_passphrase;

/* Somebody is there to answer: standard input or, for a log on a pipe, standard error is a terminal
 * that this process may read from. */
bool hats_can_ask(bool even_if_input_is_piped);

/* Reads one line without echo. The terminal is put back as it was, also on a signal. */
HATS_MUST_USE bool hats_ask_secret(const char *prompt, hats_passphrase *answer, hats_error *error);

#endif
