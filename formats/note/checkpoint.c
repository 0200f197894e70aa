#include "note/checkpoint.h"

#include "base/base64.h"
#include "base/take.h"
#include "base/utf16.h"

#include <inttypes.h>

/* Empty at the end. The last line may lack its line end. */
static hats_bytes take_line(hats_bytes *cursor, bool trims) {
    hats_bytes line = *cursor;
    if (!hats_take_until(cursor, '\n', &line)) {
        cursor->size = 0;
    }
    while (trims && line.size > 0 && line.data[line.size - 1] <= ' ') {
        line.size--;
    }
    return line;
}

static bool refuse_line(hats_error *error, uint64_t line, const char *expected) {
    return hats_fail_at(error, line, 0, "not a checkpoint: this line should be %s", expected);
}

/* To use only the first would leave its user believing that the others were checked too. */
static bool refuse_more(hats_error *error) {
    return hats_fail(error, "this file holds more than one checkpoint, or other text after it; "
                            "give one at a time, the latest first");
}

/* Consumes the text, and the empty line after it. */
static bool take_text(hats_bytes *cursor, bool trims, hats_note_checkpoint *checkpoint,
                      hats_error *error) {
    *checkpoint = (hats_note_checkpoint){.origin = take_line(cursor, trims)};
    if (checkpoint->origin.size == 0) {
        return refuse_line(error, 1, "a log's origin");
    }
    if (!hats_note_number_parse(take_line(cursor, trims), &checkpoint->size)) {
        return refuse_line(error, 2, "the number of entries");
    }
    if (!hats_base64_decode(take_line(cursor, trims), checkpoint->root, sizeof checkpoint->root)) {
        return refuse_line(error, 3, "a root in base64");
    }
    for (hats_bytes line; (line = take_line(cursor, trims)).size > 0;) {
        if (trims && hats_bytes_equal(line, checkpoint->origin)) {
            return refuse_more(error);
        }
        checkpoint->has_extensions = true;
    }
    return true;
}

bool hats_note_checkpoint_parse(hats_bytes note, hats_note_checkpoint *checkpoint,
                                hats_error *error) {
    if (hats_mark_is_utf16(hats_take_byte_order_mark(&note))) {
        return hats_fail(error, "this checkpoint was saved as UTF-16; save it as UTF-8");
    }
    if (!take_text(&note, true, checkpoint, error)) {
        return false;
    }
    while (note.size > 0) {
        const hats_bytes line = take_line(&note, true);
        if (line.size > 0 && !hats_bytes_start_with(line, HATS_NOTE_LINE_START)) {
            return refuse_more(error);
        }
    }
    return true;
}

bool hats_note_checkpoint_read(hats_bytes bytes, hats_signed_note *note,
                               hats_note_checkpoint *checkpoint, hats_error *error) {
    hats_bytes rest = bytes;
    if (!hats_note_split(bytes, note, error) || !take_text(&rest, false, checkpoint, error)) {
        return false;
    }
    return rest.size == note->lines.size ||
           hats_fail(error, "not a checkpoint: its text holds an empty line");
}

void hats_note_checkpoint_append(hats_buffer *out, const hats_note_checkpoint *checkpoint) {
    hats_buffer_append(out, checkpoint->origin.data, checkpoint->origin.size);
    hats_buffer_printf(out, "\n%" PRIu64 "\n", checkpoint->size);
    hats_base64_append(out, (hats_bytes){checkpoint->root, sizeof checkpoint->root});
    hats_buffer_append_byte(out, '\n');
}
