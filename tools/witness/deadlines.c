#include "deadlines.h"

#include "base/monotonic.h"

#include <stdlib.h>
#include <sys/socket.h>

struct hats_deadline {
    LIST_ENTRY(hats_deadline) link;
    int socket;
    int64_t due_ms;
};

hats_deadline *hats_deadline_start(hats_deadlines *all, int socket) {
    hats_deadline *deadline = malloc(sizeof *deadline);
    if (deadline == NULL) {
        shutdown(socket, SHUT_RDWR);
        return NULL;
    }
    *deadline =
        (hats_deadline){.socket = socket, .due_ms = hats_monotonic_ms() + all->allowance_ms};
    pthread_mutex_lock(&all->lock);
    LIST_INSERT_HEAD(&all->open, deadline, link);
    pthread_mutex_unlock(&all->lock);
    return deadline;
}

void hats_deadline_renew(hats_deadlines *all, hats_deadline *deadline) {
    if (deadline != NULL) {
        pthread_mutex_lock(&all->lock);
        deadline->due_ms = hats_monotonic_ms() + all->allowance_ms;
        pthread_mutex_unlock(&all->lock);
    }
}

void hats_deadline_end(hats_deadlines *all, hats_deadline *deadline) {
    if (deadline != NULL) {
        pthread_mutex_lock(&all->lock);
        LIST_REMOVE(deadline, link);
        pthread_mutex_unlock(&all->lock);
        free(deadline);
    }
}

void hats_deadlines_enforce(hats_deadlines *all) {
    const int64_t now = hats_monotonic_ms();
    pthread_mutex_lock(&all->lock);
    for (const hats_deadline *each = LIST_FIRST(&all->open); each != NULL;
         each = LIST_NEXT(each, link)) {
        if (each->due_ms <= now) {
            shutdown(each->socket, SHUT_RDWR);
        }
    }
    pthread_mutex_unlock(&all->lock);
}
