#include "crypto/falcon_signer/big_poly.h"

#include <stdlib.h>

bool hats_big_poly_new(hats_big_poly *a, size_t size) {
    *a = (hats_big_poly){.at = calloc(size, sizeof *a->at)};
    if (a->at == NULL) {
        return false;
    }
    for (; a->size < size; a->size++) {
        a->at[a->size] = BN_new();
        if (a->at[a->size] == NULL) {
            return false;
        }
    }
    return true;
}

void hats_big_poly_free(hats_big_poly *a) {
    for (size_t i = 0; i < a->size; i++) {
        BN_clear_free(a->at[i]);
    }
    free(a->at);
    *a = (hats_big_poly){0};
}

bool hats_big_poly_set(hats_big_poly *a, size_t index, int32_t value) {
    if (BN_set_word(a->at[index], (BN_ULONG)llabs(value)) != 1) {
        return false;
    }
    BN_set_negative(a->at[index], value < 0);
    return true;
}

bool hats_big_poly_get(const hats_big_poly *a, size_t index, int32_t shift, int64_t *value,
                       BN_CTX *scratch) {
    uint8_t bytes[8] = {0};
    BN_CTX_start(scratch);
    BIGNUM *top = BN_CTX_get(scratch);
    const bool ok = top != NULL && BN_rshift(top, a->at[index], shift) == 1 &&
                    BN_bn2binpad(top, bytes, sizeof bytes) == sizeof bytes;
    BN_CTX_end(scratch);
    const int64_t magnitude = (int64_t)hats_load_be(bytes, sizeof bytes);
    *value = BN_is_negative(a->at[index]) ? -magnitude : magnitude;
    return ok;
}

int32_t hats_big_poly_bits(const hats_big_poly *a) {
    int32_t most = 0;
    for (size_t i = 0; i < a->size; i++) {
        const int32_t bits = BN_num_bits(a->at[i]);
        most = bits > most ? bits : most;
    }
    return most;
}

/* Adds or subtracts a b x^degree, for a degree below twice the size. */
static bool accumulate(hats_big_poly *sum, size_t degree, const BIGNUM *a, const BIGNUM *b,
                       bool is_negated, BN_CTX *scratch) {
    if (BN_is_zero(a) || BN_is_zero(b)) {
        return true;
    }
    const bool wraps = degree >= sum->size;
    BIGNUM *target = sum->at[wraps ? degree - sum->size : degree];
    BN_CTX_start(scratch);
    BIGNUM *product = BN_CTX_get(scratch);
    const bool ok = product != NULL && BN_mul(product, a, b, scratch) == 1 &&
                    (wraps != is_negated ? BN_sub : BN_add)(target, target, product) == 1;
    BN_CTX_end(scratch);
    return ok;
}

bool hats_big_poly_add_lifted(hats_big_poly *sum, const hats_big_poly *a, const hats_big_poly *b,
                              BN_CTX *scratch) {
    bool ok = true;
    for (size_t i = 0; ok && i < a->size; i++) {
        for (size_t j = 0; ok && j < b->size; j++) {
            ok = accumulate(sum, 2 * i + j, a->at[i], b->at[j], j % 2 == 1, scratch);
        }
    }
    return ok;
}

bool hats_big_poly_subtract_product(hats_big_poly *sum, const hats_big_poly *a,
                                    const hats_big_poly *b, int32_t shift, BN_CTX *scratch) {
    BN_CTX_start(scratch);
    BIGNUM *shifted = BN_CTX_get(scratch);
    bool ok = shifted != NULL;
    for (size_t i = 0; ok && i < a->size; i++) {
        ok = BN_lshift(shifted, a->at[i], shift) == 1;
        for (size_t j = 0; ok && j < b->size; j++) {
            ok = accumulate(sum, i + j, shifted, b->at[j], true, scratch);
        }
    }
    BN_CTX_end(scratch);
    return ok;
}

bool hats_big_poly_add_norm(hats_big_poly *sum, const hats_big_poly *a, BN_CTX *scratch) {
    bool ok = true;
    for (size_t i = 0; ok && i < a->size; i++) {
        /* The terms of odd degree cancel. */
        for (size_t j = i % 2; ok && j < a->size; j += 2) {
            ok = accumulate(sum, (i + j) / 2, a->at[i], a->at[j], j % 2 == 1, scratch);
        }
    }
    return ok;
}
