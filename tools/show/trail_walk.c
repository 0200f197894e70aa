/* A segment is known to be sound only at its end, and is too large to hold back until then. So the
 * segments of the run are read again, a chunk at each step. */
#include "pinned_file.h"
#include "sound_segments.h"
#include "walk.h"

#include "trail/lines.h"
#include "trail/names.h"
#include "trail/segment.h"

#include <stdlib.h>

/* What is learnt of a segment when it is first opened, so that a later query can pass it by. */
typedef struct {
    const hats_file_info *file;
    uint64_t number;
    bool is_sound;
    int64_t opened, closed;
    uint64_t end; /* the entry after its last */
} segment;

typedef struct {
    hats_line_walk walk;
    hats_folder folder;
    hats_sound_segments sound;
    hats_buffer segments;
    size_t known_count; /* so many of them have been opened */

    size_t next;
    const segment *unread; /* the one whose head, and no more, the reader has read */
    const segment *last;   /* that gave entries */
    bool is_in_segment;
    char machine[HATS_TRAIL_NAME_MAX + 1]; /* as that segment has it */
    hats_trail_sources sources;
    hats_line_joiner joiner;
    hats_pinned_file file;
    hats_segment_reader reader;
    hats_chunk_room room;
} trail_walk;

static bool offer_line(void *context, const hats_trail_line *joined, hats_error *error) {
    trail_walk *w = context;
    if (joined->is_hidden) {
        return true;
    }
    const hats_bytes source = w->sources.items[joined->source].name;
    const bool has_lf = joined->bytes.data[joined->bytes.size - 1] == '\n';
    const hats_line line = {.flags = (has_lf ? 0U : HATS_LINE_UNFINISHED) |
                                     (joined->is_fragment ? HATS_LINE_FRAGMENT : 0U) |
                                     (w->last->is_sound ? 0U : HATS_LINE_UNVERIFIED),
                            .text = joined->bytes.data,
                            .text_size = joined->bytes.size - has_lf,
                            .source = source.data,
                            .source_size = source.size,
                            .entry = joined->entry,
                            .machine = w->machine,
                            .segment = w->last->number,
                            .time = joined->time};
    return hats_selection_offer(w->walk.selection, &line, error);
}

static bool read_chunk(trail_walk *w, hats_error *error) {
    if (!hats_segment_next(&w->reader, &w->room, &w->is_in_segment, error)) {
        return false;
    }
    const char *damage = w->is_in_segment ? hats_chunk_unpack_text(&w->room) : w->reader.damage;
    if (damage != NULL) {
        w->is_in_segment = false;
        return !w->last->is_sound ||
               hats_fault(error, "a segment that was verified cannot be read: %s", damage);
    }
    hats_chunk_place place = {0};
    hats_trail_entry entry;
    while (w->is_in_segment && hats_chunk_next(&w->room.chunk, &place, &entry)) {
        if (!hats_line_joiner_take(&w->joiner, &entry, error)) {
            return false;
        }
    }
    return true;
}

static bool open_segment(trail_walk *w, const segment *s, hats_error *error) {
    if (w->unread == s) {
        return true;
    }
    w->unread = s;
    return hats_pinned_open(&w->file, &w->folder, s->file->inside, s->file->sha256, error) &&
           hats_segment_open(&w->reader, hats_source_of_pinned(&w->file), s->number, &w->sources,
                             error);
}

static bool is_needed(const trail_walk *w, const segment *s) {
    const hats_line_selection *selection = w->walk.selection;
    if (!s->is_sound && !hats_selection_wants_unverified(selection)) {
        return false;
    }
    return s->number >= selection->query.first_segment && s->end > selection->query.first_entry &&
           hats_scope_overlaps(&selection->scope, s->opened, s->closed);
}

