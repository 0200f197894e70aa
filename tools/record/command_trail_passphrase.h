/* The passphrase for hats_writer_options, for a command that has HATS_FLAG_PASSPHRASE_FILE. */
#ifndef HATS_RECORD_COMMAND_TRAIL_PASSPHRASE_H
#define HATS_RECORD_COMMAND_TRAIL_PASSPHRASE_H

#include "tools/seal/command_signing_key.h"

/* Reads --passphrase-file if it was given. Else it asks on a terminal if the trail's key is
 * encrypted, and is empty if not. Wipe it after the writer is freed. */
HATS_MUST_USE bool hats_trail_passphrase(const hats_arguments *arguments, const char *directory,
                                         hats_passphrase *passphrase, hats_error *error);

#endif
