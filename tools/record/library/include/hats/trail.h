/* libhats-producer: record a program's messages in a trail.
 *
 *     hats_producer_error error;
 *     hats_producer_trail *trail = hats_producer_trail_open("trail", NULL, &error);
 *     hats_producer_trail_add(trail, "orders", message, size, &error);
 *     hats_producer_trail_wait(trail, -1, &error);
 *     hats_producer_trail_close(trail, &error);
 *
 * A call that fails returns NULL or false and fills `error`, which must not be NULL. Any number of
 * threads may add, wait and finish at once. The trail has a thread of its own, which does all the
 * writing and signing, and takes no signals.
 *
 * In the child of a fork, adding and waiting fail, and finishing and closing do nothing. So a
 * program that becomes a daemon opens its trail afterwards. */
#ifndef HATS_TRAIL_H
#define HATS_TRAIL_H

#include <hats/producer.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    HATS_PRODUCER_TRAIL_MAX_SOURCE = 4096,
    HATS_PRODUCER_TRAIL_MAX_MESSAGE = 256 * 1024 * 1024 - 1
};

enum {
    /* When the disk takes nothing and some megabytes are waiting, adding fails and does not block.
     */
    HATS_PRODUCER_TRAIL_FAIL_WHEN_FULL = 1,

    /* If SIGTERM would end the process, it first seals every open trail, for ten seconds at most.
     * Adding blocks meanwhile. A handler of your own, set before or after, takes the place of this.
     * The library must then stay loaded. */
    HATS_PRODUCER_TRAIL_SEAL_ON_SIGTERM = 2
};

enum {
    /* The `kind` of an error that means only that the disk is behind: a wait ran out of time, or
     * adding failed and did not block. The same call may succeed later. */
    HATS_PRODUCER_TRAIL_NOT_YET = 5
};

/* Start from zeros, and set `size`. Give `public_key_path` or `key_path`, and not both. */
typedef struct hats_producer_trail_plan {
    uint32_t size;
    const char *name;            /* what people call the trail, such as the host's name */
    const char *tenant;          /* whose logs they are; NULL for the name */
    const char *public_key_path; /* makes a key, and writes its public half to this new file */
    const char *key_path;        /* signs with this key from `hats keygen`, which stays there */
    const char *passphrase;      /* encrypts the new key, or unlocks the given one; may be NULL */
} hats_producer_trail_plan;

/* Makes a trail in a new or empty directory, as `hats trail init` does. A failure leaves nothing
 * behind. */
HATS_PRODUCER_CHECKED bool hats_producer_trail_create(const char *directory,
                                                      const hats_producer_trail_plan *plan,
                                                      hats_producer_error *error);

/* Start from zeros, and set `size`. Only `key` and `context` must outlive the call that opens. */
typedef struct hats_producer_trail_options {
    uint32_t size;
    uint32_t flags;
    int64_t segment_ms;         /* segments close at its multiples; 0 for an hour; at most a day */
    const hats_secret_key *key; /* the trail's key; NULL to load it from where the trail says */
    const char *passphrase;     /* for loading it, if it is encrypted */

    /* Told when an alarm is raised or cleared; may be NULL. It runs on the trail's thread, and must
     * not call the functions below. */
    void (*note)(void *context, const char *text);
    void *context;
} hats_producer_trail_options;

typedef struct hats_producer_trail hats_producer_trail;

/* Seals what a crash left open, and starts a segment. It fails at once if the trail is open
 * elsewhere, in this process or another. `options` may be NULL. */
HATS_PRODUCER_CHECKED hats_producer_trail *
hats_producer_trail_open(const char *directory, const hats_producer_trail_options *options,
                         hats_producer_error *error);

/* Copies a message of any bytes. It becomes one line of `source` with one LF added, even if it
 * holds LFs itself. `source` is a name of your choice, and is not empty. Within a second the
 * message is durable; a crash before then loses all of it or none. One thread's messages keep their
 * order.
 *
 * It blocks only while some megabytes are waiting to be written. If it fails, nothing was added. */
HATS_PRODUCER_CHECKED bool hats_producer_trail_add(hats_producer_trail *trail, const char *source,
                                                   const void *message, size_t size,
                                                   hats_producer_error *error);

/* Waits until every message that was added before this call is durable. That takes a sync of the
 * disk, which threads share, and no signature. After `timeout_ms`, unless that is negative, it
 * fails; the messages are then still on their way, so do not add them again. */
HATS_PRODUCER_CHECKED bool hats_producer_trail_wait(hats_producer_trail *trail, int32_t timeout_ms,
                                                    hats_producer_error *error);

/* Seals all that was added, and lets the trail be opened again. If the disk is full it fails, and
 * only what was durable is kept. Other threads may still be adding: each message is either among
 * those to be sealed, or refused. Calling it again gives the same answer. */
HATS_PRODUCER_CHECKED bool hats_producer_trail_finish(hats_producer_trail *trail,
                                                      hats_producer_error *error);

/* Finishes the trail, and frees it whatever it returns. No other call may be under way. Accepts
 * NULL. */
HATS_PRODUCER_CHECKED bool hats_producer_trail_close(hats_producer_trail *trail,
                                                     hats_producer_error *error);

#ifdef __cplusplus
}
#endif

#endif
