#include "base/suggest.h"

#include "base/bytes.h"

enum {
    LONGEST = 64
};

static bool alike(char a, char b) {
    return hats_ascii_lower((uint8_t)(a == '_' ? '-' : a)) ==
           hats_ascii_lower((uint8_t)(b == '_' ? '-' : b));
}

static uint8_t least(uint8_t a, uint8_t b) {
    return a < b ? a : b;
}

/* Insertions, deletions, substitutions and swaps of neighbours that turn `a` into `b`. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size) {
    uint8_t cost[LONGEST + 1][LONGEST + 1] = {{0}};
    for (size_t i = 0; i <= a_size; i++) {
        for (size_t j = 0; j <= b_size; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (uint8_t)(i + j);
                continue;
            }
            uint8_t best = (uint8_t)(least(cost[i - 1][j], cost[i][j - 1]) + 1);
            best = least(best, (uint8_t)(cost[i - 1][j - 1] + !alike(a[i - 1], b[j - 1])));
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1])) {
                best = least(best, (uint8_t)(cost[i - 2][j - 2] + 1));
            }
            cost[i][j] = best;
        }
    }
    return cost[a_size][b_size];
}

void hats_suggestion_offer(hats_suggestion *suggestion, const char *name) {
    const size_t typed_size = strlen(suggestion->typed);
    const size_t name_size = strlen(name);
    if (typed_size > LONGEST || name_size > LONGEST) {
        return;
    }
    const size_t distance = edit_distance(suggestion->typed, typed_size, name, name_size);
    const bool is_abbreviation =
        typed_size >= 3 && strncmp(name, suggestion->typed, typed_size) == 0;
    const bool is_close = distance <= 1 + name_size / 4 || is_abbreviation;
    if (is_close && (suggestion->nearest == NULL || distance < suggestion->distance)) {
        suggestion->nearest = name;
        suggestion->distance = distance;
    }
}
