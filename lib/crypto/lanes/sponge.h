/* Keccak sponges side by side. A lane that finishes takes the next message at once, so messages of
 * different lengths leave none idle. */
#ifndef HATS_CRYPTO_LANES_SPONGE_H
#define HATS_CRYPTO_LANES_SPONGE_H

#include "crypto/backend.h"
#include "crypto/lanes/types.h"

typedef lanes_u64 keccak_word;
#include "crypto/keccak_rounds.h"

enum {
    SPONGES = LANES / 2,
    MAX_RATE = 168
};

typedef union {
    lanes_u64 vectors[25];
    uint64_t words[25][SPONGES];
} sponge_states;

typedef struct {
    hats_message unread;
    bool is_absorbing;
    uint8_t *out;
    size_t out_left; /* 0 in a lane without a message */
} sponge_lane;

/* Moves up to `room` bytes from `part` to `out`, and returns how many. */
static inline size_t move_bytes(hats_bytes *part, uint8_t *out, size_t room) {
    hats_bytes taken;
    if (part->size == 0 || !hats_take(part, part->size < room ? part->size : room, &taken)) {
        return 0;
    }
    memcpy(out, taken.data, taken.size);
    return taken.size;
}

/* The lane's next block: in the message if it lies whole in one part, and else in `spare`. */
static inline const uint8_t *next_block(hats_sponge_kind kind, sponge_lane *lane,
                                        uint8_t spare[MAX_RATE]) {
    hats_message *unread = &lane->unread;
    hats_bytes block;
    if (hats_take(unread->head.size > 0 ? &unread->head : &unread->tail, kind.rate, &block)) {
        return block.data;
    }
    memset(spare, 0, MAX_RATE);
    size_t size = move_bytes(&unread->head, spare, kind.rate);
    size += move_bytes(&unread->tail, spare + size, kind.rate - size);
    if (size < kind.rate) {
        spare[size] = kind.suffix;
        spare[kind.rate - 1] |= 0x80;
        lane->is_absorbing = false;
    }
    return spare;
}

static inline void absorb_blocks(hats_sponge_kind kind, sponge_lane lanes[SPONGES],
                                 sponge_states *states) {
    uint8_t spare[SPONGES][MAX_RATE];
    const uint8_t *blocks[SPONGES];
    /* All are put together before any is read, which gives the copies time to settle. */
    for (size_t i = 0; i < SPONGES; i++) {
        blocks[i] = lanes[i].is_absorbing ? next_block(kind, &lanes[i], spare[i]) : NULL;
    }
    for (size_t i = 0; i < SPONGES; i++) {
        for (size_t word = 0; blocks[i] != NULL && word < kind.rate / 8; word++) {
            states->words[word][i] ^= hats_le64(blocks[i] + 8 * word);
        }
    }
}

static inline void squeeze_block(size_t rate, sponge_lane *lane, const sponge_states *states,
                                 size_t i) {
    const size_t size = lane->out_left < rate ? lane->out_left : rate;
    uint8_t *out = lane->out;
    for (size_t word = 0; word < size / 8; word++) {
        hats_put_le64(out + 8 * word, states->words[word][i]);
    }
    hats_store_le(out + size / 8 * 8, states->words[size / 8][i], size % 8);
    lane->out += size;
    lane->out_left -= size;
}

static inline void sponge_many(hats_sponge_kind kind, const hats_message *messages, size_t count,
                               uint8_t *out) {
    if (count == 1) {
        hats_sponge_each(kind, messages, count, out);
        return;
    }
    sponge_states states = {0};
    sponge_lane lanes[SPONGES] = {0};
    for (size_t started = 0, finished = 0; finished < count;) {
        for (size_t i = 0; i < SPONGES && started < count; i++) {
            if (lanes[i].out_left == 0) {
                lanes[i] = (sponge_lane){messages[started], true, out + started * kind.out_size,
                                         kind.out_size};
                started++;
                for (size_t word = 0; word < 25; word++) {
                    states.words[word][i] = 0;
                }
            }
        }
        absorb_blocks(kind, lanes, &states);
        keccak_rounds(states.vectors);
        for (size_t i = 0; i < SPONGES; i++) {
            if (!lanes[i].is_absorbing && lanes[i].out_left > 0) {
                squeeze_block(kind.rate, &lanes[i], &states, i);
                finished += lanes[i].out_left == 0;
            }
        }
    }
}

/* Rejection sampling has no limit on the output that it needs. Lanes squeeze an amount that all but
 * never falls short, and the portable sampler takes over if it does. A test back end squeezes the
 * average need instead, so that both ways are tested. */
#ifndef SQUEEZE_SIZE
#define SQUEEZE_SIZE(ample, average) (ample)
#endif

#endif
