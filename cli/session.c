#include "session.h"

#include "inquiry.h"
#include "output.h"
#include "parse.h"
#include "pipes.h"
#include "progress.h"

#include "base/hex.h"
#include "base/parallel.h"
#include "crypto/hash.h"
#include "host/verify/kinds.h"
#include "json/build.h"
#include "json/tree.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_PIPELINES = 32,
    GUESSING_REACH = 256 * 1024
};

typedef struct hats_session_state {
    hats_argument *stage_arguments;
    hats_kinds kinds;
    pthread_mutex_t lock; /* for what follows */
    struct {
        const char *name;
        hats_pipeline *pipeline;
    } loaded[MOST_PIPELINES];
    size_t loaded_count;
} session_state;

bool hats_load_kinds(hats_kinds *kinds, hats_error *error) {
    char directory[8192];
    snprintf(directory, sizeof directory, "%s/kinds", hats_directory(HATS_CONF_DIRECTORY));
    return hats_kinds_load(kinds, directory, error);
}

/* The report shows a key's id, and keygen takes its name; either is easily given for its file. */
static bool check_names_key_file(const char *value, hats_error *error) {
    uint8_t id[HATS_HASH_SIZE];
    char file[8192];
    if (access(value, F_OK) == 0) {
        return true;
    }
    if (hats_hex_decode(hats_bytes_of(value), id, sizeof id)) {
        return hats_fail(error, "--key takes a public key file; give a key's id with --signer");
    }
    snprintf(file, sizeof file, "%s.pub.json", value);
    return access(file, F_OK) != 0 ||
           hats_fail(error, "--key takes a public key file; did you mean --key %s?", file);
}

static bool check_key_flags(const hats_arguments *arguments, hats_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < arguments->flag_count; i++) {
        const hats_argument *given = &arguments->flags[i];
        ok = strcmp(given->name, "key") != 0 || given->value == NULL ||
             check_names_key_file(given->value, error);
    }
    return ok;
}

bool hats_session_open(hats_session *session, const hats_arguments *arguments, hats_error *error) {
    session_state *state = calloc(1, sizeof *state);
    *session = (hats_session){
        .arguments = arguments, .request = {.size = sizeof session->request}, .state = state};
    if (state == NULL) {
        return hats_out_of_memory(error);
    }
    pthread_mutex_init(&state->lock, NULL);
    state->stage_arguments = calloc(arguments->flag_count + 1, sizeof *state->stage_arguments);
    if (state->stage_arguments == NULL) {
        return hats_out_of_memory(error);
    }
    session->request.arguments = state->stage_arguments;
    for (size_t i = 0; i < arguments->flag_count; i++) {
        /* A flag that the command does not have was declared by a stage of --pipeline. */
        const hats_flag *flag =
            hats_flag_named(arguments->command->flags, arguments->flags[i].name);
        if (flag == NULL || (flag->traits & HATS_FLAG_FOR_STAGES) != 0) {
            state->stage_arguments[session->request.argument_count++] = arguments->flags[i];
        }
    }
    uint64_t most_unpacked = 0; /* read here only so that a slip shows at once */
    return check_key_flags(arguments, error) && hats_check_pipes_unshared(arguments, error) &&
           hats_flag_size(arguments, "max-unpacked", &most_unpacked, error) &&
           hats_flag_time(arguments, "at", &session->request.logical_time, error) &&
           hats_flag_jobs(arguments, &session->request.jobs, error) &&
           (arguments->pipeline != NULL || hats_load_kinds(&state->kinds, error));
}

void hats_session_close(hats_session *session) {
    session_state *state = session->state;
    if (state == NULL) {
        return;
    }
    for (size_t i = 0; i < state->loaded_count; i++) {
        hats_pipeline_free(state->loaded[i].pipeline);
    }
    hats_kinds_free(&state->kinds);
    pthread_mutex_destroy(&state->lock);
    free(state->stage_arguments);
    free(state);
    session->state = NULL;
}

const char *hats_session_operand(const hats_session *session) {
    return session->arguments->operand_count > 0 ? session->arguments->operands[0] : "-";
}

const hats_kinds *hats_session_kinds(const hats_session *session) {
    return &session->state->kinds;
}

static const hats_pipeline *load_once(session_state *state, const char *name, hats_error *error) {
    for (size_t i = 0; i < state->loaded_count; i++) {
        if (strcmp(state->loaded[i].name, name) == 0) {
            return state->loaded[i].pipeline;
        }
    }
    hats_problem problem = {HATS_EXIT_FAULT, "too many pipelines are in use at once"};
    hats_pipeline *pipeline =
        state->loaded_count < MOST_PIPELINES ? hats_pipeline_load(name, &problem) : NULL;
    if (pipeline == NULL) {
        hats_error_of_problem(error, &problem);
        return NULL;
    }
    state->loaded[state->loaded_count].name = name;
    state->loaded[state->loaded_count++].pipeline = pipeline;
    return pipeline;
}

static const hats_pipeline *load_shared(session_state *state, const char *name, hats_error *error) {
    pthread_mutex_lock(&state->lock);
    const hats_pipeline *pipeline = load_once(state, name, error);
    pthread_mutex_unlock(&state->lock);
    return pipeline;
}

