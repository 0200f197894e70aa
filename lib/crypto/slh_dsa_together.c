/* SLH-DSA for a group of signatures in step with each other. slh_dsa.c does the same hashes one by
 * one; here each round gathers those that do not depend on each other, to fill the lanes. */
#include "crypto/wots.h"

enum {
    CLIMBS_AT_ONCE = 48, /* a multiple of every back end's width */
    FORS_ROOTS_SIZE = SLH_ADDRESS_SIZE + SLH_K * SLH_N,
    WOTS_ENDS_SIZE = SLH_ADDRESS_SIZE + SLH_LEN * SLH_N
};

/* A node on its way up a tree. */
typedef struct {
    uint8_t node[HATS_HASH_SIZE]; /* a whole digest, of which SLH_N bytes count */
    const uint32_t *seed_state;
    const uint8_t *path; /* the siblings still to come */
    hats_slh_place place;
    uint32_t index;
} climber;

typedef struct {
    hats_wots wots[HATS_GROUP_MAX];
    climber hypertree[HATS_GROUP_MAX];
    uint8_t fors_indices[HATS_GROUP_MAX][SLH_K];
    const hats_backend *backend;
    const hats_task *tasks;
    size_t count;
} group;

static void start(group *g) {
    for (size_t i = 0; i < g->count; i++) {
        const hats_signature_check *check = g->tasks[i].check;
        hats_slh_seed_state(check->key.data, g->wots[i].seed_state);
        g->hypertree[i].place = hats_slh_digest(check, g->fors_indices[i]);
        g->hypertree[i].seed_state = g->wots[i].seed_state;
        if (i > 0 && memcmp(check->key.data, g->tasks[i - 1].check->key.data, SLH_N) == 0) {
            g->hypertree[i].seed_state = g->hypertree[i - 1].seed_state; /* quicker to load */
        }
    }
}

/* Takes up to CLIMBS_AT_ONCE nodes to their roots. */
static void climb(const hats_backend *backend, hats_slh_address_type type, uint32_t height,
                  climber *climbers, size_t count) {
    _Alignas(HATS_VECTOR_ALIGNMENT) uint8_t inputs[CLIMBS_AT_ONCE][HATS_SHA256_BLOCK];
    hats_sha256_job jobs[CLIMBS_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        hats_slh_pad(inputs[i], SLH_ADDRESS_SIZE + 2 * SLH_N);
        jobs[i] = (hats_sha256_job){climbers[i].seed_state, inputs[i], climbers[i].node};
    }
    for (uint32_t k = 0; k < height; k++) {
        for (size_t i = 0; i < count; i++) {
            const climber *c = &climbers[i];
            const size_t side = c->index >> k & 1;
            uint8_t *pair = inputs[i] + SLH_ADDRESS_SIZE;
            hats_slh_address(inputs[i], c->place, type, k + 1, c->index >> (k + 1));
            memcpy(pair + side * SLH_N, c->node, SLH_N);
            memcpy(pair + (1 - side) * SLH_N, c->path + k * SLH_N, SLH_N);
        }
        hats_sha256_finish_on(backend, jobs, count, 1);
    }
}

/* Counts the FORS trees of all signatures in a row, and finds the roots of `count` from `first`. */
static void find_fors_roots(group *g, size_t first, size_t count) {
    _Alignas(HATS_VECTOR_ALIGNMENT) uint8_t inputs[CLIMBS_AT_ONCE][HATS_SHA256_BLOCK];
    hats_sha256_job jobs[CLIMBS_AT_ONCE];
    climber climbers[CLIMBS_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        const size_t owner = (first + i) / SLH_K;
        const size_t tree = (first + i) % SLH_K;
        const uint8_t *secret =
            g->tasks[owner].check->signature.data + SLH_FORS_OFFSET + tree * SLH_FORS_TREE_SIZE;
        climber *c = &climbers[i];
        c->seed_state = g->hypertree[owner].seed_state;
        c->place = g->hypertree[owner].place;
        c->index = (uint32_t)(tree << SLH_A) + g->fors_indices[owner][tree];
        c->path = secret + SLH_N;
        hats_slh_address(inputs[i], c->place, SLH_FORS_TREE, 0, c->index);
        memcpy(inputs[i] + SLH_ADDRESS_SIZE, secret, SLH_N);
        hats_slh_pad(inputs[i], SLH_ADDRESS_SIZE + SLH_N);
        jobs[i] = (hats_sha256_job){c->seed_state, inputs[i], c->node};
    }
    hats_sha256_finish_on(g->backend, jobs, count, 1);
    climb(g->backend, SLH_FORS_TREE, SLH_A, climbers, count);
    for (size_t i = 0; i < count; i++) {
        uint8_t *roots = g->wots[(first + i) / SLH_K].input + SLH_ADDRESS_SIZE;
        memcpy(roots + (first + i) % SLH_K * SLH_N, climbers[i].node, SLH_N);
    }
}

