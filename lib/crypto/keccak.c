/* SHA3-256 and SHAKE (FIPS 202), one stream at a time. */
#include "crypto/backend.h"
#include "crypto/words.h"

typedef uint64_t keccak_word;
#include "crypto/keccak_rounds.h"

static void permute_portable(uint64_t state[25]) {
    keccak_rounds(state);
}

#if defined(__x86_64__)
/* The same source; ANDN and RORX save a quarter of its instructions. */
__attribute__((target("bmi,bmi2"))) static void permute_bmi(uint64_t state[25]) {
    keccak_rounds(state);
}
#endif

static void permute(uint64_t state[25]) {
#if defined(__x86_64__)
    if (hats_cpu_at_most(HATS_CPU_AVX2) == HATS_CPU_AVX2) {
        permute_bmi(state);
        return;
    }
#endif
    permute_portable(state);
}

static void start(hats_keccak *sponge, hats_sponge_kind kind) {
    *sponge = (hats_keccak){.rate = (uint32_t)kind.rate, .suffix = kind.suffix};
}

void hats_sha3_256_init(hats_keccak *sponge) {
    start(sponge, HATS_SHA3_256);
}

void hats_shake128_init(hats_keccak *sponge) {
    start(sponge, HATS_SHAKE128(0));
}

void hats_shake256_init(hats_keccak *sponge) {
    start(sponge, HATS_SHAKE256(0));
}

static void add_byte(hats_keccak *sponge, size_t position, uint8_t byte) {
    sponge->lanes[position / 8] ^= (uint64_t)byte << (8 * (position % 8));
}

void hats_keccak_absorb(hats_keccak *sponge, const void *data, size_t size) {
    const uint8_t *next = data;
    const size_t rate = sponge->rate;
    size_t position = sponge->position;
    while (size > 0) {
        if (position % 8 == 0 && size >= 8) {
            for (; size >= 8 && position < rate; next += 8, size -= 8, position += 8) {
                sponge->lanes[position / 8] ^= hats_le64(next);
            }
        } else {
            add_byte(sponge, position++, *next++);
            size--;
        }
        if (position == rate) {
            permute(sponge->lanes);
            position = 0;
        }
    }
    sponge->position = (uint32_t)position;
}

void hats_keccak_squeeze(hats_keccak *sponge, uint8_t *out, size_t size) {
    const size_t rate = sponge->rate;
    size_t position = sponge->position;
    if (!sponge->is_squeezing) {
        add_byte(sponge, position, sponge->suffix);
        add_byte(sponge, rate - 1, 0x80);
        sponge->is_squeezing = true;
        position = rate;
    }
    while (size > 0) {
        if (position == rate) {
            permute(sponge->lanes);
            position = 0;
        }
        if (position % 8 == 0 && size >= 8) {
            for (; size >= 8 && position < rate; out += 8, size -= 8, position += 8) {
                hats_put_le64(out, sponge->lanes[position / 8]);
            }
        } else {
            *out++ = (uint8_t)(sponge->lanes[position / 8] >> (8 * (position % 8)));
            position++;
            size--;
        }
    }
    sponge->position = (uint32_t)position;
}

void hats_sha3_256_final(hats_keccak *sponge, uint8_t digest[HATS_HASH_SIZE]) {
    hats_keccak_squeeze(sponge, digest, HATS_HASH_SIZE);
}

void hats_sha3_256(const void *data, size_t size, uint8_t digest[HATS_HASH_SIZE]) {
    hats_keccak sponge;
    hats_sha3_256_init(&sponge);
    hats_keccak_absorb(&sponge, data, size);
    hats_sha3_256_final(&sponge, digest);
}

void hats_sponge_each(hats_sponge_kind kind, const hats_message *messages, size_t count,
                      uint8_t *out) {
    for (size_t i = 0; i < count; i++) {
        hats_keccak sponge;
        start(&sponge, kind);
        hats_keccak_absorb(&sponge, messages[i].head.data, messages[i].head.size);
        hats_keccak_absorb(&sponge, messages[i].tail.data, messages[i].tail.size);
        hats_keccak_squeeze(&sponge, out + i * kind.out_size, kind.out_size);
    }
}
