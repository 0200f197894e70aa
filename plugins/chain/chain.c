/* Each node stands in its place, follows the one before, and has the hash that it states. */
#include "base/hex.h"
#include "bundle/bundle.h"
#include "plugins/support/bridge.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    uint64_t nodes_seen;
    uint8_t previous[HATS_HASH_SIZE]; /* recomputed; zeros before the first node */
    bool previous_is_malformed;
} chain;

static hats_rc mismatch(hats_stage *stage, const hats_record *record, const char *code,
                        const char *field, const char *expected, const char *actual,
                        const char *message) {
    return hats_report(stage, (hats_finding){.severity = HATS_FAILURE,
                                             .code = code,
                                             .record = record,
                                             .field = field,
                                             .expected = expected,
                                             .actual = actual,
                                             .message = message});
}

static hats_rc check_count(hats_stage *stage, const chain *self, const hats_record *record,
                           const char *code, const char *field, const char *message) {
    const int64_t stated = hats_field(stage, record, field)->as.integer;
    if ((uint64_t)stated == self->nodes_seen) {
        return HATS_OK;
    }
    return mismatch(stage, record, code, field, hats_phrase("%" PRIu64, self->nodes_seen).text,
                    hats_phrase("%" PRId64, stated).text, message);
}

static hats_rc check_link(hats_stage *stage, const chain *self, const hats_record *node,
                          const uint8_t *stated) {
    if (self->previous_is_malformed) {
        return mismatch(stage, node, "PREDECESSOR_MISMATCH", "predecessor_hash", NULL,
                        hats_hex32(stated).text,
                        "The node before this one is malformed, so it has no hash to follow.");
    }
    if (memcmp(stated, self->previous, HATS_HASH_SIZE) == 0) {
        return HATS_OK;
    }
    return mismatch(
        stage, node, "PREDECESSOR_MISMATCH", "predecessor_hash", hats_hex32(self->previous).text,
        hats_hex32(stated).text,
        self->nodes_seen == 0
            ? "The first node follows another: the start of the chain is missing."
            : "The node does not follow the one before it: one was removed, moved or altered.");
}

static hats_rc check_hash(hats_stage *stage, const hats_record *node, const uint8_t *recomputed,
                          const uint8_t *stated) {
    if (memcmp(stated, recomputed, HATS_HASH_SIZE) == 0) {
        return HATS_OK;
    }
    return mismatch(stage, node, "NODE_HASH_MISMATCH", "node_hash", hats_hex32(recomputed).text,
                    hats_hex32(stated).text,
                    "The node was altered: its index, action, payload hash, time and link do not "
                    "give its hash.");
}

static hats_rc check_node(hats_stage *stage, chain *self, const hats_record *node) {
    const hats_value *action = hats_field(stage, node, "action_type");
    const hats_value *payload = hats_field(stage, node, "payload_hash");
    const hats_value *predecessor = hats_field(stage, node, "predecessor_hash");
    const hats_value *stated = hats_field(stage, node, "node_hash");
    if (action->type != HATS_TEXT || !hats_is_bytes(payload, HATS_HASH_SIZE) ||
        !hats_is_bytes(predecessor, HATS_HASH_SIZE) || !hats_is_bytes(stated, HATS_HASH_SIZE)) {
        return hats_give_up(stage, "the reader's nodes are not those of a HATS bundle");
    }
    hats_node_body body = {.node_index =
                               (uint64_t)hats_field(stage, node, "node_index")->as.integer,
                           .action_type = action->as.text,
                           .timestamp = hats_field(stage, node, "timestamp")->as.integer};
    uint8_t recomputed[HATS_HASH_SIZE];
    memcpy(body.payload_hash, payload->as.bytes, HATS_HASH_SIZE);
    memcpy(body.predecessor_hash, predecessor->as.bytes, HATS_HASH_SIZE);
    hats_node_hash(&body, recomputed);

    HATS_TRY(check_count(
        stage, self, node, "NODE_INDEX_MISMATCH", "node_index",
        "The node is not in the place that its index says: one was removed, added or moved."));
    HATS_TRY(check_link(stage, self, node, body.predecessor_hash));
    HATS_TRY(check_hash(stage, node, recomputed, stated->as.bytes));
    memcpy(self->previous, recomputed, HATS_HASH_SIZE);
    return HATS_OK;
}

static hats_rc chain_batch(hats_stage *stage, void *instance, const hats_record *const *records,
                           size_t count) {
    chain *self = instance;
    for (size_t i = 0; i < count; i++) {
        const hats_record *record = records[i];
        if (hats_is_kind(record, "node")) {
            HATS_TRY(record->is_malformed ? HATS_OK : check_node(stage, self, record));
            self->previous_is_malformed = record->is_malformed != 0;
            self->nodes_seen++;
        } else if (hats_is_present(hats_field(stage, record, "node_count"))) {
            HATS_TRY(check_count(stage, self, record, "SEAL_INVALID", "node_count",
                                 "The seal counts another number of nodes than the bundle has."));
        }
    }
    return HATS_OK;
}

static hats_rc chain_open(hats_stage *stage, void **instance) {
    return hats_stage_allocate(stage, sizeof(chain), instance);
}

const hats_plugin hats_plugin_entry = {
    HATS_PLUGIN_ABI,
    .id = "chain",
    .version = "1.0.0",
    .description = "Checks each node's index, link and hash, and the seal's count",
    .flags = HATS_ROLE_CHECK | HATS_ORDERED,
    .fields = (const char *const[]){"node_index", "action_type", "payload_hash", "timestamp",
                                    "predecessor_hash", "node_hash", "node_count", NULL},
    .open = chain_open,
    .batch = chain_batch,
    .close = free,
};
