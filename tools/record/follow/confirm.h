/* Whether a stream's file still holds what was recorded from it. */
#ifndef HATS_FOLLOW_CONFIRM_H
#define HATS_FOLLOW_CONFIRM_H

#include "stream.h"

/* Reads a plain stream's tail and up to `most` bytes after it, and brings its `home` and
 * `seen_size` up to date. The bytes last until the next call. On false the stream is missing, or
 * has a problem. */
bool hats_confirm_and_read(hats_follower *follower, hats_stream *stream, size_t most,
                           hats_bytes *bytes);

bool hats_confirm(hats_follower *follower, hats_stream *stream);

/* Records that its file holds something else, and makes it missing. */
void hats_stream_overwritten(hats_follower *follower, hats_stream *stream, const char *event);

#endif
