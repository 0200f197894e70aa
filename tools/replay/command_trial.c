/* hats-trial DIRECTORY FLAGS,SECONDS,BATCH_SIZE,JOBS,HEAP_FILL WORD...
 *
 * The other end of replay/trial.c: a verify that, unlike hats, takes up the locale and time zone of
 * its environment. It exits 0 once it has written the frame in hex, a line end and the result. */
#include "cli/output.h"
#include "cli/parse.h"
#include "cli/session.h"

#include "base/file.h"
#include "base/hex.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    FLAGS,
    SECONDS,
    BATCH_SIZE,
    JOBS,
    HEAP_FILL,
    NUMBER_COUNT
};

static const hats_command command = {
    .name = "hats verify", .operands = "BUNDLE", .max_operands = 1, .flags = hats_run_flags};

static void read_numbers(char *text, uint32_t numbers[NUMBER_COUNT]) {
    for (size_t i = 0; i < NUMBER_COUNT; i++) {
        numbers[i] = (uint32_t)strtoul(text, &text, 10);
        text += *text == ',';
    }
}

/* Returns where the result goes, or -1. What a stage prints must not get mixed into it. */
static int set_output_aside(void) {
    const int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
    const int nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);
    return nothing >= 0 && dup2(nothing, STDOUT_FILENO) >= 0 ? output : -1;
}

static hats_result *run(const char *directory, char *const *words, const uint32_t *numbers,
                        hats_arguments *arguments, hats_session *session) {
    hats_error error;
    bool wants_help = false;
    if ((directory[0] == '\0' || chdir(directory) == 0 ||
         hats_fail(&error, "%s: cannot enter: %s", directory, strerror(errno))) &&
        hats_parse_arguments(arguments, words, &wants_help, &error) &&
        (!wants_help || hats_fail(&error, "--help verifies nothing")) &&
        hats_session_open(session, arguments, &error)) {
        hats_request *request = &session->request;
        request->flags = numbers[FLAGS];
        request->batch_size = numbers[BATCH_SIZE];
        request->jobs = numbers[JOBS] != 0 ? numbers[JOBS] : request->jobs;
        request->heap_fill = numbers[HEAP_FILL];
        return hats_session_run(session, hats_session_operand(session));
    }
    return hats_result_of_error(&error);
}

static bool write_result(int output, const hats_result *result, hats_error *error) {
    hats_buffer text = {0};
    size_t size = 0;
    const uint8_t *frame = hats_result_frame(result, &size);
    char *json = hats_result_json(result);
    hats_hex_append(&text, frame, size);
    hats_buffer_append_byte(&text, '\n');
    hats_buffer_append_text(&text, json != NULL ? json : "");
    const bool ok = ((json != NULL && !text.failed) || hats_out_of_memory(error)) &&
                    hats_fd_write(output, "a run's result", text.data, text.size, error);
    free(json);
    hats_buffer_free(&text);
    return ok;
}

int main(int argc, char **argv) {
    const int output = argc >= 3 ? set_output_aside() : -1;
    if (output < 0) {
        hats_note("this program is for \"hats replay --vary\" and \"hats plugin certify\" to run");
        return HATS_EXIT_ERROR;
    }
    uint32_t numbers[NUMBER_COUNT];
    read_numbers(argv[2], numbers);
    signal(SIGALRM, SIG_DFL);
    alarm(numbers[SECONDS]);
    setlocale(LC_ALL, "");
    setlocale(LC_MESSAGES, "C"); /* the C library's wording of an error is no stage's doing */
    tzset();

    hats_arguments arguments = {.command = &command, .name = command.name};
    hats_session session = {0};
    hats_error error;
    hats_result *result = run(argv[1], argv + 3, numbers, &arguments, &session);
    const int32_t exit_code = write_result(output, result, &error) ? 0 : hats_complain(&error);
    hats_result_free(result);
    hats_session_close(&session);
    hats_free_arguments(&arguments);
    return exit_code;
}
