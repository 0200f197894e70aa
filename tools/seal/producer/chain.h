/* Writes a bundle from start to end: links each node to the one before, and signs nodes a batch at
 * a time on several threads. */
#ifndef HATS_SEAL_PRODUCER_CHAIN_H
#define HATS_SEAL_PRODUCER_CHAIN_H

#include "bundle/read.h"
#include "format.h"
#include "keys/keys.h"

/* Start with the first four members set, and the rest zero. */
typedef struct {
    int fd;
    const char *name;
    const hats_secret_key *key;
    uint32_t jobs;

    uint64_t node_count;
    uint64_t entry_count;
    int64_t last_time;
    uint8_t head[HATS_HASH_SIZE];

    struct hats_unsigned_node *batch;
    size_t batch_capacity;
    size_t batch_count;
    size_t batch_digest_bytes;
    hats_buffer text;
} hats_chain_writer;

HATS_MUST_USE bool hats_chain_writer_begin(hats_chain_writer *chain,
                                           const hats_bundle_header *header, hats_error *error);

/* Before the first node: writes in its place a header that differs only in created_at. */
HATS_MUST_USE bool hats_chain_writer_begin_again(hats_chain_writer *chain,
                                                 const hats_bundle_header *header,
                                                 hats_error *error);

/* A node that is already signed, by `key_id`. These come before any new node. */
HATS_MUST_USE bool hats_chain_writer_copy(hats_chain_writer *chain, const hats_bundle_entry *node,
                                          const uint8_t key_id[HATS_HASH_SIZE], hats_error *error);

/* New nodes. A time before the last node's becomes the last node's. */
HATS_MUST_USE bool hats_chain_writer_add_span(hats_chain_writer *chain, hats_bytes digests,
                                              int64_t time, hats_error *error);
HATS_MUST_USE bool hats_chain_writer_add_entry(hats_chain_writer *chain, const char *action,
                                               const uint8_t digest[HATS_HASH_SIZE], int64_t time,
                                               hats_error *error);

/* Signs and writes what is waiting, and then the seal. */
HATS_MUST_USE bool hats_chain_writer_seal(hats_chain_writer *chain,
                                          const hats_bundle_header *header, hats_error *error);
void hats_chain_writer_free(hats_chain_writer *chain);

#endif
