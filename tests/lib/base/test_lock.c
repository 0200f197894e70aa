#include "harness.h"

#include "base/lock.h"
#include "base/scratch.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PROCESSES = 4,
    TURNS = 200
};

static bool has_lock_file(const hats_scratch_directory *scratch) {
    return faccessat(scratch->lock, HATS_LOCK_FILE, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

static void it_is_a_writable_file_as_nfs_needs(void) {
    hats_scratch_directory scratch = {0};
    hats_directory_lock lock = {0};
    hats_error error;
    struct stat status = {0};
    REQUIRE(hats_scratch_directory_make(&scratch, &error));
    CU_ASSERT(hats_directory_lock_take(&lock, scratch.path, &error) && has_lock_file(&scratch));
    CU_ASSERT(fstat(lock.file, &status) == 0 && status.st_mode == (S_IFREG | 0666));
    CU_ASSERT((fcntl(lock.file, F_GETFL) & O_ACCMODE) == O_RDWR);
    hats_directory_lock_release(&lock);
    CU_ASSERT(!has_lock_file(&scratch));
    hats_scratch_directory_remove(&scratch);
}

/* mkdirat fails if another process is inside too. */
static bool take_turns(const hats_scratch_directory *scratch) {
    bool ok = true;
    for (size_t i = 0; ok && i < TURNS; i++) {
        hats_directory_lock lock = {0};
        hats_error error;
        ok = hats_directory_lock_take(&lock, scratch->path, &error) &&
             mkdirat(scratch->lock, "inside", 0700) == 0 && sched_yield() == 0 &&
             unlinkat(scratch->lock, "inside", AT_REMOVEDIR) == 0;
        hats_directory_lock_release(&lock);
    }
    return ok;
}

static void processes_take_turns_even_after_one_was_killed(void) {
    hats_scratch_directory scratch = {0};
    hats_error error;
    REQUIRE(hats_scratch_directory_make(&scratch, &error));
    CU_ASSERT(close(openat(scratch.lock, HATS_LOCK_FILE, O_WRONLY | O_CREAT, 0666)) == 0);
    for (size_t i = 0; i < PROCESSES; i++) {
        if (fork() == 0) {
            _exit(take_turns(&scratch) ? 0 : 1);
        }
    }
    for (size_t i = 0; i < PROCESSES; i++) {
        int status = -1;
        CU_ASSERT(wait(&status) > 0 && status == 0);
    }
    CU_ASSERT(!has_lock_file(&scratch));
    hats_scratch_directory_remove(&scratch);
}

static void a_link_or_a_missing_directory_is_refused(void) {
    hats_scratch_directory scratch = {0};
    hats_directory_lock lock = {0};
    hats_error error;
    REQUIRE(hats_scratch_directory_make(&scratch, &error));
    CU_ASSERT(symlinkat("elsewhere", scratch.lock, HATS_LOCK_FILE) == 0);
    CU_ASSERT(!hats_directory_lock_take(&lock, scratch.path, &error) &&
              strstr(error.message, "cannot lock") != NULL);
    hats_directory_lock_release(&lock);
    CU_ASSERT(has_lock_file(&scratch));
    const hats_scratch_directory gone = scratch;
    hats_scratch_directory_remove(&scratch);
    CU_ASSERT(!hats_directory_lock_take(&lock, gone.path, &error) &&
              strstr(error.message, "cannot open") != NULL);
}

TEST_MAIN(TEST(it_is_a_writable_file_as_nfs_needs),
          TEST(processes_take_turns_even_after_one_was_killed),
          TEST(a_link_or_a_missing_directory_is_refused))
