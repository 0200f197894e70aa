/* seal and append: from flags to the producer library, and from its summary to words. */
#include "cli/output.h"
#include "cli/pipes.h"
#include "cli/progress.h"
#include "command_recover.h"
#include "command_signing_key.h"

#include "base/arena.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/same_file.h"
#include "keys/keys.h"
#include "log/seed.h"
#include "tools/seal/producer/output.h"

#include <hats/producer.h>

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

HATS_MODULE_EXPORT hats_command_main hats_seal_main;
HATS_MODULE_EXPORT hats_command_main hats_append_main;

typedef struct {
    const hats_arguments *arguments;
    hats_arena arena;
    hats_producer_options options;
    hats_progress progress;
    const char *bundle;
    const char *log_name;
    int log_fd;
} sealing;

static void show_note(void *progress, const char *text) {
    hats_progress_clear(progress);
    hats_note("%s", text);
}

static const char *with_suffix(sealing *job, const char *path, const char *suffix) {
    const size_t length = strlen(path);
    char *joined = hats_arena_alloc(&job->arena, length + strlen(suffix) + 1);
    if (joined != NULL) {
        memcpy(joined, path, length + 1);
        memcpy(joined + length, suffix, strlen(suffix) + 1);
    }
    return joined;
}

static bool open_log(sealing *job, const char *path, hats_error *error) {
    const bool is_input = strcmp(path, "-") == 0;
    job->log_name = is_input ? "standard input" : path;
    job->log_fd = is_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                           : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (job->log_fd < 0) {
        return hats_fail(error, "%s: cannot open: %s", job->log_name, strerror(errno));
    }
    return !isatty(job->log_fd) ||
           hats_fail(error, "%s is a terminal; name a log, or pipe one in", job->log_name);
}

/* --force is for an older bundle, and never for what this very command reads. */
static bool check_is_no_input(const sealing *job, const char *output, hats_error *error) {
    struct stat log;
    if (fstat(job->log_fd, &log) == 0 && hats_path_is_file(output, &log)) {
        return hats_fail(error, "%s: this is the log itself, which is never written to", output);
    }
    static const char *const inputs[] = {"signing-key", "passphrase-file"};
    for (size_t i = 0; i < HATS_COUNT(inputs); i++) {
        const char *path = hats_flag_value(job->arguments, inputs[i]);
        if (path != NULL && hats_paths_are_one_file(output, path)) {
            return hats_fail(error, "%s: this is the file given as --%s, which is never written to",
                             output, inputs[i]);
        }
    }
    return true;
}

/* The user did not choose this name, so say what else to do. */
static bool check_default_output(const sealing *job, hats_error *error) {
    if (!hats_flag_given(job->arguments, "force") && access(job->bundle, F_OK) == 0) {
        return hats_fail(error,
                         "%s: already exists; `hats append` seals what the log has gained. To "
                         "start again, give --force to replace it, or -o BUNDLE",
                         job->bundle);
    }
    hats_buffer directory = {0};
    hats_path_append_directory(&directory, job->bundle);
    hats_buffer_append_text(&directory, ".");
    const bool ok = (!directory.failed || hats_out_of_memory(error)) &&
                    (access(hats_buffer_text(&directory), W_OK) == 0 ||
                     hats_fail(error, "%s: cannot create: %s; give -o BUNDLE to write elsewhere",
                               job->bundle, strerror(errno)));
    hats_buffer_free(&directory);
    return ok;
}

static bool choose_output(sealing *job, const char *log_path, hats_error *error) {
    job->bundle = hats_flag_value(job->arguments, "output");
    if (job->bundle != NULL) {
        return strcmp(job->bundle, "-") != 0 ||
               hats_fail(error, "a bundle is written whole or not at all, so -o needs a file");
    }
    struct stat log;
    const hats_bytes path = hats_bytes_of(log_path);
    if (hats_bytes_is(path, "-") || hats_bytes_is(path, "/dev/stdin") ||
        hats_bytes_start_with(path, "/dev/fd/") || hats_bytes_start_with(path, "/proc/") ||
        (fstat(job->log_fd, &log) == 0 && S_ISCHR(log.st_mode))) {
        return hats_fail(error, "a piped log has no name to give its bundle; add -o BUNDLE");
    }
    job->bundle = with_suffix(job, log_path, HATS_BUNDLE_SUFFIX);
    return job->bundle != NULL ? check_default_output(job, error) : hats_out_of_memory(error);
}

static bool take_attributes(sealing *job, hats_error *error) {
    const hats_arguments *arguments = job->arguments;
    hats_producer_attribute *attributes =
        hats_arena_array(&job->arena, arguments->flag_count, sizeof *attributes);
    if (attributes == NULL) {
        return hats_out_of_memory(error);
    }
    job->options.attributes = attributes;
    for (size_t i = 0; i < arguments->flag_count; i++) {
        if (strcmp(arguments->flags[i].name, "attribute") != 0) {
            continue;
        }
        const char *given = arguments->flags[i].value;
        const char *equals = strchr(given, '=');
        if (equals == NULL) {
            return hats_fail(error, "--attribute needs NAME=VALUE, and \"%s\" has no =",
                             hats_excerpt(hats_bytes_of(given)).text);
        }
        const char *name = hats_arena_copy(&job->arena, given, (size_t)(equals - given));
        if (name == NULL) {
            return hats_out_of_memory(error);
        }
        attributes[job->options.attribute_count++] = (hats_producer_attribute){name, equals + 1};
    }
    return true;
}

