/* Every pair of offsets up to NEAR is tried. Beyond that the radius doubles, and each round takes
 * time proportional to it: plain digests are indexed, and salted ones, which cannot be compared
 * without choosing a position, are probed along a few lines. */
#include "log/anchor.h"

#include <stdlib.h>

enum {
    NEAR = 16,
    MAX_INDEXED =
        65536,       /* past this, every so many runs are indexed, and short ones may be missed */
    MAX_PROBES = 16, /* of the index, so that chosen digests cannot make it slow */
    CHEAP_ENTRY = 2048,        /* bytes of an entry that may be tried with any number of salts */
    MAX_PROBE_BYTES = 1 << 28, /* hashed in one sweep of a longer one */
};

#define MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

typedef struct {
    hats_sides *sides;
    const hats_stretch *stretch;
    uint32_t run;
    bool saw_equal;
    bool has_found;
    hats_pair best;
} search;

static uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static bool exists(hats_sides *sides, const hats_stretch *stretch, hats_side side,
                   uint64_t position) {
    return position < stretch->to.on[side] &&
           hats_sides_reach(sides, side, position + 1) > position;
}

bool hats_stretch_matches(hats_sides *sides, const hats_stretch *stretch, hats_pair at) {
    return exists(sides, stretch, HATS_SEALED_SIDE, at.on[HATS_SEALED_SIDE]) &&
           exists(sides, stretch, HATS_LOG_SIDE, at.on[HATS_LOG_SIDE]) &&
           hats_sides_equal(sides, at);
}

hats_pair hats_stretch_back_up(hats_sides *sides, const hats_stretch *stretch, hats_pair at) {
    while (at.on[HATS_SEALED_SIDE] > stretch->from.on[HATS_SEALED_SIDE] &&
           at.on[HATS_LOG_SIDE] > stretch->from.on[HATS_LOG_SIDE]) {
        const hats_pair before = {{at.on[HATS_SEALED_SIDE] - 1, at.on[HATS_LOG_SIDE] - 1}};
        if (!hats_sides_equal(sides, before)) {
            break;
        }
        at = before;
    }
    return at;
}

/* How many of the first `wanted` positions of the stretch a side has. */
static uint64_t extent(const search *s, hats_side side, uint64_t wanted) {
    const uint64_t from = s->stretch->from.on[side];
    return hats_sides_reach(s->sides, side, smaller(from + wanted, s->stretch->to.on[side])) - from;
}

static uint64_t offset_of(const search *s, hats_pair at, hats_side side) {
    return at.on[side] - s->stretch->from.on[side];
}

static uint64_t distance(const search *s, hats_pair at) {
    return offset_of(s, at, HATS_SEALED_SIDE) + offset_of(s, at, HATS_LOG_SIDE);
}

static bool starts_run(search *s, hats_pair at) {
    for (uint32_t i = 0; i < s->run; i++) {
        if (!hats_stretch_matches(s->sides, s->stretch, hats_pair_plus(at, i, i))) {
            return false;
        }
        s->saw_equal = true;
    }
    return true;
}

/* Among identical lines, a changed line looks like an inserted one until they end. So the start
 * whose run lasts longest wins; then one that ends both sides together; then the first. */
static hats_pair race(const search *s, hats_pair *starts, size_t count) {
    for (uint64_t length = s->run; count > 1; length++) {
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            const hats_pair next = hats_pair_plus(starts[i], length, length);
            if (hats_stretch_matches(s->sides, s->stretch, next)) {
                starts[left++] = starts[i];
            }
        }
        for (size_t i = 0; left == 0 && i < count; i++) {
            const hats_pair end = hats_pair_plus(starts[i], length, length);
            if (!exists(s->sides, s->stretch, HATS_SEALED_SIDE, end.on[HATS_SEALED_SIDE]) &&
                !exists(s->sides, s->stretch, HATS_LOG_SIDE, end.on[HATS_LOG_SIDE])) {
                return starts[i];
            }
        }
        count = left;
    }
    return starts[0];
}

