#include "fingerprint.h"

#include <zlib.h>

enum {
    LINE_WINDOW = 256 /* of the bytes before a line's end */
};

static uint32_t sum(uint32_t so_far, const uint8_t *data, size_t size) {
    return size == 0 ? so_far : (uint32_t)crc32_z(so_far, data, size);
}

static void extend_head(hats_fingerprint *print, hats_bytes added) {
    uint64_t at = print->size;
    for (size_t i = 0; i < HATS_PRINT_RUNGS && added.size > 0; i++) {
        const uint64_t rung = (uint64_t)1 << i;
        hats_bytes part;
        if (at < rung &&
            hats_take(&added, added.size < rung - at ? added.size : (size_t)(rung - at), &part)) {
            print->head = sum(print->head, part.data, part.size);
            print->rungs[i] = print->head;
            at += part.size;
        }
    }
}

/* Of the line that `bytes` end with, before its LF. 0 for an empty one. */
static uint32_t sum_of_text(const uint8_t *bytes, size_t size) {
    const uint8_t *start = bytes + (size < LINE_WINDOW ? 0 : size - (LINE_WINDOW - 1));
    const uint8_t *lf = memrchr(start, '\n', (size_t)(bytes + size - start));
    start = lf != NULL ? lf + 1 : start;
    return sum(0, start, (size_t)(bytes + size - start));
}

static void set_tail(hats_fingerprint *print, hats_bytes tail) {
    print->tail = sum(0, tail.data, tail.size);
    print->lines_from = print->lines_to = 0;
    memset(print->lines, 0, sizeof print->lines);
    memset(print->texts, 0, sizeof print->texts);
    const uint64_t start = print->size - tail.size;
    for (size_t i = 0, rest = tail.size; i < HATS_PRINT_LINES && rest > 0; i++) {
        const uint8_t *lf = memrchr(tail.data, '\n', rest);
        const size_t end = lf != NULL ? (size_t)(lf - tail.data) + 1 : 0;
        if (end == 0 || (start > 0 && end < LINE_WINDOW)) {
            return;
        }
        const size_t size = end < LINE_WINDOW ? end : LINE_WINDOW;
        print->lines_from = start + end;
        print->lines_to = i == 0 ? print->lines_from : print->lines_to;
        print->lines[i] = sum((uint32_t)print->lines_from, tail.data + end - size, size);
        rest = end - 1;
        if (i < HATS_PRINT_TEXTS) {
            print->texts[i] = sum_of_text(tail.data, rest);
        }
    }
}

void hats_print_extend(hats_fingerprint *print, hats_bytes bytes) {
    const size_t old_tail = hats_print_tail_size(print->size);
    extend_head(print, (hats_bytes){bytes.data + old_tail, bytes.size - old_tail});
    print->size += bytes.size - old_tail;
    const size_t tail = hats_print_tail_size(print->size);
    set_tail(print, (hats_bytes){bytes.data + bytes.size - tail, tail});
}

hats_fingerprint hats_print_of(hats_bytes head, hats_bytes tail, uint64_t size) {
    hats_fingerprint print = {0};
    extend_head(&print, head);
    print.size = size;
    set_tail(&print, tail);
    return print;
}

bool hats_print_has_head(const hats_fingerprint *print, hats_bytes bytes) {
    const size_t size = hats_print_head_size(print->size);
    return bytes.size >= size && sum(0, bytes.data, size) == print->head;
}

bool hats_print_has_tail(const hats_fingerprint *print, hats_bytes bytes) {
    const size_t size = hats_print_tail_size(print->size);
    return bytes.size >= size && sum(0, bytes.data, size) == print->tail;
}

bool hats_print_has_most_of_head(const hats_fingerprint *print, hats_bytes bytes) {
    for (size_t i = HATS_PRINT_RUNGS; i-- > 0;) {
        const size_t size = (size_t)1 << i;
        if (size <= print->size) {
            return size <= bytes.size && sum(0, bytes.data, size) == print->rungs[i];
        }
    }
    return false;
}

bool hats_print_has_last_lines(const hats_fingerprint *print, hats_bytes bytes) {
    bool is_found[HATS_PRINT_TEXTS] = {false};
    for (size_t at = 0; at < bytes.size; at++) {
        const uint32_t text = bytes.data[at] == '\n' ? sum_of_text(bytes.data, at) : 0;
        for (size_t i = 0; text != 0 && i < HATS_PRINT_TEXTS; i++) {
            is_found[i] |= print->texts[i] == text;
        }
    }
    size_t known = 0;
    size_t found = 0;
    for (size_t i = 0; i < HATS_PRINT_TEXTS; i++) {
        known += print->texts[i] != 0;
        found += is_found[i];
    }
    return found > 0 && 2 * found >= known;
}

bool hats_print_starts_with(const hats_fingerprint *print, const hats_fingerprint *shorter) {
    if (shorter->size >= print->size) {
        return shorter->size == print->size && shorter->head == print->head &&
               shorter->tail == print->tail;
    }
    for (size_t i = 0; i < HATS_PRINT_RUNGS && (uint64_t)1 << i <= shorter->size; i++) {
        if (shorter->rungs[i] != print->rungs[i]) {
            return false;
        }
    }
    bool has_line = !hats_print_reaches_back_to(print, shorter);
    for (size_t i = 0; i < HATS_PRINT_LINES; i++) {
        has_line |= print->lines[i] == shorter->lines[0];
    }
    return has_line;
}

bool hats_print_reaches_back_to(const hats_fingerprint *print, const hats_fingerprint *shorter) {
    return print->lines_from != 0 && shorter->lines_to >= print->lines_from;
}
