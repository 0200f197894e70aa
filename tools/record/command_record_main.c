#include "anchoring.h"
#include "base/escape.h"
#include "canon/duration.h"
#include "cli/output.h"
#include "command_trail_passphrase.h"
#include "follow/follow.h"

#include <openssl/crypto.h>

enum {
    SHORTEST_SEGMENT_MS = 1000,
    LONGEST_SEGMENT_MS = 24 * 3600 * 1000,
};

static bool flag_segment(const hats_arguments *arguments, int64_t *segment_ms, hats_error *error) {
    const char *text = hats_flag_value(arguments, "segment");
    if (text == NULL) {
        return true;
    }
    const hats_bytes given = hats_bytes_of(text);
    if (!hats_duration_parse(given, segment_ms)) {
        return hats_fail(error, "--segment: '%s' is not " HATS_DURATION_SPELLING,
                         hats_excerpt(given).text);
    }
    return (*segment_ms >= SHORTEST_SEGMENT_MS && *segment_ms <= LONGEST_SEGMENT_MS) ||
           hats_fail(error, "--segment: '%s' is not from 1s to 24h", hats_excerpt(given).text);
}

static void note(const char *text) {
    hats_note("%s", text);
}

static void note_for_writer(void *context, const char *text) {
    (void)context;
    note(text);
}

static bool record(const hats_arguments *arguments, hats_writer_options options,
                   hats_error *error) {
    const hats_follow_options what = {
        .trail = arguments->operands[0],
        .patterns = arguments->operands + 1,
        .pattern_count = arguments->operand_count - 1,
        .is_once = hats_flag_given(arguments, "once"),
        .note = note,
    };
    hats_follower *follower = hats_follower_new(&what, error);
    options.context = follower;
    hats_trail_writer *writer =
        follower != NULL ? hats_writer_open(what.trail, &options, error) : NULL;
    hats_anchoring *anchoring =
        writer != NULL
            ? hats_anchoring_start(what.trail, hats_directory(HATS_PRIVATE_DIRECTORY), note, error)
            : NULL;
    const bool ok = anchoring != NULL && hats_follower_run(follower, writer, error) &&
                    hats_writer_finish(writer, error);
    hats_writer_free(writer); /* first, so that a slow witness keeps no new recorder waiting */
    hats_anchoring_finish(anchoring);
    hats_follower_free(follower);
    return ok;
}

HATS_MODULE_EXPORT hats_command_main hats_record_main;

int32_t hats_record_main(const hats_arguments *arguments) {
    hats_error error;
    hats_writer_options options = {.watching = hats_follower_watching,
                                   .next_followed = hats_follower_next_followed,
                                   .note = note_for_writer};
    hats_secret_key *key = NULL;
    hats_passphrase passphrase = {0};
    bool ok = flag_segment(arguments, &options.segment_ms, &error);
    if (ok && hats_flag_given(arguments, "signing-key")) {
        key = hats_flag_signing_key(arguments, &error);
        ok = key != NULL;
    } else if (ok) {
        ok = hats_trail_passphrase(arguments, arguments->operands[0], &passphrase, &error);
    }
    options.key = key;
    options.passphrase = (hats_bytes){passphrase.bytes, passphrase.size};
    ok = ok && record(arguments, options, &error);
    hats_secret_key_free(key);
    OPENSSL_cleanse(&passphrase, sizeof passphrase);
    return ok ? 0 : hats_complain(&error);
}
