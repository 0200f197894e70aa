#include "tools/journal/envelope.h"
#include "tools/journal/frames.h"
#include "workload.h"

#include <stdio.h>

enum {
    ENTRIES = 20
};

static path_text made, copy;
static hats_buffer whole;
static size_t starts[ENTRIES + 1];

static size_t find_starts(void) {
    size_t count = 0;
    read_journal(made.text, &whole);
    starts[0] = HATS_JOURNAL_HEADER_SIZE;
    for (; starts[count] < whole.size; count++) {
        REQUIRE(count < ENTRIES);
        starts[count + 1] = starts[count] + HATS_FRAME_HEAD_SIZE +
                            (size_t)hats_load_be(whole.data + starts[count], 4);
    }
    return count;
}

/* Its last entry is a run. */
static void test_a_whole_journal_rebuilds(void) {
    hats_rng rng = {3};
    made = scratch_make();
    copy = scratch_make();
    entry_writers[HATS_ENTRY_OPEN](made.text, &rng);
    while (find_starts() < ENTRIES) {
        entry_writers[HATS_ENTRY_RUN](made.text, &rng);
    }
    hats_rebuild_report report;
    hats_error error;
    write_journal(copy.text, hats_buffer_bytes(&whole));
    REQUIRE(rebuild_journal(copy.text, true, &report, &error));
    CU_ASSERT(report.post.entries == ENTRIES && report.torn_bytes == 0);
}

static void expect_damage(hats_bytes contents, size_t seq, const char *cause) {
    hats_rebuild_report report;
    hats_error error = {0};
    char place[64] = "offset 0";
    if (seq != SIZE_MAX) {
        snprintf(place, sizeof place, "entry %zu at offset %zu ", seq, starts[seq]);
    }
    write_journal(copy.text, contents);
    const bool is_found = !rebuild_journal(copy.text, true, &report, &error) &&
                          strstr(error.message, cause) != NULL &&
                          (seq == SIZE_MAX || strstr(error.message, place) != NULL);
    if (!is_found) {
        fprintf(stderr, "expected %s%s, got: %s\n", place, cause, error.message);
    }
    CU_ASSERT(is_found);
}

/* With no derived state beside it, which could only help. */
static void test_a_changed_byte_names_its_entry(void) {
    const size_t step = count_from("HATS_FLIP_STEP", 29);
    hats_rng rng = {1};
    size_t seq = SIZE_MAX;
    for (size_t at = 0; at < whole.size; at++) {
        seq += at == starts[seq + 1] ? 1 : 0;
        const bool is_at_an_edge =
            seq == SIZE_MAX || at < starts[seq] + 9 || at + 1 == starts[seq + 1];
        if (at % step == 0 || is_at_an_edge) {
            const uint8_t one_bit = (uint8_t)(1U << hats_rng_below(&rng, 8));
            const uint8_t mask =
                (uint8_t)(at % 2 == 0 || whole.data[at] == 0 ? one_bit : whole.data[at]);
            whole.data[at] ^= mask;
            expect_damage(hats_buffer_bytes(&whole), seq, seq == SIZE_MAX ? "journal" : "damaged");
            whole.data[at] ^= mask;
        }
    }
}

static void expect_torn(hats_bytes contents, size_t entries) {
    hats_rebuild_report report;
    hats_error error;
    write_journal(copy.text, contents);
    REQUIRE(rebuild_journal(copy.text, true, &report, &error));
    CU_ASSERT(report.post.entries == entries &&
              report.torn_bytes == contents.size - starts[entries]);
}

static void test_what_a_crash_leaves_is_torn(void) {
    const size_t last = starts[ENTRIES - 1];
    hats_buffer cut = {0};
    for (size_t size = last; size < whole.size; size += size < last + 20 ? 1 : 23) {
        hats_buffer_truncate(&cut, 0);
        hats_buffer_append(&cut, whole.data, size);
        expect_torn(hats_buffer_bytes(&cut), ENTRIES - 1);
        while (size + 32 <= whole.size && cut.size < whole.size + size % 2 * 100) {
            hats_buffer_append_byte(&cut, 0);
        }
        expect_torn(hats_buffer_bytes(&cut), ENTRIES - 1);
    }
    hats_buffer_free(&cut);
}

