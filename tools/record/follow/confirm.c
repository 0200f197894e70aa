#include "confirm.h"

#include "edits.h"
#include "follower.h"
#include "steps.h"

#include <unistd.h>

enum {
    /* The head of a file that keeps growing is read again at no more than this rate. */
    HEAD_BYTES_PER_MS = 100
};

void hats_stream_overwritten(hats_follower *follower, hats_stream *stream, const char *event) {
    hats_stream_lose(follower, stream);
    stream->kept.home = (hats_file_stamp){0};
    stream->was_overwritten = true;
    stream->kept.has_known_end |= !stream->is_unattended;
    stream->left_at = 0;
    hats_step_event(follower, stream, event);
}

static bool is_head_due(const hats_stream *stream, const hats_file_stamp *stamp) {
    const hats_stream_record *kept = &stream->kept;
    const bool was_edited =
        stamp->size == kept->home.size && stamp->modified != kept->home.modified;
    return stamp->changed != kept->checked_change &&
           (was_edited || hats_follow_now() >= stream->next_check_at);
}

static bool has_head(hats_follower *follower, hats_stream *stream, const hats_file_stamp *stamp) {
    const hats_fingerprint *print = &stream->kept.print;
    const size_t size = hats_print_head_size(print->size);
    if (!hats_print_has_head(print, hats_contents_read(&follower->plain, 0, size))) {
        return false;
    }
    stream->kept.checked_change = stamp->changed;
    stream->next_check_at = hats_follow_now() + (int64_t)size / HEAD_BYTES_PER_MS;
    return true;
}

/* A file can be truncated and written again in the middle of one read. */
static bool still_starts_so(int fd, uint64_t offset, hats_bytes bytes) {
    uint8_t again[HATS_PRINT_TAIL];
    const size_t size = hats_print_tail_size(bytes.size);
    return size == 0 || (pread(fd, again, size, (off_t)offset) == (ssize_t)size &&
                         memcmp(again, bytes.data, size) == 0);
}

static bool read_if_same(hats_follower *follower, hats_stream *stream, const hats_file_stamp *stamp,
                         size_t most, hats_bytes *bytes) {
    const hats_fingerprint *print = &stream->kept.print;
    if (is_head_due(stream, stamp) && !has_head(follower, stream, stamp)) {
        return false;
    }
    const size_t tail = hats_print_tail_size(print->size);
    const uint64_t unread = stamp->size - print->size;
    const uint64_t offset = print->size - tail;
    *bytes = hats_contents_read(&follower->plain, offset, tail + (unread < most ? unread : most));
    return hats_print_has_tail(print, *bytes) &&
           (most == 0 || still_starts_so(stream->fd, offset, *bytes));
}

bool hats_confirm_and_read(hats_follower *follower, hats_stream *stream, size_t most,
                           hats_bytes *bytes) {
    if (!hats_stream_open(follower, stream)) {
        return false;
    }
    hats_stream_record *kept = &stream->kept;
    hats_contents *plain = &follower->plain;
    hats_file_stamp stamp;
    plain->fd = stream->fd;
    plain->problem = hats_stamp_at(stream->fd, "", &stamp);
    /* Before its first byte is read, a stream can be known only by its size. */
    const uint64_t least = kept->print.size > 0 ? kept->print.size : kept->seen_size;
    const bool is_same = plain->problem == 0 && stamp.size >= least &&
                         read_if_same(follower, stream, &stamp, most, bytes);
    if (!hats_follow_need(follower, !plain->held.failed)) {
        return false;
    }
    /* That the tail can be read says nothing of what follows it. */
    if (plain->problem != 0 || most > 0 || stamp.size <= kept->print.size) {
        hats_stream_set_problem(follower, stream, plain->problem);
    }
    if (plain->problem != 0) {
        return false;
    }
    if (!is_same) {
        kept->has_known_end =
            stream->is_unattended && hats_is_edit_of(&kept->print, stream->fd, stamp.size);
        const bool is_cut = stamp.size < least && !kept->has_known_end;
        hats_stream_overwritten(follower, stream, is_cut ? "truncated" : "rewritten");
        return false;
    }
    kept->home = stamp;
    kept->seen_size = stamp.size > kept->seen_size ? stamp.size : kept->seen_size;
    stream->is_unattended = false;
    return true;
}

bool hats_confirm(hats_follower *follower, hats_stream *stream) {
    hats_bytes unused;
    return hats_confirm_and_read(follower, stream, 0, &unused);
}
