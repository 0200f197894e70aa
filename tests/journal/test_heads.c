/* Which runs move a bundle's verified head, and what a later version must continue. */
#include "canon/cbor.h"
#include "workload.h"

static hats_journal *journal;

/* Each letter of `signers` is a key. Returns the node counts that the run had to continue, as the
 * digits of one number. */
static int64_t run(const char *status, const char *signers, int64_t nodes) {
    static const uint8_t hash[HATS_HASH_SIZE] = {1};
    hats_buffer keys = {0};
    for (const char *key = signers; *key != '\0'; key++) {
        hats_cbor_sized_text(&keys, (hats_bytes){(const uint8_t *)key, 1});
    }
    hats_run_details details = {.status = hats_bytes_of(status),
                                .bundle_id = hats_bytes_of("bundle"),
                                .signers = {strlen(signers), hats_buffer_bytes(&keys)},
                                .nodes_total = nodes,
                                .content_hash = {hash, sizeof hash}};
    hats_bundle_history history;
    hats_appended_run appended;
    hats_error error;
    REQUIRE(hats_journal_history(journal, details.bundle_id, details.signers, &history, &error));
    if (strcmp(status, "VERIFIED") == 0) {
        details.advances = hats_bytes_of(history.advances);
    }
    REQUIRE(hats_journal_append_run(journal, &details, &appended, &error));
    hats_buffer_free(&keys);
    int64_t digits = 0;
    for (size_t i = 0; i < history.count; i++) {
        digits = 10 * digits + history.heads[i].nodes;
    }
    return digits;
}

static void test_only_its_own_signer_moves_a_head(void) {
    const path_text directory = scratch_make();
    hats_error error;
    REQUIRE(hats_journal_create(directory.text, "Audit", NULL, &error));
    journal = open_journal(directory.text, HATS_JOURNAL_APPEND, &error);
    REQUIRE(journal != NULL);

    CU_ASSERT(run("FAILED", "a", 9) == 0);
    CU_ASSERT(run("VERIFIED", "a", 1) == 0);
    CU_ASSERT(run("FAILED", "a", 9) == 1);
    CU_ASSERT(run("PARTIAL", "a", 9) == 1);
    CU_ASSERT(run("VERIFIED", "a", 2) == 1);

    /* Another signer is held to the bundle's head and then to its own, and moves only its own. */
    CU_ASSERT(run("VERIFIED", "xy", 7) == 2);
    CU_ASSERT(run("VERIFIED", "xy", 8) == 27);
    CU_ASSERT(run("FAILED", "y", 3) == 28);
    CU_ASSERT(run("VERIFIED", "a", 3) == 2);

    /* A rotated key joins by appearing beside the old one. */
    CU_ASSERT(run("VERIFIED", "ab", 4) == 3);
    CU_ASSERT(run("VERIFIED", "b", 5) == 4);
    CU_ASSERT(run("FAILED", "", 9) == 5);

    hats_journal_close(journal);
    scratch_remove(directory.text);
}

TEST_MAIN(TEST(test_only_its_own_signer_moves_a_head))
