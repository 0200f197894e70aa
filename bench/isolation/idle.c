/* A stage that does nothing. With IS_LADEN it declares a node's largest fields all the same. */
#include <hats/plugin.h>

#include <stdlib.h>

static hats_rc open_stage(hats_stage *stage, void **instance) {
    (void)stage;
    (void)instance;
    return HATS_OK;
}

static hats_rc take_batch(hats_stage *stage, void *instance, const hats_record *const *records,
                          size_t count) {
    (void)records;
    (void)count;
    return open_stage(stage, instance);
}

const hats_plugin hats_plugin_entry = {
    HATS_PLUGIN_ABI,
    .id = "idle",
    .version = "1.0.0",
    .flags = HATS_ROLE_EXTENSION | HATS_ORDERED,
#ifdef IS_LADEN
    .fields = (const char *const[]){"action_type", "timestamp", "node_hash", "signatures", NULL},
#endif
    .open = open_stage,
    .batch = take_batch,
    .close = free,
};
