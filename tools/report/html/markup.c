#include "markup.h"

#include "base/escape.h"
#include "base/utf8.h"
#include "json/access.h"

#include <inttypes.h>
#include <stdio.h>

static const char cut_note[] = "\xe2\x80\xa6 (cut)", opening[] = "<bdi>", closing[] = "</bdi>";

/* Takes a character, or a stray byte, off `text`. Its spelling may lie in `spare`. */
static hats_bytes next_piece(hats_bytes *text, hats_excerpt_text *spare) {
    static const char *const entities[UINT8_MAX + 1] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;"};
    uint32_t code_point = 0;
    const size_t size = hats_utf8_decode(*text, &code_point);
    const hats_bytes piece = {text->data, size > 0 ? size : 1};
    text->data += piece.size;
    text->size -= piece.size;
    if (size == 0 || hats_is_invisible(code_point)) {
        *spare = hats_excerpt(piece);
        return hats_bytes_of(spare->text);
    }
    return entities[piece.data[0]] != NULL ? hats_bytes_of(entities[piece.data[0]]) : piece;
}

/* Returns the end of what it wrote, which with its NUL takes at most `room` bytes. */
static char *spell(char *out, size_t room, hats_bytes text) {
    hats_excerpt_text spare;
    while (text.size > 0) {
        const hats_bytes piece = next_piece(&text, &spare);
        if (piece.size + sizeof cut_note > room) {
            return stpcpy(out, cut_note);
        }
        memcpy(out, piece.data, piece.size);
        out += piece.size;
        room -= piece.size;
    }
    *out = '\0';
    return out;
}

hats_html_text hats_html_plain(hats_bytes text) {
    hats_html_text html;
    spell(html.text, sizeof html.text, text);
    return html;
}

hats_html_text hats_html_quoted(hats_bytes text) {
    hats_html_text html;
    html.text[0] = '\0';
    if (text.size > 0) {
        const size_t room = sizeof html.text - sizeof opening - sizeof closing;
        stpcpy(spell(stpcpy(html.text, opening), room, text), closing);
    }
    return html;
}

hats_html_text hats_html_value(const json_t *value) {
    if (json_is_integer(value)) {
        char digits[32];
        snprintf(digits, sizeof digits, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
        return hats_html_quoted(hats_bytes_of(digits));
    }
    return hats_html_quoted(json_is_boolean(value)
                                ? hats_bytes_of(json_is_true(value) ? "yes" : "no")
                                : hats_string_bytes(value));
}

void hats_html_append(hats_buffer *out, hats_bytes text) {
    hats_excerpt_text spare;
    while (text.size > 0) {
        const hats_bytes piece = next_piece(&text, &spare);
        hats_buffer_append(out, piece.data, piece.size);
    }
}

hats_html_short hats_html_number(uint64_t number) {
    hats_html_short html = {{0}};
    char digits[24];
    const size_t count = (size_t)snprintf(digits, sizeof digits, "%" PRIu64, number);
    char *out = html.text;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0) {
            *out++ = ',';
        }
        *out++ = digits[i];
    }
    return html;
}

hats_html_short hats_html_count(uint64_t number, const char *noun) {
    hats_html_short html;
    snprintf(html.text, sizeof html.text, "%.26s %s%s", hats_html_number(number).text, noun,
             number == 1 ? "" : "s");
    return html;
}

const char *hats_html_tone(hats_tone tone) {
    return tone == HATS_TONE_GOOD ? "good" : tone == HATS_TONE_BAD ? "bad" : "open";
}

hats_html_short hats_html_signed(hats_tone tone, const char *word) {
    hats_html_short html;
    snprintf(html.text, sizeof html.text, "<b class=\"sign %s\">%s</b>", hats_html_tone(tone),
             word);
    return html;
}
