/* A trust file's encoding and line ends, taken off for editing and put back afterwards. */
#include "edit.h"

static bool has_only_comments(hats_bytes text) {
    bool is_comment = false;
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t c = text.data[i];
        is_comment = c == '#' || (is_comment && c != '\n' && c != '\r');
        if (!is_comment && c != ' ' && c != '\t' && c != '\n' && c != '\r') {
            return false;
        }
    }
    return true;
}

bool hats_trust_text_load(hats_trust_text *file, hats_bytes contents, hats_error *error) {
    file->mark = hats_take_byte_order_mark(&contents);
    if (!hats_mark_is_utf16(file->mark)) {
        hats_buffer_append(&file->text, contents.data, contents.size);
    } else if (hats_utf16_append_as_utf8(&file->text, contents, file->mark).size > 0) {
        return hats_fail(error, "it starts as UTF-16 does, but is not; save it as UTF-8");
    }
    if (file->text.failed) {
        return hats_out_of_memory(error);
    }
    const char *end = strpbrk(hats_buffer_text(&file->text), "\r\n");
    file->line_end = end == NULL || end[0] == '\n' ? "\n" : end[1] == '\n' ? "\r\n" : "\r";
    const hats_bytes text = {(const uint8_t *)hats_buffer_text(&file->text), file->text.size};
    return has_only_comments(text) || hats_trust_parse(text, &file->arena, &file->trust, error);
}

void hats_trust_text_save(const hats_trust_text *file, hats_buffer *out) {
    hats_buffer_append_text(out, hats_byte_order_mark_text(file->mark));
    if (hats_mark_is_utf16(file->mark)) {
        hats_utf8_append_as_utf16(out, hats_buffer_bytes(&file->text), file->mark);
    } else {
        hats_buffer_append(out, file->text.data, file->text.size);
    }
}

void hats_trust_text_free(hats_trust_text *file) {
    hats_buffer_free(&file->text);
    hats_arena_free(&file->arena);
}
