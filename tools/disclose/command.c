/* hats disclose: writes chosen lines of a sealed log as an excerpt. */
#include "cli/output.h"
#include "cli/pipes.h"
#include "cli/session.h"
#include "selection.h"

#include "base/file.h"
#include "base/same_file.h"
#include "bundle/intact.h"
#include "log/excerpt.h"
#include "log/reader.h"
#include "log/seed.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <openssl/crypto.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    WRITTEN_AT_ONCE = 64 * 1024
};

typedef struct {
    const hats_arguments *arguments;
    const char *bundle;
    const char *output; /* NULL for standard output */
    hats_selection shown;
    hats_selection withheld;
    hats_log_options options;
    hats_log_file log;
    hats_log_reader *reader;
    hats_log_seed seed;
    hats_excerpt_writer writer;
    hats_new_file file;
    int fd; /* of `file`, or a scratch file, so that a failure prints no part of an excerpt */
    bool is_past_sealed;
    bool is_renumbered;
    bool has_failed_itself; /* the error is not about the bundle */
    hats_error error;
} disclosure;

static bool is_chosen(disclosure *d, uint64_t line) {
    return (d->shown.count == 0 || hats_selection_has(&d->shown, line)) &&
           !hats_selection_has(&d->withheld, line);
}

static bool flush(disclosure *d, size_t least, hats_error *error) {
    hats_buffer *out = &d->writer.out;
    if (out->failed || out->size < least) {
        return !out->failed || hats_out_of_memory(error);
    }
    const bool ok = hats_fd_write(d->fd, d->output != NULL ? d->output : "a scratch file in TMPDIR",
                                  out->data, out->size, error);
    hats_buffer_truncate(out, 0);
    return ok;
}

static bool take_piece(void *context, const hats_log_entry *entry, hats_bytes piece,
                       hats_error *error) {
    disclosure *d = context;
    if (!d->is_past_sealed && is_chosen(d, entry->line)) {
        hats_excerpt_add_piece(&d->writer, entry->number, piece);
    }
    return flush(d, WRITTEN_AT_ONCE, error);
}

static bool load_seed(disclosure *d, const uint8_t *bundle_id, hats_error *error) {
    hats_buffer beside = {0};
    hats_buffer_printf(&beside, "%s" HATS_LOG_SEED_SUFFIX, d->bundle);
    const char *given = hats_flag_value(d->arguments, "salt-seed");
    const bool ok = (!beside.failed || hats_out_of_memory(error)) &&
                    hats_log_seed_load(given != NULL ? given : hats_buffer_text(&beside), bundle_id,
                                       &d->seed, error);
    hats_buffer_free(&beside);
    d->options.seed = d->writer.seed = d->seed.bytes;
    return ok;
}

static bool take_header(void *context, const hats_bundle_header *header, hats_error *error) {
    disclosure *d = context;
    const char *salted = hats_bundle_attribute(header, HATS_ATTRIBUTE_SALTED);
    hats_excerpt_begin(&d->writer, header->bundle_id);
    d->has_failed_itself = (salted != NULL && strcmp(salted, "true") == 0 &&
                            !load_seed(d, header->bundle_id, &d->error)) ||
                           (d->reader = hats_log_open(&d->options, &d->error)) == NULL;
    return !d->has_failed_itself || hats_fail(error, "stopped");
}

static bool copy_chosen(disclosure *d, hats_bytes digests, hats_error *error) {
    while (digests.size > 0) {
        hats_log_chunk chunk;
        if (!hats_log_read_against(d->reader, digests, &chunk, error)) {
            return false;
        }
        if (chunk.count == 0) {
            return hats_fail(error, "%s: it has fewer lines than %s seals; give the whole log",
                             d->log.name, d->bundle);
        }
        hats_bytes sealed;
        for (size_t i = 0; i < chunk.count && hats_take(&digests, HATS_HASH_SIZE, &sealed); i++) {
            const hats_log_entry *entry = &chunk.entries[i];
            if (!is_chosen(d, entry->line)) {
                continue;
            }
            if (memcmp(chunk.digests + i * HATS_HASH_SIZE, sealed.data, HATS_HASH_SIZE) != 0) {
                return hats_fail(error,
                                 "%s: line %" PRIu64 " is not what %s seals in its place; `hats "
                                 "verify --payloads` shows what differs",
                                 d->log.name, entry->line, d->bundle);
            }
            d->is_renumbered |= entry->line != entry->number + 1;
            hats_excerpt_add(&d->writer, entry);
        }
        if (!flush(d, WRITTEN_AT_ONCE, error)) {
            return false;
        }
    }
    return true;
}

static bool take_node(void *context, const hats_bundle_entry *node, const uint8_t *key_id,
                      hats_error *error) {
    (void)key_id;
    disclosure *d = context;
    const hats_bytes one = {node->body.payload_hash, HATS_HASH_SIZE};
    d->has_failed_itself =
        !copy_chosen(d, node->has[HATS_MEMBER_LINES] ? node->lines : one, &d->error);
    return !d->has_failed_itself || hats_fail(error, "stopped");
}

