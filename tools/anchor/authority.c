#include "authority.h"

#include "base/file.h"

bool hats_authority_ask(hats_http *http, hats_stamp_authority *certificates,
                        const uint8_t digest[HATS_HASH_SIZE], hats_bytes *reply, hats_stamp *stamp,
                        hats_error *error) {
    hats_stamp_nonce nonce;
    hats_buffer request = {0};
    hats_http_reply answer;
    const bool is_answered =
        hats_stamp_request(digest, &nonce, &request, error) &&
        hats_http_send(
            http, &(hats_http_request){NULL, HATS_STAMP_REQUEST_TYPE, hats_buffer_bytes(&request)},
            &answer, error);
    hats_buffer_free(&request);
    if (!is_answered) {
        return false;
    }
    if (answer.status != 200) {
        return hats_http_fail_status(&answer, error);
    }
    const hats_stamp_expectation expected = {
        .digest = {digest, HATS_HASH_SIZE},
        .nonce = &nonce,
        .authorities = &certificates,
        .authority_count = certificates != NULL ? 1 : 0,
    };
    *reply = answer.body;
    if (!hats_stamp_check(answer.body, &expected, stamp, error)) {
        return false;
    }
    if (stamp->verdict == HATS_STAMP_INVALID) {
        return hats_fail(error, "its reply is not the time stamp that was asked for: %s",
                         stamp->why);
    }
    return stamp->verdict == HATS_STAMP_VALID || certificates == NULL ||
           hats_fail(error, "the given certificates do not back its time stamp: %s", stamp->why);
}

hats_stamp_authority *hats_authority_read(const char *path, hats_buffer *pem, hats_error *error) {
    if (!hats_file_read(path, HATS_STAMP_MAX_PEM, pem, error)) {
        return NULL;
    }
    hats_stamp_authority *certificates = hats_stamp_authority_parse(hats_buffer_bytes(pem), error);
    if (certificates == NULL) {
        hats_error_in_file(error, path);
    }
    return certificates;
}
