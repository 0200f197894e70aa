/* The follower's marks: what it leaves with the writer for the next recorder. */
#ifndef HATS_FOLLOW_MARKS_H
#define HATS_FOLLOW_MARKS_H

#include "stream.h"

typedef struct {
    uint64_t id;
    hats_stream_record kept;
    hats_bytes source;
    hats_bytes path;
} hats_stream_mark;

/* The result points into `out`. Without a source it is the mark that forgets the stream. */
hats_writer_mark hats_stream_mark_write(const hats_stream_mark *mark, hats_buffer *out);

/* The result points into `stored`. */
HATS_MUST_USE bool hats_stream_mark_read(hats_writer_mark stored, hats_stream_mark *mark);

/* Says whether standard input's last entry is a piece. */
hats_writer_mark hats_input_mark(bool is_mid_line);

/* Sets up the streams, `since` and the input from the writer's marks. */
void hats_marks_load(hats_follower *follower);

#endif
