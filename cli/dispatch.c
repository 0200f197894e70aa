#include "dispatch.h"

#include "help.h"
#include "modules.h"
#include "output.h"
#include "parse.h"
#include "redirect.h"
#include "waiting_streams.h"

#include "base/suggest.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int32_t run_command(const hats_arguments *arguments) {
    const hats_command *command = arguments->command;
    if (command->run != NULL) {
        return command->run(arguments);
    }
    if (command->program != NULL) {
        return hats_run_program(arguments);
    }
    hats_error error;
    hats_command_main *run =
        (hats_command_main *)hats_module_function(command->module, command->symbol, &error);
    return run != NULL ? run(arguments) : hats_complain(&error);
}

/* Bad usage goes to the output file too, so that no earlier pass is left standing there. */
static int32_t carry_out(const hats_arguments *arguments, const hats_error *bad_usage) {
    hats_redirect redirect;
    hats_error error;
    const int32_t exit_code = !hats_redirect_begin(arguments, &redirect, &error)
                                  ? hats_complain(&error)
                              : bad_usage == NULL ? run_command(arguments)
                                                  : hats_show_error(arguments, bad_usage);
    return hats_redirect_end(&redirect, exit_code);
}

static int32_t show_help(const hats_arguments *arguments, FILE *to, int32_t exit_code) {
    hats_buffer text = {0};
    hats_help_text(&text, arguments->command, arguments->name);
    if (arguments->pipeline != NULL) {
        hats_help_of_pipeline(&text, arguments->pipeline);
    }
    fputs(hats_buffer_text(&text), to);
    exit_code = text.failed ? HATS_EXIT_FAULT : exit_code;
    hats_buffer_free(&text);
    return exit_code;
}

static const hats_command *find_subcommand(const hats_command *command, const char *name,
                                           const char *word) {
    hats_suggestion suggestion = {.typed = word};
    for (const hats_command *const *sub = command->subcommands; *sub != NULL; sub++) {
        if (strcmp((*sub)->name, word) == 0 ||
            (strcmp(word, "--version") == 0 && strcmp((*sub)->name, "version") == 0)) {
            return *sub;
        }
        hats_suggestion_offer(&suggestion, (*sub)->name);
    }
    if (suggestion.nearest != NULL) {
        hats_note("\"%s\" is not a command; did you mean \"%s %s\"?", word, name,
                  suggestion.nearest);
    } else if (strchr(name, ' ') == NULL && strpbrk(word, "./") != NULL) {
        hats_note("\"%s\" is not a command; to check a file, run \"%s verify FILE\"", word, name);
    } else {
        hats_note("\"%s\" is not a command; \"%s --help\" lists them", word, name);
    }
    return NULL;
}

static int32_t dispatch(const hats_command *command, char *const *words) {
    char name[128];
    bool wants_help = false;
    snprintf(name, sizeof name, "%s", command->name);
    for (; command->subcommands != NULL; words++) {
        if (*words == NULL) {
            const hats_arguments bare = {.command = command, .name = name};
            return wants_help ? show_help(&bare, stdout, 0)
                              : show_help(&bare, stderr, HATS_EXIT_ERROR);
        }
        if (strcmp(*words, "help") == 0 || hats_is_help_flag(*words)) {
            wants_help = true;
            continue;
        }
        command = find_subcommand(command, name, *words);
        if (command == NULL) {
            return HATS_EXIT_ERROR;
        }
        snprintf(name + strlen(name), sizeof name - strlen(name), " %s", command->name);
    }

    hats_arguments arguments = {.command = command, .name = name};
    hats_error error;
    const bool is_parsed =
        wants_help || hats_parse_arguments(&arguments, words, &wants_help, &error);
    hats_redirect_imply_format(&arguments);
    const int32_t exit_code = wants_help ? show_help(&arguments, stdout, 0)
                                         : carry_out(&arguments, is_parsed ? NULL : &error);
    hats_free_arguments(&arguments);
    return exit_code;
}

/* A closed one's number would go to the next file opened, and messages would be written into a
 * bundle. The stand-in is open for the other direction, so that using it still fails. */
static bool hold_standard_streams(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0 &&
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) != fd) {
            return false;
        }
    }
    return true;
}

int hats_main(const hats_command *program, int argc, char **argv) {
    hats_use_waiting_streams();
    if (!hold_standard_streams()) {
        hats_note("a standard stream is closed, and /dev/null cannot be opened in its place");
        return HATS_EXIT_ERROR;
    }
    /* A closed pipe or a file at its size limit must be a reported error, not a silent death. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL); /* inherited as ignored, it would hide how a worker ended */
    return hats_finish_output(dispatch(program, argv + (argc > 0)));
}
