#include "crypto/falcon_signer/sampler.h"

#include <errno.h>
#include <math.h>
#include <openssl/crypto.h>
#include <sys/random.h>

/* 2^72 times the chance that a half Gaussian of deviation SIGMA_MAX exceeds each of 0 to 17. */
static const struct {
    uint64_t high; /* 24 bits */
    uint64_t low;  /* 48 bits */
} tail_table[] = {
    {0xa3f7f4, 0x2ed3ac391802}, {0x54d32b, 0x181f3f7ddb82}, {0x227dcd, 0xd0934829c1ff},
    {0x0ad175, 0x4377c7994ae4}, {0x029584, 0x6caef33f1f6f}, {0x00774a, 0xc754ed74bd5f},
    {0x001024, 0xdd542b776ae4}, {0x0001a1, 0xffdc65ad63da}, {0x00001f, 0x80d88a7b6428},
    {0x000001, 0xc3fdb2040c69}, {0x000000, 0x12cf24d031fb}, {0x000000, 0x00949f8b091f},
    {0x000000, 0x0003665da998}, {0x000000, 0x00000ebf6ebb}, {0x000000, 0x0000002f5d7e},
    {0x000000, 0x000000007098}, {0x000000, 0x0000000000c6}, {0x000000, 0x000000000001},
};

/* 2^63 times the coefficients of a polynomial near exp(-y) for y in 0..ln 2, highest first. */
static const uint64_t exp_table[] = {
    0x00000004741183a3, 0x00000036548cfc06, 0x0000024fdcbf140a, 0x0000171d939de045,
    0x0000d00cf58f6f84, 0x000680681cf796e3, 0x002d82d8305b0fea, 0x011111110e066fd0,
    0x0555555555070f00, 0x155555555581ff00, 0x400000000002b400, 0x7fffffffffff4800,
    0x8000000000000000,
};

bool hats_system_random(uint8_t *out, size_t size, hats_error *error) {
    return getentropy(out, size) == 0 ||
           hats_fault(error, "the system gave no random bytes: %s", strerror(errno));
}

void hats_falcon_random_seed(hats_falcon_random *random, hats_bytes seed) {
    hats_shake256_init(&random->shake);
    hats_keccak_absorb(&random->shake, seed.data, seed.size);
    random->used = sizeof random->block;
}

bool hats_falcon_random_fresh(hats_falcon_random *random, hats_error *error) {
    uint8_t seed[48];
    if (!hats_system_random(seed, sizeof seed, error)) {
        return false;
    }
    hats_falcon_random_seed(random, (hats_bytes){seed, sizeof seed});
    OPENSSL_cleanse(seed, sizeof seed);
    return true;
}

static uint64_t take_random(hats_falcon_random *random, size_t bytes) {
    uint64_t value = 0;
    for (size_t i = 0; i < bytes; i++) {
        if (random->used == sizeof random->block) {
            hats_keccak_squeeze(&random->shake, random->block, sizeof random->block);
            random->used = 0;
        }
        value = value << 8 | random->block[random->used++];
    }
    return value;
}

/* Reads the whole table without a branch: each comparison is the borrow of a subtraction. */
static int32_t sample_half_gaussian(hats_falcon_random *random) {
    const uint64_t high = take_random(random, 3);
    const uint64_t low = take_random(random, 6);
    uint64_t exceeding = 0;
    for (size_t i = 0; i < HATS_COUNT(tail_table); i++) {
        const uint64_t borrow = (low - tail_table[i].low) >> 63;
        exceeding += (high - tail_table[i].high - borrow) >> 63;
    }
    return (int32_t)exceeding;
}

/* a b / 2^63, rounded down. */
static uint64_t multiply_fixed(uint64_t a, uint64_t b) {
    const uint64_t mask = UINT32_MAX;
    const uint64_t low = (a & mask) * (b & mask);
    const uint64_t first = (a >> 32) * (b & mask) + (low >> 32);
    const uint64_t second = (a & mask) * (b >> 32) + (first & mask);
    const uint64_t high = (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
    return high << 1 | (second >> 31 & 1);
}

/* Near 2^64 scale exp(-x), for x >= 0. The library's exp would take a time that depends on x. */
static uint64_t acceptance_limit(double x, double scale) {
    const double halvings = fmax(floor(x / M_LN2), 0);
    const uint64_t y = (uint64_t)(fmax(x - halvings * M_LN2, 0) * 0x1p63);
    uint64_t p = exp_table[0];
    for (size_t i = 1; i < HATS_COUNT(exp_table); i++) {
        p = exp_table[i] - multiply_fixed(y, p);
    }
    p = multiply_fixed((uint64_t)(scale * 0x1p63), p);
    return (2 * p - 1) >> (uint32_t)fmin(halvings, 63);
}

static bool random_is_below(hats_falcon_random *random, uint64_t limit) {
    for (int32_t shift = 56; shift >= 0; shift -= 8) {
        const uint64_t drawn = take_random(random, 1);
        const uint64_t wanted = limit >> shift & 0xff;
        if (drawn != wanted) {
            return drawn < wanted;
        }
    }
    return false;
}

int32_t hats_falcon_sample(void *random, double mu, double s) {
    const double base = floor(mu);
    const double r = mu - base;
    const double scale = HATS_FALCON_SIGMA_MIN / s; /* makes the number of tries independent of s */
    for (;;) {
        const int32_t k = sample_half_gaussian(random);
        const int32_t bit = (int32_t)(take_random(random, 1) & 1);
        const int32_t z = bit + (2 * bit - 1) * k;
        const double x = (z - r) * (z - r) / (2 * s * s) -
                         k * k / (2 * HATS_FALCON_SIGMA_MAX * HATS_FALCON_SIGMA_MAX);
        if (random_is_below(random, acceptance_limit(x, scale))) {
            return (int32_t)base + z;
        }
    }
}
