/* Results go to standard output, and progress, notes and errors to standard error.
 * The program checks standard output once, as it exits: a failed write makes the exit code 2. */
#ifndef HATS_CLI_OUTPUT_H
#define HATS_CLI_OUTPUT_H

#include "base/buffer.h"
#include "command.h"
#include "host/client/problem.h"

#include <hats/hats.h>
#include <jansson.h>

/* Prints "hats: MESSAGE", escaped, and returns the exit code for it: 2, or 4 for a fault. */
int32_t hats_complain(const hats_error *error);

/* True after that: the command broke off, so what it printed may not be whole. */
bool hats_has_complained(void);

/* Each prints one line, escaped for a terminal: the first to standard error, after "hats: ". */
HATS_PRINTF(1, 2) void hats_note(const char *format, ...);
HATS_PRINTF(1, 2) void hats_print_line(const char *format, ...);

/* Print as they are. They fail if memory ran out, earlier (a failed buffer, NULL) or now. */
HATS_MUST_USE bool hats_print_buffer(const hats_buffer *text, hats_error *error);
HATS_MUST_USE bool hats_print_json(const json_t *value, hats_error *error);

/* Standard output is a terminal, and NO_COLOR is not set. */
bool hats_wants_colour(void);

/* Flushes standard output; returns `exit_code`, or 2 if anything could not be written. */
int32_t hats_finish_output(int32_t exit_code);

/* Reports an error that came before any run, in the command's own way, and returns its exit code.
 */
int32_t hats_show_error(const hats_arguments *arguments, const hats_error *error);

#endif
