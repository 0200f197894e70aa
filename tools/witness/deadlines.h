/* Ends the connections that take too long over a request. libmicrohttpd's own timeout starts again
 * with every byte, so a client could hold a connection by sending one now and then. */
#ifndef HATS_WITNESS_DEADLINES_H
#define HATS_WITNESS_DEADLINES_H

#include <pthread.h>
#include <stdint.h>
#include <sys/queue.h>

typedef struct hats_deadline hats_deadline;

/* Starts with `lock` and `allowance_ms` set. Threads may share it. */
typedef struct {
    pthread_mutex_t lock;
    int64_t allowance_ms;
    LIST_HEAD(, hats_deadline) open;
} hats_deadlines;

/* If memory runs out it ends the connection and returns NULL, which the next two accept. */
hats_deadline *hats_deadline_start(hats_deadlines *all, int socket);
void hats_deadline_renew(hats_deadlines *all, hats_deadline *deadline);

/* Must come before the socket is closed. */
void hats_deadline_end(hats_deadlines *all, hats_deadline *deadline);

void hats_deadlines_enforce(hats_deadlines *all);

#endif
