/* Finds the name that somebody probably meant. */
#ifndef HATS_BASE_SUGGEST_H
#define HATS_BASE_SUGGEST_H

#include <stddef.h>

/* Start as {.typed = word} and offer every valid name. `nearest` is then the closest of them, or
 * NULL if none is close; it points at the offered text. */
typedef struct {
    const char *typed;
    const char *nearest;
    size_t distance;
} hats_suggestion;

void hats_suggestion_offer(hats_suggestion *suggestion, const char *name);

#endif
