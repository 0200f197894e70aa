#include "edits.h"

#include "contents.h"

enum {
    /* How far an edit may have moved the last lines. */
    MAX_SHIFT = 4 * 1024 * 1024
};

bool hats_is_edit_of(const hats_fingerprint *print, int fd, uint64_t size) {
    if (print->size == 0 || size < print->size / 2) {
        return false;
    }
    const uint64_t shift = print->size < MAX_SHIFT ? print->size : MAX_SHIFT;
    hats_contents file = {.fd = fd};
    const bool is_edit =
        hats_print_has_most_of_head(
            print, hats_contents_read(&file, 0, hats_print_head_size(print->size))) ||
        hats_print_has_last_lines(
            print, hats_contents_read(&file, print->size - shift, 2 * shift + HATS_PRINT_TAIL));
    hats_contents_free(&file);
    return is_edit;
}
