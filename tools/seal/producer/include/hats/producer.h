/* libhats-producer: seal log entries into a HATS bundle.
 *
 *     hats_producer_error error;
 *     hats_secret_key *key = hats_producer_key_open("acme.key", NULL, &error);
 *     hats_producer_options options = {.size = sizeof options, .key = key, .tenant = "acme"};
 *     hats_producer *producer = hats_producer_open("app.log.hats.json", &options, &error);
 *     hats_producer_add(producer, line, length, &error);
 *     hats_producer_seal(producer, NULL, &error);
 *     hats_producer_close(producer);
 *     hats_producer_key_close(key);
 *
 * A call that fails returns NULL or false and fills `error`, which must not be NULL. Nothing on
 * disk changes until hats_producer_seal, which puts the whole bundle in place at once; only if an
 * earlier producer was killed with its seed in place does opening put its bundle there too. Threads
 * may share a key; a producer is for one thread at a time. Structs carry their size, and only grow
 * at the end. Text is UTF-8. */
#ifndef HATS_PRODUCER_H
#define HATS_PRODUCER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HATS_PRODUCER_API __attribute__((visibility("default")))
#define HATS_PRODUCER_CHECKED HATS_PRODUCER_API __attribute__((warn_unused_result))

/* The exit codes of the commands. */
enum {
    HATS_PRODUCER_REJECTED =
        1,                   /* an earlier bundle, or the sealed part of the log, is not intact */
    HATS_PRODUCER_ERROR = 2, /* bad options or input, or a file that cannot be written */
    HATS_PRODUCER_FAULT = 4, /* the library's own failure, such as running out of memory */
};

/* The message may quote input, so escape it before showing it. */
typedef struct hats_producer_error {
    int32_t kind;
    char message[1024];
} hats_producer_error;

typedef struct hats_secret_key hats_secret_key;

/* Loads a file that `hats keygen` wrote. `passphrase` may be NULL if it is not encrypted. */
HATS_PRODUCER_CHECKED hats_secret_key *
hats_producer_key_open(const char *path, const char *passphrase, hats_producer_error *error);

/* Wipes the key. Accepts NULL. */
HATS_PRODUCER_API void hats_producer_key_close(hats_secret_key *key);

enum {
    /* Continue the bundle at the path, which must be intact and sealed by `key` or `previous_key`.
     * It stays locked until the producer is closed, and another producer waits for that. */
    HATS_PRODUCER_APPEND = 1,
    HATS_PRODUCER_REPLACE = 2,    /* a new bundle may take the place of an existing file */
    HATS_PRODUCER_PER_LINE = 4,   /* a node of 42 KB for each entry, instead of spans */
    HATS_PRODUCER_SALTED = 8,     /* salt the digests, and write the seed with mode 0600 */
    HATS_PRODUCER_FIXED_TIME = 16 /* use `time`, and not the clock */
};

typedef struct hats_producer_attribute {
    const char *name; /* 1 to 64 of a-z 0-9 _ . - and not starting with "log." */
    const char *value;
} hats_producer_attribute;

/* Start from zeros. Only `key` and `context` need to outlive hats_producer_open. */
typedef struct hats_producer_options {
    uint32_t size;
    uint32_t flags;
    const hats_secret_key *key;
    int64_t time;          /* milliseconds since the Unix epoch */
    uint32_t jobs;         /* threads that hash and sign; 0 for all cores */
    const char *seed_path; /* of a salted bundle; NULL for the bundle's path with ".seed" added */

    /* For a new bundle only. All but `tenant` may be NULL. */
    const char *tenant;
    const char *session; /* by default the bundle's id */
    const hats_producer_attribute *attributes;
    size_t attribute_count;
    const char *after;        /* the bundle before this one in a series, or its content hash */
    const char *action_field; /* with PER_LINE: a JSON Pointer, by default /action_type */
    const char *time_field;   /* with PER_LINE: by default /timestamp */
    const char *assumed_zone; /* with PER_LINE: the offset of times without one, such as +02:00 */

    /* For APPEND only: the key that sealed the bundle so far, as a key file or a key id. */
    const char *previous_key;

    /* Either may be NULL. They are called on the caller's thread. A note is something that the user
     * should know, and may quote input. Progress is in bytes of a log; `total` is 0 if unknown. */
    void (*note)(void *context, const char *text);
    void (*progress)(void *context, uint64_t done, uint64_t total);
    void *context;
} hats_producer_options;

typedef struct hats_producer hats_producer;

HATS_PRODUCER_CHECKED hats_producer *hats_producer_open(const char *path,
                                                        const hats_producer_options *options,
                                                        hats_producer_error *error);

/* Adds whole lines, as they stand in the log after those already sealed or added; the last needs no
 * LF. Any bytes will do. The library keeps only their digests, so writing and syncing the log is
 * up to you. With PER_LINE, a line that is dated in the future is refused.
 * After a failure of this call or of the two below, the producer can only be closed. */
HATS_PRODUCER_CHECKED bool hats_producer_add(hats_producer *producer, const void *lines,
                                             size_t size, hats_producer_error *error);

/* Adds a whole log, plain, gzip or zstd, read from where `fd` stands; it must be the first thing
 * added. When appending, the log must start with the entries that are sealed, and the rest is
 * added. A last line without LF is left out of a plain regular file, unless it is a JSON object or
 * `is_final` is set. A regular file is synced, and may grow meanwhile, but the call fails if it is
 * truncated or rewritten. `name` is for messages. The descriptor stays open. */
HATS_PRODUCER_CHECKED bool hats_producer_add_log(hats_producer *producer, int fd, const char *name,
                                                 bool is_final, hats_producer_error *error);

typedef struct hats_producer_summary {
    uint32_t size;   /* set it before the call */
    bool is_written; /* false if an append had nothing to add, and left the bundle alone */
    uint64_t nodes;
    uint64_t entries;
    uint64_t entries_added;
    uint64_t unfinished_line; /* the number of the line that was left out, or 0 */
    char bundle_id[37];
    char content_hash[65];
} hats_producer_summary;

/* Signs the seal, syncs the bundle and gives it its name. `summary` may be NULL. To add more later,
 * close the producer and open another with APPEND. */
HATS_PRODUCER_CHECKED bool hats_producer_seal(hats_producer *producer,
                                              hats_producer_summary *summary,
                                              hats_producer_error *error);

/* Discards whatever was not sealed. Accepts NULL. */
HATS_PRODUCER_API void hats_producer_close(hats_producer *producer);

#ifdef __cplusplus
}
#endif

#endif
