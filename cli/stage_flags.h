/* The options that our stages declare, as rows for a command's flags: {.made = hats_stage_flags}.
 */
#ifndef HATS_CLI_STAGE_FLAGS_H
#define HATS_CLI_STAGE_FLAGS_H

#include "command.h"

const hats_flag *hats_stage_flags(void);

/* Those that name a file which may hold a secret, and so one that a journal may not have kept. */
const hats_flag *hats_unkept_file_flags(void);

#endif
