/* The streams that have no file, indexed by name, so that a stranger is compared only with those
 * that it could be a rotated form of. Two logs can have the same bytes. */
#ifndef HATS_FOLLOW_SEEKERS_H
#define HATS_FOLLOW_SEEKERS_H

#include "stream.h"

typedef struct {
    uint32_t key;
    hats_stream *stream;
} hats_seeker;

/* Starts as {0}. */
typedef struct {
    hats_seeker *items;
    size_t count;
    size_t capacity;
} hats_seekers;

void hats_seekers_make(hats_follower *follower, hats_seekers *all);

/* Sets `kin` to those that `path` may belong to and that still have no file, the likeliest first.
 */
void hats_seekers_select(hats_follower *follower, const hats_seekers *all, const char *path,
                         hats_seekers *kin);

/* Leaves in `kin` only those that can have become `path` although that name is one of `source`'s.
 */
void hats_seekers_narrow(hats_seekers *kin, const char *path, const char *source);

#endif
