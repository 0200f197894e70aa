#include "log/excerpt.h"

#include "base/escape.h"
#include "base/hex.h"
#include "base/utf8.h"

#include <inttypes.h>

enum {
    BYTES_PER_STRING = 32 * 1024
};

void hats_excerpt_begin(hats_excerpt_writer *writer, const uint8_t bundle_id[HATS_UUID_SIZE]) {
    hats_buffer_printf(&writer->out,
                       "{\n  \"hats_excerpt\": 1,\n  \"bundle_id\": \"%s\",\n  \"lines\": [",
                       hats_uuid_format(bundle_id).text);
}

static void begin_line(hats_excerpt_writer *writer, uint64_t number) {
    hats_buffer_printf(&writer->out, "%s\n    {\"line\": %" PRIu64 ", ",
                       writer->count++ > 0 ? "," : "", number + 1);
    if (writer->seed != NULL) {
        uint8_t salt[HATS_LOG_SALT_SIZE];
        hats_log_salt(writer->seed, number, salt);
        hats_buffer_printf(&writer->out, "\"salt\": \"%s\", ", hats_hex32(salt).text);
    }
}

void hats_excerpt_add_piece(hats_excerpt_writer *writer, uint64_t number, hats_bytes piece) {
    hats_bytes part;
    while (
        piece.size > 0 &&
        hats_take(&piece, piece.size < BYTES_PER_STRING ? piece.size : BYTES_PER_STRING, &part)) {
        if (!writer->is_in_pieces) {
            begin_line(writer, number);
        }
        hats_buffer_append_text(&writer->out,
                                writer->is_in_pieces ? ",\n      \"" : "\"text_hex\": [\"");
        writer->is_in_pieces = true;
        hats_hex_append(&writer->out, part.data, part.size);
        hats_buffer_append_byte(&writer->out, '"');
    }
}

static void append_escape(hats_buffer *out, uint32_t code_point) {
    if (code_point > 0xffff) {
        const uint32_t above = code_point - 0x10000;
        hats_buffer_printf(out, "\\u%04" PRIx32 "\\u%04" PRIx32, 0xd800 + (above >> 10),
                           0xdc00 + (above & 0x3ff));
    } else {
        hats_buffer_printf(out, "\\u%04" PRIx32, code_point);
    }
}

/* Invisible characters are escaped too, since people read an excerpt with cat. */
static void append_string(hats_buffer *out, hats_bytes text) {
    hats_buffer_append_byte(out, '"');
    uint32_t code_point = 0;
    hats_bytes character;
    while (text.size > 0 && hats_take(&text, hats_utf8_decode(text, &code_point), &character)) {
        if (code_point < ' ' || hats_is_invisible(code_point)) {
            append_escape(out, code_point);
            continue;
        }
        if (code_point == '"' || code_point == '\\') {
            hats_buffer_append_byte(out, '\\');
        }
        hats_buffer_append(out, character.data, character.size);
    }
    hats_buffer_append_byte(out, '"');
}

void hats_excerpt_add(hats_excerpt_writer *writer, const hats_log_entry *entry) {
    const hats_bytes bytes = hats_log_entry_bytes(entry);
    if (entry->data != NULL && hats_utf8_is_valid(bytes)) {
        begin_line(writer, entry->number);
        hats_buffer_append_text(&writer->out, "\"text\": ");
        append_string(&writer->out, bytes);
        hats_buffer_append_byte(&writer->out, '}');
        return;
    }
    hats_excerpt_add_piece(writer, entry->number, bytes);
    hats_buffer_append_text(&writer->out, "]}");
    writer->is_in_pieces = false;
}

void hats_excerpt_end(hats_excerpt_writer *writer) {
    hats_buffer_append_text(&writer->out, "\n  ]\n}\n");
}
