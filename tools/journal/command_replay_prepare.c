/* hats journal replay: restores the pipeline and the options of a recorded run. */
#include "cli/session.h"
#include "command_replay.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

const char *hats_replay_text(replay *work, hats_bytes text, hats_error *error) {
    const char *copy = hats_arena_copy(&work->mirror.arena, text.data, text.size);
    return copy != NULL || hats_out_of_memory(error) ? copy : NULL;
}

/* `contents` points into `envelope`. */
static bool read_kept(replay *work, const hats_run_file *file, hats_buffer *envelope,
                      hats_bytes *contents, hats_error *error) {
    hats_journal_entry kept;
    if (!hats_journal_get_entry(work->journal, (uint64_t)file->entry, envelope, &kept, error)) {
        return false;
    }
    if (kept.kind != HATS_ENTRY_FILE || !hats_bytes_equal(kept.as.file.sha256, file->sha256)) {
        return hats_fail(error, "entry %" PRId64 " does not keep the file that the run names",
                         file->entry);
    }
    *contents = kept.as.file.contents;
    return true;
}

/* NULL on failure. */
static const char *restore(replay *work, const hats_run_file *file, const char *path,
                           hats_error *error) {
    hats_buffer envelope = {0};
    hats_bytes contents;
    const char *place = read_kept(work, file, &envelope, &contents, error)
                            ? hats_mirror_write(&work->mirror, path, contents, error)
                            : NULL;
    hats_buffer_free(&envelope);
    return place;
}

/* ---- The pipeline ---- */

static bool is_named_by(const hats_run_file *file, const hats_run_option *option) {
    return hats_bytes_equal(file->parameter, option->name) &&
           hats_bytes_equal(file->path, option->value);
}

static bool is_named_by_pipeline(const hats_run_details *run, const hats_run_file *file) {
    hats_shape_list options = run->options;
    bool is_option = false;
    for (hats_run_option option; hats_shape_next(&options, &hats_run_option_item, &option);) {
        is_option = is_option || is_named_by(file, &option);
    }
    return file->stage.data != NULL && !is_option;
}

/* A missing file is no error yet: a vendor's stage may be installed elsewhere by now. */
static bool link_to(replay *work, const char *path, hats_error *error) {
    if (work->missing == NULL && access(path, F_OK) != 0) {
        work->missing = path;
    }
    return hats_mirror_link(&work->mirror, path, error);
}

bool hats_replay_fail(const replay *work, const hats_problem *problem, hats_error *error) {
    if (work->missing == NULL || strstr(problem->message, work->mirror.root) == NULL) {
        return hats_error_of_problem(error, problem);
    }
    return hats_fail(error,
                     "the run read %s, which the journal knows by hash alone and which is no "
                     "longer there; put it back",
                     work->missing);
}

/* Lays out the files that the pipeline names: those that were kept, or links to the others. */
static bool lay_out(replay *work, bool kept_ones, size_t *count, hats_error *error) {
    const hats_run_details *run = &work->entry.as.run;
    hats_shape_list files = run->files;
    for (hats_run_file file; hats_shape_next(&files, &hats_run_file_item, &file);) {
        if (!is_named_by_pipeline(run, &file) || (file.entry != HATS_NO_COUNT) != kept_ones) {
            continue;
        }
        const char *path = hats_replay_text(work, file.path, error);
        if (path == NULL ||
            !(kept_ones ? restore(work, &file, path, error) != NULL : link_to(work, path, error))) {
            return false;
        }
        ++*count;
    }
    return true;
}

/* Only the binaries that the entry names are excused: a stolen key could sign others by the name.
 */
