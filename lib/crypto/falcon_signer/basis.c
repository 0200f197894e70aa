#include "crypto/falcon_signer/basis.h"

#include "crypto/falcon_signer/bits.h"

#include <openssl/crypto.h>

enum {
    N = HATS_FALCON_N,
    Q = HATS_FALCON_Q,
    SECRET_HEADER = 0x59,
    PUBLIC_HEADER = 0x09,
    SMALL_BITS = 6,
    LARGE_BITS = 8,
    PUBLIC_BITS = 14,
};

static void to_ntt(const int16_t a[N], uint16_t out[N]) {
    for (size_t i = 0; i < N; i++) {
        out[i] = (uint16_t)((a[i] + Q) % Q);
    }
    hats_falcon_ntt(out);
}

/* a^(q - 2), which is 0 for 0. */
static uint32_t inverse_modulo_q(uint32_t a) {
    uint32_t result = 1;
    for (uint32_t exponent = Q - 2; exponent > 0; exponent /= 2, a = a * a % Q) {
        result = exponent % 2 == 1 ? result * a % Q : result;
    }
    return result;
}

/* g a / f modulo q, in 0..q-1. */
static void times_g_over_f(const hats_falcon_basis *basis, const int16_t a[N], uint16_t out[N]) {
    uint16_t f[N];
    uint16_t g[N];
    to_ntt(basis->f, f);
    to_ntt(basis->g, g);
    to_ntt(a, out);
    for (size_t i = 0; i < N; i++) {
        out[i] = (uint16_t)((uint32_t)out[i] * g[i] % Q * inverse_modulo_q(f[i]) % Q);
    }
    hats_falcon_inverse_ntt(out);
    OPENSSL_cleanse(f, sizeof f);
    OPENSSL_cleanse(g, sizeof g);
}

bool hats_falcon_is_invertible(const int16_t f[HATS_FALCON_N]) {
    uint16_t values[N];
    to_ntt(f, values);
    size_t zeros = 0;
    for (size_t i = 0; i < N; i++) {
        zeros += values[i] == 0;
    }
    OPENSSL_cleanse(values, sizeof values);
    return zeros == 0;
}

static bool is_within(const int16_t a[N], int32_t limit) {
    size_t outside = 0;
    for (size_t i = 0; i < N; i++) {
        outside += a[i] < -limit || a[i] > limit;
    }
    return outside == 0;
}

/* Within the limits a coefficient is at most 2 * 512 * 31 * 127, far below 2^31. */
static bool determinant_is_q(const hats_falcon_basis *basis) {
    for (size_t degree = 0; degree < N; degree++) {
        int32_t sum = 0;
        for (size_t i = 0; i < N; i++) {
            const size_t j = (degree + N - i) % N;
            const int32_t term = basis->f[i] * basis->G[j] - basis->g[i] * basis->F[j];
            sum += i <= degree ? term : -term;
        }
        if (sum != (degree == 0 ? Q : 0)) {
            return false;
        }
    }
    return true;
}

bool hats_falcon_basis_is_sound(const hats_falcon_basis *basis) {
    return is_within(basis->f, HATS_FALCON_SMALL_LIMIT) &&
           is_within(basis->g, HATS_FALCON_SMALL_LIMIT) &&
           is_within(basis->F, HATS_FALCON_LARGE_LIMIT) &&
           is_within(basis->G, HATS_FALCON_LARGE_LIMIT) && hats_falcon_is_invertible(basis->f) &&
           determinant_is_q(basis);
}

static void take_polynomial(const uint8_t *bytes, size_t *position, uint32_t width, int16_t a[N]) {
    for (size_t i = 0; i < N; i++) {
        a[i] = (int16_t)bits_take_signed(bytes, position, width);
    }
}

static void put_polynomial(uint8_t *bytes, size_t *position, uint32_t width, const int16_t a[N]) {
    for (size_t i = 0; i < N; i++) {
        bits_put(bytes, position, (uint32_t)a[i], width);
    }
}

bool hats_falcon_basis_decode(hats_bytes secret, hats_falcon_basis *basis) {
    if (secret.size != HATS_FALCON_SECRET_SIZE || secret.data[0] != SECRET_HEADER) {
        return false;
    }
    size_t position = 8;
    take_polynomial(secret.data, &position, SMALL_BITS, basis->f);
    take_polynomial(secret.data, &position, SMALL_BITS, basis->g);
    take_polynomial(secret.data, &position, LARGE_BITS, basis->F);
    uint16_t G[N];
    times_g_over_f(basis, basis->F, G);
    for (size_t i = 0; i < N; i++) {
        basis->G[i] = (int16_t)((G[i] + Q / 2) % Q - Q / 2);
    }
    OPENSSL_cleanse(G, sizeof G);
    return hats_falcon_basis_is_sound(basis);
}

void hats_falcon_basis_encode(const hats_falcon_basis *basis,
                              uint8_t secret[HATS_FALCON_SECRET_SIZE]) {
    memset(secret, 0, HATS_FALCON_SECRET_SIZE);
    size_t position = 0;
    bits_put(secret, &position, SECRET_HEADER, 8);
    put_polynomial(secret, &position, SMALL_BITS, basis->f);
    put_polynomial(secret, &position, SMALL_BITS, basis->g);
    put_polynomial(secret, &position, LARGE_BITS, basis->F);
}

void hats_falcon_basis_public_key(const hats_falcon_basis *basis,
                                  uint8_t key[HATS_FALCON_KEY_SIZE]) {
    static const int16_t one[N] = {1};
    uint16_t h[N];
    times_g_over_f(basis, one, h);
    memset(key, 0, HATS_FALCON_KEY_SIZE);
    size_t position = 0;
    bits_put(key, &position, PUBLIC_HEADER, 8);
    for (size_t i = 0; i < N; i++) {
        bits_put(key, &position, h[i], PUBLIC_BITS);
    }
}
