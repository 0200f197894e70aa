#include "chain.h"

#include "base/file.h"
#include "base/parallel.h"
#include "canon/text.h"
#include "log/digest.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    NODES_PER_JOB = 8,                         /* so that threads seldom wait at a batch's end */
    MAX_BATCH = 512,                           /* 11 MB of signatures */
    MAX_BATCH_DIGEST_BYTES = 20 * 1024 * 1024, /* 64 full spans */
};

typedef struct hats_unsigned_node {
    hats_node_body body;
    char action[HATS_TEXT_MAX + 1];
    uint8_t hash[HATS_HASH_SIZE];
    bool is_span;
    hats_buffer digests;
    hats_triple_signature signature;
    bool is_signed;
    hats_error error;
} unsigned_node;

static bool write_text(hats_chain_writer *chain, hats_error *error) {
    if (chain->text.failed) {
        return hats_out_of_memory(error);
    }
    const bool ok =
        hats_fd_write(chain->fd, chain->name, chain->text.data, chain->text.size, error);
    hats_buffer_truncate(&chain->text, 0);
    return ok;
}

static bool write_header(hats_chain_writer *chain, const hats_bundle_header *header,
                         hats_error *error) {
    chain->last_time = header->created_at;
    hats_format_header(&chain->text, header);
    return write_text(chain, error);
}

bool hats_chain_writer_begin(hats_chain_writer *chain, const hats_bundle_header *header,
                             hats_error *error) {
    const size_t wanted = (size_t)chain->jobs * NODES_PER_JOB;
    const size_t capacity = wanted < MAX_BATCH ? wanted : MAX_BATCH;
    chain->batch = calloc(capacity, sizeof *chain->batch);
    if (chain->batch == NULL) {
        return hats_out_of_memory(error);
    }
    chain->batch_capacity = capacity;
    return write_header(chain, header, error);
}

/* All times are spelt at one length. */
bool hats_chain_writer_begin_again(hats_chain_writer *chain, const hats_bundle_header *header,
                                   hats_error *error) {
    if (lseek(chain->fd, 0, SEEK_SET) != 0) {
        return hats_fail(error, "%s: cannot write: %s", chain->name, strerror(errno));
    }
    return write_header(chain, header, error);
}

static void advance(hats_chain_writer *chain, const hats_node_body *body, const uint8_t *hash,
                    const hats_bytes *lines) {
    chain->node_count++;
    chain->entry_count += lines != NULL ? lines->size / HATS_HASH_SIZE : 1;
    chain->last_time = body->timestamp;
    memcpy(chain->head, hash, HATS_HASH_SIZE);
}

bool hats_chain_writer_copy(hats_chain_writer *chain, const hats_bundle_entry *node,
                            const uint8_t key_id[HATS_HASH_SIZE], hats_error *error) {
    const hats_bytes *lines = node->has[HATS_MEMBER_LINES] ? &node->lines : NULL;
    hats_signed_by signer = {.key_id = key_id};
    memcpy(signer.parts, node->signatures.bytes, sizeof signer.parts);
    hats_format_node(&chain->text, &node->body, node->node_hash, lines, &signer);
    advance(chain, &node->body, node->node_hash, lines);
    return write_text(chain, error);
}

static hats_signed_by signed_by_us(const hats_chain_writer *chain,
                                   const hats_triple_signature *triple) {
    hats_signed_by signer = {.key_id = hats_secret_key_public(chain->key)->id};
    for (size_t i = 0; i < HATS_FAMILY_COUNT; i++) {
        signer.parts[i] = hats_triple_signature_part(triple, (hats_family)i);
    }
    return signer;
}

static void sign_node(void *context, size_t index) {
    const hats_chain_writer *chain = context;
    unsigned_node *node = &chain->batch[index];
    node->is_signed = hats_secret_key_sign(chain->key, (hats_bytes){node->hash, HATS_HASH_SIZE},
                                           &node->signature, &node->error);
}

