/* What any stage may read and add. */
#include "services.h"

#include "scheduler.h"
#include "value.h"

enum {
    MAX_FACTS = 256,
    MAX_NOT_CHECKED = 256,
    MAX_BATCH_BYTES = 1024 * 1024 * 1024
};

static const void *serve_get_extension(hats_stage *stage, const char *name) {
    (void)stage;
    (void)name;
    return NULL;
}

static const hats_run_info *serve_run_info(hats_stage *stage) {
    return &hats_instance_of(stage)->run->info;
}

/* Were an undeclared name simply absent, a misspelt one would make a check that cannot fail. */
static bool is_declared(hats_instance *instance, bool is_found, const char *what,
                        const char *name) {
    if (!is_found) {
        hats_instance_fault(instance, "it asked for the %s \"%s\", which it did not declare", what,
                            name != NULL ? name : "");
    }
    return is_found;
}

static bool declares_field(hats_instance *instance, const char *name) {
    return is_declared(instance,
                       hats_is_listed(hats_slot_of(instance)->module.plugin->fields, name), "field",
                       name);
}

static const hats_value *serve_setting(hats_stage *stage, const char *name) {
    hats_instance *instance = hats_instance_of(stage);
    const hats_slot *slot = hats_slot_of(instance);
    const bool is_found = hats_find_parameter(slot->module.plugin->settings, name) != NULL;
    return is_declared(instance, is_found, "setting", name) ? hats_get(&slot->settings, name)
                                                            : &hats_absent;
}

static const hats_value *serve_option(hats_stage *stage, const char *name) {
    hats_instance *instance = hats_instance_of(stage);
    const bool is_found =
        hats_find_parameter(hats_slot_of(instance)->module.plugin->options, name) != NULL;
    return is_declared(instance, is_found, "option", name)
               ? hats_get(&instance->run->options[instance->slot], name)
               : &hats_absent;
}

static const hats_value *serve_header(hats_stage *stage, const char *name) {
    hats_instance *instance = hats_instance_of(stage);
    return declares_field(instance, name) ? hats_get(&instance->run->header, name) : &hats_absent;
}

/* For "id.name" and the stage with that id, "name"; otherwise NULL. */
static const char *name_under(const hats_slot *slot, const char *qualified) {
    const size_t size = strlen(hats_slot_id(slot));
    const bool matches =
        strncmp(qualified, hats_slot_id(slot), size) == 0 && qualified[size] == '.';
    return matches ? qualified + size + 1 : NULL;
}

static hats_batch *batch_of(const hats_instance *instance) {
    return instance->batch != NULL ? instance->batch : hats_filling(instance->run);
}

static hats_held_record *held_record(hats_instance *instance, const hats_record *record) {
    const hats_batch *batch = batch_of(instance);
    const uintptr_t offset = (uintptr_t)record - (uintptr_t)batch->records;
    const size_t place = offset / sizeof *batch->records;
    if ((instance->phase & (HATS_IN_BATCH | HATS_IN_READ)) == 0 || place >= batch->count ||
        offset % sizeof *batch->records != 0) {
        hats_instance_fault(instance, "it named a record that is not of the current batch");
        return NULL;
    }
    return &batch->records[place];
}

static const hats_value *serve_field(hats_stage *stage, const hats_record *record,
                                     const char *name) {
    hats_instance *instance = hats_instance_of(stage);
    const hats_held_record *held =
        declares_field(instance, name) ? held_record(instance, record) : NULL;
    if (held == NULL) {
        return &hats_absent;
    }
    if (strchr(name, '.') == NULL) {
        return hats_get(&held->fields, name);
    }
    for (const hats_annotation *note = held->annotations; note != NULL; note = note->next) {
        const char *unqualified = name_under(&instance->run->pipeline->slots[note->slot], name);
        if (unqualified != NULL && strcmp(unqualified, note->name) == 0) {
            return &note->value;
        }
    }
    return &hats_absent;
}

static const hats_value *serve_fact(hats_stage *stage, const char *name) {
    hats_instance *instance = hats_instance_of(stage);
    if (!hats_instance_may(instance, "fact", HATS_ANY_ROLE, HATS_IN_FINISH) ||
        !declares_field(instance, name)) {
        return &hats_absent;
    }
    for (size_t earlier = 0; earlier < instance->slot; earlier++) {
        const char *unqualified = name_under(&instance->run->pipeline->slots[earlier], name);
        if (unqualified != NULL) {
            const hats_value facts = hats_outcome_facts(&instance->run->result->outcomes[earlier]);
            return hats_get(&facts, unqualified);
        }
    }
    return &hats_absent;
}

