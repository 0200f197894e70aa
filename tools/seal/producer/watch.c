#include "watch.h"

#include "base/file.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

enum {
    STRIDE = HATS_CHECKSUM_LANES * 8,
    READ_AT_ONCE = 64 * 1024,
    COARSEST_FILE_TIME = 2, /* seconds, on FAT */
};

/* Each step can be undone, so one changed word always changes the sum. Words are taken in this
 * machine's byte order, as the sum never leaves the process. */
static void add_strides(hats_checksum *sum, const uint8_t *data, size_t count) {
    uint64_t lanes[HATS_CHECKSUM_LANES];
    memcpy(lanes, sum->lanes, sizeof lanes);
    for (; count > 0; count--) {
        for (size_t i = 0; i < HATS_CHECKSUM_LANES; i++, data += 8) {
            uint64_t word;
            memcpy(&word, data, sizeof word);
            const uint64_t mixed = (lanes[i] ^ word) * UINT64_C(0x9e3779b97f4a7c15) + 1;
            lanes[i] = mixed ^ mixed >> 32;
        }
    }
    memcpy(sum->lanes, lanes, sizeof lanes);
}

/* The sum does not depend on the pieces in which the bytes come. */
static void add(hats_checksum *sum, const uint8_t *data, size_t size) {
    while (size > 0) {
        const size_t held = (size_t)(sum->size % STRIDE);
        size_t taken = size - size % STRIDE;
        if (held == 0 && taken > 0) {
            add_strides(sum, data, taken / STRIDE);
        } else {
            taken = size < STRIDE - held ? size : STRIDE - held;
            memcpy(sum->rest + held, data, taken);
            if (held + taken == STRIDE) {
                add_strides(sum, sum->rest, 1);
                memset(sum->rest, 0, STRIDE);
            }
        }
        sum->size += taken;
        data += taken;
        size -= taken;
    }
}

static bool read_on(void *context, uint8_t *out, size_t size, size_t *got, hats_error *error) {
    hats_watched_log *log = context;
    if (!hats_fd_read(log->start.fd, log->start.name, out, size, got, error)) {
        return false;
    }
    add(&log->read, out, *got);
    return true;
}

hats_source hats_watched_log_start(hats_watched_log *log, hats_file_position start,
                                   const struct stat *status) {
    *log =
        (hats_watched_log){.start = start,
                           .before = *status,
                           .was_just_written = status->st_ctime + COARSEST_FILE_TIME >= time(NULL)};
    return (hats_source){read_on, log};
}

/* A write moves the file's time, unless it comes within one tick of the write before. */
static bool is_untouched(const hats_watched_log *log) {
    struct stat now;
    return !log->was_just_written && fstat(log->start.fd, &now) == 0 &&
           now.st_size == log->before.st_size && now.st_ctime == log->before.st_ctime;
}

bool hats_watched_log_check(const hats_watched_log *log, hats_error *error) {
    if (is_untouched(log)) {
        return true;
    }
    uint8_t piece[READ_AT_ONCE];
    hats_checksum again = {0};
    for (size_t got = 1; got > 0 && again.size < log->read.size;) {
        const uint64_t left = log->read.size - again.size;
        if (!hats_fd_read_at(log->start.fd, log->start.name, log->start.offset + again.size, piece,
                             left < sizeof piece ? (size_t)left : sizeof piece, &got, error)) {
            return false;
        }
        add(&again, piece, got);
    }
    return memcmp(&again, &log->read, sizeof again) == 0 ||
           hats_fail(error,
                     "%s: the log was truncated or rewritten while it was being read, so nothing "
                     "was signed; try again, or seal the rotated copy",
                     log->start.name);
}

bool hats_watched_log_sync(const hats_watched_log *log, hats_error *error) {
    if (fsync(log->start.fd) == 0) {
        return true;
    }
    const bool has_nothing_to_sync = errno == EINVAL || errno == EROFS || errno == ENOTSUP;
    return has_nothing_to_sync || hats_fail(error, "%s: cannot sync it, so nothing was signed: %s",
                                            log->start.name, strerror(errno));
}
