#include "probe.h"

#include "follower.h"
#include "reading.h"
#include "secrets.h"

#include <errno.h>
#include <unistd.h>

int hats_probe_open(hats_probe *probe, hats_follower *follower, const hats_found *file) {
    *probe = (hats_probe){.follower = follower, .file = file, .contents = {.fd = -1}};
    hats_contents *contents = &probe->contents;
    const int problem = hats_safe_open(&follower->trail, file->path, &probe->stamp, &contents->fd);
    if (problem != 0) {
        return problem;
    }
    if (!hats_stamps_are_one_inode(&probe->stamp, &file->stamp)) {
        return ENOENT;
    }
    contents->is_packed = hats_contents_are_packed(file->path, contents->fd, &contents->problem);
    return contents->problem;
}

void hats_probe_close(hats_probe *probe) {
    if (probe->contents.fd >= 0) {
        (void)close(probe->contents.fd);
    }
    hats_contents_free(&probe->contents);
    hats_buffer_free(&probe->head);
}

static hats_bytes last_of(hats_bytes bytes) {
    const size_t size = hats_print_tail_size(bytes.size);
    return size == 0 ? bytes : (hats_bytes){bytes.data + bytes.size - size, size};
}

static void set_print(hats_probe *probe, hats_bytes tail, uint64_t size) {
    if (tail.size > 0) {
        memcpy(probe->tail, tail.data, tail.size);
    }
    probe->print = hats_print_of(hats_buffer_bytes(&probe->head), tail, size);
}

void hats_probe_read_head(hats_probe *probe) {
    const size_t most =
        probe->contents.is_packed ? HATS_PRINT_HEAD : hats_print_head_size(probe->stamp.size);
    const hats_bytes head = hats_contents_read(&probe->contents, 0, most);
    hats_buffer_append(&probe->head, head.data, head.size);
    (void)hats_follow_need(probe->follower, !probe->head.failed);
    set_print(probe, last_of(head), head.size);
    probe->is_measured = head.size < HATS_PRINT_HEAD;
    if (hats_is_secret(&probe->follower->options, probe->contents.fd, head)) {
        probe->contents.problem = HATS_PROBLEM_SECRET;
    }
}

static void approach(hats_probe *probe, uint64_t offset) {
    while (!hats_contents_approach(&probe->contents, offset)) {
        hats_reading_breathe(probe->follower);
    }
}

static hats_bytes tail_at(hats_probe *probe, uint64_t end) {
    const size_t size = hats_print_tail_size(end);
    if (end <= probe->head.size) {
        return last_of((hats_bytes){probe->head.data, (size_t)end});
    }
    approach(probe, end - size);
    return hats_contents_read(&probe->contents, end - size, size);
}

void hats_probe_measure(hats_probe *probe) {
    if (probe->is_measured) {
        return;
    }
    uint64_t size = probe->stamp.size;
    if (probe->contents.is_packed) {
        approach(probe, UINT64_MAX);
        size = hats_contents_reach(&probe->contents);
    }
    set_print(probe, tail_at(probe, size), size);
    probe->is_measured = true;
}

bool hats_probe_is_unfinished(const hats_probe *probe) {
    return probe->contents.is_cut && hats_is_recent(probe->stamp.modified, HATS_PACKING_PAUSE_MS);
}

/* Rules most files out without a pass over the head. */
static bool rungs_agree(const hats_fingerprint *a, const hats_fingerprint *b) {
    const uint64_t shared = a->size < b->size ? a->size : b->size;
    for (size_t i = HATS_PRINT_RUNGS; i-- > 0;) {
        if ((uint64_t)1 << i <= shared) {
            return a->rungs[i] == b->rungs[i];
        }
    }
    return false;
}

bool hats_probe_continues(hats_probe *probe, const hats_fingerprint *print) {
    return rungs_agree(print, &probe->print) &&
           hats_print_has_head(print, hats_buffer_bytes(&probe->head)) &&
           hats_print_has_tail(print, tail_at(probe, print->size));
}

bool hats_probe_is_start_of(hats_probe *probe, const hats_fingerprint *print) {
    if (!rungs_agree(print, &probe->print)) {
        return false;
    }
    hats_probe_measure(probe);
    return hats_print_starts_with(print, &probe->print);
}

static bool file_has(hats_probe *probe, int fd, uint64_t offset, hats_bytes bytes) {
    hats_contents other = {.fd = fd};
    const bool has = hats_bytes_equal(hats_contents_read(&other, offset, bytes.size), bytes);
    if (other.problem != 0) {
        probe->contents.problem = other.problem;
    }
    hats_contents_free(&other);
    return has;
}

bool hats_probe_head_is_in(hats_probe *probe, int fd) {
    return file_has(probe, fd, 0, hats_buffer_bytes(&probe->head));
}

bool hats_probe_is_in(hats_probe *probe, int fd) {
    /* Measuring lets streams be read, which may close the caller's descriptor. */
    const int own = hats_probe_head_is_in(probe, fd) ? dup(fd) : -2;
    if (own < 0) {
        probe->contents.problem = own == -1 ? errno : probe->contents.problem;
        return false;
    }
    hats_probe_measure(probe);
    const hats_bytes tail = {probe->tail, hats_print_tail_size(probe->print.size)};
    const bool is_in = file_has(probe, own, probe->print.size - tail.size, tail);
    (void)close(own);
    return is_in;
}

void hats_probe_give(hats_probe *probe, hats_stream *stream) {
    hats_stream_close(probe->follower, stream);
    stream->kept.home = probe->stamp;
    stream->kept.is_packed = probe->contents.is_packed;
    stream->kept.checked_change = probe->stamp.changed;
    stream->stop_at = 0;
    if (!stream->kept.is_finished) {
        hats_stream_adopt(probe->follower, stream, probe->contents.fd);
        probe->contents.fd = -1;
    }
}
