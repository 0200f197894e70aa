#include "command_common.h"

#include "base/cores.h"
#include "base/file.h"
#include "base/number.h"
#include "base/utf8.h"

#include <unistd.h>

enum {
    KEY_FILE_LIMIT = 64 * 1024
};

static void note(const char *message) {
    hats_note("%s", message);
}

hats_journal_options hats_journal_cli_options(uint32_t jobs) {
    return (hats_journal_options){.jobs = jobs != 0 ? jobs : hats_usable_cores(), .note = note};
}

hats_journal *hats_journal_of_operand(const hats_arguments *arguments, hats_journal_access access,
                                      hats_error *error) {
    const hats_journal_options options = hats_journal_cli_options(0);
    return hats_journal_open(arguments->operands[0], access, &options, error);
}

bool hats_seq_of_operand(const hats_arguments *arguments, uint64_t *seq, hats_error *error) {
    const char *text = arguments->operands[1];
    if (strlen(text) > 18 || !hats_number_parse(hats_bytes_of(text), UINT64_MAX, seq)) {
        return hats_fail(error,
                         "\"%s\" is not the number of an entry; `hats journal log %s` lists "
                         "them",
                         text, arguments->operands[0]);
    }
    return true;
}

static void append_utf16(hats_buffer *out, hats_bytes rest, bool is_big_endian) {
    uint32_t high = 0;
    for (hats_bytes pair; hats_take(&rest, 2, &pair);) {
        uint32_t unit =
            (uint32_t)(is_big_endian ? hats_load_be(pair.data, 2) : hats_load_le(pair.data, 2));
        if (high == 0 && unit >> 10 == 0xd800 >> 10) {
            high = unit;
            continue;
        }
        if (high != 0) {
            unit = unit >> 10 == 0xdc00 >> 10 ? 0x10000 + ((high & 0x3ff) << 10 | (unit & 0x3ff))
                                              : 0xfffd;
            high = 0;
        }
        uint8_t encoded[4];
        hats_buffer_append(out, encoded, hats_utf8_encode(unit, encoded));
    }
}

static void append_as_utf8(hats_buffer *out, hats_bytes saved) {
    const bool is_big_endian = hats_bytes_start_with(saved, "\xfe\xff");
    hats_bytes mark;
    if ((is_big_endian || hats_bytes_start_with(saved, "\xff\xfe")) &&
        hats_take(&saved, 2, &mark)) {
        append_utf16(out, saved, is_big_endian);
    } else if (!hats_bytes_start_with(saved, "\xef\xbb\xbf") || hats_take(&saved, 3, &mark)) {
        hats_buffer_append(out, saved.data, saved.size);
    }
}

/* Also drops blanks at the ends of lines, and empty lines before and after the text. */
static void tidy_lines(hats_buffer *text) {
    size_t size = 0;
    for (size_t i = 0; i < text->size; i++) {
        const uint8_t byte = text->data[i];
        const bool ends_line = byte == '\n' || byte == '\r';
        i += byte == '\r' && text->data[i + 1] == '\n' ? 1 : 0;
        while (ends_line && size > 0 &&
               (text->data[size - 1] == ' ' || text->data[size - 1] == '\t')) {
            size--;
        }
        if (size > 0 || !ends_line) {
            text->data[size++] = ends_line ? '\n' : byte;
        }
    }
    while (size > 0 && (text->data[size - 1] == '\n' || text->data[size - 1] == ' ')) {
        size--;
    }
    hats_buffer_truncate(text, size);
    hats_buffer_append_byte(text, '\n');
}

bool hats_read_saved_text(const char *path, size_t limit, hats_buffer *out, hats_error *error) {
    hats_buffer saved = {0};
    const bool ok = strcmp(path, "-") == 0
                        ? hats_fd_read_all(STDIN_FILENO, "standard input", limit, &saved, error)
                        : hats_file_read(path, limit, &saved, error);
    if (ok) {
        append_as_utf8(out, hats_buffer_bytes(&saved));
        tidy_lines(out);
    }
    hats_buffer_free(&saved);
    return ok && (!out->failed || hats_out_of_memory(error)) &&
           (out->size > 1 || hats_fail(error, "%s: the file is empty", path)) &&
           (memchr(out->data, 0, out->size) == NULL ||
            hats_fail(error,
                      "%s: this is binary, or UTF-16 without a byte order mark; it should be "
                      "text in UTF-8",
                      path));
}

bool hats_read_journal_key(const char *path, hats_journal_key *key, hats_error *error) {
    hats_buffer text = {0};
    bool ok = hats_read_saved_text(path, KEY_FILE_LIMIT, &text, error);
    if (ok && !hats_verifier_key_read(hats_buffer_text(&text), key, error)) {
        hats_error_in_file(error, path);
        ok = false;
    }
    hats_buffer_free(&text);
    return ok;
}