/* The line of a field such as "signatures.slh_dsa", or of the nearest thing that holds it. */
static uint64_t line_of(const hats_held_record *held, const char *field) {
    uint64_t line = held->record.line;
    for (const hats_value *value = &held->fields; field != NULL && value->type == HATS_MAP;) {
        char name[65] = "";
        const size_t size = strcspn(field, ".");
        memcpy(name, field, size < sizeof name ? size : 0);
        value = hats_get(value, name);
        line = value->line != 0 ? value->line : line;
        field = field[size] == '.' ? field + size + 1 : NULL;
    }
    return line;
}

static bool is_well_formed(const hats_finding *finding) {
    return finding != NULL &&
           finding->size >= offsetof(hats_finding, flags) + sizeof finding->flags &&
           finding->severity >= HATS_FAILURE && finding->severity <= HATS_WARNING &&
           hats_is_name(finding->code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") &&
           finding->message != NULL;
}

/* Settles whether a finding is late, and its line. */
static bool place_finding(hats_instance *instance, hats_finding *finding) {
    const bool is_late = finding->record == NULL || (finding->flags & HATS_FINDING_LATE) != 0 ||
                         instance->phase == HATS_IN_FINISH;
    finding->flags = is_late ? HATS_FINDING_LATE : 0;
    if (!is_late) {
        const hats_held_record *held = held_record(instance, finding->record);
        finding->line =
            finding->line == 0 && held != NULL ? line_of(held, finding->field) : finding->line;
        return held != NULL;
    }
    if (finding->record != NULL) {
        const hats_batch *batch = instance->batch;
        const bool has_records = batch != NULL && batch->count > 0;
        const uint64_t seen = has_records ? batch->records[batch->count - 1].record.index + 1
                                          : instance->run->records_emitted;
        if (finding->record->index >= seen) {
            hats_instance_fault(instance, "it reported on a record that it has not seen");
            return false;
        }
        finding->line = finding->line == 0 ? finding->record->line : finding->line;
    }
    return hats_instance_may_keep(instance, "report");
}

hats_rc hats_serve_report(hats_stage *stage, const hats_finding *finding) {
    hats_instance *instance = hats_instance_of(stage);
    hats_running *run = instance->run;
    if (!is_well_formed(finding)) {
        return hats_instance_fault(instance,
                                   "it reported a finding without a size, a severity, a message, "
                                   "or a code of 1 to 64 of A-Z, 0-9 and _");
    }
    hats_finding placed = *finding;
    if (!hats_instance_may(instance, "report", HATS_ANY_ROLE, HATS_ANY_PHASE) ||
        !place_finding(instance, &placed)) {
        return instance->failure;
    }
    if (instance->is_twin && instance->phase == HATS_IN_OPEN) {
        return HATS_OK;
    }
    hats_batch *batch = batch_of(instance);
    const hats_noted *noted =
        hats_note_finding(&batch->arena, &placed, instance->slot, batch->noted.size);
    if (noted != NULL && instance->phase == HATS_IN_FINISH) {
        const bool ok = hats_show_to_frame(run, NULL, noted) &&
                        hats_record_finding(run, hats_batches_filled(run), noted);
        hats_arena_reset(&batch->arena);
        return ok ? HATS_OK : hats_instance_fault(instance, "its finding could not be recorded");
    }
    hats_buffer_append(&batch->noted, &noted, sizeof noted);
    if (batch->arena.used > MAX_BATCH_BYTES) {
        return hats_instance_fault(instance,
                                   "it reported more than a gigabyte of findings at once");
    }
    return noted != NULL && !batch->noted.failed ? HATS_OK
                                                 : hats_instance_fault(instance, "out of memory");
}

static hats_rc serve_annotate(hats_stage *stage, const hats_record *record, const char *name,
                              const hats_value *value) {
    hats_instance *instance = hats_instance_of(stage);
    hats_held_record *held = held_record(instance, record);
    if (held == NULL || !hats_is_name(name, HATS_ID_ALPHABET)) {
        return hats_instance_fault(instance,
                                   "an annotation's name must be 1 to 64 of a-z, 0-9, - and _");
    }
    for (const hats_annotation *note = held->annotations; note && note->slot == instance->slot;
         note = note->next) {
        if (strcmp(note->name, name) == 0) {
            return hats_instance_fault(instance, "it annotated a record twice with \"%s\"", name);
        }
    }
    hats_arena *arena = &batch_of(instance)->arena;
    hats_annotation *added = hats_arena_alloc(arena, sizeof *added);
    const char *kept_name = hats_arena_text(arena, name);
    if (added == NULL || kept_name == NULL) {
        return hats_instance_fault(instance, "out of memory");
    }
    *added =
        (hats_annotation){.slot = instance->slot, .name = kept_name, .next = held->annotations};
    hats_error error;
    if (!hats_value_copy(arena, value, &added->value, &error)) {
        return hats_instance_fail(instance, &error);
    }
    held->annotations = added;
    return HATS_OK;
}

static uint32_t serve_is_wanted(hats_stage *stage, const char *name) {
    const hats_instance *instance = hats_instance_of(stage);
    const hats_pipeline *pipeline = instance->run->pipeline;
    for (size_t later = instance->slot + 1; name != NULL && later < pipeline->count; later++) {
        for (const char *const *field = pipeline->slots[later].module.plugin->fields;
             field && *field; field++) {
            const char *unqualified = name_under(hats_slot_of(instance), *field);
            if (unqualified != NULL && strcmp(unqualified, name) == 0) {
                return 1;
            }
        }
    }
    return 0;
}

static hats_rc check_fact_name(hats_instance *instance, const char *name) {
    const hats_value facts = hats_outcome_facts(hats_outcome_of(instance));
    if (!hats_is_name(name, HATS_ID_ALPHABET) || facts.size == MAX_FACTS) {
        return hats_instance_fault(
            instance, "a stage may have %d facts, named by 1 to 64 of a-z, 0-9, - and _",
            MAX_FACTS);
    }
    const bool is_headline =
        (hats_slot_of(instance)->info.role & (HATS_ROLE_READER | HATS_ROLE_FRAME)) != 0;
    bool is_taken = is_headline && hats_is_reserved_member(name);
    for (size_t i = 0; i < facts.size; i++) {
        is_taken = is_taken || strcmp(facts.as.members[i].name, name) == 0;
    }
    return is_taken ? hats_instance_fault(instance, "the name of its fact \"%s\" is taken", name)
                    : HATS_OK;
}

static hats_rc serve_add_fact(hats_stage *stage, const char *name, const hats_value *value) {
    hats_instance *instance = hats_instance_of(stage);
    if (!hats_instance_may_keep(instance, "add_fact") || instance->is_twin) {
        return instance->failure;
    }
    HATS_TRY(check_fact_name(instance, name));
    hats_outcome *outcome = hats_outcome_of(instance);
    hats_member fact = {.name = hats_arena_text(&outcome->arena, name)};
    hats_error error;
    if (!(fact.name != NULL ? hats_value_copy(&outcome->arena, value, &fact.value, &error)
                            : hats_out_of_memory(&error))) {
        return hats_instance_fail(instance, &error);
    }
    hats_buffer_append(&outcome->facts, &fact, sizeof fact);
    return outcome->facts.failed ? hats_instance_fault(instance, "out of memory") : HATS_OK;
}

static const char *keep_sentence(hats_instance *instance, const char *text) {
    const char *kept = NULL;
    if (text == NULL) {
        hats_instance_fault(instance, "it gave no text where one is needed");
    } else if ((kept = hats_arena_copy(&hats_outcome_of(instance)->arena, text,
                                       strnlen(text, HATS_ERROR_SIZE))) == NULL) {
        hats_instance_fault(instance, "out of memory");
    }
    return kept;
}

hats_rc hats_serve_add_not_checked(hats_stage *stage, const char *text) {
    hats_instance *instance = hats_instance_of(stage);
    if (!hats_instance_may_keep(instance, "add_not_checked") || instance->is_twin) {
        return instance->failure;
    }
    hats_buffer *list = &hats_outcome_of(instance)->not_checked;
    const char *kept = keep_sentence(instance, text);
    if (list->size / sizeof kept == MAX_NOT_CHECKED) {
        return hats_instance_fault(instance, "it added more than %d notes of what was not checked",
                                   MAX_NOT_CHECKED);
    }
    hats_buffer_append(list, &kept, sizeof kept);
    return list->failed ? hats_instance_fault(instance, "out of memory") : instance->failure;
}

static hats_rc serve_answer(hats_stage *stage, uint32_t question, uint32_t answer,
                            const char *detail) {
    hats_instance *instance = hats_instance_of(stage);
    if (!hats_instance_may_keep(instance, "answer") || instance->is_twin) {
        return instance->failure;
    }
    if (question >= HATS_QUESTION_COUNT || answer < HATS_YES || answer > HATS_NO) {
        return hats_instance_fault(instance,
                                   "it gave an answer, or answered a question, that the ABI lacks");
    }
    hats_answer_given *given = &hats_outcome_of(instance)->answers[question];
    if (answer > given->answer &&
        (answer != HATS_YES || hats_slot_of(instance)->module.is_shipped)) {
        *given = (hats_answer_given){answer, keep_sentence(instance, detail)};
    }
    return instance->failure;
}

static hats_rc serve_refuse(hats_stage *stage, const char *file, uint64_t line, uint64_t column,
                            const char *message) {
    hats_instance *instance = hats_instance_of(stage);
    const char *why = message != NULL ? message : "refused";
    hats_error error;
    (void)hats_fail_at(&error, line, column, "%s", why);
    if (file == NULL && instance->slot == 0) {
        file = instance->run->input->name;
    } else if (file == NULL && line != 0) {
        file = instance->run->pipeline->path;
        (void)hats_fail_at(&error, line, column, "stage \"%s\": %s",
                           hats_slot_id(hats_slot_of(instance)), why);
    }
    if (file != NULL) {
        hats_error_in_file(&error, file);
    }
    return hats_instance_fail(instance, &error);
}

static hats_rc serve_fault(hats_stage *stage, const char *message) {
    return hats_instance_fault(hats_instance_of(stage), "%s",
                               message != NULL ? message : "it gave up");
}

static hats_rc serve_set_frame(hats_stage *stage, const uint8_t *frame, size_t size,
                               const uint8_t hash[32], uint32_t status) {
    hats_instance *instance = hats_instance_of(stage);
    hats_result *result = instance->run->result;
    if (!hats_instance_may(instance, "set_frame", HATS_ROLE_FRAME, HATS_IN_FINISH)) {
        return instance->failure;
    }
    if (result->frame_status != 0 || frame == NULL || hash == NULL ||
        status < HATS_STATUS_VERIFIED || status > HATS_STATUS_PARTIAL) {
        return hats_instance_fault(instance,
                                   "it set the frame twice, or without its bytes, hash or status");
    }
    result->frame =
        (hats_bytes){(const uint8_t *)hats_arena_copy(&result->arena, frame, size), size};
    memcpy(result->frame_hash, hash, HATS_HASH_SIZE);
    result->frame_status = status;
    return result->frame.data != NULL ? HATS_OK : hats_instance_fault(instance, "out of memory");
}

const hats_host hats_host_table = {
    .size = sizeof(hats_host),
    .abi_major = HATS_ABI_MAJOR,
    .abi_minor = HATS_ABI_MINOR,
    .get_extension = serve_get_extension,
    .run_info = serve_run_info,
    .setting = serve_setting,
    .option = serve_option,
    .header = serve_header,
    .field = serve_field,
    .fact = serve_fact,
    .report = hats_serve_report,
    .annotate = serve_annotate,
    .is_wanted = serve_is_wanted,
    .add_fact = serve_add_fact,
    .add_not_checked = hats_serve_add_not_checked,
    .answer = serve_answer,
    .refuse = serve_refuse,
    .fault = serve_fault,
    .read_file = hats_serve_read_file,
    .open_stream = hats_serve_open_stream,
    .read_stream = hats_serve_read_stream,
    .close_stream = hats_serve_close_stream,
    .list_directory = hats_serve_list_directory,
    .bind_file = hats_serve_bind_file,
    .input_info = hats_serve_input_info,
    .peek_input = hats_serve_peek_input,
    .set_header = hats_serve_set_header,
    .emit = hats_serve_emit,
    .expect_extension = hats_serve_expect_extension,
    .set_frame = serve_set_frame,
};
