/* record_slowly TRAIL STEP_MS: records standard input from 2026-05-15 on, as if a line came about
 * every STEP_MS. The writer is the real one, but this program is its clock, and syncs nothing. */
#include "base/number.h"
#include "tools/record/writer/writer.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    LONGEST_TICK_MS = 30 * 1000 /* the writer takes a longer one for a pause */
};

static int64_t now_ms = INT64_C(1778803200000);

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved */
int clock_gettime(clockid_t id, struct timespec *time) {
    (void)id;
    *time = (struct timespec){.tv_sec = now_ms / 1000, .tv_nsec = now_ms % 1000 * 1000000};
    return 0;
}

int fsync(int fd) {
    (void)fd;
    return 0;
}

int fdatasync(int fd) {
    return fsync(fd);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static hats_bytes watching(void *context) {
    (void)context;
    return hats_bytes_of("{\"event\":\"watching\",\"patterns\":[\"/var/log/nginx/*.log\"]}");
}

static bool wait_until(hats_trail_writer *writer, int64_t time, hats_error *error) {
    int32_t unused = 0;
    bool ok = true;
    while (ok && now_ms < time) {
        now_ms = time - now_ms < LONGEST_TICK_MS ? time : now_ms + LONGEST_TICK_MS;
        ok = hats_writer_tick(writer, &unused, error);
    }
    return ok;
}

/* Each line comes at a random moment of its step, since even steps would pack to nothing. */
static bool record(hats_trail_writer *writer, uint64_t step_ms, hats_error *error) {
    const int64_t start = now_ms;
    char line[4096];
    uint64_t noise = 1;
    for (uint64_t number = 0; fgets(line, sizeof line, stdin) != NULL; number++) {
        noise = noise * UINT64_C(6364136223846793005) + 1;
        const hats_writer_step step = {.source = hats_bytes_of("/var/log/nginx/access.log"),
                                       .text = hats_bytes_of(line)};
        if (!wait_until(writer, start + (int64_t)(number * step_ms + (noise >> 33) % step_ms),
                        error) ||
            !hats_writer_add(writer, &step, error)) {
            return false;
        }
    }
    return hats_writer_finish(writer, error);
}

int main(int argc, char **argv) {
    uint64_t step_ms = 0;
    if (argc != 3 || !hats_number_parse(hats_bytes_of(argv[2]), INT32_MAX, &step_ms) ||
        step_ms == 0) {
        (void)fputs("usage: record_slowly TRAIL STEP_MS\n", stderr);
        return 2;
    }
    hats_error error;
    hats_trail_writer *writer =
        hats_writer_open(argv[1], &(hats_writer_options){.watching = watching}, &error);
    const bool ok = writer != NULL && record(writer, step_ms, &error);
    hats_writer_free(writer);
    if (!ok) {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    return ok ? 0 : 1;
}
