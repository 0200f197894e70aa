#include "trail/lines.h"

#include <stdlib.h>

static bool declare(hats_line_joiner *joiner, const hats_trail_entry *entry, hats_error *error) {
    uint32_t number = 0;
    uint32_t *numbers =
        hats_grow(joiner->numbers, &joiner->number_capacity, entry->source, sizeof *numbers);
    if (numbers == NULL) {
        return hats_out_of_memory(error);
    }
    joiner->numbers = numbers;
    if (!hats_sources_find(joiner->sources, entry->bytes, &number, error)) {
        return false;
    }
    numbers[entry->source - 1] = number;
    hats_line_source *states =
        hats_grow(joiner->states, &joiner->state_capacity, (size_t)number + 1, sizeof *states);
    if (states == NULL) {
        return hats_out_of_memory(error);
    }
    joiner->states = states;
    for (; joiner->state_count <= number; joiner->state_count++) {
        const hats_bytes name = joiner->sources->items[joiner->state_count].name;
        states[joiner->state_count] = (hats_line_source){
            .is_in_scope = hats_scope_has_source(joiner->scope, name), .epoch = UINT64_MAX};
    }
    if (states[number].epoch != joiner->epoch) {
        states[number].epoch = joiner->epoch;
        states[number].lacks_start = entry->kind == HATS_ENTRY_RESUMED_SOURCE;
    }
    return true;
}

/* `line` has its bytes, and what is known of its end. */
static bool end_line(hats_line_joiner *joiner, hats_line_source *state, hats_trail_line line,
                     hats_error *error) {
    bool ok = true;
    if (state->is_shown && joiner->visit != NULL) {
        line.source = (uint32_t)(state - joiner->states);
        line.time = state->time;
        line.entry = state->entry;
        line.number = state->lines;
        line.is_too_long = state->is_too_long || line.bytes.size > joiner->longest;
        line.bytes = line.is_too_long ? (hats_bytes){NULL, 0} : line.bytes;
        line.is_fragment |= state->lacks_start;
        ok = joiner->visit(joiner->context, &line, error);
    }
    state->lacks_start = state->is_shown = state->is_too_long = false;
    if (state->pending.data != NULL) {
        hats_buffer_free(&state->pending);
    }
    return ok;
}

static bool end_early(hats_line_joiner *joiner, hats_line_source *state, bool is_fragment,
                      hats_error *error) {
    return end_line(joiner, state,
                    (hats_trail_line){.bytes = hats_buffer_bytes(&state->pending),
                                      .is_fragment = is_fragment,
                                      .is_unfinished = true},
                    error);
}

static bool take_hidden(hats_line_joiner *joiner, hats_line_source *state,
                        const hats_trail_entry *entry, hats_error *error) {
    if (!end_early(joiner, state, true, error)) {
        return false;
    }
    state->lacks_start = entry->kind == HATS_ENTRY_PIECE;
    const hats_trail_line line = {.source = (uint32_t)(state - joiner->states),
                                  .time = entry->time,
                                  .entry = entry->number,
                                  .is_hidden = true};
    return entry->time < joiner->scope->since || joiner->visit == NULL ||
           joiner->visit(joiner->context, &line, error);
}

static bool take_shown(hats_line_joiner *joiner, hats_line_source *state,
                       const hats_trail_entry *entry, hats_error *error) {
    if (!state->is_shown && entry->time >= joiner->scope->since) {
        state->is_shown = true;
        state->lines++;
        joiner->fragments += state->lacks_start;
    }
    state->time = entry->time;
    state->entry = entry->number;
    if (entry->kind == HATS_ENTRY_PIECE && !state->is_listed) {
        state->is_listed = true;
        hats_buffer_append_le(&joiner->in_pieces, (uint64_t)(state - joiner->states), 4);
    }
    hats_bytes bytes = entry->bytes;
    if (joiner->visit != NULL && (entry->kind == HATS_ENTRY_PIECE || state->pending.size > 0)) {
        state->is_too_long |= bytes.size > joiner->longest - state->pending.size;
        hats_buffer_append(&state->pending, bytes.data, state->is_too_long ? 0 : bytes.size);
        if (state->pending.failed) {
            return hats_out_of_memory(error);
        }
        bytes = hats_buffer_bytes(&state->pending);
    }
    return entry->kind == HATS_ENTRY_PIECE ||
           end_line(joiner, state, (hats_trail_line){.bytes = bytes}, error);
}

bool hats_line_joiner_take(hats_line_joiner *joiner, const hats_trail_entry *entry,
                           hats_error *error) {
    if (hats_is_source_kind(entry->kind)) {
        return declare(joiner, entry, error);
    }
    if (entry->kind == HATS_ENTRY_EVENT || entry->time >= joiner->scope->until) {
        return true;
    }
    hats_line_source *state = &joiner->states[joiner->numbers[entry->source - 1]];
    if (!state->is_in_scope) {
        return true;
    }
    return entry->is_withheld || entry->kind == HATS_ENTRY_LOSS
               ? take_hidden(joiner, state, entry, error)
               : take_shown(joiner, state, entry, error);
}

bool hats_line_joiner_flush(hats_line_joiner *joiner, hats_error *error) {
    bool ok = !joiner->in_pieces.failed || hats_out_of_memory(error);
    for (size_t i = 0; ok && i < joiner->in_pieces.size / 4; i++) {
        hats_line_source *state = &joiner->states[hats_column_at(joiner->in_pieces.data, i)];
        state->is_listed = false;
        ok = end_early(joiner, state, false, error);
    }
    hats_buffer_truncate(&joiner->in_pieces, 0);
    joiner->epoch++;
    return ok;
}

void hats_line_joiner_free(hats_line_joiner *joiner) {
    for (size_t i = 0; i < joiner->state_count; i++) {
        hats_buffer_free(&joiner->states[i].pending);
    }
    hats_buffer_free(&joiner->in_pieces);
    free(joiner->states);
    free(joiner->numbers);
}
