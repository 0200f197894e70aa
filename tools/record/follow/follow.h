/* Follows files and standard input, and hands what they gain to a trail's writer.
 * docs/internals/following.md explains how it tells one file from another. */
#ifndef HATS_FOLLOW_FOLLOW_H
#define HATS_FOLLOW_FOLLOW_H

#include "../writer/writer.h"

typedef struct hats_follower hats_follower;

typedef struct {
    const char *trail;           /* its directory, which is never read */
    const char *const *patterns; /* "-" is standard input; they must outlive the follower */
    size_t pattern_count;
    const char *passphrase_file;    /* which is never recorded; it may be NULL */
    bool is_once;                   /* stop when what is there has been recorded */
    void (*note)(const char *text); /* tells the operator */
} hats_follow_options;

/* From here on SIGTERM, SIGINT, SIGHUP, SIGUSR1 and SIGUSR2 are blocked, and wait for
 * hats_follower_run. Call it before starting any thread, and unblock them in a child process. NULL
 * on failure. */
HATS_MUST_USE hats_follower *hats_follower_new(const hats_follow_options *options,
                                               hats_error *error);

/* The writer's `watching` and `next_followed`. Their context is the follower. */
hats_bytes hats_follower_watching(void *follower);
hats_bytes hats_follower_next_followed(void *context, size_t *cursor);

/* Records until it is told to stop or has nothing left to follow. The caller then finishes the
 * writer. It fails only for a fault, and never for what it reads. Call it once. */
HATS_MUST_USE bool hats_follower_run(hats_follower *follower, hats_trail_writer *writer,
                                     hats_error *error);

/* How many paths could not be read when it last looked. Each has had a note. */
size_t hats_follower_unreadable_count(const hats_follower *follower);

/* Accepts NULL. */
void hats_follower_free(hats_follower *follower);

#endif
