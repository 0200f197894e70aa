/* The lines in scope, for the stages that judge a log. They go out a few at a time, ahead of their
 * segment's own record, and as in a bundle's log they have no line end and are never empty. */
#include "reader.h"

#include "json/outline.h"

#include <stdlib.h>

enum {
    LINE_TRIMMINGS = 5, /* a byte order mark, CR and LF */
    MOST_AT_ONCE = 256,
    MOST_BYTES = 256 * 1024,
    MEMBER_COUNT = 6,
};

typedef struct trail_entries {
    uint64_t largest;
    hats_arena text;
    size_t bytes;
    size_t count;
    hats_value items[MOST_AT_ONCE];
    hats_member members[MOST_AT_ONCE][MEMBER_COUNT];
    uint64_t total;
} trail_entries;

static hats_rc emit_waiting(trail_reader *self) {
    trail_entries *entries = self->entries;
    const trail_file *file = self->current->file;
    const hats_phrase_text label = trail_label(file);
    const hats_record record = {
        .size = sizeof record, .kind = "node", .label = label.text, .id = file->number};
    const hats_member members[] = {
        {HATS_ENTRIES_FIELD, hats_make_list(entries->items, entries->count)},
        {"node_index", hats_make_count(file->number)},
        {"action_type", hats_make_text(HATS_SEGMENT_ACTION)},
        {"opened", hats_make_time(file->opened)},
        {"timestamp", hats_make_time(file->closed)},
    };
    const hats_value fields = hats_make_map(members, HATS_COUNT(members));
    const hats_rc rc = self->stage->host->emit(self->stage, &record, &fields, NULL);
    entries->count = entries->bytes = 0;
    hats_arena_reset(&entries->text);
    return rc;
}

/* `members` has all but the number, from its second item on. */
static hats_rc add_entry(trail_reader *self, size_t member_count) {
    trail_entries *entries = self->entries;
    hats_member *members = entries->members[entries->count];
    members[0] = (hats_member){"number", hats_make_count(entries->total++)};
    entries->items[entries->count++] = hats_make_map(members, member_count);
    return entries->count == MOST_AT_ONCE || entries->bytes >= MOST_BYTES ? emit_waiting(self)
                                                                          : HATS_OK;
}

static hats_bytes trimmed(hats_bytes line) {
    if (line.size > 0 && line.data[line.size - 1] == '\n') {
        line.size--;
        line.size -= line.size > 0 && line.data[line.size - 1] == '\r';
    }
    return hats_bytes_start_with(line, "\xef\xbb\xbf") ? (hats_bytes){line.data + 3, line.size - 3}
                                                       : line;
}

/* Whether the rest of the line may have been recorded after the period. A whole JSON object lacks
 * no more than its line end, which some logs never write. */
static bool is_cut_short(const trail_reader *self, const hats_trail_line *line, hats_bytes bytes) {
    if (!line->is_unfinished || self->scope.until == INT64_MAX ||
        (self->end == self->file_count && self->files[self->end - 1].closed < self->scope.until)) {
        return false;
    }
    hats_json_outline outline = {.allows_lone_surrogates = true};
    const bool is_whole = hats_json_outline_make(&outline, bytes) == HATS_OUTLINE_MADE &&
                          outline.nodes->type == HATS_JSON_OBJECT;
    hats_json_outline_free(&outline);
    return !is_whole;
}

static bool take_line(void *context, const hats_trail_line *line, hats_error *error) {
    trail_reader *self = context;
    trail_entries *entries = self->entries;
    const hats_bytes bytes = trimmed(line->bytes);
    const hats_bytes source = self->sources.items[line->source].name;
    hats_member *members = entries->members[entries->count];
    size_t count = 1;
    members[count++] = (hats_member){"line", hats_make_count(line->number)};
    members[count++] = (hats_member){"source", trail_text(source)};
    members[count++] = (hats_member){"time", hats_make_time(line->time)};
    members[count++] = (hats_member){"entry", hats_make_count(line->entry)};
    if (line->is_hidden || line->is_fragment || is_cut_short(self, line, bytes)) {
        members[count++] = (hats_member){"is_hidden", hats_make_bool(true)};
    } else if (!line->is_too_long && bytes.size <= entries->largest) {
        if (bytes.size == 0) {
            return true;
        }
        /* A line that fills the part goes out before this call returns. */
        const void *copy =
            bytes.size >= MOST_BYTES
                ? bytes.data
                : (const uint8_t *)hats_arena_copy(&entries->text, bytes.data, bytes.size);
        if (copy == NULL) {
            return hats_out_of_memory(error);
        }
        members[count++] = (hats_member){"bytes", hats_make_bytes(copy, bytes.size)};
    }
    entries->bytes += bytes.size + source.size;
    return hats_host_did(add_entry(self, count), error);
}

hats_rc trail_entries_open(trail_reader *self) {
    const uint64_t largest = self->stage->host->run_info(self->stage)->largest_entry;
    if (largest == 0) {
        return HATS_OK;
    }
    self->entries = calloc(1, sizeof *self->entries);
    if (self->entries == NULL) {
        return hats_stage_out_of_memory(self->stage);
    }
    self->entries->largest = largest;
    self->joiner.visit = take_line;
    self->joiner.context = self;
    self->joiner.longest = largest < SIZE_MAX / 2 ? (size_t)largest + LINE_TRIMMINGS : SIZE_MAX / 2;
    return HATS_OK;
}

hats_rc trail_entries_break(trail_reader *self) {
    if (!hats_line_joiner_flush(&self->joiner, &self->error)) {
        return trail_fail(self);
    }
    if (self->entries == NULL) {
        return HATS_OK;
    }
    self->entries->members[self->entries->count][1] =
        (hats_member){"is_hidden", hats_make_bool(true)};
    return add_entry(self, 2);
}

hats_rc trail_entries_emit(trail_reader *self, bool is_at_end) {
    if (is_at_end && !hats_line_joiner_flush(&self->joiner, &self->error)) {
        return trail_fail(self);
    }
    return self->entries != NULL && self->entries->count > 0 ? emit_waiting(self) : HATS_OK;
}

hats_rc trail_entries_summarise(trail_reader *self) {
    if (self->entries == NULL) {
        return HATS_OK;
    }
    HATS_TRY(hats_add_fact(self->stage, "compared", hats_make_bool(true)));
    return hats_add_fact(self->stage, "entries_sealed", hats_make_count(self->entries->total));
}

void trail_entries_free(trail_entries *entries) {
    if (entries != NULL) {
        hats_arena_free(&entries->text);
        free(entries);
    }
}
