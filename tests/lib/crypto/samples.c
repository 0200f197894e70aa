#include "samples.h"

#include "crypto/falcon_ring.h"
#include "crypto/fips_signer/ml_dsa.h"
#include "crypto/fips_signer/slh_dsa.h"
#include "crypto/ring.h"

#include <stdlib.h>

static hats_keccak stream_of(uint32_t seed, const char *purpose) {
    uint8_t bytes[4];
    hats_store_le(bytes, seed, sizeof bytes);
    hats_keccak stream;
    hats_shake128_init(&stream);
    hats_keccak_absorb(&stream, bytes, sizeof bytes);
    hats_keccak_absorb(&stream, purpose, strlen(purpose));
    return stream;
}

static void make_ml_dsa(sample *s, hats_keccak *key_stream) {
    static hats_ml_dsa_signer signer;
    const uint8_t zeros[HATS_ML_DSA_RANDOM_SIZE] = {0};
    uint8_t seed[HATS_ML_DSA_SEED_SIZE];
    hats_keccak_squeeze(key_stream, seed, sizeof seed);
    hats_ml_dsa_generate(seed, &signer, s->key);
    hats_ml_dsa_sign(&signer, s->check.context, s->check.message, zeros, s->signature);
    s->check.signature.size = HATS_ML_DSA_SIGNATURE_SIZE;
}

static void make_slh_dsa(sample *s, hats_keccak *key_stream, const size_t *wrong_byte) {
    const hats_backend backend = hats_backend_for(HATS_CPU_AVX512, true);
    uint8_t secret[HATS_SLH_DSA_SECRET_SIZE];
    hats_keccak_squeeze(key_stream, secret, HATS_SLH_DSA_SEED_SIZE);
    hats_slh_dsa_generate(&backend, secret);
    if (wrong_byte != NULL) {
        secret[HATS_SLH_DSA_SEED_SIZE + *wrong_byte] ^= 1;
    }
    memcpy(s->key, secret + HATS_SLH_DSA_PUBLIC_OFFSET, HATS_SLH_DSA_KEY_SIZE);
    s->check.key.size = HATS_SLH_DSA_KEY_SIZE;
    hats_slh_dsa_sign(&backend, secret, s->check.context, s->check.message, s->key, s->signature);
}

/* Bell-shaped, with about the deviation of a real signature's coefficients. */
static void draw_short(hats_keccak *stream, int16_t s[HATS_FALCON_N]) {
    for (size_t i = 0; i < HATS_FALCON_N; i++) {
        uint8_t b[5];
        hats_keccak_squeeze(stream, b, sizeof b);
        s[i] = (int16_t)(b[0] + b[1] + b[2] + b[3] + b[4] - 637);
    }
}

static uint32_t falcon_inverse(uint32_t x) {
    uint32_t result = 1;
    for (uint32_t exponent = HATS_FALCON_Q - 2; exponent > 0; exponent /= 2) {
        result = exponent % 2 == 1 ? ring_multiply(HATS_FALCON_RING, result, x) : result;
        x = ring_multiply(HATS_FALCON_RING, x, x);
    }
    return result;
}

/* Replaces c with h = (c - s1) / s2, unless s2 has no inverse. */
static bool solve_for_key(uint16_t c[HATS_FALCON_N], const int16_t *s1, const int16_t *s2) {
    uint16_t divisor[HATS_FALCON_N];
    for (size_t i = 0; i < HATS_FALCON_N; i++) {
        c[i] = (uint16_t)((c[i] + HATS_FALCON_Q - s1[i]) % HATS_FALCON_Q);
        divisor[i] = (uint16_t)ring_from_signed(HATS_FALCON_RING, s2[i]);
    }
    hats_falcon_ntt(c);
    hats_falcon_ntt(divisor);
    for (size_t i = 0; i < HATS_FALCON_N; i++) {
        if (divisor[i] == 0) {
            return false;
        }
        c[i] = (uint16_t)ring_multiply(HATS_FALCON_RING, c[i], falcon_inverse(divisor[i]));
    }
    hats_falcon_inverse_ntt(c);
    return true;
}

static void put_bits(uint8_t *zeroed, size_t *position, uint32_t value, uint32_t bits) {
    for (; bits-- > 0; ++*position) {
        zeroed[*position / 8] |= (uint8_t)((value >> bits & 1) << (7 - *position % 8));
    }
}

size_t sample_encode_falcon(const int16_t s2[512], uint8_t *signature) {
    size_t position = 8 * (1 + HATS_FALCON_NONCE_SIZE);
    signature[0] = 0x39;
    for (size_t i = 0; i < HATS_FALCON_N; i++) {
        const uint32_t magnitude = (uint32_t)abs(s2[i]);
        put_bits(signature, &position, s2[i] < 0, 1);
        put_bits(signature, &position, magnitude, 7);
        put_bits(signature, &position, 1, 1 + (magnitude >> 7));
    }
    return (position + 7) / 8;
}

static void make_falcon(sample *s, hats_keccak *stream) {
    int16_t s1[HATS_FALCON_N];
    int16_t s2[HATS_FALCON_N];
    uint16_t h[HATS_FALCON_N];
    hats_keccak_squeeze(stream, s->signature + 1, HATS_FALCON_NONCE_SIZE);
    do {
        draw_short(stream, s1);
        draw_short(stream, s2);
        hats_falcon_hash_to_point(s->signature + 1, s->check.message, h);
    } while (!solve_for_key(h, s1, s2));
    s->check.signature.size = sample_encode_falcon(s2, s->signature);

    size_t position = 0;
    put_bits(s->key, &position, 0x09, 8);
    for (size_t i = 0; i < HATS_FALCON_N; i++) {
        put_bits(s->key, &position, h[i], 14);
    }
    s->check.key.size = position / 8;
}

static void make(sample *out, sample_recipe recipe, const size_t *wrong_byte) {
    memset(out, 0, sizeof *out);
    out->check = (hats_signature_check){
        .family = recipe.family,
        .key = {out->key, sizeof out->key},
        .message = {out->message, recipe.message_size},
        .context = {out->context, recipe.context_size},
        .signature = {out->signature, sizeof out->signature},
    };
    hats_keccak stream = stream_of(recipe.seed, "message");
    hats_keccak_squeeze(&stream, out->message, recipe.message_size);
    hats_keccak_squeeze(&stream, out->context, recipe.context_size);
    hats_keccak key_stream = stream_of(recipe.key_seed, "key");
    if (recipe.family == HATS_ML_DSA_65) {
        make_ml_dsa(out, &key_stream);
    } else if (recipe.family == HATS_FALCON_512) {
        make_falcon(out, &stream);
    } else {
        make_slh_dsa(out, &key_stream, wrong_byte);
    }
}

void sample_make(sample *out, sample_recipe recipe) {
    make(out, recipe, NULL);
}

void sample_make_with_wrong_root(sample *out, size_t byte) {
    make(out, (sample_recipe){.family = HATS_SLH_DSA_128F}, &byte);
}