static bool learn(trail_walk *w, segment *s, hats_error *error) {
    if (!open_segment(w, s, error)) {
        return false;
    }
    const hats_segment_head *head = w->reader.has_head ? &w->reader.head : NULL;
    s->is_sound = hats_segment_is_sound(&w->sound, s->number, head);
    if (head != NULL) {
        s->opened = head->statement.opened;
        s->closed = head->statement.closed;
        s->end = head->statement.first + head->statement.count;
    }
    w->known_count++;
    return true;
}

/* Nothing says what came between two segments that are not neighbours, and no verified line may
 * take a part from a segment that failed. */
static bool continues_last(const trail_walk *w, const segment *s) {
    return w->last != NULL && w->last->number + 1 == s->number && w->last->is_sound && s->is_sound;
}

static bool step(hats_line_walk *walk, hats_error *error) {
    trail_walk *w = (trail_walk *)walk;
    segment *segments = (void *)w->segments.data;
    if (w->is_in_segment) {
        return read_chunk(w, error);
    }
    if (w->next == w->segments.size / sizeof *segments) {
        walk->has_ended = true;
        return hats_line_joiner_flush(&w->joiner, error);
    }
    segment *s = &segments[w->next];
    if (w->next == w->known_count && !learn(w, s, error)) {
        return false;
    }
    if (w->last != NULL && !(is_needed(w, s) && continues_last(w, s))) {
        const bool ok = hats_line_joiner_flush(&w->joiner, error);
        w->last = NULL;
        return ok;
    }
    if (!is_needed(w, s)) {
        walk->selection->left_out += !s->is_sound;
        w->next++;
        return true;
    }
    if (!open_segment(w, s, error)) {
        return false;
    }
    memcpy(w->machine, w->reader.head.statement.trail.name, sizeof w->machine);
    w->unread = NULL;
    w->last = s;
    w->is_in_segment = true;
    w->next++;
    return true;
}

static void forget_lines(trail_walk *w) {
    hats_line_joiner_free(&w->joiner);
    hats_sources_free(&w->sources);
    w->joiner = (hats_line_joiner){.scope = w->joiner.scope,
                                   .sources = &w->sources,
                                   .visit = offer_line,
                                   .context = w,
                                   .longest = SIZE_MAX};
}

static bool rewind_walk(hats_line_walk *walk, hats_error *error) {
    trail_walk *w = (trail_walk *)walk;
    (void)error;
    forget_lines(w);
    w->next = 0;
    w->unread = w->last = NULL;
    w->is_in_segment = false;
    return true;
}

static void close_walk(hats_line_walk *walk) {
    trail_walk *w = (trail_walk *)walk;
    forget_lines(w);
    hats_chunk_room_free(&w->room);
    hats_segment_reader_free(&w->reader);
    hats_pinned_close(&w->file);
    hats_buffer_free(&w->segments);
    hats_sound_segments_free(&w->sound);
    hats_folder_close(&w->folder);
    free(w);
}

hats_line_walk *hats_trail_walk_open(const hats_result *result, const hats_scope *scope,
                                     hats_zip_cache *zips, hats_error *error) {
    trail_walk *w = calloc(1, sizeof *w);
    if (w == NULL) {
        (void)hats_out_of_memory(error);
        return NULL;
    }
    w->walk = (hats_line_walk){.rewind = rewind_walk, .step = step, .close = close_walk};
    w->joiner.scope = scope;
    hats_sound_segments_start(&w->sound, result);
    segment s = {0};
    for (size_t i = 0; (s.file = hats_result_file(result, i)) != NULL; i++) {
        if (s.file->parameter[0] == '\0' &&
            hats_trail_file_number(s.file->inside, HATS_SEGMENT_SUFFIX, &s.number)) {
            hats_buffer_append(&w->segments, &s, sizeof s);
        }
    }
    if (!hats_folder_open(&w->folder, hats_result_input(result), zips, error) ||
        (w->segments.failed && !hats_out_of_memory(error))) {
        close_walk(&w->walk);
        return NULL;
    }
    return &w->walk;
}
