/* Reads a whole journal. One thread follows the links and derives the state while the others check
 * signatures, a stretch of entries at a time. */
#include "base/parallel.h"
#include "envelope.h"
#include "internal.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    STRETCH = 128
};

typedef struct {
    hats_journal *journal;
    const hats_walk_hooks *hooks;
    uint64_t entries;
    uint64_t *starts; /* the offset of each stretch */
    size_t capacity;

    pthread_mutex_t lock; /* for the rest */
    uint64_t steps_done;
    uint64_t failure_rank; /* of the earliest failure so far, or UINT64_MAX */
    hats_error failure;
} walk;

/* At one entry a wrong signature ranks first, since it explains whatever else is wrong there. */
static void note_failure(walk *work, uint64_t seq, bool is_signature, const hats_error *error) {
    const uint64_t rank = 2 * seq + (is_signature ? 0 : 1);
    pthread_mutex_lock(&work->lock);
    if (rank < work->failure_rank) {
        work->failure_rank = rank;
        work->failure = *error;
    }
    pthread_mutex_unlock(&work->lock);
}

/* Counts a stretch as under way. False if an earlier failure makes it pointless. */
static bool begin_stretch(walk *work, uint64_t seq) {
    const hats_journal_options *options = &work->journal->options;
    pthread_mutex_lock(&work->lock);
    const bool is_needed = 2 * seq < work->failure_rank;
    if (options->progress != NULL) {
        options->progress(options->progress_context, work->steps_done++,
                          2 * (work->entries / STRETCH + 1));
    }
    pthread_mutex_unlock(&work->lock);
    return is_needed;
}

/* Counts the whole frames. What stops it is a failure unless it is the end or a torn tail. */
static bool find_frames(walk *work, hats_error *error) {
    const hats_journal_file *file = &work->journal->file;
    uint64_t offset = HATS_JOURNAL_HEADER_SIZE;
    hats_error cause = {0};
    size_t size = 0, last_size = 0;
    for (; offset < file->size && hats_frames_measure(file, offset, &size, &cause);
         work->entries++) {
        if (work->entries % STRETCH == 0) {
            const size_t index = (size_t)(work->entries / STRETCH);
            uint64_t *starts = hats_grow(work->starts, &work->capacity, index + 1, sizeof *starts);
            if (starts == NULL) {
                return hats_out_of_memory(error);
            }
            work->starts = starts;
            starts[index] = offset;
        }
        last_size = HATS_FRAME_HEAD_SIZE + size;
        offset += last_size;
    }
    bool is_zeros = false, is_torn = true;
    if (work->entries > 1 && !hats_frames_end_in_zeros(file, offset, &is_zeros, error)) {
        return false;
    }
    const uint64_t tail = is_zeros ? offset - last_size : offset;
    if (tail < file->size && !hats_frames_tail_is_torn(file, tail, &is_torn, error)) {
        return false;
    }
    if (is_torn) {
        work->entries -= is_zeros ? 1 : 0;
    } else if (offset < file->size) {
        hats_frames_damage(file, work->entries, offset, &cause);
        note_failure(work, work->entries, false, &cause);
    }
    return true;
}

static void check_signatures(walk *work, size_t stretch) {
    const hats_journal *journal = work->journal;
    const uint64_t first = (uint64_t)stretch * STRETCH;
    if (!begin_stretch(work, first)) {
        return;
    }
    hats_buffer envelope = {0};
    hats_error error;
    uint64_t next = work->starts[stretch];
    for (uint64_t seq = first; seq < first + STRETCH && seq < work->entries; seq++) {
        const uint64_t offset = next;
        if (!hats_frames_read(&journal->file, &next, &envelope, &error) ||
            !hats_journal_envelope_verify(&journal->key, hats_buffer_bytes(&envelope), &error)) {
            hats_frames_damage(&journal->file, seq, offset, &error);
            note_failure(work, seq, true, &error);
            break;
        }
    }
    hats_buffer_free(&envelope);
}

static bool states(hats_bytes stated, const uint8_t hash[HATS_HASH_SIZE]) {
    return hats_bytes_equal(stated, (hats_bytes){hash, HATS_HASH_SIZE});
}

