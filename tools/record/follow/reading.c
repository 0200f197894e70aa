#include "reading.h"

#include "confirm.h"
#include "follower.h"
#include "order.h"
#include "secrets.h"
#include "steps.h"

#include <stdlib.h>

enum {
    ROUND_MS = 25,
    MAX_UNPACKING = 4, /* each takes megabytes */
};

typedef enum {
    TURN_DONE,    /* the stream leaves the queue */
    TURN_MORE,    /* it can go on at once */
    TURN_WAITING, /* it must be tried again in a while */
} turn_result;

void hats_reading_queue(hats_follower *follower, hats_stream *stream) {
    if (stream->is_queued) {
        return;
    }
    stream->is_queued = true;
    stream->next_in_queue = NULL;
    *(follower->queue_count > 0 ? &follower->queue_last->next_in_queue : &follower->queue_first) =
        stream;
    follower->queue_last = stream;
    follower->queue_count++;
}

void hats_reading_queue_backlog(hats_follower *follower, hats_stream *stream) {
    stream->has_backlog = true;
    hats_reading_queue(follower, stream);
}

static bool may_hold_back(const hats_follower *follower, hats_stream *stream) {
    const int64_t now = hats_follow_now();
    stream->holding_since = stream->holding_since != 0 ? stream->holding_since : now;
    return !follower->options.is_once && !follower->is_stopping && !stream->kept.is_packed &&
           now - stream->holding_since < HATS_HOLD_MS;
}

/* `bytes` is the stream's tail and what follows it, which may be all that there is for now. */
static turn_result record(hats_follower *follower, hats_stream *stream, hats_bytes bytes,
                          bool is_all) {
    hats_stream_record *kept = &stream->kept;
    const size_t tail = hats_print_tail_size(kept->print.size);
    stream->has_backlog = !is_all;
    if (bytes.size == tail) {
        return TURN_DONE;
    }
    /* It was empty when it was examined. The next survey refuses it. */
    if (tail == 0 && hats_is_secret(&follower->options, stream->fd, bytes)) {
        hats_stream_forget(follower, stream);
        hats_follow_want_survey(follower, HATS_SURVEY_SOON_MS);
        return TURN_DONE;
    }
    hats_bytes text = {bytes.data + tail, bytes.size - tail};
    const uint8_t *last_end = memrchr(text.data, '\n', text.size);
    if (last_end == NULL && is_all && may_hold_back(follower, stream)) {
        return TURN_WAITING;
    }
    if (!hats_order_take_line(follower, stream)) {
        stream->has_backlog = true;
        return TURN_WAITING;
    }
    const size_t size = text.size;
    text.size = last_end != NULL ? (size_t)(last_end - text.data) + 1 : size;
    const bool ends_line = last_end != NULL || (is_all && hats_order_is_over(stream));

    hats_print_extend(&kept->print, (hats_bytes){bytes.data, tail + text.size});
    kept->written_at = kept->home.modified;
    kept->is_mid_line = !ends_line;
    kept->is_idle = hats_is_idle(kept->written_at);
    stream->read_at = hats_follow_now();
    stream->holding_since = text.size < size && is_all ? stream->read_at : 0;
    hats_step_text(follower, stream, text, ends_line);
    return is_all && text.size == size ? TURN_DONE : TURN_MORE;
}

/* Bytes that were seen and not read, as when a copy was made before they were written. */
static void check_nothing_is_missing(hats_follower *follower, hats_stream *stream, uint64_t size) {
    const uint64_t seen = stream->kept.seen_size;
    if (seen > size) {
        stream->kept.seen_size = size;
        hats_step_loss(follower, stream, "the file was cut before its end had been read",
                       seen - size);
    }
}

static turn_result read_plain(hats_follower *follower, hats_stream *stream) {
    const hats_stream_record *kept = &stream->kept;
    hats_bytes bytes;
    if (!hats_confirm_and_read(follower, stream, HATS_WRITER_MAX_TEXT, &bytes)) {
        return TURN_DONE;
    }
    check_nothing_is_missing(follower, stream, kept->home.size);
    if (follower->options.is_once && stream->stop_at == 0) {
        stream->stop_at = kept->home.size;
    }
    if (follower->options.is_once && kept->print.size >= stream->stop_at) {
        return TURN_DONE;
    }
    const size_t wanted = hats_print_tail_size(kept->print.size) + HATS_WRITER_MAX_TEXT;
    return record(follower, stream, bytes, bytes.size < wanted);
}

static bool start_unpacking(hats_follower *follower, hats_stream *stream) {
    hats_file_stamp stamp;
    if (!hats_stream_open(follower, stream)) {
        return false;
    }
    const int problem = hats_stamp_at(stream->fd, "", &stamp);
    if (problem != 0) {
        hats_stream_set_problem(follower, stream, problem);
        return false;
    }
    stream->unpacking = malloc(sizeof *stream->unpacking);
    if (!hats_follow_need(follower, stream->unpacking != NULL)) {
        return false;
    }
    *stream->unpacking = (hats_contents){.fd = stream->fd, .is_packed = true};
    follower->unpacking_count++;
    stream->kept.home = stamp;
    return true;
}

