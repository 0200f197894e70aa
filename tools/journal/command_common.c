#include "command_common.h"

#include "base/cores.h"
#include "base/file.h"
#include "base/number.h"
#include "base/utf16.h"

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

/* A lone surrogate becomes U+FFFD. Half a unit at the end, as `echo >>` leaves, is dropped. */
static void append_as_utf8(hats_buffer *out, hats_bytes saved) {
    const hats_byte_order_mark mark = hats_take_byte_order_mark(&saved);
    if (!hats_mark_is_utf16(mark)) {
        hats_buffer_append(out, saved.data, saved.size);
        return;
    }
    hats_bytes rest = hats_utf16_append_as_utf8(out, saved, mark);
    for (hats_bytes surrogate; hats_take(&rest, 2, &surrogate);) {
        hats_buffer_append_text(out, "\xef\xbf\xbd");
        rest = hats_utf16_append_as_utf8(out, rest, mark);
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

bool hats_read_journal_key(const char *path, hats_ed25519_key *key, hats_error *error) {
    hats_buffer text = {0};
    bool ok = hats_read_saved_text(path, KEY_FILE_LIMIT, &text, error);
    if (ok && !hats_verifier_key_read(hats_buffer_text(&text), key, error)) {
        hats_error_in_file(error, path);
        ok = false;
    }
    hats_buffer_free(&text);
    return ok;
}
