#include "crypto/fips_signer/ml_dsa.h"

#include "crypto/fips_signer/declassify.h"
#include "crypto/fips_signer/wipe.h"

typedef hats_ml_dsa_poly poly;

enum {
    ETA = 4,
    W1_BITS = 4,
    SECRET_SEED_SIZE = 64, /* rho' and rho'' */
    T0_MAX = 1 << (ML_DSA_D - 1)
};

_Static_assert(ML_DSA_GAMMA2 > ML_DSA_TAU * T0_MAX, "step 28's bound on c t0 always holds");

static hats_keccak shake_of(const uint8_t *data, size_t size) {
    hats_keccak h;
    hats_shake256_init(&h);
    hats_keccak_absorb(&h, data, size);
    return h;
}

static hats_keccak numbered_stream(const uint8_t seed[SECRET_SEED_SIZE], size_t number) {
    uint8_t nonce[2];
    hats_store_le(nonce, number, sizeof nonce);
    hats_keccak h = shake_of(seed, SECRET_SEED_SIZE);
    hats_keccak_absorb(&h, nonce, sizeof nonce);
    return h;
}

/* Discloses whether `mask` is set, and nothing else about what it came from. */
static bool is_rejected(hats_disclosure reason, int32_t mask) {
    hats_declassify(reason, &mask, sizeof mask);
    return mask != 0;
}

/* Algorithm 31. */
static void sample_short(const uint8_t seed[SECRET_SEED_SIZE], size_t index, poly *out) {
    hats_keccak h = numbered_stream(seed, index);
    for (size_t j = 0; j < ML_DSA_N;) {
        uint8_t byte;
        hats_keccak_squeeze(&h, &byte, 1);
        for (uint32_t shift = 0; shift < 8 && j < ML_DSA_N; shift += 4) {
            const int32_t half = byte >> shift & 15;
            if (!is_rejected(HATS_REJECTED_KEY_COEFFICIENT, hats_negative_mask(2 * ETA - half))) {
                out->at[j++] = ETA - half;
            }
        }
    }
}

/* Steps 3, 5 and 6 of algorithm 6 for one row, whose s2 is not yet transformed. */
static void make_row(hats_ml_dsa_signer *signer, const uint8_t rho[ML_DSA_RHO_SIZE], size_t row,
                     uint8_t packed_t1[ML_DSA_T1_SIZE]) {
    for (size_t column = 0; column < ML_DSA_L; column++) {
        hats_ml_dsa_rej_ntt_poly(rho, row, column, (uint32_t *)signer->a[row][column].at);
    }
    poly t1;
    hats_ml_dsa_poly_dot(signer->a[row], signer->s1, ML_DSA_L, &t1);
    for (size_t j = 0; j < ML_DSA_N; j++) {
        const int32_t t = hats_ml_dsa_lift(t1.at[j] + signer->s2[row].at[j]);
        t1.at[j] = (t + T0_MAX - 1) >> ML_DSA_D;
        signer->t0[row].at[j] = t - (t1.at[j] << ML_DSA_D);
    }
    hats_ml_dsa_poly_pack(&t1, ML_DSA_T1_BITS, packed_t1);
}

HATS_OWN_FRAME static void generate(const uint8_t *seed, hats_ml_dsa_signer *signer,
                                    uint8_t *public_key) {
    const uint8_t shape[2] = {ML_DSA_K, ML_DSA_L};
    uint8_t short_seed[SECRET_SEED_SIZE];
    hats_keccak h = shake_of(seed, HATS_ML_DSA_SEED_SIZE);
    hats_keccak_absorb(&h, shape, sizeof shape);
    hats_keccak_squeeze(&h, public_key, ML_DSA_RHO_SIZE);
    hats_keccak_squeeze(&h, short_seed, sizeof short_seed);
    hats_keccak_squeeze(&h, signer->mask_key, sizeof signer->mask_key);
    hats_declassify(HATS_PUBLISHED_MATRIX_SEED, public_key, ML_DSA_RHO_SIZE);

    for (size_t column = 0; column < ML_DSA_L; column++) {
        sample_short(short_seed, column, &signer->s1[column]);
        hats_ml_dsa_poly_ntt(&signer->s1[column]);
    }
    for (size_t row = 0; row < ML_DSA_K; row++) {
        sample_short(short_seed, ML_DSA_L + row, &signer->s2[row]);
        make_row(signer, public_key, row, public_key + ML_DSA_RHO_SIZE + row * ML_DSA_T1_SIZE);
        hats_ml_dsa_poly_ntt(&signer->s2[row]);
        hats_ml_dsa_poly_ntt(&signer->t0[row]);
    }
    h = shake_of(public_key, HATS_ML_DSA_KEY_SIZE);
    hats_keccak_squeeze(&h, signer->tr, sizeof signer->tr);
}

