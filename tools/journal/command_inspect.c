/* hats journal init, root, show and log. Each lets go of the journal before it prints, so that a
 * pager cannot keep writers waiting. */
#include "command_common.h"

#include "base/arena.h"
#include "base/escape.h"
#include "base/hex.h"
#include "canon/text.h"
#include "canon/time.h"
#include "canon/uuid.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* ---- init and root ---- */

static json_t *describe_journal(const hats_journal *journal) {
    const hats_journal_roots *roots = hats_journal_current_roots(journal);
    const hats_journal_entry *first = hats_journal_first_entry(journal);
    const hats_bytes origin = first->as.open.origin;
    hats_buffer key = {0};
    hats_verifier_key_append(&key, origin, hats_journal_public_key(journal));
    json_t *object =
        key.failed
            ? NULL
            : json_pack(
                  "{ss sI ss ss ss ss% ss% ss}", "root", hats_hex32(roots->overall).text, "entries",
                  (json_int_t)roots->entries, "log_root", hats_hex32(roots->log).text, "heads_root",
                  hats_hex32(roots->heads).text, "edges_root", hats_hex32(roots->edges).text,
                  "actor", (const char *)first->actor.data, first->actor.size, "origin",
                  (const char *)origin.data, origin.size, "verifier_key", hats_buffer_text(&key));
    hats_buffer_free(&key);
    return object;
}

static void print_journal(const json_t *about) {
    hats_print_line("Root %s", hats_member_text_or_null(about, "root"));
    hats_print_line("  %-18s %lld", "Entries",
                    (long long)json_integer_value(json_object_get(about, "entries")));
    hats_print_field("Log root", hats_member_text_or_null(about, "log_root"));
    hats_print_field("Heads root", hats_member_text_or_null(about, "heads_root"));
    hats_print_field("Edges root", hats_member_text_or_null(about, "edges_root"));
    hats_print_field("Actor", hats_member_text_or_null(about, "actor"));
    hats_print_field("Verifier key", hats_member_text_or_null(about, "verifier_key"));
}

static void print_new_journal(const char *directory, const json_t *about) {
    const char *slash = directory[strlen(directory) - 1] == '/' ? "" : "/";
    hats_print_line("Made a journal in %s for %s.", directory,
                    hats_member_text_or_null(about, "actor"));
    hats_print_line("  %-18s %s%s" HATS_JOURNAL_FILE, "Back up", directory, slash);
    hats_print_line("  %-18s %s%s" HATS_JOURNAL_SECRET_KEY, "Keep secret", directory, slash);
    hats_print_line("  %-18s %s%s" HATS_JOURNAL_PUBLIC_KEY, "Hand out", directory, slash);
    hats_print_line("Record a run with: hats verify --journal %s BUNDLE", directory);
}

static int32_t report_journal(const hats_arguments *arguments, bool is_new) {
    hats_error error;
    hats_journal *journal = hats_journal_of_operand(arguments, HATS_JOURNAL_READ, &error);
    if (journal == NULL) {
        return hats_complain(&error);
    }
    json_t *about = describe_journal(journal);
    hats_journal_close(journal);
    bool ok = true;
    if (about == NULL || hats_wants_json(arguments)) {
        ok = hats_print_json(about, &error);
    } else if (is_new) {
        print_new_journal(arguments->operands[0], about);
    } else {
        print_journal(about);
    }
    json_decref(about);
    return ok ? 0 : hats_complain(&error);
}

int32_t hats_journal_root_main(const hats_arguments *arguments) {
    return report_journal(arguments, false);
}

int32_t hats_journal_init_main(const hats_arguments *arguments) {
    hats_error error;
    return hats_journal_create(arguments->operands[0], hats_flag_value(arguments, "actor"),
                               hats_flag_value(arguments, "origin"), &error)
               ? report_journal(arguments, true)
               : hats_complain(&error);
}

/* ---- show ---- */

static bool print_raw(hats_bytes bytes, hats_error *error) {
    if (isatty(STDOUT_FILENO)) {
        return hats_fail(error, "this format is raw bytes; redirect standard output to a file");
    }
    fwrite(bytes.data, 1, bytes.size, stdout);
    return true;
}

static bool show(const hats_arguments *arguments, const hats_journal_entry *entry,
                 hats_bytes envelope, hats_error *error) {
    if (hats_flag_is(arguments, "format", "cose")) {
        return print_raw(envelope, error);
    }
    if (hats_flag_is(arguments, "format", "file")) {
        return entry->kind == HATS_ENTRY_FILE
                   ? print_raw(entry->as.file.contents, error)
                   : hats_fail(error, "entry %" PRId64 " keeps no file", entry->seq);
    }
    json_t *object = hats_journal_entry_show(envelope, error);
    bool ok = object != NULL;
    if (ok && hats_wants_json(arguments)) {
        ok = hats_print_json(object, error);
    } else if (ok) {
        hats_print_entry(object);
    }
    json_decref(object);
    return ok;
}

