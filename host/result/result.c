#include "result.h"

#include "digest.h"
#include "host/run/value.h"
#include "result/status.h"

#include <stdlib.h>

static hats_result out_of_memory = {.status = HATS_STATUS_ERROR,
                                    .problem = {HATS_EXIT_FAULT, "out of memory"}};

hats_result *hats_result_out_of_memory(void) {
    return &out_of_memory;
}

hats_result *hats_result_new(const hats_pipeline *pipeline) {
    const size_t count = pipeline != NULL ? pipeline->count : 0;
    hats_result *result = calloc(1, sizeof *result + count * sizeof result->outcomes[0]);
    if (result == NULL) {
        return NULL;
    }
    result->status = HATS_STATUS_ERROR;
    result->problem = (hats_problem){HATS_EXIT_FAULT, "the run did not finish"};
    result->pipeline = pipeline;
    result->outcome_count = count;
    for (size_t i = 0; i < count; i++) {
        hats_sha3_256_init(&result->outcomes[i].prompt_findings);
        hats_sha3_256_init(&result->outcomes[i].late_findings);
    }
    return result;
}

hats_result *hats_result_of_problem(const hats_problem *problem) {
    hats_result *result = hats_result_new(NULL);
    if (result == NULL) {
        return &out_of_memory;
    }
    result->problem = *problem;
    result->problem.exit_code =
        problem->exit_code == HATS_EXIT_FAULT ? HATS_EXIT_FAULT : HATS_EXIT_ERROR;
    return result;
}

void hats_result_free(hats_result *result) {
    if (result == NULL || result == &out_of_memory) {
        return;
    }
    for (size_t i = 0; i < result->outcome_count; i++) {
        hats_outcome *outcome = &result->outcomes[i];
        hats_arena_free(&outcome->arena);
        hats_buffer_free(&outcome->facts);
        hats_buffer_free(&outcome->not_checked);
        hats_buffer_free(&outcome->files);
    }
    hats_findings_free(&result->findings);
    hats_arena_free(&result->arena);
    hats_context_free(result->own_context);
    free(result);
}

/* Every finding counts here, the core's too: not even the frame stage can overrule one. */
static uint32_t status_of(const hats_result *result) {
    if (result->frame_status == HATS_STATUS_CHAIN_BREAK) {
        return HATS_STATUS_CHAIN_BREAK;
    }
    if (result->frame_status == HATS_STATUS_FAILED || result->findings.has_failure) {
        return HATS_STATUS_FAILED;
    }
    if (result->frame_status != HATS_STATUS_VERIFIED || result->findings.has_undecided) {
        return HATS_STATUS_PARTIAL;
    }
    return HATS_STATUS_VERIFIED;
}

bool hats_result_conclude(hats_result *result, hats_error *error) {
    if (!hats_findings_close(&result->findings, error) || !hats_digest_run(result, error)) {
        return false;
    }
    result->status = status_of(result);
    return true;
}

uint32_t hats_result_status(const hats_result *result) {
    return result->status;
}

static const hats_verdict_words *words_of(uint32_t status) {
    static const hats_verdict verdicts[] = {
        [0] = HATS_VERDICT_ERROR,
        [HATS_STATUS_VERIFIED] = HATS_VERDICT_VERIFIED,
        [HATS_STATUS_FAILED] = HATS_VERDICT_FAILED,
        [HATS_STATUS_CHAIN_BREAK] = HATS_VERDICT_CHAIN_BREAK,
        [HATS_STATUS_PARTIAL] = HATS_VERDICT_PARTIAL,
    };
    return &hats_verdicts[status < HATS_COUNT(verdicts) ? verdicts[status] : HATS_VERDICT_ERROR];
}

int32_t hats_result_exit_code(const hats_result *result) {
    return result->status == HATS_STATUS_ERROR ? result->problem.exit_code
                                               : words_of(result->status)->exit_code;
}

const char *hats_status_name(uint32_t status) {
    return words_of(status)->status;
}

const hats_problem *hats_result_problem(const hats_result *result) {
    return result->status == HATS_STATUS_ERROR ? &result->problem : NULL;
}

const uint8_t *hats_result_frame(const hats_result *result, size_t *size) {
    *size = result->status != HATS_STATUS_ERROR ? result->frame.size : 0;
    return result->status != HATS_STATUS_ERROR ? result->frame.data : NULL;
}

