/* What a replay prints. Scripts rely on both forms: see docs/reference/commands.md. */
#ifndef HATS_REPLAY_COMMAND_REPORT_H
#define HATS_REPLAY_COMMAND_REPORT_H

#include "command_vary.h"

#include <hats/hats.h>
#include <jansson.h>

typedef struct {
    hats_replay_tally tally;
    const json_t *result; /* of an iteration with the usual outcome */
    int64_t duration_ns;
    const hats_difference *difference; /* NULL if all agree */
    const uint8_t *expected;           /* the frame hash of --expect, or NULL */
    const hats_varied *varied;         /* NULL without --vary */
} hats_replay;

bool hats_replay_is_as_expected(const hats_replay *replay);
HATS_MUST_USE bool hats_replay_print_text(const hats_replay *replay, hats_error *error);
HATS_MUST_USE bool hats_replay_print_json(const hats_replay *replay, hats_error *error);

#endif
