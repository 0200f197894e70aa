/* A look into a file that is no stream's, to compare it with those that are. */
#ifndef HATS_FOLLOW_PROBE_H
#define HATS_FOLLOW_PROBE_H

#include "listing.h"

/* It may not move. A failed read sets `contents.problem`, and then no answer can be relied on. */
typedef struct {
    hats_follower *follower;
    const hats_found *file;
    hats_file_stamp stamp;
    hats_contents contents;
    hats_buffer head;
    hats_fingerprint print; /* of the head alone, until it is measured */
    bool is_measured;
    uint8_t tail[HATS_PRINT_TAIL];
} hats_probe;

/* Opens the file, or returns the problem: ENOENT if another has taken its name. Close it anyway. */
HATS_MUST_USE int hats_probe_open(hats_probe *probe, hats_follower *follower,
                                  const hats_found *file);
void hats_probe_close(hats_probe *probe);

/* Reads the head. What follows needs it. A secret sets `contents.problem`. */
void hats_probe_read_head(hats_probe *probe);

/* Finds the size and the tail, for which a packed file has to be unpacked to its end. */
void hats_probe_measure(hats_probe *probe);

/* Whether it is packed, is cut short as far as has been seen, and is still being written. */
bool hats_probe_is_unfinished(const hats_probe *probe);

/* Whether it starts with all that `print` is of, or is the start of that. */
bool hats_probe_continues(hats_probe *probe, const hats_fingerprint *print);
bool hats_probe_is_start_of(hats_probe *probe, const hats_fingerprint *print);

/* Whether its head, or all of it, is the start of a plain file. */
bool hats_probe_head_is_in(hats_probe *probe, int fd);
bool hats_probe_is_in(hats_probe *probe, int fd);

/* Gives its descriptor to the stream, whose home it becomes. */
void hats_probe_give(hats_probe *probe, hats_stream *stream);

#endif
