/* A node or the seal. What is misspelt in one is noted, and is no error. */
#include "bundle/internal.h"

#include "base/hex.h"

static const char *const node_members[HATS_MEMBER_COUNT] = {
    [HATS_MEMBER_NODE_INDEX] = "node_index",
    [HATS_MEMBER_ACTION_TYPE] = "action_type",
    [HATS_MEMBER_PAYLOAD_HASH] = "payload_hash",
    [HATS_MEMBER_TIMESTAMP] = "timestamp",
    [HATS_MEMBER_PREDECESSOR_HASH] = "predecessor_hash",
    [HATS_MEMBER_NODE_HASH] = "node_hash",
    [HATS_MEMBER_LINES] = "lines",
    [HATS_MEMBER_KEY_ID] = "key_id",
    [HATS_MEMBER_SIGNATURES] = "signatures",
};

static const char *const seal_members[HATS_MEMBER_COUNT] = {
    [HATS_MEMBER_KEY_ID] = "key_id",
    [HATS_MEMBER_SIGNATURES] = "signatures",
    [HATS_MEMBER_NODE_COUNT] = "node_count",
};

static const struct {
    const char *spelling;
    bool is_required;
} kinds[HATS_MEMBER_COUNT] = {
    [HATS_MEMBER_NODE_INDEX] = {"a whole number", true},
    [HATS_MEMBER_ACTION_TYPE] = {"text", true},
    [HATS_MEMBER_PAYLOAD_HASH] = {"64 hex digits", true},
    [HATS_MEMBER_TIMESTAMP] = {"an RFC 3339 time", true},
    [HATS_MEMBER_PREDECESSOR_HASH] = {"64 hex digits", true},
    [HATS_MEMBER_NODE_HASH] = {"64 hex digits", true},
    [HATS_MEMBER_LINES] = {"up to 10,000 hashes run together", false},
    [HATS_MEMBER_KEY_ID] = {"64 hex digits", false},
    [HATS_MEMBER_SIGNATURES] = {"a triple",
                                false}, /* without them it is not malformed but forged */
    [HATS_MEMBER_NODE_COUNT] = {"a whole number", true},
};

/* At most once for each member, since none can be repeated. */
static void note_misspelling(hats_bundle_entry *entry, const char *member, const char *expected,
                             const hats_json_token *value, const char *cause) {
    hats_misspelling *noted = &entry->misspellings[entry->misspelling_count++];
    *noted = (hats_misspelling){member, expected, "nothing", cause, entry->line};
    if (value != NULL) {
        memcpy(noted->actual, hats_bundle_show(value).text, sizeof noted->actual);
        noted->line = value->line;
    }
}

static bool read_lines(bundle_parser *parser, const hats_json_token *value, entry_reader *reader,
                       const char **wrong) {
    const size_t size = value->text.size / 2;
    if (value->type != HATS_JSON_STRING || size % HATS_HASH_SIZE != 0) {
        *wrong = "it is not a string of whole hashes";
        return true;
    }
    if (size > HATS_BUNDLE_MAX_SPAN * HATS_HASH_SIZE) {
        *wrong = "it has more than 10,000 hashes";
        return true;
    }
    uint8_t *digests = hats_arena_alloc(&reader->store.arena, size);
    if (digests == NULL) {
        return hats_out_of_memory(parser->error);
    }
    reader->entry.lines = (hats_bytes){digests, size};
    *wrong = hats_hex_decode_on(parser->cpu, value->text, digests, size) ? NULL : "it is not hex";
    return true;
}

static const char *read_scalar(hats_entry_member member, const hats_json_token *value,
                               entry_reader *reader) {
    hats_bundle_entry *entry = &reader->entry;
    switch (member) {
    case HATS_MEMBER_NODE_INDEX:
        return hats_bundle_count(value, &entry->body.node_index);
    case HATS_MEMBER_ACTION_TYPE:
        return hats_bundle_text(value, reader->action_type);
    case HATS_MEMBER_PAYLOAD_HASH:
        return hats_bundle_hash(value, entry->body.payload_hash);
    case HATS_MEMBER_TIMESTAMP:
        return hats_bundle_time(value, &entry->body.timestamp);
    case HATS_MEMBER_PREDECESSOR_HASH:
        return hats_bundle_hash(value, entry->body.predecessor_hash);
    case HATS_MEMBER_NODE_HASH:
        return hats_bundle_hash(value, entry->node_hash);
    case HATS_MEMBER_KEY_ID:
        return hats_bundle_hash(value, entry->key_id);
    default:
        return hats_bundle_count(value, &entry->node_count);
    }
}

static bool read_member(bundle_parser *parser, const char *name, hats_entry_member member,
                        const hats_json_token *value, entry_reader *reader) {
    hats_bundle_entry *entry = &reader->entry;
    const char *wrong = NULL;
    entry->member_line[member] = value->line;
    if (member == HATS_MEMBER_SIGNATURES) {
        entry->has[member] = value->type == HATS_JSON_OBJECT;
        return hats_bundle_read_triple(parser, value, "signatures.", &reader->store,
                                       &entry->signatures);
    }
    if (value->type == HATS_JSON_NULL && !kinds[member].is_required) {
        return true;
    }
    if (member != HATS_MEMBER_LINES) {
        wrong = read_scalar(member, value, reader);
    } else if (!read_lines(parser, value, reader, &wrong)) {
        return false;
    }
    entry->has[member] = wrong == NULL;
    if (wrong != NULL) {
        note_misspelling(entry, name, kinds[member].spelling, value, wrong);
    }
    return hats_json_skip(parser->json, value, parser->error);
}

static void start_entry(entry_reader *reader, uint64_t line) {
    hats_arena_reset(&reader->store.arena);
    reader->store.first_unsigned = reader->store.last_unsigned = NULL;
    reader->action_type[0] = '\0';
    reader->entry = (hats_bundle_entry){.line = line, .body.action_type = reader->action_type};
    for (size_t family = 0; family < HATS_FAMILY_COUNT; family++) {
        reader->entry.signatures.unreadable[family] = "it is missing";
    }
}

bool hats_bundle_read_entry(bundle_parser *parser, const hats_json_token *first, bool is_seal,
                            entry_reader *reader) {
    const object_shape shape = {is_seal ? seal_members : node_members, HATS_MEMBER_COUNT, ""};
    hats_bundle_entry *entry = &reader->entry;
    start_entry(reader, first->line);
    if (first->type != HATS_JSON_OBJECT) {
        note_misspelling(entry, NULL, "an object", first, "it is not an object");
        return hats_json_skip(parser->json, first, parser->error);
    }
    for (;;) {
        int32_t member = 0;
        hats_json_token value;
        if (!hats_bundle_next_member(parser, &shape, &reader->store, &member, &value)) {
            return false;
        }
        if (member == MEMBER_NONE_LEFT) {
            break;
        }
        if (!(member == MEMBER_UNKNOWN ? hats_json_skip(parser->json, &value, parser->error)
                                       : read_member(parser, shape.names[member],
                                                     (hats_entry_member)member, &value, reader))) {
            return false;
        }
    }
    for (size_t member = 0; member < HATS_MEMBER_COUNT; member++) {
        if (shape.names[member] != NULL && kinds[member].is_required &&
            entry->member_line[member] == 0) {
            note_misspelling(entry, shape.names[member], kinds[member].spelling, NULL,
                             "it is missing");
        }
    }
    return true;
}
