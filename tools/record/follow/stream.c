#include "follower.h"
#include "steps.h"

#include <search.h>
#include <stdlib.h>
#include <unistd.h>

/* A log starts with its name, so the address of a name serves as a key. */
static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

hats_log *hats_log_find(const hats_follower *follower, const char *name) {
    hats_log *const *found = tfind(&name, &follower->logs, compare_names);
    return found != NULL ? *found : NULL;
}

static hats_log *find_or_make_log(hats_follower *follower, const char *name) {
    hats_log *log = hats_log_find(follower, name);
    if (log != NULL) {
        return log;
    }
    log = malloc(sizeof *log);
    if (log == NULL) {
        return NULL;
    }
    *log = (hats_log){.name = strdup(name), .made_in = follower->survey_number};
    if (log->name == NULL || tsearch(log, &follower->logs, compare_names) == NULL) {
        free(log->name);
        free(log);
        return NULL;
    }
    return log;
}

hats_stream *hats_stream_new(hats_follower *follower, const char *source, const char *path) {
    hats_stream **grown = hats_grow(follower->streams, &follower->stream_capacity,
                                    follower->stream_count + 1, sizeof *grown);
    follower->streams = grown != NULL ? grown : follower->streams;
    hats_stream *stream = malloc(sizeof *stream);
    char *copy = strdup(path);
    const bool has_memory = grown != NULL && stream != NULL && copy != NULL;
    hats_log *log = has_memory ? find_or_make_log(follower, source) : NULL;
    if (!hats_follow_need(follower, log != NULL)) {
        free(stream);
        free(copy);
        return NULL;
    }
    *stream = (hats_stream){
        .id = follower->next_id++,
        .log = log,
        .path = copy,
        .state = HATS_STREAM_MISSING,
        .fd = -1,
        .watch = HATS_WATCH_NOT_TRIED,
        .left_at = INT64_MAX,
    };
    hats_stream **end = &log->first;
    while (*end != NULL) {
        end = &(*end)->next_in_log;
    }
    *end = stream;
    grown[follower->stream_count++] = stream;
    return stream;
}

void hats_stream_set_path(hats_follower *follower, hats_stream *stream, const char *path) {
    char *copy = strdup(path);
    if (hats_follow_need(follower, copy != NULL)) {
        free(stream->path);
        stream->path = copy;
    }
}

static void close_descriptor(hats_follower *follower, hats_stream *stream) {
    hats_stream_stop_unpacking(follower, stream);
    if (stream->fd >= 0) {
        (void)close(stream->fd);
        stream->fd = -1;
        follower->open_count--;
    }
}

static void spare_a_descriptor(hats_follower *follower) {
    for (size_t tried = 0; tried < follower->stream_count; tried++) {
        follower->next_to_close = (follower->next_to_close + 1) % follower->stream_count;
        hats_stream *other = follower->streams[follower->next_to_close];
        if (other->fd >= 0 && other->state == HATS_STREAM_PLACED && other->unpacking == NULL) {
            close_descriptor(follower, other);
            return;
        }
    }
}

void hats_stream_adopt(hats_follower *follower, hats_stream *stream, int fd) {
    if (follower->open_count >= follower->open_budget) {
        spare_a_descriptor(follower);
    }
    stream->fd = fd;
    follower->open_count++;
    if (stream->watch < 0) {
        hats_watch_stream(follower, stream);
    }
}

bool hats_stream_open(hats_follower *follower, hats_stream *stream) {
    if (stream->fd >= 0) {
        return true;
    }
    hats_file_stamp stamp;
    int fd = -1;
    const int problem = hats_safe_open(&follower->trail, stream->path, &stamp, &fd);
    if (problem == 0 && hats_stamps_are_one_inode(&stamp, &stream->kept.home)) {
        hats_stream_adopt(follower, stream, fd);
        return true;
    }
    if (problem == 0) {
        (void)close(fd);
    }
    if (problem == 0 || hats_problem_is_absence(problem)) {
        hats_stream_lose(follower, stream);
    } else {
        hats_stream_set_problem(follower, stream, problem);
    }
    return false;
}

uint64_t hats_stream_copied_size(const hats_stream *stream) {
    uint64_t size = 0;
    for (const hats_stream *other = stream->log->first; other != NULL; other = other->next_in_log) {
        if (other->kept.original == stream->id && other->state == HATS_STREAM_PLACED &&
            other->kept.print.size > size) {
            size = other->kept.print.size;
        }
    }
    return size;
}

void hats_stream_stop_unpacking(hats_follower *follower, hats_stream *stream) {
    if (stream->unpacking != NULL) {
        hats_contents_free(stream->unpacking);
        free(stream->unpacking);
        stream->unpacking = NULL;
        follower->unpacking_count--;
    }
}

void hats_stream_close(hats_follower *follower, hats_stream *stream) {
    hats_unwatch_stream(follower, stream);
    close_descriptor(follower, stream);
}

void hats_stream_lose(hats_follower *follower, hats_stream *stream) {
    hats_stream_close(follower, stream);
    stream->state = HATS_STREAM_MISSING;
    stream->misses = 0;
    stream->problem = 0;
    stream->has_newer_generation = false;
    stream->has_successor = false;
    hats_follow_want_survey(follower, HATS_SURVEY_SOON_MS);
}

void hats_stream_forget(hats_follower *follower, hats_stream *stream) {
    if (stream->kept.is_mid_line) {
        hats_step_cut_line(follower, stream);
    }
    hats_stream_close(follower, stream);
    stream->state = HATS_STREAM_GONE;
    stream->is_forgotten = true;
    hats_step_save(follower, stream);
}

static void free_stream(hats_follower *follower, hats_stream *stream) {
    hats_log *log = stream->log;
    hats_stream **link = &log->first;
    while (*link != stream) {
        link = &(*link)->next_in_log;
    }
    *link = stream->next_in_log;
    if (log->first == NULL) {
        (void)tdelete(log, &follower->logs, compare_names);
        free(log->name);
        free(log);
    }
    hats_stream_close(follower, stream);
    free(stream->path);
    free(stream);
}

void hats_streams_sweep(hats_follower *follower) {
    size_t kept = 0;
    for (size_t i = 0; i < follower->stream_count; i++) {
        hats_stream *stream = follower->streams[i];
        if (stream->is_forgotten && !stream->is_queued) {
            free_stream(follower, stream);
        } else {
            follower->streams[kept++] = stream;
        }
    }
    follower->stream_count = kept;
}

void hats_streams_free(hats_follower *follower) {
    for (size_t i = 0; i < follower->stream_count; i++) {
        free_stream(follower, follower->streams[i]);
    }
    free(follower->streams);
}