static bool search_near(search *s) {
    for (uint64_t ring = 1; ring <= NEAR && !hats_sides_halted(s->sides); ring++) {
        hats_pair starts[2 * NEAR + 1];
        size_t count = 0;
        starts[count] = hats_pair_plus(s->stretch->from, ring, ring);
        count += starts_run(s, starts[count]);
        for (uint64_t other = 0; other < ring; other++) {
            starts[count] = hats_pair_plus(s->stretch->from, ring, other);
            count += starts_run(s, starts[count]);
            starts[count] = hats_pair_plus(s->stretch->from, other, ring);
            count += starts_run(s, starts[count]);
        }
        if (count > 0) {
            s->best = race(s, starts, count);
            return true;
        }
    }
    return false;
}

static bool offer(search *s, hats_pair at) {
    if ((s->has_found && distance(s, at) >= distance(s, s->best)) || !starts_run(s, at)) {
        return false;
    }
    s->has_found = true;
    s->best = at;
    return true;
}

/* ---- Plain digests ---- */

/* A hash of the last `run` digests of a side. */
typedef struct {
    uint64_t words[HATS_ANCHOR_MAX_RUN];
    uint64_t hash;
    uint64_t oldest_factor;
    uint64_t count;
} rolling;

static rolling rolling_start(uint32_t run) {
    rolling window = {.oldest_factor = 1};
    for (uint32_t i = 0; i < run; i++) {
        window.oldest_factor *= MULTIPLIER;
    }
    return window;
}

/* Takes the next digest, and says whether it has a whole run yet. */
static bool roll(const search *s, hats_side side, rolling *window) {
    uint8_t digest[HATS_HASH_SIZE];
    hats_sides_digest(s->sides, side, s->stretch->from.on[side] + window->count, digest);
    uint64_t *oldest = &window->words[window->count++ % s->run];
    const uint64_t word = hats_load_le(digest, sizeof word);
    window->hash = window->hash * MULTIPLIER + word - *oldest * window->oldest_factor;
    *oldest = word;
    return window->count >= s->run;
}

typedef struct {
    uint64_t hash;
    uint64_t end; /* the offset after the first run with that hash; 0 in an empty slot */
} slot;

/* The slot that has `hash` or is free for it, or NULL. */
static slot *slot_for(slot *slots, size_t count, uint64_t hash) {
    const size_t first = (size_t)((hash * MULTIPLIER >> 32) * count >> 32);
    for (size_t i = 0; i < MAX_PROBES; i++) {
        if (slots[first + i].end == 0 || slots[first + i].hash == hash) {
            return &slots[first + i];
        }
    }
    return NULL;
}

static void search_index(search *s, hats_pair size) {
    const hats_side indexed =
        size.on[HATS_LOG_SIDE] < size.on[HATS_SEALED_SIDE] ? HATS_LOG_SIDE : HATS_SEALED_SIDE;
    const hats_side scanned = indexed == HATS_LOG_SIDE ? HATS_SEALED_SIDE : HATS_LOG_SIDE;
    if (size.on[indexed] < s->run) {
        return;
    }
    const uint64_t stride = (size.on[indexed] - s->run) / MAX_INDEXED + 1;
    const size_t count = 3 * (size_t)smaller(size.on[indexed], MAX_INDEXED);
    slot *slots = calloc(count + MAX_PROBES, sizeof *slots);
    if (slots == NULL) {
        s->sides->has_failed = !hats_out_of_memory(&s->sides->error);
        return;
    }
    for (rolling window = rolling_start(s->run); window.count < size.on[indexed];) {
        if (roll(s, indexed, &window) && (window.count - s->run) % stride == 0) {
            slot *place = slot_for(slots, count, window.hash);
            if (place != NULL && place->end == 0) {
                *place = (slot){window.hash, window.count};
            }
        }
    }
    for (rolling window = rolling_start(s->run); window.count < size.on[scanned];) {
        const slot *place = roll(s, scanned, &window) ? slot_for(slots, count, window.hash) : NULL;
        if (place != NULL && place->end != 0) {
            hats_pair at = s->stretch->from;
            at.on[indexed] += place->end - s->run;
            at.on[scanned] += window.count - s->run;
            (void)offer(s, at);
        }
    }
    free(slots);
}

/* ---- Salted digests ---- */

