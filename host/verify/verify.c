/* From a path to a result. */
#include "verify.h"

#include "base/cores.h"
#include "host/client/problem.h"
#include "host/result/result.h"
#include "host/run/input.h"

enum {
    GUESSING_REACH = 256 * 1024
};

typedef struct {
    hats_context *context;
    const hats_input *input;
    const hats_request *request;
    const hats_pipeline *chosen;
    hats_problem problem;
} attempt;

/* Recognising a file takes a pass over it, during which other cores would be idle. So where the
 * start of a large file shows its kind, that pipeline runs meanwhile; its result counts only if the
 * whole file is of that kind. docs/internals/performance.md says what this saves. */
static const hats_pipeline *guess_pipeline(const attempt *work) {
    const hats_input *input = work->input;
    const hats_request *request = work->request;
    const hats_kind *kind = NULL;
    hats_error ignored;
    if (request->pipeline != NULL || input->size <= 8 * (uint64_t)GUESSING_REACH ||
        (request->jobs != 0 ? request->jobs : hats_usable_cores()) == 1 ||
        !hats_kinds_recognise(&work->context->kinds, input->fd, input->name, GUESSING_REACH, &kind,
                              &ignored)) {
        return NULL;
    }
    return kind != NULL ? hats_pipeline_for_kind(work->context, kind, request, &ignored) : NULL;
}

static void *choose(void *argument) {
    attempt *work = argument;
    work->chosen = hats_context_choose(work->context, work->input, work->request, &work->problem);
    return NULL;
}

/* The run stays on the caller's thread, which is the one that must be told of its progress. */
static hats_result *verify_open_input(attempt *work) {
    const hats_pipeline *guessed = guess_pipeline(work);
    pthread_t chooser;
    if (guessed != NULL && pthread_create(&chooser, NULL, choose, work) == 0) {
        hats_result *result = hats_verify_input(guessed, work->input, work->request);
        pthread_join(chooser, NULL);
        if (work->chosen == guessed) {
            return result;
        }
        hats_result_free(result);
    } else {
        choose(work);
    }
    return work->chosen != NULL ? hats_verify_input(work->chosen, work->input, work->request)
                                : hats_result_of_problem(&work->problem);
}

hats_result *hats_context_verify(hats_context *context, const char *path,
                                 const hats_request *request) {
    hats_request whole;
    hats_error error;
    if (!hats_request_take(request, &whole, &error)) {
        return hats_result_of_error(&error);
    }
    attempt work = {.context = context, .request = &whole};
    if (!hats_request_check(&whole, &work.problem)) {
        return hats_result_of_problem(&work.problem);
    }
    hats_input *input = hats_context_open(context, path, &whole, &work.problem);
    work.input = input;
    hats_result *result =
        input != NULL ? verify_open_input(&work) : hats_result_of_problem(&work.problem);
    hats_input_close(input);
    return result;
}

hats_result *hats_verify(const char *path, const hats_request *request) {
    hats_problem problem;
    hats_context *context = hats_context_new(&problem);
    if (context == NULL) {
        return hats_result_of_problem(&problem);
    }
    hats_result *result = hats_context_verify(context, path, request);
    if (result != hats_result_out_of_memory()) {
        result->own_context = context;
    } else {
        hats_context_free(context);
    }
    return result;
}
