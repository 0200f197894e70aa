#include "output.h"

#include "base/escape.h"
#include "json/dump.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

HATS_PRINTF(3, 0)
static void print_escaped(FILE *to, const char *prefix, const char *format, va_list list) {
    hats_buffer raw = {0};
    hats_buffer escaped = {0};
    hats_buffer_vprintf(&raw, format, list);
    hats_escape_terminal(&escaped, hats_buffer_bytes(&raw));
    fprintf(to, "%s%s\n", prefix,
            raw.failed || escaped.failed ? "out of memory" : hats_buffer_text(&escaped));
    if ((raw.failed || escaped.failed) && to == stdout) {
        exit(HATS_EXIT_FAULT); /* a line of the result is lost, and callers do not check */
    }
    hats_buffer_free(&raw);
    hats_buffer_free(&escaped);
}

void hats_note(const char *format, ...) {
    va_list list;
    va_start(list, format);
    print_escaped(stderr, "hats: ", format, list);
    va_end(list);
}

void hats_print_line(const char *format, ...) {
    va_list list;
    va_start(list, format);
    print_escaped(stdout, "", format, list);
    va_end(list);
}

static bool has_complained;

bool hats_has_complained(void) {
    return has_complained;
}

int32_t hats_complain(const hats_error *error) {
    has_complained = true;
    hats_note("%s", error->message);
    return error->is_fault ? HATS_EXIT_FAULT : HATS_EXIT_ERROR;
}

bool hats_print_buffer(const hats_buffer *text, hats_error *error) {
    if (text->failed) {
        return hats_out_of_memory(error);
    }
    fwrite(hats_buffer_text(text), 1, text->size, stdout);
    return true;
}

/* In ASCII, so that direction marks and C1 controls from evidence cannot act on a terminal. */
bool hats_print_json(const json_t *value, hats_error *error) {
    hats_buffer text = {0};
    hats_json_append(&text, value,
                     JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_ENCODE_ANY |
                         JSON_REAL_PRECISION(10));
    hats_buffer_append_byte(&text, '\n');
    const bool ok = hats_print_buffer(&text, error);
    hats_buffer_free(&text);
    return ok;
}

bool hats_wants_colour(void) {
    const char *no_colour = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && (no_colour == NULL || no_colour[0] == '\0') &&
           (terminal == NULL || strcmp(terminal, "dumb") != 0);
}

int32_t hats_finish_output(int32_t exit_code) {
    const bool is_flushed = fflush(stdout) == 0;
    if (is_flushed && !ferror(stdout)) {
        return exit_code;
    }
    hats_note("cannot write the result to standard output: %s",
              is_flushed ? "a write failed; is the disk full, or the pipe closed?"
                         : strerror(errno));
    return exit_code == HATS_EXIT_FAULT ? HATS_EXIT_FAULT : HATS_EXIT_ERROR;
}

int32_t hats_show_error(const hats_arguments *arguments, const hats_error *error) {
    return arguments->command->show_error != NULL ? arguments->command->show_error(arguments, error)
                                                  : hats_complain(error);
}