static bool write_batch(hats_chain_writer *chain, hats_error *error) {
    hats_parallel_for(chain->jobs, chain->batch_count, sign_node, chain);
    for (size_t i = 0; i < chain->batch_count; i++) {
        const unsigned_node *node = &chain->batch[i];
        if (!node->is_signed) {
            *error = node->error;
            return false;
        }
        const hats_bytes lines = hats_buffer_bytes(&node->digests);
        const hats_signed_by signer = signed_by_us(chain, &node->signature);
        hats_format_node(&chain->text, &node->body, node->hash, node->is_span ? &lines : NULL,
                         &signer);
        if (!write_text(chain, error)) {
            return false;
        }
    }
    chain->batch_count = 0;
    chain->batch_digest_bytes = 0;
    return true;
}

static bool add_node(hats_chain_writer *chain, const char *action, const uint8_t *payload_hash,
                     int64_t time, const hats_bytes *lines, hats_error *error) {
    if (chain->node_count == HATS_BUNDLE_MAX_NODES) {
        return hats_fail(error, "%s: a bundle holds at most %d nodes; start the next of a series",
                         chain->name, HATS_BUNDLE_MAX_NODES);
    }
    unsigned_node *node = &chain->batch[chain->batch_count++];
    memcpy(node->action, action, strlen(action) + 1);
    node->body = (hats_node_body){
        .node_index = chain->node_count,
        .action_type = node->action,
        .timestamp = chain->node_count > 0 && time < chain->last_time ? chain->last_time : time};
    memcpy(node->body.payload_hash, payload_hash, HATS_HASH_SIZE);
    memcpy(node->body.predecessor_hash, chain->head, HATS_HASH_SIZE);
    hats_node_hash(&node->body, node->hash);
    advance(chain, &node->body, node->hash, lines);

    node->is_span = lines != NULL;
    hats_buffer_truncate(&node->digests, 0);
    if (lines != NULL) {
        hats_buffer_append(&node->digests, lines->data, lines->size);
        chain->batch_digest_bytes += lines->size;
    }
    if (node->digests.failed) {
        return hats_out_of_memory(error);
    }
    const bool is_full = chain->batch_count == chain->batch_capacity ||
                         chain->batch_digest_bytes >= MAX_BATCH_DIGEST_BYTES;
    return !is_full || write_batch(chain, error);
}

bool hats_chain_writer_add_span(hats_chain_writer *chain, hats_bytes digests, int64_t time,
                                hats_error *error) {
    uint8_t hash[HATS_HASH_SIZE];
    hats_log_span_hash(digests, hash);
    return add_node(chain, HATS_LOG_SPAN_ACTION, hash, time, &digests, error);
}

bool hats_chain_writer_add_entry(hats_chain_writer *chain, const char *action,
                                 const uint8_t digest[HATS_HASH_SIZE], int64_t time,
                                 hats_error *error) {
    return add_node(chain, action, digest, time, NULL, error);
}

bool hats_chain_writer_seal(hats_chain_writer *chain, const hats_bundle_header *header,
                            hats_error *error) {
    uint8_t content_hash[HATS_HASH_SIZE];
    hats_content_hash(header, chain->node_count, chain->head, content_hash);
    hats_triple_signature signature;
    if (!write_batch(chain, error) ||
        !hats_secret_key_sign(chain->key, (hats_bytes){content_hash, sizeof content_hash},
                              &signature, error)) {
        return false;
    }
    const hats_signed_by signer = signed_by_us(chain, &signature);
    hats_format_seal(&chain->text, chain->node_count, &signer);
    return write_text(chain, error);
}

void hats_chain_writer_free(hats_chain_writer *chain) {
    for (size_t i = 0; i < chain->batch_capacity; i++) {
        hats_buffer_free(&chain->batch[i].digests);
    }
    free(chain->batch);
    hats_buffer_free(&chain->text);
    *chain = (hats_chain_writer){0};
}
