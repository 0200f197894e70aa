#include "copy.h"

#include "base/hex.h"
#include "result/members.h"
#include "json/tree.h"

#include <stdlib.h>

void audit_copy_add(audit_copy *copy, audit_problem problem) {
    problem.path = copy->found->path;
    problem.origin = copy->found->origin;
    audit_problems_add(&copy->problems, problem);
}

const json_t *audit_copy_facts(const audit_copy *copy, const char *stage) {
    const json_t *stages = json_object_get(copy->result, HATS_RESULT_STAGES);
    for (size_t i = 0; i < json_array_size(stages); i++) {
        if (hats_member_is(json_array_get(stages, i), HATS_RESULT_ID, stage)) {
            return json_object_get(json_array_get(stages, i), HATS_RESULT_FACTS);
        }
    }
    return NULL;
}

static void list_arguments(const audit_copy *copy, const audit_question *question,
                           hats_buffer *arguments) {
    const hats_request *run = question->request->run;
    const audit_checkpoints checkpoints = audit_checkpoints_of(question, copy->found->origin);
    hats_buffer_append(arguments, run->arguments, run->argument_count * sizeof *run->arguments);
    for (size_t i = 0; i < checkpoints.count; i++) {
        const hats_argument argument = {"checkpoint", checkpoints.items[i].path};
        hats_buffer_append(arguments, &argument, sizeof argument);
    }
}

static char *verify_as_json(const audit_question *question, const char *path,
                            const hats_request *run) {
    const hats_audit_request *request = question->request;
    if (request->verify != NULL) {
        return request->verify(request->verify_context, path, run);
    }
    hats_result *result = hats_context_verify(question->context, path, run);
    char *text = hats_result_json(result);
    hats_result_free(result);
    return text;
}

static json_t *verify(const audit_copy *copy, const audit_question *question, uint32_t jobs) {
    hats_buffer arguments = {0};
    list_arguments(copy, question, &arguments);
    hats_request run = *question->request->run;
    run.size = sizeof run;
    run.arguments = (const void *)arguments.data;
    run.argument_count = arguments.size / sizeof(hats_argument);
    run.files = (const void *)question->files.data;
    run.file_count = question->files.size / sizeof(hats_memory_file);
    run.jobs = jobs;
    run.progress = NULL;
    char *text = arguments.failed ? NULL : verify_as_json(question, copy->found->path, &run);
    json_t *result = text != NULL ? hats_json_tree_of_text(hats_bytes_of(text)) : NULL;
    free(text);
    hats_buffer_free(&arguments);
    return result;
}

/* The run vouches for its last head, and that head for the others. Where the run has failed, the
 * heads only say where the failure lies. */
static bool are_heads_those_of_the_run(const audit_copy *copy) {
    const audit_heads *heads = &copy->heads;
    if (heads->count == 0 ||
        (int64_t)heads->count != hats_member_number(copy->result, HATS_RESULT_NODES_TOTAL)) {
        return false;
    }
    bool are_linked = hats_member_is(copy->result, HATS_RESULT_HEAD_HASH,
                                     hats_hex32(heads->items[heads->count - 1].hash).text);
    for (size_t i = 1; i < heads->count; i++) {
        are_linked &=
            memcmp(heads->items[i].predecessor, heads->items[i - 1].hash, HATS_HASH_SIZE) == 0;
    }
    return are_linked || copy->exit_code == HATS_EXIT_REJECTED;
}

static bool read_heads(audit_copy *copy, const json_t *trail, hats_zip_cache *zips,
                       hats_error *error) {
    const audit_found *found = copy->found;
    if (trail == NULL || found->name == NULL) {
        return hats_fail(error, "%s: it is not read as one trail; ask for another copy",
                         found->path);
    }
    return audit_heads_read(&copy->heads, found->path, zips,
                            (uint64_t)hats_member_number(trail, "first_segment"),
                            (uint64_t)hats_member_number(trail, "last_segment"), error) &&
           (are_heads_those_of_the_run(copy) ||
            hats_fail(error, "%s: it changed while it was being read; try again on a copy",
                      found->path));
}

static void end_in_error(audit_copy *copy, int32_t exit_code, const char *message) {
    copy->exit_code = exit_code;
    audit_copy_add(copy, audit_problem_of("TRAIL_UNREADABLE", exit_code,
                                          audit_problems_text(&copy->problems, "%s", message)));
}

/* It was filed under the names of one segment, and the run went by those of another. */
static void check_names(audit_copy *copy) {
    if (hats_member_is(copy->trail, "name", copy->found->name) &&
        hats_member_is(copy->trail, "origin", copy->found->origin)) {
        return;
    }
    audit_problem problem = audit_problem_of(
        "TRAIL_MIXED", HATS_EXIT_REJECTED,
        audit_problems_text(&copy->problems, "The directory also has segments of the trail %s.",
                            hats_member_text(copy->trail, "origin")));
    problem.state = AUDIT_ALTERED;
    problem.span = copy->expected;
    copy->exit_code = HATS_EXIT_REJECTED;
    audit_copy_add(copy, problem);
}

bool audit_copy_verify(audit_copy *copy, const audit_question *question, uint32_t jobs) {
    hats_error error;
    if (copy->found->problem != NULL) {
        end_in_error(copy, HATS_EXIT_ERROR, copy->found->problem);
        return !copy->problems.items.failed;
    }
    if ((copy->result = verify(copy, question, jobs)) == NULL) {
        return false;
    }
    const json_t *trail = json_object_get(copy->result, HATS_RESULT_TRAIL);
    const hats_verdict verdict =
        hats_verdict_of_exit_code(hats_member_number(copy->result, HATS_RESULT_EXIT_CODE));
    copy->exit_code = hats_verdicts[verdict].exit_code;
    if (hats_verdict_is_error(verdict)) {
        end_in_error(copy, copy->exit_code, hats_member_text(copy->result, HATS_RESULT_ERROR));
    } else if (!read_heads(copy, trail, question->zips, &error)) {
        end_in_error(copy, error.is_fault ? HATS_EXIT_FAULT : HATS_EXIT_ERROR, error.message);
    } else {
        copy->trail = trail;
        audit_place_findings(copy, question);
        check_names(copy);
    }
    return !copy->problems.items.failed;
}

void audit_copy_free(audit_copy *copy) {
    audit_problems_free(&copy->problems);
    audit_heads_free(&copy->heads);
    json_decref(copy->result);
}
