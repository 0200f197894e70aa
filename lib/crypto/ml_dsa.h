/* ML-DSA-65 verification (FIPS 204): the portable code, and the parts that vector code and the
 * signer share. */
#ifndef HATS_CRYPTO_ML_DSA_H
#define HATS_CRYPTO_ML_DSA_H

#include "crypto/backend.h"

/* Table 1, and the sizes in bytes that follow from it. */
enum {
    ML_DSA_N = 256,
    ML_DSA_Q = 8380417,
    ML_DSA_D = 13,
    ML_DSA_K = 6,
    ML_DSA_L = 5,
    ML_DSA_TAU = 49,
    ML_DSA_BETA = 196,
    ML_DSA_OMEGA = 55,
    ML_DSA_GAMMA1 = 1 << 19,
    ML_DSA_GAMMA2 = (ML_DSA_Q - 1) / 32,

    ML_DSA_T1_BITS = 10,
    ML_DSA_Z_BITS = 20,
    ML_DSA_RHO_SIZE = 32,
    ML_DSA_TR_SIZE = 64,
    ML_DSA_MU_SIZE = 64,
    ML_DSA_C_TILDE_SIZE = 48,
    ML_DSA_T1_SIZE = ML_DSA_N * ML_DSA_T1_BITS / 8, /* of one polynomial, as are the next two */
    ML_DSA_Z_SIZE = ML_DSA_N * ML_DSA_Z_BITS / 8,
    ML_DSA_W1_SIZE = ML_DSA_N / 2,
    ML_DSA_HINT_OFFSET = ML_DSA_C_TILDE_SIZE + ML_DSA_L * ML_DSA_Z_SIZE
};

/* Polynomials are in the NTT domain, in the order and range of the back end that made them. */
typedef struct {
    _Alignas(HATS_VECTOR_ALIGNMENT) uint32_t a[ML_DSA_K][ML_DSA_L][ML_DSA_N];
    uint32_t t1[ML_DSA_K][ML_DSA_N]; /* times 2^d */
    uint8_t tr[ML_DSA_TR_SIZE];
} hats_ml_dsa_key;

bool hats_ml_dsa_expand_key(hats_bytes encoded, void *key);
void hats_ml_dsa_verify(const hats_task *tasks, size_t count);

/* Algorithm 18: fields of `bits` bits, least significant first. Constant-time, for the signer. */
void hats_ml_dsa_simple_bit_unpack(const uint8_t *in, uint32_t bits, uint32_t w[ML_DSA_N]);

/* Step 7 of algorithm 8, with the M' of algorithm 3. */
void hats_ml_dsa_hash_message(const uint8_t tr[ML_DSA_TR_SIZE], hats_bytes context,
                              hats_bytes message, uint8_t mu[ML_DSA_MU_SIZE]);

/* Algorithm 30, for one entry of the matrix. */
void hats_ml_dsa_rej_ntt_poly(const uint8_t rho[ML_DSA_RHO_SIZE], size_t row, size_t column,
                              uint32_t a[ML_DSA_N]);

/* Algorithm 29, with -1 as q - 1. */
void hats_ml_dsa_sample_in_ball(const uint8_t c_tilde[ML_DSA_C_TILDE_SIZE], uint32_t c[ML_DSA_N]);

/* The checks of algorithm 21. If they pass, row i's hints are at the positions y[j] for j from
 * y[omega + i - 1] (0 for the first row) up to y[omega + i]. */
bool hats_ml_dsa_hints_are_canonical(const uint8_t y[ML_DSA_OMEGA + ML_DSA_K]);

/* Algorithm 40. */
uint32_t hats_ml_dsa_use_hint(bool hint, uint32_t r);

#endif
