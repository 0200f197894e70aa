#include "note/note.h"

#include "base/base64.h"
#include "base/number.h"
#include "base/take.h"
#include "base/utf8.h"

/* Unicode's property White_Space, past the control characters. */
static bool is_space(uint32_t c) {
    return c == ' ' || c == 0x85 || c == 0xa0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200a) ||
           c == 0x2028 || c == 0x2029 || c == 0x202f || c == 0x205f || c == 0x3000;
}

bool hats_note_name_is_valid(hats_bytes name) {
    for (hats_bytes rest = name, taken; rest.size > 0;) {
        uint32_t c = 0;
        const size_t size = hats_utf8_decode(rest, &c);
        if (size == 0 || c < ' ' || c == '+' || is_space(c) || !hats_take(&rest, size, &taken)) {
            return false;
        }
    }
    return name.size > 0;
}

bool hats_note_number_parse(hats_bytes text, uint64_t *number) {
    return (text.size == 1 || !hats_bytes_start_with(text, "0")) &&
           hats_number_parse(text, INT64_MAX, number);
}

/* True if `base64` stands for an id and at least one more byte. */
static bool read_id(hats_bytes base64, uint8_t id[HATS_NOTE_ID_SIZE]) {
    uint8_t start[6] = {0};
    size_t size = 0;
    for (hats_bytes group; hats_take(&base64, 4, &group);) {
        uint8_t bytes[3];
        const size_t count = base64.size > 0 ? sizeof bytes : hats_base64_size(group);
        if (!hats_base64_decode(group, bytes, count)) {
            return false;
        }
        if (size < sizeof start) {
            memcpy(start + size, bytes, count);
        }
        size += count;
    }
    memcpy(id, start, HATS_NOTE_ID_SIZE);
    return base64.size == 0 && size > HATS_NOTE_ID_SIZE;
}

bool hats_note_take_line(hats_bytes *cursor, hats_note_line *line) {
    hats_bytes rest = *cursor;
    if (!hats_take_until(&rest, '\n', &line->base64) ||
        !hats_take_prefix(&line->base64, HATS_NOTE_LINE_START) ||
        !hats_take_until(&line->base64, ' ', &line->name)) {
        return false;
    }
    return hats_note_name_is_valid(line->name) && read_id(line->base64, line->id) &&
           hats_take(cursor, cursor->size - rest.size, &line->whole);
}

static bool check_lines_from(hats_bytes lines, uint64_t first, hats_error *error) {
    for (uint64_t count = 0; count == 0 || lines.size > 0; count++) {
        hats_note_line line;
        if (count == HATS_NOTE_MAX_LINES) {
            return hats_fail(error, "a note may have %d signatures at most", HATS_NOTE_MAX_LINES);
        }
        if (!hats_note_take_line(&lines, &line)) {
            return hats_fail_at(error, first + count, 0,
                                "this should be a signature line: an em dash, a name, base64 and "
                                "a line feed");
        }
    }
    return true;
}

bool hats_note_check_lines(hats_bytes lines, hats_error *error) {
    return check_lines_from(lines, 1, error);
}

static bool check_characters(hats_bytes text, uint64_t line, hats_error *error) {
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '\r') {
            return hats_fail_at(error, line, 0, "a signed note's lines must end in LF, not CRLF");
        }
        if (text.data[i] < ' ') {
            return hats_fail_at(error, line, 0, "a signed note may not hold control characters");
        }
    }
    return hats_utf8_is_valid(text) || hats_fail_at(error, line, 0, "a signed note must be UTF-8");
}

bool hats_note_split(hats_bytes bytes, hats_signed_note *note, hats_error *error) {
    uint64_t number = 1;
    uint64_t last_empty = 0;
    for (hats_bytes rest = bytes, line; hats_take_until(&rest, '\n', &line); number++) {
        if (!check_characters(line, number, error)) {
            return false;
        }
        if (line.size == 0 && number > 1) {
            *note = (hats_signed_note){{bytes.data, bytes.size - rest.size - 1}, rest};
            last_empty = number;
        }
    }
    if (last_empty == 0) {
        return hats_fail(error,
                         "not a signed note: no empty line parts a text from its signatures");
    }
    return check_lines_from(note->lines, last_empty + 1, error);
}
