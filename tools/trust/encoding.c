/* A trust file's encoding and line ends, taken off for editing and put back afterwards. */
#include "edit.h"

#include "base/utf8.h"

static const char little_endian[] = "\xff\xfe";
static const char big_endian[] = "\xfe\xff";

static bool is_utf16(const hats_trust_text *file) {
    return file->mark == little_endian || file->mark == big_endian;
}

static bool take_unit(const hats_trust_text *file, hats_bytes *rest, uint32_t *unit) {
    hats_bytes two;
    if (!hats_take(rest, 2, &two)) {
        return false;
    }
    *unit = (uint32_t)(file->mark == big_endian ? hats_load_be : hats_load_le)(two.data, 2);
    return true;
}

static bool decode_utf16(hats_trust_text *file, hats_bytes rest) {
    for (uint32_t unit = 0, low = 0; take_unit(file, &rest, &unit);) {
        if (unit >> 11 == 0xd800 >> 11) {
            if (unit >= 0xdc00 || !take_unit(file, &rest, &low) || low >> 10 != 0xdc00 >> 10) {
                return false;
            }
            unit = 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff));
        }
        uint8_t bytes[4];
        hats_buffer_append(&file->text, bytes, hats_utf8_encode(unit, bytes));
    }
    return rest.size == 0;
}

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
    static const char *const marks[] = {little_endian, big_endian, "\xef\xbb\xbf", ""};
    for (size_t i = 0; file->mark == NULL; i++) {
        hats_bytes mark;
        if (hats_bytes_start_with(contents, marks[i]) &&
            hats_take(&contents, strlen(marks[i]), &mark)) {
            file->mark = marks[i];
        }
    }
    if (!is_utf16(file)) {
        hats_buffer_append(&file->text, contents.data, contents.size);
    } else if (!decode_utf16(file, contents)) {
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

static void append_unit(const hats_trust_text *file, hats_buffer *out, uint32_t unit) {
    uint8_t two[2];
    (file->mark == big_endian ? hats_store_be : hats_store_le)(two, unit, 2);
    hats_buffer_append(out, two, 2);
}

void hats_trust_text_save(const hats_trust_text *file, hats_buffer *out) {
    hats_buffer_append_text(out, file->mark);
    hats_bytes rest = hats_buffer_bytes(&file->text);
    if (!is_utf16(file)) {
        hats_buffer_append(out, rest.data, rest.size);
        return;
    }
    uint32_t code = 0;
    for (hats_bytes taken;
         rest.size > 0 && hats_take(&rest, hats_utf8_decode(rest, &code), &taken);) {
        if (code > 0xffff) {
            append_unit(file, out, 0xd800 + ((code - 0x10000) >> 10));
            code = 0xdc00 + (code & 0x3ff);
        }
        append_unit(file, out, code);
    }
}

void hats_trust_text_free(hats_trust_text *file) {
    hats_buffer_free(&file->text);
    hats_arena_free(&file->arena);
}
