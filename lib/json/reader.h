/* A streaming reader of RFC 8259 JSON that holds one token at a time. It checks the grammar, UTF-8,
 * surrogate pairs and repeated members, so a document whose tokens were all read is well formed.
 * An error has a line, a column and a cause, and after one no more may be read. */
#ifndef HATS_JSON_READER_H
#define HATS_JSON_READER_H

#include "base/source.h"

typedef enum {
    HATS_JSON_END, /* of the input, after whole values and nothing but white space */
    HATS_JSON_OBJECT,
    HATS_JSON_OBJECT_END,
    HATS_JSON_ARRAY,
    HATS_JSON_ARRAY_END,
    HATS_JSON_NAME,
    HATS_JSON_STRING,
    HATS_JSON_NUMBER,
    HATS_JSON_TRUE,
    HATS_JSON_FALSE,
    HATS_JSON_NULL,
} hats_json_type;

typedef struct {
    hats_json_type type;
    /* A name or string unescaped (it may hold NUL, and none follows it), or a number or literal as
     * written. It lasts until the next call on the reader. */
    hats_bytes text;
    uint64_t offset; /* of its first byte, in the input as UTF-8 */
    uint64_t line;
    uint64_t column;
} hats_json_token;

enum {
    HATS_JSON_MAX_DEPTH = 256
};

typedef struct {
    uint32_t max_depth;   /* of arrays and objects, the outermost being 1; 0 for the greatest */
    uint32_t max_members; /* in one object, where repeats are checked; 0 for 256 */
    size_t max_token;     /* source bytes of one string or number; 0 for 1 MiB */
    bool allow_repeated_members; /* for a caller that has its own rule; lifts max_members too */
    bool allow_many_values;      /* one after another, as in JSON Lines */
    bool refuse_byte_order_mark; /* else one is skipped, and UTF-16 that has one is converted */
} hats_json_options;

typedef struct hats_json_reader hats_json_reader;

/* NULL if memory runs out. Give it an input with one of the two functions below, as often as
 * needed: its memory is reused. */
HATS_MUST_USE hats_json_reader *hats_json_new(const hats_json_options *options);
void hats_json_free(hats_json_reader *reader);
void hats_json_start(hats_json_reader *reader, hats_source source);

/* Reads `text` in place where it can, so it must outlive the reading. */
void hats_json_start_bytes(hats_json_reader *reader, hats_bytes text);

HATS_MUST_USE bool hats_json_next(hats_json_reader *reader, hats_json_token *token,
                                  hats_error *error);

/* Reads on to the end of the value that starts with `first`, the token just read. */
HATS_MUST_USE bool hats_json_skip(hats_json_reader *reader, const hats_json_token *first,
                                  hats_error *error);

/* The same at several gigabytes a second, checking nothing but the nesting. It is for looking
 * ahead: afterwards the input is not known to be well formed. */
HATS_MUST_USE bool hats_json_skim(hats_json_reader *reader, const hats_json_token *first,
                                  hats_error *error);

typedef struct {
    uint64_t count;   /* goes up by one at each comma between items */
    uint64_t most;    /* the skim fails once `count` is greater, */
    uint64_t largest; /* or when an item and the white space around it take more bytes */
} hats_json_items;

/* Skims what is left of the innermost array or object, which started with `first`. */
HATS_MUST_USE bool hats_json_skim_rest(hats_json_reader *reader, const hats_json_token *first,
                                       hats_json_items *items, hats_error *error);

/* Makes it an error for the value that starts with `first`, the token just read, to take more than
 * `limit` bytes of source. `what` names it in the message and must outlive it. One limit holds at a
 * time, and it ends with its value. */
HATS_MUST_USE bool hats_json_limit_value(hats_json_reader *reader, const hats_json_token *first,
                                         size_t limit, const char *what, hats_error *error);

/* The offset just past the last token. */
uint64_t hats_json_offset(const hats_json_reader *reader);

/* After an error: false if that already says what the input is instead, such as empty or gzip. */
bool hats_json_has_begun(const hats_json_reader *reader);

/* "a string", "an object" and so on. */
const char *hats_json_describe(hats_json_type type);

#endif
