/* Files that cannot or may not be read. Each survey finds them anew. One that two surveys in a row
 * have found gets an event, once, and keeps the alarm up for as long as it lasts: a file is often
 * unreadable for a moment between being made and being given its owner. */
#ifndef HATS_FOLLOW_PROBLEMS_H
#define HATS_FOLLOW_PROBLEMS_H

#include "stream.h"

typedef struct {
    char *path;
    int problem; /* as in safe_open.h */
    bool is_reported;
} hats_follow_problem;

typedef struct {
    hats_follow_problem *items;
    size_t count;
    size_t capacity;
} hats_problem_list;

typedef struct {
    hats_problem_list earlier; /* sorted */
    hats_problem_list latest;
} hats_problems;

/* During a survey. Absence and the trail's own directory are no problems. */
void hats_problems_add(hats_follower *follower, const char *path, int problem);

/* At any time. Surveys try the stream again until it is set to 0. */
void hats_stream_set_problem(hats_follower *follower, hats_stream *stream, int problem);

/* At the end of a survey. */
void hats_problems_report(hats_follower *follower);

void hats_problems_free(hats_problems *problems);

/* Tells the operator "PATH: WHAT: WHY". */
void hats_follow_note(const hats_follower *follower, const char *path, const char *what,
                      const char *why);

#endif
