/* Taking a trail, after checking that it is safe to go on with, and giving it up. */
#include "internal.h"

#include "base/file.h"
#include "heads.h"
#include "home.h"
#include "keys/file.h"
#include "sealed_range.h"

#include <inttypes.h>
#include <stdlib.h>

#define YEAR_9999 INT64_C(253370764800000)
#define START_ANEW "start a new trail with `hats trail init --replaces`"

enum {
    HOUR = 3600 * 1000
};

static bool has_id(const hats_secret_key *key, const hats_public_key *wanted) {
    return memcmp(hats_secret_key_public(key)->id, wanted->id, HATS_HASH_SIZE) == 0;
}

bool hats_writer_load_key(hats_trail_writer *writer, hats_error *error) {
    hats_trail_identity now;
    if (!hats_store_check_in_place(&writer->store, error) ||
        !hats_trail_identity_read(writer->directory, &now, error)) {
        return false;
    }
    if (writer->key != NULL && has_id(writer->key, &now.key)) {
        return true;
    }
    const hats_home_path path = hats_key_path(writer->directory, &now);
    hats_secret_key *key = hats_secret_key_load(path.text, writer->options.passphrase, error);
    if (key == NULL) {
        return false;
    }
    if (!has_id(key, &now.key)) {
        hats_secret_key_free(key);
        return hats_fail(error,
                         "%s: this is no longer the trail's key; put that one back, or change to "
                         "this one with `hats trail key --signing-key`",
                         path.text);
    }
    hats_secret_key_free(writer->loaded_key);
    writer->key = writer->loaded_key = key;
    return true;
}

static bool take_key(hats_trail_writer *writer, hats_error *error) {
    writer->key = writer->options.key;
    if (writer->key == NULL) {
        return hats_writer_load_key(writer, error);
    }
    return has_id(writer->key, &writer->identity.key) ||
           hats_fail(error,
                     "%s: the key that was given is not the trail's; `hats trail key` "
                     "changes a trail's key",
                     writer->directory);
}

static bool mismatch(const hats_trail_writer *writer, const char *why, hats_error *error) {
    return hats_fail(error,
                     "%s: the recorder's state does not match the last segment: %s. Put back what "
                     "was moved or changed, or " START_ANEW,
                     writer->directory, why);
}

/* The last segment is the one that the state follows, or the one that it holds, signed. */
static bool check_last_segment(const hats_trail_writer *writer, uint64_t number,
                               hats_error *error) {
    const hats_draft *draft = &writer->draft;
    hats_stored_head last;
    hats_error cause;
    uint8_t node_hash[HATS_HASH_SIZE], digest[HATS_HASH_SIZE];
    if (!hats_read_head(writer->directory, number, &last, &cause)) {
        return mismatch(writer, cause.message, error);
    }
    hats_head_digests(&last.head, node_hash, digest);
    const bool is_known = number == draft->sealed.number
                              ? hats_bytes_equal((hats_bytes){last.bytes, last.head.frame_size},
                                                 hats_buffer_bytes(&draft->head))
                              : memcmp(digest, draft->sealed.seal_digest, sizeof digest) == 0;
    if (!is_known) {
        return mismatch(writer, "that segment is not the one that the recorder sealed", error);
    }
    const uint32_t crc =
        number == draft->sealed.number ? hats_draft_file_crc(draft) : draft->sealed.file_crc;
    if (!hats_check_segment(writer->directory, &last, crc, &cause)) {
        return mismatch(writer, cause.message, error);
    }
    return hats_trail_names_equal(&last.head.statement.trail, &writer->identity.names) ||
           mismatch(writer, HATS_IDENTITY_FILE " has other names", error);
}

static bool check_segments(const hats_trail_writer *writer, hats_error *error) {
    const hats_draft *draft = &writer->draft;
    const uint64_t next = draft->sealed.number;
    hats_segment_span span;
    hats_error why;
    if (memcmp(draft->sealed.trail_id, writer->identity.names.id, HATS_UUID_SIZE) != 0) {
        return mismatch(writer, "the state is that of another trail", error);
    }
    if (!hats_find_segments(writer->directory, &span, error)) {
        return false;
    }
    if (span.end < next) {
        (void)hats_fail(&why, "segment %" PRIu64 " is missing", next - 1);
        return mismatch(writer, why.message, error);
    }
    if (span.end > next + (draft->head.size > 0)) {
        (void)hats_fail(&why, "the state is older than segment %" PRIu64, span.end - 1);
        return mismatch(writer, why.message, error);
    }
    if (span.end > 0 && !check_last_segment(writer, span.end - 1, error)) {
        return false;
    }
    return span.end > next || hats_store_check_chunks(&writer->store, draft, error);
}

