#include "tally.h"

#include "base/hex.h"
#include "json/access.h"
#include "json/dump.h"

static const struct {
    const char *name;
    int32_t exit_code;
} statuses[HATS_STATUS_COUNT] = {
    {"VERIFIED", 0}, {"PARTIAL", 3}, {"FAILED", 1}, {"CHAIN_BREAK", 1}, {"ERROR", 2},
};

enum {
    EXIT_FAULT = 4
};

int32_t hats_worse_exit_code(int32_t a, int32_t b) {
    static const uint8_t rank[] = {0, 3, 2, 1, 4};
    if (a < 0 || a > EXIT_FAULT || b < 0 || b > EXIT_FAULT) {
        return EXIT_FAULT;
    }
    return rank[b] > rank[a] ? b : a;
}

const char *hats_status_of_exit_code(int32_t exit_code) {
    size_t i = 0;
    while (i + 1 < HATS_STATUS_COUNT && statuses[i].exit_code != exit_code) {
        i++;
    }
    return statuses[i].name;
}

/* HATS_STATUS_COUNT if it has none that we know. */
static size_t status_of(const json_t *result) {
    const json_t *status = json_object_get(result, "status");
    const hats_bytes name = {(const uint8_t *)json_string_value(status),
                             json_string_length(status)};
    size_t i = 0;
    while (i < HATS_STATUS_COUNT && !hats_bytes_is(name, statuses[i].name)) {
        i++;
    }
    return i;
}

bool hats_result_is_sound(const json_t *result) {
    const size_t status = status_of(result);
    const int64_t exit_code = hats_member_number(result, "exit_code");
    const json_t *failures = json_object_get(result, "failures");
    return status < HATS_STATUS_COUNT && json_is_array(failures) &&
           (exit_code == statuses[status].exit_code ||
            (exit_code == EXIT_FAULT && hats_member_is(result, "status", "ERROR"))) &&
           (exit_code != 0 || json_array_size(failures) == 0);
}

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

void hats_tally_add(hats_results_tally *tally, const json_t *result,
                    const uint8_t line_hash[HATS_HASH_SIZE]) {
    const int64_t nodes = hats_member_number(result, "nodes_total");
    tally->inputs++;
    tally->counts[status_of(result)]++;
    if (nodes > 0 && __builtin_add_overflow(tally->nodes, nodes, &tally->nodes)) {
        tally->nodes = INT64_MAX;
    }
    tally->exit_code =
        hats_worse_exit_code(tally->exit_code, (int32_t)hats_member_number(result, "exit_code"));
    hats_keccak_absorb(&tally->lines, line_hash, HATS_HASH_SIZE);
}

void hats_tally_digest(const hats_results_tally *tally, uint8_t digest[HATS_HASH_SIZE]) {
    hats_keccak lines = tally->lines;
    hats_sha3_256_final(&lines, digest);
}

static bool copy_member(json_t *summary, const json_t *run, const char *name,
                        json_t *(*otherwise)(void)) {
    json_t *value = json_object_get(run, name);
    return json_object_set_new(summary, name, value != NULL ? json_incref(value) : otherwise()) ==
           0;
}

json_t *hats_tally_summary(const hats_results_tally *tally, const json_t *run) {
    static const char *const nullable[] = {
        "verifier_version", "logical_timestamp", "options", "sources", "shard",
        "all_inputs",       "all_inputs_digest"};
    uint8_t digest[HATS_HASH_SIZE];
    hats_tally_digest(tally, digest);
    json_t *summary =
        json_pack("{ss ss si sI s{} sI}", "format", HATS_RESULTS_FORMAT, "status",
                  tally->inputs > 0 ? hats_status_of_exit_code(tally->exit_code) : "EMPTY",
                  "exit_code", (int)tally->exit_code, "inputs", (json_int_t)tally->inputs, "counts",
                  "nodes", (json_int_t)tally->nodes);
    bool ok = summary != NULL && run != NULL;
    for (size_t i = 0; ok && i < HATS_STATUS_COUNT; i++) {
        ok = json_object_set_new(json_object_get(summary, "counts"), statuses[i].name,
                                 json_integer(tally->counts[i])) == 0;
    }
    for (size_t i = 0; ok && i < HATS_COUNT(nullable); i++) {
        ok = copy_member(summary, run, nullable[i], json_null);
    }
    if (ok &&
        json_object_set_new(summary, "results_digest", json_string(hats_hex32(digest).text)) == 0 &&
        copy_member(summary, run, "settings", json_object) &&
        copy_member(summary, run, "not_checked", json_array)) {
        return summary;
    }
    json_decref(summary);
    return NULL;
}

void hats_digest_name(hats_keccak *sponge, const char *name) {
    hats_keccak_absorb(sponge, name, strlen(name) + 1);
}
