/* From entries to nodes: into spans, or one node each. */
#include "state.h"

#include <openssl/crypto.h>

enum {
    FULL_SPAN = HATS_BUNDLE_MAX_SPAN * HATS_HASH_SIZE
};

bool hats_producer_end_span(hats_producer *producer, hats_error *error) {
    const bool ok = hats_chain_writer_add_span(&producer->chain, hats_buffer_bytes(&producer->span),
                                               hats_producer_now(producer), error);
    hats_buffer_truncate(&producer->span, 0);
    return ok;
}

static bool take_into_spans(hats_producer *producer, hats_bytes digests, hats_error *error) {
    while (digests.size > 0) {
        const size_t room = FULL_SPAN - producer->span.size;
        hats_bytes part;
        if (hats_take(&digests, room < digests.size ? room : digests.size, &part)) {
            hats_buffer_append(&producer->span, part.data, part.size);
        }
        if (producer->span.failed) {
            return hats_out_of_memory(error);
        }
        if (producer->span.size == FULL_SPAN && !hats_producer_end_span(producer, error)) {
            return false;
        }
    }
    return true;
}

bool hats_producer_take(hats_producer *producer, const hats_log_chunk *chunk, hats_error *error) {
    for (const hats_log_entry *entry = chunk->entries; entry < chunk->entries + chunk->count;
         entry++) {
        hats_producer_note_binary(producer, entry->line, hats_log_entry_bytes(entry));
    }
    producer->entries_taken += chunk->count;
    if (producer->deriver == NULL) {
        return take_into_spans(producer,
                               (hats_bytes){chunk->digests, chunk->count * HATS_HASH_SIZE}, error);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < chunk->count; i++) {
        ok = hats_producer_take_as_node(producer, &chunk->entries[i],
                                        chunk->digests + i * HATS_HASH_SIZE, error);
    }
    return ok;
}

static bool take_entry(hats_producer *producer, hats_bytes bytes, hats_error *error) {
    const hats_log_entry entry = {.number = producer->old_entries + producer->entries_taken,
                                  .line = producer->lines_added,
                                  .size = bytes.size,
                                  .data = bytes.size <= HATS_LOG_MAX_KEPT ? bytes.data : NULL};
    if (entry.data == NULL) {
        hats_producer_note_binary(producer, entry.line, bytes);
    }
    uint8_t salt[HATS_LOG_SALT_SIZE];
    if (producer->is_salted) {
        hats_log_salt(producer->seed, entry.number, salt);
    }
    hats_keccak sponge;
    uint8_t digest[HATS_HASH_SIZE];
    hats_log_digest_start(&sponge, producer->is_salted ? salt : NULL);
    hats_keccak_absorb(&sponge, bytes.data, bytes.size);
    hats_sha3_256_final(&sponge, digest);
    OPENSSL_cleanse(salt, sizeof salt);
    return hats_producer_take(producer, &(hats_log_chunk){&entry, digest, 1}, error);
}

bool hats_producer_take_lines(hats_producer *producer, hats_bytes lines, hats_error *error) {
    const char *const mark = "\xef\xbb\xbf";
    hats_bytes line;
    if (!producer->has_input && producer->old_entries == 0 && hats_bytes_start_with(lines, mark)) {
        lines = (hats_bytes){lines.data + strlen(mark), lines.size - strlen(mark)};
    }
    while (lines.size > 0) {
        const uint8_t *lf = memchr(lines.data, '\n', lines.size);
        if (!hats_take(&lines, lf != NULL ? (size_t)(lf - lines.data) : lines.size, &line)) {
            break;
        }
        (void)hats_take_one_of(&lines, "\n");
        line.size -= line.size > 0 && line.data[line.size - 1] == '\r';
        producer->lines_added++;
        if (line.size > 0 && !take_entry(producer, line, error)) {
            return false;
        }
    }
    return true;
}
