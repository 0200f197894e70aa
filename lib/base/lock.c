#include "base/lock.h"

#include "base/same_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum {
    LOCKED,
    NOT_NEEDED,
    REMOVED, /* by its last holder, so a new one must be made */
    FAILED,  /* errno says why */
} outcome;

bool hats_wait_for_lock(int fd, int operation) {
    while (flock(fd, operation) != 0) {
        if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

static int open_directory(int parent, const char *path) {
    return openat(parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static bool is_gone(int cause) {
    return cause == ENOENT || cause == ESTALE;
}

/* Opening the directory again makes an NFS client ask the server about the names that it cached. */
static outcome check_name(hats_directory_lock *lock) {
    const int again = open_directory(lock->directory, ".");
    if (again < 0) {
        return FAILED;
    }
    close(lock->directory);
    lock->directory = again;
    struct stat locked, named;
    if (fstat(lock->file, &locked) != 0 ||
        fstatat(lock->directory, HATS_LOCK_FILE, &named, AT_SYMLINK_NOFOLLOW) != 0) {
        return is_gone(errno) ? REMOVED : FAILED;
    }
    return hats_is_same_file(&locked, &named) ? LOCKED : REMOVED;
}

/* NFS locks only what is open for writing, so every user who may want the lock can write to it. */
static outcome try_to_lock(hats_directory_lock *lock) {
    const int flags = O_RDWR | O_NOFOLLOW | O_CLOEXEC;
    lock->file = openat(lock->directory, HATS_LOCK_FILE, flags | O_CREAT | O_EXCL, 0666);
    if (lock->file >= 0) {
        (void)fchmod(lock->file, 0666);
    } else if (errno != EEXIST) {
        return errno == EACCES || errno == EROFS ? NOT_NEEDED : FAILED;
    } else if ((lock->file = openat(lock->directory, HATS_LOCK_FILE, flags)) < 0) {
        return is_gone(errno) ? REMOVED : FAILED;
    }
    if (!hats_wait_for_lock(lock->file, LOCK_EX)) {
        return errno == ESTALE ? REMOVED : FAILED;
    }
    return check_name(lock);
}

bool hats_directory_lock_take(hats_directory_lock *lock, const char *directory, hats_error *error) {
    *lock = (hats_directory_lock){.directory = open_directory(AT_FDCWD, directory)};
    if (lock->directory < 0) {
        return hats_fail(error, "%s: cannot open: %s", directory, strerror(errno));
    }
    outcome result = REMOVED;
    while (result == REMOVED) {
        result = try_to_lock(lock);
        if (result == LOCKED) {
            lock->is_held = true;
            return true;
        }
        if (result == FAILED) {
            (void)hats_fail(error, "%s: cannot lock " HATS_LOCK_FILE " there: %s", directory,
                            strerror(errno));
        }
        if (lock->file >= 0) {
            close(lock->file);
        }
    }
    close(lock->directory);
    return result == NOT_NEEDED;
}

void hats_directory_lock_release(hats_directory_lock *lock) {
    if (lock->is_held) {
        (void)unlinkat(lock->directory, HATS_LOCK_FILE, 0);
        close(lock->file);
        close(lock->directory);
        lock->is_held = false;
    }
}
