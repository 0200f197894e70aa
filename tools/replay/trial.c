#include "trial.h"

#include "base/file.h"
#include "base/hex.h"
#include "result/members.h"
#include "result/view.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LARGEST_RESULT = 1024 * 1024 * 1024
};

HATS_PRINTF(2, 3) static void add_formatted(hats_buffer *words, const char *format, ...) {
    va_list list;
    va_start(list, format);
    hats_buffer_vprintf(words, format, list);
    va_end(list);
    hats_buffer_append_byte(words, 0);
}

void hats_trial_add_word(hats_trial *trial, const char *word) {
    add_formatted(&trial->words, "%s", word);
}

void hats_trial_add_flag(hats_trial *trial, const char *name, const char *value) {
    add_formatted(&trial->words, "--%s%s%s", name, value ? "=" : "", value ? value : "");
}

static void make_arguments(hats_buffer *words, const hats_trial *trial,
                           const hats_variation *variation) {
    add_formatted(words, "%s/hats-trial", hats_directory(HATS_PRIVATE_DIRECTORY));
    add_formatted(words, "%s", trial->directory != NULL ? trial->directory : "");
    add_formatted(words, "%u,%u,%u,%u,%u", trial->flags, trial->seconds, variation->batch_size,
                  variation->jobs, variation->heap_fill);
    hats_buffer_append(words, trial->words.data, trial->words.size);
    words->failed |= trial->words.failed;
}

/* The tunables fill the heap of stages that are not isolated. glibc's cache of small blocks would
 * hand out memory without filling it. */
static void make_environment(hats_buffer *words, const hats_variation *variation) {
    static const char *const ours[] = {
        "TZ=", "LC_ALL=", "HATS_CPU=", "GLIBC_TUNABLES=", "MALLOC_PERTURB_="};
    add_formatted(words, "TZ=%s", variation->time_zone);
    add_formatted(words, "LC_ALL=%s", variation->locale);
    add_formatted(words, "HATS_CPU=%s", variation->cpu);
    if (variation->heap_fill != 0) {
        add_formatted(words, "GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.perturb=%u",
                      variation->heap_fill);
    }
    for (char *const *entry = environ; *entry != NULL; entry++) {
        bool is_ours = false;
        for (size_t i = 0; i < HATS_COUNT(ours); i++) {
            is_ours = is_ours || hats_bytes_start_with(hats_bytes_of(*entry), ours[i]);
        }
        if (!is_ours) {
            add_formatted(words, "%s", *entry);
        }
    }
}

/* A list of the words that ends with NULL, kept in `list`; NULL if memory ran out. */
static char *const *point_at(const hats_buffer *words, hats_buffer *list) {
    const char *word = NULL;
    for (size_t at = 0; !words->failed && at < words->size; at += strlen(word) + 1) {
        word = hats_buffer_text(words) + at;
        hats_buffer_append(list, &word, sizeof word);
    }
    word = NULL;
    hats_buffer_append(list, &word, sizeof word);
    return words->failed || list->failed ? NULL : (void *)list->data;
}

/* Returns 0 or an errno. */
static int spawn(pid_t *child, const hats_trial *trial, char *const *argv, char *const *envp,
                 int output) {
    posix_spawn_file_actions_t actions;
    int cause = posix_spawn_file_actions_init(&actions);
    if (cause != 0) {
        return cause;
    }
    if (trial->standard_input != NULL) {
        const int input = hats_input_fd(trial->standard_input);
        cause = lseek(input, 0, SEEK_SET) < 0
                    ? errno
                    : posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    }
    cause = cause != 0 ? cause : posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    cause = cause != 0 ? cause : posix_spawn(child, argv[0], &actions, NULL, argv, envp);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

static bool run_to_end(const hats_trial *trial, const hats_variation *variation, int output,
                       int *status, hats_error *error) {
    hats_buffer arguments = {0}, environment = {0}, argument_list = {0}, environment_list = {0};
    make_arguments(&arguments, trial, variation);
    make_environment(&environment, variation);
    char *const *argv = point_at(&arguments, &argument_list);
    char *const *envp = point_at(&environment, &environment_list);
    signal(SIGCHLD, SIG_DFL); /* if it was inherited as ignored, there is no status to wait for */
    pid_t child = -1;
    int cause = argv != NULL && envp != NULL ? spawn(&child, trial, argv, envp, output) : ENOMEM;
    while (cause == 0 && waitpid(child, status, 0) < 0) {
        cause = errno == EINTR ? 0 : errno;
    }
    hats_buffer_free(&arguments);
    hats_buffer_free(&environment);
    hats_buffer_free(&argument_list);
    hats_buffer_free(&environment_list);
    return cause == 0 || hats_fault(error, "cannot run %s/hats-trial: %s",
                                    hats_directory(HATS_PRIVATE_DIRECTORY), strerror(cause));
}

static json_t *result_of_death(const hats_trial *trial, int status) {
    char cause[128];
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) {
        snprintf(cause, sizeof cause, "the run took over %u seconds", trial->seconds);
    } else if (WIFSIGNALED(status)) {
        snprintf(cause, sizeof cause, "the run was killed by signal %d", WTERMSIG(status));
    } else {
        snprintf(cause, sizeof cause, "the run gave no result, and exit status %d",
                 WEXITSTATUS(status));
    }
    return json_pack("{s:s, s:i, s:s}", HATS_RESULT_STATUS,
                     hats_verdicts[HATS_VERDICT_FAULT].status, HATS_RESULT_EXIT_CODE,
                     HATS_EXIT_FAULT, HATS_RESULT_ERROR, cause);
}

