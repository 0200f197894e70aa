/* Finds and opens files in directories that other users can write to. The kernel is never left to
 * follow a link: each component is opened for itself and then examined, so that no swap between
 * the check and the use can mislead a recorder that may read more than those users can. */
#ifndef HATS_FOLLOW_SAFE_OPEN_H
#define HATS_FOLLOW_SAFE_OPEN_H

#include "base/bytes.h"

#include <sys/stat.h>

/* What the file system says of a file. Times are in nanoseconds. */
typedef struct {
    uint64_t device;
    uint64_t inode;
    int64_t born; /* 0 where the file system does not say */
    int64_t modified;
    int64_t changed;
    uint64_t size;
    uint32_t links;
    uint32_t mode;
    uint32_t owner;
} hats_file_stamp;

/* The functions here return 0, or a problem: a value of errno or one of these. */
enum {
    HATS_PROBLEM_FOREIGN_LINK = -1,
    HATS_PROBLEM_OWN_DIRECTORY = -2,
    HATS_PROBLEM_SPECIAL_FILE = -3,
    HATS_PROBLEM_COMPRESSION = -4,
    HATS_PROBLEM_SECRET = -5,
};

/* Of `name` itself in `directory`, or with "" of the descriptor. */
HATS_MUST_USE int hats_stamp_at(int directory, const char *name, hats_file_stamp *stamp);

static inline bool hats_stamps_are_one_inode(const hats_file_stamp *a, const hats_file_stamp *b) {
    return a->device == b->device && a->inode == b->inode && a->born == b->born;
}

/* These follow links that root or this user owns, and never enter the directory `trail`. A relative
 * `path` starts at `directory`. The first gives a descriptor with O_PATH, if `fd` is not NULL. */
HATS_MUST_USE int hats_safe_find(const hats_file_stamp *trail, int directory, const char *path,
                                 hats_file_stamp *stamp, int *fd);

/* Opens a regular file to read it. */
HATS_MUST_USE int hats_safe_open(const hats_file_stamp *trail, const char *path,
                                 hats_file_stamp *stamp, int *fd);

/* Whether the problem is only that nothing is there. */
bool hats_problem_is_absence(int problem);

typedef enum {
    HATS_WRITER_NONE,
    HATS_WRITER_SOME,
    HATS_WRITER_UNKNOWN, /* only the file's owner and root may ask */
} hats_file_writer;

/* Whether a process has the file open for writing. SIGIO must be blocked. */
hats_file_writer hats_file_writer_of(int fd);

#endif
