#include "bridge.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

hats_rc hats_stage_fail(hats_stage *stage, const char *file, const hats_error *error) {
    if (error->is_fault) {
        return hats_give_up(stage, error->message);
    }
    (void)stage->host->refuse(stage, file, error->line, error->column, error->message);
    return HATS_REFUSED;
}

bool hats_host_did(hats_rc rc, hats_error *error) {
    return rc == HATS_OK || hats_fault(error, "a call to the host failed");
}

hats_rc hats_stage_allocate(hats_stage *stage, size_t size, void **instance) {
    *instance = calloc(1, size);
    return *instance != NULL ? HATS_OK : hats_stage_out_of_memory(stage);
}

hats_cpu hats_stage_cpu(hats_stage *stage) {
    return hats_cpu_at_most(stage->host->run_info(stage)->cpu);
}

static bool read_stream(void *context, uint8_t *out, size_t size, size_t *got, hats_error *error) {
    const hats_stage_stream *from = context;
    return hats_host_did(from->stage->host->read_stream(from->stage, from->stream, out, size, got),
                         error);
}

hats_source hats_source_of_stream(hats_stage_stream *stream) {
    return (hats_source){read_stream, stream};
}

hats_phrase_text hats_phrase(const char *format, ...) {
    hats_phrase_text phrase;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}
