#include "sealed_copy.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__linux__)

bool hats_sealed_copy_make(hats_bytes contents, hats_sealed_copy *copy, hats_error *error) {
    copy->fd = memfd_create("hats-copy", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (copy->fd < 0) {
        return hats_fault(error, "cannot make a private copy in memory: %s", strerror(errno));
    }
    /* Not /proc/self, which a debugger would read as its own. */
    snprintf(copy->path, sizeof copy->path, "/proc/%d/fd/%d", (int)getpid(), copy->fd);
    return hats_fd_write(copy->fd, "a private copy", contents.data, contents.size, error) &&
           (fcntl(copy->fd, F_ADD_SEALS,
                  F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL) == 0 ||
            hats_fault(error, "cannot seal a private copy: %s", strerror(errno)));
}

#else

/* An unlinked file is out of reach of all but this user's own processes. */
bool hats_sealed_copy_make(hats_bytes contents, hats_sealed_copy *copy, hats_error *error) {
    if (!hats_scratch_open(&copy->fd, error)) {
        return false;
    }
    snprintf(copy->path, sizeof copy->path, "/dev/fd/%d", copy->fd);
    return hats_fd_write(copy->fd, "a private copy", contents.data, contents.size, error);
}

#endif
