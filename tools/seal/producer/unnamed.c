#include "unnamed.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#if defined(__linux__)

int hats_unnamed_open(const char *directory, uint32_t mode) {
    if (access("/proc/self/fd", X_OK) != 0) {
        return -1; /* it could never be named */
    }
    return open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, (mode_t)mode);
}

bool hats_unnamed_link(int fd, const char *path) {
    char source[32];
    (void)snprintf(source, sizeof source, "/proc/self/fd/%d", fd);
    return linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

#else

int hats_unnamed_open(const char *directory, uint32_t mode) {
    (void)directory;
    (void)mode;
    return -1;
}

bool hats_unnamed_link(int fd, const char *path) {
    (void)fd;
    (void)path;
    errno = ENOSYS;
    return false;
}

#endif
