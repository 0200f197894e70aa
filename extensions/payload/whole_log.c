/* --payloads: puts what the diff finds into words. */
#include "payload.h"
#include "result/members.h"

#include "log/diff.h"
#include "log/seed.h"

#include <inttypes.h>
#include <openssl/crypto.h>
#include <stdlib.h>

enum {
    REMEMBERED = 64 /* removed and inserted blocks, to tell when one has moved */
};

struct payload_log {
    hats_log_diff *diff;
    hats_buffer tag;
    bool has_bare_seed;
    uint64_t changed, removed, inserted; /* entries */
    uint64_t difference_count;
    hats_log_difference recent[REMEMBERED];
};

/* The library's messages start with the file's name, which the host puts in front again. */
static hats_rc fail(hats_stage *stage, const char *path, hats_error *error) {
    const size_t size = strlen(path);
    if (strncmp(error->message, path, size) == 0 && strncmp(error->message + size, ": ", 2) == 0) {
        memmove(error->message, error->message + size + 2, strlen(error->message + size + 2) + 1);
    }
    return hats_stage_fail(stage, path, error);
}

/* "line 4" or "lines 4 to 9". */
static hats_phrase_text lines(uint64_t first, uint64_t last) {
    return first == last ? hats_phrase("line %" PRIu64, first)
                         : hats_phrase("lines %" PRIu64 " to %" PRIu64, first, last);
}

static hats_phrase_text sealed_lines(const hats_log_difference *d) {
    return lines(d->first_sealed + 1, d->first_sealed + d->sealed_count);
}

static const char *was(uint64_t count) {
    return count == 1 ? "was" : "were";
}

static hats_phrase_text describe(const hats_log_difference *d) {
    if (d->grown_from > 0) {
        return hats_phrase(
            "line %" PRIu64 " of the log grew after it was sealed: only its first %" PRIu64
            " byte%s %s sealed, as the last line",
            d->first_line, d->grown_from, hats_plural(d->grown_from), was(d->grown_from));
    }
    if (d->log_count == 0 && d->first_line == 0) {
        return hats_phrase("sealed %s %s removed from the end of the log", sealed_lines(d).text,
                           was(d->sealed_count));
    }
    if (d->log_count == 0) {
        return hats_phrase("sealed %s %s removed, before what is now line %" PRIu64 " of the log",
                           sealed_lines(d).text, was(d->sealed_count), d->first_line);
    }
    const hats_phrase_text where = lines(d->first_line, d->last_line);
    if (d->sealed_count == 0 || d->sealed_count == d->log_count) {
        return hats_phrase("%s of the log %s %s", where.text, was(d->log_count),
                           d->sealed_count == 0 ? "inserted" : "changed");
    }
    return hats_phrase("%s of the log %s changed, in place of sealed %s", where.text,
                       was(d->log_count), sealed_lines(d).text);
}

static hats_phrase_text explain(const payload *state, const hats_log_difference *d) {
    const struct payload_log *log = state->log;
    for (size_t i = 0; i < REMEMBERED && (d->sealed_count == 0 || d->log_count == 0); i++) {
        const hats_log_difference *other = &log->recent[i];
        if (other->sealed_count == d->log_count && other->log_count == d->sealed_count &&
            memcmp(other->fingerprint, d->fingerprint, HATS_HASH_SIZE) == 0) {
            const hats_log_difference *from = d->log_count == 0 ? d : other;
            const hats_log_difference *to = d->log_count == 0 ? other : d;
            return hats_phrase(": sealed %s moved to %s", sealed_lines(from).text,
                               lines(to->first_line, to->last_line).text);
        }
    }
    if (d->first_line == 1 && hats_log_diff_read_so_far(log->diff).has_only_crs) {
        return hats_phrase("; the log's lines end in CR alone, so they count as one: convert it, "
                           "as with `tr '\\r' '\\n'`");
    }
    if (d->first_sealed == 0 && d->sealed_count == state->entries_before && d->sealed_count > 1 &&
        d->log_count > 0 && state->node == NULL) {
        return hats_phrase("; no line matches, so this may be another log%s",
                           log->has_bare_seed ? ", or the seed may be another bundle's" : "");
    }
    return (hats_phrase_text){{0}};
}

