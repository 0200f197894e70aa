/* Hashing of many values between the same two strings. The strings are laid out and padded once,
 * so a message costs one copy of its value, and only the blocks from that value on. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include "crypto/sha256_blocks.h"

#include <openssl/sha.h>

enum {
    SLOTS = 32, /* a multiple of every back end's width */
    SLOT_SIZE = 2 * HATS_SHA256_BLOCK,
    LEAST_PADDING = 9,
};

static void absorb(SHA256_CTX *sha, hats_bytes bytes) {
    if (bytes.size > 0) {
        SHA256_Update(sha, bytes.data, bytes.size);
    }
}

static void hash_each(const SHA256_CTX *start, hats_bytes after, uint8_t *const *values,
                      size_t count) {
    for (size_t i = 0; i < count; i++) {
        SHA256_CTX sha = *start;
        SHA256_Update(&sha, values[i], HATS_HASH_SIZE);
        absorb(&sha, after);
        SHA256_Final(values[i], &sha);
    }
}

/* Copies the last `size` bytes of a message. */
static void copy_end(hats_message message, size_t size, uint8_t *out) {
    const size_t of_tail = size < message.tail.size ? size : message.tail.size;
    const size_t of_head = size - of_tail;
    if (of_head > 0) {
        memcpy(out, message.head.data + message.head.size - of_head, of_head);
    }
    if (of_tail > 0) {
        memcpy(out + of_head, message.tail.data + message.tail.size - of_tail, of_tail);
    }
}

void hats_sha256_between_on(const hats_backend *backend, hats_message before, hats_bytes after,
                            uint8_t *const *values, size_t count) {
    if (count == 0) {
        return;
    }
    SHA256_CTX start;
    SHA256_Init(&start);
    absorb(&start, before.head);
    absorb(&start, before.tail);
    const size_t before_size = before.head.size + before.tail.size;
    const size_t offset = before_size % HATS_SHA256_BLOCK;
    const size_t rest = offset + HATS_HASH_SIZE + after.size;
    if (rest + LEAST_PADDING > SLOT_SIZE || before_size >> 28 != 0) {
        hash_each(&start, after, values, count);
        return;
    }
    _Alignas(HATS_VECTOR_ALIGNMENT) uint8_t slots[SLOTS][SLOT_SIZE];
    hats_sha256_job jobs[SLOTS];
    memset(slots[0], 0, SLOT_SIZE);
    copy_end(before, offset, slots[0]);
    copy_end((hats_message){.tail = after}, after.size, slots[0] + offset + HATS_HASH_SIZE);
    const size_t blocks = hats_sha256_pad(slots[0], rest, before_size - offset + rest);
    for (size_t i = 1; i < SLOTS && i < count; i++) {
        memcpy(slots[i], slots[0], SLOT_SIZE);
    }
    for (size_t first = 0; first < count; first += SLOTS) {
        const size_t used = count - first < SLOTS ? count - first : SLOTS;
        for (size_t i = 0; i < used; i++) {
            memcpy(slots[i] + offset, values[first + i], HATS_HASH_SIZE);
            jobs[i] = (hats_sha256_job){start.h, slots[i], values[first + i]};
        }
        hats_sha256_finish_on(backend, jobs, used, blocks);
    }
}

void hats_sha256_between(hats_cpu cpu, hats_message before, hats_bytes after,
                         uint8_t *const *values, size_t count) {
    const hats_backend backend = hats_backend_for(cpu, true);
    hats_sha256_between_on(&backend, before, after, values, count);
}
