/* Writes a trail: takes entries, makes them durable, and seals them into segments on time.
 * One thread at a time may use a writer, and one writer at a time has a trail.
 *
 * It never stops for a full or failing disk. It keeps what it was given, raises an alarm and tries
 * again, and meanwhile hats_writer_has_room tells the caller to read no more. So a call fails only
 * for a fault, after which the writer can only be closed. */
#ifndef HATS_RECORD_WRITER_H
#define HATS_RECORD_WRITER_H

#include "base/error.h"
#include "keys/keys.h"

enum {
    HATS_WRITER_MAX_TEXT = 1024 * 1024, /* in one step */
    HATS_WRITER_MAX_MARK = 16 * 1024,   /* of a key, and of a value */
    HATS_WRITER_MAX_LINE = 256 * 1024 * 1024,
};

typedef struct hats_trail_writer hats_trail_writer;

typedef struct {
    /* The key that the trail's settings name, which outlives the writer; NULL to have it loaded. */
    const hats_secret_key *key;
    int64_t segment_ms; /* segments close at its multiples; 0 for an hour; at most a day */
    /* The event `watching` that starts each segment, as JSON. It lasts until the next call. */
    hats_bytes (*watching)(void *context);
    /* The name of a source that is being followed, at or after `*cursor`, which starts at 0 and
     * which it moves on; nothing past the last. A segment that closes declares these, so that a
     * verifier can tell a quiet source from one that nobody followed. It may be NULL. */
    hats_bytes (*next_followed)(void *context, size_t *cursor);
    /* Tells the operator that an alarm was raised or cleared. It may be NULL. */
    void (*note)(void *context, const char *text);
    void *context;
    hats_bytes passphrase; /* for the keys that the writer loads; it outlives the writer */
} hats_writer_options;

/* Takes the trail's lock, checks its owner and its state, and seals what a crash left open. It does
 * not call `watching` before the first step or tick. NULL on failure. */
HATS_MUST_USE hats_trail_writer *
hats_writer_open(const char *directory, const hats_writer_options *options, hats_error *error);

/* What the caller wants to find again, such as how far a file has been read. */
typedef struct {
    hats_bytes key;
    hats_bytes value; /* empty to forget the key */
} hats_writer_mark;

/* Visits the marks that the last writer left. They last until the visit returns. */
typedef bool hats_mark_visitor(void *context, hats_writer_mark mark, hats_error *error);
HATS_MUST_USE bool hats_writer_each_mark(const hats_trail_writer *writer, hats_mark_visitor *visit,
                                         void *context, hats_error *error);

/* Entries and marks that become durable together or not at all. Each member may be empty. They are
 * recorded in the order of the members, and the writer declares the source where it must. */
typedef struct {
    hats_bytes source; /* its name; only an event can do without */
    hats_bytes event;  /* one JSON object with a member `event` */
    hats_bytes loss;   /* the same */
    /* Split after each LF. What follows the last LF is a piece, or with `ends_line` a line. */
    hats_bytes text;
    bool ends_line;
    const hats_writer_mark *marks;
    size_t mark_count;
    /* `text` is one line whatever it holds, and may have HATS_WRITER_MAX_LINE bytes. */
    bool is_one_line;
} hats_writer_step;

/* Dates the step with the trail's time, and copies it. */
HATS_MUST_USE bool hats_writer_add(hats_trail_writer *writer, const hats_writer_step *step,
                                   hats_error *error);

/* False while the disk takes nothing and a few megabytes are waiting. */
bool hats_writer_has_room(const hats_trail_writer *writer);

/* Does what is due: makes steps durable at most a quarter of a second after they were added, closes
 * the segment, and tries again what failed. Call it again within `*wait_ms`, and after adding. */
HATS_MUST_USE bool hats_writer_tick(hats_trail_writer *writer, int32_t *wait_ms, hats_error *error);

/* Tries to make every step durable now. `*is_durable` is false if the disk would not take them. */
HATS_MUST_USE bool hats_writer_flush(hats_trail_writer *writer, bool *is_durable,
                                     hats_error *error);

/* Closes the segment now, and opens the next at the same time. */
HATS_MUST_USE bool hats_writer_seal(hats_trail_writer *writer, hats_error *error);

/* For `hats trail info`. An alarm stands until it is cleared with a NULL `message`. Each `name` is
 * one alarm, and raising it again only replaces its message. */
void hats_writer_alarm(hats_trail_writer *writer, const char *name, const char *message);
void hats_writer_set_behind(hats_trail_writer *writer, uint64_t bytes_unread);

/* Seals the open segment and opens none. It fails if the disk will not take it; what was durable is
 * then sealed by the next writer. Only hats_writer_free may follow. */
HATS_MUST_USE bool hats_writer_finish(hats_trail_writer *writer, hats_error *error);

/* Gives up the trail as a crash would, unless it was finished. Accepts NULL. */
void hats_writer_free(hats_trail_writer *writer);

/* For the child of a fork, which would otherwise keep the trail locked after its parent has died.
 * It is async-signal-safe, and no other call may follow. */
void hats_writer_disown(hats_trail_writer *writer);

#endif
