#include "terminal.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <termios.h>
#include <unistd.h>

static const int interruptions[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static volatile sig_atomic_t caught;

static void note_signal(int number) {
    caught = number;
}

static int open_terminal(void) {
    return isatty(STDIN_FILENO) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                : open("/dev/tty", O_RDWR | O_NOCTTY | O_CLOEXEC);
}

bool hats_can_ask(bool even_if_input_is_piped) {
    return isatty(STDIN_FILENO) ||
           (even_if_input_is_piped && tcgetpgrp(STDERR_FILENO) == getpgrp());
}

/* A line that is too long is read to its end, so that the rest does not reach the shell. */
static bool read_line(int terminal, hats_passphrase *answer, hats_error *error) {
    for (answer->size = 0; caught == 0;) {
        uint8_t byte = 0;
        const ssize_t count = read(terminal, &byte, 1);
        if (count < 0 && errno == EAGAIN) { /* another program left the terminal non-blocking */
            (void)poll(&(struct pollfd){.fd = terminal, .events = POLLIN}, 1, -1);
        } else if (count == 0 || (count < 0 && errno != EINTR)) {
            break;
        }
        if (count > 0 && byte == '\n') {
            return answer->size < sizeof answer->bytes ||
                   hats_fail(error, "a passphrase must be shorter than %zu bytes",
                             sizeof answer->bytes);
        }
        if (count > 0 && answer->size < sizeof answer->bytes) {
            answer->bytes[answer->size++] = byte;
        }
    }
    return hats_fail(error, "no passphrase was entered");
}

static bool show(int terminal, const char *text, hats_error *error) {
    const bool is_writable = (fcntl(terminal, F_GETFL) & O_ACCMODE) != O_RDONLY;
    return hats_fd_write(is_writable ? terminal : STDERR_FILENO, "the terminal", text, strlen(text),
                         error);
}

static bool ask_quietly(int terminal, const char *prompt, hats_passphrase *answer,
                        hats_error *error) {
    struct termios before;
    if (tcgetattr(terminal, &before) != 0) {
        return hats_fail(error, "cannot ask on the terminal: %s; use --passphrase-file",
                         strerror(errno));
    }
    struct termios quiet = before;
    quiet.c_lflag = (quiet.c_lflag & ~(tcflag_t)ECHO) | ICANON | ECHONL;
    if (tcsetattr(terminal, TCSANOW, &quiet) != 0) {
        return hats_fail(error, "cannot hide what is typed: %s; use --passphrase-file",
                         strerror(errno));
    }
    const bool ok = show(terminal, prompt, error) && read_line(terminal, answer, error);
    (void)tcsetattr(terminal, TCSANOW, &before);
    return ok;
}

bool hats_ask_secret(const char *prompt, hats_passphrase *answer, hats_error *error) {
    struct sigaction before[HATS_COUNT(interruptions)];
    const struct sigaction noting = {.sa_handler = note_signal};
    caught = 0;
    for (size_t i = 0; i < HATS_COUNT(interruptions); i++) {
        (void)sigaction(interruptions[i], &noting, &before[i]);
    }
    const int terminal = open_terminal();
    const bool ok = ask_quietly(terminal, prompt, answer, error);
    if (terminal >= 0) {
        (void)close(terminal);
    }
    for (size_t i = 0; i < HATS_COUNT(interruptions); i++) {
        (void)sigaction(interruptions[i], &before[i], NULL);
    }
    if (caught != 0) {
        (void)raise(caught);
    }
    return ok;
}
