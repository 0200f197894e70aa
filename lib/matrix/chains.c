#include "matrix/chains.h"

enum {
    FEWEST_IN_LANES = 4 /* fewer are as fast one by one */
};

/* Gives `chains[i]` the hash of `messages[i]`. */
static void hash_into(hats_cpu cpu, const hats_message *messages,
                      const hats_cortex_chain *const *chains, size_t count) {
    uint8_t hashes[HATS_CORTEX_CHAINS][HATS_HASH_SIZE];
    hats_sha256_many(cpu, messages, count, (uint8_t *)hashes);
    for (size_t i = 0; i < count; i++) {
        memcpy(chains[i]->hash, hashes[i], HATS_HASH_SIZE);
    }
}

void hats_cortex_climb(hats_cpu cpu, const hats_smt_rules *rules, const hats_cortex_chain *chains,
                       size_t count) {
    hats_message messages[HATS_CORTEX_CHAINS] = {0};
    const hats_cortex_chain *climbing[HATS_CORTEX_CHAINS] = {0};
    uint8_t children[HATS_CORTEX_CHAINS][2][HATS_HASH_SIZE];
    for (size_t i = 0; i < count; i++) {
        climbing[i] = &chains[i];
        messages[i] = (hats_message){rules->leaf_prefix,
                                     {(const uint8_t *)chains[i].leaf, sizeof *chains[i].leaf}};
    }
    hash_into(cpu, messages, climbing, count);
#if defined(__x86_64__)
    while (cpu >= HATS_CPU_AVX512 && count >= FEWEST_IN_LANES) {
        const size_t lanes = count < HATS_CORTEX_LANES ? count : HATS_CORTEX_LANES;
        count -= lanes;
        hats_cortex_climb_avx512(rules, chains + count, lanes);
    }
#endif
    for (uint32_t depth = HATS_SMT_DEPTH; count > 0; depth--) {
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            const hats_cortex_chain *chain = climbing[i];
            if (chain->top < depth) {
                const bool is_right = hats_smt_bit(chain->leaf->path, depth - 1);
                memcpy(children[left][is_right], chain->hash, HATS_HASH_SIZE);
                memcpy(children[left][!is_right], rules->empty[depth], HATS_HASH_SIZE);
                messages[left] = (hats_message){
                    rules->node_prefix, {(const uint8_t *)children[left], sizeof *children}};
                climbing[left++] = chain;
            }
        }
        count = left;
        hash_into(cpu, messages, climbing, count);
    }
}
