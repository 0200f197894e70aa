/* Verifies many inputs on all cores, and hands over their results in the inputs' order. */
#ifndef HATS_CLI_FLEET_CREW_H
#define HATS_CLI_FLEET_CREW_H

#include "fleet/reporter.h"
#include "session.h"

#include "fleet/inputs.h"

typedef struct {
    const hats_session *session;
    const hats_inputs *inputs;
    const hats_reporter *reporter; /* prepares each result; NULL leaves them whole */

    /* Called for one result at a time, which has the member `input`. False stops the work. */
    bool (*take)(void *context, const hats_prepared *item, hats_error *error);
    void *context;
} hats_crew_orders;

HATS_MUST_USE bool hats_crew_verify(const hats_crew_orders *orders, hats_error *error);

#endif
