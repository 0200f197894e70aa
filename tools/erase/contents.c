#include "contents.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/lock.h"
#include "base/monotonic.h"
#include "base/name.h"
#include "trail/names.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PATIENCE_MS = 30 * 1000, /* with a recorder that is in the middle of sealing */
    PAUSE_MS = 20,
};

bool hats_erase_file_open(hats_erase_file *file, const char *directory, uint64_t number,
                          hats_error *error) {
    file->path = hats_segment_path(directory, number);
    const char *path = file->path.text;
    const int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    file->position = (hats_file_position){.fd = fd, .name = path};
    if ((fd < 0 && errno != ELOOP) || (fd >= 0 && fstat(fd, &file->status) != 0)) {
        return hats_cannot(error, path, "open");
    }
    return (fd >= 0 && S_ISREG(file->status.st_mode)) ||
           hats_fail(error, "%s: this is a link, or no regular file; put the segment itself there",
                     path);
}

static bool list_segment(hats_trail_contents *contents, uint64_t number, hats_error *error) {
    hats_listed_segment *segments =
        hats_grow(contents->segments, &contents->capacity, contents->count + 1, sizeof *segments);
    if (segments == NULL) {
        return hats_out_of_memory(error);
    }
    contents->segments = segments;
    hats_listed_segment *listed = &segments[contents->count++];
    hats_erase_file file;
    hats_segment_statement stated;
    uint8_t start[HATS_STATEMENT_REACH];
    size_t got = 0;
    const bool ok =
        hats_erase_file_open(&file, contents->directory, number, error) &&
        hats_fd_read(file.position.fd, file.path.text, start, sizeof start, &got, error);
    hats_close_fd(&file.position.fd);
    *listed = (hats_listed_segment){.number = number};
    if (ok && hats_segment_statement_parse((hats_bytes){start, got}, number, &stated) == NULL) {
        *listed = (hats_listed_segment){.number = number,
                                        .is_readable = true,
                                        .opened = stated.opened,
                                        .closed = stated.closed,
                                        .first = stated.first,
                                        .seal = stated.first + stated.count};
        memcpy(listed->key_id, stated.key_id, HATS_HASH_SIZE);
        memcpy(listed->root, stated.root, HATS_HASH_SIZE);
        contents->names = stated.trail;
    }
    return ok;
}

static bool is_known_and_holds_no_line(const char *name) {
    uint64_t number = 0;
    return strcmp(name, HATS_LOCK_FILE) == 0 ||
           hats_trail_file_number(name, HATS_CHECKPOINT_SUFFIX, &number) ||
           hats_trail_file_number(name, HATS_STAMP_SUFFIX, &number);
}

static bool list_file(hats_trail_contents *contents, const char *name, hats_error *error) {
    uint64_t number = 0;
    if (hats_trail_file_number(name, HATS_SEGMENT_SUFFIX, &number)) {
        return list_segment(contents, number, error);
    }
    if (is_known_and_holds_no_line(name) || strcmp(name, HATS_RECORDER_DIRECTORY) == 0 ||
        fnmatch(HATS_TEMPORARY_NAMES, name, 0) == 0) {
        return true;
    }
    const bool is_erasure =
        name[0] != '.' && hats_name_ends_with(hats_bytes_of(name), HATS_ERASURE_SUFFIX);
    hats_buffer *names = is_erasure ? &contents->erasures : &contents->strangers;
    hats_buffer_append(names, name, strlen(name) + 1);
    return !names->failed || hats_out_of_memory(error);
}

static bool list_files(hats_trail_contents *contents, hats_error *error) {
    hats_directory_list files;
    bool ok = hats_list_directory(contents->directory, &files) ||
              hats_cannot(error, contents->directory, "list");
    contents->count = 0;
    hats_buffer_truncate(&contents->erasures, 0);
    hats_buffer_truncate(&contents->strangers, 0);
    for (size_t i = 0; ok && i < files.count; i++) {
        ok = list_file(contents, files.entries[i]->d_name, error);
    }
    hats_directory_list_free(&files);
    return ok;
}

static void read_state(hats_trail_contents *contents) {
    const char *directory = contents->directory;
    hats_error *problem = &contents->state_problem;
    if (access(hats_home_file(directory, "").text, F_OK) != 0 && errno == ENOENT) {
        contents->state = HATS_STATE_ABSENT;
        return;
    }
    contents->has_identity = hats_trail_identity_read(directory, &contents->identity, problem);
    if (contents->has_identity) {
        contents->names = contents->identity.names;
    }
    const bool is_read =
        contents->has_identity &&
        hats_home_is_locked(directory, &contents->is_recording, problem) &&
        hats_unsealed_read(directory, &contents->identity, &contents->unsealed, problem);
    contents->state = is_read ? HATS_STATE_READ : HATS_STATE_UNREADABLE;
}

/* The state is read first, so that a line that is sealed in between is not missed by both. */
bool hats_trail_contents_read(hats_trail_contents *contents, const char *directory,
                              hats_error *error) {
    const int64_t deadline = hats_monotonic_ms() + PATIENCE_MS;
    const hats_unsealed *unsealed = &contents->unsealed;
    contents->directory = directory;
    for (;; (void)poll(NULL, 0, PAUSE_MS)) {
        read_state(contents);
        if (!list_files(contents, error)) {
            return false;
        }
        if (unsealed->has_number && contents->count > 0 &&
            contents->segments[contents->count - 1].number >= unsealed->number) {
            contents->state = HATS_STATE_BEHIND;
        }
        if (contents->state != HATS_STATE_BEHIND || !contents->is_recording ||
            hats_monotonic_ms() >= deadline) {
            break;
        }
    }
    return contents->count > 0 || contents->has_identity ||
           hats_fail(error, "%s: this is no trail, as it has no segment such as %s", directory,
                     hats_trail_file(0, HATS_SEGMENT_SUFFIX).text);
}

bool hats_contents_has_key(const hats_trail_contents *contents,
                           const uint8_t key_id[HATS_HASH_SIZE]) {
    for (size_t i = 0; i < contents->count; i++) {
        if (memcmp(contents->segments[i].key_id, key_id, HATS_HASH_SIZE) == 0) {
            return true;
        }
    }
    return contents->has_identity && memcmp(contents->identity.key.id, key_id, HATS_HASH_SIZE) == 0;
}

void hats_trail_contents_free(hats_trail_contents *contents) {
    free(contents->segments);
    hats_buffer_free(&contents->erasures);
    hats_buffer_free(&contents->strangers);
    hats_buffer_free(&contents->unsealed.segment);
}
