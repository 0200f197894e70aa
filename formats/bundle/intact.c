#include "bundle/intact.h"

#include "base/file.h"
#include "base/parallel.h"
#include "bundle/chain.h"
#include "bundle/unpacked.h"
#include "log/digest.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PIECE = 16, /* nodes that one thread verifies together */
    PIECES = 16,
};

typedef struct {
    bool is_seal;
    uint64_t position;
    uint64_t line;
} place;

/* A node's or the seal's signatures, waiting to be verified. */
typedef struct {
    place place;
    uint8_t message[HATS_HASH_SIZE];
    uint8_t signatures[HATS_ML_DSA_SIGNATURE_SIZE + HATS_FALCON_SIGNATURE_MAX +
                       HATS_SLH_DSA_SIGNATURE_SIZE];
    bool is_readable;
} claim;

typedef struct {
    claim claims[PIECE];
    hats_signature_check checks[PIECE * HATS_FAMILY_COUNT];
    size_t count;
    bool is_checked;
    hats_error error;
} piece;

typedef struct {
    const hats_intact_request *request;
    hats_intact_result *result;
    hats_cpu cpu;
    bool is_to_sign;
    const hats_bundle_header *header;
    const hats_public_key *key; /* of the last node or seal; NULL if it is not at hand */
    hats_public_key key_copy;   /* the header's keys are gone before an unsealed bundle is judged */
    hats_chain chain;
    int64_t last_time;
    piece *pieces;
    size_t waiting;
} checker;

static bool reject(const checker *c, place at, const char *fault, hats_error *error) {
    char name[32] = "the seal";
    if (!at.is_seal) {
        (void)snprintf(name, sizeof name, "node %" PRIu64, at.position);
    }
    c->result->is_rejected = true;
    return hats_fail_at(error, at.line, 0, "%s %s, so %s; `hats verify` shows more", name, fault,
                        c->request->consequence);
}

static void verify_piece(void *context, size_t index) {
    const checker *c = context;
    piece *p = &c->pieces[index];
    hats_verifier *verifier = hats_verifier_new(c->cpu, HATS_ENGINE_BUILTIN, &p->error);
    p->is_checked = verifier != NULL &&
                    hats_verify_batch(verifier, p->checks, p->count * HATS_FAMILY_COUNT, &p->error);
    hats_verifier_free(verifier);
}

static bool verify_waiting(checker *c, hats_error *error) {
    const size_t count = (c->waiting + PIECE - 1) / PIECE;
    hats_parallel_for(c->request->jobs > 0 ? c->request->jobs : 1, count, verify_piece, c);
    c->waiting = 0;
    for (piece *p = c->pieces; p < c->pieces + count; p++) {
        if (!p->is_checked) {
            *error = p->error;
            return false;
        }
        for (size_t i = 0; i < p->count * HATS_FAMILY_COUNT; i++) {
            const claim *made = &p->claims[i / HATS_FAMILY_COUNT];
            if (!made->is_readable) {
                return reject(c, made->place, "has a missing or unreadable signature", error);
            }
            if (!p->checks[i].holds) {
                return reject(c, made->place, "has a wrong signature", error);
            }
        }
        p->count = 0;
    }
    return true;
}

static const hats_public_key *find_key(const checker *c, const hats_bundle_entry *entry) {
    const bool is_named = entry->has[HATS_MEMBER_KEY_ID];
    if (is_named && c->key != NULL && memcmp(c->key->id, entry->key_id, HATS_HASH_SIZE) == 0) {
        return c->key;
    }
    const size_t carried = c->header->key_count;
    for (size_t i = 0; i < carried + c->request->extra_key_count; i++) {
        const hats_public_key *key =
            i < carried ? &c->header->keys[i] : &c->request->extra_keys[i - carried];
        if (!is_named || memcmp(key->id, entry->key_id, HATS_HASH_SIZE) == 0) {
            return key;
        }
    }
    return NULL;
}

static void add_claim(checker *c, const hats_public_key *key, const hats_signatures *signatures,
                      place at, const uint8_t message[HATS_HASH_SIZE]) {
    piece *p = &c->pieces[c->waiting++ / PIECE];
    claim *made = &p->claims[p->count];
    hats_signature_check *checks = &p->checks[p->count++ * HATS_FAMILY_COUNT];
    made->place = at;
    made->is_readable = true;
    memcpy(made->message, message, HATS_HASH_SIZE);
    size_t used = 0;
    for (size_t i = 0; i < HATS_FAMILY_COUNT; i++) {
        hats_bytes part = signatures->bytes[i];
        if (part.size == 0 || part.size > sizeof made->signatures - used) {
            made->is_readable = false;
            part.size = 0;
        } else {
            memcpy(made->signatures + used, part.data, part.size);
        }
        checks[i] = (hats_signature_check){
            .family = (hats_family)i,
            .key = {key->bytes + hats_families[i].key_offset, hats_families[i].key_size},
            .message = {made->message, HATS_HASH_SIZE},
            .signature = {made->signatures + used, part.size}};
        used += part.size;
    }
}

static bool take_signatures(checker *c, const hats_bundle_entry *entry, place at,
                            const uint8_t message[HATS_HASH_SIZE], hats_error *error) {
    c->key = find_key(c, entry);
    if (!c->is_to_sign) {
        c->waiting = c->pieces[0].count = 0; /* only the last counts */
        if (c->key != NULL) {
            c->key_copy = *c->key;
            add_claim(c, &c->key_copy, &entry->signatures, at, message);
        }
        return true;
    }
    if (c->key == NULL) {
        return reject(c, at, "is signed by a key that the bundle lacks", error);
    }
    add_claim(c, c->key, &entry->signatures, at, message);
    return c->waiting < PIECE * PIECES || verify_waiting(c, error);
}

