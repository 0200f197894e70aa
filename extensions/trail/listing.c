/* What the directory holds. */
#include "reader.h"

#include "base/name.h"
#include "trail/names.h"

enum {
    MOST_ERASURES = 100000,
    BLOCK = 64 * 1024,
};

static hats_rc peek(trail_reader *self, const trail_file *file, uint8_t *room, size_t size,
                    hats_bytes *start) {
    const hats_trail_file_name name = hats_trail_file(file->number, HATS_SEGMENT_SUFFIX);
    *start = (hats_bytes){room, 0};
    const hats_rc rc = self->directory->peek(self->stage, name.text, room, size, &start->size);
    if (rc == HATS_OK && hats_segment_is_later_version(*start)) {
        (void)hats_fail(&self->error,
                        "%s is in a later format than this release of hats reads; upgrade hats",
                        name.text);
        return trail_fail(self);
    }
    return rc == HATS_UNAVAILABLE ? HATS_OK : rc;
}

static hats_rc peek_statement(trail_reader *self, trail_file *file) {
    uint8_t room[HATS_STATEMENT_REACH];
    hats_segment_statement statement;
    hats_bytes start;
    HATS_TRY(peek(self, file, room, sizeof room, &start));
    const bool is_readable = hats_segment_statement_parse(start, file->number, &statement) == NULL;
    hats_segment_file_describe(file, is_readable ? &statement : NULL);
    return HATS_OK;
}

hats_rc trail_peek_head(trail_reader *self, trail_file *file, uint8_t room[HATS_HEAD_REACH],
                        hats_segment_head *head) {
    hats_bytes start;
    HATS_TRY(peek(self, file, room, HATS_HEAD_REACH, &start));
    const bool is_readable =
        hats_segment_head_parse_next(start, file->number, &self->last_key, head) == NULL;
    hats_segment_file_describe(file, is_readable ? &head->statement : NULL);
    return HATS_OK;
}

static trail_file *segment_of(const trail_reader *self, const char *name, const char *suffix) {
    return hats_segment_file_find(self->files, self->file_count, name, suffix);
}

static bool is_later_anchor(const trail_reader *self, const char *name) {
    uint64_t number = 0;
    return (hats_trail_file_number(name, HATS_CHECKPOINT_SUFFIX, &number) ||
            hats_trail_file_number(name, HATS_STAMP_SUFFIX, &number)) &&
           self->file_count > 0 && number > self->files[self->file_count - 1].number;
}

static void sort_other(trail_reader *self, const hats_value *item) {
    const char *name = item->as.text;
    const hats_bytes bytes = hats_value_bytes(item);
    trail_file *file = NULL;
    if (segment_of(self, name, HATS_SEGMENT_SUFFIX) != NULL ||
        strcmp(name, HATS_RECORDER_DIRECTORY "/") == 0) {
        return;
    }
    if ((file = segment_of(self, name, HATS_CHECKPOINT_SUFFIX)) != NULL) {
        file->has_checkpoint = true;
    } else if ((file = segment_of(self, name, HATS_STAMP_SUFFIX)) != NULL) {
        file->has_stamp = true;
    } else if (name[0] != '.' && hats_name_ends_with(bytes, HATS_ERASURE_SUFFIX)) {
        self->erasures[self->erasure_count++].name = name;
    } else {
        self->other_files++;
        self->later_anchor = is_later_anchor(self, name) ? name : self->later_anchor;
        if (name[0] != '.' && hats_name_ends_with(bytes, ".zst")) { /* what *.zst would match */
            hats_buffer_append(&self->strays, item, sizeof *item);
        }
    }
}

static hats_rc list_names(trail_reader *self, hats_value *names) {
    if (!self->stage->host->input_info(self->stage)->is_directory) {
        (void)hats_fail(&self->error, "a trail is a directory of segments; name the directory");
        return trail_fail(self);
    }
    const hats_rc rc = self->directory->list(self->stage, names);
    if (rc == HATS_UNAVAILABLE) {
        (void)hats_fail(&self->error, "the directory cannot be listed");
        return trail_fail(self);
    }
    return rc;
}

hats_rc trail_list(trail_reader *self) {
    hats_value names = hats_make_absent();
    HATS_TRY(list_names(self, &names));
    size_t erasures = 0;
    for (size_t i = 0; i < names.size; i++) {
        erasures += hats_name_ends_with(hats_value_bytes(&names.as.items[i]), HATS_ERASURE_SUFFIX);
    }
    if (erasures > MOST_ERASURES) {
        (void)hats_fail(&self->error, "it has more than %d erasures, which is the limit",
                        MOST_ERASURES);
        return trail_fail(self);
    }
    self->files = hats_arena_array(&self->arena, names.size, sizeof *self->files);
    self->erasures = hats_arena_array(&self->arena, erasures, sizeof *self->erasures);
    if (self->files == NULL || self->erasures == NULL) {
        return hats_stage_out_of_memory(self->stage);
    }
    for (size_t i = 0; i < names.size; i++) {
        trail_file *file = &self->files[self->file_count];
        if (hats_trail_file_number(names.as.items[i].as.text, HATS_SEGMENT_SUFFIX, &file->number)) {
            self->file_count++;
            HATS_TRY(peek_statement(self, file));
        }
    }
    for (size_t i = 0; i < names.size; i++) {
        sort_other(self, &names.as.items[i]);
    }
    if (self->file_count == 0) {
        (void)hats_fail(&self->error,
                        "there is no segment here, such as 0000000000.hats.zst; if this is a new "
                        "trail, one is sealed on the hour and when the recording stops, and by "
                        "`hats record` on SIGUSR1");
        return trail_fail(self);
    }
    return self->strays.failed ? hats_stage_out_of_memory(self->stage) : HATS_OK;
}

hats_rc trail_read_file(trail_reader *self, const char *name, size_t limit, hats_buffer *out,
                        const char **unreadable) {
    const hats_host *host = self->stage->host;
    hats_stream *stream = NULL;
    const hats_rc rc = host->open_stream(self->stage, NULL, name, &stream);
    *unreadable = rc == HATS_UNAVAILABLE ? "it cannot be opened as a file in the trail" : NULL;
    if (rc != HATS_OK) {
        return *unreadable != NULL ? HATS_OK : rc;
    }
    for (size_t got = BLOCK; got == BLOCK && out->size <= limit;) {
        uint8_t *block = hats_buffer_extend(out, BLOCK);
        if (block == NULL) {
            return hats_stage_out_of_memory(self->stage);
        }
        HATS_TRY(host->read_stream(self->stage, stream, block, BLOCK, &got));
        hats_buffer_truncate(out, out->size - (BLOCK - got));
    }
    *unreadable = out->size > limit ? "it is too large" : NULL;
    return host->close_stream(self->stage, stream);
}
