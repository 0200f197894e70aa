#include "tally.h"

#include <stdlib.h>

static int compare_iterations(const void *left, const void *right) {
    const hats_iteration *a = *(const hats_iteration *const *)left;
    const hats_iteration *b = *(const hats_iteration *const *)right;
    const int order = memcmp(a, b, sizeof *a);
    return order != 0 ? order : (a > b) - (a < b);
}

bool hats_replay_tally_iterations(hats_replay_tally *tally, hats_error *error) {
    const hats_iteration **sorted = calloc(tally->count, sizeof *sorted);
    if (sorted == NULL) {
        return hats_out_of_memory(error);
    }
    for (size_t i = 0; i < tally->count; i++) {
        sorted[i] = &tally->iterations[i];
    }
    qsort(sorted, tally->count, sizeof *sorted, compare_iterations);
    tally->usual = tally->iterations;
    tally->matches = tally->unique_frames = 0;
    for (size_t start = 0, end = 0; start < tally->count; start = end) {
        while (end < tally->count && hats_iterations_agree(sorted[start], sorted[end])) {
            end++;
        }
        tally->unique_frames +=
            start == 0 ||
            memcmp(sorted[start - 1]->frame_hash, sorted[start]->frame_hash, HATS_HASH_SIZE) != 0;
        if (end - start > tally->matches ||
            (end - start == tally->matches && sorted[start] < tally->usual)) {
            tally->usual = sorted[start];
            tally->matches = end - start;
        }
    }
    free(sorted);
    return true;
}

void hats_replay_tally_against_first(hats_replay_tally *tally) {
    tally->usual = tally->iterations;
    tally->matches = 0;
    for (size_t i = 0; i < tally->count; i++) {
        tally->matches += hats_iterations_agree(&tally->iterations[i], tally->usual);
    }
}
