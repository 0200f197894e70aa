#include "fingerprint.h"

#include <zlib.h>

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

void hats_print_extend(hats_fingerprint *print, hats_bytes bytes) {
    const size_t old_tail = hats_print_tail_size(print->size);
    extend_head(print, (hats_bytes){bytes.data + old_tail, bytes.size - old_tail});
    print->size += bytes.size - old_tail;
    const size_t tail = hats_print_tail_size(print->size);
    print->tail = sum(0, bytes.data + bytes.size - tail, tail);
}

hats_fingerprint hats_print_of(hats_bytes head, hats_bytes tail, uint64_t size) {
    hats_fingerprint print = {0};
    extend_head(&print, head);
    print.size = size;
    print.tail = sum(0, tail.data, tail.size);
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
    return true;
}
