/* WASI cannot copy a descriptor. A copy is therefore the same number once more, and that number
 * stays open until each holder has closed it. The linker sends fcntl and close here. */
#include "missing.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <wasi/libc.h>

int wrapped_fcntl(int fd, int command, ...) __asm__("__wrap_fcntl");
int wrapped_close(int fd) __asm__("__wrap_close");
int real_fcntl(int fd, int command, ...) __asm__("__real_fcntl");
int real_close(int fd) __asm__("__real_close");

static uint32_t *copies; /* of each descriptor */
static size_t capacity;

static int copy(int fd) {
    if (real_fcntl(fd, F_GETFL) < 0) {
        return -1;
    }
    if ((size_t)fd >= capacity) {
        const size_t larger = 2 * (size_t)fd + 1;
        uint32_t *moved = realloc(copies, larger * sizeof *copies);
        if (moved == NULL) {
            return -1;
        }
        memset(moved + capacity, 0, (larger - capacity) * sizeof *copies);
        copies = moved;
        capacity = larger;
    }
    copies[fd]++;
    return fd;
}

int wrapped_fcntl(int fd, int command, ...) {
    if (command != F_SETFL) {
        return command == F_DUPFD_CLOEXEC ? copy(fd) : real_fcntl(fd, command);
    }
    va_list rest;
    va_start(rest, command);
    const int flags = va_arg(rest, int);
    va_end(rest);
    return real_fcntl(fd, command, flags);
}

int wrapped_close(int fd) {
    if ((size_t)fd < capacity && copies[fd] > 0) {
        copies[fd]--;
        return 0;
    }
    return real_close(fd);
}

int dup2(int fd, int new_fd) {
    return __wasilibc_fd_renumber(fd, new_fd) == 0 ? new_fd : -1;
}