static turn_result finish_packed(hats_follower *follower, hats_stream *stream) {
    const bool is_cut = stream->unpacking->is_cut;
    hats_file_stamp stamp;
    const bool has_stamp = hats_stamp_at(stream->fd, "", &stamp) == 0;
    stream->has_backlog = true;
    if (has_stamp && is_cut && hats_is_recent(stamp.modified, HATS_PACKING_PAUSE_MS)) {
        return TURN_WAITING;
    }
    hats_stream_stop_unpacking(follower, stream);
    if (has_stamp && stamp.size != stream->kept.home.size) {
        return TURN_MORE;
    }
    stream->kept.is_finished = true;
    if (is_cut) {
        stream->kept.seen_size = stream->kept.print.size;
        hats_step_loss(follower, stream, "the compressed file is cut short or damaged", 0);
    }
    check_nothing_is_missing(follower, stream, stream->kept.print.size);
    hats_step_save(follower, stream);
    hats_stream_close(follower, stream);
    return TURN_DONE;
}

static turn_result read_packed(hats_follower *follower, hats_stream *stream) {
    if (stream->unpacking == NULL && follower->unpacking_count >= MAX_UNPACKING) {
        return TURN_WAITING;
    }
    if (stream->unpacking == NULL && !start_unpacking(follower, stream)) {
        return TURN_DONE;
    }
    const hats_fingerprint *print = &stream->kept.print;
    const size_t tail = hats_print_tail_size(print->size);
    if (!hats_contents_approach(stream->unpacking, print->size - tail)) {
        return TURN_MORE;
    }
    const size_t wanted = tail + HATS_WRITER_MAX_TEXT;
    const hats_bytes bytes = hats_contents_read(stream->unpacking, print->size - tail, wanted);
    hats_stream_set_problem(follower, stream, stream->unpacking->problem);
    if (stream->problem != 0) {
        return TURN_DONE;
    }
    if (!hats_print_has_tail(print, bytes)) {
        hats_stream_overwritten(follower, stream, "rewritten");
        return TURN_DONE;
    }
    if (bytes.size == tail) {
        return finish_packed(follower, stream);
    }
    /* The end of a file that is cut short need not be the end of a line. */
    const bool is_all = bytes.size < wanted && !stream->unpacking->is_cut;
    const turn_result result = record(follower, stream, bytes, is_all);
    stream->has_backlog = true;
    return result == TURN_WAITING ? TURN_WAITING : TURN_MORE;
}

static turn_result take_turn(hats_follower *follower, hats_stream *stream) {
    if (!hats_stream_is_readable(stream)) {
        return TURN_DONE;
    }
    if (stream->kept.is_copy) {
        hats_follow_want_survey(follower, HATS_SURVEY_SOON_MS);
        return TURN_DONE;
    }
    if (hats_order_must_wait(stream)) {
        return TURN_WAITING;
    }
    return stream->kept.is_packed ? read_packed(follower, stream) : read_plain(follower, stream);
}

void hats_reading_take_seen(hats_follower *follower, hats_stream *stream) {
    const hats_stream_record *kept = &stream->kept;
    if (kept->is_copy || kept->seen_size <= kept->print.size) {
        return;
    }
    hats_reading_queue_backlog(follower, stream);
    /* In the other cases the survey may yet find a generation that changes how it is read. */
    if (follower->survey_number > 1 && kept->is_current && kept->print.size > 0 &&
        hats_writer_has_room(follower->writer)) {
        (void)take_turn(follower, stream);
    }
}

static turn_result give_next_turn(hats_follower *follower) {
    hats_stream *stream = follower->queue_first;
    follower->queue_first = stream->next_in_queue;
    follower->queue_count--;
    stream->is_queued = false;
    const turn_result result = take_turn(follower, stream);
    if (result == TURN_DONE) {
        stream->has_backlog = false;
        stream->holding_since = 0;
        stream->waiting_since = 0;
    } else {
        hats_reading_queue(follower, stream);
    }
    /* One that waits for another must not keep that one from unpacking. */
    if (result == TURN_DONE ||
        (result == TURN_WAITING && follower->unpacking_count >= MAX_UNPACKING &&
         hats_order_must_wait(stream))) {
        hats_stream_stop_unpacking(follower, stream);
    }
    return result;
}

bool hats_reading_round(hats_follower *follower) {
    const int64_t end = hats_follow_now() + ROUND_MS;
    bool has_moved = false;
    for (size_t turns = follower->queue_count; turns > 0 && !follower->has_failed; turns--) {
        if (!hats_writer_has_room(follower->writer)) {
            return false;
        }
        has_moved |= give_next_turn(follower) != TURN_WAITING;
        if (hats_follow_now() >= end) {
            break;
        }
    }
    return has_moved && follower->queue_count > 0;
}

int32_t hats_reading_tick(hats_follower *follower) {
    int32_t wait_ms = 0;
    if (!follower->has_failed) {
        follower->has_failed = !hats_writer_tick(follower->writer, &wait_ms, &follower->error);
    }
    return wait_ms;
}

void hats_reading_breathe(hats_follower *follower) {
    if (hats_follow_now() < follower->breathe_at) {
        return;
    }
    hats_watches_read(follower);
    (void)hats_input_read(follower);
    (void)hats_reading_round(follower);
    (void)hats_reading_tick(follower);
    follower->breathe_at = hats_follow_now() + 2 * ROUND_MS;
}

uint64_t hats_reading_bytes_behind(const hats_follower *follower) {
    uint64_t bytes = 0;
    for (const hats_stream *each = follower->queue_first; each != NULL;
         each = each->next_in_queue) {
        const hats_stream_record *kept = &each->kept;
        if (kept->is_packed && hats_stream_is_readable(each)) {
            const uint64_t done = each->unpacking != NULL ? each->unpacking->packed_offset : 0;
            bytes += kept->home.size > done ? kept->home.size - done : 0;
        } else if (kept->seen_size > kept->print.size) {
            bytes += kept->seen_size - kept->print.size;
        }
    }
    return bytes;
}
