/* The lists of actions in a rule. */
#ifndef HATS_RULES_ACTIONS_H
#define HATS_RULES_ACTIONS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char **names; /* in NFC */
    size_t count;
} hats_actions;

/* Before they are searched. */
void hats_actions_sort(hats_actions *actions);

bool hats_actions_have(const hats_actions *actions, const char *name);

/* If `name` is not among them, one that differs from it only in the case of A to Z; or NULL. */
const char *hats_actions_in_other_case(const hats_actions *actions, const char *name);

/* NULL, or why `name` was hardly meant as the name of one action, and what to write. As one name it
 * would match nothing, and a rule that matches nothing passes. */
const char *hats_action_doubt(const char *name, bool is_in_list);

#endif
