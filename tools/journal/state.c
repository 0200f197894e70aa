#include "state.h"

#include "frames.h"

static bool read_tree_page(void *context, hats_bytes position, hats_bytes *page,
                           hats_error *error) {
    hats_journal_state_tree *tree = context;
    const hats_cell key[] = {hats_text_cell(hats_bytes_of(tree->name)), hats_text_cell(position)};
    const bool ok = hats_db_get_bytes(tree->db, HATS_TABLE_TREE_PAGES, key, HATS_COUNT(key),
                                      &tree->page, error);
    *page = hats_buffer_bytes(&tree->page);
    return ok;
}

static bool write_tree_page(void *context, hats_bytes position, hats_bytes page,
                            hats_error *error) {
    const hats_journal_state_tree *tree = context;
    const hats_cell cells[] = {hats_text_cell(hats_bytes_of(tree->name)),
                               hats_text_cell(position),
                               {SQLITE_BLOB, 0, page}};
    return hats_db_put(tree->db, HATS_TABLE_TREE_PAGES, cells, HATS_COUNT(cells), error);
}

static bool read_log_node(void *context, uint64_t position, uint8_t hash[HATS_HASH_SIZE],
                          hats_error *error) {
    const hats_cell key = hats_number_cell(position);
    return hats_db_get(context, HATS_TABLE_LOG_NODES, &key, 1, NULL, 0, hash, 1, error);
}

hats_mmr_store hats_journal_state_log_store(hats_journal_state *state) {
    return (hats_mmr_store){read_log_node, &state->db};
}

static void init_tree(hats_journal_state *state, hats_journal_state_tree *tree, const char *name) {
    const hats_trie_store store = {read_tree_page, write_tree_page, tree};
    *tree = (hats_journal_state_tree){
        .db = &state->db, .name = name, .trie = {.rules = &state->tree_rules, .store = store}};
}

static void update_roots(hats_journal_state *state) {
    state->roots.entries = state->log.leaves;
    hats_journal_log_root(&state->log, state->roots.log);
    memcpy(state->roots.heads, state->heads.trie.root, HATS_HASH_SIZE);
    memcpy(state->roots.edges, state->edges.trie.root, HATS_HASH_SIZE);
    hats_journal_roots_bind(&state->roots);
}

void hats_journal_state_init(hats_journal_state *state) {
    *state = (hats_journal_state){.log.rules = &hats_journal_log_rules,
                                  .size = HATS_JOURNAL_HEADER_SIZE};
    hats_journal_tree_rules(&state->tree_rules);
    init_tree(state, &state->heads, "heads");
    init_tree(state, &state->edges, "edges");
    update_roots(state);
}

void hats_journal_state_close(hats_journal_state *state) {
    hats_trie_free(&state->heads.trie);
    hats_trie_free(&state->edges.trie);
    hats_buffer_free(&state->heads.page);
    hats_buffer_free(&state->edges.page);
    hats_db_close(&state->db);
    hats_journal_state_init(state);
}

bool hats_journal_state_resume(hats_journal_state *state, const hats_journal_entry *last,
                               hats_bytes envelope, uint64_t size, hats_error *error) {
    const hats_mmr_store store = hats_journal_state_log_store(state);
    if (!hats_mmr_load(&state->log, &store, (uint64_t)last->seq, error)) {
        return false;
    }
    update_roots(state);
    if (memcmp(state->roots.log, last->log.data, HATS_HASH_SIZE) != 0) {
        return hats_fail(error, "its log root is not the one that the last entry states");
    }
    hats_journal_entry_hash(envelope, state->last_hash);
    hats_mmr_append(&state->log, state->last_hash, NULL, NULL);
    memcpy(state->heads.trie.root, last->heads.data, HATS_HASH_SIZE);
    memcpy(state->edges.trie.root, last->edges.data, HATS_HASH_SIZE);
    state->size = size;
    update_roots(state);
    return true;
}

/* One entry on its way in. After the first failure, nothing more is done. */
typedef struct {
    hats_journal_effects effects;
    hats_journal_state *state;
    uint64_t seq;
    hats_error *error;
    bool ok;
} change;

