#include "protocol.h"

#include "forks.h"

#include "base/file.h"
#include "note/signature.h"

#include <inttypes.h>

bool hats_witness_refuse(hats_witness_answer *answer, uint32_t status, const char *why) {
    answer->status = status;
    hats_buffer_printf(&answer->body, "%s\n", why);
    return true;
}

/* Copies the note with only the lines of the log's keys. `out` stays empty unless there is one, and
 * they all hold. */
static bool keep_signed(const hats_witness_log *log, const hats_signed_note *note, hats_buffer *out,
                        hats_error *error) {
    for (size_t i = 0; i < log->key_count; i++) {
        hats_note_signature signature;
        if (!hats_note_verify(note, &log->keys[i], &signature, error)) {
            return false;
        }
        if (signature.verdict == HATS_NOTE_INVALID) {
            hats_buffer_truncate(out, 0);
            return true;
        }
        if (signature.verdict == HATS_NOTE_VALID && out->size == 0) {
            hats_buffer_append(out, note->text.data, note->text.size);
            hats_buffer_append_byte(out, '\n');
        }
        hats_buffer_append(out, signature.line.data, signature.line.size);
    }
    return !out->failed || hats_out_of_memory(error);
}

static bool is_empty_with_a_root(const hats_note_checkpoint *checkpoint) {
    uint8_t empty[HATS_HASH_SIZE];
    hats_sha256("", 0, empty);
    return checkpoint->size == 0 && memcmp(checkpoint->root, empty, sizeof empty) != 0;
}

static bool cosign(const hats_witness *witness, const hats_witness_log *log, hats_bytes text,
                   hats_buffer *note, uint64_t now, hats_witness_answer *answer,
                   hats_error *error) {
    const size_t start = note->size;
    if (!hats_note_sign(note, text, &witness->key, &witness->secret, now, error) ||
        !hats_witness_log_store(log, hats_buffer_bytes(note), error)) {
        return false;
    }
    answer->status = 200;
    hats_buffer_append(&answer->body, note->data + start, note->size - start);
    return true;
}

/* The checks are in the specification's order. `note` is working memory. */
static bool judge(const hats_witness *witness, hats_witness_log *log,
                  const hats_note_request *request, hats_buffer *note, uint64_t now,
                  hats_witness_answer *answer, hats_error *error) {
    const hats_note_checkpoint *offered = &request->checkpoint;
    if (log->key_count == 0 || log->is_retired) {
        return hats_witness_refuse(answer, 404, "this witness does not serve that log");
    }
    if (!keep_signed(log, &request->note, note, error)) {
        return false;
    }
    if (note->size == 0) {
        return hats_witness_refuse(answer, 403, "the log's signature is missing or wrong");
    }
    if (request->old_size > offered->size) {
        return hats_witness_refuse(answer, 400, "the old size is larger than the checkpoint's");
    }
    if (!hats_witness_log_load(log, witness, error)) {
        return false;
    }
    const hats_note_checkpoint *held = &log->checkpoint;
    if (request->old_size != held->size) {
        answer->status = 409;
        hats_buffer_printf(&answer->body, "%" PRIu64 "\n", held->size);
        return true;
    }
    if (is_empty_with_a_root(offered)) {
        return hats_witness_refuse(answer, 422, "that is not the root of an empty tree");
    }
    if (held->size == 0 && request->proof.count > 0) {
        return hats_witness_refuse(answer, 422, "the proof must be empty when the old size is 0");
    }
    if (held->size > 0 && !hats_consistency_holds(&request->proof, held->size, held->root,
                                                  offered->size, offered->root)) {
        return hats_witness_fork_keep(log, request, hats_buffer_bytes(note), now, error) &&
               hats_witness_refuse(answer, 422, "the checkpoint does not continue the last one");
    }
    return cosign(witness, log, request->note.text, note, now, answer, error);
}

bool hats_witness_add_checkpoint(const hats_witness *witness, hats_bytes body, uint64_t now,
                                 hats_witness_answer *answer, hats_error *error) {
    hats_note_request request;
    if (!hats_note_request_read(body, &request, error)) {
        return hats_witness_refuse(answer, 400, error->message);
    }
    uint8_t id[HATS_HASH_SIZE];
    hats_sha256(request.checkpoint.origin.data, request.checkpoint.origin.size, id);
    hats_witness_log log;
    hats_buffer note = {0};
    const bool ok = hats_witness_log_open(&log, witness, id, error) &&
                    judge(witness, &log, &request, &note, now, answer, error);
    hats_buffer_free(&note);
    hats_witness_log_close(&log);
    return ok;
}

bool hats_witness_get_checkpoint(const hats_witness *witness, const uint8_t id[32],
                                 hats_witness_answer *answer, hats_error *error) {
    hats_witness_log log;
    bool ok = hats_witness_log_open(&log, witness, id, error) &&
              (log.fd < 0 || hats_witness_log_load(&log, witness, error));
    if (ok && log.cosigned.size == 0) {
        hats_witness_refuse(answer, 404, "this witness has cosigned nothing for that log");
    } else if (ok) {
        /* A server may have been killed between naming the file and making that name durable. */
        ok = hats_sync_directory_of(hats_witness_log_file(&log, "checkpoint").text, error);
        answer->status = 200;
        hats_buffer_append(&answer->body, log.cosigned.data, log.cosigned.size);
    }
    hats_witness_log_close(&log);
    return ok;
}
