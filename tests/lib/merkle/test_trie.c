#include "harness.h"
#include "merkle/trie.h"

enum {
    LEAVES = 150,
    ROWS = 400
};

static struct {
    char position[HATS_SMT_DEPTH + 1];
    uint8_t page[2048];
    size_t size;
} rows[ROWS];
static size_t row_count;
static hats_smt_rules rules;
static hats_smt_leaf leaves[LEAVES];
static size_t leaf_count;
static uint8_t root[32];

static size_t find_row(hats_bytes position) {
    size_t i = 0;
    while (i < row_count && !hats_bytes_is(position, rows[i].position)) {
        i++;
    }
    return i;
}

static bool read_row(void *context, hats_bytes position, hats_bytes *page, hats_error *error) {
    (void)context;
    const size_t i = find_row(position);
    *page = (hats_bytes){rows[i].page, rows[i].size};
    return i < row_count || hats_fail(error, "no such row");
}

static bool write_row(void *context, hats_bytes position, hats_bytes page, hats_error *error) {
    (void)context;
    (void)error;
    const size_t i = find_row(position);
    REQUIRE(i + 1 < ROWS);
    row_count += i == row_count ? 1 : 0;
    memcpy(rows[i].position, position.data, position.size);
    memcpy(rows[i].page, page.data, page.size);
    rows[i].size = page.size;
    return true;
}

static hats_trie stored_trie(void) {
    hats_trie trie = {.rules = &rules, .store = {read_row, write_row, NULL}};
    memcpy(trie.root, root, 32);
    return trie;
}

static void test_changes_give_the_root_of_the_sorted_leaves(void) {
    hats_smt_rules_init(&rules, HATS_SMT_SHORTCUT, hats_bytes_of("l"), hats_bytes_of("n"), root);
    hats_rng rng = {5};
    hats_error error;
    while (leaf_count < LEAVES) {
        hats_trie trie = stored_trie();
        for (size_t left = 1 + hats_rng_below(&rng, 4); left > 0 && leaf_count < LEAVES; left--) {
            const bool is_new = leaf_count < 2 || hats_rng_below(&rng, 3) > 0;
            hats_smt_leaf *leaf = &leaves[is_new ? leaf_count++ : hats_rng_below(&rng, leaf_count)];
            hats_rng_fill(&rng, leaf->value, 32);
            if (is_new && leaf_count == 2) {
                memcpy(leaf->path, leaves[0].path, 32);
                leaf->path[31] ^= 1;
            } else if (is_new) {
                hats_rng_fill(&rng, leaf->path, 32);
            }
            REQUIRE(hats_trie_set(&trie, leaf, &error));
        }
        REQUIRE(hats_trie_flush(&trie, &error));
        hats_smt_sort(leaves, leaf_count);
        REQUIRE(hats_smt_root(&rules, leaves, leaf_count, &(hats_smt_options){0}, root, &error));
        CU_ASSERT(memcmp(trie.root, root, 32) == 0);
        hats_trie_free(&trie);
    }
}

static bool proves_every_leaf(void) {
    hats_trie trie = stored_trie();
    hats_smt_proof proof;
    hats_error error;
    bool ok = true;
    for (size_t i = 0; ok && i < leaf_count; i++) {
        ok = hats_trie_prove(&trie, leaves[i].path, &proof, &error);
        CU_ASSERT(!ok ||
                  hats_smt_proof_holds(&rules, &proof, leaves[i].path, leaves[i].value, root));
        ok = ok && hats_trie_prove(&trie, leaves[i].value, &proof, &error);
        CU_ASSERT(!ok || hats_smt_proof_holds(&rules, &proof, leaves[i].value, NULL, root));
    }
    hats_trie_free(&trie);
    return ok;
}

static void test_a_changed_row_is_refused(void) {
    CU_ASSERT(proves_every_leaf());
    for (size_t i = 0; i < row_count; i++) {
        rows[i].page[i % rows[i].size] ^= 1;
        CU_ASSERT(!proves_every_leaf());
        rows[i].page[i % rows[i].size] ^= 1;
    }
}

TEST_MAIN(TEST(test_changes_give_the_root_of_the_sorted_leaves),
          TEST(test_a_changed_row_is_refused))
