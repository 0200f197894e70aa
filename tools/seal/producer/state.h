/* A producer, as the files of this library share it. */
#ifndef HATS_SEAL_PRODUCER_STATE_H
#define HATS_SEAL_PRODUCER_STATE_H

#include "base/arena.h"
#include "chain.h"
#include "log/derive.h"
#include "log/reader.h"
#include "output.h"

#include <hats/producer.h>

/* Entries whose action or time was not their own, for one reason. */
typedef struct {
    uint64_t count;
    uint64_t first_line;
} hats_fallback_tally;

struct hats_producer {
    hats_producer_options options; /* its text and attributes last only while it is opened */
    hats_arena arena;
    const char *path;
    const char *seed_path;
    hats_cpu cpu;
    bool is_finished; /* by a seal or a failure */
    bool is_rejected;

    int old_fd; /* the locked file that will be replaced, or -1 */
    bool is_rotation;
    uint64_t old_nodes;
    uint64_t old_entries;
    uint64_t dropped_members; /* of the old bundle, which no hash covered */

    hats_bundle_header header;
    bool is_salted;
    uint8_t seed[HATS_LOG_SEED_SIZE];
    hats_log_deriver *deriver; /* NULL unless there is a node for each entry */
    hats_new_file output;
    hats_chain_writer chain;
    hats_buffer span; /* digests that are in no node yet */

    bool awaits_date;       /* a new bundle with a node for each entry, none of which had a time */
    hats_buffer undated;    /* those entries: each a digest, and an action with its NUL */
    uint64_t dated_by_line; /* the line whose time became created_at, or 0 */

    const char *log_name; /* for messages */
    uint64_t entries_taken;
    uint64_t bytes_taken;
    bool has_warned_of_binary;
    bool has_input;
    bool has_warned_of_size;
    uint64_t lines_added; /* by hats_producer_add, empty ones too */
    uint64_t unfinished_line;
    hats_fallback_tally action_fallbacks[HATS_LOG_FALLBACK_COUNT];
    hats_fallback_tally time_fallbacks[HATS_LOG_FALLBACK_COUNT];
};

static inline bool hats_producer_has(const hats_producer *producer, uint32_t flag) {
    return (producer->options.flags & flag) != 0;
}

/* notes.c */
HATS_PRINTF(2, 3) void hats_producer_note(const hats_producer *producer, const char *format, ...);
void hats_producer_note_waiting(void *producer);
void hats_producer_note_size(hats_producer *producer, uint64_t nodes, bool is_final_count);
void hats_producer_note_binary(hats_producer *producer, uint64_t line, hats_bytes text);
void hats_producer_note_outcome(const hats_producer *producer);

/* create.c and resume.c: each leaves the header set and written, and the chain ready for more. */
HATS_MUST_USE bool hats_producer_create(hats_producer *producer, hats_error *error);
HATS_MUST_USE bool hats_producer_resume(hats_producer *producer, hats_error *error);

/* header.c: the header of a new bundle. `previous` is a content hash in hex, or NULL. */
HATS_MUST_USE bool hats_producer_make_header(hats_producer *producer, const char *previous,
                                             hats_error *error);

/* start.c */
int64_t hats_producer_now(const hats_producer *producer);

/* Completes an earlier run that was killed between putting the seed and the bundle in place. */
HATS_MUST_USE bool hats_producer_recover(const hats_producer *producer, hats_error *error);

/* Takes from the header how entries are hashed and described, opens the output, and writes the
 * header to it. */
HATS_MUST_USE bool hats_producer_start(hats_producer *producer, hats_error *error);

/* entries.c */
HATS_MUST_USE bool hats_producer_take(hats_producer *producer, const hats_log_chunk *chunk,
                                      hats_error *error);
HATS_MUST_USE bool hats_producer_take_lines(hats_producer *producer, hats_bytes lines,
                                            hats_error *error);
HATS_MUST_USE bool hats_producer_end_span(hats_producer *producer, hats_error *error);

/* per_line.c */
HATS_MUST_USE bool hats_producer_take_as_node(hats_producer *producer, const hats_log_entry *entry,
                                              const uint8_t *digest, hats_error *error);

/* Looks at a new entry ahead of its turn, to refuse it or date the bundle before any signing. */
HATS_MUST_USE bool hats_producer_foresee(hats_producer *producer, const hats_log_entry *entry,
                                         hats_error *error);

/* Keeps created_at as it is now, and makes nodes of the entries that waited. */
HATS_MUST_USE bool hats_producer_settle_date(hats_producer *producer, hats_error *error);

/* log.c */
HATS_MUST_USE bool hats_producer_take_log(hats_producer *producer, int fd, const char *name,
                                          bool is_final, hats_error *error);

#endif
