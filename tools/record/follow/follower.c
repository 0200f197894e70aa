#include "follower.h"

#include "steps.h"
#include "json/build.h"
#include "json/dump.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>
#include <zlib.h>

enum {
    /* For the writer, for walking a tree, and for examining files. */
    SPARE_DESCRIPTORS = 192,
    /* Of patterns in the event `watching`. A shell may have expanded one to thousands. */
    MAX_LISTED_BYTES = 64 * 1024,
};

static bool take_patterns(hats_follower *follower, hats_error *error) {
    follower->pattern_ends =
        calloc(follower->options.pattern_count + 1, sizeof *follower->pattern_ends);
    if (follower->pattern_ends == NULL) {
        return hats_out_of_memory(error);
    }
    json_t *listed = json_array();
    size_t listed_bytes = 0;
    json_int_t unlisted = 0;
    hats_buffer absolute = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < follower->options.pattern_count; i++) {
        const char *pattern = follower->options.patterns[i];
        hats_buffer_truncate(&absolute, 0);
        if (strcmp(pattern, "-") == 0) {
            follower->input.is_open = true;
            hats_buffer_append_text(&absolute, pattern);
        } else {
            follower->pattern_ends[i] =
                hats_patterns_add(&follower->patterns, pattern, &absolute, error);
            ok = follower->pattern_ends[i] != NULL;
            follower->patterns_sum += (uint32_t)crc32_z(0, absolute.data, absolute.size);
        }
        listed_bytes += absolute.size;
        if (listed_bytes <= MAX_LISTED_BYTES) {
            listed = hats_with_item(listed, hats_json_of_path(hats_buffer_text(&absolute)));
        } else {
            unlisted++;
        }
    }
    json_t *event = json_pack("{ss so}", "event", "watching", "patterns", listed);
    if (unlisted > 0) {
        event = hats_with_member(event, "more_patterns", json_integer(unlisted));
    }
    hats_json_append(&follower->watching, event, JSON_COMPACT | JSON_ENSURE_ASCII);
    json_decref(event);
    const bool has_memory = !absolute.failed && !follower->watching.failed;
    hats_buffer_free(&absolute);
    return ok && (has_memory || hats_out_of_memory(error));
}

/* A file that is held open can be read to its end wherever it is moved, so hold all we may. */
static size_t descriptor_budget(void) {
    struct rlimit limit = {0};
    (void)getrlimit(RLIMIT_NOFILE, &limit);
    if (setrlimit(RLIMIT_NOFILE, &(const struct rlimit){limit.rlim_max, limit.rlim_max}) == 0) {
        limit.rlim_cur = limit.rlim_max;
    }
    const rlim_t most = limit.rlim_cur;
    return (size_t)(most > 2 * SPARE_DESCRIPTORS ? most - SPARE_DESCRIPTORS : most / 4);
}

static bool take_signals(hats_follower *follower, hats_error *error) {
    /* The last four are ignored. Rotation scripts send the first. The others come of asking who has
     * a file open, of a note that nobody reads, and of a limit on the size of files, which is then
     * like a full disk. */
    static const int numbers[] = {SIGTERM, SIGINT, SIGHUP,  SIGUSR1,
                                  SIGUSR2, SIGIO,  SIGPIPE, SIGXFSZ};
    sigset_t set;
    (void)sigemptyset(&set);
    for (size_t i = 0; i < HATS_COUNT(numbers); i++) {
        (void)sigaddset(&set, numbers[i]);
    }
    (void)sigprocmask(SIG_BLOCK, &set, NULL);
    follower->signals = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
    return follower->signals >= 0 ||
           hats_fail(error, "cannot wait for signals: %s", strerror(errno));
}

hats_follower *hats_follower_new(const hats_follow_options *options, hats_error *error) {
    hats_follower *follower = calloc(1, sizeof *follower);
    if (follower == NULL) {
        (void)hats_out_of_memory(error);
        return NULL;
    }
    follower->options = *options;
    follower->next_id = 1;
    follower->signals = -1;
    follower->watches.fd = -1;
    follower->open_budget = descriptor_budget();
    if (!take_patterns(follower, error) || !take_signals(follower, error)) {
        hats_follower_free(follower);
        return NULL;
    }
    if (!options->is_once) {
        follower->watches.fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    }
    return follower;
}

hats_bytes hats_follower_watching(void *follower) {
    return hats_buffer_bytes(&((hats_follower *)follower)->watching);
}

/* Standard input comes first, and then the files from the newest to the oldest. */
hats_bytes hats_follower_next_followed(void *context, size_t *cursor) {
    const hats_follower *follower = context;
    if (follower->writer == NULL) {
        return (hats_bytes){NULL, 0}; /* the segment is one that an earlier recorder left */
    }
    if (*cursor == 0) {
        *cursor = 1;
        if (follower->input.is_open) {
            return hats_bytes_of("-");
        }
    }
    while (*cursor <= follower->stream_count) {
        const hats_stream *stream = follower->streams[follower->stream_count - (*cursor)++];
        if (stream->state == HATS_STREAM_PLACED && stream->kept.is_current &&
            stream->problem == 0) {
            return hats_bytes_of(stream->log->name);
        }
    }
    return (hats_bytes){NULL, 0};
}

void hats_follower_free(hats_follower *follower) {
    if (follower == NULL) {
        return;
    }
    hats_streams_free(follower);
    hats_watches_free(&follower->watches);
    hats_problems_free(&follower->problems);
    hats_patterns_free(&follower->patterns);
    free(follower->pattern_ends);
    hats_contents_free(&follower->plain);
    hats_buffer_free(&follower->input.held);
    hats_buffer_free(&follower->watching);
    hats_buffer_free(&follower->mark);
    if (follower->signals >= 0) {
        (void)close(follower->signals);
    }
    free(follower);
}
