/* HATS_PRODUCER_TRAIL_SEAL_ON_SIGTERM. The work is done by a thread that waits for nothing else, so
 * the process ends whatever its own threads are doing. */
#include "shared.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    PATIENCE_MS = 10000
};

static _Atomic pid_t owner; /* the process that has the thread; the child of a fork does not */
static int wake[2];

static void terminate(void) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGTERM);
    (void)signal(SIGTERM, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    (void)raise(SIGTERM);
}

static bool is_handled_by(void (*handler)(int)) {
    struct sigaction present;
    return sigaction(SIGTERM, NULL, &present) == 0 && present.sa_handler == handler;
}

/* A later handler may call the one that it replaced, and does not expect the process to end. */
static void on_sigterm(int number) {
    (void)number;
    const int saved = errno;
    if (is_handled_by(on_sigterm)) {
        if (owner == getpid() && write(wake[1], "", 1) == 1) {
            /* This thread should do no more, but it may hold a lock that sealing needs. */
            sleep(1);
        } else {
            terminate();
        }
    }
    errno = saved;
}

static void ask_to_seal(hats_producer_trail *trail) {
    pthread_mutex_lock(&trail->mutex);
    trail->is_terminating = trail->is_closing = true;
    pthread_cond_signal(&trail->has_work);
    pthread_mutex_unlock(&trail->mutex);
}

static void await_end(hats_producer_trail *trail, const struct timespec *deadline) {
    pthread_mutex_lock(&trail->mutex);
    for (int cause = 0; !trail->has_ended && cause == 0;) {
        cause = pthread_cond_timedwait(&trail->has_progress, &trail->mutex, deadline);
    }
    pthread_mutex_unlock(&trail->mutex);
}

static void *seal_when_woken(void *context) {
    char sign = 0;
    if (read(wake[0], &sign, 1) != 1) {
        return context;
    }
    const struct timespec deadline = hats_deadline_in(PATIENCE_MS);
    hats_producer_trail *const first = hats_forks_lock();
    /* A parent's trails come last in the list, and their mutexes may be held for ever. */
    for (hats_producer_trail *trail = first; trail && !trail->is_in_child; trail = trail->next) {
        ask_to_seal(trail);
    }
    for (hats_producer_trail *trail = first; trail && !trail->is_in_child; trail = trail->next) {
        await_end(trail, &deadline);
    }
    terminate();
    return context;
}

static bool start_waiting(hats_error *error) {
    if (pipe2(wake, O_CLOEXEC) != 0) {
        return hats_fault(error, "cannot make a pipe: %s", strerror(errno));
    }
    pthread_t thread;
    if (!hats_trail_start_thread(&thread, seal_when_woken, NULL, error)) {
        close(wake[0]);
        close(wake[1]);
        return false;
    }
    pthread_detach(thread);
    owner = getpid();
    return true;
}

bool hats_trail_seal_on_sigterm(hats_error *error) {
    bool ok = true;
    (void)hats_forks_lock();
    /* Process 1 ignores a signal that it does not handle. */
    if (getpid() != 1 && (is_handled_by(SIG_DFL) || is_handled_by(on_sigterm))) {
        const struct sigaction action = {.sa_handler = on_sigterm, .sa_flags = SA_RESTART};
        ok = owner == getpid() || start_waiting(error);
        if (ok) {
            (void)sigaction(SIGTERM, &action, NULL);
        }
    }
    hats_forks_unlock();
    return ok;
}
