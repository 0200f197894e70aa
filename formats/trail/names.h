/* The names of a trail's files. */
#ifndef HATS_TRAIL_NAMES_H
#define HATS_TRAIL_NAMES_H

#include "base/bytes.h"

#define HATS_SEGMENT_SUFFIX ".hats.zst"
#define HATS_CHECKPOINT_SUFFIX ".checkpoint"
#define HATS_STAMP_SUFFIX ".tsr"
#define HATS_ERASURE_SUFFIX ".erasure"
#define HATS_RECORDER_DIRECTORY ".recorder"

/* For use within one expression: hats_trail_file(42, HATS_SEGMENT_SUFFIX).text */
typedef struct {
    char text[40];
} hats_trail_file_name;

hats_trail_file_name hats_trail_file(uint64_t number, const char *suffix);

/* True if `name` is ten digits and then `suffix`. */
HATS_MUST_USE bool hats_trail_file_number(const char *name, const char *suffix, uint64_t *number);

#endif
