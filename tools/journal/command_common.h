/* What the journal's commands share. */
#ifndef HATS_JOURNAL_COMMAND_COMMON_H
#define HATS_JOURNAL_COMMAND_COMMON_H

#include "cli/command.h"
#include "cli/output.h"

#include "journal.h"

HATS_MODULE_EXPORT hats_command_main hats_journal_init_main, hats_journal_log_main,
    hats_journal_show_main, hats_journal_root_main, hats_journal_rebuild_main,
    hats_journal_replay_main, hats_journal_checkpoint_main, hats_journal_prove_main,
    hats_receipt_verify_main;

/* Notes go to standard error. */
hats_journal_options hats_journal_cli_options(uint32_t jobs);

/* Opens the journal that the first operand names. NULL on failure. */
HATS_MUST_USE hats_journal *hats_journal_of_operand(const hats_arguments *arguments,
                                                    hats_journal_access access, hats_error *error);

/* The entry number in the second operand. */
HATS_MUST_USE bool hats_seq_of_operand(const hats_arguments *arguments, uint64_t *seq,
                                       hats_error *error);

/* Reads a text file, or "-", as it was before an editor or a shell saved it: UTF-8 with no byte
 * order mark, and lines that end with one LF. */
HATS_MUST_USE bool hats_read_saved_text(const char *path, size_t limit, hats_buffer *out,
                                        hats_error *error);

/* Call hats_ed25519_free whatever this returns. */
HATS_MUST_USE bool hats_read_journal_key(const char *path, hats_ed25519_key *key,
                                         hats_error *error);

/* Prints one field of a report on its own line. */
void hats_print_field(const char *label, const char *value);

/* Prints an entry, as hats_journal_entry_show gives it, for a person. */
void hats_print_entry(const json_t *entry);

static inline const char *hats_member_text_or_null(const json_t *object, const char *name) {
    return json_string_value(json_object_get(object, name));
}

static inline bool hats_wants_json(const hats_arguments *arguments) {
    return hats_flag_is(arguments, "format", "json");
}

#endif