/* What fits no kind goes to the default reader, which says what is wrong with it. */
static const hats_pipeline *pipeline_of(const hats_session *session, const hats_kind *kind,
                                        hats_error *error) {
    const char *name = kind != NULL ? kind->pipeline : "default";
    if (strcmp(name, "default") == 0 && hats_flag_given(session->arguments, "rules")) {
        name = "rules";
    }
    return load_shared(session->state, name, error);
}

/* The host would refuse it too, but as a slip of spelling, and by a pipeline that nobody named. */
static bool check_options_apply(const hats_request *request, const hats_pipeline *pipeline,
                                const hats_kind *kind, const char *input, hats_error *error) {
    for (size_t i = 0; i < request->argument_count; i++) {
        const char *name = request->arguments[i].name;
        if (hats_pipeline_option(pipeline, name) == NULL) {
            return hats_fail(error,
                             "%s: this is %s, for which no stage takes --%s, so it would check "
                             "nothing; verify it without that option",
                             input, kind != NULL ? kind->name : "of no known kind", name);
        }
    }
    return true;
}

/* An empty file or a saved web page fits no kind, and the option is then not what is wrong. */
static void blame_unreadable(const hats_session *session, const hats_input *input,
                             hats_error *error) {
    hats_request bare = session->request;
    bare.argument_count = 0;
    bare.progress = NULL;
    const hats_pipeline *pipeline = load_shared(session->state, "default", error);
    hats_result *result = pipeline != NULL ? hats_run(pipeline, input, &bare) : NULL;
    if (result != NULL && hats_result_problem(result) != NULL) {
        hats_error_of_problem(error, hats_result_problem(result));
    }
    hats_result_free(result);
}

const hats_pipeline *hats_session_pipeline(const hats_session *session, const hats_input *input,
                                           hats_error *error) {
    const char *name = hats_input_name(input);
    const hats_kind *kind = NULL;
    if (session->arguments->pipeline != NULL) {
        return session->arguments->pipeline;
    }
    if (!hats_kinds_recognise(&session->state->kinds, hats_input_fd(input), name, UINT64_MAX, &kind,
                              error)) {
        return NULL;
    }
    const hats_pipeline *pipeline = pipeline_of(session, kind, error);
    if (pipeline == NULL || check_options_apply(&session->request, pipeline, kind, name, error)) {
        return pipeline;
    }
    if (kind == NULL) {
        blame_unreadable(session, input, error);
    }
    return NULL;
}

typedef struct {
    const hats_session *session;
    const hats_input *input;
    const hats_pipeline *guessed;
    hats_result *result; /* of the guessed pipeline */
    const hats_pipeline *chosen;
    hats_error error;
} head_start;

static void run_or_recognise(void *context, size_t task) {
    head_start *race = context;
    if (task == 0) {
        race->chosen = hats_session_pipeline(race->session, race->input, &race->error);
    } else if (race->guessed != NULL) {
        race->result = hats_session_run_on(race->session, race->guessed, race->input);
    }
}

/* Recognising a file takes a pass over it, during which other cores would be idle. So where the
 * start of a large file shows its kind, that pipeline runs meanwhile; its result counts only if the
 * whole file is of that kind. */
static void guess_pipeline(head_start *race) {
    struct stat file;
    hats_error ignored;
    const hats_kind *kind = NULL;
    const int fd = hats_input_fd(race->input);
    if (race->session->arguments->pipeline == NULL && race->session->request.jobs > 1 &&
        fstat(fd, &file) == 0 && file.st_size > 8 * GUESSING_REACH &&
        hats_kinds_recognise(&race->session->state->kinds, fd, hats_input_name(race->input),
                             GUESSING_REACH, &kind, &ignored) &&
        kind != NULL) {
        race->guessed = pipeline_of(race->session, kind, &ignored);
    }
}

hats_result *hats_session_run(const hats_session *session, const char *path,
                              const hats_pipeline **pipeline) {
    head_start race = {.session = session};
    hats_input *input = hats_session_input(session->arguments, path, &race.error);
    race.input = input;
    if (input != NULL) {
        guess_pipeline(&race);
        hats_parallel_for(race.guessed != NULL ? 2 : 1, 2, run_or_recognise, &race);
    }
    if (race.chosen == NULL || race.chosen != race.guessed) {
        hats_result_free(race.result);
        race.result = race.chosen != NULL ? hats_session_run_on(session, race.chosen, input)
                                          : hats_result_of_error(&race.error);
    }
    hats_input_close(input);
    if (session->observe != NULL && race.chosen != NULL) {
        session->observe(session->observer, race.chosen, race.result);
    }
    if (pipeline != NULL) {
        *pipeline = race.chosen;
    }
    return race.result;
}

int32_t hats_session_verify(const hats_session *session, const char *path) {
    hats_progress progress = hats_progress_start("Verifying");
    hats_session watched = *session;
    watched.request.progress = hats_progress_update;
    watched.request.progress_context = &progress;
    hats_result *result = hats_session_run(&watched, path, NULL);
    hats_progress_clear(&progress);
    json_t *value = hats_result_value(result);
    const char *log = hats_session_chosen_log(session, result);
    /* The JSON result of one input holds no path. */
    if (log != NULL && !hats_flag_is(session->arguments, "format", "json")) {
        value = hats_with_member(value, "log", hats_json_tree_printf("%s", log));
    }
    hats_result_free(result);
    const int32_t exit_code = hats_show_result(session->arguments, value);
    json_decref(value);
    return exit_code;
}
