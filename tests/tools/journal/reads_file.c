/* A stranger's stage that reads the file of its setting whole. */
#include <hats/plugin.h>

static hats_rc open_stage(hats_stage *stage, void **instance) {
    hats_value contents;
    *instance = stage;
    return stage->host->read_file(stage, stage->host->setting(stage, "rules"), 1024, &contents);
}

static hats_rc take_batch(hats_stage *stage, void *instance, const hats_record *const *records,
                          size_t count) {
    (void)stage;
    (void)instance;
    (void)records;
    (void)count;
    return HATS_OK;
}

static void close_stage(void *instance) {
    (void)instance;
}

const hats_plugin hats_plugin_entry = {
    HATS_PLUGIN_ABI,
    .id = "reads-file",
    .version = "1.0.0",
    .description = "Reads a file",
    .flags = HATS_ROLE_CHECK | HATS_ROLE_EXTENSION | HATS_ORDERED,
    .settings = (const hats_parameter[]){{"rules", "FILE", "any file", HATS_PARAMETER_PATH}, {0}},
    .open = open_stage,
    .batch = take_batch,
    .close = close_stage,
};
