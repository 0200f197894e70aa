#include "stage_flags.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_FLAGS = 96,
    LONGEST_HELP = 400
};

typedef struct {
    hats_flag flags[MOST_FLAGS + 1];
    char help[MOST_FLAGS][LONGEST_HELP];
} flag_list;

static flag_list all, unkept;

/* The row of this name, which is empty if it is new. */
static size_t row_for(const flag_list *list, const char *name) {
    size_t row = 0;
    while (list->flags[row].name != NULL && strcmp(list->flags[row].name, name) != 0) {
        row++;
    }
    if (row == MOST_FLAGS) {
        abort(); /* the catalogue is fixed at build time, so any test would show it */
    }
    return row;
}

/* Stages that share an option each add their own words about it. */
static void add_option(const hats_parameter *option) {
    const size_t row = row_for(&all, option->name);
    hats_flag *flag = &all.flags[row];
    if (flag->name == NULL) {
        *flag = (hats_flag){.name = option->name,
                            .value_name = option->value_name,
                            .help = option->help,
                            .traits = HATS_FLAG_FOR_STAGES};
    } else if (strstr(flag->help, option->help) == NULL) {
        char joined[LONGEST_HELP];
        snprintf(joined, sizeof joined, "%s; %s", flag->help, option->help);
        flag->help = memcpy(all.help[row], joined, strlen(joined) + 1);
    }
    flag->traits |= (option->flags & HATS_PARAMETER_REPEATS) != 0 ? HATS_FLAG_REPEATS : 0U;
    flag->traits |= (option->flags & HATS_PARAMETER_PATH) != 0 ? HATS_FLAG_INPUT_FILE : 0U;
}

static void add_if_unkept(const hats_parameter *option) {
    if ((option->flags & (HATS_PARAMETER_PATH | HATS_PARAMETER_PUBLIC)) == HATS_PARAMETER_PATH) {
        const size_t row = row_for(&unkept, option->name);
        snprintf(unkept.help[row], LONGEST_HELP, "where the run's --%s is now", option->name);
        unkept.flags[row] = (hats_flag){.name = option->name,
                                        .value_name = "PATH",
                                        .help = unkept.help[row],
                                        .traits = HATS_FLAG_REPEATS | HATS_FLAG_FOR_STAGES};
    }
}

static void for_each_option(void (*add)(const hats_parameter *option)) {
    hats_declaration stage;
    for (size_t i = 0; hats_declaration_at(NULL, i, &stage); i++) {
        for (const hats_parameter *option = stage.options; option != NULL && option->name != NULL;
             option++) {
            add(option);
        }
    }
}

static void list_all(void) {
    for_each_option(add_option);
}

static void list_unkept(void) {
    for_each_option(add_if_unkept);
}

const hats_flag *hats_stage_flags(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_all);
    return all.flags;
}

const hats_flag *hats_unkept_file_flags(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_unkept);
    return unkept.flags;
}
