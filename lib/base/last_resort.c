#include "base/last_resort.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum {
    EXIT_FAULT = 4
};

static _Thread_local bool is_distrusted;

void hats_exit_out_of_memory(void) {
    fputs("hats: out of memory\n", stderr);
    _exit(EXIT_FAULT);
}

void hats_distrust_exit(void) {
    is_distrusted = true;
}

void hats_trust_exit(void) {
    is_distrusted = false;
}

/* exit() runs this on the thread that called it. */
__attribute__((destructor)) static void check_exit(void) {
    if (is_distrusted) {
        hats_exit_out_of_memory();
    }
}
