#include "selection.h"

static void lower(uint8_t *out, const uint8_t *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        out[i] = hats_ascii_lower(text[i]);
    }
}

bool hats_selection_start(hats_line_selection *selection, const hats_lines_query *query,
                          int64_t now, hats_error *error) {
    hats_selection_free(selection);
    char *text = hats_arena_text(&selection->arena, query->text != NULL ? query->text : "");
    const char *source =
        hats_arena_text(&selection->arena, query->source != NULL ? query->source : "*");
    if (text == NULL || source == NULL) {
        return hats_out_of_memory(error);
    }
    if ((query->flags & HATS_QUERY_ANY_CASE) != 0) {
        lower((uint8_t *)text, (const uint8_t *)text, strlen(text));
    }
    selection->query = (hats_lines_query){.flags = query->flags,
                                          .source = source,
                                          .text = text,
                                          .first_entry = query->first_entry,
                                          .first_segment = query->first_segment};
    selection->scope.patterns = &selection->query.source;
    selection->scope.pattern_count = query->source != NULL;
    return hats_scope_set_period(&selection->scope, query->since, query->until, now, error);
}

static bool has_text(hats_line_selection *selection, const hats_line *line) {
    const char *wanted = selection->query.text;
    const uint8_t *text = line->text;
    if (wanted[0] == '\0' || line->text_size == 0) {
        return wanted[0] == '\0';
    }
    if ((selection->query.flags & HATS_QUERY_ANY_CASE) != 0) {
        hats_buffer_truncate(&selection->folded, 0);
        uint8_t *folded = hats_buffer_extend(&selection->folded, line->text_size);
        if (folded == NULL) {
            return false;
        }
        lower(folded, line->text, line->text_size);
        text = folded;
    }
    return memmem(text, line->text_size, wanted, strlen(wanted)) != NULL;
}

bool hats_selection_offer(hats_line_selection *selection, const hats_line *line,
                          hats_error *error) {
    if (line->entry >= selection->query.first_entry &&
        hats_scope_has_time(&selection->scope, line->time) &&
        hats_scope_has_source(&selection->scope, (hats_bytes){line->source, line->source_size}) &&
        has_text(selection, line)) {
        hats_buffer_append(&selection->waiting, line, sizeof *line);
        hats_buffer_append(&selection->waiting, line->text, line->text_size);
    }
    return !(selection->waiting.failed || selection->folded.failed) || hats_out_of_memory(error);
}

bool hats_selection_take(hats_line_selection *selection, hats_line *line) {
    if (selection->taken == selection->waiting.size) {
        selection->taken = 0;
        hats_buffer_truncate(&selection->waiting, 0);
        return false;
    }
    const uint8_t *next = selection->waiting.data + selection->taken;
    memcpy(line, next, sizeof *line);
    line->text = next + sizeof *line;
    selection->taken += sizeof *line + line->text_size;
    return true;
}

void hats_selection_free(hats_line_selection *selection) {
    hats_arena_free(&selection->arena);
    hats_buffer_free(&selection->folded);
    hats_buffer_free(&selection->waiting);
    *selection = (hats_line_selection){0};
}
