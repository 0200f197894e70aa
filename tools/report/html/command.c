/* The command that repeats a run, quoted so that it can be pasted into a shell. */
#include "parts.h"

#include "base/escape.h"
#include "base/hex.h"
#include "base/utf8.h"
#include "tools/report/results.h"

#include <inttypes.h>

enum {
    MOST_SOURCES = 200,
    NO_BREAK_SPACE = 0xa0, /* which a browser copies as a plain space */
    BYTE_ESCAPE_SIZE = 4
};

typedef struct {
    hats_buffer text;
    bool has_escapes;
} command;

/* JSON cannot hold a byte that is not UTF-8, so a name has it as \xNN. */
static bool starts_with_stray_byte(hats_bytes text, uint8_t *byte) {
    return text.size >= BYTE_ESCAPE_SIZE && hats_bytes_start_with(text, "\\x") &&
           hats_hex_decode((hats_bytes){text.data + 2, 2}, byte, 1) && *byte >= 0x80;
}

static bool is_bare(hats_bytes word) {
    hats_bytes rest = word;
    while (hats_take_one_of(&rest, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                   "0123456789_-+.,:/@%") != 0) {
    }
    return word.size > 0 && rest.size == 0;
}

/* In single quotes, which give way to $'\NNN' for what could not be seen or copied. */
static void put_quoted(command *c, hats_bytes word) {
    hats_buffer_append_byte(&c->text, '\'');
    while (word.size > 0) {
        uint32_t code_point = 0;
        uint8_t stray = word.data[0];
        const size_t size = hats_utf8_decode(word, &code_point);
        const bool is_spelt = starts_with_stray_byte(word, &stray);
        const hats_bytes piece =
            is_spelt || size == 0 ? (hats_bytes){&stray, 1} : (hats_bytes){word.data, size};
        if (is_spelt || size == 0 || hats_is_invisible(code_point) ||
            code_point == NO_BREAK_SPACE) {
            hats_buffer_append_text(&c->text, "'$'");
            for (size_t i = 0; i < piece.size; i++) {
                hats_buffer_printf(&c->text, "\\%03o", piece.data[i]);
            }
            hats_buffer_append_text(&c->text, "''");
            c->has_escapes = true;
        } else if (code_point == '\'') {
            hats_buffer_append_text(&c->text, "'\\''");
        } else {
            hats_buffer_append(&c->text, piece.data, piece.size);
        }
        const size_t taken = is_spelt ? BYTE_ESCAPE_SIZE : piece.size;
        word = (hats_bytes){word.data + taken, word.size - taken};
    }
    hats_buffer_append_byte(&c->text, '\'');
}

static void put_word(command *c, const char *before, hats_bytes word) {
    hats_buffer_append_text(&c->text, before);
    if (is_bare(word)) {
        hats_buffer_append(&c->text, word.data, word.size);
    } else {
        put_quoted(c, word);
    }
}

static void put_words(command *c, const json_t *words) {
    for (size_t i = 0; i < json_array_size(words); i++) {
        put_word(c, " ", hats_string_bytes(json_array_get(words, i)));
    }
}

static hats_bytes time_of(const hats_summary_view *summary, const hats_result_view *result) {
    return result != NULL ? result->logical_timestamp : summary->logical_timestamp;
}

/* Each returns what the reader has to supply, or NULL. */

static const char *put_options(command *c, const hats_summary_view *summary,
                               const hats_result_view *result) {
    const json_t *options = summary->options;
    const hats_bytes time = time_of(summary, result);
    put_words(c, options);
    if (json_is_array(options)) {
        return NULL;
    }
    if (time.data != NULL) {
        put_word(c, " --at ", time);
    }
    return "The options of the run were not saved. Add those that it had, such as "
           "<code>--key</code> or <code>--trust</code>.";
}

static const char *put_sources(command *c, const hats_summary_view *summary) {
    const json_t *sources = summary->sources;
    if (summary->is_shard) {
        hats_buffer_printf(&c->text, " --shard %" PRId64 "/%" PRId64, summary->shard_index,
                           summary->shard_count);
    }
    if (json_is_array(sources) && json_array_size(sources) <= MOST_SOURCES) {
        put_words(c, sources);
        return NULL;
    }
    hats_buffer_append_text(&c->text, " --files-from LIST");
    return json_is_array(sources)
               ? "The run named too many inputs to repeat here. Write their names into LIST, one "
                 "to a line."
               : "How the run named its inputs was not saved. Write their names into LIST, one to "
                 "a line.";
}

static const char *put_input(command *c, const hats_summary_view *summary,
                             const hats_result_view *result) {
    const hats_bytes input = result->input;
    if (hats_bytes_is(input, HATS_COMMAND_INPUT) || hats_bytes_is(input, HATS_SERIES_INPUT)) {
        return put_sources(c, summary);
    }
    /* A result that was saved without its run goes by the name of the file that it was saved in. */
    if (input.size == 0 || hats_bytes_is(input, "-") || summary->options == NULL) {
        hats_buffer_append_text(&c->text, " FILE");
        return "Put the evidence in place of FILE: its name was not recorded.";
    }
    put_word(c, input.data[0] == '-' ? " ./" : " ", input);
    return NULL;
}

bool hats_html_command(hats_buffer *out, const hats_summary_view *summary,
                       const hats_result_view *result) {
    command c = {0};
    const char *notes[3];
    if (summary->options == NULL && time_of(summary, result).data == NULL) {
        hats_buffer_append_text(out, "<p class=\"note\">No command was recorded.</p>\n");
        return false;
    }
    notes[0] = put_options(&c, summary, result);
    notes[1] = result != NULL ? put_input(&c, summary, result) : put_sources(&c, summary);
    notes[2] = c.has_escapes ? "A name has unprintable characters, which are written as bash and "
                               "zsh read them."
                             : NULL;
    hats_buffer_append_text(out, "<pre class=\"command\">hats verify");
    hats_html_append(out, hats_buffer_bytes(&c.text));
    hats_buffer_append_text(out, "</pre>\n");
    for (size_t i = 0; i < HATS_COUNT(notes); i++) {
        if (notes[i] != NULL) {
            hats_buffer_printf(out, "<p class=\"note\">%s</p>\n", notes[i]);
        }
    }
    out->failed |= c.text.failed;
    hats_buffer_free(&c.text);
    return true;
}
