/* A stage that warns, for each entry of the log, of what it finds at its setting `pointer`. */
#include <hats/stage.h>

#include <stdio.h>
#include <stdlib.h>

static hats_rc describe(hats_stage *stage, const hats_record *record, const hats_entry *entry) {
    static const char *const codes[] = {"NOT_JSON", "NOTHING", "AMBIGUOUS", "NULL",  "BOOL",
                                        "INTEGER",  "NUMBER",  "STRING",    "ARRAY", "OBJECT"};
    hats_found found, whole;
    HATS_TRY(hats_find(stage, entry, hats_setting(stage, "pointer")->as.text, &found));
    HATS_TRY(hats_find(stage, entry, "", &whole)); /* which must leave `found` as it is */
    char integer[24], cents[24] = "";
    int64_t units = 0;
    snprintf(integer, sizeof integer, "%lld", (long long)found.integer);
    if (hats_found_units(stage, &found, 2, &units)) {
        snprintf(cents, sizeof cents, "%lld", (long long)units);
    }
    return hats_report(stage,
                       (hats_finding){.severity = HATS_WARNING,
                                      .code = codes[found.type],
                                      .record = record,
                                      .field = integer,
                                      .expected = cents,
                                      .actual = found.text,
                                      .line = entry->line,
                                      .message = hats_found_is(&found, "a/b") ? "Yes." : "No."});
}

static hats_rc take_batch(hats_stage *stage, void *instance, const hats_record *const *records,
                          size_t count) {
    (void)instance;
    for (size_t i = 0; i < count; i++) {
        hats_entry entry;
        for (hats_entries walk = hats_entries_of(stage, records[i]);
             hats_next_entry(&walk, &entry);) {
            HATS_TRY(describe(stage, records[i], &entry));
        }
    }
    return HATS_OK;
}

static hats_rc open_stage(hats_stage *stage, void **instance) {
    (void)stage;
    (void)instance;
    return HATS_OK;
}

const hats_plugin hats_plugin_entry = {
    HATS_PLUGIN_ABI,
    .id = "log-reader",
    .version = "1.0.0",
    .flags = HATS_ROLE_EXTENSION | HATS_PARALLEL | HATS_NEEDS_PAYLOADS,
    .settings =
        (const hats_parameter[]){{.name = "pointer", .flags = HATS_PARAMETER_REQUIRED}, {0}},
    .open = open_stage,
    .batch = take_batch,
    .close = free,
};
