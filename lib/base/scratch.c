/* A directory's maker holds a lock on it, which the kernel lets go however the process ends. */
#include "base/scratch.h"

#include "base/lock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define UNIQUE "XXXXXX"

const char *hats_scratch_parent(void) {
    const char *parent = getenv("TMPDIR");
    return parent != NULL && parent[0] != '\0' ? parent : "/tmp";
}

static int open_directory(int parent, const char *name) {
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/* Empties the directory `name`. False if it held nothing, or could not be listed. */
static bool clear(int parent, const char *name) {
    const int fd = open_directory(parent, name);
    DIR *directory = fd >= 0 ? fdopendir(fd) : NULL;
    if (directory == NULL) {
        if (fd >= 0) {
            close(fd);
        }
        return false;
    }
    bool held_any = false;
    for (const struct dirent *entry; (entry = readdir(directory)) != NULL;) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) {
            continue;
        }
        held_any = true;
        if (unlinkat(fd, entry->d_name, 0) != 0) {
            clear(fd, entry->d_name);
            (void)unlinkat(fd, entry->d_name, AT_REMOVEDIR);
        }
    }
    closedir(directory);
    return held_any;
}

/* An empty one is left, since its maker may be just about to lock it. */
static void remove_if_abandoned(int parent, const char *name) {
    const int fd = open_directory(parent, name);
    if (fd < 0) {
        return;
    }
    struct stat status;
    if (fstat(fd, &status) == 0 && status.st_uid == geteuid() &&
        flock(fd, LOCK_EX | LOCK_NB) == 0 && clear(fd, ".")) {
        (void)unlinkat(parent, name, AT_REMOVEDIR);
    }
    close(fd);
}

static void sweep(const char *parent, const char *prefix) {
    DIR *directory = opendir(parent);
    if (directory == NULL) {
        return;
    }
    const size_t size = strlen(prefix);
    for (const struct dirent *entry; (entry = readdir(directory)) != NULL;) {
        if (strlen(entry->d_name) == size + strlen(UNIQUE) &&
            strncmp(entry->d_name, prefix, size) == 0) {
            remove_if_abandoned(dirfd(directory), entry->d_name);
        }
    }
    closedir(directory);
}

bool hats_scratch_directory_make(hats_scratch_directory *scratch, hats_error *error) {
    /* On a network file system, another machine's lock may not show. */
    char host[128] = "", prefix[160];
    (void)gethostname(host, sizeof host - 1);
    snprintf(prefix, sizeof prefix, "hats-scratch-%.*s-", (int)strcspn(host, "/"), host);
    const char *parent = hats_scratch_parent();
    sweep(parent, prefix);
    const int size = snprintf(scratch->path, sizeof scratch->path, "%s/%s" UNIQUE, parent, prefix);
    errno = ENAMETOOLONG;
    const bool is_made = (size_t)size < sizeof scratch->path && mkdtemp(scratch->path) != NULL;
    scratch->lock = is_made ? open_directory(AT_FDCWD, scratch->path) : -1;
    if (scratch->lock < 0) {
        const int cause = errno;
        if (is_made) {
            (void)rmdir(scratch->path);
        }
        scratch->path[0] = '\0';
        return hats_fail(error,
                         "%s: cannot make a scratch directory: %s; set TMPDIR to another directory",
                         parent, strerror(cause));
    }
    /* Where directories cannot be locked, none is ever taken for abandoned. */
    (void)hats_wait_for_lock(scratch->lock, LOCK_EX);
    return true;
}

void hats_scratch_directory_remove(hats_scratch_directory *scratch) {
    if (scratch->path[0] != '\0') {
        clear(scratch->lock, ".");
        (void)rmdir(scratch->path);
        close(scratch->lock);
        scratch->path[0] = '\0';
    }
}
