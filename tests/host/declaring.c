/* A stranger's stage that uses what ABI 1.1 lets it declare. As a reader, it reads nothing. */
#include <hats/stage.h>

#ifndef VERSION
#define VERSION "1.0.0"
#endif
#ifndef CODE
#define CODE "NOTE_SEEN"
#endif

static hats_rc read_option(hats_stage *stage, const char *name) {
    const hats_value *path = hats_option(stage, name);
    hats_value contents;
    if (!hats_is_present(path)) {
        return HATS_OK;
    }
    HATS_TRY(stage->host->read_file(stage, path, 1024, &contents));
    return hats_report(stage, (hats_finding){.severity = HATS_WARNING,
                                             .code = CODE,
                                             .message = contents.size > 0 ? name : "empty"});
}

static hats_rc open_stage(hats_stage *stage, void **instance) {
    *instance = stage;
    HATS_TRY(read_option(stage, "notes"));
    HATS_TRY(read_option(stage, "list"));
    HATS_TRY(read_option(stage, "own-key"));
    if (hats_is_present(hats_option(stage, "earlier"))) {
        HATS_TRY(hats_add_fact(stage, "earlier", *hats_option(stage, "earlier")));
    }
    return read_option(stage, "salt-seed");
}

static hats_rc read_nothing(hats_stage *stage, void *instance) {
    (void)instance;
    const hats_value header = hats_make_map(NULL, 0);
    return stage->host->set_header(stage, &header);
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
    .id = "declaring",
    .version = VERSION,
    .flags = HATS_ROLE_READER | HATS_ROLE_EXTENSION | HATS_ORDERED,
    .options =
        (const hats_parameter[]){
            {"notes", "BUNDLE.notes", "notes on \033[2J one bundle",
             HATS_PARAMETER_PATH | HATS_PARAMETER_PER_INPUT | HATS_PARAMETER_BESIDE},
            {"list", "FILE", "a public list", HATS_PARAMETER_PATH | HATS_PARAMETER_PUBLIC},
            {"salt-seed", "FILE", "a secret, which it calls public",
             HATS_PARAMETER_PATH | HATS_PARAMETER_PUBLIC},
            {"own-key", "FILE", "a key that signed nothing",
             HATS_PARAMETER_PATH | HATS_PARAMETER_KEY},
            {"earlier", "NODES:HASH", "the state before", HATS_PARAMETER_EARLIER_STATE},
            {"kind", "WORD", "spelt like an option of one of our stages", 0},
            {0},
        },
    .codes = (const hats_code[]){{"NOTE_SEEN", "A note was read.", "Read it too."}, {0}},
    .open = open_stage,
    .read = read_nothing,
    .batch = take_batch,
    .close = close_stage,
};
