/* The journal file: a header, then each envelope in a frame that gives its length. */
#ifndef HATS_JOURNAL_FRAMES_H
#define HATS_JOURNAL_FRAMES_H

#include "base/buffer.h"
#include "base/error.h"

#define HATS_JOURNAL_HEADER "hats-journal v1\n"

enum {
    HATS_JOURNAL_HEADER_SIZE = sizeof HATS_JOURNAL_HEADER - 1,
    HATS_FRAME_HEAD_SIZE = 8,
    HATS_ENVELOPE_MOST = 16 * 1024 * 1024,
};

typedef struct {
    int fd;
    const char *path;
    uint64_t size;
} hats_journal_file;

HATS_MUST_USE bool hats_frames_check_header(const hats_journal_file *file, hats_error *error);
void hats_frames_append(hats_buffer *out, hats_bytes envelope);

/* The size of the envelope in the frame at `offset`. Fails unless all of it is in the file. */
HATS_MUST_USE bool hats_frames_measure(const hats_journal_file *file, uint64_t offset, size_t *size,
                                       hats_error *error);

/* Replaces the contents of `envelope`, and moves `*offset` to the next frame. */
HATS_MUST_USE bool hats_frames_read(const hats_journal_file *file, uint64_t *offset,
                                    hats_buffer *envelope, hats_error *error);

/* Whether the bytes from `offset`, where no whole frame starts, are what a crash leaves of a write.
 * No change to one byte of a whole frame makes it look so. */
HATS_MUST_USE bool hats_frames_tail_is_torn(const hats_journal_file *file, uint64_t offset,
                                            bool *is_torn, hats_error *error);

/* Whether the frame that ends at `end` was given its room but, from some point on, no bytes. */
HATS_MUST_USE bool hats_frames_end_in_zeros(const hats_journal_file *file, uint64_t end,
                                            bool *is_zeros, hats_error *error);

/* Turns what is wrong with an entry into a message about the journal. Always false. */
bool hats_frames_damage(const hats_journal_file *file, uint64_t seq, uint64_t offset,
                        hats_error *error);

#endif