static hats_phrase_text amount(uint64_t count, const char *kind) {
    return hats_phrase("%" PRIu64 " %s line%s", count, kind, hats_plural(count));
}

/* A node's tag is its record and then its label, since it may be long gone when it is named. */
static bool report_difference(void *context, const hats_log_difference *d, hats_error *error) {
    payload *state = context;
    struct payload_log *log = state->log;
    hats_record node;
    memcpy(&node, d->tag.data, sizeof node);
    node.kind = "node";
    node.label = d->tag.size > sizeof node ? (const char *)d->tag.data + sizeof node : NULL;
    const hats_rc rc = payload_report_on_line(
        state->stage,
        (hats_finding){.severity = HATS_FAILURE,
                       .code = "PAYLOAD_MISMATCH",
                       .record = &node,
                       .expected = amount(d->sealed_count, "sealed").text,
                       .actual = amount(d->log_count, "other").text,
                       .message =
                           hats_phrase("%s%s", describe(d).text, explain(state, d).text).text});
    const uint64_t changed = d->sealed_count < d->log_count ? d->sealed_count : d->log_count;
    log->changed += changed;
    log->removed += d->sealed_count - changed;
    log->inserted += d->log_count - changed;
    log->recent[log->difference_count++ % REMEMBERED] = *d;
    return hats_host_did(rc, error);
}

static hats_rc report_no_seed(hats_stage *stage, const char *code, const char *message) {
    return hats_report(
        stage, (hats_finding){.severity = HATS_UNDECIDED, .code = code, .message = message});
}

/* It is streamed, since the host hands on the contents of files that were read whole. */
static hats_rc read_seed(hats_stage *stage, hats_log_seed *seed, bool *has_seed) {
    const hats_value *path = hats_option(stage, "salt-seed");
    if (!hats_is_present(path)) {
        return report_no_seed(stage, "SEED_MISSING",
                              "the bundle is salted, so its log cannot be compared without its "
                              "seed; give it with --salt-seed FILE, or ask for an excerpt");
    }
    hats_stage_stream stream = {.stage = stage};
    HATS_TRY(stage->host->open_stream(stage, path, NULL, &stream.stream));
    hats_error error;
    if (!hats_log_seed_read(hats_source_of_stream(&stream), path->as.text, seed, &error)) {
        return fail(stage, path->as.text, &error);
    }
    *has_seed = hats_log_seed_fits(seed, hats_header(stage, "bundle_id")->as.bytes);
    return *has_seed ? HATS_OK
                     : report_no_seed(stage, "SEED_MISMATCH",
                                      hats_phrase("the seed is that of another bundle, %s, so the "
                                                  "log was not compared",
                                                  hats_uuid_format(seed->bundle_id).text)
                                          .text);
}

static hats_rc start_diff(payload *state, const hats_log_seed *seed) {
    hats_stage *stage = state->stage;
    state->log = calloc(1, sizeof *state->log);
    if (state->log == NULL) {
        return hats_stage_out_of_memory(stage);
    }
    state->log->has_bare_seed = seed != NULL && !seed->names_bundle;
    const hats_log_options options = {.source = hats_source_of_stream(&state->stream),
                                      .name = state->path,
                                      .cpu = hats_stage_cpu(stage),
                                      .jobs = stage->host->run_info(stage)->jobs,
                                      .seed = seed != NULL ? seed->bytes : NULL};
    const bool takes_entries = state->largest_entry > 0 || state->deriver != NULL;
    const hats_log_diff_visitor visitor = {takes_entries ? payload_take_entry : NULL,
                                           report_difference, state, state->largest_entry};
    hats_error error;
    state->log->diff = hats_log_diff_open(&options, &visitor, &error);
    return state->log->diff != NULL ? HATS_OK : fail(stage, state->path, &error);
}