static bool load_text(replay *work, const char *path, hats_bytes text, hats_error *error) {
    const bool allows_revoked = hats_flag_given(work->arguments, "allow-revoked");
    hats_shape_list stages = work->entry.as.run.stages;
    hats_buffer hashes = {0};
    for (hats_run_stage stage;
         allows_revoked && hats_shape_next(&stages, &hats_run_stage_item, &stage);) {
        hats_buffer_append(&hashes, stage.sha256.data, stage.sha256.size);
    }
    hats_problem problem = {HATS_EXIT_FAULT, "out of memory"};
    if (!hashes.failed) {
        work->pipeline = hats_pipeline_load_with_revoked(path, text.data, text.size, hashes.data,
                                                         hashes.size / HATS_HASH_SIZE, &problem);
    }
    hats_buffer_free(&hashes);
    if (work->pipeline == NULL && !allows_revoked &&
        strstr(problem.message, " is revoked in ") != NULL) {
        return hats_fail(error, "%s; to repeat the run with it all the same, give --allow-revoked",
                         problem.message);
    }
    return work->pipeline != NULL || hats_replay_fail(work, &problem, error);
}

static bool load_pipeline(replay *work, hats_error *error) {
    hats_shape_list files = work->entry.as.run.files;
    hats_run_file file;
    if (!hats_shape_next(&files, &hats_run_file_item, &file) || file.entry == HATS_NO_COUNT) {
        return hats_fail(error, "the run names no pipeline file");
    }
    size_t count = 0;
    const char *path =
        file.path.data != NULL ? hats_replay_text(work, file.path, error) : "the pipeline";
    if (path == NULL || !lay_out(work, true, &count, error) ||
        (count > 0 && (!lay_out(work, false, &count, error) ||
                       (path = hats_mirror_place(&work->mirror, path, error)) == NULL))) {
        return false;
    }
    work->request.settings_root = count > 0 ? work->mirror.root : NULL;
    hats_buffer envelope = {0};
    hats_bytes text;
    const bool ok =
        read_kept(work, &file, &envelope, &text, error) && load_text(work, path, text, error);
    hats_buffer_free(&envelope);
    return ok;
}

/* ---- The options ---- */

static bool is_stage_flag(const hats_argument *flag) {
    return strcmp(flag->name, "jobs") != 0 && strcmp(flag->name, "format") != 0 &&
           strcmp(flag->name, "max-unpacked") != 0 && strcmp(flag->name, "allow-revoked") != 0;
}

/* The value of the next flag of that name that has not been used yet, or NULL. */
static const char *take_flag(const hats_arguments *arguments, const char *name, bool *is_used) {
    for (size_t i = 0; i < arguments->flag_count; i++) {
        if (!is_used[i] && strcmp(arguments->flags[i].name, name) == 0 &&
            is_stage_flag(&arguments->flags[i])) {
            is_used[i] = true;
            return arguments->flags[i].value;
        }
    }
    return NULL;
}

/* Whether an option's file named others, as a trust file names certificates. They are laid out
 * under their old paths, so it must be too. */
static bool names_other_files(const hats_run_details *run, const hats_run_option *option) {
    hats_shape_list files = run->files;
    for (hats_run_file file; hats_shape_next(&files, &hats_run_file_item, &file);) {
        if (hats_bytes_equal(file.parameter, option->name) && is_named_by_pipeline(run, &file)) {
            return true;
        }
    }
    return false;
}

/* NULL on failure. */
static const char *restore_option(replay *work, const hats_run_option *option,
                                  const hats_run_file *file, hats_error *error) {
    char name[48];
    snprintf(name, sizeof name, "kept-in-entry-%" PRId64, file->entry);
    const char *path = names_other_files(&work->entry.as.run, option)
                           ? hats_replay_text(work, file->path, error)
                           : name;
    return path != NULL ? restore(work, file, path, error) : NULL;
}

