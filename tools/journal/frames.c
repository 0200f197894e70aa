#include "frames.h"

#include "base/file.h"
#include "envelope.h"

#include <inttypes.h>

enum {
    /* A signature ends each frame, and its second half is all zero once in 2^252 times. */
    ZEROS_LEAST = 32,
    TORN_MOST = 4 * HATS_ENVELOPE_MOST,
};

static bool read_exactly(const hats_journal_file *file, uint64_t offset, void *out, size_t size,
                         hats_error *error) {
    size_t got;
    return hats_fd_read_at(file->fd, file->path, offset, out, size, &got, error) &&
           (got == size || hats_fail(error, "the file ends within it"));
}

bool hats_frames_check_header(const hats_journal_file *file, hats_error *error) {
    uint8_t header[HATS_JOURNAL_HEADER_SIZE];
    hats_bytes found = {header, 0};
    if (!hats_fd_read_at(file->fd, file->path, 0, header, sizeof header, &found.size, error)) {
        return false;
    }
    if (hats_bytes_is(found, HATS_JOURNAL_HEADER)) {
        return true;
    }
    if (hats_bytes_is(found, "hats-journal v1\r")) {
        return hats_fail(error, "%s: its line ends were converted; copy it again as a binary file",
                         file->path);
    }
    if (hats_bytes_start_with(found, "hats-journal v")) {
        return hats_fail(error,
                         "%s: its header (offset 0) is damaged, or its format is newer than "
                         "version 1 and needs a later release of hats",
                         file->path);
    }
    return hats_fail(error, "%s: not a hats journal, or its header (offset 0) is damaged",
                     file->path);
}

void hats_frames_append(hats_buffer *out, hats_bytes envelope) {
    uint8_t head[HATS_FRAME_HEAD_SIZE];
    hats_store_be(head, envelope.size, 4);
    hats_store_be(head + 4, ~(uint64_t)envelope.size, 4);
    hats_buffer_append(out, head, sizeof head);
    hats_buffer_append(out, envelope.data, envelope.size);
}

static bool parse_head(const uint8_t head[HATS_FRAME_HEAD_SIZE], size_t *size) {
    *size = (size_t)hats_load_be(head, 4);
    return (*size ^ hats_load_be(head + 4, 4)) == UINT32_MAX && *size > ZEROS_LEAST &&
           *size <= HATS_ENVELOPE_MOST;
}

bool hats_frames_measure(const hats_journal_file *file, uint64_t offset, size_t *size,
                         hats_error *error) {
    uint8_t head[HATS_FRAME_HEAD_SIZE];
    return read_exactly(file, offset, head, sizeof head, error) &&
           (parse_head(head, size) || hats_fail(error, "its length is damaged")) &&
           (offset + sizeof head + *size <= file->size ||
            hats_fail(error, "the file ends within it"));
}

bool hats_frames_read(const hats_journal_file *file, uint64_t *offset, hats_buffer *envelope,
                      hats_error *error) {
    size_t size;
    if (!hats_frames_measure(file, *offset, &size, error)) {
        return false;
    }
    hats_buffer_truncate(envelope, 0);
    uint8_t *room = hats_buffer_extend(envelope, size);
    if (room == NULL) {
        return hats_out_of_memory(error);
    }
    if (!read_exactly(file, *offset + HATS_FRAME_HEAD_SIZE, room, size, error)) {
        return false;
    }
    *offset += HATS_FRAME_HEAD_SIZE + size;
    return true;
}

bool hats_frames_end_in_zeros(const hats_journal_file *file, uint64_t end, bool *is_zeros,
                              hats_error *error) {
    static const uint8_t zeros[ZEROS_LEAST] = {0};
    uint8_t last[ZEROS_LEAST];
    if (!read_exactly(file, end - sizeof last, last, sizeof last, error)) {
        return false;
    }
    *is_zeros = memcmp(last, zeros, sizeof last) == 0;
    return true;
}

static size_t count_envelopes(hats_bytes rest) {
    size_t count = 0;
    for (const uint8_t *found;
         (found = memmem(rest.data, rest.size, hats_journal_envelope_start.data,
                         hats_journal_envelope_start.size)) != NULL;
         count++) {
        rest = (hats_bytes){found + 1, rest.size - (size_t)(found + 1 - rest.data)};
    }
    return count;
}

/* A crash leaves the start of one frame, or blocks that the write never reached. */
static bool looks_torn(hats_bytes tail) {
    size_t size;
    const bool has_head = tail.size >= HATS_FRAME_HEAD_SIZE && parse_head(tail.data, &size);
    return count_envelopes(tail) <= (has_head ? 1U : 0U);
}

bool hats_frames_tail_is_torn(const hats_journal_file *file, uint64_t offset, bool *is_torn,
                              hats_error *error) {
    *is_torn = false;
    if (file->size - offset > TORN_MOST) {
        return true;
    }
    hats_buffer tail = {0};
    const size_t size = (size_t)(file->size - offset);
    const bool ok = (hats_buffer_extend(&tail, size) != NULL || hats_out_of_memory(error)) &&
                    read_exactly(file, offset, tail.data, size, error);
    *is_torn = ok && looks_torn(hats_buffer_bytes(&tail));
    hats_buffer_free(&tail);
    return ok;
}

bool hats_frames_damage(const hats_journal_file *file, uint64_t seq, uint64_t offset,
                        hats_error *error) {
    if (error->is_fault) {
        return false;
    }
    const hats_error cause = *error;
    return hats_fail(error,
                     "%s: entry %" PRIu64 " at offset %" PRIu64 " is damaged: %s. Nothing is "
                     "appended to a damaged journal; restore the file from a copy",
                     file->path, seq, offset, cause.message);
}
