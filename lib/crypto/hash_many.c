/* Hashing of many independent messages. */
#include "crypto/sha256_blocks.h"

enum {
    QUEUE_SIZE = 32,       /* a multiple of every back end's width */
    QUEUED_BLOCKS_MAX = 16 /* longer messages are not copied, but hashed one at a time */
};

/* Messages of one length in blocks, which will share the lanes. */
typedef struct {
    size_t count;
    size_t indices[QUEUE_SIZE];
} queue;

void hats_sha3_256_many(hats_cpu cpu, const hats_message *messages, size_t count,
                        uint8_t *digests) {
    hats_backend_for(cpu, true).sponge_many(HATS_SHA3_256, messages, count, digests);
}

static void hash_alone(hats_message message, uint8_t digest[HATS_HASH_SIZE]) {
    hats_sha256_state state;
    hats_sha256_init(&state);
    hats_sha256_update(&state, message.head.data, message.head.size);
    hats_sha256_update(&state, message.tail.data, message.tail.size);
    hats_sha256_final(&state, digest);
}

static void write_padded(hats_message message, uint8_t *out, size_t blocks) {
    const size_t size = message.head.size + message.tail.size;
    uint8_t *end = out + blocks * HATS_SHA256_BLOCK;
    /* Padding is at most 72 bytes, and clearing a fixed amount first needs no call. */
    memset(end - HATS_SHA256_BLOCK, 0, HATS_SHA256_BLOCK);
    if (blocks > 1) {
        memset(end - HATS_SHA256_BLOCK - 8, 0, 8);
    }
    if (message.head.size > 0) {
        memcpy(out, message.head.data, message.head.size);
    }
    if (message.tail.size > 0) {
        memcpy(out + message.head.size, message.tail.data, message.tail.size);
    }
    out[size] = 0x80;
    hats_put_be32(end - 4, (uint32_t)(8 * size));
}

static void flush(const hats_backend *backend, queue *q, size_t blocks,
                  const hats_message *messages, uint8_t *digests) {
    _Alignas(HATS_VECTOR_ALIGNMENT)
        uint8_t padded[QUEUE_SIZE * QUEUED_BLOCKS_MAX * HATS_SHA256_BLOCK];
    hats_sha256_job jobs[QUEUE_SIZE];
    for (size_t i = 0; i < q->count; i++) {
        uint8_t *input = padded + i * blocks * HATS_SHA256_BLOCK;
        write_padded(messages[q->indices[i]], input, blocks);
        jobs[i].state = hats_sha256_initial;
        jobs[i].blocks = input;
        jobs[i].digest = digests + q->indices[i] * HATS_HASH_SIZE;
    }
    hats_sha256_finish_on(backend, jobs, q->count, blocks);
    q->count = 0;
}

void hats_sha256_many_on(const hats_backend *backend, const hats_message *messages, size_t count,
                         uint8_t *digests) {
    queue queues[QUEUED_BLOCKS_MAX];
    for (size_t i = 0; i < QUEUED_BLOCKS_MAX; i++) {
        queues[i].count = 0;
    }
    for (size_t i = 0; i < count; i++) {
        const size_t blocks = hats_sha256_blocks(messages[i].head.size + messages[i].tail.size);
        if (backend->sha256.width == 0 || blocks > QUEUED_BLOCKS_MAX) {
            hash_alone(messages[i], digests + i * HATS_HASH_SIZE);
            continue;
        }
        queue *q = &queues[blocks - 1];
        q->indices[q->count++] = i;
        if (q->count == QUEUE_SIZE) {
            flush(backend, q, blocks, messages, digests);
        }
    }
    for (size_t i = 0; i < QUEUED_BLOCKS_MAX; i++) {
        if (queues[i].count > 0) {
            flush(backend, &queues[i], i + 1, messages, digests);
        }
    }
}

void hats_sha256_many(hats_cpu cpu, const hats_message *messages, size_t count, uint8_t *digests) {
    const hats_backend backend = hats_backend_for(cpu, true);
    hats_sha256_many_on(&backend, messages, count, digests);
}
