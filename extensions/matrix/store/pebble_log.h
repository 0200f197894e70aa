/* The framing and the records of Pebble's manifest and logs. */
#ifndef HATS_MATRIX_STORE_PEBBLE_LOG_H
#define HATS_MATRIX_STORE_PEBBLE_LOG_H

#include "base/buffer.h"
#include "base/error.h"

typedef enum {
    HATS_PEBBLE_WHOLE,
    HATS_PEBBLE_CUT,          /* it ends within a record */
    HATS_PEBBLE_BAD_CHECKSUM, /* in its last record: a write in progress, or damage */
} hats_pebble_ending;

typedef struct {
    hats_pebble_ending ending;
    size_t offset; /* where the whole records end */
} hats_pebble_end;

/* Sequence numbers, carried from one log to the next. Starts as {0}. */
typedef struct {
    bool has_any;
    uint64_t next;
} hats_pebble_sequence;

/* Checks every record of the log numbered `number`. Damage that records follow is an error. */
HATS_MUST_USE bool hats_pebble_check_log(hats_bytes file, uint64_t number,
                                         hats_pebble_sequence *sequence, hats_pebble_end *end,
                                         hats_error *error);

typedef struct {
    uint64_t number;
    uint64_t size;
    uint64_t order; /* of the edit; odd for an addition */
} hats_pebble_table;

typedef struct {
    uint64_t first_log;
    uint64_t last_sequence;
    hats_pebble_table *tables; /* the live ones, by number; the caller frees them */
    size_t count;
    size_t capacity;
} hats_pebble_manifest;

/* `manifest` starts as {0}. */
HATS_MUST_USE bool hats_pebble_read_manifest(hats_bytes file, hats_pebble_manifest *manifest,
                                             hats_pebble_end *end, hats_error *error);

typedef struct {
    uint32_t table[8][256];
} hats_crc32c;

void hats_crc32c_init(hats_crc32c *crc);

/* Pebble's masked checksum of `head` and `tail`. */
uint32_t hats_pebble_checksum(const hats_crc32c *crc, hats_bytes head, hats_bytes tail);

#endif
