#include "base/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void hats_error_set(hats_error *error, bool is_fault, uint64_t line, uint64_t column,
                    const char *format, ...) {
    /* Built apart, because an argument may be the message that it replaces. */
    hats_error built = {.is_fault = is_fault, .line = line, .column = column};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(built.message, sizeof built.message, format, arguments);
    va_end(arguments);
    *error = built;
}

void hats_error_in_file(hats_error *error, const char *path) {
    char position[48] = "";
    if (error->line != 0 && error->column != 0) {
        snprintf(position, sizeof position, ":%" PRIu64 ":%" PRIu64, error->line, error->column);
    } else if (error->line != 0) {
        snprintf(position, sizeof position, ":%" PRIu64, error->line);
    }
    hats_error_set(error, error->is_fault, 0, 0, "%s%s: %s", path, position, error->message);
}
