#include "crypto/falcon_ring.h"

#include "crypto/falcon.h"
#include "crypto/ring.h"
#include "crypto/words.h"

#include <pthread.h>

enum {
    KEY_HEADER = 0x09,
    KEY_BITS = 14,
    SIGNATURE_HEADER = 0x39,
    PADDED_SIZE = 666,
    MAX_HIGH_PART = 2047 >> 7
};

static uint32_t zeta_table[HATS_FALCON_N];

static void make_zetas(void) {
    ring_make_zetas(HATS_FALCON_RING, zeta_table);
}

static void transform(uint16_t a[HATS_FALCON_N], bool is_inverse) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_zetas);
    uint32_t wide[HATS_FALCON_N];
    for (size_t i = 0; i < HATS_FALCON_N; i++) {
        wide[i] = a[i];
    }
    if (is_inverse) {
        ring_inverse_ntt(HATS_FALCON_RING, zeta_table, wide);
    } else {
        ring_ntt(HATS_FALCON_RING, zeta_table, wide);
    }
    for (size_t i = 0; i < HATS_FALCON_N; i++) {
        a[i] = (uint16_t)wide[i];
    }
}

void hats_falcon_ntt(uint16_t a[512]) {
    transform(a, false);
}

void hats_falcon_inverse_ntt(uint16_t a[512]) {
    transform(a, true);
}

void hats_falcon_hash_to_point(const uint8_t nonce[40], hats_bytes message, uint16_t c[512]) {
    hats_keccak shake;
    hats_shake256_init(&shake);
    hats_keccak_absorb(&shake, nonce, HATS_FALCON_NONCE_SIZE);
    hats_keccak_absorb(&shake, message.data, message.size);
    for (size_t i = 0; i < HATS_FALCON_N;) {
        uint8_t block[136];
        hats_keccak_squeeze(&shake, block, sizeof block);
        for (size_t at = 0; at < sizeof block && i < HATS_FALCON_N; at += 2) {
            const uint32_t t = (uint32_t)hats_load_be(block + at, 2);
            if (t < FALCON_SAMPLE_LIMIT) {
                c[i++] = (uint16_t)(t % HATS_FALCON_Q);
            }
        }
    }
}

bool hats_falcon_decode_key(hats_bytes key, uint16_t h[512]) {
    if (key.size != HATS_FALCON_KEY_SIZE || key.data[0] != KEY_HEADER) {
        return false;
    }
    for (size_t i = 0; i < HATS_FALCON_N; i += 4) {
        const uint64_t four = hats_load_be(key.data + 1 + i * KEY_BITS / 8, 7);
        for (size_t j = 0; j < 4; j++) {
            h[i + j] = (uint16_t)(four >> (KEY_BITS * (3 - j)) & ((1U << KEY_BITS) - 1));
            if (h[i + j] >= HATS_FALCON_Q) {
                return false;
            }
        }
    }
    return true;
}

/* The bits from `position` on, at the top of a word. At least 57 are real. */
static uint64_t bits_at(const uint8_t *body, size_t position) {
    return __builtin_bswap64(hats_le64(body + position / 8)) << (position % 8);
}

/* Takes one coefficient, of at most 24 bits, off the top of `*bits`. */
static bool take_coefficient(uint64_t *bits, size_t *position, int16_t *out) {
    const bool is_negative = *bits >> 63 != 0;
    const uint32_t low = (uint32_t)(*bits >> 56) & 0x7f;
    const uint32_t high = (uint32_t)__builtin_clzll(*bits << 8 | 1);
    const int32_t magnitude = (int32_t)(high << 7 | low);
    if (high > MAX_HIGH_PART || (magnitude == 0 && is_negative)) {
        return false;
    }
    *out = (int16_t)(is_negative ? -magnitude : magnitude);
    *bits <<= 9 + high;
    *position += 9 + high;
    return true;
}

/* Zeros follow `body`. A coefficient ends in a one, so none can end among them, and decoding fails
 * before `*position` passes the real end. */
static bool decode_coefficients(const uint8_t *body, size_t *position, int16_t s2[HATS_FALCON_N]) {
    for (size_t i = 0; i < HATS_FALCON_N; i += 2) {
        uint64_t bits = bits_at(body, *position);
        if (!take_coefficient(&bits, position, &s2[i]) ||
            !take_coefficient(&bits, position, &s2[i + 1])) {
            return false;
        }
    }
    return true;
}

bool hats_falcon_decode_signature(hats_bytes signature, uint8_t nonce[40], int16_t s2[512]) {
    hats_bytes rest = signature;
    hats_bytes start;
    if (signature.size > HATS_FALCON_SIGNATURE_MAX ||
        !hats_take(&rest, 1 + HATS_FALCON_NONCE_SIZE, &start) ||
        start.data[0] != SIGNATURE_HEADER) {
        return false;
    }
    memcpy(nonce, start.data + 1, HATS_FALCON_NONCE_SIZE);

    uint8_t body[HATS_FALCON_SIGNATURE_MAX + sizeof(uint64_t)] = {0};
    memcpy(body, rest.data, rest.size);
    size_t position = 0;
    if (!decode_coefficients(body, &position, s2)) {
        return false;
    }
    for (size_t after = position; after < 8 * rest.size; after += 56) {
        if (bits_at(body, after) != 0) {
            return false;
        }
    }
    return (position + 7) / 8 == rest.size || signature.size == PADDED_SIZE;
}