int32_t hats_journal_show_main(const hats_arguments *arguments) {
    hats_error error;
    hats_buffer envelope = {0};
    hats_journal_entry entry;
    uint64_t seq = 0;
    hats_journal *journal = hats_seq_of_operand(arguments, &seq, &error)
                                ? hats_journal_of_operand(arguments, HATS_JOURNAL_READ, &error)
                                : NULL;
    bool ok = journal != NULL && hats_journal_get_entry(journal, seq, &envelope, &entry, &error);
    hats_journal_close(journal);
    ok = ok && show(arguments, &entry, hats_buffer_bytes(&envelope), &error);
    hats_buffer_free(&envelope);
    return ok ? 0 : hats_complain(&error);
}

/* ---- log ---- */

typedef struct {
    hats_label_range labels[HATS_LABEL_RANGES_MOST];
    size_t count;
    uint64_t last;
    hats_uuid_text bundle;
    char tenant[HATS_TEXT_MAX + 1], session[HATS_TEXT_MAX + 1];
    char signer[HATS_TEXT_MAX + 1], past_signer[HATS_TEXT_MAX + 2];
    hats_time_text since, until;
} filter;

static void require(filter *wanted, const char *name, const char *least, const char *most) {
    wanted->labels[wanted->count++] = (hats_label_range){name, least, most};
}

static bool take_text(const hats_arguments *arguments, const char *name, char *normal,
                      hats_error *error) {
    const char *given = hats_flag_value(arguments, name);
    const char *fault = given != NULL ? hats_text_normalise(hats_bytes_of(given), normal) : NULL;
    return fault == NULL || hats_fail(error, "--%s cannot be used: %s", name, fault);
}

static bool filter_by_names(const hats_arguments *arguments, filter *wanted, hats_error *error) {
    if (!take_text(arguments, "tenant", wanted->tenant, error) ||
        !take_text(arguments, "session", wanted->session, error) ||
        !take_text(arguments, "signer", wanted->signer, error)) {
        return false;
    }
    if (wanted->tenant[0] != '\0') {
        require(wanted, "tenant", wanted->tenant, wanted->tenant);
    }
    if (wanted->session[0] != '\0') {
        require(wanted, "session", wanted->session, wanted->session);
    }
    char *signer = wanted->signer;
    if (signer[0] != '\0') {
        const bool is_hex = signer[strspn(signer, "0123456789abcdefABCDEF")] == '\0';
        for (size_t i = 0; is_hex && signer[i] != '\0'; i++) {
            signer[i] = (char)hats_ascii_lower((uint8_t)signer[i]);
        }
        snprintf(wanted->past_signer, sizeof wanted->past_signer, "%s\xff", signer);
        require(wanted, "signer", signer, wanted->past_signer);
    }
    const char *bundle = hats_flag_value(arguments, "bundle");
    uint8_t uuid[HATS_UUID_SIZE];
    if (bundle != NULL && hats_uuid_parse(hats_bytes_of(bundle), uuid)) {
        wanted->bundle = hats_uuid_format(uuid);
        bundle = wanted->bundle.text;
    }
    if (bundle != NULL) {
        require(wanted, "bundle", bundle, bundle);
    }
    return true;
}

static bool filter_by_status(const hats_arguments *arguments, filter *wanted, hats_error *error) {
    const char *given = hats_flag_value(arguments, "status");
    for (uint32_t status = HATS_STATUS_VERIFIED; given && status <= HATS_STATUS_ERROR; status++) {
        if (hats_bytes_is_any_case(hats_bytes_of(given), hats_status_name(status))) {
            require(wanted, "status", hats_status_name(status), hats_status_name(status));
            return true;
        }
    }
    return given == NULL ||
           hats_fail(error,
                     "--status is VERIFIED, FAILED, CHAIN_BREAK, PARTIAL or ERROR, not \"%s\"",
                     given);
}

static bool filter_by_time(const hats_arguments *arguments, filter *wanted, hats_error *error) {
    const bool has_since = hats_flag_given(arguments, "since");
    const char *until_text = hats_flag_value(arguments, "until");
    int64_t since, until;
    if (!hats_flag_time(arguments, "since", &since, error) ||
        !hats_flag_time(arguments, "until", &until, error)) {
        return false;
    }
    if (until_text != NULL && strlen(until_text) <= strlen("2026-05-15") &&
        until_text[strspn(until_text, "0123456789-")] == '\0') {
        until += 24 * 60 * 60 * 1000 - 1;
    }
    wanted->since = hats_time_format(since);
    wanted->until = hats_time_format(until);
    if (has_since || until_text != NULL) {
        require(wanted, "time", has_since ? wanted->since.text : "",
                until_text != NULL ? wanted->until.text : "\xff");
    }
    return true;
}

