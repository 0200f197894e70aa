#include "audit.h"

#include "base/hex.h"
#include "base/parallel.h"
#include "keys/keys.h"
#include "log/digest.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PIECE = 16, /* nodes that one thread verifies together */
    PIECES = 16,
};

/* A node's or the seal's signatures, waiting to be verified. */
typedef struct {
    uint64_t position;
    bool is_seal;
    uint8_t message[HATS_HASH_SIZE];
    hats_triple_signature signature;
} claim;

typedef struct {
    claim claims[PIECE];
    hats_signature_check checks[PIECE * HATS_FAMILY_COUNT];
    size_t count;
    bool is_checked;
    hats_error error;
} piece;

typedef struct {
    const hats_earlier_bundle_request *request;
    hats_earlier_bundle_result *result;
    const hats_bundle_header *header;
    const hats_public_key *last_key;
    uint8_t head[HATS_HASH_SIZE];
    int64_t last_time;
    piece *pieces;
    size_t waiting;
} auditor;

static bool reject(const auditor *a, bool is_seal, uint64_t position, const char *fault,
                   hats_error *error) {
    char place[32] = "the seal";
    if (!is_seal) {
        (void)snprintf(place, sizeof place, "node %" PRIu64, position);
    }
    a->result->is_rejected = true;
    return hats_fail(error, "%s: %s %s, so nothing was signed; `hats verify` shows more",
                     a->request->name, place, fault);
}

static void verify_piece(void *context, size_t index) {
    const auditor *a = context;
    piece *p = &a->pieces[index];
    hats_verifier *verifier = hats_verifier_new(a->request->cpu, HATS_ENGINE_BUILTIN, &p->error);
    p->is_checked = verifier != NULL &&
                    hats_verify_batch(verifier, p->checks, p->count * HATS_FAMILY_COUNT, &p->error);
    hats_verifier_free(verifier);
}

static bool verify_waiting(auditor *a, hats_error *error) {
    const size_t count = (a->waiting + PIECE - 1) / PIECE;
    hats_parallel_for(a->request->jobs, count, verify_piece, a);
    a->waiting = 0;
    for (piece *p = a->pieces; p < a->pieces + count; p++) {
        if (!p->is_checked) {
            *error = p->error;
            return false;
        }
        for (size_t i = 0; i < p->count * HATS_FAMILY_COUNT; i++) {
            const claim *c = &p->claims[i / HATS_FAMILY_COUNT];
            if (!p->checks[i].holds) {
                return reject(a, c->is_seal, c->position, "has a wrong signature", error);
            }
        }
        p->count = 0;
    }
    return true;
}

static const hats_public_key *find_key(auditor *a, const hats_bundle_entry *entry) {
    const bool is_named = entry->has[HATS_MEMBER_KEY_ID];
    if (is_named && a->last_key != NULL &&
        memcmp(a->last_key->id, entry->key_id, HATS_HASH_SIZE) == 0) {
        return a->last_key;
    }
    const size_t carried = a->header->key_count;
    for (size_t i = 0; i < carried + a->request->extra_key_count; i++) {
        const hats_public_key *key =
            i < carried ? &a->header->keys[i] : &a->request->extra_keys[i - carried];
        if (!is_named || memcmp(key->id, entry->key_id, HATS_HASH_SIZE) == 0) {
            return a->last_key = key;
        }
    }
    return NULL;
}

static bool copy_signatures(const hats_signatures *from, hats_triple_signature *to) {
    const hats_bytes *parts = from->bytes;
    if (parts[HATS_ML_DSA_65].size != sizeof to->ml_dsa || parts[HATS_FALCON_512].size == 0 ||
        parts[HATS_FALCON_512].size > sizeof to->falcon ||
        parts[HATS_SLH_DSA_128F].size != sizeof to->slh_dsa) {
        return false;
    }
    to->falcon_size = parts[HATS_FALCON_512].size;
    memcpy(to->ml_dsa, parts[HATS_ML_DSA_65].data, sizeof to->ml_dsa);
    memcpy(to->falcon, parts[HATS_FALCON_512].data, to->falcon_size);
    memcpy(to->slh_dsa, parts[HATS_SLH_DSA_128F].data, sizeof to->slh_dsa);
    return true;
}

