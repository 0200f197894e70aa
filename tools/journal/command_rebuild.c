/* hats journal rebuild. */
#include "cli/progress.h"
#include "command_common.h"

#include "base/hex.h"
#include "json/tree.h"

#include <inttypes.h>

enum {
    CHECKPOINT_LIMIT = 1024 * 1024
};

static const struct {
    const char *name;
    const char *in_words;
    bool is_drift;
} conditions[] = {
    [HATS_DERIVED_CURRENT] = {"current", "the same root and the same rows", false},
    [HATS_DERIVED_MISSING] = {"missing", "was missing", false},
    [HATS_DERIVED_BEHIND] = {"behind", "was behind the journal", false},
    [HATS_DERIVED_AHEAD] = {"ahead", NULL, true},
    [HATS_DERIVED_DRIFTED] = {"drifted", NULL, true},
};

static bool anchors_fit(const hats_rebuild_report *report) {
    return report->mismatch.message[0] == '\0';
}

static bool is_match(const hats_rebuild_report *report) {
    return !conditions[report->derived].is_drift && anchors_fit(report);
}

static json_t *json_of_message(const hats_error *error, bool is_set) {
    return hats_json_tree_string_or_null(is_set ? error->message : NULL);
}

static json_t *json_of_report(const hats_rebuild_request *request,
                              const hats_rebuild_report *report) {
    const bool is_extended = request->checkpoint != NULL && anchors_fit(report);
    return json_pack(
        "{ss? ss sb sI ss so so so sI sn}", "pre",
        report->has_pre ? hats_hex32(report->pre).text : NULL, "post",
        hats_hex32(report->post.overall).text, "match", is_match(report), "entries",
        (json_int_t)report->post.entries, "derived", conditions[report->derived].name, "drift",
        json_of_message(&report->drift, conditions[report->derived].is_drift), "checkpoint_entries",
        is_extended ? json_integer((json_int_t)request->checkpoint->roots.entries) : json_null(),
        "mismatch", json_of_message(&report->mismatch, !anchors_fit(report)), "torn_bytes",
        (json_int_t)report->torn_bytes, "error");
}

static void print_report(const hats_rebuild_request *request, const hats_rebuild_report *report) {
    const bool is_drift = conditions[report->derived].is_drift;
    if (!anchors_fit(report)) {
        hats_print_line("MISMATCH: %s", report->mismatch.message);
    } else if (is_drift) {
        hats_print_line("DRIFT: the derived state is not what the journal gives");
    } else {
        hats_print_line("MATCH: the journal gives the same root");
    }
    hats_print_line("  %-18s %" PRIu64 ", every signature and link checked", "Entries",
                    report->post.entries);
    hats_print_field("Root before", report->has_pre ? hats_hex32(report->pre).text : "unreadable");
    hats_print_field("Root after", hats_hex32(report->post.overall).text);
    hats_print_field("Derived state",
                     is_drift ? report->drift.message : conditions[report->derived].in_words);
    if (request->checkpoint == NULL) {
        hats_print_field("Not checked", "that no tail was removed; --checkpoint checks that");
    } else if (anchors_fit(report)) {
        hats_print_line("  %-18s the journal extends its %" PRIu64 " entries", "Checkpoint",
                        request->checkpoint->roots.entries);
    }
    if (request->is_verify_only || !anchors_fit(report)) {
        hats_print_line("Nothing was written.");
    } else if (is_drift) {
        hats_print_line("The state was made again; the old one is derived/drifted.db.");
    }
}

static bool read_checkpoint(const char *path, hats_buffer *text, hats_checkpoint *checkpoint,
                            hats_error *error) {
    if (!hats_read_saved_text(path, CHECKPOINT_LIMIT, text, error)) {
        return false;
    }
    if (!hats_checkpoint_read(hats_buffer_bytes(text), checkpoint, error)) {
        hats_error_in_file(error, path);
        return false;
    }
    return true;
}

static bool rebuild(const hats_arguments *arguments, const hats_rebuild_request *request,
                    hats_rebuild_report *report, hats_error *error) {
    uint32_t jobs = 0;
    if (!hats_flag_jobs(arguments, &jobs, error)) {
        return false;
    }
    hats_progress progress = hats_progress_start("Rebuilding");
    hats_journal_options options = hats_journal_cli_options(jobs);
    options.progress = hats_progress_update;
    options.progress_context = &progress;
    const bool ok = hats_journal_rebuild(arguments->operands[0], request, &options, report, error);
    hats_progress_clear(&progress);
    return ok;
}

static bool print_and_release(json_t *object, hats_error *error) {
    const bool ok = hats_print_json(object, error);
    json_decref(object);
    return ok;
}

static int32_t report_error(const hats_arguments *arguments, const hats_error *error) {
    hats_error second;
    if (hats_wants_json(arguments) &&
        !print_and_release(json_pack("{sn sn sb sn so}", "pre", "post", "match", false, "entries",
                                     "error", json_of_message(error, true)),
                           &second)) {
        hats_complain(&second);
    }
    return hats_complain(error);
}

int32_t hats_journal_rebuild_main(const hats_arguments *arguments) {
    const char *checkpoint_path = hats_flag_value(arguments, "checkpoint");
    const char *key_path = hats_flag_value(arguments, "key");
    hats_error error;
    hats_buffer text = {0};
    hats_checkpoint checkpoint = {0};
    hats_ed25519_key key = {0};
    hats_rebuild_report report;
    const hats_rebuild_request request = {hats_flag_given(arguments, "verify-only"),
                                          checkpoint_path != NULL ? &checkpoint : NULL,
                                          key_path != NULL ? &key : NULL};
    bool ok = (!checkpoint_path || read_checkpoint(checkpoint_path, &text, &checkpoint, &error)) &&
              (!key_path || hats_read_journal_key(key_path, &key, &error)) &&
              rebuild(arguments, &request, &report, &error);
    if (ok && hats_wants_json(arguments)) {
        ok = print_and_release(json_of_report(&request, &report), &error);
    } else if (ok) {
        print_report(&request, &report);
    }
    hats_ed25519_free(&key);
    hats_buffer_free(&text);
    return !ok ? report_error(arguments, &error) : is_match(&report) ? 0 : HATS_EXIT_REJECTED;
}
