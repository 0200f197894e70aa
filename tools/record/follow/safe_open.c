#include "safe_open.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum {
    MAX_LINKS = 40
};

/* Anyone can set a file's times, to more than 64 bits of nanoseconds hold. */
static int64_t nanoseconds(struct statx_timestamp time) {
    const int64_t most = INT64_MAX / 2000000000;
    if (time.tv_sec < 0) {
        return 0;
    }
    return (time.tv_sec < most ? time.tv_sec : most) * 1000000000 + time.tv_nsec;
}

int hats_stamp_at(int directory, const char *name, hats_file_stamp *stamp) {
    struct statx found;
    *stamp = (hats_file_stamp){0};
    if (statx(directory, name, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS | STATX_BTIME,
              &found) != 0) {
        return errno;
    }
    *stamp = (hats_file_stamp){
        .device = (uint64_t)found.stx_dev_major << 32 | found.stx_dev_minor,
        .inode = found.stx_ino,
        .born = (found.stx_mask & STATX_BTIME) != 0 ? nanoseconds(found.stx_btime) : 0,
        .modified = nanoseconds(found.stx_mtime),
        .changed = nanoseconds(found.stx_ctime),
        .size = found.stx_size,
        .links = found.stx_nlink,
        .mode = found.stx_mode,
        .owner = found.stx_uid,
    };
    return 0;
}

typedef struct {
    const hats_file_stamp *trail;
    char rest[PATH_MAX]; /* of the path */
    char name[PATH_MAX]; /* the component that was taken last */
    int directory;       /* that holds it */
    int found;           /* it, with O_PATH */
    hats_file_stamp stamp;
    uint32_t links;
} path_walk;

static void close_walk(const path_walk *walk) {
    if (walk->directory >= 0) {
        (void)close(walk->directory);
    }
    if (walk->found >= 0) {
        (void)close(walk->found);
    }
}

static int arrive(path_walk *walk, int fd) {
    if (fd < 0) {
        return errno;
    }
    if (walk->directory >= 0) {
        (void)close(walk->directory);
    }
    walk->directory = walk->found;
    walk->found = fd;
    return hats_stamp_at(fd, "", &walk->stamp);
}

/* Puts the link's target before the rest of the path, and steps back to the link's directory. */
static int follow_link(path_walk *walk) {
    if (walk->stamp.owner != 0 && walk->stamp.owner != geteuid()) {
        return HATS_PROBLEM_FOREIGN_LINK;
    }
    if (++walk->links > MAX_LINKS) {
        return ELOOP;
    }
    char target[PATH_MAX];
    const ssize_t size = readlinkat(walk->found, "", target, sizeof target);
    if (size < 0) {
        return errno;
    }
    const size_t rest = strlen(walk->rest) + 1;
    if ((size_t)size + rest > sizeof target) {
        return ENAMETOOLONG;
    }
    memmove(walk->rest + size, walk->rest, rest);
    memcpy(walk->rest, target, (size_t)size);
    const char *start = target[0] == '/' ? "/" : ".";
    return arrive(walk, openat(walk->directory, start, O_PATH | O_CLOEXEC));
}

static bool is_in_trail(const path_walk *walk) {
    return hats_stamps_are_one_inode(&walk->stamp, walk->trail);
}

static bool take_component(path_walk *walk) {
    const char *start = walk->rest + strspn(walk->rest, "/");
    const size_t size = strcspn(start, "/");
    if (size == 0) {
        return false;
    }
    memcpy(walk->name, start, size);
    walk->name[size] = '\0';
    memmove(walk->rest, start + size, strlen(start + size) + 1);
    return true;
}

static int walk_path(path_walk *walk, int directory, const char *path) {
    if ((size_t)snprintf(walk->rest, sizeof walk->rest, "%s", path) >= sizeof walk->rest) {
        return ENAMETOOLONG;
    }
    int problem = arrive(walk, openat(directory, path[0] == '/' ? "/" : ".", O_PATH | O_CLOEXEC));
    while (problem == 0 && !is_in_trail(walk) && take_component(walk)) {
        problem = arrive(walk, openat(walk->found, walk->name, O_PATH | O_NOFOLLOW | O_CLOEXEC));
        if (problem == 0 && S_ISLNK(walk->stamp.mode)) {
            problem = follow_link(walk);
        }
    }
    return problem == 0 && is_in_trail(walk) ? HATS_PROBLEM_OWN_DIRECTORY : problem;
}

int hats_safe_find(const hats_file_stamp *trail, int directory, const char *path,
                   hats_file_stamp *stamp, int *fd) {
    path_walk walk = {.trail = trail, .directory = -1, .found = -1};
    const int problem = walk_path(&walk, directory, path);
    *stamp = walk.stamp;
    if (problem == 0 && fd != NULL) {
        *fd = walk.found;
        walk.found = -1;
    }
    close_walk(&walk);
    return problem;
}

static int open_found(const path_walk *walk, hats_file_stamp *stamp, int *fd) {
    if (!S_ISREG(walk->stamp.mode)) {
        return HATS_PROBLEM_SPECIAL_FILE;
    }
    /* If something else has just taken the name, these flags make opening it harmless. */
    const int opened = openat(walk->directory, walk->name,
                              O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (opened < 0) {
        return errno;
    }
    if (hats_stamp_at(opened, "", stamp) != 0 || !hats_stamps_are_one_inode(stamp, &walk->stamp)) {
        (void)close(opened);
        return ENOENT;
    }
    *fd = opened;
    return 0;
}

int hats_safe_open(const hats_file_stamp *trail, const char *path, hats_file_stamp *stamp,
                   int *fd) {
    path_walk walk = {.trail = trail, .directory = -1, .found = -1};
    int problem = walk_path(&walk, AT_FDCWD, path);
    if (problem == 0) {
        problem = open_found(&walk, stamp, fd);
    }
    close_walk(&walk);
    return problem;
}

bool hats_problem_is_absence(int problem) {
    return problem == ENOENT || problem == ENOTDIR || problem == ESTALE;
}

/* The kernel grants a lease to read only while nobody can write. */
hats_file_writer hats_file_writer_of(int fd) {
    if (fcntl(fd, F_SETLEASE, F_RDLCK) != 0) {
        return errno == EAGAIN ? HATS_WRITER_SOME : HATS_WRITER_UNKNOWN;
    }
    (void)fcntl(fd, F_SETLEASE, F_UNLCK);
    return HATS_WRITER_NONE;
}