/* Each of these two gives what is wrong with a node apart from its signatures, or NULL. */
static const char *fault_as_record(checker *c, const hats_bundle_entry *node) {
    if (node->misspelling_count > 0) {
        return "is malformed";
    }
    const hats_chain_faults faults = hats_chain_add(&c->chain, &node->body, node->node_hash);
    if (faults.is_misplaced || faults.is_unlinked) {
        return "breaks the chain";
    }
    if (faults.is_altered) {
        return "does not match its hash";
    }
    if (node->has[HATS_MEMBER_LINES]) {
        uint8_t hash[HATS_HASH_SIZE];
        hats_log_span_hash(node->lines, hash);
        if (memcmp(hash, node->body.payload_hash, HATS_HASH_SIZE) != 0) {
            return "has line digests that are not the signed ones";
        }
    }
    return NULL;
}

static const char *fault_to_sign(const checker *c, const hats_bundle_entry *node) {
    if (node->position > 0 && node->body.timestamp < c->last_time) {
        return "is earlier than the node before it";
    }
    /* No hash covers their absence, and without them new entries would be misnumbered. */
    if (!node->has[HATS_MEMBER_LINES] &&
        strcmp(node->body.action_type, HATS_LOG_SPAN_ACTION) == 0 &&
        hats_bundle_attribute(c->header, HATS_ATTRIBUTE_ACTION) == NULL) {
        return "is a span that has lost its line digests";
    }
    return NULL;
}

static bool visit_header(void *context, const hats_bundle_header *header, hats_error *error) {
    checker *c = context;
    c->header = header;
    return c->request->header == NULL || c->request->header(c->request->context, header, error);
}

static bool visit_node(void *context, const hats_bundle_entry *node, hats_error *error) {
    checker *c = context;
    const place at = {false, node->position, node->line};
    const char *fault = fault_as_record(c, node);
    if (fault == NULL && c->is_to_sign) {
        fault = fault_to_sign(c, node);
    }
    if (fault != NULL) {
        return reject(c, at, fault, error);
    }
    c->last_time = node->body.timestamp;
    if (!take_signatures(c, node, at, node->node_hash, error)) {
        return false;
    }
    const uint8_t *key_id = c->key != NULL ? c->key->id : NULL;
    return c->request->node == NULL || c->request->node(c->request->context, node, key_id, error);
}

static bool visit_seal(void *context, const hats_bundle_entry *seal,
                       const hats_bundle_summary *summary, hats_error *error) {
    checker *c = context;
    const place at = {true, seal->position, seal->line};
    if (seal->misspelling_count > 0 || !seal->has[HATS_MEMBER_NODE_COUNT]) {
        return reject(c, at, "is malformed", error);
    }
    if (seal->node_count != c->chain.node_count) {
        return reject(c, at, "counts other nodes than the bundle has", error);
    }
    if (!take_signatures(c, seal, at, summary->content_hash, error) || !verify_waiting(c, error)) {
        return false;
    }
    if (c->key != NULL) {
        memcpy(c->result->seal_key_id, c->key->id, HATS_HASH_SIZE);
    }
    return true;
}

static bool count_unsigned(void *context, bool in_entry, const char *path, uint64_t line,
                           hats_error *error) {
    (void)in_entry;
    (void)path;
    (void)line;
    (void)error;
    ((checker *)context)->result->unsigned_members++;
    return true;
}

static bool judge_unsealed(checker *c, hats_error *error) {
    if (c->is_to_sign) {
        return reject(c, (place){.is_seal = true}, "is missing, and the chain may have been cut",
                      error);
    }
    return verify_waiting(c, error);
}

bool hats_bundle_check_intact(const hats_bundle_input *input, const hats_intact_request *request,
                              hats_intact_result *result, hats_error *error) {
    *result = (hats_intact_result){0};
    checker c = {.request = request,
                 .result = result,
                 .cpu = input->cpu,
                 .is_to_sign = request->purpose == HATS_INTACT_TO_SIGN};
    c.pieces = calloc(c.is_to_sign ? PIECES : 1, sizeof *c.pieces);
    if (c.pieces == NULL) {
        return hats_out_of_memory(error);
    }
    const hats_bundle_visitor visitor = {visit_header, visit_node, visit_seal, count_unsigned, &c};
    bool ok = hats_bundle_read(input, &visitor, &result->summary, error);
    if (ok && !result->summary.has_seal) {
        ok = judge_unsealed(&c, error);
    }
    free(c.pieces);
    return ok;
}

bool hats_bundle_check_file_intact(int fd, const char *name, hats_cpu cpu,
                                   const hats_intact_request *request, hats_intact_result *result,
                                   hats_error *error) {
    *result = (hats_intact_result){0};
    uint8_t start[HATS_PACKED_MAGIC_SIZE] = {0};
    size_t got = 0;
    hats_file_position position = {fd, name, 0};
    hats_bundle_input input = hats_bundle_input_of_file(&position, cpu);
    hats_unpacked_bundle copy = {0};
    bool ok = hats_fd_read_at(fd, name, 0, start, sizeof start, &got, error);
    if (ok && hats_is_packed(start)) {
        ok = hats_unpacked_bundle_open(&copy, hats_source_of_file(&position), name, error);
        input = hats_unpacked_bundle_input(&copy, cpu);
    }
    ok = ok && hats_bundle_check_intact(&input, request, result, error);
    hats_unpacked_bundle_close(&copy);
    if (result->is_rejected) {
        error->line = 0; /* the node's number says where */
    }
    if (!ok && (error->line != 0 || result->is_rejected)) {
        hats_error_in_file(error, name);
    }
    return ok;
}
