#include "base/hex.h"

/* The loops have no branch and no table, so that the compiler turns them into vector code. */

static inline char digit_of(uint8_t nibble) {
    return (char)(nibble + (nibble < 10 ? '0' : 'a' - 10));
}

void hats_hex_encode(const uint8_t *restrict data, size_t size, char *restrict out) {
    for (size_t i = 0; i < size; i++) {
        out[2 * i] = digit_of(data[i] >> 4);
        out[2 * i + 1] = digit_of(data[i] & 15);
    }
    out[2 * size] = '\0';
}

void hats_hex_append(hats_buffer *buffer, const uint8_t *data, size_t size) {
    uint8_t *room = hats_buffer_extend(buffer, 2 * size);
    if (room != NULL) {
        hats_hex_encode(data, size, (char *)room);
    }
}

hats_hex32_text hats_hex32(const uint8_t digest[32]) {
    hats_hex32_text hex;
    hats_hex_encode(digest, 32, hex.text);
    return hex;
}

/* 0 to 15 for a digit, and 255 for anything else. */
static inline uint8_t value_of(uint8_t c) {
    const uint8_t decimal = (uint8_t)(c - '0');
    const uint8_t letter = (uint8_t)((c | 0x20) - 'a');
    const uint8_t as_decimal = decimal < 10 ? decimal : 255;
    const uint8_t as_letter = letter < 6 ? (uint8_t)(letter + 10) : 255;
    return as_decimal & as_letter;
}

__attribute__((always_inline)) static inline bool decode(const uint8_t *restrict text,
                                                         uint8_t *restrict out, size_t size) {
    uint8_t seen = 0;
    for (size_t i = 0; i < size; i++) {
        const uint8_t high = value_of(text[2 * i]);
        const uint8_t low = value_of(text[2 * i + 1]);
        seen |= high | low;
        out[i] = (uint8_t)(high << 4 | low);
    }
    return seen < 16;
}

bool hats_hex_decode(hats_bytes text, uint8_t *out, size_t size) {
    return text.size == 2 * size && decode(text.data, out, size);
}

#if defined(__x86_64__)
__attribute__((target("avx2"))) static bool decode_avx2(const uint8_t *text, uint8_t *out,
                                                        size_t size) {
    return decode(text, out, size);
}
#endif

bool hats_hex_decode_on(hats_cpu cpu, hats_bytes text, uint8_t *out, size_t size) {
#if defined(__x86_64__)
    if (cpu >= HATS_CPU_AVX2) {
        return text.size == 2 * size && decode_avx2(text.data, out, size);
    }
#endif
    (void)cpu;
    return hats_hex_decode(text, out, size);
}