hats_rc payload_log_open(payload *state) {
    if (!state->is_salted) {
        return start_diff(state, NULL);
    }
    hats_log_seed seed;
    bool has_seed = false;
    hats_rc rc = read_seed(state->stage, &seed, &has_seed);
    if (rc == HATS_OK && has_seed) {
        rc = start_diff(state, &seed);
    }
    OPENSSL_cleanse(&seed, sizeof seed);
    return rc;
}

hats_rc payload_log_node(payload *state, hats_bytes digests) {
    hats_buffer *tag = &state->log->tag;
    hats_buffer_truncate(tag, 0);
    hats_buffer_append(tag, state->node, sizeof *state->node);
    if (state->node->label != NULL) {
        hats_buffer_append(tag, state->node->label, strlen(state->node->label) + 1);
    }
    if (tag->failed) {
        return hats_stage_out_of_memory(state->stage);
    }
    hats_error error;
    return hats_log_diff_add(state->log->diff, digests, hats_buffer_bytes(tag), &error)
               ? HATS_OK
               : fail(state->stage, state->path, &error);
}

static hats_rc report_unsealed(hats_stage *stage, const hats_log_diff_totals *totals) {
    const hats_phrase_text count = amount(totals->unsealed, "unsealed");
    HATS_TRY(hats_answer(stage, HATS_COMPLETE, HATS_UNKNOWN,
                         hats_phrase("the log ends with %s", count.text).text));
    return hats_report(
        stage, (hats_finding){.severity = HATS_UNDECIDED,
                              .code = "LINES_UNSEALED",
                              .actual = count.text,
                              .message = hats_phrase("the log goes on after the last sealed line, "
                                                     "with %s from line %" PRIu64,
                                                     count.text, totals->first_unsealed_line)
                                             .text});
}

static hats_rc answer_questions(const payload *state, uint64_t matched) {
    const struct payload_log *log = state->log;
    if (log->difference_count == 0) {
        return hats_answer(state->stage, HATS_INTACT, HATS_YES,
                           hats_phrase("the log has all %s", amount(matched, "sealed").text).text);
    }
    if (log->removed > 0) {
        HATS_TRY(
            hats_answer(state->stage, HATS_COMPLETE, HATS_NO,
                        hats_phrase("the log lacks %s", amount(log->removed, "sealed").text).text));
    }
    return hats_answer(state->stage, HATS_INTACT, HATS_NO,
                       hats_phrase("lines of the log differ: %" PRIu64 " changed, %" PRIu64
                                   " inserted, %" PRIu64 " removed",
                                   log->changed, log->inserted, log->removed)
                           .text);
}

hats_rc payload_log_finish(payload *state) {
    hats_stage *stage = state->stage;
    const struct payload_log *log = state->log;
    hats_log_diff_totals totals;
    hats_error error;
    state->node = NULL;
    if (!hats_log_diff_finish(log->diff, &totals, &error)) {
        return fail(stage, state->path, &error);
    }
    if (totals.matched + log->changed + log->removed != state->entries_before) {
        return hats_give_up(stage, "some sealed lines were neither matched nor reported");
    }
    HATS_TRY(hats_add_fact(stage, HATS_FACT_ENTRIES_MATCHED, hats_make_count(totals.matched)));
    HATS_TRY(hats_add_fact(stage, HATS_FACT_ENTRIES_CHANGED, hats_make_count(log->changed)));
    HATS_TRY(hats_add_fact(stage, HATS_FACT_ENTRIES_INSERTED, hats_make_count(log->inserted)));
    HATS_TRY(hats_add_fact(stage, HATS_FACT_ENTRIES_REMOVED, hats_make_count(log->removed)));
    HATS_TRY(hats_add_fact(stage, HATS_FACT_ENTRIES_UNSEALED, hats_make_count(totals.unsealed)));
    if (totals.unsealed > 0) {
        HATS_TRY(report_unsealed(stage, &totals));
    }
    return answer_questions(state, totals.matched);
}

void payload_log_close(struct payload_log *log) {
    if (log != NULL) {
        hats_log_diff_close(log->diff);
        hats_buffer_free(&log->tag);
        free(log);
    }
}
