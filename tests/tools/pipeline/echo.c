/* Reports all that it is given, so that a test can see what a case turns into. */
#include <hats/stage.h>

#include <inttypes.h>
#include <stdio.h>

static hats_rc echo(hats_stage *stage, const hats_record *record, const char *code,
                    const char *text) {
    return hats_report(
        stage,
        (hats_finding){.severity = HATS_WARNING, .code = code, .record = record, .message = text});
}

static hats_rc open_echo(hats_stage *stage, void **instance) {
    (void)instance;
    const hats_value *words = hats_setting(stage, "words");
    for (size_t i = 0; words->type == HATS_LIST && i < words->size; i++) {
        const hats_value *word = &words->as.items[i];
        if (word->type != HATS_TEXT) {
            return hats_refuse_setting(stage, word, "each word must be text");
        }
        HATS_TRY(echo(stage, NULL, "WORD", word->as.text));
    }
    if (hats_is_true(hats_option(stage, "break"))) {
        return hats_give_up(stage, "told to break");
    }
    char text[256];
    snprintf(text, sizeof text, "%s %s %" PRId64, hats_header(stage, "tenant_id")->as.text,
             hats_is_text(hats_get(hats_header(stage, "attributes"), "env"), "prod") ? "prod" : "-",
             hats_logical_time(stage));
    return echo(stage, NULL, "HEADER", text);
}

static hats_rc echo_record(hats_stage *stage, const hats_record *record) {
    if (!hats_is_kind(record, "node")) {
        return echo(stage, record, "SEAL", "sealed");
    }
    char text[256];
    snprintf(text, sizeof text, "%s %" PRId64, hats_field(stage, record, "action_type")->as.text,
             hats_field(stage, record, "timestamp")->as.integer);
    HATS_TRY(echo(stage, record, "NODE", text));
    hats_entry entry;
    for (hats_entries walk = hats_entries_of(stage, record); hats_next_entry(&walk, &entry);) {
        snprintf(text, sizeof text, "%" PRIu64 " %.*s", entry.line, (int)entry.size, entry.bytes);
        HATS_TRY(echo(stage, record, "ENTRY", text));
    }
    return HATS_OK;
}

static hats_rc echo_batch(hats_stage *stage, void *instance, const hats_record *const *records,
                          size_t count) {
    (void)instance;
    for (size_t i = 0; i < count; i++) {
        HATS_TRY(echo_record(stage, records[i]));
    }
    return HATS_OK;
}

static void close_echo(void *instance) {
    (void)instance;
}

const hats_plugin hats_plugin_entry = {
    HATS_PLUGIN_ABI,
    .id = "echo",
    .version = "1.0.0",
    .description = "Reports what it is given \033[31m",
    .flags = HATS_ROLE_EXTENSION | HATS_ORDERED | HATS_NEEDS_PAYLOADS,
    .fields = (const char *const[]){"tenant_id", "attributes", "action_type", "timestamp", NULL},
    .settings = (const hats_parameter[]){{"words", "LIST", "words to report", 0}, {0}},
    .options = (const hats_parameter[]){{"break", NULL, "give up", 0}, {0}},
    .open = open_echo,
    .batch = echo_batch,
    .close = close_echo,
};
