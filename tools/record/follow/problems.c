#include "problems.h"

#include "follower.h"
#include "steps.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MESSAGE_SIZE = PATH_MAX + 512
};

void hats_follow_note(const hats_follower *follower, const char *path, const char *what,
                      const char *why) {
    char text[MESSAGE_SIZE];
    (void)snprintf(text, sizeof text, "%s: %s: %s", path, what, why);
    follower->options.note(text);
}

static const char *reason_for(int problem) {
    switch (problem) {
    case HATS_PROBLEM_FOREIGN_LINK:
        return "the path goes through a link that another user owns";
    case HATS_PROBLEM_SPECIAL_FILE:
        return "it is not a regular file";
    case HATS_PROBLEM_COMPRESSION:
        return "it is compressed with something other than gzip and zstd";
    case HATS_PROBLEM_SECRET:
        return "it holds a secret key or a passphrase";
    default:
        return strerror(problem);
    }
}

/* The others are no logs, or are old ones that a wide pattern has caught. */
static bool deserves_alarm(int problem) {
    return problem > 0 || problem == HATS_PROBLEM_FOREIGN_LINK;
}

void hats_problems_add(hats_follower *follower, const char *path, int problem) {
    if (problem == 0 || problem == HATS_PROBLEM_OWN_DIRECTORY || hats_problem_is_absence(problem)) {
        return;
    }
    hats_problem_list *list = &follower->problems.latest;
    hats_follow_problem *grown =
        hats_grow(list->items, &list->capacity, list->count + 1, sizeof *grown);
    list->items = grown != NULL ? grown : list->items;
    char *copy = grown != NULL ? strdup(path) : NULL;
    if (hats_follow_need(follower, copy != NULL)) {
        grown[list->count++] = (hats_follow_problem){.path = copy, .problem = problem};
    }
}

void hats_stream_set_problem(hats_follower *follower, hats_stream *stream, int problem) {
    if (problem != stream->problem) {
        hats_follow_want_survey(follower, HATS_SURVEY_LATER_MS);
    }
    stream->problem = problem;
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(((const hats_follow_problem *)a)->path, ((const hats_follow_problem *)b)->path);
}

static void empty(hats_problem_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].path);
    }
    free(list->items);
    *list = (hats_problem_list){0};
}

static void report(hats_follower *follower, hats_follow_problem *item) {
    const hats_problem_list *earlier = &follower->problems.earlier;
    const hats_follow_problem *before =
        earlier->count == 0
            ? NULL
            : bsearch(item, earlier->items, earlier->count, sizeof *item, compare_paths);
    if (before == NULL) {
        hats_follow_want_survey(follower, HATS_SURVEY_LATER_MS);
        return;
    }
    item->is_reported = true;
    if (!before->is_reported) {
        const char *reason = reason_for(item->problem);
        hats_step_remark(follower, item->problem > 0 ? "unreadable" : "refused", item->path,
                         reason);
        hats_follow_note(follower, item->path, "not recorded", reason);
    }
}

static void set_alarm(hats_follower *follower, const hats_problem_list *list) {
    const hats_follow_problem *first = NULL;
    size_t count = 0;
    for (size_t i = list->count; i-- > 0;) {
        if (list->items[i].is_reported && deserves_alarm(list->items[i].problem)) {
            first = &list->items[i];
            count++;
        }
    }
    char message[MESSAGE_SIZE];
    if (count == 1) {
        (void)snprintf(message, sizeof message, "%s is not being recorded: %s", first->path,
                       reason_for(first->problem));
    } else if (count > 1) {
        (void)snprintf(message, sizeof message, "%zu paths are not being recorded, such as %s: %s",
                       count, first->path, reason_for(first->problem));
    }
    hats_writer_alarm(follower->writer, "unreadable", count > 0 ? message : NULL);
}

static void sort_without_repeats(hats_problem_list *list) {
    if (list->count == 0) {
        return;
    }
    qsort(list->items, list->count, sizeof *list->items, compare_paths);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++) {
        if (compare_paths(&list->items[kept - 1], &list->items[i]) == 0) {
            free(list->items[i].path);
        } else {
            list->items[kept++] = list->items[i];
        }
    }
    list->count = kept;
}

void hats_problems_report(hats_follower *follower) {
    hats_problems *problems = &follower->problems;
    sort_without_repeats(&problems->latest);
    for (size_t i = 0; i < problems->latest.count; i++) {
        report(follower, &problems->latest.items[i]);
    }
    set_alarm(follower, &problems->latest);
    empty(&problems->earlier);
    problems->earlier = problems->latest;
    problems->latest = (hats_problem_list){0};
}

size_t hats_follower_unreadable_count(const hats_follower *follower) {
    const hats_problem_list *list = &follower->problems.earlier;
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        count += list->items[i].is_reported && list->items[i].problem > 0;
    }
    return count;
}

void hats_problems_free(hats_problems *problems) {
    empty(&problems->earlier);
    empty(&problems->latest);
}
