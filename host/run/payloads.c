/* A stage that judges the log finds nothing wrong with entries that it never saw. The host keeps
 * that from being a pass, so that no stage's author has to remember to. */
#include "services.h"

#include "host/pipeline/descriptor.h"
#include "scheduler.h"
#include "value.h"

#include <inttypes.h>
#include <stdio.h>

static bool needs_payloads(const hats_slot *slot) {
    return (slot->module.plugin->flags & HATS_NEEDS_PAYLOADS) != 0;
}

size_t hats_choose_records(hats_instance *instance) {
    const hats_batch *batch = instance->batch;
    const bool reads_entries =
        hats_declares_field(hats_slot_of(instance)->module.plugin, HATS_ENTRIES_FIELD);
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        if (reads_entries || !batch->records[i].carries_entries) {
            batch->pointers[count++] = &batch->records[i].record;
        }
    }
    return count;
}

void hats_count_entries(hats_instance *instance) {
    const hats_batch *batch = instance->batch;
    for (size_t i = 0; needs_payloads(hats_slot_of(instance)) && i < batch->count; i++) {
        hats_entry entry;
        hats_entries walk = hats_entries_of(&instance->stage, &batch->records[i].record);
        while (hats_next_entry(&walk, &entry)) {
            instance->entries_given++;
        }
    }
}

static void leave_undecided(hats_running *run, size_t slot, const char *code, const char *message) {
    const hats_noted noted = {.slot = slot,
                              .finding = {.size = sizeof noted.finding,
                                          .severity = HATS_UNDECIDED,
                                          .code = code,
                                          .message = message,
                                          .flags = HATS_FINDING_LATE}};
    const bool is_recorded = hats_record_finding(run, hats_batches_filled(run), &noted);
    (void)is_recorded; /* if not, the run has failed */
}

void hats_check_entries(hats_running *run, size_t slot) {
    const hats_pipeline *pipeline = run->pipeline;
    if (!needs_payloads(&pipeline->slots[slot])) {
        return;
    }
    const hats_value of_reader = hats_outcome_facts(&run->result->outcomes[0]);
    const bool is_from_reader = hats_is_present(hats_get(&of_reader, "entries_sealed"));
    const hats_slot *source =
        is_from_reader ? pipeline->slots
                       : hats_pipeline_find(pipeline, HATS_ROLE_EXTENSION, HATS_PAYLOAD_STAGE);
    const hats_value facts =
        source != NULL ? hats_outcome_facts(&run->result->outcomes[source - pipeline->slots])
                       : hats_absent;
    const uint64_t sealed = (uint64_t)hats_get(&facts, "entries_sealed")->as.integer;
    uint64_t given = 0;
    for (size_t thread = 0; thread < run->info.jobs; thread++) {
        given += hats_instance_at(run, thread, slot)->entries_given;
    }
    char message[256];
    if (!hats_is_true(hats_get(&facts, "compared"))) {
        snprintf(message, sizeof message,
                 "This stage judges the log, and no whole log was compared; %sgive it with "
                 "--payloads LOG.",
                 source != NULL ? "" : "put \"" HATS_PAYLOAD_STAGE "\" before the stage, and ");
        leave_undecided(run, slot, "PAYLOADS_NEEDED", message);
    } else if (given != sealed) {
        snprintf(message, sizeof message,
                 "This stage was given %" PRIu64 " of the %" PRIu64
                 " sealed entries; the others %s, or are longer than 1 MiB.",
                 given, sealed, is_from_reader ? "are not shown whole" : "do not match the log");
        leave_undecided(run, slot, "PAYLOADS_NOT_ALL_READ", message);
    }
}
