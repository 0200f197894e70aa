#include "waiting_streams.h"

#include "base/file.h"

#include <stdio.h>
#include <unistd.h>

#if defined(__GLIBC__)

/* stdio's callers read the cause of a failure from errno, which hats_fd_write keeps. */
static ssize_t write_all(void *fd, const char *data, size_t size) {
    hats_error ignored;
    return hats_fd_write(*(const int *)fd, "", data, size, &ignored) ? (ssize_t)size : 0;
}

static void replace(FILE **standard, int *fd, int buffering) {
    FILE *waiting = fopencookie(fd, "w", (cookie_io_functions_t){.write = write_all});
    if (waiting != NULL) {
        setvbuf(waiting, NULL, buffering, 0);
        *standard = waiting;
    }
}

void hats_use_waiting_streams(void) {
    static int output = STDOUT_FILENO;
    static int errors = STDERR_FILENO;
    replace(&stdout, &output, isatty(output) ? _IOLBF : _IOFBF);
    replace(&stderr, &errors, _IONBF);
}

#else

void hats_use_waiting_streams(void) {
}

#endif
