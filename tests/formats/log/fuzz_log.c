/* The input as a seed file, as an excerpt, and as a log whose every entry is derived from and then
 * sent through an excerpt. */
#include "fuzz.h"

#include "log/derive.h"
#include "log/excerpt.h"
#include "log/reader.h"
#include "log/seed.h"

#include <stdlib.h>

/* Absorbs the digests, and says whether it reached the end. */
static bool read_excerpt(hats_bytes text, hats_keccak *digests) {
    hats_error error;
    uint8_t id[HATS_UUID_SIZE];
    hats_excerpt_reader *reader = hats_excerpt_open(hats_source_of_bytes(&text), id, &error);
    const hats_excerpt_line *line = NULL;
    bool ok = reader != NULL;
    while (ok && (ok = hats_excerpt_next(reader, &line, &error)) && line != NULL) {
        hats_keccak_absorb(digests, line->digest, HATS_HASH_SIZE);
    }
    hats_excerpt_close(reader);
    return ok;
}

static void read_log(hats_bytes text) {
    static const uint8_t zeros[HATS_LOG_SEED_SIZE];
    hats_error error;
    hats_excerpt_writer writer = {.seed = text.size % 2 != 0 ? zeros : NULL};
    hats_log_deriver *deriver = hats_log_deriver_new(&(hats_log_fields){"/a/0", "/t", "Z"}, &error);
    hats_log_reader *reader = hats_log_open(
        &(hats_log_options){.source = hats_source_of_bytes(&text), .name = "", .seed = writer.seed},
        &error);
    hats_keccak sponges[2];
    hats_sha3_256_init(&sponges[0]);
    hats_sha3_256_init(&sponges[1]);
    hats_excerpt_begin(&writer, zeros);
    hats_log_chunk chunk;
    while (reader != NULL && writer.count < 1000 && hats_log_read(reader, 1, &chunk, &error) &&
           chunk.count > 0 && chunk.entries->data != NULL) {
        hats_log_description said;
        if (!hats_log_derive(deriver, hats_log_entry_bytes(chunk.entries), false, 5, &said,
                             &error) ||
            said.time < 5 || said.action[0] == '\0') {
            abort();
        }
        hats_excerpt_add(&writer, chunk.entries);
        hats_keccak_absorb(&sponges[0], chunk.digests, HATS_HASH_SIZE);
    }
    hats_excerpt_end(&writer);
    uint8_t hashes[2][HATS_HASH_SIZE];
    const bool is_read = read_excerpt(hats_buffer_bytes(&writer.out), &sponges[1]);
    hats_sha3_256_final(&sponges[0], hashes[0]);
    hats_sha3_256_final(&sponges[1], hashes[1]);
    if (is_read != (writer.count > 0) || memcmp(hashes[0], hashes[1], HATS_HASH_SIZE) != 0) {
        abort();
    }
    hats_buffer_free(&writer.out);
    hats_log_close(reader);
    hats_log_deriver_free(deriver);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    hats_bytes rest = {data, size};
    hats_log_seed seed;
    hats_error error;
    if (hats_log_seed_read(hats_source_of_bytes(&rest), "", &seed, &error) &&
        size < HATS_LOG_SEED_SIZE) {
        abort();
    }
    hats_keccak unused;
    hats_sha3_256_init(&unused);
    (void)read_excerpt((hats_bytes){data, size}, &unused);
    read_log((hats_bytes){data, size});
    return 0;
}