/* A flag given again stands for the next file that the journal does not keep. */
static bool find_value(replay *work, const hats_run_option *option, bool *is_used,
                       hats_argument *argument, hats_error *error) {
    hats_shape_list files = work->entry.as.run.files;
    bool is_file = false;
    for (hats_run_file file; hats_shape_next(&files, &hats_run_file_item, &file);) {
        if (is_named_by(&file, option) && file.entry != HATS_NO_COUNT) {
            argument->value = restore_option(work, option, &file, error);
            return argument->value != NULL;
        }
        is_file = is_file || is_named_by(&file, option);
    }
    argument->value = take_flag(work->arguments, argument->name, is_used);
    if (argument->value != NULL) {
        return true;
    }
    argument->value = hats_replay_text(work, option->value, error);
    return argument->value != NULL &&
           (!is_file || access(argument->value, F_OK) == 0 ||
            hats_fail(error,
                      "the run had --%s %s, which the journal knows by hash alone and which "
                      "is no longer there; give --%s again",
                      argument->name, argument->value, argument->name));
}

/* A shipped stage that has the option ID-version can still find what its earlier versions found. */
static bool ask_for_recorded_versions(replay *work, hats_error *error) {
    hats_shape_list stages = work->entry.as.run.stages;
    for (hats_run_stage stage; hats_shape_next(&stages, &hats_run_stage_item, &stage);) {
        char name[80];
        snprintf(name, sizeof name, "%.*s-version", (int)stage.id.size,
                 (const char *)stage.id.data);
        const hats_parameter *option = hats_find_option(work->pipeline, name, 0);
        bool is_needed = option != NULL && hats_find_option(NULL, name, 0) != NULL;
        for (size_t i = 0; is_needed && i < work->request.argument_count; i++) {
            is_needed = strcmp(work->options[i].name, name) != 0;
        }
        if (!is_needed) {
            continue;
        }
        hats_argument *added = &work->options[work->request.argument_count++];
        added->name = option->name;
        if ((added->value = hats_replay_text(work, stage.version, error)) == NULL) {
            return false;
        }
    }
    return true;
}

static bool make_arguments(replay *work, hats_error *error) {
    const hats_arguments *given = work->arguments;
    hats_shape_list options = work->entry.as.run.options;
    hats_argument *next = hats_arena_array(
        &work->mirror.arena, options.count + work->entry.as.run.stages.count + 1, sizeof *next);
    bool *is_used = hats_arena_array(&work->mirror.arena, given->flag_count + 1, sizeof *is_used);
    if (next == NULL || is_used == NULL) {
        return hats_out_of_memory(error);
    }
    work->request.arguments = work->options = next;
    work->request.argument_count = options.count;
    for (hats_run_option option; hats_shape_next(&options, &hats_run_option_item, &option);
         next++) {
        if ((next->name = hats_replay_text(work, option.name, error)) == NULL) {
            return false;
        }
        if (option.value.data != NULL && !find_value(work, &option, is_used, next, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < given->flag_count; i++) {
        if (!is_used[i] && is_stage_flag(&given->flags[i])) {
            return hats_fail(error,
                             "--%s %s stands for nothing that the run had, or for a file that the "
                             "journal keeps; leave it out",
                             given->flags[i].name, given->flags[i].value);
        }
    }
    return true;
}

bool hats_replay_prepare(replay *work, hats_error *error) {
    const hats_run_details *run = &work->entry.as.run;
    uint64_t seq = 0;
    if (!hats_seq_of_operand(work->arguments, &seq, error) ||
        !hats_flag_jobs(work->arguments, &work->request.jobs, error) ||
        (work->journal = hats_journal_of_operand(work->arguments, HATS_JOURNAL_READ, error)) ==
            NULL ||
        !hats_journal_get_entry(work->journal, seq, &work->envelope, &work->entry, error)) {
        return false;
    }
    if (work->entry.kind != HATS_ENTRY_RUN) {
        return hats_fail(error, "entry %" PRIu64 " is no run; `hats journal log %s` lists them",
                         seq, work->arguments->operands[0]);
    }
    if (run->run_digest.data == NULL) {
        return hats_fail(error,
                         "entry %" PRIu64 " is a run that ended in an error, so it has no run "
                         "digest to compare",
                         seq);
    }
    work->request.logical_time = run->logical_timestamp;
    return load_pipeline(work, error) && make_arguments(work, error) &&
           ask_for_recorded_versions(work, error);
}
