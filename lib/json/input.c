/* The window on the input, and its encoding. */
#include "json/internal.h"

#include "base/size.h"
#include "base/utf8.h"

#include <stdlib.h>

/* Large enough that few tokens straddle a refill, and small enough to stay in the cache. */
enum {
    WINDOW_SIZE = 120 * 1024,
    UTF16_STEP = 32 * 1024,
    LEAST_ROOM = 4096
};

static bool top_up_utf16(hats_json_reader *reader, hats_error *error) {
    json_utf16 *utf16 = &reader->utf16;
    const size_t left = utf16->raw.size - utf16->used;
    if (left >= 4 || utf16->has_ended) {
        return true;
    }
    memmove(utf16->raw.data, utf16->raw.data + utf16->used, left);
    hats_buffer_truncate(&utf16->raw, left);
    utf16->used = 0;
    uint8_t *room = hats_buffer_extend(&utf16->raw, UTF16_STEP);
    size_t got = 0;
    if (room == NULL) {
        return hats_out_of_memory(error);
    }
    if (!reader->source.read(reader->source.context, room, UTF16_STEP, &got, error)) {
        return false;
    }
    hats_buffer_truncate(&utf16->raw, left + got);
    utf16->has_ended = got < UTF16_STEP;
    return true;
}

/* What is not UTF-16 becomes a byte that is not UTF-8, which the parser reports in its place. */
static size_t convert_character(json_utf16 *utf16, uint8_t out[4]) {
    const hats_bytes rest = {utf16->raw.data + utf16->used, utf16->raw.size - utf16->used};
    uint32_t code_point = 0;
    const size_t size = hats_utf16_decode(rest, utf16->order, &code_point);
    if (size == 0) {
        utf16->used += rest.size >= 2 ? 2 : 1;
        out[0] = 0xff;
        return 1;
    }
    utf16->used += size;
    return hats_utf8_encode(code_point, out);
}

static bool append_utf16(hats_json_reader *reader, hats_error *error) {
    while (reader->capacity - reader->end >= 4) {
        if (!top_up_utf16(reader, error)) {
            return false;
        }
        if (reader->utf16.used == reader->utf16.raw.size) {
            reader->has_ended = true;
            break;
        }
        reader->end += convert_character(&reader->utf16, reader->storage + reader->end);
    }
    return true;
}

static bool append_utf8(hats_json_reader *reader, hats_error *error) {
    const size_t room = reader->capacity - reader->end;
    size_t got = 0;
    if (!reader->source.read(reader->source.context, reader->storage + reader->end, room, &got,
                             error)) {
        return false;
    }
    reader->end += got;
    reader->has_ended = got < room;
    return true;
}

static bool make_room(hats_json_reader *reader, hats_error *error) {
    const size_t kept = reader->end - reader->keep;
    if (reader->keep > 0) {
        memmove(reader->storage, reader->storage + reader->keep, kept);
        reader->base += reader->keep;
        reader->position -= reader->keep;
        reader->end = kept;
        reader->keep = 0;
    }
    const size_t needed = kept + LEAST_ROOM > WINDOW_SIZE ? kept + LEAST_ROOM : WINDOW_SIZE;
    uint8_t *storage = hats_grow(reader->storage, &reader->capacity, needed, 1);
    if (storage == NULL) {
        return hats_out_of_memory(error);
    }
    reader->data = reader->storage = storage;
    return true;
}

bool hats_json_check_limit(const hats_json_reader *reader, hats_error *error) {
    if (reader->limit.what != NULL &&
        hats_json_offset(reader) - reader->limit.first.offset > reader->limit.size) {
        return hats_fail_at(error, reader->limit.first.line, reader->limit.first.column,
                            "%s takes more than the limit of %s", reader->limit.what,
                            hats_size_in_words(reader->limit.size).text);
    }
    return true;
}

bool hats_json_refill(hats_json_reader *reader, size_t wanted, hats_error *error) {
    while (reader->end - reader->position < wanted && !reader->has_ended) {
        if (!hats_json_check_limit(reader, error) || !make_room(reader, error)) {
            return false;
        }
        if (!(reader->utf16.is_on ? append_utf16(reader, error) : append_utf8(reader, error))) {
            return false;
        }
    }
    return true;
}

/* What the window holds turns out to be UTF-16: hand it to the converter and start again. */
static bool switch_to_utf16(hats_json_reader *reader, hats_byte_order_mark order,
                            hats_error *error) {
    json_utf16 *utf16 = &reader->utf16;
    const bool is_in_place = reader->data != reader->storage;
    hats_buffer_truncate(&utf16->raw, 0);
    hats_buffer_append(&utf16->raw, reader->data, is_in_place ? 2 : reader->end);
    if (utf16->raw.failed) {
        return hats_out_of_memory(error);
    }
    if (is_in_place) {
        reader->memory = (hats_bytes){reader->data + 2, reader->end - 2};
        reader->source = hats_source_of_bytes(&reader->memory);
    }
    utf16->is_on = true;
    utf16->order = order;
    utf16->has_ended = reader->has_ended && !is_in_place;
    utf16->used = 2;
    reader->has_ended = false;
    reader->end = 0;
    return hats_json_refill(reader, 1, error);
}

bool hats_json_begin_input(hats_json_reader *reader, hats_error *error) {
    if (!json_need(reader, 4, error)) {
        return false;
    }
    const hats_bytes start = json_rest(reader);
    hats_bytes after_mark = start;
    const hats_byte_order_mark mark = hats_take_byte_order_mark(&after_mark);
    const bool is_utf8 = mark == HATS_MARK_UTF8;
    if (mark != HATS_MARK_NONE && reader->options.refuse_byte_order_mark) {
        return json_fail(reader, error,
                         "the file starts with a %s byte order mark, which this format does not "
                         "allow; save it as UTF-8 without one",
                         is_utf8 ? "UTF-8" : "UTF-16");
    }
    if (is_utf8) {
        reader->line_start = reader->position = 3;
        return true;
    }
    if (hats_mark_is_utf16(mark) && (start.size < 4 || hats_load_be(start.data + 2, 2) != 0)) {
        return switch_to_utf16(reader, mark, error);
    }
    return true;
}
