#include "common.h"

#include <limits.h>
#include <stdlib.h>

hats_excerpt_text hats_shown(hats_bytes text) {
    return hats_excerpt(text.size > 0 ? text : hats_bytes_of("nothing"));
}

hats_rc hats_report_notes(hats_stage *stage, const hats_record *record, const char *code,
                          const char *document, const hats_parser_notes *notes) {
    const bool is_inner = document != NULL;
    for (const hats_parser_note *note = notes->first; note != NULL; note = note->next) {
        const hats_phrase_text message =
            hats_phrase("%s%s%s`%s` %s.", is_inner ? "In " : "", is_inner ? document : "",
                        is_inner ? ", " : "", note->subject, note->remark);
        HATS_TRY(hats_report(stage, (hats_finding){.severity = HATS_WARNING,
                                                   .code = code,
                                                   .record = record,
                                                   .field = note->subject,
                                                   .message = message.text,
                                                   .line = is_inner ? 0 : note->line}));
    }
    return HATS_OK;
}

hats_rc hats_read_root_option(hats_stage *stage, const hats_value *item, uint8_t root[32]) {
    hats_bytes text = hats_value_bytes(item);
    if (hats_bytes_start_with(text, "0x")) {
        text = (hats_bytes){text.data + 2, text.size - 2};
    }
    if (hats_hex_decode(text, root, 32)) {
        return HATS_OK;
    }
    (void)stage->host->refuse(
        stage, "--root", 0, 0,
        hats_phrase("%s is not 64 hex digits", hats_shown(hats_value_bytes(item)).text).text);
    return HATS_REFUSED;
}

static bool has_private_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return strcmp(slash != NULL ? slash + 1 : path, "executor.key") == 0;
}

hats_rc hats_refuse_private_key(hats_stage *stage, const char *path) {
    char target[PATH_MAX];
    if (path == NULL ||
        !(has_private_name(path) || (realpath(path, target) != NULL && has_private_name(target)))) {
        return HATS_OK;
    }
    (void)stage->host->refuse(stage, path, 0, 0,
                              "this is executor.key, the executor's private key, which hats does "
                              "not use; --key takes the public one");
    return HATS_REFUSED;
}

hats_rc hats_open_nothing(hats_stage *stage, void **instance) {
    (void)stage;
    *instance = NULL;
    return HATS_OK;
}

void hats_close_nothing(void *instance) {
    (void)instance;
}
