/* Verifies many inputs on all cores, and hands over their results in the inputs' order. */
#ifndef HATS_BATCH_COMMAND_WORKERS_H
#define HATS_BATCH_COMMAND_WORKERS_H

#include "cli/session.h"
#include "tools/report/command_reporter.h"

#include "inputs.h"

typedef struct {
    const hats_session *session;
    const hats_inputs *inputs;
    const hats_reporter *reporter; /* prepares each result; NULL leaves them whole */

    /* Called for one result at a time, which has the member `input`. False stops the work. */
    bool (*take)(void *context, const hats_prepared *item, hats_error *error);
    void *context;
} hats_batch_work;

HATS_MUST_USE bool hats_batch_verify(const hats_batch_work *orders, hats_error *error);

#endif