const uint8_t *hats_result_frame_hash(const hats_result *result) {
    return result->status != HATS_STATUS_ERROR ? result->frame_hash : NULL;
}

const uint8_t *hats_result_run_digest(const hats_result *result) {
    return result->status != HATS_STATUS_ERROR ? result->run_digest : NULL;
}

const hats_finding *hats_result_finding(const hats_result *result, size_t index,
                                        const char **stage) {
    if (result->status == HATS_STATUS_ERROR || index >= result->findings.sorted_count) {
        return NULL;
    }
    const hats_noted *noted = result->findings.sorted[index];
    if (stage != NULL) {
        *stage = hats_slot_id(&result->pipeline->slots[noted->slot]);
    }
    return &noted->finding;
}

const hats_value *hats_result_fact(const hats_result *result, const char *name) {
    if (result->status == HATS_STATUS_ERROR) {
        return &hats_absent;
    }
    const hats_value of_reader = hats_outcome_facts(&result->outcomes[0]);
    const hats_value of_frame = hats_outcome_facts(&result->outcomes[result->pipeline->frame]);
    const hats_value *fact = hats_get(&of_frame, name);
    return hats_is_present(fact) ? fact : hats_get(&of_reader, name);
}

const hats_pipeline *hats_result_pipeline(const hats_result *result) {
    return result->pipeline != NULL ? result->pipeline : result->chosen;
}

const char *hats_result_input(const hats_result *result) {
    return result->input;
}

const char *hats_result_found_log(const hats_result *result) {
    return result->found_log;
}

const hats_argument *hats_result_argument(const hats_result *result, size_t index) {
    return index < result->argument_count ? &result->arguments[index] : NULL;
}

static size_t file_count(const hats_outcome *outcome) {
    return outcome->files.size / sizeof(hats_file_info *);
}

hats_file_info *hats_outcome_file(const hats_outcome *outcome, size_t index) {
    hats_file_info *const *files = (const void *)outcome->files.data;
    return index < file_count(outcome) ? files[index] : NULL;
}

const hats_file_info *hats_result_file(const hats_result *result, size_t index) {
    for (size_t slot = 0; slot < result->outcome_count; slot++) {
        if (index < file_count(&result->outcomes[slot])) {
            return hats_outcome_file(&result->outcomes[slot], index);
        }
        index -= file_count(&result->outcomes[slot]);
    }
    return NULL;
}

/* The earliest kept finding that one run has and the other has not. */
static const hats_noted *first_unshared(const hats_findings *a, const hats_findings *b) {
    size_t i = 0;
    while (i < a->sorted_count && i < b->sorted_count &&
           hats_digest_alike(a->sorted[i], b->sorted[i])) {
        i++;
    }
    if (i < a->sorted_count && i < b->sorted_count) {
        return hats_compare_noted(a->sorted[i], b->sorted[i]) <= 0 ? a->sorted[i] : b->sorted[i];
    }
    return i < a->sorted_count ? a->sorted[i] : i < b->sorted_count ? b->sorted[i] : NULL;
}

bool hats_result_difference(const hats_result *a, const hats_result *b,
                            hats_difference *difference) {
    if (a->status == HATS_STATUS_ERROR || b->status == HATS_STATUS_ERROR ||
        a->pipeline != b->pipeline || memcmp(a->run_digest, b->run_digest, HATS_HASH_SIZE) == 0) {
        return false;
    }
    *difference = (hats_difference){.id = HATS_NO_ID};
    if (memcmp(a->input_sha256, b->input_sha256, HATS_HASH_SIZE) != 0) {
        return true;
    }
    const hats_noted *unshared = first_unshared(&a->findings, &b->findings);
    size_t slot = unshared != NULL ? unshared->slot : 0;
    while (unshared == NULL && slot < a->outcome_count &&
           memcmp(a->outcomes[slot].digest, b->outcomes[slot].digest, HATS_HASH_SIZE) == 0) {
        slot++;
    }
    difference->stage =
        hats_slot_id(&a->pipeline->slots[slot < a->outcome_count ? slot : a->pipeline->frame]);
    if (unshared != NULL && unshared->finding.record != NULL) {
        difference->kind = unshared->record.kind != NULL ? unshared->record.kind : "record";
        difference->id = unshared->record.id;
    }
    return true;
}
