#include "store.h"

#include "base/file.h"
#include "base/same_file.h"
#include "home.h"
#include "records.h"
#include "state_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEW_STATE HATS_HOME_STATE ".new"

enum {
    STATE_SLACK = 8 * 1024 * 1024,
    COPY_BLOCK = 64 * 1024,
};

static bool cannot(const hats_store *store, const char *name, const char *action,
                   hats_error *error) {
    return hats_cannot(error, hats_home_file(store->directory, name).text, action);
}

static bool open_file(const hats_store *store, const char *name, int *fd, hats_error *error) {
    *fd = open(hats_home_file(store->directory, name).text, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    return *fd >= 0 || cannot(store, name, "open", error);
}

static bool damaged(const char *path, const char *why, hats_error *error) {
    return hats_fail(error,
                     "%s: the recorder's state is damaged: %s. The sealed segments are not "
                     "affected. Keep them, and start a new trail with `hats trail init --replaces`",
                     path, why);
}

bool hats_store_open(hats_store *store, const char *directory, hats_draft *draft,
                     hats_error *error) {
    const hats_home_path path = hats_home_file(directory, HATS_HOME_STATE);
    store->directory = store->heads.directory = directory;
    hats_buffer file = {0};
    hats_error cause;
    bool ok = open_file(store, HATS_HOME_STATE, &store->state_fd, error) &&
              open_file(store, HATS_HOME_CHUNKS, &store->chunks_fd, error) &&
              hats_fd_read_all(store->state_fd, path.text, INT32_MAX, &file, error);
    if (ok && !hats_state_parse(hats_buffer_bytes(&file), draft, &store->state_size, &cause)) {
        *error = cause;
        ok = !cause.is_fault && damaged(path.text, cause.message, error);
    }
    hats_buffer_free(&file);
    return ok;
}

bool hats_store_check_in_place(const hats_store *store, hats_error *error) {
    struct stat held;
    struct stat named;
    const bool is_gone =
        stat(hats_home_file(store->directory, HATS_HOME_CHUNKS).text, &named) != 0
            ? errno == ENOENT || errno == ENOTDIR
            : fstat(store->chunks_fd, &held) == 0 && !hats_is_same_file(&held, &named);
    return !is_gone ||
           hats_fail(error, "%s: the trail's directory was moved or deleted", store->directory);
}

/* Reads the stored chunks, and with a `file` copies them to it. */
static bool pass_chunks(const hats_store *store, const hats_draft *draft, const hats_new_file *file,
                        hats_error *error) {
    const hats_home_path path = hats_home_file(store->directory, HATS_HOME_CHUNKS);
    uint8_t block[COPY_BLOCK];
    uint32_t crc = 0;
    size_t got = 0;
    for (uint64_t done = 0; done < draft->chunks_size; done += got) {
        const uint64_t left = draft->chunks_size - done;
        const size_t wanted = left < sizeof block ? (size_t)left : sizeof block;
        if (!hats_fd_read_at(store->chunks_fd, path.text, done, block, wanted, &got, error) ||
            (file != NULL && !hats_fd_write(file->fd, file->path, block, got, error))) {
            return false;
        }
        if (got < wanted) {
            return damaged(path.text, "it is cut short", error);
        }
        crc = hats_crc32(crc, (hats_bytes){block, got});
    }
    return crc == draft->chunks_crc || damaged(path.text, "it fails its checksum", error);
}

bool hats_store_check_chunks(const hats_store *store, const hats_draft *draft, hats_error *error) {
    return pass_chunks(store, draft, NULL, error);
}

static bool write_durably(int fd, uint64_t offset, const hats_buffer *bytes) {
    return hats_write_at(fd, offset, hats_buffer_bytes(bytes)) && fdatasync(fd) == 0;
}

/* Nothing is cut off here. After a commit that failed late, the state on the disk may count chunks
 * that the draft has not settled, and those are only written again with the same bytes. */
static bool write_chunks(const hats_store *store, const hats_draft *draft, hats_error *error) {
    return draft->full_chunks.size == 0 ||
           write_durably(store->chunks_fd, draft->chunks_size, &draft->full_chunks) ||
           cannot(store, HATS_HOME_CHUNKS, "write", error);
}

/* A deleted file takes writes and syncs as before. Some file systems count no links at all. */
static bool check_not_deleted(const hats_store *store, hats_error *error) {
    const hats_home_path path = hats_home_file(store->directory, HATS_HOME_STATE);
    struct stat file;
    return fstat(store->state_fd, &file) != 0 || file.st_nlink > 0 ||
           hats_path_is_file(path.text, &file) ||
           hats_fail(error, "%s: it was deleted while the trail was open", path.text);
}

static bool append_state(hats_store *store, hats_draft *draft, hats_error *error) {
    hats_state_append_commit(&store->record, draft, store->state_size);
    if (store->record.failed) {
        return hats_out_of_memory(error);
    }
    if ((store->has_torn_end && ftruncate(store->state_fd, (off_t)store->state_size) != 0) ||
        !write_durably(store->state_fd, store->state_size, &store->record)) {
        return cannot(store, HATS_HOME_STATE, "write", error);
    }
    store->state_size += store->record.size;
    return true;
}

static bool replace_state(hats_store *store, hats_draft *draft, hats_error *error) {
    const hats_home_path path = hats_home_file(store->directory, HATS_HOME_STATE);
    const hats_home_path temporary = hats_home_file(store->directory, NEW_STATE);
    hats_state_append_whole(&store->record, draft);
    if (store->record.failed) {
        return hats_out_of_memory(error);
    }
    if (!hats_store_check_in_place(store, error)) {
        return false;
    }
    int fd = hats_create_afresh(temporary.text);
    if (fd < 0 || !write_durably(fd, 0, &store->record) || rename(temporary.text, path.text) != 0) {
        (void)hats_cannot(error, path.text, "write");
        hats_close_fd(&fd);
        (void)unlink(temporary.text);
        return false;
    }
    hats_close_fd(&store->state_fd);
    store->state_fd = fd;
    store->state_size = store->record.size;
    store->state_limit = 0;
    if (!hats_sync_directory_of(path.text, error)) {
        return false;
    }
    store->state_limit = 2 * store->state_size + STATE_SLACK;
    return true;
}

/* A writer's first commit replaces the file, because `state_limit` starts as 0. */
static bool write_state(hats_store *store, hats_draft *draft, hats_error *error) {
    hats_buffer_truncate(&store->record, 0);
    return store->state_size > store->state_limit ? replace_state(store, draft, error)
                                                  : append_state(store, draft, error);
}

bool hats_store_commit(hats_store *store, hats_draft *draft, hats_error *error) {
    const bool ok = check_not_deleted(store, error) && write_chunks(store, draft, error) &&
                    write_state(store, draft, error);
    store->has_torn_end = !ok;
    if (!ok) {
        return false;
    }
    /* A crash may have left a later head than a signed draft's own: the one with its seal entry. */
    hats_error moved;
    if (draft->head.size == 0 && hats_store_check_in_place(store, &moved)) {
        hats_heads_out_start(&store->heads, &draft->tree);
    }
    hats_heads_out_add(&store->heads, &draft->added);
    hats_draft_settle(draft);
    return true;
}

/* Lines are private, unless the trail's directory is set up to hand its files to a group. */
static bool share_with_group(const hats_store *store, const hats_new_file *file,
                             hats_error *error) {
    const mode_t shared = S_ISGID | S_IRGRP;
    struct stat status;
    if (stat(store->directory, &status) != 0) {
        return hats_cannot(error, store->directory, "open");
    }
    return (status.st_mode & shared) != shared || fchmod(file->fd, 0640) == 0 ||
           hats_cannot(error, file->path, "share");
}

static bool write_segment(const hats_store *store, const hats_draft *draft, const char *path,
                          hats_error *error) {
    hats_new_file file;
    const bool ok = hats_new_file_open(&file, path, 0600, error) &&
                    share_with_group(store, &file, error) &&
                    hats_fd_write(file.fd, path, draft->head.data, draft->head.size, error) &&
                    pass_chunks(store, draft, &file, error) &&
                    hats_new_file_commit(&file, HATS_KEEP_EXISTING, error);
    hats_new_file_close(&file);
    return ok;
}

static bool adopt_segment(const hats_store *store, const hats_draft *draft, const char *path,
                          hats_error *error) {
    hats_stored_head found;
    if (!hats_read_head(store->directory, draft->sealed.number, &found, error)) {
        return false;
    }
    if (!hats_bytes_equal((hats_bytes){found.bytes, found.head.frame_size},
                          hats_buffer_bytes(&draft->head))) {
        return hats_fail(error, "%s: this recorder did not write that segment; move it away", path);
    }
    return hats_sync_directory_of(path, error);
}

bool hats_store_publish(hats_store *store, hats_draft *draft, hats_error *error) {
    const hats_home_path path = hats_segment_path(store->directory, draft->sealed.number);
    hats_range seal;
    const bool is_written =
        hats_store_check_in_place(store, error) &&
        (access(path.text, F_OK) == 0 ? adopt_segment(store, draft, path.text, error)
                                      : write_segment(store, draft, path.text, error));
    if (!is_written) {
        return false;
    }
    if (ftruncate(store->chunks_fd, 0) != 0 || fdatasync(store->chunks_fd) != 0) {
        return cannot(store, HATS_HOME_CHUNKS, "empty", error);
    }
    if (!hats_draft_turn(draft, &seal, error)) {
        return false;
    }
    hats_heads_out_add(&store->heads, &seal);
    hats_heads_out_close(&store->heads);
    store->state_limit = 0;
    return true;
}

void hats_store_close(hats_store *store) {
    hats_close_fd(&store->state_fd);
    hats_close_fd(&store->chunks_fd);
    hats_heads_out_close(&store->heads);
    hats_buffer_free(&store->record);
}
