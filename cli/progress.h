/* A progress bar on standard error, drawn only on a terminal and only once a job proves long. */
#ifndef HATS_CLI_PROGRESS_H
#define HATS_CLI_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *label;
    bool is_enabled;
    bool is_drawn;
    int64_t next_draw_ns;
} hats_progress;

hats_progress hats_progress_start(const char *label);

/* `progress` is a hats_progress; the signature suits hats_request.progress. With a `total` of 0 it
 * shows `done` as megabytes. */
void hats_progress_update(void *progress, uint64_t done, uint64_t total);
void hats_progress_clear(hats_progress *progress);

#endif
