/* The clocks and the disk that the driver's writer sees. The linker puts them in the place of the
 * system's own. A "call" is one that changes the disk or syncs it. */
#ifndef HATS_TESTS_MACHINE_H
#define HATS_TESTS_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    MISHAP_NONE,
    MISHAP_KILL,      /* SIGKILL, after half of the call if it is a write */
    MISHAP_POWER_CUT, /* the same, and files lose their ends from the first unsynced byte */
    MISHAP_FULL,      /* from then on, whatever needs room fails after half of it */
    MISHAP_ONE_ERROR, /* that call alone fails; if it is a sync, what was unsynced is lost */
} mishap;

typedef struct {
    int64_t wall; /* milliseconds */
    int64_t steady;
    mishap coming;
    int64_t calls_before;
    int64_t calls;
    int64_t bytes_written;
} machine_state;

extern machine_state machine;

#endif
