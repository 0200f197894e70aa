#include "actions.h"

#include "base/bytes.h"

#include <stdlib.h>

static int compare_in_any_case(const void *a, const void *b) {
    const uint8_t *left = *(const uint8_t *const *)a;
    const uint8_t *right = *(const uint8_t *const *)b;
    for (; *left != 0 && hats_ascii_lower(*left) == hats_ascii_lower(*right); left++) {
        right++;
    }
    return hats_ascii_lower(*left) - hats_ascii_lower(*right);
}

static int compare_names(const void *a, const void *b) {
    const int order = compare_in_any_case(a, b);
    return order != 0 ? order : strcmp(*(const char *const *)a, *(const char *const *)b);
}

void hats_actions_sort(hats_actions *actions) {
    qsort(actions->names, actions->count, sizeof *actions->names, compare_names);
}

bool hats_actions_have(const hats_actions *actions, const char *name) {
    return actions->count > 0 &&
           bsearch(&name, actions->names, actions->count, sizeof name, compare_names) != NULL;
}

const char *hats_actions_in_other_case(const hats_actions *actions, const char *name) {
    const char **found = actions->count > 0 ? bsearch(&name, actions->names, actions->count,
                                                      sizeof name, compare_in_any_case)
                                            : NULL;
    if (found == NULL || hats_actions_have(actions, name)) {
        return NULL;
    }
    /* Which of several spellings bsearch finds depends on the C library. */
    while (found > actions->names && compare_in_any_case(found - 1, &name) == 0) {
        found--;
    }
    return *found;
}

const char *hats_action_doubt(const char *name, bool is_in_list) {
    if (strpbrk(name, "*|") != NULL) {
        return "an action is a name and not a pattern; list each one, as in [READ, WRITE]";
    }
    if (name[0] == ' ' || name[strlen(name) - 1] == ' ') {
        return "the name of this action starts or ends with a space; remove it";
    }
    if (strpbrk(name, ",;") != NULL || strstr(name, " - ") != NULL) {
        return "this reads as one name; put several actions in brackets, as in [READ, WRITE], or "
               "each after a dash on a line of its own, equally indented";
    }
    if (!is_in_list && name[0] == '-') {
        return "put a space after the dash of a list's item, or a name that starts with a dash in "
               "brackets";
    }
    if (!is_in_list && strchr(name, ' ') != NULL) {
        return "put several actions in brackets, as in [READ, WRITE], and also one name with a "
               "space";
    }
    if (!is_in_list &&
        (strcmp(name, "~") == 0 || hats_bytes_is_any_case(hats_bytes_of(name), "null"))) {
        return "this is YAML for nothing, and an action is needed; put one of that name in "
               "brackets";
    }
    return NULL;
}
