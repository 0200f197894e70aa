#include "shared.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static bool has_handlers;
static hats_producer_trail *open_trails;

static void lock(void) {
    pthread_mutex_lock(&mutex);
}

hats_producer_trail *hats_forks_lock(void) {
    lock();
    return open_trails;
}

void hats_forks_unlock(void) {
    pthread_mutex_unlock(&mutex);
}

static void disown_all(void) {
    for (hats_producer_trail *trail = open_trails; trail != NULL; trail = trail->next) {
        trail->is_in_child = true;
        if (trail->writer != NULL) {
            hats_writer_disown(trail->writer);
        }
    }
    hats_forks_unlock();
}

static void install_handlers(void) {
    has_handlers = pthread_atfork(lock, hats_forks_unlock, disown_all) == 0;
}

bool hats_forks_watch(hats_producer_trail *trail, hats_error *error) {
    pthread_once(&once, install_handlers);
    if (!has_handlers) {
        return hats_out_of_memory(error);
    }
    lock();
    trail->next = open_trails;
    open_trails = trail;
    hats_forks_unlock();
    return true;
}

void hats_forks_forget(hats_producer_trail *trail) {
    lock();
    for (hats_producer_trail **link = &open_trails; *link != NULL; link = &(*link)->next) {
        if (*link == trail) {
            *link = trail->next;
            break;
        }
    }
    hats_forks_unlock();
}

hats_trail_writer *hats_forks_take_writer(hats_producer_trail *trail) {
    lock();
    hats_trail_writer *writer = trail->writer;
    trail->writer = NULL;
    hats_forks_unlock();
    return writer;
}
