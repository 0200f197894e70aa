/* The replay invariant: after any write, the journal file alone gives the same root and rows. */
#include "tools/journal/db.h"
#include "workload.h"

#include <stdio.h>

enum {
    WRITES = 40
};

static size_t written[HATS_ENTRY_KINDS];

static bool count_kind(void *context, const hats_journal_entry *entry, hats_bytes envelope,
                       hats_error *error) {
    (void)context;
    (void)envelope;
    (void)error;
    written[entry->kind]++;
    return true;
}

static void require_same_rows(const char *live, const char *copy) {
    const path_text paths[] = {path_in(live, "derived/state.db"),
                               path_in(copy, "derived/state.db")};
    hats_db dbs[2] = {{0}, {0}};
    hats_error error;
    bool is_ours;
    REQUIRE(hats_db_open(&dbs[0], paths[0].text, false, &is_ours, &error));
    REQUIRE(hats_db_open(&dbs[1], paths[1].text, false, &is_ours, &error));
    const bool are_equal = hats_db_compare(&dbs[0], &dbs[1], &error);
    if (!are_equal) {
        fprintf(stderr, "%s\n", error.message);
    }
    hats_db_close(&dbs[0]);
    hats_db_close(&dbs[1]);
    REQUIRE(are_equal);
}

/* The live journal is never rebuilt, so its state is the sum of its appends. */
static void require_invariant(const char *live) {
    hats_error error;
    hats_journal *journal = open_journal(live, HATS_JOURNAL_READ, &error);
    REQUIRE(journal != NULL);
    const hats_journal_roots before = *hats_journal_current_roots(journal);
    REQUIRE(hats_journal_find(journal, NULL, 0, 1, count_kind, NULL, &error));
    hats_journal_close(journal);

    const path_text copy = scratch_make();
    hats_buffer contents = {0};
    hats_rebuild_report report;
    read_journal(live, &contents);
    write_journal(copy.text, hats_buffer_bytes(&contents));
    hats_buffer_free(&contents);
    const bool is_rebuilt = rebuild_journal(copy.text, false, &report, &error);
    if (!is_rebuilt) {
        fprintf(stderr, "%s\n", error.message);
    }
    REQUIRE(is_rebuilt && report.derived == HATS_DERIVED_MISSING);
    REQUIRE(report.post.entries == before.entries);
    REQUIRE(memcmp(report.post.overall, before.overall, HATS_HASH_SIZE) == 0);
    require_same_rows(live, copy.text);
    scratch_remove(copy.text);
}

static void test_every_write_keeps_the_invariant(void) {
    const size_t first = count_from("HATS_INVARIANT_SEED", 1);
    for (size_t seed = first; seed < first + count_from("HATS_INVARIANT_SEQUENCES", 3); seed++) {
        fprintf(stderr, "HATS_INVARIANT_SEED=%zu\n", seed);
        hats_rng rng = {seed};
        const path_text live = scratch_make();
        for (size_t i = 0; i < WRITES; i++) {
            const size_t kind =
                i == 0 ? HATS_ENTRY_OPEN : 1 + hats_rng_below(&rng, HATS_ENTRY_KINDS - 1);
            if (entry_writers[kind] != NULL) {
                entry_writers[kind](live.text, &rng);
                require_invariant(live.text);
            }
        }
        scratch_remove(live.text);
    }
}

static void test_every_kind_was_written(void) {
    for (size_t kind = 0; kind < HATS_ENTRY_KINDS; kind++) {
        if (written[kind] == 0) {
            fprintf(stderr, "no \"%s\" entry was written; add a writer to workload.c\n",
                    hats_journal_entry_kinds[kind].name);
        }
        CU_ASSERT(written[kind] > 0);
    }
}

TEST_MAIN(TEST(test_every_write_keeps_the_invariant), TEST(test_every_kind_was_written))