/* `recent` holds the overall roots since the last entry that was no file. */
static bool check_root_before(const hats_journal_entry *entry, const hats_buffer *recent,
                              hats_error *error) {
    for (size_t at = 0; at < recent->size; at += HATS_HASH_SIZE) {
        if (states(entry->as.run.root_before, recent->data + at)) {
            return true;
        }
    }
    return hats_fail(error, "the root that it states from before its run is not the journal's");
}

static bool check_place(const hats_journal *journal, const hats_journal_entry *entry,
                        const hats_buffer *recent, hats_error *error) {
    const hats_journal_state *state = &journal->state;
    if ((uint64_t)entry->seq != state->roots.entries) {
        return hats_fail(error,
                         "it has the number %lld, so entries were removed, repeated or moved",
                         (long long)entry->seq);
    }
    if (entry->seq > 0 && !states(entry->prev, state->last_hash)) {
        return hats_fail(error, "it does not follow the entry before it");
    }
    if (!states(entry->log, state->roots.log)) {
        return hats_fail(error, "the log root that it states is not that of the entries before it");
    }
    if (!hats_bytes_equal(entry->actor, journal->first.actor)) {
        return hats_fail(error, "its actor is not the journal's");
    }
    return entry->kind != HATS_ENTRY_RUN || check_root_before(entry, recent, error);
}

static bool check_trees(const hats_journal_state *state, const hats_journal_entry *entry,
                        hats_error *error) {
    return (states(entry->heads, state->heads.trie.root) &&
            states(entry->edges, state->edges.trie.root)) ||
           hats_fail(error,
                     "the heads or edges that it states are not those that the entries give");
}

/* The last signature is checked here as well: through the links it covers the very bytes that the
 * state was made of, should the file change between the two readings. */
static bool apply_next(walk *work, hats_buffer *envelope, hats_buffer *recent, hats_error *error) {
    hats_journal *journal = work->journal;
    hats_journal_state *state = &journal->state;
    const uint64_t seq = state->roots.entries, offset = state->size;
    uint64_t next = offset;
    hats_journal_entry entry;
    if (!hats_frames_read(&journal->file, &next, envelope, error) ||
        !hats_journal_entry_read(hats_buffer_bytes(envelope), &entry, error) ||
        !check_place(journal, &entry, recent, error) ||
        (seq + 1 == work->entries &&
         !hats_journal_envelope_verify(&journal->key, hats_buffer_bytes(envelope), error))) {
        return hats_frames_damage(&journal->file, seq, offset, error);
    }
    if (!hats_journal_state_derive(state, &entry, error) ||
        !hats_journal_state_extend(state, entry.kind, hats_buffer_bytes(envelope), error)) {
        return false;
    }
    if (!check_trees(state, &entry, error)) {
        return hats_frames_damage(&journal->file, seq, offset, error);
    }
    if (entry.kind != HATS_ENTRY_FILE) {
        hats_buffer_truncate(recent, 0);
    }
    hats_buffer_append(recent, state->roots.overall, HATS_HASH_SIZE);
    return !recent->failed || hats_out_of_memory(error);
}

static void derive_state(walk *work) {
    hats_buffer envelope = {0}, recent = {0};
    hats_error error;
    uint64_t seq = 0;
    for (; seq < work->entries && (seq % STRETCH != 0 || begin_stretch(work, seq)); seq++) {
        if (!apply_next(work, &envelope, &recent, &error)) {
            note_failure(work, seq, false, &error);
            break;
        }
        work->hooks->after_entry(work->hooks->context);
    }
    if (seq == work->entries && !work->hooks->after_last(work->hooks->context, &error)) {
        note_failure(work, seq, false, &error);
    }
    hats_buffer_free(&envelope);
    hats_buffer_free(&recent);
}

static void do_part(void *context, size_t index) {
    if (index == 0) {
        derive_state(context);
    } else {
        check_signatures(context, index - 1);
    }
}

bool hats_journal_walk(hats_journal *journal, const hats_walk_hooks *hooks, hats_error *error) {
    walk work = {.journal = journal,
                 .hooks = hooks,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .failure_rank = UINT64_MAX};
    bool ok = find_frames(&work, error);
    if (ok) {
        const size_t stretches = (size_t)((work.entries + STRETCH - 1) / STRETCH);
        hats_parallel_for(journal->options.jobs, 1 + stretches, do_part, &work);
        ok = work.failure_rank == UINT64_MAX;
        if (!ok) {
            *error = work.failure;
        }
    }
    free(work.starts);
    pthread_mutex_destroy(&work.lock);
    return ok;
}
