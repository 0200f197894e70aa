/* Writes pairs, given in key order, as a Pebble directory like one that Matrix leaves: compressed
 * tables of a few megabytes, and a log that is half full of recent tree nodes. */
#ifndef HATS_BENCH_WRITE_PEBBLE_H
#define HATS_BENCH_WRITE_PEBBLE_H

#include "extensions/matrix/store/pebble_log.h"

#include <rocksdb/c.h>

/* Starts with the first two members set. It works in the current directory. */
typedef struct {
    uint64_t log_every; /* one in this many tree nodes is also written to the log */
    uint64_t tree_nodes;
    rocksdb_sstfilewriter_t *table;
    uint64_t tables;
    uint64_t pairs_in_table;
    hats_buffer first_key;
    hats_buffer last_key;
    hats_buffer edit;
    hats_buffer batch;
    uint64_t batched;
    uint64_t logged;
    hats_buffer log;
} pebble_writer;

bool write_pebble_pair(void *writer, hats_bytes key, hats_bytes value, hats_error *error);
HATS_MUST_USE bool write_pebble_finish(pebble_writer *writer, hats_error *error);

#endif
