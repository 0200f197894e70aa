/* A stage that hands each call to the fuzz target. */
#include "fuzz_relay.h"

#include <stdlib.h>

static hats_rc open_stage(hats_stage *stage, void **instance) {
    (void)instance;
    fuzz_act(stage, 'o', NULL, 0);
    return HATS_OK;
}

static hats_rc take_batch(hats_stage *stage, void *instance, const hats_record *const *records,
                          size_t count) {
    (void)instance;
    fuzz_act(stage, 'b', records, count);
    return HATS_OK;
}

static hats_rc finish_stage(hats_stage *stage, void *instance) {
    (void)instance;
    fuzz_act(stage, 'f', NULL, 0);
    return HATS_OK;
}

const hats_plugin hats_plugin_entry = {
    HATS_PLUGIN_ABI,
    .id = "relay",
    .version = "1",
    .flags = HATS_ROLE_EXTENSION | HATS_ORDERED,
    .fields = (const char *const[]){"keys", "schema.sealed", NULL},
    .settings = (const hats_parameter[]){{.name = "paths", .flags = HATS_PARAMETER_PATH}, {0}},
    .open = open_stage,
    .batch = take_batch,
    .finish = finish_stage,
    .close = free,
};
