#include "bundle/bundle.h"

const hats_family_spelling hats_families[HATS_FAMILY_COUNT] = {
    [HATS_ML_DSA_65] = {"ml_dsa_65", "ML-DSA-65", 0, HATS_ML_DSA_KEY_SIZE},
    [HATS_FALCON_512] = {"falcon_512", "FALCON-512", HATS_ML_DSA_KEY_SIZE, HATS_FALCON_KEY_SIZE},
    [HATS_SLH_DSA_128F] = {"slh_dsa", "SLH-DSA-SHA2-128f",
                           HATS_ML_DSA_KEY_SIZE + HATS_FALCON_KEY_SIZE, HATS_SLH_DSA_KEY_SIZE},
};

static void absorb_integer(hats_keccak *sponge, uint64_t value, size_t size) {
    uint8_t bytes[8];
    hats_store_le(bytes, value, size);
    hats_keccak_absorb(sponge, bytes, size);
}

static void absorb_text(hats_keccak *sponge, const char *text) {
    absorb_integer(sponge, strlen(text), 4);
    hats_keccak_absorb(sponge, text, strlen(text));
}

void hats_node_hash(const hats_node_body *node, uint8_t hash[HATS_HASH_SIZE]) {
    hats_keccak sponge;
    hats_sha3_256_init(&sponge);
    absorb_integer(&sponge, node->node_index, 8);
    absorb_text(&sponge, node->action_type);
    hats_keccak_absorb(&sponge, node->payload_hash, HATS_HASH_SIZE);
    absorb_integer(&sponge, (uint64_t)node->timestamp, 8);
    hats_keccak_absorb(&sponge, node->predecessor_hash, HATS_HASH_SIZE);
    hats_sha3_256_final(&sponge, hash);
}

void hats_content_hash(const hats_bundle_header *header, uint64_t node_count,
                       const uint8_t head[HATS_HASH_SIZE], uint8_t hash[HATS_HASH_SIZE]) {
    hats_keccak sponge;
    hats_sha3_256_init(&sponge);
    hats_keccak_absorb(&sponge, "HATSSEAL", 8);
    hats_keccak_absorb(&sponge, header->bundle_id, HATS_UUID_SIZE);
    absorb_text(&sponge, header->session_id);
    absorb_text(&sponge, header->tenant_id);
    absorb_integer(&sponge, (uint64_t)header->created_at, 8);
    absorb_integer(&sponge, header->attribute_count, 4);
    for (size_t i = 0; i < header->attribute_count; i++) {
        absorb_text(&sponge, header->attributes[i].name);
        absorb_text(&sponge, header->attributes[i].value);
    }
    absorb_integer(&sponge, node_count, 8);
    hats_keccak_absorb(&sponge, head, HATS_HASH_SIZE);
    hats_sha3_256_final(&sponge, hash);
}

bool hats_is_attribute_name(hats_bytes name) {
    const size_t size = name.size;
    while (hats_take_one_of(&name, "abcdefghijklmnopqrstuvwxyz0123456789_.-")) {
    }
    return name.size == 0 && size >= 1 && size <= 64;
}

const char *hats_bundle_attribute(const hats_bundle_header *header, const char *name) {
    for (size_t i = 0; i < header->attribute_count; i++) {
        if (strcmp(header->attributes[i].name, name) == 0) {
            return header->attributes[i].value;
        }
    }
    return NULL;
}
