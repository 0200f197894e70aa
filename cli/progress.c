#include "progress.h"

#include "base/monotonic.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum {
    FIRST_DRAW_NS = 300000000,
    REDRAW_NS = 100000000,
    BAR_WIDTH = 30,
    MEGABYTE = 1000000
};

hats_progress hats_progress_start(const char *label) {
    return (hats_progress){.label = label,
                           .is_enabled = isatty(STDERR_FILENO) != 0,
                           .next_draw_ns = hats_monotonic_ns() + FIRST_DRAW_NS};
}

void hats_progress_update(void *progress, uint64_t done, uint64_t total) {
    static const char full[BAR_WIDTH + 1] = "##############################";
    hats_progress *bar = progress;
    if (!bar->is_enabled || hats_monotonic_ns() < bar->next_draw_ns) {
        return;
    }
    bar->next_draw_ns = hats_monotonic_ns() + REDRAW_NS;
    bar->is_drawn = true;
    if (total == 0) {
        fprintf(stderr, "\r%s %" PRIu64 " MB", bar->label, done / MEGABYTE);
        return;
    }
    const uint64_t percent = done < total ? done * 100 / total : 100;
    fprintf(stderr, "\r%s [%-*.*s] %3" PRIu64 "%%", bar->label, BAR_WIDTH,
            (int)(percent * BAR_WIDTH / 100), full, percent);
}

void hats_progress_clear(hats_progress *progress) {
    if (progress->is_drawn) {
        fprintf(stderr, "\r%*s\r", 2 * BAR_WIDTH, "");
        progress->is_drawn = false;
    }
}