static void put(change *next, hats_table table, const hats_cell *cells, size_t count) {
    next->ok = next->ok && hats_db_put(&next->state->db, table, cells, count, next->error);
}

static void set_leaf(change *next, hats_journal_state_tree *tree, const hats_journal_link *link) {
    hats_smt_leaf leaf;
    hats_journal_link_path(link, leaf.path);
    hats_journal_link_value(next->seq, leaf.value);
    next->ok = next->ok && hats_trie_set(&tree->trie, &leaf, next->error);
}

static void on_label(hats_journal_effects *effects, const char *name, hats_bytes value) {
    change *next = (change *)effects;
    const hats_cell cells[] = {hats_text_cell(hats_bytes_of(name)), hats_text_cell(value),
                               hats_number_cell(next->seq)};
    if (value.data != NULL) {
        put(next, HATS_TABLE_LABELS, cells, HATS_COUNT(cells));
    }
}

static void on_head(hats_journal_effects *effects, const hats_journal_link *link,
                    hats_bytes status) {
    change *next = (change *)effects;
    const hats_cell cells[] = {
        hats_text_cell(link->subject), hats_text_cell(hats_bytes_of(link->kind)),
        hats_text_cell(link->object), hats_number_cell(next->seq), hats_text_cell(status)};
    put(next, HATS_TABLE_HEADS, cells, HATS_COUNT(cells));
    set_leaf(next, &next->state->heads, link);
}

static void on_edge(hats_journal_effects *effects, const hats_journal_link *link) {
    change *next = (change *)effects;
    const hats_cell cells[] = {hats_text_cell(hats_bytes_of(link->kind)),
                               hats_text_cell(link->subject), hats_text_cell(link->object),
                               hats_number_cell(next->seq)};
    put(next, HATS_TABLE_EDGES, cells, HATS_COUNT(cells));
    set_leaf(next, &next->state->edges, link);
}

static void on_log_node(void *context, uint64_t position, const uint8_t hash[HATS_HASH_SIZE]) {
    const hats_cell cells[] = {hats_number_cell(position), hats_hash_cell(hash)};
    put(context, HATS_TABLE_LOG_NODES, cells, HATS_COUNT(cells));
}

bool hats_journal_state_derive(hats_journal_state *state, const hats_journal_entry *entry,
                               hats_error *error) {
    change next = {{on_label, on_head, on_edge}, state, state->log.leaves, error, true};
    hats_journal_entry_kinds[entry->kind].derive(entry, &next.effects);
    return next.ok;
}

bool hats_journal_state_extend(hats_journal_state *state, hats_journal_entry_kind kind,
                               hats_bytes envelope, hats_error *error) {
    change next = {.state = state, .seq = state->log.leaves, .error = error, .ok = true};
    const hats_cell cells[] = {hats_number_cell(next.seq), hats_number_cell(state->size),
                               hats_text_cell(hats_bytes_of(hats_journal_entry_kinds[kind].name))};
    put(&next, HATS_TABLE_ENTRIES, cells, HATS_COUNT(cells));
    hats_journal_entry_hash(envelope, state->last_hash);
    hats_mmr_append(&state->log, state->last_hash, on_log_node, &next);
    state->size += HATS_FRAME_HEAD_SIZE + envelope.size;
    update_roots(state);
    return next.ok;
}

bool hats_journal_state_save(hats_journal_state *state, hats_error *error) {
    const hats_journal_roots *roots = &state->roots;
    const hats_cell cells[] = {hats_number_cell(0),           hats_number_cell(roots->entries),
                               hats_number_cell(state->size), hats_hash_cell(roots->log),
                               hats_hash_cell(roots->heads),  hats_hash_cell(roots->edges),
                               hats_hash_cell(roots->overall)};
    return hats_db_flush(&state->db, error) && hats_trie_flush(&state->edges.trie, error) &&
           hats_trie_flush(&state->heads.trie, error) &&
           hats_db_put(&state->db, HATS_TABLE_ROOTS, cells, HATS_COUNT(cells), error);
}
