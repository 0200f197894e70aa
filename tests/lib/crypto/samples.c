#include "samples.h"

#include "crypto/falcon_ring.h"
#include "crypto/ring.h"

#include <openssl/evp.h>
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

#if OPENSSL_VERSION_NUMBER >= 0x30500000
static EVP_PKEY *generate_key(const char *name, uint32_t key_seed, size_t seed_size) {
    uint8_t seed[48];
    hats_keccak stream = stream_of(key_seed, "key");
    hats_keccak_squeeze(&stream, seed, seed_size);
    const OSSL_PARAM parameters[] = {OSSL_PARAM_octet_string("seed", seed, seed_size),
                                     OSSL_PARAM_END};
    EVP_PKEY *key = NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, name, NULL);
    if (context != NULL && EVP_PKEY_keygen_init(context) == 1 &&
        EVP_PKEY_CTX_set_params(context, parameters) == 1) {
        EVP_PKEY_generate(context, &key);
    }
    EVP_PKEY_CTX_free(context);
    return key;
}

/* Takes over `key`. */
static EVP_PKEY *with_wrong_root(const char *name, EVP_PKEY *key, size_t byte) {
    uint8_t secret[64];
    size_t size = sizeof secret;
    EVP_PKEY *changed = NULL;
    if (key != NULL && EVP_PKEY_get_raw_private_key(key, secret, &size) == 1) {
        secret[48 + byte] ^= 1;
        changed = EVP_PKEY_new_raw_private_key_ex(NULL, name, NULL, secret, size);
    }
    EVP_PKEY_free(key);
    return changed;
}

static bool sign_with_openssl(sample *s, sample_recipe recipe, const size_t *wrong_byte) {
    const bool is_ml_dsa = recipe.family == HATS_ML_DSA_65;
    const char *name = is_ml_dsa ? "ML-DSA-65" : "SLH-DSA-SHA2-128f";
    int yes = 1;
    const OSSL_PARAM parameters[] = {
        OSSL_PARAM_octet_string("context-string", s->context, recipe.context_size),
        OSSL_PARAM_int("deterministic", &yes),
        OSSL_PARAM_END,
    };
    EVP_PKEY *key = generate_key(name, recipe.key_seed, is_ml_dsa ? 32 : 48);
    if (wrong_byte != NULL) {
        key = with_wrong_root(name, key, *wrong_byte);
    }
    EVP_PKEY_CTX *context = key != NULL ? EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL) : NULL;
    EVP_SIGNATURE *algorithm = EVP_SIGNATURE_fetch(NULL, name, NULL);
    const bool done = context != NULL && algorithm != NULL &&
                      EVP_PKEY_get_raw_public_key(key, s->key, &s->check.key.size) == 1 &&
                      EVP_PKEY_sign_message_init(context, algorithm, parameters) == 1 &&
                      EVP_PKEY_sign(context, s->signature, &s->check.signature.size, s->message,
                                    recipe.message_size) == 1;
    EVP_SIGNATURE_free(algorithm);
    EVP_PKEY_CTX_free(context);
    EVP_PKEY_free(key);
    return done;
}
#else
static bool sign_with_openssl(sample *s, sample_recipe recipe, const size_t *wrong_byte) {
    (void)s;
    (void)wrong_byte;
    (void)recipe;
    return false;
}
#endif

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

static bool make(sample *out, sample_recipe recipe, const size_t *wrong_byte) {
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
    if (recipe.family == HATS_FALCON_512) {
        make_falcon(out, &stream);
        return true;
    }
    return sign_with_openssl(out, recipe, wrong_byte);
}

bool sample_make(sample *out, sample_recipe recipe) {
    return make(out, recipe, NULL);
}

bool sample_make_with_wrong_root(sample *out, size_t byte) {
    return make(out, (sample_recipe){.family = HATS_SLH_DSA_128F}, &byte);
}