typedef struct line {
    struct line *next;
    const char *text;
} line;

typedef struct {
    bool is_json;
    hats_arena arena;
    hats_buffer text;
    line *oldest;
} listing;

static void append_column(hats_buffer *out, hats_bytes text, int width) {
    const size_t start = out->size;
    hats_escape_terminal(out, text.data != NULL ? text : hats_bytes_of("-"));
    const size_t used = out->size - start;
    hats_buffer_printf(out, "%*s", used < (size_t)width ? width - (int)used : width > 0, "");
}

static void append_row(hats_buffer *out, const hats_journal_entry *entry) {
    hats_buffer_printf(out, "%6" PRId64 "  ", entry->seq);
    if (entry->kind == HATS_ENTRY_RUN) {
        const hats_run_details *run = &entry->as.run;
        append_column(out, run->status, 13);
        append_column(out, hats_bytes_of(hats_time_format(run->logical_timestamp).text), 26);
        append_column(out, run->bundle_id, 38);
        append_column(out, run->input, 0);
    } else if (entry->kind == HATS_ENTRY_FILE) {
        hats_buffer_printf(out, "%-13s%zu bytes, sha256 %s", "(file)", entry->as.file.contents.size,
                           hats_hex32(entry->as.file.sha256.data).text);
    } else {
        hats_buffer_printf(out, "%-13sby ", "(open)");
        append_column(out, entry->actor, 0);
    }
}

/* What would make a long listing several times larger is left to `show`. */
static bool append_json(hats_buffer *out, hats_bytes envelope, hats_error *error) {
    static const char *const left_out[] = {"log",    "prev",  "heads",  "edges",
                                           "stages", "files", "options"};
    json_t *object = hats_journal_entry_show(envelope, error);
    if (object == NULL) {
        return false;
    }
    for (size_t i = 0; i < HATS_COUNT(left_out); i++) {
        json_object_del(object, left_out[i]);
    }
    char *text = json_dumps(object, JSON_COMPACT | JSON_ENSURE_ASCII);
    const bool ok = text != NULL || hats_out_of_memory(error);
    hats_buffer_append_text(out, ok ? text : "");
    free(text);
    json_decref(object);
    return ok;
}

static bool add_line(void *context, const hats_journal_entry *entry, hats_bytes envelope,
                     hats_error *error) {
    listing *list = context;
    hats_buffer_truncate(&list->text, 0);
    if (!list->is_json) {
        append_row(&list->text, entry);
    } else if (!append_json(&list->text, envelope, error)) {
        return false;
    }
    line *added = hats_arena_alloc(&list->arena, sizeof *added);
    const char *text = hats_arena_text(&list->arena, hats_buffer_text(&list->text));
    if (list->text.failed || added == NULL || text == NULL) {
        return hats_out_of_memory(error);
    }
    *added = (line){list->oldest, text};
    list->oldest = added;
    return true;
}

static void print_listing(const listing *list) {
    if (list->is_json) {
        puts("[");
    } else if (list->oldest == NULL) {
        hats_note("no entry fits");
    } else {
        printf("%6s  %-13s%-26s%-38s%s\n", "SEQ", "STATUS", "LOGICAL TIME", "BUNDLE", "INPUT");
    }
    for (const line *next = list->oldest; next != NULL; next = next->next) {
        printf("%s%s\n", next->text, list->is_json && next->next != NULL ? "," : "");
    }
    if (list->is_json) {
        puts("]");
    }
}

int32_t hats_journal_log_main(const hats_arguments *arguments) {
    hats_error error;
    filter wanted = {.last = UINT64_MAX};
    listing list = {.is_json = hats_wants_json(arguments)};
    bool ok = filter_by_names(arguments, &wanted, &error) &&
              filter_by_status(arguments, &wanted, &error) &&
              filter_by_time(arguments, &wanted, &error) &&
              hats_flag_number(arguments, "last", 1, INT64_MAX, &wanted.last, &error);
    hats_journal *journal =
        ok ? hats_journal_of_operand(arguments, HATS_JOURNAL_READ, &error) : NULL;
    ok = journal != NULL && hats_journal_find(journal, wanted.labels, wanted.count, wanted.last,
                                              add_line, &list, &error);
    hats_journal_close(journal);
    if (ok) {
        print_listing(&list);
    }
    hats_arena_free(&list.arena);
    hats_buffer_free(&list.text);
    return ok ? 0 : hats_complain(&error);
}
