#include "note/request.h"

#include "base/base64.h"
#include "base/take.h"

#include <inttypes.h>

enum {
    PROOF_MOST = 63
};

bool hats_note_request_read(hats_bytes body, hats_note_request *request, hats_error *error) {
    hats_bytes line;
    if (!hats_take_prefix(&body, "old ") || !hats_take_until(&body, '\n', &line) ||
        !hats_note_number_parse(line, &request->old_size)) {
        return hats_fail(error, "the first line should be \"old\" and a size");
    }
    hats_consistency_proof *proof = &request->proof;
    for (proof->count = 0; !hats_take_prefix(&body, "\n"); proof->count++) {
        if (proof->count == PROOF_MOST || !hats_take_until(&body, '\n', &line) ||
            !hats_base64_decode(line, proof->hashes[proof->count], HATS_HASH_SIZE)) {
            return hats_fail(
                error, "the proof should be up to %d hashes in base64, and then an empty line",
                PROOF_MOST);
        }
    }
    return hats_note_checkpoint_read(body, &request->note, &request->checkpoint, error);
}

void hats_note_request_append_start(hats_buffer *out, uint64_t old_size,
                                    const hats_consistency_proof *proof) {
    hats_buffer_printf(out, "old %" PRIu64 "\n", old_size);
    for (size_t i = 0; i < proof->count; i++) {
        hats_base64_append(out, (hats_bytes){proof->hashes[i], HATS_HASH_SIZE});
        hats_buffer_append_byte(out, '\n');
    }
    hats_buffer_append_byte(out, '\n');
}
