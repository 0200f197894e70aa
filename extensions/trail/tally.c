/* Counts what is in scope: lines by source, what is lost or withheld, and the recorder's events. */
#include "reader.h"

#include "json/reader.h"

#include <stdlib.h>

/* A routine event must not crowd out a rare one, so a few of each name are kept. */
enum {
    MOST_NAMES = 32,
    KEPT_OF_A_NAME = 3,
    LONGEST_NAME = 40,
    LONGEST_TEXT = 400,
};

enum {
    HOUR_MS = 3600 * 1000
};

typedef struct {
    char name[LONGEST_NAME + 1];
    uint64_t count;
    hats_member examples[KEPT_OF_A_NAME][3];
} event_group;

typedef struct trail_events {
    hats_json_reader *json;
    size_t count;
    event_group groups[MOST_NAMES + 1]; /* the last is for all further names */
} trail_events;

/* No verdict rests on an event's JSON, so whatever cannot be read has the name "other". */
static hats_bytes name_of(hats_json_reader *json, hats_bytes event) {
    hats_json_token token;
    hats_error unused;
    hats_json_start_bytes(json, event);
    bool goes_on = hats_json_next(json, &token, &unused) && token.type == HATS_JSON_OBJECT;
    while (goes_on && hats_json_next(json, &token, &unused) && token.type == HATS_JSON_NAME) {
        const bool is_it = hats_bytes_is(token.text, "event");
        goes_on = hats_json_next(json, &token, &unused);
        if (goes_on && is_it && token.type == HATS_JSON_STRING && token.text.size > 0 &&
            token.text.size <= LONGEST_NAME &&
            memchr(token.text.data, 0, token.text.size) == NULL) {
            return token.text;
        }
        goes_on = goes_on && hats_json_skim(json, &token, &unused);
    }
    return hats_bytes_of("other");
}

static event_group *group_of(trail_events *events, hats_bytes name) {
    for (size_t i = 0; i < events->count; i++) {
        if (i == MOST_NAMES || hats_bytes_is(name, events->groups[i].name)) {
            return &events->groups[i];
        }
    }
    event_group *added = &events->groups[events->count++];
    name = events->count <= MOST_NAMES ? name : hats_bytes_of("further events");
    memcpy(added->name, name.data, name.size);
    return added;
}

static bool note_event(trail_reader *self, const hats_trail_entry *entry, hats_value source) {
    if (self->events == NULL && (self->events = calloc(1, sizeof *self->events)) != NULL) {
        self->events->json = hats_json_new(&(hats_json_options){.allow_repeated_members = true});
    }
    if (self->events == NULL || self->events->json == NULL) {
        return hats_out_of_memory(&self->error);
    }
    const hats_bytes name = name_of(self->events->json, entry->bytes);
    if (hats_bytes_is(name, "watching") || hats_bytes_is(name, "following")) { /* routine */
        return true;
    }
    event_group *group = group_of(self->events, name);
    if (group->count++ >= KEPT_OF_A_NAME) {
        return true;
    }
    const size_t size = entry->bytes.size < LONGEST_TEXT ? entry->bytes.size : LONGEST_TEXT;
    const char *text = hats_arena_copy(&self->arena, entry->bytes.data, size);
    hats_member *members = group->examples[group->count - 1];
    members[0] = (hats_member){"time", hats_make_time(entry->time)};
    members[1] = (hats_member){"source", source};
    members[2] = (hats_member){"text", hats_make_sized_text(text, size)};
    return text != NULL || hats_out_of_memory(&self->error);
}

hats_rc trail_list_events(trail_reader *self, hats_value *list) {
    const size_t count = self->events != NULL ? self->events->count : 0;
    hats_value *items = hats_arena_array(&self->arena, count, sizeof *items);
    hats_member(*members)[3] = hats_arena_array(&self->arena, count, sizeof *members);
    hats_value(*examples)[KEPT_OF_A_NAME] = hats_arena_array(&self->arena, count, sizeof *examples);
    if (items == NULL || members == NULL || examples == NULL) {
        return hats_stage_out_of_memory(self->stage);
    }
    for (size_t i = 0; i < count; i++) {
        const event_group *group = &self->events->groups[i];
        size_t kept = 0;
        for (; kept < group->count && kept < KEPT_OF_A_NAME; kept++) {
            examples[i][kept] = hats_make_map(group->examples[kept], 3);
        }
        members[i][0] = (hats_member){"event", hats_make_text(group->name)};
        members[i][1] = (hats_member){"count", hats_make_count(group->count)};
        members[i][2] = (hats_member){"first", hats_make_list(examples[i], kept)};
        items[i] = hats_make_map(members[i], 3);
    }
    *list = hats_make_list(items, count);
    return HATS_OK;
}

void trail_events_free(trail_events *events) {
    if (events != NULL) {
        hats_json_free(events->json);
        free(events);
    }
}

