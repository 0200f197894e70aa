#include "command.h"

#include "forks.h"

#include "cli/output.h"
#include "tools/network/command_flags.h"

#include "base/base64.h"
#include "base/directory.h"
#include "base/hex.h"
#include "canon/time.h"
#include "json/access.h"
#include "json/build.h"
#include "json/tree.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct {
    const hats_witness *witness;
    int64_t quiet_before_ms;
    json_t *logs; /* NULL once memory has run out */
} listing;

/* A log that has sent nothing yet is counted from when it was added. */
static bool is_quiet(const listing *list, const hats_witness_log *log) {
    struct stat keys;
    int64_t seconds = (int64_t)log->time;
    if (log->cosigned.size == 0 && fstatat(log->fd, "keys", &keys, 0) == 0) {
        seconds = keys.st_mtime;
    }
    return !log->is_retired && seconds < list->quiet_before_ms / 1000;
}

static const char *status_of(const hats_witness_log *log, const json_t *forks, bool quiet) {
    if (log->is_retired) {
        return "retired";
    }
    if (json_array_size(forks) > 0) {
        return json_is_true(json_object_get(json_array_get(forks, 0), "proven"))
                   ? "forked"
                   : "possibly forked";
    }
    if (quiet) {
        return "quiet";
    }
    return log->cosigned.size > 0 ? "ok" : "new";
}

/* Takes over `text`. */
static json_t *string_of(hats_buffer *text) {
    json_t *string = text->failed ? NULL : json_string(hats_buffer_text(text));
    hats_buffer_free(text);
    return string;
}

/* Takes over `forks`. */
static json_t *describe(const listing *list, const hats_witness_log *log, json_t *forks) {
    json_t *keys = json_array();
    hats_buffer text = {0};
    for (size_t i = 0; i < log->key_count; i++) {
        hats_note_key_append(&text, &log->keys[i]);
        keys = hats_with_item(keys, string_of(&text));
    }
    const bool is_seen = log->cosigned.size > 0;
    const bool quiet = is_quiet(list, log);
    hats_base64_append(&text, (hats_bytes){log->checkpoint.root, HATS_HASH_SIZE});
    json_t *row = json_pack("{s:s, s:s, s:o, s:I, s:s?, s:s?, s:b, s:o}", "origin",
                            log->keys[0].name, "status", status_of(log, forks, quiet), "keys", keys,
                            "size", (json_int_t)log->checkpoint.size, "root",
                            is_seen ? hats_buffer_text(&text) : NULL, "last_seen",
                            is_seen ? hats_time_format((int64_t)log->time * 1000).text : NULL,
                            "quiet", quiet, "forks", forks);
    hats_buffer_free(&text);
    return row;
}

/* One log's damage does not hide the others. */
static void add_row(listing *list, const uint8_t id[HATS_HASH_SIZE]) {
    hats_witness_log log;
    hats_error error;
    json_t *forks = NULL;
    const bool is_open = hats_witness_log_open(&log, list->witness, id, &error);
    if (is_open && log.key_count == 0) {
        /* Adding it was cut short. */
    } else if (is_open && hats_witness_log_load(&log, list->witness, &error) &&
               (forks = hats_witness_forks(&log, &error)) != NULL) {
        list->logs = hats_with_item(list->logs, describe(list, &log, forks));
    } else {
        list->logs = hats_with_item(list->logs,
                                    json_pack("{s:s, s:s, s:o}", "origin",
                                              is_open ? log.keys[0].name : "", "status", "damaged",
                                              "error", hats_json_tree_printf("%s", error.message)));
    }
    hats_witness_log_close(&log);
}

static int by_origin(const void *a, const void *b) {
    return strcmp(hats_member_text(*(json_t *const *)a, "origin"),
                  hats_member_text(*(json_t *const *)b, "origin"));
}

/* Takes over `rows`. */
static json_t *sorted(json_t *rows) {
    const size_t count = json_array_size(rows);
    json_t **items = (json_t **)calloc(count + 1, sizeof(json_t *));
    json_t *result = rows != NULL && items != NULL ? json_array() : NULL;
    if (result != NULL) {
        for (size_t i = 0; i < count; i++) {
            items[i] = json_array_get(rows, i);
        }
        qsort((void *)items, count, sizeof(json_t *), by_origin);
        for (size_t i = 0; i < count; i++) {
            result = hats_with_item(result, json_incref(items[i]));
        }
    }
    free((void *)items);
    json_decref(rows);
    return result;
}

