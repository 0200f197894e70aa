/* The stamp lets a command skip reading the whole journal when no file was touched. It notices
 * accidents and casual edits; a head or an entry never rests on it. */
#include "internal.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

enum {
    LINE_SIZE = 4 * 21,
    STAMP_SIZE = 2 * LINE_SIZE
};

static uint64_t nanoseconds(struct timespec time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static void describe(const struct stat *file, char *line) {
    snprintf(line, LINE_SIZE + 1, "%020" PRIu64 " %020" PRIu64 " %020" PRIu64 " %020" PRIu64 "\n",
             (uint64_t)file->st_ino, (uint64_t)file->st_size, nanoseconds(file->st_mtim),
             nanoseconds(file->st_ctim));
}

static bool take_stamp(const hats_journal *journal, char stamp[STAMP_SIZE + 1]) {
    struct stat file, db;
    if (fstat(journal->file.fd, &file) != 0 || stat(journal->paths.db, &db) != 0) {
        return false;
    }
    describe(&file, stamp);
    describe(&db, stamp + LINE_SIZE);
    return true;
}

/* File times move in ticks of some milliseconds. Dating a file a moment back makes a write within
 * the same tick show. */
static void date_back(const char *path) {
    struct stat file;
    if (stat(path, &file) == 0) {
        const uint64_t time = nanoseconds(file.st_mtim) - 1;
        const struct timespec times[2] = {{0, UTIME_OMIT},
                                          {(time_t)(time / 1000000000), (long)(time % 1000000000)}};
        utimensat(AT_FDCWD, path, times, 0);
    }
}

/* A stamp that could not be written costs the next command a full check, and nothing else. */
void hats_journal_stamp_write(const hats_journal *journal) {
    char stamp[STAMP_SIZE + 1];
    date_back(journal->paths.journal);
    date_back(journal->paths.db);
    const int fd = open(journal->paths.stamp, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (fd < 0) {
        return;
    }
    if (!take_stamp(journal, stamp) || write(fd, stamp, STAMP_SIZE) != STAMP_SIZE) {
        unlink(journal->paths.stamp);
    }
    close(fd);
}

bool hats_journal_stamp_holds(const hats_journal *journal) {
    char now[STAMP_SIZE + 1], then[STAMP_SIZE];
    const int fd = open(journal->paths.stamp, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return false;
    }
    const bool holds = read(fd, then, STAMP_SIZE) == STAMP_SIZE && take_stamp(journal, now) &&
                       memcmp(now, then, STAMP_SIZE) == 0;
    close(fd);
    return holds && access(journal->paths.db_rollback, F_OK) != 0;
}

void hats_journal_stamp_remove(const hats_journal *journal) {
    if (journal->is_writable) {
        unlink(journal->paths.stamp);
    }
}
