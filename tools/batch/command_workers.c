/* Whole files on single threads share nothing, and so scale best. A file gets more threads only by
 * its share of the bytes in hand, so that one large file among small ones does not end up alone on
 * one core. Threads work at most a window ahead of the oldest unfinished input, which bounds the
 * memory that waiting results take. */
#include "command_workers.h"

#include "cli/output.h"
#include "cli/progress.h"

#include "base/heap.h"
#include "base/parallel.h"
#include "json/dump.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    WINDOW_PER_THREAD = 64,
    MOST_WAITING_BYTES = 4 * 1024 * 1024,
    LEAST_WEIGHT = 64 * 1024, /* what opening and closing an input is worth, in bytes read */
};

typedef struct {
    hats_prepared item;
    bool is_done;
} place;

typedef struct {
    const hats_batch_work *orders;
    hats_journal_verify_function *into_journal; /* or NULL */
    uint32_t jobs;
    size_t window;

    pthread_mutex_t lock; /* for what follows */
    pthread_cond_t changed;
    place *places; /* a ring of `window` */
    size_t started;
    size_t handed_over;
    uint32_t busy_threads;
    uint64_t weight_in_hand; /* of the running inputs, and of a window of those to come */
    size_t waiting_bytes;
    uint64_t weight_done;
    uint64_t weight_of_all;
    hats_progress progress;
    bool has_stopped;
    hats_error *error;
} workers;

static uint64_t weight_of(const workers *c, size_t index) {
    const uint64_t most = (uint64_t)1 << 36; /* so that sums and shares cannot overflow */
    const hats_inputs *inputs = c->orders->inputs;
    if (index >= inputs->count) {
        return 0;
    }
    return LEAST_WEIGHT + (inputs->items[index].size < most ? inputs->items[index].size : most);
}

static uint32_t threads_for(const workers *c, size_t index) {
    const uint64_t share =
        (weight_of(c, index) * c->jobs + c->weight_in_hand / 2) / c->weight_in_hand;
    return c->into_journal != NULL ? c->jobs : share > 1 ? (uint32_t)share : 1;
}

static void verify_one(workers *c, const hats_listed *input, uint32_t threads,
                       hats_prepared *item) {
    hats_session session = *c->orders->session;
    session.request.jobs = threads;
    if (c->orders->inputs->count == 1) {
        session.request.progress = hats_progress_update;
        session.request.progress_context = &c->progress;
    }
    hats_result *result = NULL;
    if (input->problem != NULL) {
        hats_error problem;
        hats_error_set(&problem, false, 0, 0, "%s", input->problem);
        result = hats_result_of_error(&problem);
    } else if (c->into_journal != NULL) {
        char *text = hats_json_into_line(c->into_journal(&session, input->path));
        hats_prepared_start(item, input->name, NULL, text);
        free(text);
        return;
    } else {
        result = hats_session_run(&session, input->path);
    }
    const hats_reporter *reporter = c->orders->reporter;
    char *text = reporter != NULL && reporter->format->is_brief ? hats_result_brief_json(result)
                                                                : hats_result_json(result);
    hats_prepared_start(item, input->name, hats_result_found_log(result), text);
    free(text);
    hats_result_free(result);
}

static void hand_over(workers *c) {
    for (place *next;
         !c->has_stopped && (next = &c->places[c->handed_over % c->window])->is_done;) {
        if (c->progress.is_drawn && isatty(STDOUT_FILENO)) {
            hats_progress_clear(&c->progress);
        }
        c->has_stopped = next->item.result == NULL
                             ? !hats_out_of_memory(c->error)
                             : !c->orders->take(c->orders->context, &next->item, c->error);
        c->waiting_bytes -= next->item.line.size;
        hats_prepared_free(&next->item);
        next->is_done = false;
        c->handed_over++;
    }
}

static bool may_start(const workers *c) {
    return c->busy_threads < c->jobs && c->started - c->handed_over < c->window &&
           c->waiting_bytes < MOST_WAITING_BYTES;
}

/* With the lock held, which it lets go meanwhile. */
static void do_next(workers *c) {
    const size_t index = c->started++;
    const hats_listed *input = &c->orders->inputs->items[index];
    const uint32_t threads = threads_for(c, index);
    c->weight_in_hand += weight_of(c, index + c->window);
    c->busy_threads += threads;
    pthread_mutex_unlock(&c->lock);

    hats_prepared item = {0};
    verify_one(c, input, threads, &item);
    hats_reporter_prepare(c->orders->reporter, &item, index == 0);

    pthread_mutex_lock(&c->lock);
    c->places[index % c->window] = (place){item, true};
    c->waiting_bytes += item.line.size;
    c->busy_threads -= threads;
    c->weight_in_hand -= weight_of(c, index);
    c->weight_done += weight_of(c, index);
    hand_over(c);
    hats_progress_update(&c->progress, c->weight_done, c->weight_of_all);
    pthread_cond_broadcast(&c->changed);
}

static void work(void *context, size_t thread) {
    workers *c = context;
    (void)thread;
    pthread_mutex_lock(&c->lock);
    while (!c->has_stopped && c->started < c->orders->inputs->count) {
        if (may_start(c)) {
            do_next(c);
        } else {
            pthread_cond_wait(&c->changed, &c->lock);
        }
    }
    pthread_mutex_unlock(&c->lock);
}

/* A journal's entries go in one at a time, so that their order is the inputs'. */
static bool find_journal(workers *c, hats_error *error) {
    if (!hats_flag_given(c->orders->session->arguments, "journal")) {
        return true;
    }
    c->into_journal = hats_load_journal_verify(error);
    return c->into_journal != NULL;
}

bool hats_batch_verify(const hats_batch_work *orders, hats_error *error) {
    const size_t count = orders->inputs->count;
    workers c = {.orders = orders,
                 .jobs = hats_jobs_that_fit(orders->session->request.jobs),
                 .window = (size_t)orders->session->request.jobs * WINDOW_PER_THREAD,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .progress = hats_progress_start("Verifying"),
                 .error = error};
    if (!find_journal(&c, error)) {
        return false;
    }
    hats_keep_freed_memory();
    c.places = calloc(c.window, sizeof *c.places);
    if (c.places == NULL) {
        return hats_out_of_memory(error);
    }
    pthread_cond_init(&c.changed, NULL);
    for (size_t i = 0; i < count; i++) {
        c.weight_of_all += weight_of(&c, i);
        c.weight_in_hand += i < c.window ? weight_of(&c, i) : 0;
    }
    hats_parallel_for(c.into_journal != NULL ? 1 : c.jobs, count < c.jobs ? count : c.jobs, work,
                      &c);
    hats_progress_clear(&c.progress);
    for (size_t i = 0; i < c.window; i++) {
        hats_prepared_free(&c.places[i].item);
    }
    free(c.places);
    pthread_cond_destroy(&c.changed);
    pthread_mutex_destroy(&c.lock);
    return !c.has_stopped;
}
