/* The directory .recorder of a trail: its files, who may own it, and its lock. */
#ifndef HATS_RECORD_HOME_H
#define HATS_RECORD_HOME_H

#include "base/error.h"
#include "trail/identity.h"

#include <limits.h>

#define HATS_TEMPORARY_NAMES ".hats-*.tmp" /* see base/file.h */

#define HATS_HOME_LOCK "lock"
#define HATS_HOME_STATE "state"
#define HATS_HOME_CHUNKS "chunks"
#define HATS_HOME_HEADS "heads"
#define HATS_HOME_LOG_KEY "log.key"
#define HATS_HOME_RECORDER_STATUS "recorder.status"
#define HATS_HOME_ANCHOR_STATUS "anchor.status"
#define HATS_HOME_ANCHOR_LOCK "anchor.lock"
#define HATS_HOME_ANCHORS "anchors.json"

/* For use within one expression: hats_home_file(directory, HATS_HOME_STATE).text. What is too long
 * for a path stays too long, so that using it fails. */
typedef struct {
    char text[PATH_MAX + 1];
} hats_home_path;

hats_home_path hats_home_file(const char *directory, const char *name);
hats_home_path hats_trail_path(const char *directory, const char *name);
hats_home_path hats_segment_path(const char *directory, uint64_t number);
hats_home_path hats_key_path(const char *directory, const hats_trail_identity *identity);

/* Refuses a file or directory that another user owns or can write to. */
HATS_MUST_USE bool hats_check_is_ours(const char *path, hats_error *error);

/* As hats_trail_identity_read, but it says so if the directory is a copy with only segments. */
HATS_MUST_USE bool hats_home_read_identity(const char *directory, hats_trail_identity *identity,
                                           hats_error *error);

/* Reads a trail's identity for a process that will change the trail. So it checks the same of the
 * trail, its .recorder and the files that a writer believes. */
HATS_MUST_USE bool hats_home_identify(const char *directory, hats_trail_identity *identity,
                                      hats_error *error);

/* Fails at once if another writer has the trail. On false `*fd` is -1. */
HATS_MUST_USE bool hats_home_lock(const char *directory, int *fd, hats_error *error);

/* Unlike closing `*fd`, this works while a child process has a copy of it. Accepts -1. */
void hats_home_unlock(int *fd);

/* Only asks, so that it never keeps a writer from starting. */
HATS_MUST_USE bool hats_home_is_locked(const char *directory, bool *is_locked, hats_error *error);

/* The numbers of the segments that are present lie from `begin` up to `end`. */
typedef struct {
    uint64_t begin;
    uint64_t end;
    uint64_t count;
} hats_segment_span;

HATS_MUST_USE bool hats_find_segments(const char *directory, hats_segment_span *span,
                                      hats_error *error);

/* A crash can leave a segment, or part of one, under a temporary name. This removes such files of
 * the segments from `begin` up to `end`, so that no line has a second copy. */
bool hats_remove_partial_segments(const char *directory, uint64_t begin, uint64_t end,
                                  hats_error *error);

typedef struct {
    hats_segment_head head; /* points into `bytes` */
    uint8_t bytes[HATS_HEAD_REACH];
} hats_stored_head;

HATS_MUST_USE bool hats_read_head(const char *directory, uint64_t number, hats_stored_head *stored,
                                  hats_error *error);

/* Makes an empty private file in the place of whatever has that name, and never writes through a
 * link. Returns its descriptor, or -1 with errno set. */
HATS_MUST_USE int hats_create_afresh(const char *path);

/* Writes all of `bytes` at `offset`. On false, errno says why. */
HATS_MUST_USE bool hats_write_at(int fd, uint64_t offset, hats_bytes bytes);

/* Closes `*fd` unless it is -1, and makes it so. */
void hats_close_fd(int *fd);

#endif
