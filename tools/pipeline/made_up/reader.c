/* Stands in for the schema reader in `hats pipeline test`: it gives a case's records the fields of
 * a HATS bundle's. Payload hashes are real, so that the payload stage can match the case's log.
 * There are no keys or signatures, and the chain's hashes are only distinct. */
#include "case.h"
#include "tools/pipeline/declarations.h"

#include "log/digest.h"

#include <hats/stage.h>

#include <stdlib.h>

typedef struct {
    hats_arena arena;
    hats_case made_up;
    uint8_t head[HATS_HASH_SIZE];
} reader;

static const uint8_t zeros[HATS_HASH_SIZE] = {0};

static hats_rc open_reader(hats_stage *stage, void **instance) {
    *instance = calloc(1, sizeof(reader));
    return *instance != NULL ? HATS_OK : hats_give_up(stage, "out of memory");
}

static hats_rc read_case(hats_stage *stage, reader *self) {
    const size_t room = HATS_YAML_MAX_SIZE + 1;
    uint8_t *text = hats_arena_alloc(&self->arena, room);
    if (text == NULL) {
        return hats_give_up(stage, "out of memory");
    }
    hats_stream *stream = NULL;
    size_t size = 0;
    HATS_TRY(stage->host->open_stream(stage, NULL, NULL, &stream));
    HATS_TRY(stage->host->read_stream(stage, stream, text, room, &size));
    hats_error error;
    if (hats_case_parse((hats_bytes){text, size}, &self->arena, &self->made_up, &error)) {
        return HATS_OK;
    }
    return error.is_fault
               ? hats_give_up(stage, error.message)
               : stage->host->refuse(stage, NULL, error.line, error.column, error.message);
}

static hats_rc set_header(hats_stage *stage, reader *self) {
    const hats_case *made_up = &self->made_up;
    const size_t count = made_up->attributes != NULL ? made_up->attributes->count : 0;
    hats_member *attributes = hats_arena_array(&self->arena, count + 1, sizeof *attributes);
    if (attributes == NULL) {
        return hats_give_up(stage, "out of memory");
    }
    for (size_t i = 0; i < count; i++) {
        const hats_yaml *written = &made_up->attributes->children[i];
        attributes[i] = (hats_member){written->key, hats_make_text(written->text)};
    }
    const hats_member members[] = {
        {"bundle_id", hats_make_bytes(zeros, 16)},
        {"session_id", hats_make_text(made_up->session_id)},
        {"tenant_id", hats_make_text(made_up->tenant_id)},
        {"created_at", hats_make_time(made_up->created_at)},
        {"attributes", hats_make_map(attributes, count)},
        {"keys", hats_make_list(NULL, 0)},
    };
    const hats_value header = hats_make_map(members, HATS_COUNT(members));
    return stage->host->set_header(stage, &header);
}

static uint8_t *digest_entries(reader *self, const hats_case_node *node) {
    uint8_t *digests = hats_arena_array(&self->arena, node->entry_count, HATS_HASH_SIZE);
    for (size_t i = 0; digests != NULL && i < node->entry_count; i++) {
        const hats_log_entry entry = {.size = node->entries[i].size, .data = node->entries[i].data};
        hats_log_digests(HATS_CPU_PORTABLE, 1, NULL, &entry, 1, digests + i * HATS_HASH_SIZE);
    }
    return digests;
}

static hats_rc emit_node(hats_stage *stage, reader *self, size_t index) {
    const hats_case_node *node = &self->made_up.nodes[index];
    const hats_bytes digests = {digest_entries(self, node), node->entry_count * HATS_HASH_SIZE};
    if (digests.data == NULL) {
        return hats_give_up(stage, "out of memory");
    }
    uint8_t link[2][HATS_HASH_SIZE]; /* the predecessor's hash and the payload's */
    memcpy(link[0], self->head, HATS_HASH_SIZE);
    memcpy(link[1], digests.data, HATS_HASH_SIZE);
    if (node->is_span) {
        hats_log_span_hash(digests, link[1]);
    }
    hats_sha3_256(link, sizeof link, self->head);
    const hats_member members[] = {
        {"node_index", hats_make_integer((int64_t)index)},
        {"action_type", hats_make_text(node->action_type)},
        {"timestamp", hats_make_time(node->timestamp)},
        {"predecessor_hash", hats_make_bytes(link[0], HATS_HASH_SIZE)},
        {"payload_hash", hats_make_bytes(link[1], HATS_HASH_SIZE)},
        {"node_hash", hats_make_bytes(self->head, HATS_HASH_SIZE)},
        {"key_id", hats_make_bytes(zeros, HATS_HASH_SIZE)},
        {"lines", node->is_span ? hats_make_bytes(digests.data, digests.size) : hats_make_absent()},
    };
    const hats_value fields = hats_make_map(members, HATS_COUNT(members));
    const hats_record record = {.size = sizeof record,
                                .kind = "node",
                                .label = node->action_type,
                                .id = index,
                                .line = node->line};
    return stage->host->emit(stage, &record, &fields, NULL);
}

static hats_rc emit_seal(hats_stage *stage, const reader *self) {
    const hats_member members[] = {
        {"node_count", hats_make_integer((int64_t)self->made_up.node_count)},
        {"key_id", hats_make_bytes(zeros, HATS_HASH_SIZE)},
        {"content_hash", hats_make_bytes(self->head, HATS_HASH_SIZE)},
    };
    const hats_value fields = hats_make_map(members, HATS_COUNT(members));
    const hats_record record = {.size = sizeof record, .kind = "seal", .id = HATS_NO_ID};
    return stage->host->emit(stage, &record, &fields, NULL);
}

static hats_rc read_all(hats_stage *stage, void *instance) {
    reader *self = instance;
    HATS_TRY(read_case(stage, self));
    HATS_TRY(set_header(stage, self));
    for (size_t i = 0; i < self->made_up.node_count; i++) {
        HATS_TRY(emit_node(stage, self, i));
    }
    if (self->made_up.is_sealed) {
        HATS_TRY(emit_seal(stage, self));
    }
    HATS_TRY(hats_add_fact(stage, "sealed", hats_make_bool(self->made_up.is_sealed)));
    HATS_TRY(
        hats_add_fact(stage, "nodes_total", hats_make_integer((int64_t)self->made_up.node_count)));
    return hats_report(stage, (hats_finding){.severity = HATS_UNDECIDED,
                                             .code = HATS_MADE_UP_CODE,
                                             .message = "these records are a test's, and nobody "
                                                        "signed them"});
}

static void close_reader(void *instance) {
    reader *self = instance;
    hats_arena_free(&self->arena);
    free(self);
}

const hats_plugin hats_plugin_entry = {
    HATS_PLUGIN_ABI,
    .id = "schema", /* so that a stage under test finds the facts "schema.*" */
    .version = "1.0.0",
    .description = "Reads the made-up records of a test case",
    .flags = HATS_ROLE_READER | HATS_ORDERED,
    .codes = hats_made_up_reader_codes,
    .open = open_reader,
    .read = read_all,
    .close = close_reader,
};