/* A number past the end is a slip, and one in --except would show the line that was meant. */
static bool check_rest(disclosure *d, hats_error *error) {
    d->is_past_sealed = true;
    uint64_t unsealed = 0;
    hats_log_chunk chunk;
    do {
        if (!hats_log_read(d->reader, SIZE_MAX, &chunk, error)) {
            return false;
        }
        for (size_t i = 0; i < chunk.count; i++, unsealed++) {
            if (chunk.entries[i].line <= d->shown.highest && is_chosen(d, chunk.entries[i].line)) {
                return hats_fail(error, "%s: line %" PRIu64 " is not sealed; run `hats append`",
                                 d->log.name, chunk.entries[i].line);
            }
        }
    } while (chunk.count > 0);
    const uint64_t lines = hats_log_totals_of(d->reader).lines;
    if (d->shown.highest > lines || d->withheld.highest > lines) {
        return hats_fail(error, "%s: it has no line %" PRIu64 ", only %" PRIu64, d->log.name,
                         d->shown.highest > lines ? d->shown.highest : d->withheld.highest, lines);
    }
    if (d->writer.count == 0) {
        return hats_fail(error, "%s: the choice leaves no sealed line to show", d->log.name);
    }
    const uint64_t sealed = hats_log_totals_of(d->reader).entries - unsealed;
    hats_note("the excerpt shows %" PRIu64 " of %" PRIu64 " sealed lines and withholds %" PRIu64,
              d->writer.count, sealed, sealed - d->writer.count);
    if (d->is_renumbered) {
        hats_note("empty lines are not sealed, so its line numbers do not count them");
    }
    if (d->writer.seed == NULL && sealed > d->writer.count) {
        hats_note("the bundle is not salted, so whoever has it can test guesses at withheld lines");
    }
    return true;
}

static bool deliver(disclosure *d, hats_error *error) {
    hats_excerpt_end(&d->writer);
    if (!flush(d, 0, error)) {
        return false;
    }
    if (d->output != NULL) {
        const bool force = hats_flag_given(d->arguments, "force");
        return hats_new_file_commit(&d->file, force ? HATS_REPLACE_EXISTING : HATS_KEEP_EXISTING,
                                    error);
    }
    uint8_t piece[WRITTEN_AT_ONCE];
    size_t got = sizeof piece;
    for (uint64_t offset = 0; got == sizeof piece; offset += got) {
        if (!hats_fd_read_at(d->fd, "a scratch file", offset, piece, sizeof piece, &got, error) ||
            !hats_fd_write(STDOUT_FILENO, "standard output", piece, got, error)) {
            return false;
        }
    }
    return true;
}

static bool read_flags(disclosure *d, hats_error *error) {
    for (size_t i = 0; i < d->arguments->flag_count; i++) {
        const hats_argument *flag = &d->arguments->flags[i];
        hats_selection *selection = strcmp(flag->name, "lines") == 0    ? &d->shown
                                    : strcmp(flag->name, "except") == 0 ? &d->withheld
                                                                        : NULL;
        if (selection != NULL && !hats_selection_add(selection, flag->value, error)) {
            return false;
        }
    }
    d->output = hats_flag_value(d->arguments, "output");
    d->output = d->output != NULL && strcmp(d->output, "-") == 0 ? NULL : d->output;
    return (d->shown.count + d->withheld.count > 0 ||
            hats_fail(error, "say which lines to show, with --lines or --except")) &&
           (!hats_paths_are_one_pipe(d->bundle, d->log.name) ||
            hats_fail(error, "the bundle and the log cannot both come from one pipe; name a file "
                             "for one of them")) &&
           hats_check_pipes_unshared(d->arguments, error) &&
           hats_flag_jobs(d->arguments, &d->options.jobs, error) &&
           hats_cpu_from_environment(&d->options.cpu, error);
}

/* A seed, a key or a bundle may have no other copy, so --force replaces nothing but an excerpt. */
static bool check_is_excerpt(const char *path, hats_error *error) {
    hats_log_file file = {open(path, O_RDONLY | O_CLOEXEC), path};
    if (file.fd < 0) {
        return hats_fail(error, "%s: cannot open: %s", path, strerror(errno));
    }
    uint8_t bundle_id[HATS_UUID_SIZE];
    hats_excerpt_reader *reader = hats_excerpt_open(hats_log_source(&file), bundle_id, error);
    const bool is_excerpt = reader != NULL;
    hats_excerpt_close(reader);
    (void)close(file.fd);
    return is_excerpt ||
           (!error->is_fault &&
            hats_fail(error,
                      "%s: it is not an excerpt, and --force replaces nothing else; choose "
                      "another name",
                      path));
}

