/* Preloaded into a recorder. With ODD_NO_WATCHES set, inotify has no watches left. With ODD_DAYS,
 * the clock is that many days ahead. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <time.h>

#pragma GCC visibility push(default)

int inotify_add_watch(int fd, const char *name, uint32_t mask) {
    if (getenv("ODD_NO_WATCHES") != NULL) {
        errno = ENOSPC;
        return -1;
    }
    int (*real)(int, const char *, uint32_t) = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "inotify_add_watch");
    return real(fd, name, mask);
}

int clock_gettime(clockid_t clock_id, struct timespec *tp) {
    int (*real)(clockid_t, struct timespec *) = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "clock_gettime");
    const int result = real(clock_id, tp);
    const char *days = getenv("ODD_DAYS");
    if (clock_id == CLOCK_REALTIME && days != NULL) {
        tp->tv_sec += strtol(days, NULL, 10) * 24 * 3600;
    }
    return result;
}