static void test_entries_keep_their_places(void) {
    hats_buffer changed = {0};
    hats_buffer_append(&changed, whole.data, starts[5]);
    hats_buffer_append(&changed, whole.data + starts[6], whole.size - starts[6]);
    expect_damage(hats_buffer_bytes(&changed), 5, "number 6");
    hats_buffer_truncate(&changed, starts[5]);
    hats_buffer_append(&changed, whole.data + starts[4], whole.size - starts[4]);
    expect_damage(hats_buffer_bytes(&changed), 5, "number 4");
    hats_buffer_truncate(&changed, starts[5]);
    hats_buffer_append_text(&changed, "some other bytes");
    hats_buffer_append(&changed, whole.data + starts[5], whole.size - starts[5]);
    expect_damage(hats_buffer_bytes(&changed), 5, "length");
    hats_buffer_free(&changed);
}

/* Signs the last entry again with one member changed. */
static void expect_refused_although_signed(size_t offset, const char *cause) {
    static const uint8_t other[HATS_HASH_SIZE + 1] = "another value of thirty-two byte";
    const size_t start = starts[ENTRIES - 1] + HATS_FRAME_HEAD_SIZE;
    hats_ed25519_key key = {0};
    hats_journal_entry entry;
    hats_error error;
    uint8_t seed[HATS_HASH_SIZE];
    REQUIRE(hats_ed25519_load(&key, path_in(made.text, HATS_JOURNAL_SECRET_KEY).text, &error));
    REQUIRE(hats_journal_entry_read((hats_bytes){whole.data + start, whole.size - start}, &entry,
                                    &error));
    REQUIRE(entry.kind == HATS_ENTRY_RUN);
    entry.as.run.run_seed.data = seed;
    const hats_bytes value = {other, HATS_HASH_SIZE};
    memcpy((uint8_t *)&entry + offset, &value, sizeof value);
    REQUIRE(hats_run_seed(&entry.as.run, entry.actor, seed, &error));

    hats_buffer payload = {0}, envelope = {0}, file = {0};
    hats_journal_entry_write(&entry, &payload);
    REQUIRE(hats_journal_envelope_seal(&key, hats_buffer_bytes(&payload), &envelope, &error));
    hats_buffer_append(&file, whole.data, starts[ENTRIES - 1]);
    hats_frames_append(&file, hats_buffer_bytes(&envelope));
    expect_damage(hats_buffer_bytes(&file), ENTRIES - 1, cause);
    hats_buffer_free(&payload);
    hats_buffer_free(&envelope);
    hats_buffer_free(&file);
    hats_ed25519_free(&key);
}

static void test_a_signature_does_not_excuse_a_wrong_member(void) {
    expect_refused_although_signed(offsetof(hats_journal_entry, prev), "does not follow");
    expect_refused_although_signed(offsetof(hats_journal_entry, log), "log root");
    expect_refused_although_signed(offsetof(hats_journal_entry, actor), "actor");
    expect_refused_although_signed(offsetof(hats_journal_entry, heads), "heads or edges");
    expect_refused_although_signed(offsetof(hats_journal_entry, edges), "heads or edges");
    expect_refused_although_signed(offsetof(hats_journal_entry, as.run.root_before),
                                   "before its run");
    expect_refused_although_signed(offsetof(hats_journal_entry, as.run.run_seed), "run seed");
    expect_refused_although_signed(offsetof(hats_journal_entry, as.run.advances), "moves a head");
    scratch_remove(made.text);
    scratch_remove(copy.text);
    hats_buffer_free(&whole);
}

TEST_MAIN(TEST(test_a_whole_journal_rebuilds), TEST(test_a_changed_byte_names_its_entry),
          TEST(test_what_a_crash_leaves_is_torn), TEST(test_entries_keep_their_places),
          TEST(test_a_signature_does_not_excuse_a_wrong_member))
