/* What one would write instead of hats: one thread, jansson, OpenSSL with reused contexts for
 * ML-DSA and SLH-DSA, and the portable Falcon. It takes a sealed bundle with one key and text that
 * is already in NFC, and exits 0 if the chain and every signature hold. Usage: baseline BUNDLE
 * ITERATIONS */
#include "base/hex.h"
#include "bundle/bundle.h"
#include "canon/time.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

static hats_bytes member(const json_t *object, const char *name) {
    const json_t *string = json_object_get(object, name);
    return hats_bytes_of(json_is_string(string) ? json_string_value(string) : "");
}

static const char *text_member(const json_t *object, const char *name) {
    return (const char *)member(object, name).data;
}

static bool decode_part(const json_t *triple, size_t family, uint8_t *out, size_t room,
                        size_t *size) {
    hats_bytes hex = member(triple, hats_families[family].member);
    hats_bytes prefix;
    const bool has_prefix = hats_take(&hex, strlen(hats_families[family].name) + 1, &prefix);
    *size = hex.size / 2;
    return has_prefix && *size <= room && hats_hex_decode(hex, out, *size);
}

static bool signatures_hold(hats_verifier *verifier, const uint8_t *key, const json_t *entry,
                            const uint8_t *hash) {
    static uint8_t signature[HATS_SLH_DSA_SIGNATURE_SIZE];
    for (size_t family = 0; family < HATS_FAMILY_COUNT; family++) {
        hats_signature_check check = {
            .family = (hats_family)family,
            .key = {key + hats_families[family].key_offset, hats_families[family].key_size},
            .message = {hash, HATS_HASH_SIZE},
            .signature = {signature, 0}};
        hats_error error;
        if (!decode_part(json_object_get(entry, "signatures"), family, signature, sizeof signature,
                         &check.signature.size) ||
            !hats_verify_batch(verifier, &check, 1, &error) || !check.holds) {
            return false;
        }
    }
    return true;
}

/* Replaces `head` with the node's hash. */
static bool node_follows(const json_t *node, size_t position, uint8_t head[HATS_HASH_SIZE],
                         int64_t *time) {
    hats_node_body body = {.node_index =
                               (uint64_t)json_integer_value(json_object_get(node, "node_index")),
                           .action_type = text_member(node, "action_type")};
    uint8_t stated[HATS_HASH_SIZE];
    if (!hats_hex_decode(member(node, "payload_hash"), body.payload_hash, HATS_HASH_SIZE) ||
        !hats_hex_decode(member(node, "predecessor_hash"), body.predecessor_hash, HATS_HASH_SIZE) ||
        !hats_hex_decode(member(node, "node_hash"), stated, HATS_HASH_SIZE) ||
        hats_time_parse(member(node, "timestamp"), 0, 0, &body.timestamp) != NULL ||
        body.timestamp < *time || body.node_index != position ||
        memcmp(body.predecessor_hash, head, HATS_HASH_SIZE) != 0) {
        return false;
    }
    *time = body.timestamp;
    hats_node_hash(&body, head);
    return memcmp(stated, head, HATS_HASH_SIZE) == 0;
}

static int compare_attributes(const void *a, const void *b) {
    return strcmp(((const hats_attribute *)a)->name, ((const hats_attribute *)b)->name);
}

static bool content_hash(const json_t *bundle, size_t count, const uint8_t *head, uint8_t *hash) {
    hats_attribute attributes[HATS_BUNDLE_MAX_MEMBERS];
    hats_bundle_header header = {.session_id = text_member(bundle, "session_id"),
                                 .tenant_id = text_member(bundle, "tenant_id"),
                                 .attributes = attributes};
    json_t *object = json_object_get(bundle, "attributes");
    for (void *at = json_object_iter(object);
         at != NULL && header.attribute_count < HATS_BUNDLE_MAX_MEMBERS;
         at = json_object_iter_next(object, at)) {
        const char *name = json_object_iter_key(at);
        attributes[header.attribute_count++] = (hats_attribute){name, text_member(object, name)};
    }
    qsort(attributes, header.attribute_count, sizeof attributes[0], compare_attributes);
    const bool ok = hats_uuid_parse(member(bundle, "bundle_id"), header.bundle_id) &&
                    hats_time_parse(member(bundle, "created_at"), 0, 0, &header.created_at) == NULL;
    hats_content_hash(&header, count, head, hash);
    return ok;
}

static bool verify(hats_verifier *verifier, const json_t *bundle) {
    const json_t *nodes = json_object_get(bundle, "nodes");
    uint8_t key[HATS_PUBLIC_KEY_SIZE], head[HATS_HASH_SIZE] = {0}, content[HATS_HASH_SIZE];
    int64_t time = INT64_MIN;
    bool ok = true;
    for (size_t family = 0, size = 0; ok && family < HATS_FAMILY_COUNT; family++) {
        ok = decode_part(json_array_get(json_object_get(bundle, "keys"), 0), family,
                         key + hats_families[family].key_offset, hats_families[family].key_size,
                         &size);
    }
    for (size_t i = 0; ok && i < json_array_size(nodes); i++) {
        const json_t *node = json_array_get(nodes, i);
        ok = node_follows(node, i, head, &time) && signatures_hold(verifier, key, node, head);
    }
    return ok && content_hash(bundle, json_array_size(nodes), head, content) &&
           signatures_hold(verifier, key, json_object_get(bundle, "seal"), content);
}

int main(int argc, char **argv) {
    hats_error error = {.message = "usage: baseline BUNDLE ITERATIONS"};
    hats_verifier *verifier =
        argc == 3 ? hats_verifier_new(HATS_CPU_PORTABLE, HATS_ENGINE_OPENSSL, &error) : NULL;
    if (verifier == NULL) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    bool ok = true;
    for (int64_t left = strtoll(argv[2], NULL, 10); ok && left > 0; left--) {
        json_t *bundle = json_load_file(argv[1], JSON_REJECT_DUPLICATES, NULL);
        ok = verify(verifier, bundle);
        json_decref(bundle);
    }
    hats_verifier_free(verifier);
    return ok ? 0 : 1;
}