static bool read_logs(listing *list, hats_error *error) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/logs", list->witness->directory);
    hats_directory_list files;
    if (!hats_list_directory(path, &files)) {
        return hats_fail(error, "%s: cannot read: %s", path, strerror(errno));
    }
    list->logs = json_array();
    for (size_t i = 0; i < files.count; i++) {
        uint8_t id[HATS_HASH_SIZE];
        if (hats_hex_decode(hats_bytes_of(files.entries[i]->d_name), id, sizeof id)) {
            add_row(list, id);
        }
    }
    hats_directory_list_free(&files);
    list->logs = sorted(list->logs);
    return list->logs != NULL || hats_out_of_memory(error);
}

static void print_row(const json_t *row) {
    const char *origin = hats_member_text(row, "origin");
    const char *status = hats_member_text(row, "status");
    const char *last_seen = hats_member_text(row, "last_seen");
    if (hats_member_is(row, "status", "damaged")) {
        hats_print_line("%s: damaged: %s", origin, hats_member_text(row, "error"));
    } else if (last_seen[0] == '\0') {
        hats_print_line("%s: %s; no checkpoint yet", origin, status);
    } else {
        hats_print_line("%s: %s; size %" PRId64 " at %s", origin, status,
                        hats_member_number(row, "size"), last_seen);
    }
    const json_t *forks = json_object_get(row, "forks");
    for (size_t i = 0; i < json_array_size(forks); i++) {
        const json_t *fork = json_array_get(forks, i);
        hats_print_line("  %s at %s: size %" PRId64 " %s size %" PRId64 "; the evidence is in %s",
                        json_is_true(json_object_get(fork, "proven")) ? "fork" : "possible fork",
                        hats_member_text(fork, "time"), hats_member_number(fork, "size"),
                        json_is_true(json_object_get(fork, "proven"))
                            ? "contradicts"
                            : "came with a bad proof from",
                        hats_member_number(fork, "cosigned_size"), hats_member_text(fork, "file"));
    }
}

static bool print_listing(const hats_arguments *arguments, const listing *list, hats_error *error) {
    hats_buffer key = {0};
    hats_note_key_append(&key, &list->witness->key);
    json_t *whole = json_pack("{s:o, s:O}", "witness_key", string_of(&key), "logs", list->logs);
    bool ok = whole != NULL || hats_out_of_memory(error);
    if (ok && hats_flag_is(arguments, "format", "json")) {
        ok = hats_print_json(whole, error);
    } else if (ok) {
        hats_print_line("Witness %s", hats_member_text(whole, "witness_key"));
        for (size_t i = 0; i < json_array_size(list->logs); i++) {
            print_row(json_array_get(list->logs, i));
        }
        if (json_array_size(list->logs) == 0) {
            hats_print_line("It serves no trail yet; \"hats witness add\" adds one.");
        }
    }
    json_decref(whole);
    return ok;
}

static bool needs_attention(const json_t *logs) {
    for (size_t i = 0; i < json_array_size(logs); i++) {
        const json_t *row = json_array_get(logs, i);
        if (!hats_member_is(row, "status", "ok") && !hats_member_is(row, "status", "new") &&
            !hats_member_is(row, "status", "retired")) {
            return true;
        }
    }
    return false;
}

int32_t hats_witness_list_main(const hats_arguments *arguments) {
    hats_witness witness = {0};
    listing list = {.witness = &witness};
    int64_t now = 0;
    int64_t quiet_after = 2LL * 3600 * 1000;
    hats_error error;
    bool ok = hats_flag_time(arguments, "at", &now, &error) &&
              hats_network_flag_duration(arguments, "quiet-after", &quiet_after, &error);
    list.quiet_before_ms = now - quiet_after;
    ok = ok && hats_witness_open(&witness, arguments->operands[0], &error) &&
         read_logs(&list, &error) && print_listing(arguments, &list, &error);
    const bool fails_check = hats_flag_given(arguments, "check") && needs_attention(list.logs);
    json_decref(list.logs);
    hats_witness_close(&witness);
    if (!ok) {
        return hats_complain(&error);
    }
    return fails_check ? 1 : 0;
}
