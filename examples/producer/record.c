/* Writes events to a log and seals them as it goes. Each run continues the same log and bundle.
 *
 *     cc record.c $(pkg-config --cflags --libs hats-producer) -o record
 *     ./record acme.key agent.log agent.log.hats.json "opened ticket 17" "refunded 12.00"
 *
 * If it stops between writing the log and sealing, the next run catches up. */
#define _POSIX_C_SOURCE 200809L

#include <hats/producer.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool log_failed(hats_producer_error *error) {
    *error = (hats_producer_error){HATS_PRODUCER_ERROR, "cannot write the log"};
    return false;
}

static bool record(hats_producer *producer, FILE *log, char *const *events,
                   hats_producer_error *error) {
    rewind(log);
    if (!hats_producer_add_log(producer, fileno(log), "the log", false, error)) {
        return false;
    }
    for (; *events != NULL; events++) {
        if (!hats_producer_add(producer, *events, strlen(*events), error)) {
            return false;
        }
        if (fprintf(log, "%s\n", *events) < 0) {
            return log_failed(error);
        }
    }
    /* The log reaches the disk first, so that the bundle never names a line that was lost. */
    return (fflush(log) == 0 && fsync(fileno(log)) == 0) || log_failed(error);
}

int main(int argc, char **argv) {
    if (argc < 5) {
        (void)fputs("usage: record KEY LOG BUNDLE EVENT...\n", stderr);
        return HATS_PRODUCER_ERROR;
    }
    const char *bundle = argv[3];
    hats_producer_error error;
    hats_producer_summary summary = {.size = sizeof summary};
    hats_secret_key *key = hats_producer_key_open(argv[1], NULL, &error);
    hats_producer_options options = {.size = sizeof options, .key = key};
    if (access(bundle, F_OK) == 0) {
        options.flags = HATS_PRODUCER_APPEND;
    } else {
        options.tenant = "acme";
    }
    hats_producer *producer = key != NULL ? hats_producer_open(bundle, &options, &error) : NULL;
    FILE *log = producer != NULL ? fopen(argv[2], "a+") : NULL;
    const bool ok = producer != NULL && (log != NULL || log_failed(&error)) &&
                    record(producer, log, argv + 4, &error) &&
                    hats_producer_seal(producer, &summary, &error);
    if (log != NULL) {
        (void)fclose(log);
    }
    hats_producer_close(producer);
    hats_producer_key_close(key);
    if (!ok) {
        (void)fprintf(stderr, "record: %s\n", error.message);
        return error.kind;
    }
    (void)printf("%" PRIu64 " events sealed, content hash %s\n", summary.entries,
                 summary.content_hash);
    return 0;
}
