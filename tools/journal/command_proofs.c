/* hats journal checkpoint, hats journal prove and hats receipt verify. */
#include "command_common.h"

#include "base/file.h"
#include "base/hex.h"
#include "canon/uuid.h"
#include "json/tree.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    RECEIPT_LIMIT = 32 * 1024 * 1024 /* the largest kept file, in base64 and saved as UTF-16 */
};

int32_t hats_journal_checkpoint_main(const hats_arguments *arguments) {
    hats_error error;
    hats_buffer text = {0};
    hats_journal *journal = hats_journal_of_operand(arguments, HATS_JOURNAL_SIGN, &error);
    bool ok = journal != NULL && hats_journal_checkpoint(journal, false, &text, &error);
    hats_journal_close(journal);
    ok = ok && hats_print_buffer(&text, &error);
    hats_buffer_free(&text);
    return ok ? 0 : hats_complain(&error);
}

/* ---- prove ---- */

/* Every id that no run had is "never checked", so a slip must not turn into a proof. */
static bool check_unknown_id(const char *id, hats_error *error) {
    uint8_t uuid[HATS_UUID_SIZE];
    if (hats_uuid_parse(hats_bytes_of(id), uuid)) {
        return true;
    }
    if (access(id, F_OK) == 0) {
        return hats_fail(error,
                         "--bundle takes a bundle's id, and %s is a file; `hats journal log` "
                         "shows the ids",
                         id);
    }
    return hats_fail(error,
                     "no run has the id \"%s\", and only a UUID can be proved never checked; write "
                     "it as 8-4-4-4-12 hex digits and nothing else, as `hats journal log` does",
                     id);
}

static bool prove(const hats_arguments *arguments, hats_receipt *receipt, hats_error *error) {
    const char *bundle = hats_flag_value(arguments, "bundle");
    uint64_t seq = 0;
    if ((bundle != NULL) == (arguments->operand_count == 2)) {
        return hats_fail(error, "give either the number of an entry or --bundle ID");
    }
    if (bundle == NULL && !hats_seq_of_operand(arguments, &seq, error)) {
        return false;
    }
    hats_journal *journal = hats_journal_of_operand(arguments, HATS_JOURNAL_SIGN, error);
    const bool ok =
        journal != NULL &&
        (bundle == NULL
             ? hats_journal_prove_entry(journal, seq, receipt, error)
             : hats_journal_prove_bundle(journal, hats_bytes_of(bundle), receipt, error) &&
                   (receipt->claim == HATS_CLAIM_LATEST || check_unknown_id(bundle, error)));
    hats_journal_close(journal);
    return ok;
}

static bool write_receipt(const hats_receipt *receipt, const char *path, hats_error *error) {
    json_t *object = hats_receipt_write(receipt);
    char *dumped = json_dumps(object, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    hats_buffer text = {0};
    hats_buffer_printf(&text, "%s\n", dumped != NULL ? dumped : "");
    const bool ok =
        ((dumped != NULL && !text.failed) || hats_out_of_memory(error)) &&
        (path == NULL || strcmp(path, "-") == 0
             ? hats_print_buffer(&text, error)
             : hats_file_write(path, hats_buffer_bytes(&text), 0666, HATS_KEEP_EXISTING, error));
    hats_buffer_free(&text);
    free(dumped);
    json_decref(object);
    return ok;
}

int32_t hats_journal_prove_main(const hats_arguments *arguments) {
    hats_error error;
    hats_receipt receipt = {0};
    const bool ok = prove(arguments, &receipt, &error) &&
                    write_receipt(&receipt, hats_flag_value(arguments, "output"), &error);
    hats_receipt_free(&receipt);
    return ok ? 0 : hats_complain(&error);
}

/* ---- receipt verify ---- */

static bool read_receipt(const char *path, hats_receipt *receipt, hats_error *error) {
    hats_buffer text = {0};
    bool ok = hats_read_saved_text(path, RECEIPT_LIMIT, &text, error);
    if (ok && !hats_receipt_read(hats_buffer_bytes(&text), receipt, error)) {
        hats_error_in_file(error, path);
        ok = false;
    }
    hats_buffer_free(&text);
    return ok;
}

static json_t *describe_claim(const hats_receipt *receipt, const hats_checkpoint *checkpoint) {
    hats_error unused;
    json_t *entry = receipt->claim == HATS_CLAIM_NEVER_CHECKED
                        ? json_null()
                        : hats_journal_entry_show(hats_buffer_bytes(&receipt->envelope), &unused);
    const char *bundle = receipt->claim == HATS_CLAIM_ENTRY
                             ? hats_member_text_or_null(entry, "bundle_id")
                             : hats_buffer_text(&receipt->bundle_id);
    return json_pack("{sb ss ss? ss% sI ss so}", "valid", true, "claim",
                     hats_claim_name(receipt->claim), "bundle_id", bundle, "origin",
                     (const char *)checkpoint->origin.data, checkpoint->origin.size, "entries",
                     (json_int_t)checkpoint->roots.entries, "log_root",
                     hats_hex32(checkpoint->roots.log).text, "entry", entry);
}

static void print_claim(hats_claim claim, const json_t *about) {
    const json_t *entry = json_object_get(about, "entry");
    const char *bundle = hats_member_text_or_null(about, "bundle_id");
    const char *status = hats_member_text_or_null(entry, "status");
    if (claim == HATS_CLAIM_NEVER_CHECKED) {
        hats_print_line("VALID receipt: the journal held no run of bundle \"%s\"", bundle);
    } else if (claim == HATS_CLAIM_LATEST) {
        hats_print_line("VALID receipt: the latest verdict on bundle \"%s\" was %s", bundle,
                        status);
    } else {
        hats_print_line("VALID receipt: the journal holds this entry%s%s",
                        status != NULL ? ", a run that ended " : "", status != NULL ? status : "");
    }
    hats_print_field("Journal", hats_member_text_or_null(about, "origin"));
    hats_print_line("  %-18s its first %lld entries; later ones are not covered", "As of",
                    (long long)json_integer_value(json_object_get(about, "entries")));
    if (json_is_object(entry)) {
        hats_print_entry(entry);
    }
}

static json_t *describe_refusal(const hats_error *reason) {
    return json_pack("{sb so}", "valid", false, "error",
                     hats_json_tree_printf("%s", reason->message));
}

int32_t hats_receipt_verify_main(const hats_arguments *arguments) {
    hats_error error = {0};
    hats_ed25519_key key = {0};
    hats_receipt receipt = {0};
    hats_checkpoint checkpoint;
    const bool is_read = hats_read_journal_key(hats_flag_value(arguments, "key"), &key, &error) &&
                         read_receipt(arguments->operands[0], &receipt, &error);
    const bool is_valid = is_read && hats_receipt_verify(&receipt, &key, &checkpoint, &error);
    int32_t exit_code = is_valid                     ? 0
                        : is_read && !error.is_fault ? HATS_EXIT_REJECTED
                                                     : hats_complain(&error);
    json_t *about = is_valid ? describe_claim(&receipt, &checkpoint) : describe_refusal(&error);
    if (about == NULL || hats_wants_json(arguments)) {
        exit_code = hats_print_json(about, &error) ? exit_code : hats_complain(&error);
    } else if (is_valid) {
        print_claim(receipt.claim, about);
    } else if (exit_code == HATS_EXIT_REJECTED) {
        hats_print_line("INVALID receipt: %s", error.message);
    }
    json_decref(about);
    hats_receipt_free(&receipt);
    hats_ed25519_free(&key);
    return exit_code;
}
