/* An entry that has its digest is held against what its node says, and passed to later stages. */
#include "payload.h"

#include "base/buffer.h"
#include "canon/time.h"

#include <inttypes.h>

static hats_rc report_misdescribed(const payload *state, const hats_log_entry *entry,
                                   const char *field, const char *derived, const char *stated) {
    HATS_TRY(hats_answer(state->stage, HATS_INTACT, HATS_NO, "a node misdescribes its line"));
    return payload_report_on_line(
        state->stage,
        (hats_finding){.severity = HATS_FAILURE,
                       .code = "PAYLOAD_MISDESCRIBED",
                       .record = state->node,
                       .field = field,
                       .expected = derived,
                       .actual = stated,
                       .message =
                           hats_phrase("line %" PRIu64 " of the %s gives the %s %s, but "
                                       "its node says %s",
                                       entry->line, state->excerpt != NULL ? "excerpt" : "log",
                                       field, derived, stated)
                               .text});
}

static hats_rc check_description(const payload *state, const hats_log_entry *entry,
                                 const hats_log_description *derived) {
    const hats_value *action = hats_field(state->stage, state->node, "action_type");
    const hats_value *time = hats_field(state->stage, state->node, "timestamp");
    if (state->fields.action != NULL && !hats_is_text(action, derived->action)) {
        HATS_TRY(
            report_misdescribed(state, entry, "action_type", derived->action, action->as.text));
    }
    if (state->fields.time != NULL && time->as.integer != derived->time) {
        HATS_TRY(report_misdescribed(state, entry, "timestamp",
                                     hats_time_format(derived->time).text,
                                     hats_time_format(time->as.integer).text));
    }
    return HATS_OK;
}

static bool keep_entry(payload *state, const hats_log_entry *entry, hats_error *error) {
    hats_value *entries =
        hats_grow(state->entries, &state->entry_capacity, state->entry_count + 1, sizeof *entries);
    if (entries == NULL) {
        return hats_out_of_memory(error);
    }
    state->entries = entries;
    const hats_bytes bytes = hats_log_entry_bytes(entry);
    hats_member *members = hats_arena_array(&state->arena, 3, sizeof *members);
    const char *copy = hats_arena_copy(&state->arena, bytes.data, bytes.size);
    if (members == NULL || copy == NULL) {
        return hats_out_of_memory(error);
    }
    members[0] = (hats_member){"number", hats_make_count(entry->number)};
    members[1] = (hats_member){"line", hats_make_count(entry->line)};
    members[2] = (hats_member){"bytes", hats_make_bytes((const uint8_t *)copy, bytes.size)};
    entries[state->entry_count++] = hats_make_map(members, entry->data != NULL ? 3 : 2);
    return true;
}

bool payload_take_entry(void *state, const hats_log_entry *entry, hats_error *error) {
    payload *self = state;
    if (self->deriver != NULL && !self->is_span && !self->node->is_malformed) {
        hats_log_description derived;
        if (!hats_log_derive(self->deriver, hats_log_entry_bytes(entry), self->is_first_node,
                             self->previous_time, &derived, error) ||
            !hats_host_did(check_description(self, entry, &derived), error)) {
            return false;
        }
    }
    return !self->annotates || keep_entry(self, entry, error);
}

hats_rc payload_annotate_node(payload *state) {
    if (state->annotates) {
        HATS_TRY(hats_annotate(state->stage, state->node, "entries",
                               hats_make_list(state->entries, state->entry_count)));
        state->entry_count = 0;
        hats_arena_reset(&state->arena);
    }
    return HATS_OK;
}
