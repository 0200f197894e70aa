/* Records messages in a trail from several threads, as a server would.
 *
 *     hats trail init trail --name shop
 *     record-messages trail 'order 17 paid' 'order 18 refunded'
 */
#include <hats/trail.h>

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_REQUESTS = 64,
    PATIENCE_MS = 60 * 1000,
};

typedef struct {
    hats_producer_trail *trail;
    const char *message;
    pthread_t thread;
    bool is_recorded;
} request;

/* It answers only once the message would survive a crash. */
static void *handle(void *context) {
    request *job = context;
    hats_producer_error error;
    job->is_recorded =
        hats_producer_trail_add(job->trail, "orders", job->message, strlen(job->message), &error) &&
        hats_producer_trail_wait(job->trail, PATIENCE_MS, &error);
    if (job->is_recorded) {
        (void)printf("recorded: %s\n", job->message);
    } else {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    return NULL;
}

int main(int argc, char **argv) {
    const int count = argc - 2;
    if (count < 1 || count > MOST_REQUESTS) {
        (void)fprintf(stderr, "usage: record-messages TRAIL MESSAGE...\n");
        return 2;
    }
    hats_producer_error error;
    hats_producer_trail *trail = hats_producer_trail_open(argv[1], NULL, &error);
    if (trail == NULL) {
        (void)fprintf(stderr, "%s\n", error.message);
        return error.kind;
    }

    request requests[MOST_REQUESTS];
    int started = 0;
    for (; started < count; started++) {
        request *job = &requests[started];
        *job = (request){.trail = trail, .message = argv[2 + started]};
        if (pthread_create(&job->thread, NULL, handle, job) != 0) {
            break;
        }
    }
    int recorded = 0;
    for (int i = 0; i < started; i++) {
        pthread_join(requests[i].thread, NULL);
        recorded += requests[i].is_recorded;
    }

    if (!hats_producer_trail_close(trail, &error)) {
        (void)fprintf(stderr, "%s\n", error.message);
        return error.kind;
    }
    return recorded == count ? 0 : 2;
}
