#include "heads.h"

#include "base/file.h"
#include "base/same_file.h"
#include "home.h"
#include "records.h"
#include "sealed_range.h"
#include "trail/identity.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    MAX_FILE = 1024 * 1024 * 1024
};

typedef struct {
    uint64_t begin;
    size_t offset; /* of its range in `bytes` */
} step;

/* The sound records of one file of heads. */
typedef struct {
    hats_buffer bytes;
    step *steps;
    size_t count;
    size_t capacity;
    hats_range tree;
} history;

struct hats_trail_heads {
    char *directory;
    int fd;
    history current;
    history previous;
    hats_range latest;
};

static void free_history(history *old) {
    hats_buffer_free(&old->bytes);
    free(old->steps);
    memset(old, 0, sizeof *old);
}

hats_trail_heads *hats_heads_open(const char *directory, hats_error *error) {
    hats_trail_heads *heads = calloc(1, sizeof *heads);
    if (heads == NULL || (heads->directory = strdup(directory)) == NULL) {
        free(heads);
        (void)hats_out_of_memory(error);
        return NULL;
    }
    heads->fd = -1;
    return heads;
}

/* Keeps the whole records from `offset` on. What follows them is still being written. */
static bool index_records(history *past, uint64_t offset, hats_error *error) {
    hats_bytes rest = {past->bytes.data + offset, past->bytes.size - (size_t)offset}, body;
    uint64_t next = offset;
    hats_range range;
    for (; hats_record_take(&rest, &next, &body); offset = next) {
        if (!hats_range_take(&body, &range) || range.begin != past->tree.end) {
            break;
        }
        step *steps = hats_grow(past->steps, &past->capacity, past->count + 1, sizeof *steps);
        if (steps == NULL) {
            return hats_out_of_memory(error);
        }
        past->steps = steps;
        steps[past->count++] = (step){range.begin, (size_t)offset + HATS_RECORD_PREFIX};
        hats_range_join(&past->tree, &range);
    }
    hats_buffer_truncate(&past->bytes, (size_t)offset);
    return true;
}

static bool read_more(hats_trail_heads *heads, const char *path, struct stat *status,
                      hats_error *error) {
    history *past = &heads->current;
    const size_t known = past->bytes.size;
    if (fstat(heads->fd, status) != 0) {
        return hats_cannot(error, path, "read");
    }
    if (status->st_size <= (off_t)known) {
        return true;
    }
    if (status->st_size > MAX_FILE) {
        return hats_fail_larger_than(error, path, MAX_FILE);
    }
    const size_t wanted = (size_t)status->st_size - known;
    uint8_t *room = hats_buffer_extend(&past->bytes, wanted);
    size_t got = 0;
    if (room == NULL) {
        return hats_out_of_memory(error);
    }
    const bool ok = hats_fd_read_at(heads->fd, path, known, room, wanted, &got, error);
    hats_buffer_truncate(&past->bytes, known + (ok ? got : 0));
    if (!ok || !index_records(past, known, error)) {
        return false;
    }
    if (past->tree.end > heads->latest.end) {
        heads->latest = past->tree;
    }
    return true;
}

/* The name is looked up first, so that a file that was replaced is read to its very end. */
static bool catch_up(hats_trail_heads *heads, hats_error *error) {
    const hats_home_path path = hats_home_file(heads->directory, HATS_HOME_HEADS);
    struct stat named, held;
    if (stat(path.text, &named) != 0) {
        return errno == ENOENT || hats_cannot(error, path.text, "open");
    }
    if (heads->fd >= 0) {
        if (!read_more(heads, path.text, &held, error)) {
            return false;
        }
        if (hats_is_same_file(&named, &held)) {
            return true;
        }
        hats_close_fd(&heads->fd);
        free_history(&heads->previous);
        heads->previous = heads->current;
        memset(&heads->current, 0, sizeof heads->current);
    }
    heads->fd = open(path.text, O_RDONLY | O_CLOEXEC);
    return heads->fd >= 0 ? read_more(heads, path.text, &held, error)
                          : hats_cannot(error, path.text, "open");
}

bool hats_heads_latest(hats_trail_heads *heads, hats_range *tree, hats_error *error) {
    if (!catch_up(heads, error)) {
        return false;
    }
    *tree = heads->latest;
    return true;
}

/* Joins the steps that continue `range` without passing `end`. */
static void follow_steps(const history *past, uint64_t end, hats_range *range) {
    size_t low = 0;
    for (size_t high = past->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (past->steps[middle].begin < range->end) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    for (; low < past->count && past->steps[low].begin == range->end; low++) {
        const size_t offset = past->steps[low].offset;
        hats_bytes cursor = {past->bytes.data + offset, past->bytes.size - offset};
        hats_range next;
        if (!hats_range_take(&cursor, &next) || next.end > end) {
            return;
        }
        hats_range_join(range, &next);
    }
}

bool hats_heads_range(hats_trail_heads *heads, uint64_t begin, uint64_t end, hats_range *range,
                      hats_error *error) {
    if (end > heads->latest.end && !catch_up(heads, error)) {
        return false;
    }
    if (begin > end || end > heads->latest.end) {
        return hats_fail(error,
                         "%s: the trail has %" PRIu64 " entries, and so none from %" PRIu64
                         " up to %" PRIu64,
                         heads->directory, heads->latest.end, begin, end);
    }
    *range = (hats_range){.begin = begin, .end = begin};
    while (range->end < end) {
        const uint64_t reached = range->end;
        follow_steps(&heads->current, end, range);
        follow_steps(&heads->previous, end, range);
        if (range->end == reached &&
            !hats_extend_from_segment(heads->directory, end, range, error)) {
            return false;
        }
    }
    return true;
}

void hats_heads_close(hats_trail_heads *heads) {
    if (heads != NULL) {
        hats_close_fd(&heads->fd);
        free_history(&heads->current);
        free_history(&heads->previous);
        free(heads->directory);
        free(heads);
    }
}

bool hats_trail_log_key_load(const char *directory, hats_ed25519_key *key, hats_error *error) {
    const hats_home_path path = hats_home_file(directory, HATS_HOME_LOG_KEY);
    hats_trail_identity identity;
    if (!hats_trail_identity_read(directory, &identity, error) ||
        !hats_ed25519_load(key, path.text, error)) {
        return false;
    }
    return memcmp(key->public_key, identity.log_key, HATS_LOG_KEY_SIZE) == 0 ||
           hats_fail(error, "%s: this is not the trail's log key; restore it from a backup",
                     path.text);
}
