/* The streams of one source go into the trail oldest first, and never within each other's lines. */
#ifndef HATS_FOLLOW_ORDER_H
#define HATS_FOLLOW_ORDER_H

#include "stream.h"

/* Whether an older stream has something to record first, or is still being looked for. */
bool hats_order_must_wait(hats_stream *stream);

/* Whether the source is at the start of a line, or within one of this stream's. It gives another
 * stream some time to finish its line, and then cuts it. */
bool hats_order_take_line(hats_follower *follower, hats_stream *stream);

/* Whether nothing can be added to the stream any more, and another is waiting to follow it. */
bool hats_order_is_over(const hats_stream *stream);

#endif
