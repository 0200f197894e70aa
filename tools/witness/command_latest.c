/* The program behind `hats witness latest`. */
#include "command.h"

#include "cli/dispatch.h"
#include "cli/output.h"
#include "tools/network/command_flags.h"

#include "base/escape.h"
#include "base/hex.h"
#include "base/take.h"
#include "canon/time.h"
#include "crypto/hash.h"
#include "note/checkpoint.h"
#include "note/signature.h"

#include <stdio.h>
#include <unistd.h>

static bool fetch(hats_http *http, const char *origin, hats_http_reply *reply,
                  hats_signed_note *note, hats_error *error) {
    uint8_t id[HATS_HASH_SIZE];
    char path[128];
    hats_sha256(origin, strlen(origin), id);
    (void)snprintf(path, sizeof path, "%s/checkpoint", hats_hex32(id).text);
    if (!hats_http_send(http, &(hats_http_request){.path = path}, reply, error)) {
        return false;
    }
    if (reply->status == 404) {
        return hats_fail(
            error,
            "it has no checkpoint for \"%s\"; check the origin, which \"hats trail info\" shows",
            origin);
    }
    if (reply->status != 200) {
        return hats_http_fail_status(reply, error);
    }
    hats_note_checkpoint checkpoint;
    if (!hats_note_checkpoint_read(reply->body, note, &checkpoint, error)) {
        return hats_fail(error, "its reply is not a checkpoint: \"%s\"",
                         hats_excerpt(reply->body).text);
    }
    return hats_bytes_is(checkpoint.origin, origin) ||
           hats_fail(error, "it sent a checkpoint of another log, \"%s\"",
                     hats_excerpt(checkpoint.origin).text);
}

static void print_note(hats_bytes note) {
    if (!isatty(STDOUT_FILENO)) {
        (void)fwrite(note.data, 1, note.size, stdout);
        return;
    }
    for (hats_bytes line; hats_take_until(&note, '\n', &line);) {
        hats_print_line("%.*s", (int)line.size, (const char *)line.data);
    }
}

/* `key` may be NULL. */
static int32_t show_latest(hats_http *http, const char *origin, const hats_note_key *key) {
    hats_http_reply reply;
    hats_signed_note note;
    hats_note_signature signature;
    hats_error error;
    if (!fetch(http, origin, &reply, &note, &error) ||
        (key != NULL && !hats_note_verify(&note, key, &signature, &error))) {
        hats_error_in_file(&error, hats_http_name(http));
        return hats_complain(&error);
    }
    if (key == NULL) {
        hats_note("no signature was checked; give --witness-key for that");
    } else if (signature.verdict != HATS_NOTE_VALID) {
        hats_note("%s: the checkpoint has no good cosignature by %s, so it is not shown",
                  hats_http_name(http), key->name);
        return 1;
    } else if (signature.time <= INT64_MAX / 1000) {
        hats_note("%s cosigned this at %s", key->name,
                  hats_time_format((int64_t)signature.time * 1000).text);
    }
    print_note(reply.body);
    return 0;
}

static int32_t latest_main(const hats_arguments *arguments) {
    const char *key_text = hats_flag_value(arguments, "witness-key");
    hats_note_key key;
    hats_error error;
    if (key_text != NULL &&
        !hats_note_key_parse(hats_bytes_of(key_text), HATS_NOTE_WITNESS_KEY, &key, &error)) {
        hats_error_in_file(&error, "--witness-key");
        return hats_complain(&error);
    }
    hats_buffer roots = {0};
    hats_http_options options;
    hats_http *http =
        hats_network_options(arguments, arguments->operands[0], &roots, &options, &error)
            ? hats_http_open(&options, &error)
            : NULL;
    const int32_t exit_code =
        http != NULL ? show_latest(http, arguments->operands[1], key_text != NULL ? &key : NULL)
                     : hats_complain(&error);
    hats_http_close(http);
    hats_buffer_free(&roots);
    return exit_code;
}

int main(int argc, char **argv) {
    hats_command latest = hats_witness_latest_command;
    latest.run = latest_main;
    const hats_command program = {
        .name = "hats witness",
        .summary = "The part of hats that asks a witness for a checkpoint",
        .subcommands = (const hats_command *const[]){&latest, NULL},
    };
    return hats_main(&program, argc, argv);
}
