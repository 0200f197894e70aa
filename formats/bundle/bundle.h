/* The parts of a HATS bundle and the hashes over them: the profile hats-open-1 of
 * docs/reference/bundle.md.
 */
#ifndef HATS_BUNDLE_BUNDLE_H
#define HATS_BUNDLE_BUNDLE_H

#include "canon/uuid.h"
#include "crypto/hash.h"
#include "crypto/verify.h"

enum {
    HATS_BUNDLE_MAX_NODES = 100000000,
    HATS_BUNDLE_MAX_KEYS = 1024,
    HATS_BUNDLE_MAX_MEMBERS = 256, /* in any object, so also attributes */
    HATS_BUNDLE_MAX_SPAN = 10000,
    HATS_PUBLIC_KEY_SIZE = HATS_ML_DSA_KEY_SIZE + HATS_FALCON_KEY_SIZE + HATS_SLH_DSA_KEY_SIZE,
};

/* How a family is written in a triple, and where its key lies in a public key. */
typedef struct {
    const char *member; /* "ml_dsa_65" */
    const char *name;   /* "ML-DSA-65"; with a colon, the prefix of the hex */
    size_t key_offset;
    size_t key_size;
} hats_family_spelling;

extern const hats_family_spelling hats_families[HATS_FAMILY_COUNT]; /* by hats_family */

typedef struct {
    uint8_t bytes[HATS_PUBLIC_KEY_SIZE]; /* the three keys run together */
    uint8_t id[HATS_HASH_SIZE];          /* their SHA3-256 */
} hats_public_key;

typedef struct {
    const char *name;
    const char *value;
} hats_attribute;

/* Text is in NFC. */
typedef struct {
    uint8_t bundle_id[HATS_UUID_SIZE];
    const char *session_id;
    const char *tenant_id;
    int64_t created_at;
    const hats_attribute *attributes; /* sorted by name */
    size_t attribute_count;
    const hats_public_key *keys;
    size_t key_count;
} hats_bundle_header;

/* What a node's hash covers. */
typedef struct {
    uint64_t node_index;
    const char *action_type; /* in NFC */
    uint8_t payload_hash[HATS_HASH_SIZE];
    int64_t timestamp;
    uint8_t predecessor_hash[HATS_HASH_SIZE];
} hats_node_body;

void hats_node_hash(const hats_node_body *node, uint8_t hash[HATS_HASH_SIZE]);

/* `head` is the stated hash of the last node. */
void hats_content_hash(const hats_bundle_header *header, uint64_t node_count,
                       const uint8_t head[HATS_HASH_SIZE], uint8_t hash[HATS_HASH_SIZE]);

/* 1 to 64 of a-z 0-9 _ . - */
bool hats_is_attribute_name(hats_bytes name);

/* The value of an attribute, or NULL. */
const char *hats_bundle_attribute(const hats_bundle_header *header, const char *name);

#endif
