/* A number of bytes as messages give it. */
#ifndef HATS_BASE_SIZE_H
#define HATS_BASE_SIZE_H

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    char text[32];
} hats_size_text;

/* "16 MiB", in the largest unit that is exact, for use within one expression. */
static inline hats_size_text hats_size_in_words(uint64_t size) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB"};
    size_t unit = 0;
    for (; size > 0 && size % 1024 == 0 && unit + 1 < sizeof units / sizeof *units; unit++) {
        size /= 1024;
    }
    hats_size_text words;
    snprintf(words.text, sizeof words.text, "%" PRIu64 " %s", size, units[unit]);
    return words;
}

#endif
