/* The program behind `hats stamp`. */
#include "command.h"

#include "authority.h"

#include "cli/dispatch.h"
#include "cli/output.h"
#include "cli/output_file.h"
#include "tools/network/command_flags.h"

#include "base/file.h"
#include "base/pipe.h"
#include "canon/time.h"
#include "stamp/bundle.h"

/* A DER sequence that opens with the status "granted". */
static bool looks_like_a_stamp(hats_bytes start) {
    return start.size > 9 && memcmp(start.data, "\x30\x82", 2) == 0 && start.data[4] == 0x30 &&
           memcmp(start.data + 6, "\x02\x01", 2) == 0;
}

static const hats_output_kind stamp_kind = {"a time stamp", looks_like_a_stamp};

typedef struct {
    uint8_t digest[HATS_HASH_SIZE];
    const char *path; /* of the stamp */
    hats_buffer usual_path;
    hats_buffer pem;
    hats_stamp_authority *certificates; /* may be NULL */
    hats_buffer roots;
    hats_http *http;
} job;

static bool name_output(const hats_arguments *arguments, job *work, hats_error *error) {
    const char *bundle = arguments->operands[0];
    struct stat pipe;
    work->path = hats_flag_value(arguments, "output");
    if (work->path != NULL) {
        return true;
    }
    if (hats_find_pipe(bundle, &pipe)) {
        return hats_fail(error,
                         "the bundle comes from a pipe; say where its stamp goes with -o FILE");
    }
    hats_buffer_printf(&work->usual_path, "%s.tsr", bundle);
    work->path = hats_buffer_text(&work->usual_path);
    return !work->usual_path.failed || hats_out_of_memory(error);
}

static bool prepare(const hats_arguments *arguments, job *work, hats_error *error) {
    const char *certificates = hats_flag_value(arguments, "certificates");
    hats_http_options options;
    if (certificates != NULL &&
        (work->certificates = hats_authority_read(certificates, &work->pem, error)) == NULL) {
        return false;
    }
    return name_output(arguments, work, error) &&
           hats_network_options(arguments, hats_flag_value(arguments, "authority"), &work->roots,
                                &options, error) &&
           (work->http = hats_http_open(&options, error)) != NULL &&
           hats_bundle_file_seal_digest(arguments->operands[0], work->digest, error);
}

/* HATS_STAMP_INVALID unless the output file holds a stamp of this version already. */
static bool judge_earlier(const job *work, hats_stamp *stamp, hats_error *error) {
    const char *path = work->path;
    struct stat file;
    stamp->verdict = HATS_STAMP_INVALID;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size > HATS_STAMP_MAX_REPLY) {
        return true;
    }
    const hats_stamp_expectation expected = {
        .digest = {work->digest, HATS_HASH_SIZE},
        .authorities = &work->certificates,
        .authority_count = work->certificates != NULL ? 1 : 0,
    };
    hats_buffer earlier = {0};
    const bool ok = hats_file_read(path, HATS_STAMP_MAX_REPLY, &earlier, error) &&
                    hats_stamp_check(hats_buffer_bytes(&earlier), &expected, stamp, error);
    hats_buffer_free(&earlier);
    return ok;
}

static bool stamp_bundle(const hats_arguments *arguments, const job *work, hats_error *error) {
    const char *path = work->path;
    hats_bytes reply;
    hats_stamp stamp, earlier;
    if (!hats_authority_ask(work->http, work->certificates, work->digest, &reply, &stamp, error)) {
        hats_error_in_file(error, hats_http_name(work->http));
        return false;
    }
    if (!judge_earlier(work, &earlier, error)) {
        return false;
    }
    if (earlier.verdict != HATS_STAMP_INVALID && !hats_flag_given(arguments, "force")) {
        if (earlier.verdict == HATS_STAMP_UNTRUSTED && work->certificates != NULL) {
            return hats_fail(error,
                             "%s: is another authority's stamp of this bundle; name a second file "
                             "with -o, or replace it with --force",
                             path);
        }
        hats_note("kept %s, which is an earlier stamp of this bundle; --force replaces it", path);
        return true;
    }
    if (!hats_write_output_file(arguments, path, &stamp_kind, reply, error)) {
        return false;
    }
    if (work->certificates != NULL) {
        hats_note("wrote %s, dated %s", path, hats_time_format(stamp.stated_time).text);
    } else {
        hats_note("wrote %s; give --certificates to check who signed it", path);
    }
    return true;
}

static int32_t stamp_main(const hats_arguments *arguments) {
    job work = {0};
    hats_error error;
    const bool ok = prepare(arguments, &work, &error) && stamp_bundle(arguments, &work, &error);
    hats_http_close(work.http);
    hats_stamp_authority_free(work.certificates);
    hats_buffer_free(&work.usual_path);
    hats_buffer_free(&work.pem);
    hats_buffer_free(&work.roots);
    return ok ? 0 : hats_complain(&error);
}

int main(int argc, char **argv) {
    hats_command stamp = hats_command_stamp;
    stamp.run = stamp_main;
    const hats_command program = {
        .name = "hats",
        .summary = "The part of hats that asks an authority to date a bundle",
        .subcommands = (const hats_command *const[]){&stamp, NULL},
    };
    return hats_main(&program, argc, argv);
}
