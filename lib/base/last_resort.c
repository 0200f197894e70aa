#include "base/last_resort.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum {
    EXIT_FAULT = 4
};

/* In a module, glibc would otherwise allocate it at its first use, and end the process if it
 * cannot.
 */
#if defined(__GLIBC__)
__attribute__((tls_model("initial-exec")))
#endif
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
