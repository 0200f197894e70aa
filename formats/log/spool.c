#include "log/spool.h"

#include "base/file.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PAGE = 8 * 1024,
    CACHED_PAGES = 64,
    MEMORY_SIZE = 768 * PAGE,
    HALF = MEMORY_SIZE / 2,
};

static const char file_name[] = "a scratch file in TMPDIR";

/* The file holds whole pages, and an offset is written once, so a cached page never goes stale. */
struct hats_spool_file {
    int fd;
    uint64_t page_end[CACHED_PAGES]; /* the offset that follows each, or 0 */
    uint8_t pages[CACHED_PAGES][PAGE];
};

static bool open_file(hats_spool *spool, hats_error *error) {
    struct hats_spool_file *file = calloc(1, sizeof *file);
    if (file == NULL) {
        return hats_out_of_memory(error);
    }
    if (!hats_scratch_open(&file->fd, error)) {
        free(file);
        return false;
    }
    spool->file = file;
    return true;
}

static bool write_older_half(hats_spool *spool, hats_error *error) {
    if (spool->file == NULL && !open_file(spool, error)) {
        return false;
    }
    if (spool->released >= spool->memory_start) {
        spool->file_start = spool->memory_start;
        if (lseek(spool->file->fd, 0, SEEK_SET) != 0) {
            return hats_fail(error, "%s: %s", file_name, strerror(errno));
        }
    }
    return hats_fd_write(spool->file->fd, file_name, spool->memory, HALF, error);
}

static bool make_room(hats_spool *spool, hats_error *error) {
    size_t dropped = HALF;
    if (spool->released >= spool->memory_start + HALF) {
        dropped = (size_t)(spool->released - spool->memory_start) / PAGE * PAGE;
    } else if (!write_older_half(spool, error)) {
        return false;
    }
    memmove(spool->memory, spool->memory + dropped, MEMORY_SIZE - dropped);
    spool->memory_start += dropped;
    return true;
}

bool hats_spool_add(hats_spool *spool, const void *data, size_t size, hats_error *error) {
    if (spool->memory == NULL && (spool->memory = malloc(MEMORY_SIZE)) == NULL) {
        return hats_out_of_memory(error);
    }
    for (size_t done = 0; done < size;) {
        if (spool->size - spool->memory_start == MEMORY_SIZE && !make_room(spool, error)) {
            return false;
        }
        const size_t used = (size_t)(spool->size - spool->memory_start);
        const size_t part = size - done < MEMORY_SIZE - used ? size - done : MEMORY_SIZE - used;
        memcpy(spool->memory + used, (const uint8_t *)data + done, part);
        spool->size += part;
        done += part;
    }
    return true;
}

static const uint8_t *page_at(hats_spool *spool, uint64_t start, hats_error *error) {
    struct hats_spool_file *file = spool->file;
    const size_t slot = (size_t)(start / PAGE % CACHED_PAGES);
    if (file->page_end[slot] != start + PAGE) {
        size_t got = 0;
        file->page_end[slot] = 0;
        if (!hats_fd_read_at(file->fd, file_name, start - spool->file_start, file->pages[slot],
                             PAGE, &got, error) ||
            (got != PAGE && !hats_fault(error, "%s was cut short", file_name))) {
            return NULL;
        }
        file->page_end[slot] = start + PAGE;
    }
    return file->pages[slot];
}

bool hats_spool_read(hats_spool *spool, uint64_t offset, void *out, size_t size,
                     hats_error *error) {
    if (offset < spool->released || offset > spool->size || size > spool->size - offset) {
        return hats_fault(error, "a read lies outside its spool");
    }
    uint8_t *next = out;
    while (size > 0 && offset < spool->memory_start) {
        const size_t within = (size_t)(offset % PAGE);
        const size_t part = size < PAGE - within ? size : PAGE - within;
        const uint8_t *page = page_at(spool, offset - within, error);
        if (page == NULL) {
            return false;
        }
        memcpy(next, page + within, part);
        next += part;
        offset += part;
        size -= part;
    }
    if (size > 0) {
        memcpy(next, spool->memory + (offset - spool->memory_start), size);
    }
    return true;
}

void hats_spool_free(hats_spool *spool) {
    if (spool->file != NULL) {
        (void)close(spool->file->fd);
    }
    free(spool->file);
    free(spool->memory);
    *spool = (hats_spool){0};
}
