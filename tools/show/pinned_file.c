#include "pinned_file.h"

#include "base/file.h"

#include <fcntl.h>
#include <sys/stat.h>

enum {
    BLOCK = 1024 * 1024
};

static bool fail_changed(const hats_pinned_file *file, hats_error *error) {
    return hats_fail(error, "%s: it changed after it was verified; try again on a copy",
                     hats_buffer_text(&file->path));
}

static bool read_block(hats_pinned_file *file, uint8_t digest[HATS_HASH_SIZE], hats_error *error) {
    file->unread = (hats_bytes){file->block.data, 0};
    file->blocks_read++;
    if (!hats_source_of_folder_file(&file->file)
             .read(&file->file, file->block.data, BLOCK, &file->unread.size, error)) {
        return false;
    }
    hats_sha256(file->unread.data, file->unread.size, digest);
    return true;
}

static bool open_at_start(hats_pinned_file *file, const hats_folder *folder, const char *name,
                          hats_error *error) {
    hats_folder_file_close(&file->file);
    file->blocks_read = file->unread.size = 0;
    if (folder != NULL) {
        return hats_folder_file_open(&file->file, folder, name, error);
    }
    struct stat status;
    if (strcmp(name, "-") == 0 || (stat(name, &status) == 0 && !S_ISREG(status.st_mode))) {
        return hats_fail(error, "%s: lines are read twice, so the log must be a regular file",
                         name);
    }
    const int fd = open(name, O_RDONLY | O_CLOEXEC);
    file->file = (hats_folder_file){.is_open = fd >= 0, .name = name, .fd = fd};
    return fd >= 0 || hats_cannot(error, name, "open");
}

static bool pin(hats_pinned_file *file, const uint8_t sha256[HATS_HASH_SIZE], hats_error *error) {
    uint8_t digest[HATS_HASH_SIZE];
    hats_sha256_state whole;
    hats_sha256_init(&whole);
    file->is_pinned = false;
    hats_buffer_free(&file->digests);
    do {
        if (!read_block(file, digest, error)) {
            return false;
        }
        hats_buffer_append(&file->digests, digest, sizeof digest);
        hats_sha256_update(&whole, file->unread.data, file->unread.size);
    } while (file->unread.size == BLOCK);
    hats_sha256_final(&whole, file->sha256);
    file->is_pinned = !file->digests.failed;
    return (file->is_pinned || hats_out_of_memory(error)) &&
           (memcmp(file->sha256, sha256, HATS_HASH_SIZE) == 0 || fail_changed(file, error));
}

bool hats_pinned_open(hats_pinned_file *file, const hats_folder *folder, const char *name,
                      const uint8_t sha256[HATS_HASH_SIZE], hats_error *error) {
    hats_buffer_free(&file->path);
    hats_buffer_printf(&file->path, "%s%s%s", folder != NULL ? folder->path : "",
                       folder != NULL ? "/" : "", name);
    if (hats_buffer_extend(&file->block, BLOCK - file->block.size) == NULL || file->path.failed) {
        return hats_out_of_memory(error);
    }
    const bool is_known = file->is_pinned && memcmp(file->sha256, sha256, HATS_HASH_SIZE) == 0;
    return (is_known || (open_at_start(file, folder, name, error) && pin(file, sha256, error))) &&
           open_at_start(file, folder, name, error);
}

static bool read_pinned(void *context, uint8_t *out, size_t size, size_t *got, hats_error *error) {
    hats_pinned_file *file = context;
    uint8_t digest[HATS_HASH_SIZE];
    for (*got = 0; *got < size;) {
        const size_t part = file->unread.size < size - *got ? file->unread.size : size - *got;
        const size_t next = file->blocks_read * sizeof digest;
        if (part > 0 && hats_take_copy(&file->unread, part, out + *got)) {
            *got += part;
        } else if (next == file->digests.size) {
            break;
        } else if (!read_block(file, digest, error)) {
            return false;
        } else if (memcmp(digest, file->digests.data + next, sizeof digest) != 0) {
            return fail_changed(file, error);
        }
    }
    return true;
}

hats_source hats_source_of_pinned(hats_pinned_file *file) {
    return (hats_source){read_pinned, file};
}

void hats_pinned_close(hats_pinned_file *file) {
    hats_folder_file_close(&file->file);
    hats_buffer_free(&file->path);
    hats_buffer_free(&file->digests);
    hats_buffer_free(&file->block);
    *file = (hats_pinned_file){0};
}