void hats_ml_dsa_generate(const uint8_t seed[HATS_ML_DSA_SEED_SIZE], hats_ml_dsa_signer *signer,
                          uint8_t public_key[HATS_ML_DSA_KEY_SIZE]) {
    generate(seed, signer, public_key);
    hats_wipe_stack();
}

/* One pass of algorithm 7's loop. All of it is secret unless it is accepted. */
typedef struct {
    poly z[ML_DSA_L]; /* first the mask y */
    poly w[ML_DSA_K];
    poly c; /* in the NTT domain */
    uint8_t c_tilde[ML_DSA_C_TILDE_SIZE];
    uint8_t hints[ML_DSA_K][ML_DSA_N];
} attempt;

/* Algorithm 34. */
static void expand_mask(const uint8_t seed[SECRET_SEED_SIZE], size_t kappa, poly y[ML_DSA_L]) {
    for (size_t i = 0; i < ML_DSA_L; i++) {
        uint8_t packed[ML_DSA_Z_SIZE];
        hats_keccak h = numbered_stream(seed, kappa + i);
        hats_keccak_squeeze(&h, packed, sizeof packed);
        hats_ml_dsa_simple_bit_unpack(packed, ML_DSA_Z_BITS, (uint32_t *)y[i].at);
        for (size_t j = 0; j < ML_DSA_N; j++) {
            y[i].at[j] = ML_DSA_GAMMA1 - y[i].at[j];
        }
    }
}

/* Steps 12 to 15. */
static void commit(const hats_ml_dsa_signer *signer, const uint8_t mu[ML_DSA_MU_SIZE], attempt *a) {
    poly y[ML_DSA_L];
    for (size_t i = 0; i < ML_DSA_L; i++) {
        y[i] = a->z[i];
        hats_ml_dsa_poly_ntt(&y[i]);
    }
    hats_keccak h = shake_of(mu, ML_DSA_MU_SIZE);
    for (size_t row = 0; row < ML_DSA_K; row++) {
        poly w1;
        uint8_t packed[ML_DSA_W1_SIZE];
        hats_ml_dsa_poly_dot(signer->a[row], y, ML_DSA_L, &a->w[row]);
        for (size_t j = 0; j < ML_DSA_N; j++) {
            int32_t w0;
            w1.at[j] = hats_ml_dsa_decompose(a->w[row].at[j], &w0);
        }
        hats_ml_dsa_poly_pack(&w1, W1_BITS, packed);
        hats_keccak_absorb(&h, packed, sizeof packed);
    }
    hats_keccak_squeeze(&h, a->c_tilde, sizeof a->c_tilde);
}

/* Algorithm 29. The challenge of a rejected attempt is never published, so unlike the verifier's
 * this touches every position for each one that it picks. */
static void sample_challenge(const uint8_t c_tilde[ML_DSA_C_TILDE_SIZE], poly *c) {
    uint8_t bytes[8];
    hats_keccak h = shake_of(c_tilde, ML_DSA_C_TILDE_SIZE);
    hats_keccak_squeeze(&h, bytes, sizeof bytes);
    uint64_t signs = hats_load_le(bytes, sizeof bytes);
    *c = (poly){0};
    for (int32_t i = ML_DSA_N - ML_DSA_TAU; i < ML_DSA_N; i++, signs >>= 1) {
        uint8_t picked;
        do {
            hats_keccak_squeeze(&h, &picked, 1);
        } while (is_rejected(HATS_REJECTED_CHALLENGE_POSITION, hats_negative_mask(i - picked)));
        const int32_t sign = 1 - 2 * (int32_t)(signs & 1);
        int32_t moved = sign;
        for (int32_t j = 0; j < i; j++) {
            const int32_t swap = (c->at[j] ^ moved) & ~hats_unequal_mask(j, picked);
            c->at[j] ^= swap;
            moved ^= swap;
        }
        c->at[i] = moved;
    }
}

/* All ones unless |x| < bound. */
static int32_t too_large_mask(int32_t x, int32_t bound) {
    return hats_negative_mask((bound - 1 - x) | (bound - 1 + x));
}

