#include "log/digest.h"

#include "base/parallel.h"

enum {
    PREFIX_SIZE = 2,
    NUMBER_SIZE = 8,
    PIECE = 128,                   /* entries that a thread takes at a time */
    BYTES_PER_THREAD = 256 * 1024, /* less is hashed sooner than a thread starts */
    BLOCK = 136,                   /* what even the shortest entry costs */
};

static const uint8_t salted_prefix[PREFIX_SIZE] = {'\n', 'S'};
static const uint8_t span_prefix[PREFIX_SIZE] = {'\n', 'N'};

void hats_log_salt(const uint8_t seed[HATS_LOG_SEED_SIZE], uint64_t number,
                   uint8_t salt[HATS_LOG_SALT_SIZE]) {
    uint8_t message[HATS_LOG_SEED_SIZE + NUMBER_SIZE];
    memcpy(message, seed, HATS_LOG_SEED_SIZE);
    hats_store_le(message + HATS_LOG_SEED_SIZE, number, NUMBER_SIZE);
    hats_sha3_256(message, sizeof message, salt);
}

void hats_log_digest_start(hats_keccak *sponge, const uint8_t *salt) {
    hats_sha3_256_init(sponge);
    if (salt != NULL) {
        hats_keccak_absorb(sponge, salted_prefix, PREFIX_SIZE);
        hats_keccak_absorb(sponge, salt, HATS_LOG_SALT_SIZE);
    }
}

typedef struct {
    hats_cpu cpu;
    const uint8_t *seed;
    const hats_log_entry *entries;
    size_t count;
    uint8_t *digests;
} digest_job;

typedef uint8_t salted_head[PREFIX_SIZE + HATS_LOG_SALT_SIZE];

static void make_heads(const digest_job *job, const hats_log_entry *entries, size_t count,
                       salted_head *heads) {
    hats_message messages[PIECE];
    uint8_t numbers[PIECE][NUMBER_SIZE];
    uint8_t salts[PIECE * HATS_LOG_SALT_SIZE];
    for (size_t i = 0; i < count; i++) {
        hats_store_le(numbers[i], entries[i].number, NUMBER_SIZE);
        messages[i] = (hats_message){{job->seed, HATS_LOG_SEED_SIZE}, {numbers[i], NUMBER_SIZE}};
    }
    hats_sha3_256_many(job->cpu, messages, count, salts);
    for (size_t i = 0; i < count; i++) {
        memcpy(heads[i], salted_prefix, PREFIX_SIZE);
        memcpy(heads[i] + PREFIX_SIZE, salts + i * HATS_LOG_SALT_SIZE, HATS_LOG_SALT_SIZE);
    }
}

static void digest_piece(void *context, size_t piece) {
    const digest_job *job = context;
    const size_t first = piece * PIECE;
    const size_t count = job->count - first < PIECE ? job->count - first : PIECE;
    if (count == 0) {
        return;
    }
    hats_message messages[PIECE];
    salted_head heads[PIECE];
    if (job->seed != NULL) {
        make_heads(job, job->entries + first, count, heads);
    }
    for (size_t i = 0; i < count; i++) {
        messages[i] = (hats_message){{heads[i], job->seed != NULL ? sizeof heads[i] : 0},
                                     hats_log_entry_bytes(&job->entries[first + i])};
    }
    hats_sha3_256_many(job->cpu, messages, count, job->digests + first * HATS_HASH_SIZE);
}

void hats_log_digests(hats_cpu cpu, uint32_t jobs, const uint8_t *seed,
                      const hats_log_entry *entries, size_t count, uint8_t *digests) {
    uint64_t work = 0;
    for (size_t i = 0; i < count; i++) {
        work += entries[i].size + BLOCK;
    }
    const uint64_t useful = work / BYTES_PER_THREAD + 1;
    digest_job job = {.cpu = cpu, .seed = seed, .entries = entries, .count = count};
    job.digests = digests;
    hats_parallel_for(useful < jobs ? (uint32_t)useful : jobs, (count + PIECE - 1) / PIECE,
                      digest_piece, &job);
}

uint64_t hats_log_sealed_start(const uint8_t *seed, const hats_log_entry *entry,
                               const uint8_t digest[HATS_HASH_SIZE]) {
    uint8_t salt[HATS_LOG_SALT_SIZE];
    if (seed != NULL) {
        hats_log_salt(seed, entry->number, salt);
    }
    hats_keccak sponge;
    hats_log_digest_start(&sponge, seed != NULL ? salt : NULL);
    const hats_bytes bytes = hats_log_entry_bytes(entry);
    for (size_t size = 1; size < bytes.size; size++) {
        hats_keccak_absorb(&sponge, bytes.data + size - 1, 1);
        hats_keccak ended = sponge;
        uint8_t hash[HATS_HASH_SIZE];
        hats_sha3_256_final(&ended, hash);
        if (memcmp(hash, digest, HATS_HASH_SIZE) == 0) {
            return size;
        }
    }
    return 0;
}

void hats_log_span_hash(hats_bytes digests, uint8_t hash[HATS_HASH_SIZE]) {
    hats_keccak sponge;
    hats_sha3_256_init(&sponge);
    hats_keccak_absorb(&sponge, span_prefix, PREFIX_SIZE);
    hats_keccak_absorb(&sponge, digests.data, digests.size);
    hats_sha3_256_final(&sponge, hash);
}
