/* Rows that the flags of seal and append share. */
#ifndef HATS_SEAL_COMMAND_FLAGS_H
#define HATS_SEAL_COMMAND_FLAGS_H

#include "command_signing_key.h"

#include <stddef.h>

static const hats_flag hats_sealing_flags[] = {
    HATS_FLAG_PASSPHRASE_FILE,
    {.name = "final", .help = "the log is finished: seal its last line even if it has no LF"},
    {.name = "at", .value_name = "TIME", .help = "the time of sealing (default: now)"},
    {.name = "jobs",
     .value_name = "N",
     .help = "threads that hash and sign (default: all cores)",
     .letter = 'j'},
    {.name = NULL},
};

#endif
