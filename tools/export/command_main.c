/* hats export. */
#include "cli/output.h"
#include "cli/output_file.h"
#include "command_check.h"

#include "base/file.h"
#include "base/same_file.h"
#include "canon/time.h"
#include "tools/report/scope.h"
#include "zip/records.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

HATS_MODULE_EXPORT hats_command_main hats_export_main;

static bool starts_as_export(hats_bytes start) {
    hats_bytes header;
    return hats_take(&start, ZIP_LOCAL_SIZE, &header) &&
           hats_load_le(header.data, 4) == ZIP_LOCAL_MAGIC &&
           hats_bytes_start_with(start, HATS_EXPORT_DESCRIPTION);
}

static bool check_output(const hats_arguments *arguments, const char *path, hats_error *error) {
    static const hats_output_kind kind = {"an export", starts_as_export};
    struct stat file;
    if (strcmp(path, "-") == 0) {
        return hats_fail(error, "an export cannot go to standard output; give -o a file's name");
    }
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode)) {
        return true;
    }
    return hats_check_is_no_input(arguments, path, error) &&
           hats_check_is_of_kind(path, &kind, error);
}

static bool read_checkpoint(hats_export_job *job, const char *path, hats_error *error) {
    hats_export_checkpoint *given = &job->checkpoints[job->checkpoint_count++];
    hats_buffer file = {0};
    bool ok = hats_file_read(path, HATS_NOTE_MAX_SIZE, &file, error);
    const hats_bytes kept = {(const uint8_t *)hats_arena_copy(&job->arena, file.data, file.size),
                             file.size};
    hats_buffer_free(&file);
    given->path = path;
    ok = ok && (kept.data != NULL || hats_out_of_memory(error));
    if (ok && !hats_note_checkpoint_parse(kept, &given->stated, error)) {
        hats_error_in_file(error, path);
        return false;
    }
    return ok;
}

static bool read_checkpoints(hats_export_job *job, const hats_arguments *arguments,
                             hats_error *error) {
    job->checkpoints =
        hats_arena_array(&job->arena, arguments->flag_count, sizeof *job->checkpoints);
    bool ok = job->checkpoints != NULL || hats_out_of_memory(error);
    for (size_t i = 0; ok && i < arguments->flag_count; i++) {
        ok = strcmp(arguments->flags[i].name, "checkpoint") != 0 ||
             read_checkpoint(job, arguments->flags[i].value, error);
    }
    return ok;
}

static bool add_trail(hats_export_job *job, const char *path, size_t *capacity, hats_error *error) {
    struct stat directory = {0};
    const bool is_directory = stat(path, &directory) == 0 && S_ISDIR(directory.st_mode);
    for (size_t i = 0; i < job->trail_count; i++) {
        if (is_directory ? hats_is_same_file(&job->trails[i].directory, &directory)
                         : strcmp(job->trails[i].path, path) == 0) {
            return true;
        }
    }
    hats_export_trail *trails =
        hats_grow(job->trails, capacity, job->trail_count + 1, sizeof *trails);
    if (trails == NULL) {
        return hats_out_of_memory(error);
    }
    job->trails = trails;
    trails[job->trail_count] = (hats_export_trail){.path = path, .directory = directory};
    return hats_export_choose(job, &trails[job->trail_count++], error);
}

static bool choose_all(hats_export_job *job, const hats_arguments *arguments, hats_error *error) {
    size_t capacity = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < arguments->operand_count; i++) {
        const char *operand = arguments->operands[i];
        hats_names paths = {0};
        ok =
            hats_export_trails(operand, &job->zips, &job->arena, &paths, error) &&
            (paths.count > 0 ||
             hats_fail(error, "%s: there is no trail here; name a directory of segments", operand));
        for (size_t j = 0; ok && j < paths.count; j++) {
            ok = add_trail(job, paths.items[j], &capacity, error);
        }
    }
    for (size_t i = 0; ok && i < job->checkpoint_count; i++) {
        ok = job->checkpoints[i].has_trail ||
             hats_fail(error, "%s: this checkpoint is for none of these trails; leave it out",
                       job->checkpoints[i].path);
    }
    return ok;
}

/* It holds logs, which are seldom for every user of the machine to read. */
static bool write_file(hats_export_job *job, const char *path, hats_error *error) {
    hats_new_file file;
    bool ok = hats_new_file_open(&file, path, 0640, error);
    hats_zip_writer zip = {.fd = file.fd, .path = path};
    ok = ok && hats_export_write(job, &zip, error) &&
         hats_new_file_commit(&file, HATS_REPLACE_EXISTING, error);
    hats_zip_writer_free(&zip);
    hats_new_file_close(&file);
    return ok;
}

static void print_summary(const hats_export_job *job, const char *path) {
    hats_print_line("Wrote %s, from %s until %s", path, hats_time_format(job->scope.since).text,
                    hats_time_format(job->scope.until).text);
    hats_print_line("  Trails          %zu", job->trail_count);
    hats_print_line("  Segments        %" PRIu64, job->segments);
    hats_print_line("  Lines shown     %" PRIu64, job->lines_shown);
    hats_print_line("  Lines withheld  %" PRIu64, job->lines_withheld);
    (void)fflush(stdout);
}

int32_t hats_export_main(const hats_arguments *arguments) {
    const char *path = hats_flag_value(arguments, "output");
    hats_export_job job = {.zips = HATS_ZIP_CACHE_EMPTY};
    hats_session session = {0};
    hats_error error;
    bool ok = hats_session_open(&session, arguments, &error) &&
              hats_scope_of_request(&session.request, &job.arena, &job.scope, &error) &&
              check_output(arguments, path, &error) && read_checkpoints(&job, arguments, &error) &&
              choose_all(&job, arguments, &error) && write_file(&job, path, &error);
    if (ok) {
        print_summary(&job, path);
        ok = hats_export_check(&session, &job, path, &error);
    }
    for (size_t i = 0; i < job.trail_count; i++) {
        hats_buffer_free(&job.trails[i].signer_ids);
        hats_buffer_free(&job.trails[i].eraser_ids);
    }
    free(job.trails);
    hats_zip_cache_free(&job.zips);
    hats_arena_free(&job.arena);
    hats_session_close(&session);
    return ok ? 0 : hats_complain(&error);
}
