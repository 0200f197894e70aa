/* A Pebble directory of format major version 1, read through RocksDB and never written. */
#ifndef HATS_MATRIX_STORE_PEBBLE_H
#define HATS_MATRIX_STORE_PEBBLE_H

#include "pebble_log.h"
#include "source.h"

enum {
    HATS_PEBBLE_MAX_LOG = 1 << 30 /* bytes of the manifest, and of the live logs together */
};

typedef struct {
    char name[32];
    hats_pebble_end end;
} hats_pebble_file_state;

typedef struct {
    hats_pebble_file_state manifest;
    hats_pebble_file_state log; /* the newest; damage to any other is an error */
    uint64_t last_sequence;
} hats_pebble_survey;

/* Checks all that RocksDB would pass over in silence, giving an older or an empty store: the
 * format, missing files, and damaged logs. Messages name a file within the directory. */
HATS_MUST_USE bool hats_pebble_survey_files(const char *directory, hats_pebble_survey *survey,
                                            hats_error *error);

/* Surveys the directory and opens it. Needs hats_matrix_pebble. Close `source` whatever this
 * returns. */
HATS_MUST_USE bool hats_pebble_open(const char *directory, hats_pebble_survey *survey,
                                    hats_pair_source *source, hats_error *error);

/* True for the names of the files that make up a store. */
bool hats_pebble_is_store_file(const char *name);

#endif
