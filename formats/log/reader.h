/* Reads a log, plain, gzip or zstd, as entries with their digests, in a few megabytes (and a zstd
 * file's window) whatever its lines' lengths. See docs/reference/log-format.md. Every error of the
 * reader's own names the log. */
#ifndef HATS_LOG_READER_H
#define HATS_LOG_READER_H

#include "base/source.h"
#include "log/digest.h"

typedef struct {
    hats_source source;
    const char *name; /* for messages; must outlive the reader */
    hats_cpu cpu;
    uint32_t jobs;       /* threads that hash; 0 counts as 1 */
    const uint8_t *seed; /* HATS_LOG_SEED_SIZE bytes, which are copied; NULL for plain digests */

    /* For a log that may still be written to: a last line without LF is left out, unless it is a
     * complete JSON object of at most HATS_LOG_MAX_KEPT bytes. Leave it false for a pipe or a log
     * that is final, and when checking. A compressed log is always whole, or else refused. */
    bool may_grow;

    /* If set, is given the bytes of each entry over HATS_LOG_MAX_KEPT, piece by piece, during the
     * call that returns that entry as the first of its chunk. `entry->size` counts the bytes before
     * the piece. Under `may_grow` the entry may then turn out to be left out. */
    bool (*long_entry)(void *context, const hats_log_entry *entry, hats_bytes piece,
                       hats_error *error);
    void *context;
} hats_log_options;

/* It lasts until the next call on its reader. Where chunks end depends on the log alone. */
typedef struct {
    const hats_log_entry *entries;
    const uint8_t *digests; /* HATS_HASH_SIZE bytes each, run together as in a span */
    size_t count;
} hats_log_chunk;

typedef struct {
    uint64_t entries;
    uint64_t lines;           /* empty ones too, but not an unfinished one */
    uint64_t source_bytes;    /* read so far, as stored; for progress */
    uint64_t unfinished_line; /* at the end: the number of the line that was left out, or 0 */
    bool has_only_crs;        /* it starts with lines that end in CR alone, and so run together */
} hats_log_totals;

/* A descriptor that is read from where it stands, so a pipe will do. */
typedef struct {
    int fd;
    const char *name;
} hats_log_file;

/* `file` must outlive the source. */
hats_source hats_log_source(hats_log_file *file);

typedef struct hats_log_reader hats_log_reader;

/* Reads the start of the log, and refuses UTF-16 and other kinds of compression by name. NULL on
 * failure. */
HATS_MUST_USE hats_log_reader *hats_log_open(const hats_log_options *options, hats_error *error);
void hats_log_close(hats_log_reader *reader);

/* The next entries, at most `most` (at least 1) of them; none only at the end. A caller that passes
 * what its span still lacks can hand the digests on as they are. Small requests cost no speed. */
HATS_MUST_USE bool hats_log_read(hats_log_reader *reader, size_t most, hats_log_chunk *chunk,
                                 hats_error *error);

/* The same for entries that are to be compared with `sealed`, the next digests of a bundle: at most
 * as many as those. Release 1.0 took a file from pzstd for a plain log, and sealed its stored
 * bytes. If the first digest shows that, the file is read as it was then. */
HATS_MUST_USE bool hats_log_read_against(hats_log_reader *reader, hats_bytes sealed,
                                         hats_log_chunk *chunk, hats_error *error);

/* What has been returned so far. */
hats_log_totals hats_log_totals_of(const hats_log_reader *reader);

/* Numbers, and so salts, what is not yet hashed as if the next entry to be returned were `number`.
 * For a checker that has lost step with the bundle. */
void hats_log_renumber(hats_log_reader *reader, uint64_t number);

#endif
