/* Finds the end of an array or object by its quotes and brackets alone. */
#include "json/internal.h"

typedef struct {
    uint32_t depth; /* below the reader's own */
    bool in_string;
    bool is_escaped;
} skim_state;

typedef enum {
    SKIM_MORE,
    SKIM_CLOSED,
    SKIM_LOST
} skim_outcome;

static skim_outcome skim_window(hats_json_reader *reader, skim_state *state) {
    for (; reader->position < reader->end; reader->position++) {
        if (state->in_string && !state->is_escaped) {
            reader->position += hats_json_plain_run(json_rest(reader));
            if (reader->position == reader->end) {
                break;
            }
        }
        const uint8_t c = reader->data[reader->position];
        if (c == '\n') {
            json_note_line_feed(reader);
        }
        reader->line_start += (c & 0xc0) == 0x80; /* columns count characters */
        if (state->in_string) {
            state->in_string = state->is_escaped || c != '"';
            state->is_escaped = !state->is_escaped && c == '\\';
        } else if (c == '"') {
            state->in_string = true;
        } else if (c == '{' || c == '[') {
            state->depth++;
        } else if ((c == '}' || c == ']') && state->depth-- == 0) {
            reader->position++;
            return SKIM_CLOSED;
        }
        /* Stop at once where this cannot be JSON, rather than read gigabytes of it. */
        if (c == 0 || reader->depth + state->depth > reader->options.max_depth) {
            return SKIM_LOST;
        }
    }
    return SKIM_MORE;
}

bool hats_json_skim(hats_json_reader *reader, const hats_json_token *first, hats_error *error) {
    if (first->type != HATS_JSON_OBJECT && first->type != HATS_JSON_ARRAY) {
        return true;
    }
    skim_state state = {0};
    skim_outcome outcome = SKIM_MORE;
    while ((outcome = skim_window(reader, &state)) == SKIM_MORE) {
        reader->keep = reader->position;
        if (!json_need(reader, 1, error)) {
            return false;
        }
        if (reader->position == reader->end) {
            break;
        }
    }
    if (outcome != SKIM_CLOSED) {
        return hats_fail_at(error, first->line, first->column,
                            "%s that starts here is cut short, damaged or nested too deeply",
                            hats_json_describe(first->type));
    }
    return hats_json_leave(reader, error);
}
