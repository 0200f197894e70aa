/* Which segments are checked: "Which segments" in docs/reference/trail.md. */
#include "reader.h"

#include "trail/names.h"

#include <stdlib.h>

static void include(trail_reader *self, size_t index) {
    self->begin = index < self->begin ? index : self->begin;
    self->asked_end = index >= self->asked_end ? index + 1 : self->asked_end;
}

/* A bound that lies in no segment takes in the one beyond it, so that the gap shows. */
static void choose_for_period(trail_reader *self) {
    const hats_scope *scope = &self->scope;
    bool holds_since = false, holds_until = false;
    size_t before = SIZE_MAX, after = SIZE_MAX;
    self->begin = SIZE_MAX;
    self->asked_end = 0;
    for (size_t i = 0; i < self->file_count; i++) {
        const trail_file *file = &self->files[i];
        if (!file->is_readable) {
            continue;
        }
        if (hats_scope_overlaps(scope, file->opened, file->closed)) {
            include(self, i);
        }
        holds_since |= file->opened <= scope->since && scope->since < file->closed;
        holds_until |= file->opened < scope->until && scope->until <= file->closed;
        before = file->closed <= scope->since ? i : before;
        after = file->opened >= scope->until && after == SIZE_MAX ? i : after;
    }
    if (!holds_since && before != SIZE_MAX) {
        include(self, before);
    }
    if (!holds_until && after != SIZE_MAX) {
        include(self, after);
    }
    if (scope->since == INT64_MIN) {
        include(self, 0);
    }
    if (scope->until == INT64_MAX) {
        include(self, self->file_count - 1);
    }
    self->end = self->asked_end;
}

static bool has_checkpoint(const trail_reader *self, const trail_file *file) {
    (void)self;
    return file->has_checkpoint;
}

static bool has_stamp(const trail_reader *self, const trail_file *file) {
    (void)self;
    return file->has_stamp;
}

static bool holds_given_size(const trail_reader *self, const trail_file *file) {
    return file->is_readable && file->first <= self->checkpoint.size &&
           self->checkpoint.size <= file->tree_size;
}

/* Up to the first segment that helps, from the last that was asked for on. */
static void extend(trail_reader *self, bool (*helps)(const trail_reader *, const trail_file *)) {
    for (size_t i = self->asked_end - 1; i < self->file_count; i++) {
        if (helps(self, &self->files[i])) {
            self->end = i >= self->end ? i + 1 : self->end;
            return;
        }
    }
}

static void choose(trail_reader *self) {
    choose_for_period(self);
    if (self->asked_end == 0) {
        return;
    }
    if (self->trust.anchors.witness_count > 0) {
        extend(self, has_checkpoint);
    }
    if (self->trust.anchors.authority_count > 0) {
        extend(self, has_stamp);
    }
    if (self->has_checkpoint) {
        extend(self, holds_given_size);
    }
}

static hats_rc note_key(trail_reader *self, const hats_segment_head *head) {
    const hats_public_key *keys = (const void *)self->keys.data;
    const size_t count = self->keys.size / sizeof *keys;
    for (size_t i = count; i-- > 0;) {
        if (memcmp(keys[i].id, head->statement.key_id, HATS_HASH_SIZE) == 0) {
            return HATS_OK;
        }
    }
    if (count == HATS_BUNDLE_MAX_KEYS) {
        (void)hats_fail(&self->error,
                        "these segments use more than %d keys; ask about a shorter period with "
                        "--since and --until",
                        HATS_BUNDLE_MAX_KEYS);
        return trail_fail(self);
    }
    if (count == 0) {
        self->names = head->statement.trail;
    }
    hats_public_key key;
    memcpy(key.bytes, head->key.data, sizeof key.bytes);
    memcpy(key.id, head->statement.key_id, sizeof key.id);
    hats_buffer_append(&self->keys, &key, sizeof key);
    return self->keys.failed ? hats_stage_out_of_memory(self->stage) : HATS_OK;
}

/* Sets `*was_misled` if a head turns out to be malformed past its statement. */
static hats_rc peek_heads(trail_reader *self, size_t begin, size_t end, bool takes_keys,
                          bool *was_misled) {
    uint8_t room[HATS_HEAD_REACH];
    hats_segment_head head;
    hats_buffer_truncate(&self->keys, 0);
    for (size_t i = begin; i < end; i++) {
        trail_file *file = &self->files[i];
        const bool seemed_readable = file->is_readable;
        HATS_TRY(trail_peek_head(self, file, room, &head));
        *was_misled |= seemed_readable != file->is_readable;
        HATS_TRY(takes_keys && file->is_readable ? note_key(self, &head) : HATS_OK);
    }
    return HATS_OK;
}

/* Statements are enough to choose by, unless one of them belongs to a malformed head. */
hats_rc trail_select(trail_reader *self) {
    bool was_misled = false;
    choose(self);
    HATS_TRY(peek_heads(self, self->begin, self->end, true, &was_misled));
    if (was_misled || self->keys.size == 0) {
        HATS_TRY(peek_heads(self, 0, self->file_count, false, &was_misled));
        choose(self);
        HATS_TRY(peek_heads(self, self->begin, self->end, true, &was_misled));
    }
    if (self->keys.size == 0) {
        (void)hats_fail(&self->error,
                        "no segment has a head that can be read, not even %s; check that you may "
                        "read the files, and that they were copied unchanged",
                        hats_trail_file(self->files[0].number, HATS_SEGMENT_SUFFIX).text);
        return trail_fail(self);
    }
    return HATS_OK;
}
