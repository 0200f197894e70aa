/* The lines of a bundle's log. The log passes or fails as a whole, like one segment. */
#include "pinned_file.h"
#include "walk.h"

#include "host/client/results.h"
#include "log/reader.h"
#include "result/members.h"
#include "result/view.h"
#include "json/access.h"

#include <stdlib.h>

typedef struct {
    hats_line_walk walk;
    const hats_file_info *log;
    uint64_t verified_count; /* so many entries from the start are verified */
    hats_pinned_file file;
    hats_log_reader *reader;
    hats_buffer long_entry;
} log_walk;

static bool gather(void *context, const hats_log_entry *entry, hats_bytes piece,
                   hats_error *error) {
    log_walk *w = context;
    hats_buffer_truncate(&w->long_entry, (size_t)entry->size);
    hats_buffer_append(&w->long_entry, piece.data, piece.size);
    return !w->long_entry.failed || hats_out_of_memory(error);
}

static bool step(hats_line_walk *walk, hats_error *error) {
    log_walk *w = (log_walk *)walk;
    hats_log_chunk chunk;
    if (!hats_log_read(w->reader, SIZE_MAX, &chunk, error)) {
        return false;
    }
    walk->has_ended = chunk.count == 0;
    for (size_t i = 0; i < chunk.count; i++) {
        const hats_log_entry *entry = &chunk.entries[i];
        const bool is_verified = entry->number < w->verified_count;
        if (!is_verified && !hats_selection_wants_unverified(walk->selection)) {
            walk->selection->left_out = w->verified_count == 0;
            walk->has_ended = true;
            return true;
        }
        const hats_line line = {.flags = is_verified ? 0U : HATS_LINE_UNVERIFIED,
                                .text = entry->data != NULL ? entry->data : w->long_entry.data,
                                .text_size = (size_t)entry->size,
                                .source = (const uint8_t *)w->log->path,
                                .source_size = strlen(w->log->path),
                                .entry = entry->line};
        if (!hats_selection_offer(walk->selection, &line, error)) {
            return false;
        }
    }
    return true;
}

static bool rewind_walk(hats_line_walk *walk, hats_error *error) {
    log_walk *w = (log_walk *)walk;
    hats_log_close(w->reader);
    w->reader = NULL;
    if (hats_scope_has_period(&walk->selection->scope)) {
        return hats_fail(error, "the lines of a bundle's log have no recorded times; leave out "
                                "the period");
    }
    hats_log_options options = {.source = hats_source_of_pinned(&w->file),
                                .name = w->log->path,
                                .long_entry = gather,
                                .context = w};
    return hats_cpu_from_environment(&options.cpu, error) &&
           hats_pinned_open(&w->file, NULL, w->log->path, w->log->sha256, error) &&
           (w->reader = hats_log_open(&options, error)) != NULL;
}

static void close_walk(hats_line_walk *walk) {
    log_walk *w = (log_walk *)walk;
    hats_log_close(w->reader);
    hats_pinned_close(&w->file);
    hats_buffer_free(&w->long_entry);
    free(w);
}

/* Without a failure, the entries that matched are the first ones. */
static uint64_t count_verified(const json_t *result) {
    const hats_result_view view = hats_result_view_of(result);
    if (view.exit_code != HATS_EXIT_VERIFIED && view.exit_code != HATS_EXIT_PARTIAL) {
        return 0;
    }
    for (size_t i = 0; i < json_array_size(view.stages); i++) {
        const hats_stage_view stage = hats_stage_at(view.stages, i);
        const int64_t matched = hats_member_number(stage.facts, HATS_FACT_ENTRIES_MATCHED);
        if (hats_bytes_is(stage.id, "payload") && !stage.is_third_party && matched > 0) {
            return (uint64_t)matched;
        }
    }
    return 0;
}

static const hats_file_info *find_log(const hats_result *result) {
    const hats_file_info *file = NULL;
    for (size_t i = 0; (file = hats_result_file(result, i)) != NULL; i++) {
        if ((file->flags & HATS_PARAMETER_LOG) != 0) {
            break;
        }
    }
    return file;
}

hats_line_walk *hats_log_walk_open(const hats_result *result, hats_error *error) {
    const hats_file_info *log = find_log(result);
    if (log == NULL) {
        (void)hats_fail(error,
                        "%s holds no lines: a trail is a directory, and a bundle's lines are in "
                        "its log; name one of those, or give the log with --payloads",
                        hats_result_input(result));
        return NULL;
    }
    json_t *value = hats_result_value(result);
    log_walk *w = value != NULL ? calloc(1, sizeof *w) : NULL;
    if (w != NULL) {
        w->walk = (hats_line_walk){.rewind = rewind_walk, .step = step, .close = close_walk};
        w->log = log;
        w->verified_count = count_verified(value);
    } else {
        (void)hats_out_of_memory(error);
    }
    json_decref(value);
    return w != NULL ? &w->walk : NULL;
}
