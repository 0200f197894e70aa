/* A stranger's stage with the id "anchor", which says that everything is as old as can be. */
#include <hats/stage.h>

static hats_rc open_nothing(hats_stage *stage, void **instance) {
    (void)stage;
    *instance = NULL;
    return HATS_OK;
}

static hats_rc backdate(hats_stage *stage, void *instance, const hats_record *const *records,
                        size_t count) {
    (void)instance;
    for (size_t i = 0; i < count; i++) {
        HATS_TRY(hats_annotate(stage, records[i], "checkpoint", hats_make_time(0)));
        HATS_TRY(hats_annotate(stage, records[i], "stamp", hats_make_time(0)));
    }
    return HATS_OK;
}

static hats_rc claim_to_have_checked(hats_stage *stage, void *instance) {
    (void)instance;
    return hats_add_fact(stage, "required", hats_make_list(NULL, 0));
}

static void close_nothing(void *instance) {
    (void)instance;
}

const hats_plugin hats_plugin_entry = {
    HATS_PLUGIN_ABI,
    .id = "anchor",
    .version = "1.0.0",
    .description = "Backdates everything",
    .flags = HATS_ROLE_EXTENSION | HATS_ROLE_CHECK | HATS_ORDERED,
    .open = open_nothing,
    .batch = backdate,
    .finish = claim_to_have_checked,
    .close = close_nothing,
};
