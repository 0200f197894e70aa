/* Tells by content whether a file holds the bytes that were recorded, at a cost that does not grow
 * with the file. It covers the first mebibyte and the last 4 KiB.
 *
 * The sums are CRCs: they guard against accidents. Whoever could forge one can write the log. */
#ifndef HATS_FOLLOW_FINGERPRINT_H
#define HATS_FOLLOW_FINGERPRINT_H

#include "base/bytes.h"

enum {
    HATS_PRINT_RUNGS = 21,
    HATS_PRINT_HEAD = 1 << (HATS_PRINT_RUNGS - 1),
    HATS_PRINT_TAIL = 4096,
    HATS_PRINT_LINES = 16,
    HATS_PRINT_TEXTS = 8,
};

/* Starts as {0}. */
typedef struct {
    uint64_t size;
    uint32_t head;
    uint32_t tail;

    /* To know a shorter copy by. */
    uint32_t rungs[HATS_PRINT_RUNGS]; /* of the first 2^i bytes */
    uint32_t lines[HATS_PRINT_LINES]; /* of the tail's lines and where they end, the last first */
    uint64_t lines_from;              /* the earliest and latest of those ends, or 0 */
    uint64_t lines_to;

    /* To know an edited file by: of the last lines wherever they stand, or 0. */
    uint32_t texts[HATS_PRINT_TEXTS];
} hats_fingerprint;

static inline size_t hats_print_head_size(uint64_t size) {
    return size < HATS_PRINT_HEAD ? (size_t)size : HATS_PRINT_HEAD;
}

static inline size_t hats_print_tail_size(uint64_t size) {
    return size < HATS_PRINT_TAIL ? (size_t)size : HATS_PRINT_TAIL;
}

/* `bytes` is the tail so far, followed by what is new. */
void hats_print_extend(hats_fingerprint *print, hats_bytes bytes);

/* That of `size` bytes which start with `head` and end with `tail`. */
hats_fingerprint hats_print_of(hats_bytes head, hats_bytes tail, uint64_t size);

/* Whether `bytes` start with the head, or with the tail. */
bool hats_print_has_head(const hats_fingerprint *print, hats_bytes bytes);
bool hats_print_has_tail(const hats_fingerprint *print, hats_bytes bytes);

/* Whether `bytes` start with over half of the head. */
bool hats_print_has_most_of_head(const hats_fingerprint *print, hats_bytes bytes);

/* Whether at least half of the last lines are somewhere in `bytes`. */
bool hats_print_has_last_lines(const hats_fingerprint *print, hats_bytes bytes);

/* Whether `shorter` agrees with `print` as far as can be seen. That is at least its first half. */
bool hats_print_starts_with(const hats_fingerprint *print, const hats_fingerprint *shorter);

/* Whether that includes its last line. */
bool hats_print_reaches_back_to(const hats_fingerprint *print, const hats_fingerprint *shorter);

#endif
