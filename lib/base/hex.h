/* Hexadecimal. */
#ifndef HATS_BASE_HEX_H
#define HATS_BASE_HEX_H

#include "base/buffer.h"
#include "base/cpu.h"

/* Writes 2 * size lower-case digits and a NUL. */
void hats_hex_encode(const uint8_t *data, size_t size, char *out);
void hats_hex_append(hats_buffer *buffer, const uint8_t *data, size_t size);

/* True if `text` is exactly 2 * size digits of either case. On false `out` holds rubbish. */
HATS_MUST_USE bool hats_hex_decode(hats_bytes text, uint8_t *out, size_t size);

/* The same for long text, with the vector instructions that `cpu` allows. */
HATS_MUST_USE bool hats_hex_decode_on(hats_cpu cpu, hats_bytes text, uint8_t *out, size_t size);

/* A 32-byte digest as text, for use within one expression: hats_hex32(hash).text */
typedef struct {
    char text[65];
} hats_hex32_text;

hats_hex32_text hats_hex32(const uint8_t digest[32]);

#endif
