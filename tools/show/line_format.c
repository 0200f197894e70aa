#include "line_format.h"

#include "base/base64.h"
#include "base/escape.h"
#include "base/utf8.h"
#include "canon/time.h"
#include "json/build.h"
#include "json/dump.h"

void hats_line_for_terminal(hats_buffer *out, const hats_line *line) {
    hats_buffer_append_text(out, (line->flags & HATS_LINE_FRAGMENT) != 0 ? "[fragment] " : "");
    hats_escape_terminal(out, (hats_bytes){line->text, line->text_size});
    hats_buffer_append_byte(out, '\n');
}

static json_t *string_made(void (*spell)(hats_buffer *, hats_bytes), hats_bytes bytes) {
    hats_buffer spelt = {0};
    spell(&spelt, bytes);
    json_t *string =
        spelt.failed ? NULL : json_stringn_nocheck(hats_buffer_text(&spelt), spelt.size);
    hats_buffer_free(&spelt);
    return string;
}

void hats_line_as_json(hats_buffer *out, const hats_line *line, const char *trail) {
    const hats_bytes text = {line->text, line->text_size};
    const hats_bytes source = {line->source, line->source_size};
    json_t *object = json_object();
    if (line->machine != NULL) {
        object = hats_with_member(object, "time", json_string(hats_time_format(line->time).text));
    }
    if (trail != NULL) {
        object = hats_with_member(object, "trail",
                                  string_made(hats_escape_invalid_utf8, hats_bytes_of(trail)));
    }
    object = hats_with_member(object, "source", string_made(hats_escape_invalid_utf8, source));
    object = hats_with_member(object, "entry", json_integer((json_int_t)line->entry));
    object = hats_with_member(object, "text", string_made(hats_escape_invalid_utf8, text));
    if (!hats_utf8_is_valid(text)) {
        object = hats_with_member(object, "base64", string_made(hats_base64_append, text));
    }
    if ((line->flags & HATS_LINE_UNFINISHED) != 0) {
        object = hats_with_member(object, "unfinished", json_true());
    }
    if ((line->flags & HATS_LINE_FRAGMENT) != 0) {
        object = hats_with_member(object, "fragment", json_true());
    }
    hats_json_append(out, object, JSON_COMPACT | JSON_ENSURE_ASCII);
    hats_buffer_append_byte(out, '\n');
    json_decref(object);
}
