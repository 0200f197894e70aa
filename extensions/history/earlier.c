#include "earlier.h"

#include "base/hex.h"
#include "base/number.h"
#include "bundle/read.h"
#include "log/digest.h"
#include "log/spool.h"
#include "json/reader.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    COPIED_AT_ONCE = 32 * 1024,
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

/* ---- A copy of the file, because a stream is read once and a bundle is skimmed first ---- */

typedef struct {
    hats_source source;
    bool has_ended;
    hats_spool bytes;
    uint64_t offset;
} copy;

/* No further than is asked for, so that the wrong file is refused before it fills the disk. */
static bool copy_up_to(copy *file, uint64_t end, hats_error *error) {
    uint8_t piece[COPIED_AT_ONCE];
    while (!file->has_ended && file->bytes.size < end) {
        size_t got = 0;
        if (!file->source.read(file->source.context, piece, sizeof piece, &got, error) ||
            !hats_spool_add(&file->bytes, piece, got, error)) {
            return false;
        }
        file->has_ended = got < sizeof piece;
    }
    return true;
}

static bool peek_copy(void *context, uint64_t offset, uint8_t *out, size_t size, size_t *got,
                      hats_error *error) {
    copy *file = context;
    *got = 0;
    if (!copy_up_to(file, offset + size, error)) {
        return false;
    }
    const uint64_t left = offset < file->bytes.size ? file->bytes.size - offset : 0;
    *got = left < size ? (size_t)left : size;
    return *got == 0 || hats_spool_read(&file->bytes, offset, out, *got, error);
}

static bool read_copy(void *context, uint8_t *out, size_t size, size_t *got, hats_error *error) {
    copy *file = context;
    const bool ok = peek_copy(file, file->offset, out, size, got, error);
    file->offset += *got;
    return ok;
}

/* ---- A bundle. Only its last hash is compared, so the rest must really lead to that. ---- */

typedef struct {
    history_earlier *earlier;
    const hats_bundle_header *header;
    hats_cpu cpu;
} bundle_walk;

static bool take_header(void *context, const hats_bundle_header *header, hats_error *error) {
    (void)error;
    bundle_walk *walk = context;
    walk->header = header;
    memcpy(walk->earlier->bundle_id, header->bundle_id, HATS_UUID_SIZE);
    return true;
}

static bool node_is_intact(const hats_bundle_entry *node, const uint8_t *previous) {
    if (node->misspelling_count > 0 || node->body.node_index != node->position ||
        memcmp(node->body.predecessor_hash, previous, HATS_HASH_SIZE) != 0) {
        return false;
    }
    uint8_t hash[HATS_HASH_SIZE];
    hats_node_hash(&node->body, hash);
    if (memcmp(hash, node->node_hash, sizeof hash) != 0) {
        return false;
    }
    hats_log_span_hash(node->lines, hash);
    return !node->has[HATS_MEMBER_LINES] || memcmp(hash, node->body.payload_hash, sizeof hash) == 0;
}

static bool take_node(void *context, const hats_bundle_entry *node, hats_error *error) {
    history_earlier *earlier = ((bundle_walk *)context)->earlier;
    if (!node_is_intact(node, earlier->head_hash)) {
        return hats_fail_at(error, node->line, 0,
                            "the earlier bundle is itself broken at node %" PRIu64
                            ", so it shows nothing; see what `hats verify` says of it",
                            node->position);
    }
    memcpy(earlier->head_hash, node->node_hash, HATS_HASH_SIZE);
    return hats_spool_add(&earlier->node_hashes, node->node_hash, HATS_HASH_SIZE, error);
}

static const hats_public_key *key_of(const hats_bundle_header *header,
                                     const hats_bundle_entry *seal) {
    for (size_t i = 0; i < header->key_count; i++) {
        if (!seal->has[HATS_MEMBER_KEY_ID] ||
            memcmp(header->keys[i].id, seal->key_id, HATS_HASH_SIZE) == 0) {
            return &header->keys[i];
        }
    }
    return NULL;
}

static bool check_signatures(const bundle_walk *walk, const hats_public_key *key,
                             const hats_bundle_entry *seal, const uint8_t *message, bool *holds,
                             hats_error *error) {
    hats_signature_check checks[HATS_FAMILY_COUNT];
    for (size_t i = 0; i < HATS_FAMILY_COUNT; i++) {
        checks[i] = (hats_signature_check){
            .family = (hats_family)i,
            .key = {key->bytes + hats_families[i].key_offset, hats_families[i].key_size},
            .message = {message, HATS_HASH_SIZE},
            .signature = seal->signatures.bytes[i]};
    }
    hats_verifier *verifier = hats_verifier_new(walk->cpu, HATS_ENGINE_BUILTIN, error);
    const bool ok =
        verifier != NULL && hats_verify_batch(verifier, checks, HATS_FAMILY_COUNT, error);
    hats_verifier_free(verifier);
    *holds = checks[0].holds && checks[1].holds && checks[2].holds;
    return ok;
}

/* A damaged copy must not pass for a shorter history, nor accuse the signer of rewriting it. */
static bool take_seal(void *context, const hats_bundle_entry *seal,
                      const hats_bundle_summary *summary, hats_error *error) {
    const bundle_walk *walk = context;
    const hats_public_key *key = key_of(walk->header, seal);
    bool holds = seal->misspelling_count == 0 && seal->node_count == summary->node_count;
    if (holds && key != NULL &&
        !check_signatures(walk, key, seal, summary->content_hash, &holds, error)) {
        return false;
    }
    return holds || hats_fail_at(error, seal->line, 0,
                                 "the earlier bundle's own seal does not hold, so it shows "
                                 "nothing; see what `hats verify` says of it");
}

static bool read_bundle(copy *file, hats_cpu cpu, history_earlier *earlier, hats_error *error) {
    file->offset = 0;
    bundle_walk walk = {.earlier = earlier, .cpu = cpu};
    const hats_bundle_input input = {peek_copy, file, {read_copy, file}, cpu};
    const hats_bundle_visitor visitor = {take_header, take_node, take_seal, NULL, &walk};
    hats_bundle_summary summary;
    if (!hats_bundle_read(&input, &visitor, &summary, error)) {
        return false;
    }
    earlier->node_count = summary.node_count;
    memcpy(earlier->content_hash, summary.content_hash, HATS_HASH_SIZE);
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
    char members[MEMBER_COUNT][MAX_MEMBER_TEXT + 1];
} survey;

/* It stops at "nodes", which a bundle has and a result has not. */
static bool take_survey(hats_json_reader *json, survey *found, hats_error *error) {
    static const char *const names[MEMBER_COUNT] = {"status",       "proof_profile", "nodes_total",
                                                    "content_hash", "head_hash",     "bundle_id"};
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
        if (!hats_json_next(json, &token, error)) {
            return false;
        }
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
    copy file = {.source = source};
    survey found = {0};
    hats_json_reader *json = hats_json_new(&(hats_json_options){0});
    bool ok = json != NULL || hats_out_of_memory(error);
    if (ok) {
        hats_json_start(json, (hats_source){read_copy, &file});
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
    hats_spool_free(&file.bytes);
    return ok;
}
