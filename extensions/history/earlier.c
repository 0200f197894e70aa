#include "earlier.h"

#include "base/hex.h"
#include "base/number.h"
#include "bundle/intact.h"
#include "bundle/unpacked.h"
#include "result/members.h"
#include "json/reader.h"

#include <stdlib.h>

enum {
    MAX_MEMBER_TEXT = 64,
};

/* A count somewhat past the limit of a bundle is left for the comparison to refuse. */
static bool parse_count(hats_bytes text, uint64_t *count) {
    return hats_number_parse(text, UINT64_C(10) * HATS_BUNDLE_MAX_NODES + 9, count) && *count > 0;
}

bool history_earlier_parse(const char *text, history_earlier *earlier, hats_error *error) {
    const char *colon = strchr(text, ':');
    return (colon != NULL &&
            parse_count((hats_bytes){(const uint8_t *)text, (size_t)(colon - text)},
                        &earlier->node_count) &&
            hats_hex_decode(hats_bytes_of(colon + 1), earlier->content_hash, HATS_HASH_SIZE)) ||
           hats_fail(error, "write NODES:CONTENT_HASH, the nodes_total and content_hash of an "
                            "earlier result");
}

/* ---- A bundle. Only its last hash is compared, so the rest must really lead to that. ---- */

static bool take_header(void *context, const hats_bundle_header *header, hats_error *error) {
    (void)error;
    history_earlier *earlier = context;
    memcpy(earlier->bundle_id, header->bundle_id, HATS_UUID_SIZE);
    return true;
}

static bool take_node(void *context, const hats_bundle_entry *node, const uint8_t *key_id,
                      hats_error *error) {
    (void)key_id;
    history_earlier *earlier = context;
    return hats_spool_add(&earlier->node_hashes, node->node_hash, HATS_HASH_SIZE, error);
}

/* A damaged copy must not pass for a shorter history, nor accuse the signer of rewriting it. */
static bool read_bundle(hats_unpacked_bundle *file, hats_cpu cpu, history_earlier *earlier,
                        hats_error *error) {
    const hats_bundle_input input = hats_unpacked_bundle_input(file, cpu);
    const hats_intact_request request = {.purpose = HATS_INTACT_AS_RECORD,
                                         .consequence = "this earlier bundle shows nothing",
                                         .header = take_header,
                                         .node = take_node,
                                         .context = earlier};
    hats_intact_result result;
    if (!hats_bundle_check_intact(&input, &request, &result, error)) {
        return false;
    }
    earlier->is_unsealed = !result.summary.has_seal;
    earlier->node_count = result.summary.node_count;
    memcpy(earlier->head_hash, result.summary.head_hash, HATS_HASH_SIZE);
    memcpy(earlier->content_hash, result.summary.content_hash, HATS_HASH_SIZE);
    return true;
}

/* ---- A result ---- */

enum {
    STATUS,
    PROFILE,
    NODES_TOTAL,
    CONTENT_HASH,
    HEAD_HASH,
    BUNDLE_ID,
    MEMBER_COUNT
};

typedef struct {
    bool is_bundle;
    bool is_unsealed;
    char members[MEMBER_COUNT][MAX_MEMBER_TEXT + 1];
} survey;

/* It stops at "nodes", which a bundle has and a result has not. */
static bool take_survey(hats_json_reader *json, survey *found, hats_error *error) {
    static const char *const names[MEMBER_COUNT] = {
        HATS_RESULT_STATUS,       HATS_RESULT_PROOF_PROFILE, HATS_RESULT_NODES_TOTAL,
        HATS_RESULT_CONTENT_HASH, HATS_RESULT_HEAD_HASH,     HATS_RESULT_BUNDLE_ID};
    hats_json_token token;
    bool ok = hats_json_next(json, &token, error);
    if (!ok || token.type != HATS_JSON_OBJECT) {
        return ok;
    }
    while ((ok = hats_json_next(json, &token, error)) && token.type == HATS_JSON_NAME) {
        if (hats_bytes_is(token.text, "nodes")) {
            found->is_bundle = true;
            return true;
        }
        size_t member = 0;
        while (member < MEMBER_COUNT && !hats_bytes_is(token.text, names[member])) {
            member++;
        }
        const bool is_about_seal = hats_bytes_is(token.text, HATS_RESULT_SEALED);
        if (!hats_json_next(json, &token, error)) {
            return false;
        }
        found->is_unsealed |= is_about_seal && token.type == HATS_JSON_FALSE;
        if (member < MEMBER_COUNT && token.text.size > 0 && token.text.size <= MAX_MEMBER_TEXT) {
            memcpy(found->members[member], token.text.data, token.text.size);
        }
        if (!hats_json_skip(json, &token, error)) {
            return false;
        }
    }
    return ok && hats_json_next(json, &token, error);
}

static bool take_result(const survey *found, history_earlier *earlier, hats_error *error) {
    hats_bytes members[MEMBER_COUNT];
    for (size_t i = 0; i < MEMBER_COUNT; i++) {
        members[i] = hats_bytes_of(found->members[i]);
    }
    if (members[STATUS].size > 0 && !hats_bytes_is(members[STATUS], "VERIFIED") &&
        !hats_bytes_is(members[STATUS], "PARTIAL")) {
        return hats_fail(error,
                         "the earlier result has the status %s, so it shows nothing; give one "
                         "whose bundle was not rejected",
                         found->members[STATUS]);
    }
    earlier->is_unsealed = found->is_unsealed;
    return (members[STATUS].size > 0 && hats_bytes_is(members[PROFILE], "hats-open-1") &&
            parse_count(members[NODES_TOTAL], &earlier->node_count) &&
            hats_hex_decode(members[CONTENT_HASH], earlier->content_hash, HATS_HASH_SIZE) &&
            hats_hex_decode(members[HEAD_HASH], earlier->head_hash, HATS_HASH_SIZE) &&
            hats_uuid_parse(members[BUNDLE_ID], earlier->bundle_id)) ||
           hats_fail(error, "this is neither a HATS bundle nor what `hats verify --format json` "
                            "printed for one");
}

bool history_earlier_read(hats_source source, hats_cpu cpu, history_earlier *earlier,
                          hats_error *error) {
    hats_unpacked_bundle file;
    survey found = {0};
    hats_json_reader *json = hats_json_new(&(hats_json_options){0});
    bool ok = hats_unpacked_bundle_open(&file, source, "the earlier state", error) &&
              (json != NULL || hats_out_of_memory(error));
    if (ok) {
        hats_json_start(json, hats_unpacked_bundle_input(&file, cpu).stream);
        ok = take_survey(json, &found, error);
        if (!ok && !error->is_fault) {
            const hats_error cause = *error;
            (void)hats_fail_at(error, cause.line, cause.column,
                               "%s; give an earlier bundle, or what `hats verify --format json` "
                               "printed for one",
                               cause.message);
        }
        ok = ok && (found.is_bundle ? read_bundle(&file, cpu, earlier, error)
                                    : take_result(&found, earlier, error));
    }
    earlier->has_details = true;
    hats_json_free(json);
    hats_unpacked_bundle_close(&file);
    return ok;
}