static bool add_tallies(trail_reader *self) {
    const size_t count = self->joiner.state_count;
    trail_source_tally *tallies =
        hats_grow(self->tallies, &self->tally_capacity, count, sizeof *tallies);
    if (tallies == NULL) {
        return hats_out_of_memory(&self->error);
    }
    for (self->tallies = tallies; self->tally_count < count; self->tally_count++) {
        tallies[self->tally_count] = (trail_source_tally){0};
    }
    return true;
}

static void note_absence(trail_absence *absence, uint32_t source, int64_t time) {
    if (absence->count++ == 0) {
        absence->source = source;
        absence->time = time;
    }
}

static trail_span *last_span(const hats_buffer *spans) {
    return spans->size > 0 ? (trail_span *)(void *)(spans->data + spans->size) - 1 : NULL;
}

/* Lines share a span unless a whole hour of the clock lies between them, so that the spans show
 * exactly which hours have such lines. */
static bool note_hidden(trail_reader *self, hats_buffer *spans, int64_t time) {
    trail_span *last = last_span(spans);
    if (last != NULL && time >= last->until - 1 &&
        time / HOUR_MS <= (last->until - 1) / HOUR_MS + 1) {
        last->until = time + 1;
        last->count++;
    } else {
        hats_buffer_append(spans, &(trail_span){time, time + 1, 1}, sizeof(trail_span));
    }
    return !spans->failed || hats_out_of_memory(&self->error);
}

/* A recorder declares in each segment the sources that it follows, and the quiet ones last. So a
 * declaration speaks for its whole segment. */
static bool note_followed(trail_reader *self, const trail_file *file,
                          const hats_trail_entry *entry) {
    const hats_scope *scope = &self->scope;
    const uint32_t source = self->joiner.numbers[entry->source - 1];
    trail_source_tally *tally = &self->tallies[source];
    if (!self->joiner.states[source].is_in_scope ||
        !hats_scope_overlaps(scope, file->opened, file->closed) ||
        (tally->declared_in == NULL && self->followed_sources++ >= TRAIL_MOST_LISTED)) {
        return true;
    }
    const trail_span span = {file->opened > scope->since ? file->opened : scope->since,
                             file->closed < scope->until ? file->closed : scope->until, 1};
    if (tally->declared_in != NULL && tally->declared_in->number + 1 == file->number) {
        last_span(&tally->followed)->until = span.until;
    } else if (tally->followed_count++ >= TRAIL_MOST_FOLLOWED) {
        *last_span(&tally->followed) = span;
    } else {
        hats_buffer_append(&tally->followed, &span, sizeof span);
    }
    tally->declared_in = file;
    return !tally->followed.failed || hats_out_of_memory(&self->error);
}

static bool count_entry(trail_reader *self, trail_segment *segment, trail_erasure *erasures,
                        const hats_trail_entry *entry) {
    const bool is_in_period = hats_scope_has_time(&self->scope, entry->time);
    if (hats_is_source_kind(entry->kind)) {
        return add_tallies(self) && note_followed(self, segment->file, entry);
    }
    if (entry->source == 0) {
        return !is_in_period || note_event(self, entry, hats_make_absent());
    }
    const uint32_t source = self->joiner.numbers[entry->source - 1];
    if (!self->joiner.states[source].is_in_scope) {
        return true;
    }
    if (entry->kind == HATS_ENTRY_LOSS) {
        note_absence(&segment->lost, source, entry->time);
        if (is_in_period) {
            note_absence(&segment->lost_in_scope, source, entry->time);
        }
    }
    if (!is_in_period) {
        return true;
    }
    if (!hats_is_text_kind(entry->kind)) {
        return note_event(self, entry, trail_text(self->sources.items[source].name));
    }
    trail_source_tally *tally = &self->tallies[source];
    if (!entry->is_withheld) {
        tally->first = tally->bytes == 0 ? entry->time : tally->first;
        tally->last = entry->time;
        tally->bytes += entry->bytes.size;
        return true;
    }
    tally->withheld++;
    if (trail_count_erased(erasures, entry)) {
        return note_hidden(self, &self->erased, entry->time);
    }
    note_absence(&segment->withheld, source, entry->time);
    return note_hidden(self, &self->withheld, entry->time);
}

hats_rc trail_tally(trail_reader *self, trail_segment *segment, const hats_chunk *chunk) {
    const uint64_t fragments_before = self->joiner.fragments;
    trail_erasure *erasures = trail_erasures_in(self, chunk);
    hats_chunk_place place = {0};
    for (hats_trail_entry entry; hats_chunk_next(chunk, &place, &entry);) {
        if (!hats_line_joiner_take(&self->joiner, &entry, &self->error) ||
            !count_entry(self, segment, erasures, &entry)) {
            return trail_fail(self);
        }
    }
    segment->fragments += self->joiner.fragments - fragments_before;
    return HATS_OK;
}
