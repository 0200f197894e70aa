/* Streams with something to read take turns, of at most a mebibyte each. */
#ifndef HATS_FOLLOW_READING_H
#define HATS_FOLLOW_READING_H

#include "stream.h"

enum {
    /* An unfinished line is held back this long, in case its end is about to come. */
    HATS_HOLD_MS = 250
};

void hats_reading_queue(hats_follower *follower, hats_stream *stream);

/* The same for a stream that is known to have more, which the source's newer streams wait for. */
void hats_reading_queue_backlog(hats_follower *follower, hats_stream *stream);

/* Queues what a plain stream was just seen to have gained, and takes the start of it at once: a
 * survey often comes between a copy and the truncation that would destroy those bytes. */
void hats_reading_take_seen(hats_follower *follower, hats_stream *stream);

/* Gives turns for a short while. True if more could be done at once. */
bool hats_reading_round(hats_follower *follower);

/* Lets the writer do what is due, and returns the milliseconds until it must be called again. */
int32_t hats_reading_tick(hats_follower *follower);

/* For a long job to call often, so that lines keep reaching the disk. Streams may go missing or
 * lose their descriptors, but a detached one keeps its own for as long as it is detached. */
void hats_reading_breathe(hats_follower *follower);

uint64_t hats_reading_bytes_behind(const hats_follower *follower);

#endif
