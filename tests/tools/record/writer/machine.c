#include "machine.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_FILES = 64
};

machine_state machine;

static struct {
    bool is_unsynced;
    ino_t inode;
    off_t from;
} files[MOST_FILES];

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
#define WRAPPED(type, name, ...)     \
    type __real_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__)
WRAPPED(int, clock_gettime, clockid_t id, struct timespec *now);
WRAPPED(int, fdatasync, int fd);
WRAPPED(int, fsync, int fd);
WRAPPED(int, ftruncate64, int fd, off_t size);
WRAPPED(int, linkat, int from_directory, const char *from, int directory, const char *to, int how);
WRAPPED(ssize_t, pwrite64, int fd, const void *data, size_t size, off_t offset);
WRAPPED(int, rename, const char *from, const char *to);
WRAPPED(ssize_t, write, int fd, const void *data, size_t size);

int __wrap_clock_gettime(clockid_t id, struct timespec *now) {
    const int64_t time = id == CLOCK_REALTIME ? machine.wall : machine.steady;
    *now = (struct timespec){time / 1000, time % 1000 * 1000000};
    return 0;
}

static ino_t inode_of(int fd) {
    struct stat status;
    return fstat(fd, &status) == 0 ? status.st_ino : 0;
}

static bool is_unsynced(int fd) {
    return fd < MOST_FILES && files[fd].is_unsynced && files[fd].inode == inode_of(fd);
}

static void lose_unsynced(int fd) {
    if (is_unsynced(fd)) {
        (void)__real_ftruncate64(fd, files[fd].from);
    }
}

static bool is_struck(bool needs_room) {
    machine.calls++;
    return machine.coming != MISHAP_NONE && machine.calls_before-- <= 0 &&
           (needs_room || machine.coming != MISHAP_FULL);
}

static int strike(void) {
    for (int fd = 0; machine.coming == MISHAP_POWER_CUT && fd < MOST_FILES; fd++) {
        lose_unsynced(fd);
    }
    if (machine.coming == MISHAP_KILL || machine.coming == MISHAP_POWER_CUT) {
        (void)raise(SIGKILL);
    }
    errno = machine.coming == MISHAP_FULL ? ENOSPC : EIO;
    machine.coming = machine.coming == MISHAP_FULL ? MISHAP_FULL : MISHAP_NONE;
    return -1;
}

ssize_t __wrap_pwrite64(int fd, const void *data, size_t size, off_t offset) {
    struct stat status;
    const bool grows = fstat(fd, &status) != 0 || offset + (off_t)size > status.st_size;
    if (grows && fd < MOST_FILES && !is_unsynced(fd)) {
        files[fd].is_unsynced = true;
        files[fd].inode = inode_of(fd);
        files[fd].from = offset;
    }
    if (is_struck(grows)) {
        (void)__real_pwrite64(fd, data, size / 2, offset);
        return strike();
    }
    machine.bytes_written += (int64_t)size;
    return __real_pwrite64(fd, data, size, offset);
}

ssize_t __wrap_write(int fd, const void *data, size_t size) {
    const off_t offset = lseek(fd, 0, SEEK_CUR);
    const ssize_t count = __wrap_pwrite64(fd, data, size, offset);
    return count < 0 || lseek(fd, offset + count, SEEK_SET) < 0 ? -1 : count;
}

/* The real disk is not asked to sync, since only this process's idea of it is ever lost. */
int __wrap_fsync(int fd) {
    if (is_struck(false)) {
        if (machine.coming == MISHAP_ONE_ERROR) {
            lose_unsynced(fd);
        }
        return strike();
    }
    if (fd < MOST_FILES) {
        files[fd].is_unsynced = false;
    }
    return 0;
}

int __wrap_fdatasync(int fd) {
    return __wrap_fsync(fd);
}

int __wrap_ftruncate64(int fd, off_t size) {
    return is_struck(false) ? strike() : __real_ftruncate64(fd, size);
}

int __wrap_linkat(int from_directory, const char *from, int directory, const char *to, int how) {
    return is_struck(true) ? strike() : __real_linkat(from_directory, from, directory, to, how);
}

int __wrap_rename(const char *from, const char *to) {
    return is_struck(false) ? strike() : __real_rename(from, to);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
