#include "anchoring.h"
#include "base/escape.h"
#include "canon/duration.h"
#include "cli/output.h"
#include "command_trail_passphrase.h"
#include "follow/follow.h"
#include "writer/home.h"

#include <openssl/crypto.h>
#include <sys/stat.h>
#include <unistd.h>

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

/* A key that another user owns can reach us only through its group. */
static void warn_if_readable(const char *path) {
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        (status.st_mode & (status.st_uid == geteuid() ? S_IRGRP | S_IROTH : S_IROTH)) != 0) {
        hats_note("%s: other users can read this secret key; stop that with chmod go-r", path);
    }
}

static void warn_of_readable_keys(const hats_arguments *arguments) {
    const char *trail = arguments->operands[0];
    const char *given = hats_flag_value(arguments, "signing-key");
    hats_trail_identity identity;
    hats_error ignored; /* the writer has just read it */
    if (given != NULL) {
        warn_if_readable(given);
    } else if (hats_trail_identity_read(trail, &identity, &ignored)) {
        warn_if_readable(hats_key_path(trail, &identity).text);
    }
    warn_if_readable(hats_home_file(trail, HATS_HOME_LOG_KEY).text);
}

static bool record(const hats_arguments *arguments, hats_writer_options options, size_t *unreadable,
                   hats_error *error) {
    const hats_follow_options what = {
        .trail = arguments->operands[0],
        .patterns = arguments->operands + 1,
        .pattern_count = arguments->operand_count - 1,
        .passphrase_file = hats_flag_value(arguments, "passphrase-file"),
        .is_once = hats_flag_given(arguments, "once"),
        .note = note,
    };
    hats_follower *follower = hats_follower_new(&what, error);
    options.context = follower;
    hats_trail_writer *writer =
        follower != NULL ? hats_writer_open(what.trail, &options, error) : NULL;
    if (writer != NULL) {
        warn_of_readable_keys(arguments);
    }
    hats_anchoring *anchoring =
        writer != NULL
            ? hats_anchoring_start(what.trail, hats_directory(HATS_PRIVATE_DIRECTORY), note, error)
            : NULL;
    const bool ok = anchoring != NULL && hats_follower_run(follower, writer, error) &&
                    hats_writer_finish(writer, error);
    *unreadable = ok && what.is_once ? hats_follower_unreadable_count(follower) : 0;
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
    size_t unreadable = 0;
    ok = ok && record(arguments, options, &unreadable, &error);
    hats_secret_key_free(key);
    OPENSSL_cleanse(&passphrase, sizeof passphrase);
    if (unreadable > 0) {
        hats_note("%zu %s could not be read; the rest is recorded and sealed", unreadable,
                  unreadable == 1 ? "path" : "paths");
        return 1;
    }
    return ok ? 0 : hats_complain(&error);
}
