#include "hashes.h"

static const uint8_t leaf_prefix[] = {0x00};
static const uint8_t node_prefix[] = {0x01};
static const uint8_t tree_leaf_prefix[] = {0x02};
static const uint8_t tree_node_prefix[] = {0x03};

const hats_mmr_rules hats_journal_log_rules = {{node_prefix, 1}, {node_prefix, 1}};

void hats_journal_tree_rules(hats_smt_rules *rules) {
    static const uint8_t empty[HATS_HASH_SIZE] = {0};
    hats_smt_rules_init(rules, HATS_SMT_SHORTCUT, (hats_bytes){tree_leaf_prefix, 1},
                        (hats_bytes){tree_node_prefix, 1}, empty);
}

static void hash_number(hats_sha256_state *state, uint64_t number) {
    uint8_t bytes[8];
    hats_store_be(bytes, number, sizeof bytes);
    hats_sha256_update(state, bytes, sizeof bytes);
}

void hats_journal_roots_bind(hats_journal_roots *roots) {
    static const char context[] = "hats-journal-root-1";
    hats_sha256_state state;
    hats_sha256_init(&state);
    hats_sha256_update(&state, context, sizeof context - 1);
    hash_number(&state, roots->entries);
    hats_sha256_update(&state, roots->log, HATS_HASH_SIZE);
    hats_sha256_update(&state, roots->heads, HATS_HASH_SIZE);
    hats_sha256_update(&state, roots->edges, HATS_HASH_SIZE);
    hats_sha256_final(&state, roots->overall);
}

void hats_journal_entry_hash(hats_bytes envelope, uint8_t hash[HATS_HASH_SIZE]) {
    hats_sha256_state state;
    hats_sha256_init(&state);
    hats_sha256_update(&state, leaf_prefix, sizeof leaf_prefix);
    hats_sha256_update(&state, envelope.data, envelope.size);
    hats_sha256_final(&state, hash);
}

void hats_journal_log_root(const hats_mmr *log, uint8_t root[HATS_HASH_SIZE]) {
    if (log->leaves == 0) {
        hats_sha256("", 0, root);
    } else {
        hats_mmr_bag(log, root);
    }
}

static void hash_in_lower_case(hats_sha256_state *state, hats_bytes text) {
    hash_number(state, text.size);
    for (size_t done = 0; done < text.size;) {
        uint8_t piece[64];
        size_t size = 0;
        while (size < sizeof piece && done < text.size) {
            piece[size++] = hats_ascii_lower(text.data[done++]);
        }
        hats_sha256_update(state, piece, size);
    }
}

void hats_journal_link_path(const hats_journal_link *link, uint8_t path[HATS_HASH_SIZE]) {
    hats_sha256_state state;
    hats_sha256_init(&state);
    hash_in_lower_case(&state, hats_bytes_of(link->kind));
    hash_in_lower_case(&state, link->subject);
    hash_in_lower_case(&state, link->object);
    hats_sha256_final(&state, path);
}

void hats_journal_link_value(uint64_t seq, uint8_t value[HATS_HASH_SIZE]) {
    memset(value, 0, HATS_HASH_SIZE - 8);
    hats_store_be(value + HATS_HASH_SIZE - 8, seq, 8);
}
