/* Preloaded into hats. From call number HATS_FAILING_CALL on, among those that need room on a disk,
 * the disk is full; with HATS_FAILING_KILLS set, the process instead gets SIGKILL that many
 * microseconds after it makes that call, or SIGTERM at once if the value is TERM. With
 * HATS_LOCKS_LIKE_NFS set, only a descriptor that is open for writing can be locked. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <time.h>

/* The kernel's timer keeps to the moment on a busy machine, which another process would not. */
static void kill_after(long microseconds) {
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    const struct itimerspec when = {
        .it_value = {microseconds / 1000000, microseconds % 1000000 * 1000}};
    timer_t timer;
    if (microseconds == 0 || timer_create(CLOCK_MONOTONIC, &event, &timer) != 0 ||
        timer_settime(timer, 0, &when, NULL) != 0) {
        (void)raise(SIGKILL);
    }
}

static bool is_full(bool even_when_full) {
    static atomic_long calls;
    const char *first = getenv("HATS_FAILING_CALL");
    const long excess = first != NULL ? ++calls - strtol(first, NULL, 10) : -1;
    const char *delay = getenv("HATS_FAILING_KILLS");
    if (delay != NULL) {
        if (excess == 0 && strcmp(delay, "TERM") == 0) {
            (void)raise(SIGTERM);
        } else if (excess == 0) {
            kill_after(strtol(delay, NULL, 10));
        }
        return false;
    }
    errno = excess >= 0 ? ENOSPC : errno;
    return excess == 0 || (excess > 0 && even_when_full);
}

static bool refuses_lock(int fd) {
    if (getenv("HATS_LOCKS_LIKE_NFS") == NULL || (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY) {
        return false;
    }
    errno = EBADF;
    return true;
}

#define WRAP(type, name, fails, parameters, arguments)                                    \
    __attribute__((visibility("default"))) type wrapped_##name parameters __asm__(#name); \
    type wrapped_##name parameters {                                                      \
        __typeof__(wrapped_##name) *real;                                                 \
        void *found = dlsym(RTLD_NEXT, #name);                                            \
        memcpy(&real, &found, sizeof found);                                              \
        return (fails) ? -1 : real arguments;                                             \
    }

WRAP(ssize_t, write, fd > 2 && is_full(true), (int fd, const void *data, size_t size),
     (fd, data, size))
WRAP(int, fsync, is_full(true), (int fd), (fd))
WRAP(int, linkat, is_full(true), (int a, const char *from, int b, const char *to, int flags),
     (a, from, b, to, flags))
/* Renaming over a name needs no room, so it fails only when it is the chosen call. */
WRAP(int, rename, is_full(false), (const char *from, const char *to), (from, to))
WRAP(int, flock, refuses_lock(fd), (int fd, int operation), (fd, operation))
