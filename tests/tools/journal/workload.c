#include "workload.h"

#include "base/file.h"
#include "canon/cbor.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

path_text path_in(const char *directory, const char *name) {
    path_text path;
    REQUIRE(snprintf(path.text, sizeof path.text, "%s/%s", directory, name) <
            (int)sizeof path.text);
    return path;
}

path_text scratch_make(void) {
    const char *parent = getenv("TMPDIR");
    path_text path = path_in(parent != NULL ? parent : "/tmp", "hats-test-XXXXXX");
    REQUIRE(mkdtemp(path.text) != NULL);
    return path;
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *where) {
    (void)status;
    (void)type;
    (void)where;
    return remove(path);
}

void scratch_remove(const char *directory) {
    CU_ASSERT(nftw(directory, remove_one, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

void read_journal(const char *directory, hats_buffer *out) {
    hats_error error;
    hats_buffer_truncate(out, 0);
    REQUIRE(hats_file_read(path_in(directory, HATS_JOURNAL_FILE).text, SIZE_MAX, out, &error));
}

void write_journal(const char *directory, hats_bytes contents) {
    hats_error error;
    const int fd = open(path_in(directory, HATS_JOURNAL_FILE).text, O_WRONLY | O_CREAT, 0600);
    REQUIRE(hats_fd_write(fd, "journal", contents.data, contents.size, &error));
    REQUIRE(ftruncate(fd, (off_t)contents.size) == 0 && close(fd) == 0);
}

hats_journal *open_journal(const char *directory, hats_journal_access access, hats_error *error) {
    return hats_journal_open(directory, access, &(hats_journal_options){0}, error);
}

bool rebuild_journal(const char *directory, bool is_verify_only, hats_rebuild_report *report,
                     hats_error *error) {
    const hats_rebuild_request request = {.is_verify_only = is_verify_only};
    return hats_journal_rebuild(directory, &request, &(hats_journal_options){.jobs = 2}, report,
                                error);
}

size_t count_from(const char *variable, size_t otherwise) {
    const char *text = getenv(variable);
    return text != NULL ? (size_t)strtoull(text, NULL, 10) : otherwise;
}

static void write_open(const char *directory, hats_rng *rng) {
    hats_error error;
    const char *origin = hats_rng_below(rng, 2) == 0 ? "example.com/audit" : NULL;
    REQUIRE(hats_journal_create(directory, "Audit", origin, &error));
}

static int64_t keep_some_file(hats_journal *journal, hats_rng *rng) {
    uint8_t contents[300];
    hats_error error;
    int64_t seq = 0;
    const size_t size = 20 * hats_rng_below(rng, 15); /* so some are empty, and some repeat */
    memset(contents, 'x', size);
    REQUIRE(hats_journal_keep_file(journal, (hats_bytes){contents, size}, &seq, &error));
    return seq;
}

static void write_file(const char *directory, hats_rng *rng) {
    hats_error error;
    hats_journal *journal = open_journal(directory, HATS_JOURNAL_APPEND, &error);
    REQUIRE(journal != NULL);
    keep_some_file(journal, rng);
    hats_journal_close(journal);
}

static hats_bytes pick(hats_rng *rng, const char *const *words, size_t count) {
    const char *word = words[hats_rng_below(rng, count)];
    return word != NULL ? hats_bytes_of(word) : (hats_bytes){NULL, 0};
}

static void write_run(const char *directory, hats_rng *rng) {
    static const char *const statuses[] = {"VERIFIED", "VERIFIED", "VERIFIED",
                                           "FAILED",   "PARTIAL",  "ERROR"};
    static const char *const names[] = {"a", "A", "b", "c", "d\xc3\xa9", "'; --", NULL};
    static const char *const keys[] = {"k1", "k2", "k3"};
    hats_error error;
    hats_journal *journal = open_journal(directory, HATS_JOURNAL_APPEND, &error);
    REQUIRE(journal != NULL);
    if (hats_rng_below(rng, 4) == 0) {
        keep_some_file(journal, rng);
    }
    uint8_t hash[HATS_HASH_SIZE];
    hats_rng_fill(rng, hash, sizeof hash);
    hats_run_details run = {.content_hash = {hash, sizeof hash}};
    run.status = pick(rng, statuses, HATS_COUNT(statuses));
    run.logical_timestamp = (int64_t)hats_rng_below(rng, 2000) - 1000;
    run.nodes_total = (int64_t)hats_rng_below(rng, 100);
    run.bundle_id = pick(rng, names, HATS_COUNT(names));
    run.tenant_id = pick(rng, names, HATS_COUNT(names));
    run.session_id = pick(rng, names, HATS_COUNT(names));
    hats_buffer signers = {0}, extends = {0};
    for (const size_t count = hats_rng_below(rng, 3); run.signers.count < count;
         run.signers.count++) {
        hats_cbor_sized_text(&signers, pick(rng, keys, HATS_COUNT(keys)));
    }
    run.signers.items = hats_buffer_bytes(&signers);
    if (run.bundle_id.data != NULL) {
        hats_verified_head head;
        REQUIRE(hats_journal_verified_head(journal, run.bundle_id, &head, &error));
        if (head.seq != HATS_NO_COUNT) {
            hats_cbor_int(&extends, head.seq);
            run.extends.count = 1;
        }
        run.extends.items = hats_buffer_bytes(&extends);
        if (hats_bytes_is(run.status, "VERIFIED")) {
            run.advances = hats_bytes_of(HATS_HEAD_VERIFIED);
        }
    }
    hats_appended_run appended;
    REQUIRE(hats_journal_append_run(journal, &run, &appended, &error));
    hats_journal_close(journal);
    hats_buffer_free(&signers);
    hats_buffer_free(&extends);
}

entry_writer *const entry_writers[HATS_ENTRY_KINDS] = {
    [HATS_ENTRY_OPEN] = write_open,
    [HATS_ENTRY_FILE] = write_file,
    [HATS_ENTRY_RUN] = write_run,
};