static bool check_output(const disclosure *d, int bundle_fd, hats_error *error) {
    struct stat existing;
    if (lstat(d->output, &existing) != 0) {
        return true;
    }
    if (!S_ISREG(existing.st_mode)) {
        return hats_fail(error,
                         "%s: it is not a regular file; name one, or leave out -o to write "
                         "to standard output",
                         d->output);
    }
    if (hats_fd_is_file(d->log.fd, &existing) || hats_fd_is_file(bundle_fd, &existing)) {
        return hats_fail(error, "%s: it is the log or the bundle; choose another", d->output);
    }
    if (!hats_flag_given(d->arguments, "force")) {
        return hats_fail(error, "%s: it already exists; --force replaces it", d->output);
    }
    return existing.st_size == 0 || check_is_excerpt(d->output, error);
}

static bool open_files(disclosure *d, int bundle_fd, hats_error *error) {
    const bool is_piped = strcmp(d->log.name, "-") == 0;
    d->log.fd = is_piped ? dup(STDIN_FILENO) : open(d->log.name, O_RDONLY | O_CLOEXEC);
    if (d->log.fd < 0) {
        return hats_fail(error, "%s: %s", d->log.name, strerror(errno));
    }
    if (d->output == NULL) {
        return hats_scratch_open(&d->fd, error);
    }
    const bool ok =
        check_output(d, bundle_fd, error) && hats_new_file_open(&d->file, d->output, 0666, error);
    d->fd = ok ? d->file.fd : -1;
    return ok;
}

static bool disclose(disclosure *d, int bundle_fd, hats_error *error) {
    const hats_intact_request request = {.purpose = HATS_INTACT_AS_RECORD,
                                         .consequence = "no excerpt of it would verify",
                                         .header = take_header,
                                         .node = take_node,
                                         .context = d};
    hats_intact_result result;
    if (!open_files(d, bundle_fd, error)) {
        return false;
    }
    if (!hats_bundle_check_file_intact(bundle_fd, d->bundle, d->options.cpu, &request, &result,
                                       error)) {
        if (d->has_failed_itself) {
            *error = d->error;
        }
        return false;
    }
    return check_rest(d, error) && deliver(d, error);
}

static int32_t run(const hats_arguments *arguments) {
    disclosure d = {.arguments = arguments,
                    .bundle = arguments->operands[0],
                    .log = {-1, arguments->operands[1]},
                    .fd = -1};
    d.options = (hats_log_options){.source = hats_log_source(&d.log),
                                   .name = d.log.name,
                                   .long_entry = take_piece,
                                   .context = &d};
    hats_error error;
    hats_input *bundle = NULL;
    const bool ok = read_flags(&d, &error) &&
                    (bundle = hats_open_operand(arguments, d.bundle, &error)) != NULL &&
                    disclose(&d, hats_input_fd(bundle), &error);
    if (d.output == NULL && d.fd >= 0) {
        (void)close(d.fd);
    }
    if (d.log.fd >= 0) {
        (void)close(d.log.fd);
    }
    OPENSSL_cleanse(&d.seed, sizeof d.seed);
    hats_new_file_close(&d.file);
    hats_input_close(bundle);
    hats_log_close(d.reader);
    hats_buffer_free(&d.writer.out);
    free(d.shown.ranges);
    free(d.withheld.ranges);
    return ok ? 0 : hats_complain(&error);
}

const hats_command hats_command_disclose = {
    .name = "disclose",
    .summary = "Write some lines of a sealed log as an excerpt that can be verified",
    .operands = "BUNDLE LOG",
    .min_operands = 2,
    .max_operands = 2,
    .description = "Whoever has the bundle can prove the excerpt's lines and their positions with "
                   "`hats verify --excerpt`, and count the lines that were withheld.\n\n"
                   "An excerpt of a salted bundle carries the salts of its own lines, and never "
                   "the seed.",
    .flags =
        (const hats_flag[]){
            {.name = "lines",
             .value_name = "LIST",
             .help = "show these lines, such as 10-20,77,100-",
             .traits = HATS_FLAG_REPEATS},
            {.name = "except",
             .value_name = "LIST",
             .help = "withhold these lines",
             .traits = HATS_FLAG_REPEATS},
            {.name = "output",
             .value_name = "FILE",
             .help = "write here, and not to standard output",
             .letter = 'o'},
            {.name = "force", .help = "replace an existing excerpt"},
            {.name = "salt-seed",
             .value_name = "FILE",
             .help = "the seed (default BUNDLE.seed)",
             .traits = HATS_FLAG_INPUT_FILE},
            {.name = "jobs", .value_name = "N", .help = "threads to use", .letter = 'j'},
            {.more = hats_input_flags},
            {0},
        },
    .examples =
        (const char *const[]){
            "hats disclose app.log.hats.json app.log --lines 10-20,77 -o excerpt.json",
            "hats disclose app.log.hats.json app.log --except 3 > redacted.json", NULL},
    .run = run,
};
