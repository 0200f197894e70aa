/* Takes a whole log: passes over the part that is sealed, checking it, and adds the rest. */
#include "state.h"

#include "watch.h"

#include "base/same_file.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

enum {
    ENTRIES_PER_STEP = 8, /* between reports of progress, where each takes a signature */
};

typedef struct {
    hats_producer *producer;
    const char *name;
    bool is_file;
    hats_file_position start; /* of a regular file, which can be read again */
    uint64_t size;            /* 0 if unknown */
    uint64_t entries;         /* 0 unless they were counted ahead */
    hats_log_reader *reader;
    bool has_failed; /* while comparing: the fault is the log's, not the bundle's */
    hats_error failure;
    bool is_short;
    hats_log_file file;
    hats_watched_log watch; /* of a regular file */
    hats_source source;
} log_input;

static bool look_at_long_entry(void *producer, const hats_log_entry *entry, hats_bytes piece,
                               hats_error *error) {
    (void)error;
    hats_producer_note_binary(producer, entry->line, piece);
    return true;
}

static hats_log_reader *open_reader(const log_input *log, hats_source source, bool may_grow,
                                    hats_error *error) {
    hats_producer *producer = log->producer;
    const hats_log_options options = {.source = source,
                                      .name = log->name,
                                      .cpu = producer->cpu,
                                      .jobs = producer->options.jobs,
                                      .seed = producer->is_salted ? producer->seed : NULL,
                                      .may_grow = may_grow,
                                      .long_entry = look_at_long_entry,
                                      .context = producer};
    return hats_log_open(&options, error);
}

static void report_progress(const log_input *log) {
    const hats_producer_options *options = &log->producer->options;
    const hats_log_totals totals = hats_log_totals_of(log->reader);
    uint64_t done = totals.source_bytes;
    if (log->entries > 0) {
        /* Reading runs far ahead of signing. */
        done = (uint64_t)((double)log->size * (double)totals.entries / (double)log->entries);
    }
    if (options->progress != NULL) {
        options->progress(options->context, log->size > 0 && done > log->size ? log->size : done,
                          log->size);
    }
}

/* Counting takes a moment, and signing each line may take hours and fill the disk. */
static bool count_ahead(log_input *log, bool may_grow, hats_error *error) {
    hats_producer *producer = log->producer;
    hats_file_position position = log->start;
    hats_log_reader *reader = open_reader(log, hats_source_of_file(&position), may_grow, error);
    bool ok = reader != NULL;
    for (hats_log_chunk chunk = {.count = 1}; ok && chunk.count > 0;) {
        ok = hats_log_read(reader, SIZE_MAX, &chunk, error);
        log->entries += chunk.count;
        for (size_t i = 0; ok && i < chunk.count; i++) {
            if (chunk.entries[i].number >= producer->old_entries) {
                ok = hats_producer_foresee(producer, &chunk.entries[i], error);
            }
        }
    }
    hats_log_close(reader);
    ok = ok && hats_producer_settle_date(producer, error);
    if (!ok || log->entries <= producer->old_entries) {
        return ok;
    }
    const uint64_t nodes = producer->old_nodes + (log->entries - producer->old_entries);
    if (nodes > HATS_BUNDLE_MAX_NODES) {
        return hats_fail(error, "%s: a bundle holds at most %d nodes; seal it without --per-line",
                         log->name, HATS_BUNDLE_MAX_NODES);
    }
    hats_producer_note_size(producer, nodes, true);
    return true;
}

static bool fail_other_line(const log_input *log, const hats_log_entry *entry,
                            const uint8_t *sealed, hats_error *error) {
    const hats_producer *producer = log->producer;
    const uint8_t *seed = producer->is_salted ? producer->seed : NULL;
    if (entry->number + 1 == producer->old_entries &&
        hats_log_sealed_start(seed, entry, sealed) > 0) {
        return hats_fail(error,
                         "%s: line %" PRIu64
                         " grew after it was sealed as the last line, so nothing "
                         "was signed; `hats seal --after` starts a new bundle",
                         log->name, entry->line);
    }
    return hats_fail(
        error,
        "%s: line %" PRIu64 " is not the line that was sealed, so nothing was signed; "
        "`hats verify --payloads` shows what changed or, if the log was rotated, `hats "
        "seal --after` starts a new bundle",
        log->name, entry->line);
}

static bool compare_digests(log_input *log, hats_bytes sealed, hats_error *error) {
    while (sealed.size > 0) {
        hats_log_chunk chunk;
        if (!hats_log_read_against(log->reader, sealed, &chunk, error)) {
            return false;
        }
        log->is_short = chunk.count == 0;
        log->producer->is_rejected = true;
        if (log->is_short) {
            return hats_fail(error,
                             "%s: the log has %" PRIu64 " lines and %" PRIu64 " are sealed, so "
                             "nothing was signed; give the whole log or, if it was rotated, start "
                             "a new bundle with `hats seal --after`",
                             log->name, hats_log_totals_of(log->reader).entries,
                             log->producer->old_entries);
        }
        hats_bytes digest;
        for (size_t i = 0; i < chunk.count && hats_take(&sealed, HATS_HASH_SIZE, &digest); i++) {
            if (memcmp(digest.data, chunk.digests + i * HATS_HASH_SIZE, HATS_HASH_SIZE) != 0) {
                return fail_other_line(log, &chunk.entries[i], digest.data, error);
            }
        }
        log->producer->is_rejected = false;
        report_progress(log);
    }
    return true;
}

