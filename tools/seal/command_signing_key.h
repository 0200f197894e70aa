/* Secret keys and passphrases on the command line, for every command that signs. Link the target
 * hats_cli_keys. */
#ifndef HATS_SEAL_COMMAND_SIGNING_KEY_H
#define HATS_SEAL_COMMAND_SIGNING_KEY_H

#include "cli/command.h"
#include "terminal.h"

/* Rows for a command's flags. */
#define HATS_FLAG_SIGNING_KEY(flag_traits)                     \
    {                                                          \
        .name = "signing-key", .value_name = "FILE",           \
        .help = "the secret key, NAME.key from `hats keygen`", \
        .traits = HATS_FLAG_INPUT_FILE | (flag_traits)         \
    }
#define HATS_FLAG_PASSPHRASE_FILE                                                        \
    {                                                                                    \
        .name = "passphrase-file", .value_name = "FILE",                                 \
        .help = "take the key's passphrase from the first line of FILE, and do not ask", \
        .traits = HATS_FLAG_INPUT_FILE                                                   \
    }

/* Loads the key that --signing-key names. For an encrypted one it reads --passphrase-file, or else
 * asks if there is a terminal. NULL on failure. See keys/keys.h for the rest. */
HATS_MUST_USE struct hats_secret_key *hats_flag_signing_key(const hats_arguments *arguments,
                                                            hats_error *error);

/* The passphrase of the encrypted key at `key_path`, got in the same way. */
HATS_MUST_USE bool hats_flag_passphrase(const hats_arguments *arguments, const char *key_path,
                                        hats_passphrase *passphrase, hats_error *error);

/* The passphrase for a new key: from --passphrase-file, or else asked for twice if there is a
 * terminal, or else empty. */
HATS_MUST_USE bool hats_flag_new_passphrase(const hats_arguments *arguments,
                                            hats_passphrase *passphrase, hats_error *error);

#endif
