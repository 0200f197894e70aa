/* The checkpoints that the caller got elsewhere, and the trail's own roots at their sizes. */
#include "reader.h"

#include "base/escape.h"

#include <stdlib.h>

enum {
    LARGEST_CHECKPOINT = 1024 * 1024,
    MOST_CHECKPOINTS = 4096,
};

static int compare_checkpoints(const void *left, const void *right) {
    const hats_note_checkpoint *a = &((const trail_checkpoint *)left)->stated;
    const hats_note_checkpoint *b = &((const trail_checkpoint *)right)->stated;
    if (a->size != b->size) {
        return a->size < b->size ? -1 : 1;
    }
    const int order = memcmp(a->root, b->root, sizeof a->root);
    return order != 0 ? order
                      : strcmp(((const trail_checkpoint *)left)->path,
                               ((const trail_checkpoint *)right)->path);
}

hats_rc trail_read_checkpoints(trail_reader *self) {
    hats_stage *stage = self->stage;
    const hats_value *paths = hats_option(stage, "checkpoint");
    if (paths->size > MOST_CHECKPOINTS) {
        (void)hats_fail(&self->error,
                        "a trail can be held against at most %d checkpoints; keep the latest of "
                        "each witness",
                        MOST_CHECKPOINTS);
        return trail_fail(self);
    }
    self->checkpoints = hats_arena_array(&self->arena, paths->size, sizeof *self->checkpoints);
    if (self->checkpoints == NULL) {
        return hats_stage_out_of_memory(stage);
    }
    for (size_t i = 0; i < paths->size; i++) {
        trail_checkpoint *given = &self->checkpoints[self->checkpoint_count++];
        hats_value file;
        given->path = paths->as.items[i].as.text;
        HATS_TRY(stage->host->read_file(stage, &paths->as.items[i], LARGEST_CHECKPOINT, &file));
        if (!hats_note_checkpoint_parse(hats_value_bytes(&file), &given->stated, &self->error)) {
            return hats_stage_fail(stage, given->path, &self->error);
        }
    }
    qsort(self->checkpoints, self->checkpoint_count, sizeof *self->checkpoints,
          compare_checkpoints);
    return HATS_OK;
}

static hats_rc check_origin(trail_reader *self, const trail_checkpoint *given) {
    if (hats_bytes_is(given->stated.origin, self->names.origin)) {
        return HATS_OK;
    }
    (void)hats_fail(&self->error,
                    "this checkpoint is for %s, and the trail is %s; get one for that origin",
                    hats_excerpt(given->stated.origin).text, self->names.origin);
    return hats_stage_fail(self->stage, given->path, &self->error);
}

hats_rc trail_list_checkpoints(trail_reader *self, hats_value *list) {
    hats_value *items = hats_arena_array(&self->arena, self->checkpoint_count, sizeof *items);
    hats_member(*parts)[2] = hats_arena_array(&self->arena, self->checkpoint_count, sizeof *parts);
    size_t count = 0;
    if (items == NULL || parts == NULL) {
        return hats_stage_out_of_memory(self->stage);
    }
    for (size_t i = 0; i < self->checkpoint_count; i++) {
        const trail_checkpoint *given = &self->checkpoints[i];
        const uint64_t size = given->stated.size < INT64_MAX ? given->stated.size : INT64_MAX;
        HATS_TRY(check_origin(self, given));
        if (i == 0 || compare_checkpoints(given - 1, given) != 0) {
            parts[i][0] = (hats_member){"size", hats_make_count(size)};
            parts[i][1] =
                (hats_member){"root", hats_make_bytes(given->stated.root, HATS_HASH_SIZE)};
            items[count++] = hats_make_map(parts[i], 2);
        }
    }
    *list = count > 0 ? hats_make_list(items, count) : hats_make_absent();
    return HATS_OK;
}

uint64_t trail_checkpoint_from(const trail_reader *self, uint64_t size) {
    for (size_t i = 0; i < self->checkpoint_count; i++) {
        if (self->checkpoints[i].stated.size >= size) {
            return self->checkpoints[i].stated.size;
        }
    }
    return UINT64_MAX;
}

void trail_note_root(const trail_reader *self, trail_segment *segment) {
    trail_root noted = {.size = segment->tree.end};
    if (trail_checkpoint_from(self, noted.size) == noted.size) {
        hats_range_root(&segment->tree, noted.root);
        hats_buffer_append(&segment->roots, &noted, sizeof noted);
    }
}