static bool compare_node(void *context, const hats_bundle_entry *node, hats_error *error) {
    log_input *log = context;
    const hats_bytes own = {node->body.payload_hash, HATS_HASH_SIZE};
    log->has_failed =
        !compare_digests(log, node->has[HATS_MEMBER_LINES] ? node->lines : own, &log->failure);
    if (log->has_failed) {
        *error = log->failure;
    }
    return !log->has_failed;
}

/* The digests are read from the old bundle again, because keeping them would take memory without
 * bound. The output has its own, checked copy of them. */
static bool compare_sealed_part(log_input *log, hats_error *error) {
    const hats_producer *producer = log->producer;
    const hats_bundle_visitor visitor = {.node = compare_node, .context = log};
    hats_bundle_summary summary;
    if (!hats_bundle_read_file(producer->old_fd, producer->path, producer->cpu, &visitor, &summary,
                               error)) {
        if (log->has_failed) {
            *error = log->failure;
        }
        return false;
    }
    return (memcmp(summary.head_hash, producer->chain.head, HATS_HASH_SIZE) == 0 &&
            hats_log_totals_of(log->reader).entries == producer->old_entries) ||
           hats_fail(error, "%s: the bundle was changed while it was being read", producer->path);
}

/* A last line that looks unfinished may be one that was sealed as final. */
static bool lacks_only_its_last_line(const log_input *log) {
    const hats_log_totals totals = hats_log_totals_of(log->reader);
    return log->is_short && totals.unfinished_line != 0 &&
           totals.entries + 1 == log->producer->old_entries;
}

static bool compare_as_final(const log_input *first, hats_error *error) {
    log_input log = {.producer = first->producer, .name = first->name, .size = first->size};
    hats_file_position position = first->start;
    log.producer->is_rejected = false;
    log.reader = open_reader(&log, hats_source_of_file(&position), false, error);
    const bool ok = log.reader != NULL && compare_sealed_part(&log, error);
    hats_log_close(log.reader);
    return ok;
}

static bool take_rest(const log_input *log, hats_error *error) {
    hats_producer *producer = log->producer;
    const size_t step = producer->deriver != NULL ? ENTRIES_PER_STEP : HATS_BUNDLE_MAX_SPAN;
    for (hats_log_chunk chunk = {.count = 1}; chunk.count > 0;) {
        if (!hats_log_read(log->reader, step, &chunk, error) ||
            !hats_producer_take(producer, &chunk, error)) {
            return false;
        }
        report_progress(log);
    }
    const hats_log_totals totals = hats_log_totals_of(log->reader);
    producer->unfinished_line = totals.unfinished_line;
    producer->lines_added = totals.lines;
    if (totals.has_only_crs && totals.lines <= 1) {
        hats_producer_note(producer,
                           "warning: %s: its lines end in CR alone, so it counts as one line; to "
                           "seal them apart, convert it, as with `tr '\\r' '\\n'`",
                           log->name);
    }
    return true;
}

static bool take_all(log_input *log, hats_error *error) {
    if (log->producer->old_entries > 0 && !compare_sealed_part(log, error)) {
        return lacks_only_its_last_line(log) && compare_as_final(log, error);
    }
    return take_rest(log, error);
}

static bool look_at(log_input *log, hats_error *error) {
    const int fd = log->file.fd;
    const hats_producer *producer = log->producer;
    struct stat file;
    if (fstat(fd, &file) != 0) {
        return hats_fail(error, "%s: cannot read: %s", log->name, strerror(errno));
    }
    if (hats_path_is_file(producer->path, &file) ||
        (producer->is_salted && hats_path_is_file(producer->seed_path, &file))) {
        return hats_fail(error, "%s: the log is also the output, and a log is never written to",
                         log->name);
    }
    const off_t offset = S_ISREG(file.st_mode) ? lseek(fd, 0, SEEK_CUR) : -1;
    log->is_file = offset >= 0;
    if (log->is_file) {
        log->start = (hats_file_position){fd, log->name, (uint64_t)offset};
        log->size = file.st_size > offset ? (uint64_t)(file.st_size - offset) : 0;
        log->source = hats_watched_log_start(&log->watch, log->start, &file);
    } else {
        log->source = hats_log_source(&log->file);
    }
    return true;
}

static bool read_log(log_input *log, bool may_grow, hats_error *error) {
    if (log->is_file && log->producer->deriver != NULL && !count_ahead(log, may_grow, error)) {
        return false;
    }
    log->reader = open_reader(log, log->source, may_grow, error);
    const bool ok = log->reader != NULL && take_all(log, error);
    hats_log_close(log->reader);
    return ok;
}

bool hats_producer_take_log(hats_producer *producer, int fd, const char *name, bool is_final,
                            hats_error *error) {
    if (producer->has_input) {
        return hats_fail(error, "%s: a whole log must be the first thing added", name);
    }
    log_input log = {.producer = producer, .name = name, .file = {fd, name}};
    producer->log_name = hats_arena_text(&producer->arena, name);
    if (producer->log_name == NULL) {
        return hats_out_of_memory(error);
    }
    if (!look_at(&log, error)) {
        return false;
    }
    const bool ok = read_log(&log, log.is_file && !is_final, error);
    if (!log.is_file) {
        return ok;
    }
    /* Whatever else seemed wrong with a log that changed meanwhile means nothing. */
    if (!hats_watched_log_check(&log.watch, error)) {
        producer->is_rejected = false;
        return false;
    }
    return ok && hats_watched_log_sync(&log.watch, error);
}
