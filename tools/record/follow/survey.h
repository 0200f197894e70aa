/* A survey lists the files, finds each stream among them by its inode, has the files that are left
 * examined, and then draws its conclusions about the streams that are still missing. */
#ifndef HATS_FOLLOW_SURVEY_H
#define HATS_FOLLOW_SURVEY_H

#include "stream.h"

/* It also sets the time of the next. */
void hats_survey(hats_follower *follower);

/* Says that the stream is in this file, and records it if that is news. */
void hats_stream_place(hats_follower *follower, hats_stream *stream, const char *path,
                       bool is_news);

#endif
