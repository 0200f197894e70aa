#include "compare.h"

#include <stdlib.h>

static json_t *build(hats_json_reader *reader, const hats_json_token *first, hats_error *error) {
    if (first->type == HATS_JSON_STRING) {
        return json_stringn((const char *)first->text.data, first->text.size);
    }
    if (first->type != HATS_JSON_OBJECT && first->type != HATS_JSON_ARRAY) {
        json_t *scalar =
            json_loadb((const char *)first->text.data, first->text.size, JSON_DECODE_ANY, NULL);
        return scalar != NULL ? scalar : json_string("a number beyond jansson");
    }
    json_t *whole = first->type == HATS_JSON_OBJECT ? json_object() : json_array();
    json_t *name = NULL;
    for (hats_json_token token; hats_json_next(reader, &token, error);) {
        if (token.type == HATS_JSON_OBJECT_END || token.type == HATS_JSON_ARRAY_END) {
            json_decref(name);
            return whole;
        }
        if (token.type == HATS_JSON_NAME) {
            json_decref(name);
            name = json_stringn((const char *)token.text.data, token.text.size);
        } else if ((name != NULL
                        ? json_object_setn_new(whole, json_string_value(name),
                                               json_string_length(name),
                                               build(reader, &token, error))
                        : json_array_append_new(whole, build(reader, &token, error))) != 0) {
            break;
        }
    }
    json_decref(name);
    json_decref(whole);
    return NULL;
}

typedef enum {
    IN_PLACE,
    AS_STREAM,
    BY_SKIMMING
} manner;

static json_t *read_in(manner how, hats_bytes text, hats_error *error) {
    hats_json_reader *reader =
        hats_json_new(&(hats_json_options){.max_members = 100000, .max_token = SIZE_MAX});
    hats_json_token token;
    json_t *value = NULL;
    if (reader == NULL) {
        abort();
    }
    if (how == IN_PLACE) {
        hats_json_start_bytes(reader, text);
    } else {
        hats_json_start(reader, hats_source_of_bytes(&text));
    }
    if (hats_json_next(reader, &token, error)) {
        value = how != BY_SKIMMING                      ? build(reader, &token, error)
                : hats_json_skim(reader, &token, error) ? json_true()
                                                        : NULL;
    }
    if (value != NULL && !hats_json_next(reader, &token, error)) {
        json_decref(value);
        value = NULL;
    }
    hats_json_free(reader);
    return value;
}

json_t *read_as_stream(hats_bytes text, hats_error *error) {
    return read_in(AS_STREAM, text, error);
}

/* Where the two differ by design: jansson's limits, ours on depth, and byte order marks. */
static bool is_beyond(hats_bytes text, const json_t *theirs, const json_error_t *their_error,
                      const hats_error *ours) {
    const enum json_error_code code =
        theirs == NULL ? json_error_code(their_error) : json_error_unknown;
    return code == json_error_numeric_overflow || code == json_error_null_byte_in_key ||
           (text.size > 0 && (text.data[0] >= 0xef || memchr(text.data, 0, text.size) != NULL)) ||
           strstr(ours->message, "nesting") != NULL;
}

/* json_equal stops at a NUL in a member's name. */
static bool are_same(const json_t *a, const json_t *b) {
    char *a_text = json_dumps(a, JSON_ENCODE_ANY);
    char *b_text = json_dumps(b, JSON_ENCODE_ANY);
    const bool same = a_text != NULL && b_text != NULL && strcmp(a_text, b_text) == 0;
    free(a_text);
    free(b_text);
    return same;
}

comparison compare_with_jansson(hats_bytes text) {
    hats_error error = {0}, stream_error = {0}, ignored;
    json_error_t their_error;
    json_t *theirs =
        json_loadb(text.size > 0 ? (const char *)text.data : "", text.size,
                   JSON_DECODE_ANY | JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &their_error);
    json_t *ours = read_in(IN_PLACE, text, &error);
    json_t *streamed = read_in(AS_STREAM, text, &stream_error);
    const json_t *skimmed = read_in(BY_SKIMMING, text, &ignored);
    comparison outcome = THEY_DIFFER;
    if (ours != NULL ? are_same(ours, streamed) && skimmed != NULL
                     : streamed == NULL && error.line == stream_error.line &&
                           error.column == stream_error.column) {
        outcome = is_beyond(text, theirs, &their_error, &error) ? BEYOND_JANSSON
                  : ours == NULL && theirs == NULL              ? BOTH_REFUSE
                  : are_same(ours, theirs)                      ? BOTH_ACCEPT
                                                                : THEY_DIFFER;
    }
    json_decref(theirs);
    json_decref(ours);
    json_decref(streamed);
    return outcome;
}
