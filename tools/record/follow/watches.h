/* inotify. It only says when to look: what a file holds is always found out by looking, so a lost
 * notice or a watch on the wrong file delays a line until the next survey and does no more. */
#ifndef HATS_FOLLOW_WATCHES_H
#define HATS_FOLLOW_WATCHES_H

#include "stream.h"

typedef struct {
    int watch;
    char *path;
} hats_directory_watch;

typedef struct {
    hats_directory_watch *items;
    size_t count;
    size_t capacity;
} hats_directory_watches;

typedef struct {
    int fd;                             /* or -1 */
    void *streams;                      /* a tsearch tree, by watch */
    hats_directory_watches directories; /* sorted, as of the last survey */
    hats_directory_watches latest;
    bool is_lacking; /* this survey met something that gives no notice, so surveys must be frequent
                      */
} hats_watches;

void hats_watch_stream(hats_follower *follower, hats_stream *stream);
void hats_unwatch_stream(hats_follower *follower, hats_stream *stream);

/* During a survey: a directory that it is about to read, and a file that is no stream yet. */
void hats_watch_directory(hats_follower *follower, int fd, const char *path);
void hats_watch_stranger(hats_follower *follower, int fd);

/* At the end of a survey: drops the watches of directories that it did not come to. */
void hats_watches_renew(hats_watches *watches);

/* Queues the streams that were written to, and asks for a survey if anything else has changed. */
void hats_watches_read(hats_follower *follower);

/* After the streams'. */
void hats_watches_free(hats_watches *watches);

typedef struct {
    char text[32];
} hats_descriptor_link;

/* The link in /proc that leads to an open file. */
hats_descriptor_link hats_link_to_descriptor(int fd);

#endif