/* Steps 18 and 20, and z's part of step 23: all ones if that rejects the attempt. */
static int32_t respond(const hats_ml_dsa_signer *signer, attempt *a) {
    int32_t rejection = 0;
    for (size_t i = 0; i < ML_DSA_L; i++) {
        poly cs1;
        hats_ml_dsa_poly_dot(&a->c, &signer->s1[i], 1, &cs1);
        for (size_t j = 0; j < ML_DSA_N; j++) {
            a->z[i].at[j] += cs1.at[j];
            rejection |= too_large_mask(a->z[i].at[j], ML_DSA_GAMMA1 - ML_DSA_BETA);
        }
    }
    return rejection;
}

/* The rest of steps 19 to 28: all ones if they reject the attempt. */
static int32_t make_hints(const hats_ml_dsa_signer *signer, attempt *a) {
    int32_t rejection = 0;
    int32_t count = 0;
    for (size_t row = 0; row < ML_DSA_K; row++) {
        poly cs2;
        poly ct0;
        hats_ml_dsa_poly_dot(&a->c, &signer->s2[row], 1, &cs2);
        hats_ml_dsa_poly_dot(&a->c, &signer->t0[row], 1, &ct0);
        for (size_t j = 0; j < ML_DSA_N; j++) {
            const int32_t r = a->w[row].at[j] - cs2.at[j];
            int32_t r0;
            const int32_t r1 = hats_ml_dsa_decompose(r, &r0);
            rejection |= too_large_mask(r0, ML_DSA_GAMMA2 - ML_DSA_BETA);
            const int32_t verifiers_r1 = hats_ml_dsa_decompose(r + ct0.at[j], &r0);
            a->hints[row][j] = (uint8_t)(hats_unequal_mask(r1, verifiers_r1) & 1);
            count += a->hints[row][j];
        }
    }
    return rejection | hats_negative_mask(ML_DSA_OMEGA - count);
}

/* Algorithms 26 and 20. It uses up z. */
static void encode(attempt *a, uint8_t signature[HATS_ML_DSA_SIGNATURE_SIZE]) {
    memcpy(signature, a->c_tilde, sizeof a->c_tilde);
    for (size_t i = 0; i < ML_DSA_L; i++) {
        for (size_t j = 0; j < ML_DSA_N; j++) {
            a->z[i].at[j] = ML_DSA_GAMMA1 - a->z[i].at[j];
        }
        hats_ml_dsa_poly_pack(&a->z[i], ML_DSA_Z_BITS,
                              signature + ML_DSA_C_TILDE_SIZE + i * ML_DSA_Z_SIZE);
    }
    hats_declassify(HATS_PUBLISHED_HINTS, a->hints, sizeof a->hints);
    uint8_t *positions = signature + ML_DSA_HINT_OFFSET;
    memset(positions, 0, ML_DSA_OMEGA);
    uint8_t count = 0;
    for (size_t row = 0; row < ML_DSA_K; row++) {
        for (size_t j = 0; j < ML_DSA_N; j++) {
            if (a->hints[row][j] != 0) {
                positions[count++] = (uint8_t)j;
            }
        }
        positions[ML_DSA_OMEGA + row] = count;
    }
}

/* Algorithm 7. */
HATS_OWN_FRAME static void sign(const hats_ml_dsa_signer *signer, hats_bytes context,
                                hats_bytes message, const uint8_t *random, uint8_t *signature) {
    uint8_t mu[ML_DSA_MU_SIZE];
    hats_ml_dsa_hash_message(signer->tr, context, message, mu);
    uint8_t mask_seed[SECRET_SEED_SIZE];
    hats_keccak h = shake_of(signer->mask_key, sizeof signer->mask_key);
    hats_keccak_absorb(&h, random, HATS_ML_DSA_RANDOM_SIZE);
    hats_keccak_absorb(&h, mu, ML_DSA_MU_SIZE);
    hats_keccak_squeeze(&h, mask_seed, sizeof mask_seed);

    attempt a;
    for (size_t kappa = 0;; kappa += ML_DSA_L) {
        expand_mask(mask_seed, kappa, a.z);
        commit(signer, mu, &a);
        sample_challenge(a.c_tilde, &a.c);
        hats_ml_dsa_poly_ntt(&a.c);
        if (!is_rejected(HATS_REJECTED_ATTEMPT, respond(signer, &a) | make_hints(signer, &a))) {
            encode(&a, signature);
            return;
        }
    }
}

void hats_ml_dsa_sign(const hats_ml_dsa_signer *signer, hats_bytes context, hats_bytes message,
                      const uint8_t random[HATS_ML_DSA_RANDOM_SIZE],
                      uint8_t signature[HATS_ML_DSA_SIGNATURE_SIZE]) {
    sign(signer, context, message, random, signature);
    hats_wipe_stack();
}
