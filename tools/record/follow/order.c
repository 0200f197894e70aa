#include "order.h"

#include "follower.h"
#include "reading.h"
#include "steps.h"

enum {
    /* How long a line may stay open while another stream waits: if nobody has its file open for
     * writing, and if somebody may. */
    LINE_WAIT_MS = 300,
    WRITER_WAIT_MS = 5000,
};

static bool is_older(const hats_stream *stream, const hats_stream *than) {
    if (stream->state != HATS_STREAM_MISSING && stream->kept.is_current != than->kept.is_current) {
        return than->kept.is_current;
    }
    return stream->id < than->id;
}

static bool has_more(const hats_stream *stream) {
    return stream->is_queued && stream->has_backlog && hats_stream_is_readable(stream);
}

static int64_t time_waited(hats_stream *stream) {
    const int64_t now = hats_follow_now();
    stream->waiting_since = stream->waiting_since != 0 ? stream->waiting_since : now;
    return now - stream->waiting_since;
}

bool hats_order_must_wait(hats_stream *stream) {
    if (stream->kept.is_mid_line) {
        return false;
    }
    for (const hats_stream *other = stream->log->first; other != NULL; other = other->next_in_log) {
        if (other == stream || other->kept.is_copy || !is_older(other, stream)) {
            continue;
        }
        if (other->state == HATS_STREAM_MISSING || has_more(other)) {
            return true;
        }
        if (other->is_queued && other->holding_since != 0 &&
            time_waited(stream) < 2 * HATS_HOLD_MS) {
            return true;
        }
    }
    return false;
}

static bool may_be_written(const hats_stream *stream) {
    return hats_stream_is_readable(stream) && !stream->kept.is_packed &&
           (stream->fd < 0 || hats_file_writer_of(stream->fd) != HATS_WRITER_NONE);
}

static bool may_finish_line(const hats_stream *holder, hats_stream *waiting) {
    if (holder->state == HATS_STREAM_MISSING || has_more(holder)) {
        return true;
    }
    const int64_t quiet = hats_follow_now() - holder->read_at;
    if (!hats_stream_is_readable(holder) || time_waited(waiting) >= WRITER_WAIT_MS) {
        return false;
    }
    return holder->is_queued || quiet < LINE_WAIT_MS ||
           (quiet < WRITER_WAIT_MS && may_be_written(holder));
}

bool hats_order_take_line(hats_follower *follower, hats_stream *stream) {
    for (hats_stream *other = stream->log->first; other != NULL; other = other->next_in_log) {
        if (other == stream || !other->kept.is_mid_line) {
            continue;
        }
        if (may_finish_line(other, stream)) {
            return false;
        }
        hats_step_cut_line(follower, other);
    }
    stream->waiting_since = 0;
    return true;
}

bool hats_order_is_over(const hats_stream *stream) {
    if (stream->kept.is_current && !stream->kept.is_packed) {
        return false;
    }
    for (const hats_stream *other = stream->log->first; other != NULL; other = other->next_in_log) {
        if (other != stream && has_more(other)) {
            return !may_be_written(stream);
        }
    }
    return false;
}
