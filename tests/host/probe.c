/* A stage that does what its settings say, for testing the host:
 *   code, severity   report this about node `node` (every node if unset)...
 *   runs             ...but only in these runs of the process, counted from 1
 *   late             ...from finish(), last node first
 *   mistake          break a rule of the ABI */
#include <hats/stage.h>

#include <stdlib.h>

typedef struct {
    bool is_active;
    uint64_t nodes;
} probe;

static uint64_t number_of(const hats_value *text) {
    return strtoull(text->as.text, NULL, 10);
}

static hats_rc probe_open(hats_stage *stage, void **instance) {
    static uint64_t runs_so_far;
    const hats_value *runs = hats_setting(stage, "runs");
    probe *self = *instance = calloc(1, sizeof *self);
    if (self == NULL) {
        return HATS_FAULT;
    }
    runs_so_far++;
    self->is_active = hats_is_present(hats_setting(stage, "code")) && !hats_is_present(runs);
    for (size_t i = 0; runs->type == HATS_LIST && i < runs->size; i++) {
        self->is_active = self->is_active || number_of(&runs->as.items[i]) == runs_so_far;
    }
    if (hats_is_text(hats_setting(stage, "mistake"), "setting")) {
        return hats_refuse_setting(stage, hats_setting(stage, "mistake"), "that will not do");
    }
    return HATS_OK;
}

static hats_rc report(hats_stage *stage, const hats_record *record) {
    const hats_value *severity = hats_setting(stage, "severity");
    const hats_value *node = hats_setting(stage, "node");
    const hats_value *actual = hats_option(stage, "probe-text");
    if (hats_is_present(node) && number_of(node) != record->id) {
        return HATS_OK;
    }
    return hats_report(
        stage, (hats_finding){.severity = hats_is_present(severity) ? (uint32_t)number_of(severity)
                                                                    : HATS_FAILURE,
                              .code = hats_setting(stage, "code")->as.text,
                              .record = record,
                              .actual = hats_is_present(actual) ? actual->as.text : NULL,
                              .message = "The probe says so."});
}

/* Each drops the host's answer, as a careless stage would. */
static hats_rc make_mistake(hats_stage *stage, const hats_record *record) {
    const hats_value *mistake = hats_setting(stage, "mistake");
    const hats_value path = hats_make_text("trust.yaml");
    hats_value contents;
    if (hats_is_text(mistake, "undeclared")) {
        hats_field(stage, record, "action_type");
    } else if (hats_is_text(mistake, "frame")) {
        stage->host->set_frame(stage, (const uint8_t[32]){0}, 1, (const uint8_t[32]){0},
                               HATS_STATUS_VERIFIED);
    } else if (hats_is_text(mistake, "file")) {
        stage->host->read_file(stage, &path, 100, &contents);
    } else if (hats_is_text(mistake, "finding")) {
        hats_report(stage, (hats_finding){.code = "NO_SEVERITY", .message = ""});
    } else if (hats_is_text(mistake, "record")) {
        const hats_record copy = *record;
        hats_report(stage,
                    (hats_finding){
                        .severity = HATS_WARNING, .code = "COPY", .record = &copy, .message = ""});
    }
    return hats_is_text(mistake, "silent") ? HATS_FAULT : HATS_OK;
}

static hats_rc probe_batch(hats_stage *stage, void *instance, const hats_record *const *records,
                           size_t count) {
    probe *self = instance;
    for (size_t i = 0; i < count && hats_is_kind(records[i], "node"); i++) {
        self->nodes++;
        HATS_TRY(make_mistake(stage, records[i]));
        HATS_TRY(self->is_active && !hats_is_present(hats_setting(stage, "late"))
                     ? report(stage, records[i])
                     : HATS_OK);
    }
    return HATS_OK;
}

static hats_rc probe_finish(hats_stage *stage, void *instance) {
    const probe *self = instance;
    for (uint64_t i = self->nodes;
         self->is_active && hats_is_present(hats_setting(stage, "late")) && i-- > 0;) {
        HATS_TRY(report(
            stage,
            &(hats_record){.size = sizeof(hats_record), .kind = "node", .id = i, .index = i}));
    }
    return hats_answer(stage, HATS_TRUSTED, HATS_YES, "the probe vouches for it");
}

const hats_plugin hats_plugin_entry = {
    HATS_PLUGIN_ABI,
    .id = "probe",
    .version = "0.1",
    .flags = HATS_ROLE_CHECK | HATS_ROLE_EXTENSION | HATS_ORDERED,
    .settings = (const hats_parameter[]){{.name = "code"},
                                         {.name = "severity"},
                                         {.name = "node"},
                                         {.name = "runs"},
                                         {.name = "late"},
                                         {.name = "mistake"},
                                         {0}},
    .options = (const hats_parameter[]){{.name = "probe-text", .value_name = "TEXT"}, {0}},
    .open = probe_open,
    .batch = probe_batch,
    .finish = probe_finish,
    .close = free,
};
