/* The public functions. */
#include "state.h"

#include "base/cores.h"
#include "base/hex.h"
#include "base/parallel.h"
#include "keys/file.h"
#include "log/seed.h"
#include "pair.h"

#include <openssl/crypto.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* What a bundle can spell in UTC. */
#define EARLIEST_TIME INT64_C(-62135596800000)
#define LATEST_TIME INT64_C(253402300799999)

enum {
    KNOWN_FLAGS = HATS_PRODUCER_APPEND | HATS_PRODUCER_REPLACE | HATS_PRODUCER_PER_LINE |
                  HATS_PRODUCER_SALTED | HATS_PRODUCER_FIXED_TIME,
    SEED_FILE_ROOM = 512,
};

static void publish(const hats_error *cause, bool is_rejected, hats_producer_error *error) {
    error->kind = cause->is_fault ? HATS_PRODUCER_FAULT
                  : is_rejected   ? HATS_PRODUCER_REJECTED
                                  : HATS_PRODUCER_ERROR;
    (void)snprintf(error->message, sizeof error->message, "%s", cause->message);
}

hats_secret_key *hats_producer_key_open(const char *path, const char *passphrase,
                                        hats_producer_error *error) {
    hats_error cause;
    hats_secret_key *key =
        hats_secret_key_load(path, hats_bytes_of(passphrase != NULL ? passphrase : ""), &cause);
    if (key == NULL) {
        publish(&cause, false, error);
    }
    return key;
}

void hats_producer_key_close(hats_secret_key *key) {
    hats_secret_key_free(key);
}

static bool take_options(hats_producer *producer, const hats_producer_options *given,
                         hats_error *error) {
    if (given->size != sizeof *given || (given->flags & ~(uint32_t)KNOWN_FLAGS) != 0) {
        return hats_fail(error, "the options are not of this release: set `size` to their size, "
                                "or upgrade the library");
    }
    if (given->key == NULL) {
        return hats_fail(error, "the options have no key");
    }
    hats_producer_options *options = &producer->options;
    *options = *given;
    options->jobs = given->jobs > 0 ? given->jobs : hats_usable_cores();
    options->jobs = hats_jobs_that_fit(options->jobs);
    const int64_t now = hats_producer_now(producer);
    if (now < EARLIEST_TIME || now > LATEST_TIME) {
        return hats_fail(error, "the time of sealing must be in the years 0001 to 9999, in UTC");
    }
    return hats_cpu_from_environment(&producer->cpu, error);
}

static bool keep_paths(hats_producer *producer, const char *path, hats_error *error) {
    const char *given = producer->options.seed_path;
    hats_buffer seed = {0};
    hats_buffer_append_text(&seed, given != NULL ? given : path);
    hats_buffer_append_text(&seed, given != NULL ? "" : HATS_LOG_SEED_SUFFIX);
    producer->path = hats_arena_text(&producer->arena, path);
    producer->seed_path =
        seed.failed ? NULL : hats_arena_text(&producer->arena, hats_buffer_text(&seed));
    hats_buffer_free(&seed);
    return (producer->path != NULL && producer->seed_path != NULL) || hats_out_of_memory(error);
}

hats_producer *hats_producer_open(const char *path, const hats_producer_options *options,
                                  hats_producer_error *error) {
    hats_error cause;
    hats_producer *producer = calloc(1, sizeof *producer);
    if (producer == NULL) {
        (void)hats_out_of_memory(&cause);
        publish(&cause, false, error);
        return NULL;
    }
    producer->old_fd = -1;
    producer->log_name = "the log";
    if (take_options(producer, options, &cause) && keep_paths(producer, path, &cause) &&
        hats_producer_recover(producer, &cause) &&
        (hats_producer_has(producer, HATS_PRODUCER_APPEND)
             ? hats_producer_resume(producer, &cause)
             : hats_producer_create(producer, &cause))) {
        return producer;
    }
    publish(&cause, producer->is_rejected, error);
    hats_producer_close(producer);
    return NULL;
}

static bool check_is_open(const hats_producer *producer, hats_error *error) {
    return !producer->is_finished ||
           hats_fail(error, "%s: the producer has sealed or failed, and can only be closed",
                     producer->path);
}

/* An entry that was lost must not be sealed over, so a failure is final. */
static bool conclude(hats_producer *producer, bool ok, const hats_error *cause,
                     hats_producer_error *error) {
    if (!ok) {
        producer->is_finished = true;
        publish(cause, producer->is_rejected, error);
    }
    return ok;
}

