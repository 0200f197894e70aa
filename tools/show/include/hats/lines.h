/* libhats-lines: read the lines that verifying has vouched for, as `hats show` does.
 *
 *     hats_lines *lines = hats_lines_open("november.zip", &request, &problem);
 *     for (size_t i = 0; hats_lines_input(lines, i) != NULL; i++) {
 *         const hats_result *result = hats_lines_verify(lines, i);
 *         hats_line line = {.size = sizeof line};
 *         uint32_t step;
 *         while ((step = hats_lines_next(lines, &line, &problem)) <= HATS_LINES_BUSY) {
 *             if (step == HATS_LINES_GOT) { ... }
 *         }
 *     }
 *     hats_lines_close(lines);
 *
 * An input is verified first. Its files are then read again, and every byte is held to the SHA-256
 * that the run saw. Nothing comes from a segment that failed, nor from the log of a bundle that
 * failed, nor from a log's unsealed end. So lines can be missing, and only the result says whether
 * they are all there and whether their signer is trusted: look at its status.
 *
 * Memory does not grow with the number of lines. One thread at a time may use a hats_lines. */
#ifndef HATS_LINES_H
#define HATS_LINES_H

#include <hats/hats.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hats_lines hats_lines;

/* `path` is a trail, an export, a directory with trails beneath it, or a bundle's log. With the
 * option "payloads" it may be the bundle. The options "since", "until" and "source" choose among a
 * trail's lines. `request`, and all that it points to, must last until the close. Nothing is
 * verified yet. NULL on failure. */
HATS_API hats_lines *hats_lines_open(const char *path, const hats_request *request,
                                     hats_problem *problem);
/* Accepts NULL. */
HATS_API void hats_lines_close(hats_lines *lines);

/* The path of each input, in order; NULL past the last. There is at least one. */
HATS_API const char *hats_lines_input(const hats_lines *lines, size_t index);

/* Verifies that input, and goes to its first line. Never NULL: what goes wrong is a result with the
 * status HATS_STATUS_ERROR. The result lasts until this is called again, or until the close. */
HATS_API const hats_result *hats_lines_verify(hats_lines *lines, size_t index);

enum {
    HATS_LINE_UNFINISHED = 1, /* it was recorded without an LF */
    HATS_LINE_FRAGMENT = 2,   /* another part of it is withheld, lost, or was not verified */
    HATS_LINE_UNVERIFIED = 4, /* only with HATS_QUERY_ALSO_UNVERIFIED */
};

/* What it points to lasts until the next call on the hats_lines. It is evidence: any bytes. */
typedef struct hats_line {
    uint32_t size;
    uint32_t flags;
    const uint8_t *text; /* without its LF; in a bundle's log, without a CR before that */
    size_t text_size;
    const uint8_t *source; /* the name of its log */
    size_t source_size;
    uint64_t entry; /* its number in the trail, or its line's number in a bundle's log */

    /* In a bundle's log, `machine` is NULL and the other two mean nothing. */
    const char *machine; /* the trail's name */
    uint64_t segment;
    int64_t time; /* when it was recorded, in milliseconds since the Unix epoch */
} hats_line;

enum {
    HATS_LINES_GOT,    /* `line` is the next line */
    HATS_LINES_BUSY,   /* some megabytes were read without finding one; call again */
    HATS_LINES_END,    /* there are no more */
    HATS_LINES_FAILED, /* `problem` says why, and says so again until the next query or input */
};

/* Set `line->size` first. */
HATS_API uint32_t hats_lines_next(hats_lines *lines, hats_line *line, hats_problem *problem);

/* How many segments have been passed over so far because they failed. A log counts as one. */
HATS_API uint64_t hats_lines_left_out(const hats_lines *lines);

enum {
    HATS_QUERY_ANY_CASE = 1, /* `text` matches ASCII letters in either case */
    /* Also gives what can be read of the lines that were not verified, so that a person can be
     * shown what a finding is about. */
    HATS_QUERY_ALSO_UNVERIFIED = 2,
};

/* Start from zeros, which select every line, and set `size`. */
typedef struct hats_lines_query {
    uint32_t size;
    uint32_t flags;
    const char *since; /* as the options are written; a bundle's log refuses them */
    const char *until;
    const char *source; /* a pattern for the whole name, in which * stands for anything */
    const char *text;   /* that the line contains */
    uint64_t first_entry;
    uint64_t first_segment;
} hats_lines_query;

/* Starts again at the first line that the query selects, without verifying again. It selects among
 * the lines that were verified, and cannot widen the request. The query is copied. */
HATS_API bool hats_lines_select(hats_lines *lines, const hats_lines_query *query,
                                hats_problem *problem);

#ifdef __cplusplus
}
#endif

#endif
