#include "tally.h"

#include "base/hex.h"
#include "result/members.h"
#include "json/build.h"
#include "json/dump.h"

#include <stdlib.h>

/* In ASCII, so that direction marks and C1 controls from evidence cannot act on a terminal. */
void hats_result_line(hats_buffer *out, const json_t *result) {
    hats_json_append(out, result, JSON_COMPACT | JSON_ENSURE_ASCII);
    hats_buffer_append_byte(out, '\n');
}

hats_results_tally hats_tally_start(void) {
    hats_results_tally tally = {0};
    hats_sha3_256_init(&tally.lines);
    return tally;
}

void hats_tally_add(hats_results_tally *tally, const hats_result_view *result,
                    const uint8_t line_hash[HATS_HASH_SIZE]) {
    const int64_t nodes = result->nodes_total;
    tally->inputs++;
    tally->counts[hats_verdict_is_error(result->verdict) ? HATS_VERDICT_ERROR : result->verdict]++;
    if (nodes > 0 && __builtin_add_overflow(tally->nodes, nodes, &tally->nodes)) {
        tally->nodes = INT64_MAX;
    }
    tally->exit_code = hats_worse_exit_code(tally->exit_code, result->exit_code);
    hats_keccak_absorb(&tally->lines, line_hash, HATS_HASH_SIZE);
}

void hats_tally_digest(const hats_results_tally *tally, uint8_t digest[HATS_HASH_SIZE]) {
    hats_keccak lines = tally->lines;
    hats_sha3_256_final(&lines, digest);
}

hats_verdict hats_tally_verdict(const hats_results_tally *tally) {
    return tally->inputs > 0 ? hats_verdict_of_exit_code(tally->exit_code) : HATS_VERDICT_EMPTY;
}

static json_t *counts_of(const hats_results_tally *tally) {
    json_t *counts = json_object();
    for (size_t i = 0; i < HATS_COUNT(hats_counted_verdicts); i++) {
        const hats_verdict verdict = hats_counted_verdicts[i];
        counts = hats_with_member(counts, hats_verdicts[verdict].status,
                                  json_integer(tally->counts[verdict]));
    }
    return counts;
}

typedef struct {
    hats_finding_view view;
    json_t *json;
} warning;

static int compare_warnings(const void *left, const void *right) {
    const hats_finding_view *a = &((const warning *)left)->view;
    const hats_finding_view *b = &((const warning *)right)->view;
    const int order = hats_bytes_compare(a->code, b->code);
    return order != 0 ? order : hats_bytes_compare(a->message, b->message);
}

/* By code and message, and each once, so that merged shards give the list of the whole run. */
static json_t *sorted_warnings(const json_t *given) {
    const size_t count = json_array_size(given);
    warning *warnings = calloc(count + 1, sizeof *warnings);
    if (warnings == NULL) {
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        warnings[i] = (warning){hats_finding_at(given, i), json_array_get(given, i)};
    }
    qsort(warnings, count, sizeof *warnings, compare_warnings);
    json_t *sorted = json_array();
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_warnings(&warnings[i - 1], &warnings[i]) != 0) {
            sorted = hats_with_item(sorted, json_incref(warnings[i].json));
        }
    }
    free(warnings);
    return sorted;
}

static json_t *with_copy(json_t *summary, const json_t *run, const char *name,
                         json_t *(*otherwise)(void)) {
    json_t *value = json_object_get(run, name);
    return hats_with_member(summary, name, value != NULL ? json_incref(value) : otherwise());
}

json_t *hats_tally_summary(const hats_results_tally *tally, const json_t *run) {
    static const char *const nullable[] = {HATS_RESULT_VERIFIER_VERSION,
                                           HATS_RESULT_LOGICAL_TIMESTAMP,
                                           HATS_RESULT_OPTIONS,
                                           HATS_RESULT_SOURCES,
                                           HATS_RESULT_SHARD,
                                           HATS_RESULT_ALL_INPUTS,
                                           HATS_RESULT_ALL_INPUTS_DIGEST};
    uint8_t digest[HATS_HASH_SIZE];
    if (run == NULL) {
        return NULL;
    }
    hats_tally_digest(tally, digest);
    json_t *summary = json_pack("{ss ss si sI so sI so}", HATS_RESULT_FORMAT, HATS_RESULTS_FORMAT,
                                HATS_RESULT_STATUS, hats_verdicts[hats_tally_verdict(tally)].status,
                                HATS_RESULT_EXIT_CODE, (int)tally->exit_code, HATS_RESULT_INPUTS,
                                (json_int_t)tally->inputs, HATS_RESULT_COUNTS, counts_of(tally),
                                HATS_RESULT_NODES, (json_int_t)tally->nodes, HATS_RESULT_WARNINGS,
                                sorted_warnings(hats_summary_view_of(run).warnings));
    for (size_t i = 0; i < HATS_COUNT(nullable); i++) {
        summary = with_copy(summary, run, nullable[i], json_null);
    }
    summary =
        hats_with_member(summary, HATS_RESULT_RESULTS_DIGEST, json_string(hats_hex32(digest).text));
    summary = with_copy(summary, run, HATS_RESULT_SETTINGS, json_object);
    return with_copy(summary, run, HATS_RESULT_NOT_CHECKED, json_array);
}

void hats_digest_name(hats_keccak *sponge, const char *name) {
    hats_keccak_absorb(sponge, name, strlen(name) + 1);
}
