#include "submission.h"

#include "base/escape.h"
#include "base/take.h"
#include "note/request.h"
#include "note/signature.h"

static bool make_request(const hats_anchored_trail *trail, const hats_range *old,
                         const hats_range *added, hats_submission *submission, hats_error *error) {
    hats_buffer *out = &submission->request;
    hats_consistency_proof proof;
    hats_consistency_prove(old, added, &proof);
    hats_note_request_append_start(out, old->end, &proof);

    submission->tree = *old;
    hats_range_join(&submission->tree, added);
    hats_note_checkpoint checkpoint = {.origin = hats_bytes_of(trail->log_key.name),
                                       .size = added->end};
    hats_range_root(&submission->tree, checkpoint.root);
    const size_t start = out->size;
    if (!hats_note_checkpoint_sign(out, &checkpoint, &trail->log_key, &trail->log_secret, error)) {
        return false;
    }
    return hats_note_split((hats_bytes){out->data + start, out->size - start}, &submission->note,
                           error);
}

static bool read_cosignature(const hats_anchor_peer *peer, hats_bytes body,
                             hats_submission *submission, hats_error *error) {
    if (!hats_note_check_lines(body, error)) {
        return hats_fail(error, "its reply is not a cosignature: \"%s\"", hats_excerpt(body).text);
    }
    hats_note_signature signature;
    if (!hats_note_verify(&(hats_signed_note){submission->note.text, body}, &peer->key, &signature,
                          error)) {
        return false;
    }
    if (signature.verdict == HATS_NOTE_UNSIGNED) {
        return hats_fail(
            error, "it did not cosign with the key of %s that was given; check that verifier key",
            peer->key.name);
    }
    submission->verdict = HATS_WITNESS_COSIGNED;
    submission->line = signature.line;
    submission->time = signature.time;
    return signature.verdict == HATS_NOTE_VALID ||
           hats_fail(error, "its cosignature does not hold");
}

static bool read_size(const hats_http_reply *reply, uint64_t *size) {
    hats_bytes rest = reply->body, digits;
    return hats_bytes_is_any_case(reply->content_type, HATS_NOTE_SIZE_TYPE) &&
           hats_take_until(&rest, '\n', &digits) && rest.size == 0 &&
           hats_note_number_parse(digits, size);
}

static bool fail_unregistered(const hats_anchor_peer *peer, uint32_t status, hats_error *error) {
    hats_buffer key = {0};
    hats_note_key_append(&key, &peer->trail->log_key);
    (void)hats_fail(error,
                    "it does not serve this trail (HTTP status %u); check the address. Unless the "
                    "trail was retired there, on the witness run: hats witness add DIR %s",
                    status, hats_buffer_text(&key));
    hats_buffer_free(&key);
    return false;
}

bool hats_submit(const hats_anchor_peer *peer, const hats_range *old, const hats_range *added,
                 hats_submission *submission, hats_error *error) {
    hats_http_reply reply;
    if (!make_request(peer->trail, old, added, submission, error) ||
        !hats_http_send(peer->http,
                        &(hats_http_request){"add-checkpoint", "text/plain; charset=utf-8",
                                             hats_buffer_bytes(&submission->request)},
                        &reply, error)) {
        return false;
    }
    if (reply.status == 200) {
        submission->held_size = added->end;
        return read_cosignature(peer, reply.body, submission, error);
    }
    if (reply.status == 403 || reply.status == 404) {
        return fail_unregistered(peer, reply.status, error);
    }
    submission->held_size = old->end;
    const bool is_refused =
        reply.status == 422 || (reply.status == 409 && read_size(&reply, &submission->held_size));
    const bool is_same_size = submission->held_size == old->end;
    submission->verdict =
        is_same_size ? HATS_WITNESS_HOLDS_ANOTHER_TREE : HATS_WITNESS_HOLDS_ANOTHER_SIZE;
    /* No tree can contradict the empty one. */
    return (is_refused && !(is_same_size && old->end == 0)) || hats_http_fail_status(&reply, error);
}