/* The frame in hex on one line, and then the result. NULL if it is not that. */
static json_t *parse_output(const hats_buffer *text, hats_buffer *frame) {
    const size_t digits = strcspn(hats_buffer_text(text), "\n");
    uint8_t *bytes = digits > 0 ? hats_buffer_extend(frame, digits / 2) : NULL;
    if (digits > 0 &&
        (bytes == NULL || !hats_hex_decode((hats_bytes){text->data, digits}, bytes, digits / 2))) {
        return NULL;
    }
    return json_loadb(hats_buffer_text(text) + digits, text->size - digits, JSON_ALLOW_NUL, NULL);
}

bool hats_trial_run(const hats_trial *trial, const hats_variation *variation,
                    hats_trial_outcome *outcome, hats_error *error) {
    int output = -1, status = 0;
    hats_buffer text = {0};
    const bool ok =
        hats_scratch_open(&output, error) && run_to_end(trial, variation, output, &status, error) &&
        (lseek(output, 0, SEEK_SET) == 0 || hats_fault(error, "cannot rewind a file")) &&
        hats_fd_read_all(output, "a run's result", LARGEST_RESULT, &text, error);
    if (output >= 0) {
        close(output);
    }
    if (ok) {
        outcome->result = status == 0 ? parse_output(&text, &outcome->frame) : NULL;
        if (outcome->result == NULL) {
            outcome->result = result_of_death(trial, status);
            hats_buffer_truncate(&text, 0);
        }
        hats_sha3_256(text.data, text.size, outcome->hash);
    }
    hats_buffer_free(&text);
    return ok && (outcome->result != NULL || hats_out_of_memory(error));
}

void hats_trial_outcome_free(hats_trial_outcome *outcome) {
    json_decref(outcome->result);
    hats_buffer_free(&outcome->frame);
    memset(outcome, 0, sizeof *outcome);
}

/* The index of the first items that differ; the size of the lists if none do. */
static size_t first_unshared(const json_t *a, const json_t *b) {
    size_t i = 0;
    while (json_equal(json_array_get(a, i), json_array_get(b, i))) {
        i++;
    }
    return i;
}

/* Of the first findings that differ, the one about the earlier node. */
static hats_finding_view first_unshared_finding(const json_t *a, const json_t *b) {
    const size_t index = first_unshared(a, b);
    const hats_finding_view left = hats_finding_at(a, index), right = hats_finding_at(b, index);
    if (!left.exists || !right.exists) {
        return left.exists ? left : right;
    }
    return (uint64_t)left.node <= (uint64_t)right.node ? left : right;
}

hats_difference hats_trial_difference(const json_t *first, const json_t *second) {
    const hats_result_view a = hats_result_view_of(first), b = hats_result_view_of(second);
    if (!hats_bytes_equal(a.input_sha256, b.input_sha256)) {
        return (hats_difference){.id = HATS_NO_ID};
    }
    hats_finding_view finding = first_unshared_finding(a.failures, b.failures);
    if (!finding.exists) {
        finding = first_unshared_finding(a.warnings, b.warnings);
    }
    if (finding.exists) {
        return (hats_difference){hats_view_text(finding.stage),
                                 (const char *)finding.record_kind.data, (uint64_t)finding.node};
    }
    const size_t index = first_unshared(a.stages, b.stages);
    const hats_bytes id =
        hats_stage_at(index < json_array_size(a.stages) ? a.stages : b.stages, index).id;
    return (hats_difference){id.data != NULL ? hats_view_text(id) : "(not known)", NULL,
                             HATS_NO_ID};
}