static bool prepare_seal(sealing *job, hats_error *error) {
    const hats_arguments *arguments = job->arguments;
    hats_producer_options *options = &job->options;
    const bool is_salted = hats_flag_given(arguments, "salted");
    options->flags = (hats_flag_given(arguments, "force") ? HATS_PRODUCER_REPLACE : 0U) |
                     (hats_flag_given(arguments, "per-line") ? HATS_PRODUCER_PER_LINE : 0U) |
                     (is_salted ? HATS_PRODUCER_SALTED : 0U);
    options->tenant = hats_flag_value(arguments, "tenant");
    options->session = hats_flag_value(arguments, "session");
    options->after = hats_flag_value(arguments, "after");
    options->action_field = hats_flag_value(arguments, "action-field");
    options->time_field = hats_flag_value(arguments, "time-field");
    options->assumed_zone = hats_flag_value(arguments, "assume-zone");
    if (!take_attributes(job, error) || !open_log(job, arguments->operands[0], error) ||
        !choose_output(job, arguments->operands[0], error) ||
        !check_is_no_input(job, job->bundle, error)) {
        return false;
    }
    if (!is_salted) {
        return true;
    }
    options->seed_path = with_suffix(job, job->bundle, HATS_LOG_SEED_SUFFIX);
    return options->seed_path != NULL ? check_is_no_input(job, options->seed_path, error)
                                      : hats_out_of_memory(error);
}

static bool prepare_append(sealing *job, hats_error *error) {
    const hats_arguments *arguments = job->arguments;
    job->options.flags = HATS_PRODUCER_APPEND;
    job->options.previous_key = hats_flag_value(arguments, "previous-key");
    job->options.seed_path = hats_flag_value(arguments, "salt-seed");
    job->bundle = arguments->operands[0];
    return open_log(job, arguments->operands[1], error) &&
           check_is_no_input(job, job->bundle, error);
}

static bool take_shared_flags(sealing *job, hats_error *error) {
    hats_producer_options *options = &job->options;
    options->flags |= hats_flag_given(job->arguments, "at") ? HATS_PRODUCER_FIXED_TIME : 0U;
    return hats_flag_time(job->arguments, "at", &options->time, error) &&
           hats_flag_jobs(job->arguments, &options->jobs, error);
}

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static void report(const sealing *job, const hats_producer_summary *summary) {
    const uint32_t flags = job->options.flags;
    if (summary->unfinished_line != 0) {
        hats_note("%s: the last line, %" PRIu64 ", has no line end and may be half written, so it "
                  "was left for the next `hats append`; if the log is finished, give --final",
                  job->log_name, summary->unfinished_line);
    }
    if ((flags & HATS_PRODUCER_APPEND) == 0) {
        hats_print_line("Sealed %" PRIu64 " line%s of %s", summary->entries,
                        plural(summary->entries), job->log_name);
    } else if (summary->entries_added > 0) {
        hats_print_line("Sealed %" PRIu64 " new line%s of %s, %" PRIu64 " in all",
                        summary->entries_added, plural(summary->entries_added), job->log_name,
                        summary->entries);
    } else {
        hats_print_line("Nothing new in %s after %" PRIu64 " sealed line%s; the bundle %s",
                        job->log_name, summary->entries, plural(summary->entries),
                        summary->is_written ? "is now sealed by the new key" : "is unchanged");
    }
    hats_print_line("Bundle        %s (%" PRIu64 " node%s)", job->bundle, summary->nodes,
                    plural(summary->nodes));
    if ((flags & HATS_PRODUCER_SALTED) != 0) {
        hats_print_line("Seed          %s (keep it private, and do not lose it)",
                        job->options.seed_path);
    }
    hats_print_line("Content hash  %s", summary->content_hash);
}

static int32_t produce(sealing *job) {
    job->progress = hats_progress_start("Sealing");
    job->options.note = show_note;
    job->options.progress = hats_progress_update;
    job->options.context = &job->progress;
    hats_producer_error error;
    hats_producer_summary summary = {.size = sizeof summary};
    hats_producer *producer = hats_producer_open(job->bundle, &job->options, &error);
    const bool ok = producer != NULL &&
                    hats_producer_add_log(producer, job->log_fd, job->log_name,
                                          hats_flag_given(job->arguments, "final"), &error) &&
                    hats_producer_seal(producer, &summary, &error);
    hats_producer_close(producer);
    hats_progress_clear(&job->progress);
    if (!ok) {
        hats_note("%s", error.message);
        return error.kind;
    }
    report(job, &summary);
    return 0;
}

static int32_t run(const hats_arguments *arguments, bool (*prepare)(sealing *, hats_error *)) {
    (void)signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then an error like a full disk */
    sealing job = {.arguments = arguments, .options = {.size = sizeof job.options}, .log_fd = -1};
    hats_error error;
    hats_secret_key *key =
        hats_check_pipes_unshared(arguments, &error) && prepare(&job, &error) &&
                take_shared_flags(&job, &error) &&
                hats_recover_key_pair(hats_flag_value(arguments, "signing-key"), &error)
            ? hats_flag_signing_key(arguments, &error)
            : NULL;
    job.options.key = key;
    const int32_t exit_code = key != NULL ? produce(&job) : hats_complain(&error);
    hats_secret_key_free(key);
    if (job.log_fd >= 0) {
        (void)close(job.log_fd);
    }
    hats_arena_free(&job.arena);
    return exit_code;
}

int32_t hats_seal_main(const hats_arguments *arguments) {
    return run(arguments, prepare_seal);
}

int32_t hats_append_main(const hats_arguments *arguments) {
    return run(arguments, prepare_append);
}
