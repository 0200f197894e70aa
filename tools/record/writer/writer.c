/* When things happen. Steps go into the draft, or wait in the backlog while it is being sealed.
 *
 * A segment is sealed in this order, so that a crash at any point leaves one version of it:
 * sign; commit the signatures with the entries; put the file in place; commit the next, empty
 * draft.
 */
#include "internal.h"

#include "home.h"

#include <stdio.h>

enum {
    COMMIT_DELAY_MS = 200,
    ALIVE_PERIOD_MS = 5000, /* the most that a crash adds to the gap of an idle trail */
    RETRY_MS = 500,
    LONGEST_WAIT_MS = 1000,
    CLOSE_GRACE_MS = 1000,
    MOST_MENTIONED = 1000, /* so that many idle files do not swell every segment */
    MOST_WAITING = 4 * 1024 * 1024,
    MOST_HEADS = 16 * 1024 * 1024, /* a program that waits for each message makes many */
};

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t greatest(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static bool is_signed(const hats_trail_writer *writer) {
    return writer->draft.head.size > 0;
}

static void make_dirty(hats_trail_writer *writer) {
    writer->is_dirty = true;
    writer->commit_due = least(writer->commit_due, writer->clock.uptime + COMMIT_DELAY_MS);
}

static bool commit(hats_trail_writer *writer, hats_error *error) {
    if (!hats_store_commit(&writer->store, &writer->draft, error)) {
        return false;
    }
    writer->is_dirty = false;
    writer->uncommitted = 0;
    writer->commit_due = writer->clock.uptime + ALIVE_PERIOD_MS;
    return true;
}

static bool write_all(hats_trail_writer *writer, hats_error *error) {
    if (is_signed(writer)) {
        if ((writer->is_dirty && !commit(writer, error)) ||
            !hats_store_publish(&writer->store, &writer->draft, error)) {
            return false;
        }
        make_dirty(writer);
    }
    return commit(writer, error);
}

/* Commits the draft, and seals it if it is signed. A disk that refuses is an alarm and no error. */
static bool save(hats_trail_writer *writer, hats_error *error) {
    if (writer->is_failing && writer->clock.uptime < writer->retry_due) {
        return true;
    }
    writer->is_failing = !write_all(writer, error);
    if (!writer->is_failing) {
        hats_writer_alarm(writer, "disk", NULL);
        return true;
    }
    if (error->is_fault) {
        return false;
    }
    const bool is_in_place = hats_store_check_in_place(&writer->store, error);
    writer->failure = *error;
    char message[HATS_ERROR_SIZE + 100];
    (void)snprintf(message, sizeof message, "%s; recording waits until %s", error->message,
                   is_in_place ? "the disk takes it" : "it is back");
    hats_writer_alarm(writer, "disk", message);
    writer->retry_due = writer->clock.uptime + RETRY_MS;
    return true;
}

static bool mention_followed(hats_trail_writer *writer, hats_error *error) {
    const hats_writer_options *options = &writer->options;
    size_t cursor = 0;
    for (size_t i = 0; options->next_followed != NULL && i < MOST_MENTIONED; i++) {
        const hats_bytes source = options->next_followed(options->context, &cursor);
        if (source.size == 0) {
            break;
        }
        if (!hats_draft_mention(&writer->draft, source, error)) {
            return false;
        }
    }
    return true;
}

static bool close_segment(hats_trail_writer *writer, int64_t closed, hats_error *error) {
    hats_error cause;
    char message[HATS_ERROR_SIZE + 100];
    const bool has_key = hats_writer_load_key(writer, &cause);
    if (!has_key) {
        (void)snprintf(message, sizeof message, "%s; the earlier key still signs", cause.message);
    }
    hats_writer_alarm(writer, "key", has_key ? NULL : message);
    make_dirty(writer);
    return mention_followed(writer, error) &&
           hats_draft_sign(&writer->draft, &writer->identity.names, writer->key, closed, error) &&
           save(writer, error);
}

/* After the disk has held things up, one long segment covers that time. */
static bool open_segment(hats_trail_writer *writer, hats_error *error) {
    const int64_t length = writer->options.segment_ms;
    const int64_t opened = greatest(writer->opens, writer->draft.sealed.closed);
    const int64_t now = greatest(writer->clock.time, opened);
    writer->closes = least(now - now % length + length, opened + HATS_SEGMENT_MAX_MS);
    writer->close_due = writer->clock.uptime + length + CLOSE_GRACE_MS;
    make_dirty(writer);
    hats_buffer watching = {0};
    hats_writer_spell_watching(writer, &watching);
    const bool ok = watching.failed ? hats_out_of_memory(error)
                                    : hats_draft_begin(&writer->draft, opened,
                                                       hats_buffer_bytes(&watching), error);
    hats_buffer_free(&watching);
    return ok;
}

/* Leaves a segment open that holds `time` and has room for `step`, unless the disk holds up the one
 * before: the draft is then still signed. */
static bool make_room(hats_trail_writer *writer, int64_t time, const hats_writer_step *step,
                      hats_error *error) {
    hats_draft *draft = &writer->draft;
    bool ok = true;
    while (ok && !is_signed(writer)) {
        if (!hats_draft_is_begun(draft)) {
            ok = open_segment(writer, error);
        } else if (time >= writer->closes || !hats_draft_has_room(draft, step) ||
                   writer->store.heads.size >= MOST_HEADS) {
            ok = close_segment(writer, least(time, writer->closes), error);
        } else {
            draft->alive = greatest(draft->alive, time);
            break;
        }
    }
    return ok;
}

static bool put_step(hats_trail_writer *writer, const hats_writer_step *step, hats_error *error) {
    make_dirty(writer);
    writer->uncommitted += hats_step_size(step);
    return hats_draft_add(&writer->draft, step, error) &&
           (writer->draft.full_chunks.size < MOST_WAITING || save(writer, error));
}

static bool work_off_backlog(hats_trail_writer *writer, hats_error *error) {
    if (is_signed(writer) && !save(writer, error)) {
        return false;
    }
    for (const hats_backlog_item *item; (item = writer->backlog.first) != NULL;) {
        if (!make_room(writer, item->time, &item->step, error)) {
            return false;
        }
        if (is_signed(writer)) {
            break;
        }
        writer->opens = greatest(writer->opens, item->reopens);
        if (!(item->closes ? close_segment(writer, item->time, error)
                           : put_step(writer, &item->step, error))) {
            return false;
        }
        hats_backlog_drop_first(&writer->backlog);
    }
    return true;
}

/* Whether the open segment is the one for the present time. */
static bool is_current(const hats_trail_writer *writer) {
    return writer->backlog.first == NULL && !is_signed(writer);
}

static bool submit_step(hats_trail_writer *writer, const hats_writer_step *step,
                        hats_error *error) {
    const int64_t time = writer->clock.time;
    if (is_current(writer) && !make_room(writer, time, step, error)) {
        return false;
    }
    if (is_current(writer)) {
        return put_step(writer, step, error);
    }
    return hats_backlog_add(&writer->backlog, time, step) != NULL || hats_out_of_memory(error);
}

/* Closes the segment at `time`, and has the next open at the present time. */
static bool submit_close(hats_trail_writer *writer, int64_t time, hats_error *error) {
    hats_backlog_item *item = hats_backlog_add(&writer->backlog, time, &(hats_writer_step){0});
    if (item == NULL) {
        return hats_out_of_memory(error);
    }
    item->closes = true;
    item->reopens = writer->clock.time;
    return work_off_backlog(writer, error);
}

static bool follow_clock(hats_trail_writer *writer, hats_error *error) {
    const int64_t before = writer->clock.time;
    const hats_clock_change change = hats_clock_advance(&writer->clock, hats_clock_look());
    hats_writer_judge_clock(writer);
    if (!(change.has_gap ? submit_close(writer, before, error) : work_off_backlog(writer, error))) {
        return false;
    }
    if (change.news == NULL) {
        return true;
    }
    hats_buffer event = {0};
    hats_writer_spell_clock(writer, change.news, &event);
    const hats_writer_step step = {.event = hats_buffer_bytes(&event)};
    const bool ok = event.failed ? hats_out_of_memory(error) : submit_step(writer, &step, error);
    hats_buffer_free(&event);
    return ok;
}

/* Brings the segment up to the present, and opens one if need be. */
static bool keep_up(hats_trail_writer *writer, hats_error *error) {
    return follow_clock(writer, error) &&
           (!is_current(writer) ||
            make_room(writer, writer->clock.time, &(hats_writer_step){0}, error));
}

bool hats_writer_recover(hats_trail_writer *writer, hats_error *error) {
    if (hats_draft_is_begun(&writer->draft) && !is_signed(writer)) {
        return close_segment(writer, writer->draft.alive + 1, error);
    }
    if (is_signed(writer)) {
        const uint64_t number = writer->draft.sealed.number;
        hats_error ignored; /* a leftover file is no reason to stop recording */
        (void)hats_remove_partial_segments(writer->directory, number, number + 1, &ignored);
    }
    /* What was read may have been written and never synced. */
    make_dirty(writer);
    return save(writer, error);
}

bool hats_writer_each_mark(const hats_trail_writer *writer, hats_mark_visitor *visit, void *context,
                           hats_error *error) {
    return hats_table_each(&writer->draft.marks, visit, context, error);
}

static bool is_allowed(const hats_writer_step *step) {
    for (size_t i = 0; i < step->mark_count; i++) {
        if (step->marks[i].key.size > HATS_WRITER_MAX_MARK ||
            step->marks[i].value.size > HATS_WRITER_MAX_MARK) {
            return false;
        }
    }
    if (step->source.size == 0 && (step->loss.size > 0 || step->text.size > 0)) {
        return false;
    }
    const size_t most_text = step->is_one_line ? HATS_WRITER_MAX_LINE : HATS_WRITER_MAX_TEXT;
    return step->source.size <= HATS_ENTRY_MAX_SIZE && step->event.size <= HATS_ENTRY_MAX_SIZE &&
           step->loss.size <= HATS_ENTRY_MAX_SIZE && step->text.size <= most_text;
}

bool hats_writer_add(hats_trail_writer *writer, const hats_writer_step *step, hats_error *error) {
    if (!is_allowed(step)) {
        return hats_fault(error, "a step for the trail is too large, or has no source");
    }
    return follow_clock(writer, error) && submit_step(writer, step, error);
}

bool hats_writer_has_room(const hats_trail_writer *writer) {
    return !writer->is_failing || writer->uncommitted + writer->backlog.size < MOST_WAITING;
}

static int32_t time_to_wait(const hats_trail_writer *writer) {
    const hats_trail_clock *clock = &writer->clock;
    int64_t due = least(writer->status_due, clock->uptime + LONGEST_WAIT_MS);
    due = least(due, writer->is_failing ? writer->retry_due : writer->commit_due);
    if (is_current(writer)) {
        due = least(due, writer->close_due);
        if (clock->mode != HATS_CLOCK_BEHIND) {
            due = least(due, clock->uptime + writer->closes - clock->time);
        }
    }
    return (int32_t)greatest(due - clock->uptime, 0);
}

bool hats_writer_tick(hats_trail_writer *writer, int32_t *wait_ms, hats_error *error) {
    const hats_trail_clock *clock = &writer->clock;
    if (!keep_up(writer, error)) {
        return false;
    }
    if (is_current(writer) && clock->uptime >= writer->close_due &&
        !hats_writer_seal(writer, error)) {
        return false;
    }
    if (is_current(writer) && (writer->is_failing || clock->uptime >= writer->commit_due) &&
        !save(writer, error)) {
        return false;
    }
    if (clock->uptime >= writer->status_due) {
        hats_writer_save_status(writer);
    }
    *wait_ms = time_to_wait(writer);
    return true;
}

bool hats_writer_flush(hats_trail_writer *writer, bool *is_durable, hats_error *error) {
    writer->retry_due = 0;
    if (!keep_up(writer, error) || (writer->is_dirty && !save(writer, error))) {
        return false;
    }
    *is_durable = !writer->is_dirty && writer->backlog.first == NULL;
    return true;
}

bool hats_writer_seal(hats_trail_writer *writer, hats_error *error) {
    return follow_clock(writer, error) && submit_close(writer, writer->clock.time, error) &&
           keep_up(writer, error);
}

bool hats_writer_finish(hats_trail_writer *writer, hats_error *error) {
    writer->retry_due = 0;
    const bool ok = follow_clock(writer, error) && submit_close(writer, writer->clock.time, error);
    hats_writer_save_status(writer);
    if (!ok || !writer->is_failing) {
        return ok;
    }
    const bool is_in_place = hats_store_check_in_place(&writer->store, &writer->failure);
    return hats_fail(error, "%s; %s will seal what is durable", writer->failure.message,
                     is_in_place ? "make room, and the next recorder"
                                 : "a recorder that is started where it is now");
}
