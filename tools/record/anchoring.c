#include "anchoring.h"

#include "writer/home.h"
#include "writer/status.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PERIOD_MS = 1000,
    REFUSAL_PAUSE_MS = 10 * 1000, /* after the program gave up, as it likely would again */
    GRACE_MS = 2000,              /* past its own deadline, before the program is killed */
};

struct hats_anchoring {
    const char *trail;
    char program[PATH_MAX];
    void (*note)(const char *text);
    pthread_t thread;
    int stop[2]; /* a pipe, which is closed to end the thread */
    pid_t child;
    int to_child; /* -1 while there is none */
    int pause_ms; /* before the next start */
};

/* The next program that starts drops this alarm, since it is about none of its peers. */
static void raise_alarm(const hats_anchoring *self, const char *what) {
    hats_status status = {0};
    hats_error alarm, unused;
    (void)hats_fail(&alarm, "nothing is being anchored: %s", what);
    if (!hats_status_load(&status, self->trail, HATS_STATUS_OF_ANCHORS, &unused)) {
        hats_status_free(&status);
    }
    if (hats_status_set_alarm(&status, "anchoring", alarm.message)) {
        self->note(alarm.message);
    }
    (void)hats_status_save(&status, self->trail, HATS_STATUS_OF_ANCHORS, &unused);
    hats_status_free(&status);
}

/* Returns 0 or an errno. The child inherits this thread's mask, in which every signal is blocked.
 */
static int spawn(hats_anchoring *self) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return errno;
    }
    char *const words[] = {self->program, HATS_ANCHOR_BESIDE, "--", (char *)self->trail, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int cause = posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    if (cause == 0) {
        cause = posix_spawn(&self->child, self->program, &actions, NULL, words, environ);
    }
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    self->to_child = ends[1];
    if (cause != 0) {
        hats_close_fd(&self->to_child);
    }
    return cause;
}

static void start_if_wanted(hats_anchoring *self) {
    if (self->to_child >= 0 ||
        access(hats_home_file(self->trail, HATS_HOME_ANCHORS).text, F_OK) != 0) {
        return;
    }
    const int cause = spawn(self);
    if (cause != 0) {
        hats_error what;
        (void)hats_fail(
            &what, "%s cannot be started: %s; is hats installed whole, with the feature ANCHOR?",
            self->program, strerror(cause));
        raise_alarm(self, what.message);
    }
}

static void reap(hats_anchoring *self, bool was_asked_to_end) {
    int status = 0;
    hats_close_fd(&self->to_child);
    (void)waitpid(self->child, &status, 0);
    self->pause_ms = WIFSIGNALED(status) ? PERIOD_MS : REFUSAL_PAUSE_MS;
    if (status != 0 || !was_asked_to_end) {
        hats_error what;
        (void)hats_fail(
            &what,
            "the process that does it ended with %s %d; the recorder's own output may say why",
            WIFSIGNALED(status) ? "signal" : "exit code",
            WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
        raise_alarm(self, what.message);
    }
}

/* A pipe whose reader has ended reports an error, even if no event is asked for. */
static void let_child_finish(hats_anchoring *self) {
    struct pollfd child = {.fd = self->to_child};
    if (write(self->to_child, "", 1) == 1 &&
        poll(&child, 1, HATS_ANCHOR_FINISH_MS + GRACE_MS) <= 0) {
        (void)kill(self->child, SIGKILL);
    }
    reap(self, true);
}

static void *supervise(void *context) {
    hats_anchoring *self = context;
    for (bool is_stopping = false; !is_stopping;) {
        struct pollfd watched[] = {{.fd = self->stop[0]}, {.fd = self->to_child}};
        (void)poll(watched, HATS_COUNT(watched), self->to_child >= 0 ? -1 : self->pause_ms);
        is_stopping = watched[0].revents != 0;
        self->pause_ms = PERIOD_MS;
        if (watched[1].revents != 0) {
            reap(self, false);
        }
        if (watched[1].revents == 0 || is_stopping) {
            start_if_wanted(self);
        }
    }
    if (self->to_child >= 0) {
        let_child_finish(self);
    }
    return NULL;
}

hats_anchoring *hats_anchoring_start(const char *trail, const char *private_directory,
                                     void (*note)(const char *text), hats_error *error) {
    hats_anchoring *self = malloc(sizeof *self);
    if (self == NULL) {
        (void)hats_out_of_memory(error);
        return NULL;
    }
    *self = (hats_anchoring){.trail = trail, .note = note, .stop = {-1, -1}, .to_child = -1};
    (void)snprintf(self->program, sizeof self->program, "%s/" HATS_ANCHOR_PROGRAM,
                   private_directory);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int cause = pipe2(self->stop, O_CLOEXEC) == 0
                          ? pthread_create(&self->thread, NULL, supervise, self)
                          : errno;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (cause == 0) {
        return self;
    }
    (void)hats_fault(error, "cannot start the thread that looks after anchoring: %s",
                     strerror(cause));
    hats_close_fd(&self->stop[0]);
    hats_close_fd(&self->stop[1]);
    free(self);
    return NULL;
}

void hats_anchoring_finish(hats_anchoring *anchoring) {
    if (anchoring != NULL) {
        close(anchoring->stop[1]);
        pthread_join(anchoring->thread, NULL);
        close(anchoring->stop[0]);
        free(anchoring);
    }
}
