/* SHA-256 with the SHA extensions. One message cannot keep their unit busy, since each round waits
 * for the one before, so several are interleaved. */
#include "crypto/unroll.h"
#include "crypto/wots.h"

#if defined(__x86_64__)
#include <immintrin.h>

enum {
    WAYS = 4
};

/* The state as the instructions want it, first letter in the highest word. */
typedef struct {
    __m128i abef;
    __m128i cdgh;
} sha_state;

/* The latest 16 words of a message schedule. */
typedef struct {
    __m128i quads[4];
} schedule;

HATS_INLINE __m128i load(const void *from) {
    return _mm_loadu_si128(from);
}

HATS_INLINE __m128i reverse_bytes(__m128i x) {
    return _mm_shuffle_epi8(x, _mm_setr_epi8(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0));
}

HATS_INLINE __m128i load_big_endian(const uint8_t *from) {
    return _mm_shuffle_epi8(load(from),
                            _mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12));
}

HATS_INLINE sha_state load_state(const uint32_t words[8]) {
    const __m128i abcd = _mm_shuffle_epi32(load(words), 0x1b);
    const __m128i efgh = _mm_shuffle_epi32(load(words + 4), 0x1b);
    return (sha_state){_mm_unpackhi_epi64(efgh, abcd), _mm_unpacklo_epi64(efgh, abcd)};
}

HATS_INLINE __m128i abcd_of(sha_state s) {
    return _mm_unpackhi_epi64(s.cdgh, s.abef);
}

HATS_INLINE void four_rounds(sha_state *s, __m128i words, size_t quad) {
    const __m128i sum = _mm_add_epi32(words, load(hats_sha256_k + 4 * quad));
    s->cdgh = _mm_sha256rnds2_epu32(s->cdgh, s->abef, sum);
    s->abef = _mm_sha256rnds2_epu32(s->abef, s->cdgh, _mm_shuffle_epi32(sum, 0x0e));
}

HATS_INLINE __m128i next_words(schedule *w, size_t quad) {
    __m128i *words = &w->quads[quad % 4];
    if (quad >= 4) {
        const __m128i latest = w->quads[(quad + 3) % 4];
        const __m128i sum = _mm_add_epi32(_mm_sha256msg1_epu32(*words, w->quads[(quad + 1) % 4]),
                                          _mm_alignr_epi8(latest, w->quads[(quad + 2) % 4], 4));
        *words = _mm_sha256msg2_epu32(sum, latest);
    }
    return *words;
}

/* Rounds 4 * first_quad to 63. */
HATS_INLINE void rounds(size_t ways, sha_state *s, schedule *w, size_t first_quad) {
    HATS_UNROLL
    for (size_t quad = first_quad; quad < 16; quad++) {
        HATS_UNROLL
        for (size_t i = 0; i < ways; i++) {
            four_rounds(&s[i], next_words(&w[i], quad), quad);
        }
    }
}

HATS_INLINE void finish_ways(size_t ways, const hats_sha256_job *jobs, size_t blocks) {
    sha_state states[WAYS];
    for (size_t i = 0; i < ways; i++) {
        states[i] = load_state(jobs[i].state);
    }
    for (size_t block = 0; block < blocks; block++) {
        sha_state s[WAYS];
        schedule w[WAYS];
        HATS_UNROLL
        for (size_t i = 0; i < ways; i++) {
            s[i] = states[i];
            HATS_UNROLL
            for (size_t quad = 0; quad < 4; quad++) {
                w[i].quads[quad] =
                    load_big_endian(jobs[i].blocks + block * HATS_SHA256_BLOCK + 16 * quad);
            }
        }
        rounds(ways, s, w, 0);
        HATS_UNROLL
        for (size_t i = 0; i < ways; i++) {
            states[i].abef = _mm_add_epi32(states[i].abef, s[i].abef);
            states[i].cdgh = _mm_add_epi32(states[i].cdgh, s[i].cdgh);
        }
    }
    for (size_t i = 0; i < ways; i++) {
        const __m128i efgh = _mm_unpacklo_epi64(states[i].cdgh, states[i].abef);
        _mm_storeu_si128((void *)jobs[i].digest, reverse_bytes(abcd_of(states[i])));
        _mm_storeu_si128((void *)(jobs[i].digest + 16), reverse_bytes(efgh));
    }
}

