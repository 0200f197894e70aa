/* What the subcommands of hats trust share. */
#ifndef HATS_TRUST_COMMAND_H
#define HATS_TRUST_COMMAND_H

#include "cli/command.h"
#include "cli/output.h"
#include "edit.h"

#include "base/lock.h"

typedef struct {
    const hats_arguments *arguments;
    const char *name;         /* as given */
    char *target;             /* with links followed, so that a link stays one; NULL if it is new */
    hats_directory_lock lock; /* on its directory, since the file itself is replaced */
    hats_trust_text text;
} trust_file;

/* command_file.c: runs `work` on the file that --trust names, and returns the exit code. */
int32_t trust_with_file(const hats_arguments *arguments,
                        bool (*work)(trust_file *file, hats_error *error));

HATS_MUST_USE bool trust_load(trust_file *file, hats_error *error);

/* Also keeps other commands away from the file until this one ends. */
HATS_MUST_USE bool trust_load_for_change(trust_file *file, bool may_be_new, hats_error *error);
HATS_MUST_USE bool trust_save(const trust_file *file, hats_error *error);

/* Returns `ok`; if that is false, names the file in the error. */
HATS_MUST_USE bool trust_in_file(const trust_file *file, bool ok, hats_error *error);

/* `key` is a key id, or else the path of a public key. */
HATS_MUST_USE bool trust_key_id_of(const char *key, uint8_t id[HATS_HASH_SIZE], hats_error *error);

/* What was `given` for a flag, in NFC. It lasts as long as `file`. */
HATS_MUST_USE bool trust_normal_text(trust_file *file, const char *flag, const char *given,
                                     const char **text, hats_error *error);

/* command_signers.c: adds a key to the text, with the limits that the flags set. */
HATS_MUST_USE bool trust_append_signer(trust_file *file, const char *name,
                                       const uint8_t key_id[HATS_HASH_SIZE], hats_error *error);

/* The subcommands. */
bool trust_add_key(trust_file *file, hats_error *error);
bool trust_revoke(trust_file *file, hats_error *error);
bool trust_add_trail(trust_file *file, hats_error *error);
bool trust_excuse(trust_file *file, hats_error *error);
bool trust_add_witness(trust_file *file, hats_error *error);
bool trust_add_authority(trust_file *file, hats_error *error);
bool trust_add_eraser(trust_file *file, hats_error *error);
bool trust_list(trust_file *file, hats_error *error);

#endif