/* Damage can look like a record that a crash tore, but that one's head was never given out. */
static bool check_heads(const hats_trail_writer *writer, hats_error *error) {
    const hats_draft *draft = &writer->draft;
    hats_trail_heads *heads = hats_heads_open(writer->directory, error);
    hats_range given;
    const bool ok = heads != NULL && hats_heads_latest(heads, &given, error);
    hats_heads_close(heads);
    if (ok && given.end > draft->tree.end + (draft->head.size > 0)) {
        return hats_fail(error,
                         "%s: the recorder's state is damaged: it has lost entries that were "
                         "durable, so going on would fork the trail. The sealed segments are not "
                         "affected. Keep them, and " START_ANEW,
                         hats_home_file(writer->directory, HATS_HOME_STATE).text);
    }
    return ok;
}

/* Nothing else would write that file again on a trail without anchors. */
static void mend_anchor_status(const hats_trail_writer *writer) {
    hats_status status = {0};
    hats_error ignored;
    if (!hats_status_load(&status, writer->directory, HATS_STATUS_OF_ANCHORS, &ignored)) {
        (void)hats_status_save(&status, writer->directory, HATS_STATUS_OF_ANCHORS, &ignored);
    }
    hats_status_free(&status);
}

static bool start_clock(hats_trail_writer *writer, hats_error *error) {
    hats_clock_start(&writer->clock, hats_clock_look(), writer->draft.alive);
    writer->opens = writer->clock.time;
    return writer->clock.time < YEAR_9999 ||
           hats_fail(error, "the clock is in the year 9999 or later; set it right");
}

static bool take_trail(hats_trail_writer *writer, const char *directory, hats_error *error) {
    int64_t *length = &writer->options.segment_ms;
    *length = *length == 0 ? HOUR : *length;
    if (*length < 0 || *length > INT64_C(24) * HOUR) {
        return hats_fail(error, "a segment can last from 1 ms to 24 hours");
    }
    if (!hats_home_identify(directory, &writer->identity, error)) {
        return false;
    }
    writer->directory = realpath(directory, NULL);
    if (writer->directory == NULL) {
        return hats_cannot(error, directory, "open");
    }
    if (!hats_home_lock(directory, &writer->lock_fd, error)) {
        return false;
    }
    hats_writer_save_status(writer);
    mend_anchor_status(writer);
    return hats_cpu_from_environment(&writer->draft.cpu, error) &&
           hats_store_open(&writer->store, writer->directory, &writer->draft, error) &&
           check_segments(writer, error) && check_heads(writer, error) && take_key(writer, error) &&
           start_clock(writer, error) && hats_writer_recover(writer, error);
}

hats_trail_writer *hats_writer_open(const char *directory, const hats_writer_options *options,
                                    hats_error *error) {
    hats_trail_writer *writer = calloc(1, sizeof *writer);
    if (writer == NULL) {
        (void)hats_out_of_memory(error);
        return NULL;
    }
    writer->options = *options;
    writer->lock_fd = -1;
    writer->store = HATS_STORE_CLOSED;
    if (take_trail(writer, directory, error)) {
        return writer;
    }
    /* A recorder that refuses to start is what monitoring most needs to hear of. */
    if (writer->lock_fd >= 0) {
        (void)hats_status_set_alarm(&writer->status, "start", error->message);
        hats_writer_save_status(writer);
    }
    hats_writer_free(writer);
    return NULL;
}

void hats_writer_disown(hats_trail_writer *writer) {
    hats_close_fd(&writer->lock_fd);
}

void hats_writer_free(hats_trail_writer *writer) {
    if (writer == NULL) {
        return;
    }
    while (writer->backlog.first != NULL) {
        hats_backlog_drop_first(&writer->backlog);
    }
    hats_store_close(&writer->store);
    hats_draft_free(&writer->draft);
    hats_status_free(&writer->status);
    hats_secret_key_free(writer->loaded_key);
    hats_home_unlock(&writer->lock_fd);
    free(writer->directory);
    free(writer);
}