/* T over the nodes in each signature's `input`, which with the address come to `size` bytes. */
static void compress_nodes(group *g, hats_slh_address_type type, size_t size) {
    hats_sha256_job jobs[HATS_GROUP_MAX];
    for (size_t i = 0; i < g->count; i++) {
        climber *c = &g->hypertree[i];
        hats_slh_address(g->wots[i].input, c->place, type, 0, 0);
        hats_slh_pad(g->wots[i].input, size);
        jobs[i] = (hats_sha256_job){c->seed_state, g->wots[i].input, c->node};
    }
    hats_sha256_finish_on(g->backend, jobs, g->count, hats_sha256_blocks(size));
}

static void find_fors_keys(group *g) {
    const size_t trees = g->count * SLH_K;
    for (size_t first = 0; first < trees; first += CLIMBS_AT_ONCE) {
        find_fors_roots(g, first, trees - first < CLIMBS_AT_ONCE ? trees - first : CLIMBS_AT_ONCE);
    }
    compress_nodes(g, SLH_FORS_ROOTS, FORS_ROOTS_SIZE);
}

/* Lists the chains that have steps left, longest first, so that those which share the lanes are of
 * nearly one length. */
static size_t sort_chains(const group *g, uint16_t sorted[HATS_GROUP_MAX * SLH_LEN]) {
    uint16_t by_digit[SLH_W][HATS_GROUP_MAX * SLH_LEN];
    size_t counts[SLH_W] = {0};
    for (size_t i = 0; i < g->count; i++) {
        uint8_t digits[SLH_LEN];
        hats_slh_wots_digits(g->hypertree[i].node, digits);
        for (size_t index = 0; index < SLH_LEN; index++) {
            const uint8_t digit = digits[index];
            by_digit[digit][counts[digit]++] = hats_wots_chain(i, index, digit);
        }
    }
    size_t total = 0;
    for (size_t digit = 0; digit < SLH_W - 1; digit++) {
        memcpy(sorted + total, by_digit[digit], counts[digit] * sizeof *sorted);
        total += counts[digit];
    }
    return total;
}

/* Replaces each signature's node with the root of the XMSS tree that signs it. */
static void climb_layer(group *g, size_t layer) {
    for (size_t i = 0; i < g->count; i++) {
        const uint8_t *xmss =
            g->tasks[i].check->signature.data + SLH_HYPERTREE_OFFSET + layer * SLH_XMSS_SIZE;
        hats_wots *wots = &g->wots[i];
        climber *c = &g->hypertree[i];
        c->index = c->place.leaf;
        c->path = xmss + SLH_LEN * SLH_N;
        hats_wots_set_place(wots, c->place);
        memcpy(wots->input + SLH_ADDRESS_SIZE, xmss, SLH_LEN * SLH_N);
    }
    uint16_t chains[HATS_GROUP_MAX * SLH_LEN];
    const size_t chain_count = sort_chains(g, chains);
    g->backend->sha256.run_chains(g->wots, chains, chain_count);
    compress_nodes(g, SLH_WOTS_PK, WOTS_ENDS_SIZE);
    climb(g->backend, SLH_TREE, SLH_XMSS_HEIGHT, g->hypertree, g->count);
    for (size_t i = 0; i < g->count; i++) {
        g->hypertree[i].place = hats_slh_place_above(g->hypertree[i].place);
    }
}

void hats_slh_dsa_verify_together(const hats_backend *backend, const hats_task *tasks,
                                  size_t count) {
    group g;
    g.backend = backend;
    g.tasks = tasks;
    g.count = count;
    start(&g);
    find_fors_keys(&g);
    for (size_t layer = 0; layer < SLH_D; layer++) {
        climb_layer(&g, layer);
    }
    for (size_t i = 0; i < count; i++) {
        hats_signature_check *check = tasks[i].check;
        check->holds = memcmp(g.hypertree[i].node, check->key.data + SLH_N, SLH_N) == 0;
    }
}