/* Offers the first run at `origin` + i * `step`, for `first` <= i < `end`. */
static void sweep(search *s, hats_pair origin, hats_pair step, uint64_t first, uint64_t end) {
    for (; first < end && !hats_sides_halted(s->sides); first += HATS_SIDES_BATCH) {
        const size_t count = (size_t)smaller(end - first, HATS_SIDES_BATCH);
        hats_pair pairs[HATS_SIDES_BATCH];
        for (size_t i = 0; i < count; i++) {
            pairs[i] = hats_pair_plus(origin, (first + i) * step.on[HATS_SEALED_SIDE],
                                      (first + i) * step.on[HATS_LOG_SIDE]);
        }
        const uint64_t equal = hats_sides_equal_many(s->sides, pairs, count);
        s->saw_equal |= equal != 0;
        for (size_t i = 0; i < count; i++) {
            if ((equal >> i & 1) != 0 && offer(s, pairs[i])) {
                return;
            }
        }
    }
}

/* Three lines find a block that was only removed, only inserted or only changed. For any other, one
 * sealed entry from the middle of the radius, or the last, is held against the whole of the log's.
 */
static void search_salted(search *s, hats_pair size, uint64_t radius) {
    const uint64_t sealed = size.on[HATS_SEALED_SIDE];
    const uint64_t log = size.on[HATS_LOG_SIDE];
    if (sealed < s->run || log < s->run) {
        return;
    }
    const hats_pair from = s->stretch->from;
    const hats_pair along_sealed = {{1, 0}};
    const hats_pair along_log = {{0, 1}};
    const uint64_t tried = radius / 2;
    const uint64_t bytes = hats_sides_log(s->sides, from.on[HATS_LOG_SIDE]).size;
    const uint64_t affordable = bytes <= CHEAP_ENTRY ? UINT64_MAX : MAX_PROBE_BYTES / bytes;
    sweep(s, from, (hats_pair){{1, 1}}, tried, smaller(sealed, log));
    sweep(s, from, along_sealed, tried, smaller(sealed, affordable));
    sweep(s, from, along_log, tried, log);
    sweep(s, hats_pair_plus(from, smaller(tried, sealed - s->run), 0), along_log, 0, log);
    if (sealed < radius && sealed - s->run > tried) {
        sweep(s, hats_pair_plus(from, sealed - s->run, 0), along_log, 0, log);
    }
}

static bool search_far(search *s) {
    for (uint64_t radius = 2 * NEAR; !s->has_found; radius *= 2) {
        const hats_pair size = {{extent(s, HATS_SEALED_SIDE, radius + s->run),
                                 extent(s, HATS_LOG_SIDE, radius + s->run)}};
        if (hats_sides_halted(s->sides)) {
            return false;
        }
        if (s->sides->seed != NULL) {
            search_salted(s, size, radius);
        } else {
            search_index(s, size);
        }
        if (!s->has_found && size.on[HATS_SEALED_SIDE] < radius &&
            size.on[HATS_LOG_SIDE] < radius) {
            return false;
        }
    }
    const hats_pair found = hats_stretch_back_up(s->sides, s->stretch, s->best);
    const uint64_t sealed = offset_of(s, found, HATS_SEALED_SIDE);
    const uint64_t log = offset_of(s, found, HATS_LOG_SIDE);
    const uint64_t ring = sealed > log ? sealed : log;
    hats_pair starts[2] = {hats_pair_plus(s->stretch->from, ring, ring), found};
    s->best = sealed != log && starts_run(s, starts[0]) ? race(s, starts, 2) : found;
    return true;
}

hats_anchor_outcome hats_find_anchor(hats_sides *sides, const hats_stretch *stretch, uint32_t run,
                                     hats_pair *anchor) {
    search s = {.sides = sides, .stretch = stretch, .run = run};
    if (search_near(&s) || search_far(&s)) {
        *anchor = hats_stretch_back_up(sides, stretch, s.best);
        return HATS_ANCHOR_FOUND;
    }
    /* The probes are much the same for any run, and dear. */
    const bool has_probed = sides->seed != NULL &&
                            extent(&s, HATS_SEALED_SIDE, 4 * run) == 4 * run &&
                            extent(&s, HATS_LOG_SIDE, 4 * run) == 4 * run;
    return has_probed && !s.saw_equal ? HATS_ANCHOR_HOPELESS : HATS_ANCHOR_NONE;
}
