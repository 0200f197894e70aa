#include "mirror.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A link is no directory here, since what is made beyond it would lie outside. */
static bool make_directory(const hats_buffer *path) {
    struct stat found;
    return !path->failed &&
           (mkdir(hats_buffer_text(path), 0700) == 0 ||
            (lstat(hats_buffer_text(path), &found) == 0 && S_ISDIR(found.st_mode)));
}

static bool descend(hats_buffer *place, const char *path) {
    size_t depth = 0;
    for (path += strspn(path, "/"); *path != '\0'; path += strspn(path, "/")) {
        const hats_bytes name = {(const uint8_t *)path, strcspn(path, "/")};
        const bool is_up = hats_bytes_is(name, "..");
        if (!make_directory(place) || (is_up && depth == 0)) {
            return false;
        }
        depth = is_up ? depth - 1 : hats_bytes_is(name, ".") ? depth : depth + 1;
        hats_buffer_append_byte(place, '/');
        hats_buffer_append(place, name.data, name.size);
        path += name.size;
    }
    return true;
}

const char *hats_mirror_place(hats_mirror *mirror, const char *path, hats_error *error) {
    if (mirror->root == NULL && !hats_scratch_directory_make(&mirror->scratch, error)) {
        return NULL;
    }
    mirror->root = mirror->scratch.path;
    hats_buffer place = {0};
    hats_buffer_append_text(&place, mirror->root);
    const bool is_inside = descend(&place, path);
    const char *kept =
        place.failed ? NULL : hats_arena_text(&mirror->arena, hats_buffer_text(&place));
    hats_buffer_free(&place);
    const bool ok =
        (kept != NULL || hats_out_of_memory(error)) &&
        (is_inside || hats_fail(error, "%s: cannot be laid out in %s", path, mirror->root));
    return ok ? kept : NULL;
}

const char *hats_mirror_write(hats_mirror *mirror, const char *path, hats_bytes contents,
                              hats_error *error) {
    const char *place = hats_mirror_place(mirror, path, error);
    if (place == NULL) {
        return NULL;
    }
    const int fd = open(place, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0) {
        return errno == EEXIST || hats_fail(error, "%s: cannot create: %s", place, strerror(errno))
                   ? place
                   : NULL;
    }
    const bool ok = hats_fd_write(fd, place, contents.data, contents.size, error);
    close(fd);
    return ok ? place : NULL;
}

bool hats_mirror_link(hats_mirror *mirror, const char *path, hats_error *error) {
    const char *place = hats_mirror_place(mirror, path, error);
    return place != NULL && (symlink(path, place) == 0 || errno == EEXIST ||
                             hats_fail(error, "%s: cannot create: %s", place, strerror(errno)));
}

void hats_mirror_remove(hats_mirror *mirror) {
    hats_scratch_directory_remove(&mirror->scratch);
    hats_arena_free(&mirror->arena);
    mirror->root = NULL;
}
