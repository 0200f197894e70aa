/* The text of a bundle, in three parts that are appended in this order. */
#ifndef HATS_SEAL_PRODUCER_FORMAT_H
#define HATS_SEAL_PRODUCER_FORMAT_H

#include "base/buffer.h"
#include "bundle/bundle.h"

typedef struct {
    const uint8_t *key_id;
    hats_bytes parts[HATS_FAMILY_COUNT];
} hats_signed_by;

void hats_format_header(hats_buffer *out, const hats_bundle_header *header);

/* `lines` is NULL unless the node is a span. */
void hats_format_node(hats_buffer *out, const hats_node_body *body,
                      const uint8_t hash[HATS_HASH_SIZE], const hats_bytes *lines,
                      const hats_signed_by *signer);

void hats_format_seal(hats_buffer *out, uint64_t node_count, const hats_signed_by *signer);

#endif