static void finish(const hats_sha256_job *jobs, size_t count, size_t blocks) {
    /* Two whole schedules fit the registers, and measure faster than four that spill. */
    for (; count >= 2; jobs += 2, count -= 2) {
        finish_ways(2, jobs, blocks);
    }
    if (count == 1) {
        finish_ways(1, jobs, blocks);
    }
}

/* What stays the same along a chain. */
typedef struct {
    sha_state after_address; /* after rounds 0..3 */
    __m128i address;
    __m128i seed_abcd;
    __m128i words_4_to_7; /* without the step and the node */
    __m128i first_step;   /* in every word */
} chain_constants;

HATS_INLINE chain_constants constants_of(const hats_wots *signatures, uint16_t chain) {
    const hats_wots *wots = &signatures[hats_chain_signature(chain)];
    chain_constants c = {
        .after_address = load_state(wots->seed_state),
        .address = load(wots->address),
        .words_4_to_7 = _mm_cvtsi32_si128((int32_t)hats_chain_index(chain) << 16),
        .first_step = _mm_set1_epi32((int32_t)hats_chain_first_step(chain)),
    };
    c.seed_abcd = abcd_of(c.after_address);
    four_rounds(&c.after_address, c.address, 0);
    return c;
}

/* The block of crypto/wots.h. A node is held as one 128-bit number, so with its bytes reversed. */
HATS_INLINE schedule step_block(const chain_constants *c, __m128i node, int32_t step) {
    const __m128i node_start =
        _mm_setr_epi8(-1, -1, -1, -1, 14, 15, -1, -1, 10, 11, 12, 13, 6, 7, 8, 9);
    const __m128i node_end =
        _mm_setr_epi8(2, 3, 4, 5, -1, -1, 0, 1, -1, -1, -1, -1, -1, -1, -1, -1);
    return (schedule){{
        c->address,
        _mm_shuffle_epi8(node, node_start) |
            (c->words_4_to_7 | _mm_setr_epi32(0, step << 16, 0, 0)),
        _mm_shuffle_epi8(node, node_end) | _mm_setr_epi32(0, 0x8000, 0, 0),
        _mm_setr_epi32(0, 0, 0, WOTS_STEP_BITS),
    }};
}

static void run_chain_set(hats_wots *signatures, const uint16_t chains[WAYS]) {
    chain_constants c[WAYS];
    __m128i nodes[WAYS];
    HATS_UNROLL
    for (size_t i = 0; i < WAYS; i++) {
        c[i] = constants_of(signatures, chains[i]);
        nodes[i] = reverse_bytes(load(hats_chain_node(signatures, chains[i])));
    }
    for (int32_t step = (int32_t)hats_chain_first_step(chains[0]); step < SLH_W - 1; step++) {
        sha_state s[WAYS];
        schedule w[WAYS];
        HATS_UNROLL
        for (size_t i = 0; i < WAYS; i++) {
            s[i] = c[i].after_address;
            w[i] = step_block(&c[i], nodes[i], step);
        }
        rounds(WAYS, s, w, 1);
        HATS_UNROLL
        for (size_t i = 0; i < WAYS; i++) {
            const __m128i is_waiting = _mm_cmpgt_epi32(c[i].first_step, _mm_set1_epi32(step));
            nodes[i] =
                _mm_blendv_epi8(_mm_add_epi32(abcd_of(s[i]), c[i].seed_abcd), nodes[i], is_waiting);
        }
    }
    HATS_UNROLL
    for (size_t i = 0; i < WAYS; i++) {
        _mm_storeu_si128((void *)hats_chain_node(signatures, chains[i]), reverse_bytes(nodes[i]));
    }
}

static void run_chains(hats_wots *signatures, const uint16_t *chains, size_t count) {
    for (size_t first = 0; first < count; first += WAYS) {
        uint16_t set[WAYS]; /* spare ways repeat the last chain */
        for (size_t i = 0; i < WAYS; i++) {
            set[i] = chains[first + i < count ? first + i : count - 1];
        }
        run_chain_set(signatures, set);
    }
}

const hats_sha256_lanes hats_sha256_sha_ni = {WAYS, finish, run_chains};

#endif
