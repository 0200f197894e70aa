#include "missing.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40 /* as on Linux */
};

typedef struct {
    char done[PATH_MAX]; /* with no link, dot or final slash in it; "" is the root */
    char rest[PATH_MAX];
    uint32_t links;
} resolving;

static bool fail(int cause) {
    errno = cause;
    return false;
}

static void go_up(resolving *r) {
    char *slash = strrchr(r->done, '/');
    *(slash != NULL ? slash : r->done) = '\0';
}

/* Puts the target of the link `done` before the rest. */
static bool follow(resolving *r) {
    char target[PATH_MAX];
    const size_t rest_size = strlen(r->rest) + 1;
    const ssize_t size = readlink(r->done, target, sizeof target);
    if (size <= 0) {
        return fail(size < 0 ? errno : ENOENT);
    }
    if (++r->links > MOST_LINKS) {
        return fail(ELOOP);
    }
    if ((size_t)size + rest_size > sizeof r->rest) {
        return fail(ENAMETOOLONG);
    }
    memmove(r->rest + size, r->rest, rest_size);
    memcpy(r->rest, target, (size_t)size);
    go_up(r);
    if (target[0] == '/') {
        r->done[0] = '\0';
    }
    return true;
}

/* Moves the first name from `rest` to `done`. */
static bool step(resolving *r) {
    const char *name = r->rest + strspn(r->rest, "/");
    const size_t size = strcspn(name, "/");
    const bool is_dots = size <= 2 && strspn(name, ".") == size;
    const size_t used = strlen(r->done);
    if (is_dots && size == 2) {
        go_up(r);
    } else if (!is_dots && snprintf(r->done + used, sizeof r->done - used, "/%.*s", (int)size,
                                    name) >= (int)(sizeof r->done - used)) {
        return fail(ENAMETOOLONG);
    }
    memmove(r->rest, name + size, strlen(name + size) + 1);
    struct stat status;
    if (is_dots || lstat(r->done, &status) != 0) {
        return is_dots;
    }
    if (S_ISLNK(status.st_mode)) {
        return follow(r);
    }
    return r->rest[0] == '\0' || S_ISDIR(status.st_mode) || fail(ENOTDIR);
}

static bool resolve(resolving *r, const char *path) {
    char start[PATH_MAX] = "";
    if (path[0] == '\0') {
        return fail(ENOENT);
    }
    if (path[0] != '/' && getcwd(start, sizeof start) == NULL) {
        return false;
    }
    if (snprintf(r->rest, sizeof r->rest, "%s/%s", start, path) >= (int)sizeof r->rest) {
        return fail(ENAMETOOLONG);
    }
    while (r->rest[0] != '\0') {
        if (!step(r)) {
            return false;
        }
    }
    return true;
}

char *realpath(const char *path, char *resolved) {
    resolving r = {0};
    if (!resolve(&r, path)) {
        return NULL;
    }
    const char *answer = r.done[0] != '\0' ? r.done : "/";
    return resolved != NULL ? memcpy(resolved, answer, strlen(answer) + 1) : strdup(answer);
}

/* The scratch directory is in memory and is this instance's alone, so a count makes a new name. */
int mkostemp(char *name, int flags) {
    static uint32_t count;
    (void)snprintf(name + strlen(name) - strlen("XXXXXX"), sizeof "XXXXXX", "%06x",
                   count++ & 0xffffffU);
    return open(name, O_RDWR | O_CREAT | O_EXCL | flags, 0600);
}
