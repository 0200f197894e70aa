/* Microseconds per node to read a bundle, and to take its SHA-256; the best of five rounds.
 * Usage: reading_parts BUNDLE */
#include "base/file.h"
#include "bundle/read.h"

#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static double now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static double time_hashing(uint64_t size) {
    static uint8_t block[64 * 1024];
    hats_sha256_state hash;
    const double start = now_us();
    hats_sha256_init(&hash);
    for (uint64_t done = 0; done < size; done += sizeof block) {
        hats_sha256_update(&hash, block, sizeof block);
    }
    hats_sha256_final(&hash, block);
    return now_us() - start;
}

int main(int argc, char **argv) {
    const int fd = argc == 2 ? open(argv[1], O_RDONLY) : -1;
    hats_error error = {.message = "usage: reading_parts BUNDLE"};
    hats_bundle_summary summary = {0};
    hats_cpu cpu = HATS_CPU_PORTABLE;
    double reading = 1e300, hashing = 1e300;
    for (uint32_t round = 0; round < 5; round++) {
        const double start = now_us();
        if (fd < 0 || !hats_cpu_from_environment(&cpu, &error) ||
            !hats_bundle_read_file(fd, argv[1], cpu, &(hats_bundle_visitor){0}, &summary, &error)) {
            fprintf(stderr, "%s\n", error.message);
            return 2;
        }
        const double read = now_us() - start;
        const double hashed = time_hashing((uint64_t)lseek(fd, 0, SEEK_END));
        reading = read < reading ? read : reading;
        hashing = hashed < hashing ? hashed : hashing;
    }
    printf("reading\t%.2f\ninput-sha256\t%.2f\n", reading / (double)summary.node_count,
           hashing / (double)summary.node_count);
    return 0;
}
