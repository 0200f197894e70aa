/* Standard input, which is the source "-". */
#ifndef HATS_FOLLOW_INPUT_H
#define HATS_FOLLOW_INPUT_H

#include "base/buffer.h"
#include "follow.h"

typedef struct {
    bool is_open; /* it was asked for, and has not ended */
    bool is_mid_line;
    hats_buffer held; /* the start of a line */
    int64_t holding_since;
} hats_input;

/* Ends a line that an earlier recorder's input left open. */
void hats_input_start(hats_follower *follower);

/* Records what can be had without waiting. True if there may be more. */
bool hats_input_read(hats_follower *follower);

/* Records what is held, when the recorder stops. */
void hats_input_flush(hats_follower *follower);

#endif
