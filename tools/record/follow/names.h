/* What a file's name says about rotation. These take a path or a bare name, and look only at what
 * follows the last slash. A size is that of the start of `path` which remains. */
#ifndef HATS_FOLLOW_NAMES_H
#define HATS_FOLLOW_NAMES_H

#include "base/bytes.h"

#include <limits.h>

enum {
    HATS_MAX_GENERATION = 999
};

const char *hats_name_of(const char *path);

/* Without the ending of a compressed file, such as ".gz". */
size_t hats_name_unpacked_size(const char *path);

/* Without an ending that only rotation gives: a compressor's, after any dot and number or any date.
 * "db.1.2.gz" can come from "db", "db.1" or "db.1.2", so this gives the shortest that is over
 * `after`, or 0 when there are no more. */
size_t hats_name_next_base(const char *path, size_t after);

/* The shortest of those, or else the whole path. */
size_t hats_name_root_size(const char *path);

/* Names that this one may be a rotated form of, though it may as well be another log: "app.log" for
 * "app-2.log" and for "app.log.old". Start with `*cursor` at 0. False when there are no more. */
bool hats_name_next_guess(const char *path, size_t *cursor, char guess[PATH_MAX]);

/* Whether the root of `path` is `base` with a number or date before its extension, as in
 * "app.1.log" and "app-20261231.log". */
bool hats_name_is_numbered_within(const char *path, const char *base);

/* Whether `base_size` bytes are followed only by a dot and a number that is too high for a
 * generation and is no date, as in "trace.4711". */
bool hats_name_has_process_id(const char *path, size_t base_size);

/* 2 for "app.log.2.gz" or "app.2.log" as a form of `source` "app.log", in any directory, and then
 * `*stem_size` is the size before the number. 0 if it has no such number. */
uint32_t hats_name_generation(const char *path, const char *source, size_t *stem_size);

/* Whether a compressed file of this name and size can hold nothing. */
bool hats_name_is_of_empty_archive(const char *path, uint64_t size);

/* Whether two names differ only in their digits and in a compressor's ending. */
bool hats_names_have_one_shape(const char *path, const char *other);

/* Where a name stands among the generations of a log, from the oldest sort to the newest. */
typedef enum {
    HATS_NAME_OTHER,
    HATS_NAME_DATED,
    HATS_NAME_NUMBERED,
    HATS_NAME_CURRENT,
} hats_name_sort;

typedef struct {
    hats_name_sort sort;
    hats_bytes ending; /* the date or number */
} hats_name_age;

/* `base_size` is the whole path, or else from hats_name_next_base. The result points into `path`.
 */
hats_name_age hats_name_age_of(const char *path, size_t base_size);

/* Negative if `a` is the older, and 0 if the names do not tell. */
int hats_name_age_compare(hats_name_age a, hats_name_age b);

#endif
