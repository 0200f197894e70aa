#include "verifier.h"

#include "base/buffer.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <hats/hats.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

enum {
    SECONDS_ALLOWED = 60,
    EXIT_NOT_RUN = 127,
    EXIT_BY_SIGNAL = 128
};

/* The command runs in another directory, so a path that is relative to this one is made absolute.
 */
static bool add_word(json_t *words, const char *word, bool is_program) {
    char directory[PATH_MAX];
    const bool is_relative =
        word[0] != '/' &&
        (strchr(word, '/') != NULL || (!is_program && strchr(word, '.') != NULL)) &&
        access(word, F_OK) == 0 && getcwd(directory, sizeof directory) != NULL;
    return json_array_append_new(words, is_relative ? json_sprintf("%s/%s", directory, word)
                                                    : json_string(word)) == 0;
}

bool hats_verifier_program_open(hats_verifier_program *program, const char *command,
                                const char *directory, hats_error *error) {
    *program = (hats_verifier_program){directory, json_array()};
    if (command == NULL) {
        json_t *self = json_sprintf("%s/../../../bin/hats", hats_directory(HATS_PRIVATE_DIRECTORY));
        return json_array_append_new(program->words, self) == 0 || hats_out_of_memory(error);
    }
    wordexp_t split = {0};
    if (wordexp(command, &split, WRDE_NOCMD) != 0) {
        return hats_fail(
            error, "--command takes a program and its arguments, with no pipes or redirections");
    }
    bool ok = split.we_wordc > 0 || hats_fail(error, "--command is empty");
    for (size_t i = 0; ok && i < split.we_wordc; i++) {
        ok = add_word(program->words, split.we_wordv[i], i == 0) || hats_out_of_memory(error);
    }
    wordfree(&split);
    return ok;
}

void hats_verifier_program_close(hats_verifier_program *program) {
    json_decref(program->words);
}

static void add_all(hats_buffer *argv, const json_t *strings) {
    for (size_t i = 0; i < json_array_size(strings); i++) {
        const char *word = json_string_value(json_array_get(strings, i));
        hats_buffer_append(argv, &word, sizeof word);
    }
}

static _Noreturn void become(const char *directory, char *const *argv, int output) {
    const int nothing = open("/dev/null", O_RDWR);
    if (chdir(directory) == 0 && dup2(output, STDOUT_FILENO) >= 0 &&
        dup2(nothing, STDIN_FILENO) >= 0 && dup2(nothing, STDERR_FILENO) >= 0) {
        signal(SIGPIPE, SIG_DFL);
        alarm(SECONDS_ALLOWED);
        execvp(argv[0], argv);
    }
    _exit(EXIT_NOT_RUN);
}

static bool run(const char *directory, char *const *argv, int output, hats_verifier_answer *answer,
                hats_error *error) {
    int status = 0;
    const pid_t child = fork();
    if (child == 0) {
        become(directory, argv, output);
    }
    if (child < 0 || waitpid(child, &status, 0) != child || lseek(output, 0, SEEK_SET) != 0) {
        return hats_fault(error, "cannot run %s: %s", argv[0], strerror(errno));
    }
    answer->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_BY_SIGNAL + WTERMSIG(status);
    if (answer->exit_code == EXIT_NOT_RUN) {
        return hats_fail(error, "cannot run %s; is it there, and executable?", argv[0]);
    }
    hats_buffer text = {0};
    const bool ok = hats_fd_read_all(output, argv[0], 64 * 1024 * 1024, &text, error);
    answer->output =
        ok ? json_loadb(hats_buffer_text(&text), text.size, JSON_ALLOW_NUL, NULL) : NULL;
    hats_buffer_free(&text);
    return ok;
}

bool hats_verifier_ask(const hats_verifier_program *program, const char *const *leading,
                       const json_t *arguments, hats_verifier_answer *answer, hats_error *error) {
    static const char *const format[] = {"--format", "json"};
    hats_buffer argv = {0};
    add_all(&argv, program->words);
    for (; *leading != NULL; leading++) {
        hats_buffer_append(&argv, leading, sizeof *leading);
    }
    hats_buffer_append(&argv, format, sizeof format);
    add_all(&argv, arguments);
    hats_buffer_append(&argv, leading, sizeof *leading); /* the final NULL */

    int output = -1;
    *answer = (hats_verifier_answer){0};
    const bool ok = argv.failed
                        ? hats_out_of_memory(error)
                        : hats_scratch_open(&output, error) &&
                              run(program->directory, (void *)argv.data, output, answer, error);
    if (output >= 0) {
        close(output);
    }
    hats_buffer_free(&argv);
    return ok;
}