bool hats_producer_add(hats_producer *producer, const void *lines, size_t size,
                       hats_producer_error *error) {
    hats_error cause;
    const bool ok = check_is_open(producer, &cause) &&
                    (producer->unfinished_line == 0 ||
                     hats_fail(&cause, "nothing can follow a log's unfinished last line")) &&
                    hats_producer_take_lines(producer, (hats_bytes){lines, size}, &cause);
    producer->has_input |= size > 0;
    return conclude(producer, ok, &cause, error);
}

bool hats_producer_add_log(hats_producer *producer, int fd, const char *name, bool is_final,
                           hats_producer_error *error) {
    hats_error cause;
    const bool ok = check_is_open(producer, &cause) &&
                    hats_producer_take_log(producer, fd, name, is_final, &cause);
    producer->has_input = true;
    return conclude(producer, ok, &cause, error);
}

static bool commit_with_seed(hats_producer *producer, hats_overwrite overwrite, hats_error *error) {
    hats_buffer text = {0};
    (void)hats_buffer_extend(&text, SEED_FILE_ROOM); /* growing later would leave a copy behind */
    hats_buffer_truncate(&text, 0);
    hats_log_seed_format(&text, producer->seed, producer->header.bundle_id);
    const bool ok = text.failed ? hats_out_of_memory(error)
                                : hats_pair_commit(&producer->output, producer->seed_path,
                                                   hats_buffer_bytes(&text), overwrite, error);
    hats_buffer_wipe(&text);
    return ok;
}

static bool commit(hats_producer *producer, hats_error *error) {
    const hats_overwrite overwrite =
        hats_producer_has(producer, HATS_PRODUCER_APPEND | HATS_PRODUCER_REPLACE)
            ? HATS_REPLACE_EXISTING
            : HATS_KEEP_EXISTING;
    return hats_producer_has(producer, HATS_PRODUCER_SALTED)
               ? commit_with_seed(producer, overwrite, error)
               : hats_output_commit(&producer->output, overwrite, error);
}

/* With nothing new, a new bundle or a new key gets an empty span: a bundle needs a node, and a
 * seal's key is held against the last node's time. */
static bool write_seal(hats_producer *producer, hats_error *error) {
    const bool has_new_nodes = producer->chain.node_count > producer->old_nodes;
    if (!has_new_nodes && producer->span.size == 0 && producer->old_nodes > 0 &&
        !producer->is_rotation) {
        return true;
    }
    if (((producer->span.size > 0 || !has_new_nodes) && !hats_producer_end_span(producer, error)) ||
        !hats_chain_writer_seal(&producer->chain, &producer->header, error) ||
        !commit(producer, error)) {
        return false;
    }
    hats_producer_note_outcome(producer);
    return true;
}

static void summarise(const hats_producer *producer, hats_producer_summary *summary) {
    const hats_chain_writer *chain = &producer->chain;
    *summary = (hats_producer_summary){.size = sizeof *summary,
                                       .is_written = producer->output.is_in_place,
                                       .nodes = chain->node_count,
                                       .entries = chain->entry_count,
                                       .entries_added = chain->entry_count - producer->old_entries,
                                       .unfinished_line = producer->unfinished_line};
    uint8_t hash[HATS_HASH_SIZE];
    hats_content_hash(&producer->header, chain->node_count, chain->head, hash);
    hats_hex_encode(hash, sizeof hash, summary->content_hash);
    memcpy(summary->bundle_id, hats_uuid_format(producer->header.bundle_id).text,
           sizeof summary->bundle_id);
}

bool hats_producer_seal(hats_producer *producer, hats_producer_summary *summary,
                        hats_producer_error *error) {
    hats_error cause;
    const bool ok = check_is_open(producer, &cause) &&
                    (summary == NULL || summary->size >= sizeof *summary ||
                     hats_fail(&cause, "set the summary's `size` to its size")) &&
                    hats_producer_settle_date(producer, &cause) && write_seal(producer, &cause);
    if (ok && summary != NULL) {
        summarise(producer, summary);
    }
    producer->is_finished = true;
    return conclude(producer, ok, &cause, error);
}

void hats_producer_close(hats_producer *producer) {
    if (producer == NULL) {
        return;
    }
    hats_chain_writer_free(&producer->chain);
    hats_new_file_close(&producer->output);
    if (producer->old_fd >= 0) {
        (void)close(producer->old_fd);
    }
    hats_log_deriver_free(producer->deriver);
    hats_buffer_free(&producer->span);
    hats_buffer_free(&producer->undated);
    hats_arena_free(&producer->arena);
    OPENSSL_cleanse(producer, sizeof *producer);
    free(producer);
}
