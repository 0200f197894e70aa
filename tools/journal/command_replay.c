/* hats journal replay: repeats a recorded run, and compares the two. */
#include "command_replay.h"
#include "cli/session.h"

#include "base/hex.h"
#include "result/view.h"
#include "json/build.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

/* As the run did, it takes a log to stand for the bundle beside it. */
static bool open_input(replay *work, hats_error *error) {
    hats_request request = {.size = sizeof request, .pipeline = work->pipeline};
    if (!hats_flag_size(work->arguments, "max-unpacked", &request.max_unpacked, error)) {
        return false;
    }
    hats_problem problem;
    hats_context *context = hats_context_new(&problem);
    if (context != NULL) {
        work->input = hats_context_open(context, work->arguments->operands[2], &request, &problem);
    }
    hats_context_free(context);
    return work->input != NULL || hats_error_of_problem(error, &problem);
}

/* The entry names the very log, though the run may have been given a directory of logs. */
static bool find_log(replay *work, hats_argument *argument, hats_error *error) {
    struct stat file;
    if (hats_find_option(work->pipeline, argument->name, HATS_PARAMETER_LOG) == NULL ||
        stat(argument->value, &file) != 0 || !S_ISDIR(file.st_mode)) {
        return true;
    }
    hats_problem problem;
    char *log = hats_log_of_bundle(argument->value, hats_input_name(work->input), &problem);
    if (log == NULL) {
        return hats_error_of_problem(error, &problem);
    }
    argument->value = hats_replay_text(work, hats_bytes_of(log), error);
    free(log);
    return argument->value != NULL;
}

static bool find_logs(replay *work, hats_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < work->request.argument_count; i++) {
        ok = work->options[i].value == NULL || find_log(work, &work->options[i], error);
    }
    return ok;
}

static bool run_again(replay *work, hats_error *error) {
    const char *path = work->arguments->operands[2];
    if (!open_input(work, error) || !find_logs(work, error)) {
        return false;
    }
    work->result = hats_run(work->pipeline, work->input, &work->request);
    if (hats_result_problem(work->result) != NULL) {
        return hats_replay_fail(work, hats_result_problem(work->result), error);
    }
    work->value = hats_result_value(work->result);
    const hats_finished_run run = {path,           work->input,  work->pipeline,
                                   &work->request, work->result, work->value};
    return (work->value != NULL || hats_out_of_memory(error)) &&
           hats_record_run(&work->record, &run, error) &&
           hats_record_files(&work->record, &run, NULL, error);
}

static bool add_difference(json_t *list, const char *what, hats_bytes name) {
    return json_array_append_new(
               list, json_sprintf("%s%.*s", what, (int)name.size, (const char *)name.data)) == 0;
}

/* Takes the next file of the same parameter from `files`. Their places may differ, since a store is
 * among the files as a dump and is not as a directory. */
static bool is_unchanged(const hats_run_file *old, hats_shape_list *files) {
    hats_shape_list rest = *files;
    for (hats_run_file file; hats_shape_next(&rest, &hats_run_file_item, &file);) {
        if (hats_bytes_equal(file.parameter, old->parameter)) {
            *files = rest;
            return hats_bytes_equal(file.sha256, old->sha256);
        }
    }
    return false;
}

static bool compare_files(hats_shape_list then, hats_shape_list now, json_t *list) {
    hats_run_file old;
    bool ok = true;
    while (ok && hats_shape_next(&then, &hats_run_file_item, &old)) {
        const bool was_read =
            old.stage.data != NULL || !hats_bytes_is(old.parameter, HATS_FILE_PREVIOUS);
        ok = !was_read || is_unchanged(&old, &now) ||
             add_difference(list, "the file for ", old.parameter);
    }
    return ok;
}

static bool compare_stages(hats_shape_list then, hats_shape_list now, json_t *list) {
    hats_run_stage old, fresh;
    bool ok = true;
    while (ok && hats_shape_next(&then, &hats_run_stage_item, &old) &&
           hats_shape_next(&now, &hats_run_stage_item, &fresh)) {
        if (!hats_bytes_equal(old.version, fresh.version)) {
            ok = add_difference(list, "the version of the stage ", old.id);
        } else if (!hats_bytes_equal(old.sha256, fresh.sha256)) {
            ok = add_difference(list, "the build of the stage ", old.id);
        }
    }
    return ok;
}

static json_t *list_differences(const hats_run_details *then, const hats_run_details *now) {
    json_t *list = json_array();
    if ((hats_bytes_equal(then->input_sha256, now->input_sha256) ||
         add_difference(list, "the input", hats_bytes_of(""))) &&
        compare_files(then->files, now->files, list) &&
        compare_stages(then->stages, now->stages, list)) {
        return list;
    }
    json_decref(list);
    return NULL;
}

