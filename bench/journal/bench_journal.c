/* bench_journal fill DIR N     grows a journal to N entries, with copies of its last run
 * bench_journal signatures DIR checks its Ed25519 signatures on all cores, and nothing else */
#include "base/cores.h"
#include "base/file.h"
#include "base/hex.h"
#include "base/parallel.h"
#include "canon/uuid.h"
#include "crypto/openssl.h"
#include "tools/journal/envelope.h"
#include "tools/journal/internal.h"

#include <openssl/evp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    STRETCH = 128,
    TENANTS = 50,
};

/* Each copy is of a new bundle and session, which makes the trees and indexes as large as they get.
 */
static bool add_copy(hats_journal *journal, hats_journal_entry entry, hats_buffer *frames,
                     hats_error *error) {
    hats_journal_roots before = journal->state.roots;
    const hats_uuid_text bundle = hats_uuid_format(before.overall);
    const hats_uuid_text session = hats_uuid_format(before.overall + HATS_UUID_SIZE);
    char tenant[24];
    snprintf(tenant, sizeof tenant, "tenant-%u", (unsigned)(before.entries % TENANTS));
    hats_run_details *run = &entry.as.run;
    run->bundle_id = hats_bytes_of(bundle.text);
    run->session_id = hats_bytes_of(session.text);
    run->tenant_id = hats_bytes_of(tenant);
    run->logical_timestamp += (int64_t)before.entries * 1000;
    run->root_before = (hats_bytes){before.overall, HATS_HASH_SIZE};
    return hats_journal_seal(&journal->state, &journal->secret_key, entry, frames, error);
}

/* The derived state is left behind the journal, for the next command to catch up. */
static bool fill(const char *directory, uint64_t entries, hats_error *error) {
    hats_journal *journal =
        hats_journal_open(directory, HATS_JOURNAL_APPEND, &(hats_journal_options){0}, error);
    hats_buffer envelope = {0}, frames = {0};
    hats_journal_entry last;
    bool ok = journal != NULL &&
              hats_journal_get_entry(journal, journal->state.roots.entries - 1, &envelope, &last,
                                     error) &&
              (last.kind == HATS_ENTRY_RUN || hats_fail(error, "the last entry is no run")) &&
              hats_db_execute(&journal->state.db, "PRAGMA cache_size = -100000; BEGIN", error);
    while (ok && journal->state.roots.entries < entries) {
        ok = add_copy(journal, last, &frames, error);
    }
    ok = ok && (lseek(journal->file.fd, 0, SEEK_END) > 0 || hats_fail(error, "cannot seek")) &&
         hats_fd_write(journal->file.fd, directory, frames.data, frames.size, error);
    hats_buffer_free(&frames);
    hats_buffer_free(&envelope);
    hats_journal_close(journal);
    return ok;
}

typedef struct {
    EVP_PKEY *key;
    hats_buffer envelopes; /* an array of hats_journal_envelope */
    atomic_size_t valid;
} checks;

static void check_stretch(void *context, size_t stretch) {
    checks *work = context;
    const hats_journal_envelope *envelopes = (const void *)work->envelopes.data;
    const size_t count = work->envelopes.size / sizeof *envelopes;
    hats_error error;
    OSSL_LIB_CTX *library = hats_openssl_context(&error);
    EVP_MD_CTX *verifier = EVP_MD_CTX_new();
    hats_buffer message = {0};
    for (size_t i = stretch * STRETCH; i < (stretch + 1) * STRETCH && i < count; i++) {
        hats_buffer_truncate(&message, 0);
        hats_journal_envelope_message(envelopes[i].payload, &message);
        if (EVP_DigestVerifyInit_ex(verifier, NULL, NULL, library, NULL, work->key, NULL) == 1 &&
            EVP_DigestVerify(verifier, envelopes[i].signature, HATS_ED25519_SIGNATURE_SIZE,
                             message.data, message.size) == 1) {
            work->valid++;
        }
    }
    hats_buffer_free(&message);
    EVP_MD_CTX_free(verifier);
}

static bool list_envelopes(hats_bytes rest, hats_buffer *envelopes, hats_error *error) {
    hats_bytes head, body;
    bool ok = hats_take(&rest, HATS_JOURNAL_HEADER_SIZE, &head);
    while (ok && hats_take(&rest, HATS_FRAME_HEAD_SIZE, &head)) {
        hats_journal_envelope envelope;
        ok = hats_take(&rest, (size_t)hats_load_be(head.data, 4), &body) &&
             hats_journal_envelope_read(body, &envelope, error);
        hats_buffer_append(envelopes, &envelope, ok ? sizeof envelope : 0);
    }
    return (ok && !envelopes->failed) || hats_fail(error, "the journal is not whole");
}

static bool check_signatures(const char *directory, hats_error *error) {
    hats_journal *journal = hats_journal_new(directory, &(hats_journal_options){0}, error);
    hats_buffer file = {0};
    checks work = {0};
    bool ok = journal != NULL && hats_journal_lock(journal, false, error) &&
              hats_file_read(journal->file.path, SIZE_MAX, &file, error) &&
              list_envelopes(hats_buffer_bytes(&file), &work.envelopes, error);
    if (ok) {
        const size_t count = work.envelopes.size / sizeof(hats_journal_envelope);
        work.key = journal->key.handle;
        hats_parallel_for(hats_usable_cores(), count / STRETCH + 1, check_stretch, &work);
        ok = work.valid == count || hats_fail(error, "a signature is wrong");
    }
    hats_buffer_free(&work.envelopes);
    hats_buffer_free(&file);
    hats_journal_close(journal);
    return ok;
}

int main(int argc, char **argv) {
    hats_error error;
    bool ok;
    if (argc == 4 && strcmp(argv[1], "fill") == 0) {
        ok = fill(argv[2], strtoull(argv[3], NULL, 10), &error);
    } else if (argc == 3 && strcmp(argv[1], "signatures") == 0) {
        ok = check_signatures(argv[2], &error);
    } else {
        ok = hats_fail(&error, "usage: bench_journal fill DIR N | signatures DIR");
    }
    if (!ok) {
        fprintf(stderr, "%s\n", error.message);
    }
    return ok ? 0 : 2;
}
