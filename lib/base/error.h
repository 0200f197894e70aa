/* Why something could not be done. A function that can fail returns false and fills a hats_error.
 */
#ifndef HATS_BASE_ERROR_H
#define HATS_BASE_ERROR_H

#include "base/bytes.h"

enum {
    HATS_ERROR_SIZE = 1024
};

typedef struct {
    bool is_fault;   /* ours (exit 4), rather than the input's or the user's (exit 2) */
    uint64_t line;   /* from 1; 0 where there is no position */
    uint64_t column; /* from 1, in characters; 0 where unknown */
    char message[HATS_ERROR_SIZE]; /* what, and what to do; may quote input, so escape it to show */
} hats_error;

HATS_PRINTF(5, 6)
void hats_error_set(hats_error *error, bool is_fault, uint64_t line, uint64_t column,
                    const char *format, ...);

/* Each of these fills `error` and is false, so that a caller can write `return hats_fail(...)`.
 * They are macros because static analysis does not look into variadic functions. */
#define hats_fail(error, ...) (hats_error_set(error, false, 0, 0, __VA_ARGS__), hats_false())
#define hats_fail_at(error, line, column, ...) \
    (hats_error_set(error, false, line, column, __VA_ARGS__), hats_false())
#define hats_fault(error, ...) (hats_error_set(error, true, 0, 0, __VA_ARGS__), hats_false())
#define hats_out_of_memory(error) hats_fault(error, "out of memory")

static inline bool hats_false(void) {
    return false;
}

/* Puts "path:line:column: " in front of the message, leaving out what is 0, and clears both. */
void hats_error_in_file(hats_error *error, const char *path);

#endif