/* On true, `a->last_key` is the entry's key. */
static bool queue_signatures(auditor *a, const hats_bundle_entry *entry, bool is_seal,
                             const uint8_t message[HATS_HASH_SIZE], hats_error *error) {
    const hats_public_key *key = find_key(a, entry);
    if (key == NULL) {
        return reject(a, is_seal, entry->position, "is signed by a key that the bundle lacks",
                      error);
    }
    piece *p = &a->pieces[a->waiting / PIECE];
    claim *c = &p->claims[p->count];
    c->position = entry->position;
    c->is_seal = is_seal;
    memcpy(c->message, message, HATS_HASH_SIZE);
    if (!copy_signatures(&entry->signatures, &c->signature)) {
        return reject(a, is_seal, entry->position, "has a missing or unreadable signature", error);
    }
    for (size_t i = 0; i < HATS_FAMILY_COUNT; i++) {
        p->checks[p->count * HATS_FAMILY_COUNT + i] = (hats_signature_check){
            .family = (hats_family)i,
            .key = {key->bytes + hats_families[i].key_offset, hats_families[i].key_size},
            .message = {c->message, HATS_HASH_SIZE},
            .signature = hats_triple_signature_part(&c->signature, (hats_family)i)};
    }
    p->count++;
    return ++a->waiting < PIECE * PIECES || verify_waiting(a, error);
}

/* What is wrong with a node apart from its signatures, or NULL. */
static const char *fault_of(const auditor *a, const hats_bundle_entry *node) {
    if (node->misspelling_count > 0) {
        return "is malformed";
    }
    if (node->body.node_index != node->position ||
        memcmp(node->body.predecessor_hash, a->head, HATS_HASH_SIZE) != 0) {
        return "breaks the chain";
    }
    uint8_t hash[HATS_HASH_SIZE];
    hats_node_hash(&node->body, hash);
    if (memcmp(hash, node->node_hash, HATS_HASH_SIZE) != 0) {
        return "does not match its hash";
    }
    if (node->position > 0 && node->body.timestamp < a->last_time) {
        return "is earlier than the node before it";
    }
    if (node->has[HATS_MEMBER_LINES]) {
        hats_log_span_hash(node->lines, hash);
        if (memcmp(hash, node->body.payload_hash, HATS_HASH_SIZE) != 0) {
            return "has line digests that are not the signed ones";
        }
    } else if (strcmp(node->body.action_type, HATS_LOG_SPAN_ACTION) == 0 &&
               hats_bundle_attribute(a->header, HATS_ATTRIBUTE_ACTION) == NULL) {
        /* No hash covers their absence, and without them new entries would be misnumbered. */
        return "is a span that has lost its line digests";
    }
    return NULL;
}

static bool visit_header(void *context, const hats_bundle_header *header, hats_error *error) {
    auditor *a = context;
    a->header = header;
    return a->request->header == NULL || a->request->header(a->request->context, header, error);
}

static bool visit_node(void *context, const hats_bundle_entry *node, hats_error *error) {
    auditor *a = context;
    const char *fault = fault_of(a, node);
    if (fault != NULL) {
        return reject(a, false, node->position, fault, error);
    }
    memcpy(a->head, node->node_hash, HATS_HASH_SIZE);
    a->last_time = node->body.timestamp;
    return queue_signatures(a, node, false, node->node_hash, error) &&
           (a->request->node == NULL ||
            a->request->node(a->request->context, node, a->last_key->id, error));
}

static bool visit_seal(void *context, const hats_bundle_entry *seal,
                       const hats_bundle_summary *summary, hats_error *error) {
    auditor *a = context;
    if (seal->misspelling_count > 0 || !seal->has[HATS_MEMBER_NODE_COUNT]) {
        return reject(a, true, 0, "is malformed", error);
    }
    if (seal->node_count != summary->node_count) {
        return reject(a, true, 0, "counts other nodes than the bundle has", error);
    }
    if (!queue_signatures(a, seal, true, summary->content_hash, error)) {
        return false;
    }
    memcpy(a->result->seal_key_id, a->last_key->id, HATS_HASH_SIZE);
    memcpy(a->result->content_hash, summary->content_hash, HATS_HASH_SIZE);
    return verify_waiting(a, error);
}

static bool count_unsigned(void *context, bool in_entry, const char *path, uint64_t line,
                           hats_error *error) {
    (void)in_entry;
    (void)path;
    (void)line;
    (void)error;
    ((auditor *)context)->result->unsigned_members++;
    return true;
}

bool hats_earlier_bundle_check(const hats_earlier_bundle_request *request,
                               hats_earlier_bundle_result *result, hats_error *error) {
    *result = (hats_earlier_bundle_result){0};
    auditor a = {.request = request, .result = result, .pieces = calloc(PIECES, sizeof(piece))};
    if (a.pieces == NULL) {
        return hats_out_of_memory(error);
    }
    const hats_bundle_visitor visitor = {visit_header, visit_node, visit_seal, count_unsigned, &a};
    hats_bundle_summary summary;
    bool ok =
        hats_bundle_read_file(request->fd, request->name, request->cpu, &visitor, &summary, error);
    if (ok && !summary.has_seal) {
        ok = reject(&a, true, 0, "is missing, and the chain may have been cut", error);
    }
    free(a.pieces);
    return ok;
}
