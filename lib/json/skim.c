/* Finds the end of an array or object by its quotes and brackets alone. */
#include "json/internal.h"

typedef struct {
    uint32_t depth; /* below the reader's own */
    bool in_string;
    bool is_escaped;
    uint64_t item_start; /* the offset of the last comma at depth 0 */
    hats_json_items items;
} skim_state;

typedef enum {
    SKIM_MORE,
    SKIM_CLOSED,
    SKIM_LOST
} skim_outcome;

static inline bool item_fits(const skim_state *state, uint64_t offset) {
    return offset - state->item_start <= state->items.largest;
}

/* Takes a byte outside a string. It is lost at once where this cannot be JSON, rather than after
 * gigabytes of it. */
static inline skim_outcome skim_mark(skim_state *state, uint8_t c, uint64_t offset,
                                     uint32_t most_depth) {
    if (c == ',') {
        if (state->depth > 0) {
            return SKIM_MORE;
        }
        const bool fits = item_fits(state, offset) && ++state->items.count <= state->items.most;
        state->item_start = offset;
        return fits ? SKIM_MORE : SKIM_LOST;
    }
    if (c == '{' || c == '[') {
        return ++state->depth <= most_depth ? SKIM_MORE : SKIM_LOST;
    }
    if (c == '}' || c == ']') {
        return state->depth-- == 0 ? SKIM_CLOSED : SKIM_MORE;
    }
    state->in_string = c == '"';
    return SKIM_MORE;
}

/* It works on copies, which the compiler can keep in registers. */
static skim_outcome skim_window(hats_json_reader *reader, skim_state *kept) {
    const uint8_t *const data = reader->data;
    const size_t end = reader->end;
    const uint64_t base = reader->base;
    const uint32_t most_depth = reader->options.max_depth - reader->depth;
    skim_state state = *kept;
    skim_outcome outcome = SKIM_MORE;
    size_t at = reader->position;
    for (; outcome == SKIM_MORE && at < end; at++) {
        if (state.in_string && !state.is_escaped && data[at] != '"') {
            at += hats_json_plain_run((hats_bytes){data + at, end - at});
            if (at == end) {
                break;
            }
        }
        const uint8_t c = data[at];
        if ((int8_t)c <= '\n') {
            reader->position = at;
            if (c == '\n') {
                json_note_line_feed(reader);
            }
            reader->line_start += (c & 0xc0) == 0x80; /* columns count characters */
            if (c == 0) {
                return SKIM_LOST;
            }
        }
        if (state.in_string) {
            state.in_string = state.is_escaped || c != '"';
            state.is_escaped = !state.is_escaped && c == '\\';
        } else {
            outcome = skim_mark(&state, c, base + at, most_depth);
        }
    }
    reader->position = at;
    *kept = state;
    return item_fits(&state, base + at) ? outcome : SKIM_LOST;
}

bool hats_json_skim_rest(hats_json_reader *reader, const hats_json_token *first,
                         hats_json_items *items, hats_error *error) {
    skim_state state = {.item_start = hats_json_offset(reader), .items = *items};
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
    *items = state.items;
    if (outcome != SKIM_CLOSED) {
        return hats_fail_at(error, first->line, first->column,
                            "%s that starts here is cut short, damaged or nested too deeply",
                            hats_json_describe(first->type));
    }
    return hats_json_leave(reader, error);
}

bool hats_json_skim(hats_json_reader *reader, const hats_json_token *first, hats_error *error) {
    hats_json_items unlimited = {.most = UINT64_MAX, .largest = UINT64_MAX};
    return (first->type != HATS_JSON_OBJECT && first->type != HATS_JSON_ARRAY) ||
           hats_json_skim_rest(reader, first, &unlimited, error);
}
