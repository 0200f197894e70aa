#include "base/escape.h"

#include "base/utf8.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    PIECE_SIZE = 16
};

bool hats_is_invisible(uint32_t code_point) {
    static const uint32_t ranges[][2] = {
        {0x0000, 0x001f}, {0x007f, 0x009f}, {0x00ad, 0x00ad}, {0x061c, 0x061c},
        {0x180e, 0x180e}, {0x200b, 0x200f}, {0x2028, 0x202e}, {0x2060, 0x206f},
        {0xfeff, 0xfeff}, {0xfff9, 0xfffb}, {0xfffe, 0xffff}, {0xe0000, 0xe007f},
    };
    for (size_t i = 0; i < HATS_COUNT(ranges) && code_point >= ranges[i][0]; i++) {
        if (code_point <= ranges[i][1]) {
            return true;
        }
    }
    return false;
}

/* Takes one character, or one stray byte, off `text`; writes its spelling and returns the length.
 */
static size_t next_piece(hats_bytes *text, bool show_invisible, char piece[PIECE_SIZE]) {
    uint32_t code_point = 0;
    size_t taken = hats_utf8_decode(*text, &code_point);
    size_t size = taken;
    if (taken == 0) {
        taken = 1;
        size = (size_t)snprintf(piece, PIECE_SIZE, "\\x%02x", text->data[0]);
    } else if (show_invisible && hats_is_invisible(code_point)) {
        size = (size_t)snprintf(piece, PIECE_SIZE, "\\u{%" PRIx32 "}", code_point);
    } else {
        memcpy(piece, text->data, taken);
    }
    text->data += taken;
    text->size -= taken;
    return size;
}

static size_t printable_run(hats_bytes text) {
    size_t size = 0;
    while (size < text.size && text.data[size] >= ' ' && text.data[size] <= '~') {
        size++;
    }
    return size;
}

static void escape(hats_buffer *out, hats_bytes text, bool show_invisible) {
    char piece[PIECE_SIZE];
    for (hats_bytes plain; text.size > 0 && hats_take(&text, printable_run(text), &plain);) {
        hats_buffer_append(out, plain.data, plain.size);
        if (text.size > 0) {
            hats_buffer_append(out, piece, next_piece(&text, show_invisible, piece));
        }
    }
}

void hats_escape_terminal(hats_buffer *out, hats_bytes text) {
    escape(out, text, true);
}

void hats_escape_invalid_utf8(hats_buffer *out, hats_bytes text) {
    escape(out, text, false);
}

hats_excerpt_text hats_excerpt(hats_bytes text) {
    hats_excerpt_text excerpt = {{0}};
    size_t size = 0;
    while (text.size > 0 && size + PIECE_SIZE + sizeof "..." <= sizeof excerpt.text) {
        size += next_piece(&text, true, excerpt.text + size);
    }
    if (text.size > 0) {
        memcpy(excerpt.text + size, "...", sizeof "...");
    }
    return excerpt;
}