/* The run digest that the result would have if each stage had the version that was recorded. */
static bool digest_as_recorded(replay *work, uint8_t digest[HATS_HASH_SIZE], hats_error *error) {
    hats_shape_list stages = work->entry.as.run.stages;
    const char **versions =
        hats_arena_array(&work->mirror.arena, stages.count + 1, sizeof *versions);
    if (versions == NULL) {
        return hats_out_of_memory(error);
    }
    size_t count = 0;
    for (hats_run_stage stage; hats_shape_next(&stages, &hats_run_stage_item, &stage); count++) {
        if ((versions[count] = hats_replay_text(work, stage.version, error)) == NULL) {
            return false;
        }
    }
    return hats_result_run_digest_with(work->result, versions, count, digest) ||
           hats_out_of_memory(error);
}

static json_t *list_revoked(const hats_pipeline *pipeline) {
    json_t *list = json_array();
    const hats_stage_info *stage = NULL;
    for (size_t i = 0; (stage = hats_pipeline_stage(pipeline, i)) != NULL; i++) {
        if (stage->revocation != NULL) {
            list = hats_with_item(list, json_string(stage->plugin->id));
        }
    }
    return list;
}

static void print_revoked(const hats_pipeline *pipeline) {
    const hats_stage_info *stage = NULL;
    for (size_t i = 0; (stage = hats_pipeline_stage(pipeline, i)) != NULL; i++) {
        if (stage->revocation != NULL) {
            hats_print_field("Revoked", stage->revocation);
        }
    }
}

static const char *headline(const json_t *outcome) {
    if (!json_is_true(json_object_get(outcome, "match"))) {
        return "MISMATCH: the run digest is not that of";
    }
    return json_is_true(json_object_get(outcome, "same_run_digest"))
               ? "MATCH: the run digest is that of"
               : "MATCH: another version of a stage gives the same findings as";
}

static void print_outcome(const json_t *outcome, bool is_match, int64_t seq) {
    const json_t *differences = json_object_get(outcome, "differences");
    const bool has_revoked = json_array_size(json_object_get(outcome, "revoked")) > 0;
    hats_print_line("%s entry %" PRId64 "%s", headline(outcome), seq,
                    has_revoked ? ", but a REVOKED stage ran, so this verifies nothing anew" : "");
    hats_print_line("  %-18s %s, run digest %s", "Recorded",
                    hats_member_text_or_null(outcome, "recorded_status"),
                    hats_member_text_or_null(outcome, "recorded_run_digest"));
    hats_print_line("  %-18s %s, run digest %s", "Now", hats_member_text_or_null(outcome, "status"),
                    hats_member_text_or_null(outcome, "run_digest"));
    for (size_t i = 0; i < json_array_size(differences); i++) {
        hats_print_field(i == 0 ? "What differs" : "",
                         json_string_value(json_array_get(differences, i)));
    }
    if (!is_match && json_array_size(differences) == 0) {
        hats_print_field("What differs", "nothing that went in, so a stage is not deterministic");
    }
}

static int32_t report(replay *work) {
    const hats_run_details *then = &work->entry.as.run, *now = &work->record.details;
    uint8_t as_recorded[HATS_HASH_SIZE];
    hats_error error;
    if (!digest_as_recorded(work, as_recorded, &error)) {
        return hats_complain(&error);
    }
    const bool is_match =
        hats_bytes_equal(then->run_digest, (hats_bytes){as_recorded, sizeof as_recorded});
    const hats_result_view result = hats_result_view_of(work->value);
    json_t *outcome = json_pack(
        "{sI sb sb ss% ss ss? ss? so so}", "seq", (json_int_t)work->entry.seq, "match", is_match,
        "same_run_digest", hats_bytes_equal(then->run_digest, now->run_digest), "recorded_status",
        (const char *)then->status.data, then->status.size, "recorded_run_digest",
        hats_hex32(then->run_digest.data).text, "status", (const char *)result.status.data,
        "run_digest", (const char *)result.run_digest.data, "differences",
        list_differences(then, now), "revoked", list_revoked(work->pipeline));
    const bool is_explained = json_array_size(json_object_get(outcome, "differences")) > 0;
    int32_t exit_code = is_match ? 0 : is_explained ? HATS_EXIT_REJECTED : HATS_EXIT_FAULT;
    if (outcome != NULL && !hats_wants_json(work->arguments)) {
        print_outcome(outcome, is_match, work->entry.seq);
        print_revoked(work->pipeline);
    } else if (!hats_print_json(outcome, &error)) {
        exit_code = hats_complain(&error);
    }
    json_decref(outcome);
    return exit_code;
}

int32_t hats_journal_replay_main(const hats_arguments *arguments) {
    hats_error error;
    replay work = {.arguments = arguments, .request.size = sizeof work.request};
    const bool is_prepared = hats_replay_prepare(&work, &error);
    hats_journal_close(work.journal);
    const int32_t exit_code =
        is_prepared && run_again(&work, &error) ? report(&work) : hats_complain(&error);
    hats_arena_free(&work.record.arena);
    json_decref(work.value);
    hats_result_free(work.result);
    hats_input_close(work.input);
    hats_pipeline_free(work.pipeline);
    hats_mirror_remove(&work.mirror);
    hats_buffer_free(&work.envelope);
    return exit_code;
}
