/* Makes the processes that change a directory's files take turns, also from several machines. */
#ifndef HATS_BASE_LOCK_H
#define HATS_BASE_LOCK_H

#include "base/error.h"

/* NFS keeps a lock on a directory to one machine, so the lock is on a file of this name in it. The
 * file goes with the lock. One that a killed process left does no harm. */
#define HATS_LOCK_FILE ".hats.lock"

/* Starts as {0}. */
typedef struct {
    bool is_held;
    int directory;
    int file;
} hats_directory_lock;

/* Waits for any other holder. A process that may not write in `directory` can change nothing there,
 * so it succeeds without the lock. */
HATS_MUST_USE bool hats_directory_lock_take(hats_directory_lock *lock, const char *directory,
                                            hats_error *error);

/* Accepts a lock that is not held. */
void hats_directory_lock_release(hats_directory_lock *lock);

/* As flock, and goes on waiting after a signal. On false, errno says why. */
bool hats_wait_for_lock(int fd, int operation);

#endif
