/* Checks 9 and 10 of a replay bundle: its substrate bindings belong to it and match their digests.
 */
#include "checks.h"

#define BINDINGS "substrate_bindings"

hats_rc hats_h33_check_scope(const h33_bundle *bundle, h33_check *check) {
    static const char *const ids[] = {"tenant_id", "case_id"};
    const size_t count = hats_h33_count(bundle, BINDINGS);
    check->examined = bundle->entry_count + count + hats_h33_count(bundle, "agents");
    for (size_t i = 0; i < count; i++) {
        const h33_item binding = hats_h33_item(bundle, BINDINGS, i);
        for (size_t k = 0; k < HATS_COUNT(ids); k++) {
            const hats_value *stated = hats_get(binding.members, ids[k]);
            const hats_value *own = hats_get(bundle->document, ids[k]);
            if (hats_is_present(stated) && !hats_h33_same(stated, own)) {
                return hats_h33_fail_item(
                    check, binding, ids[k], hats_h33_show(own).text,
                    "The binding belongs to another tenant or case than the bundle.");
            }
        }
    }
    return HATS_OK;
}

static void absorb(hats_keccak *sponge, hats_bytes bytes) {
    hats_keccak_absorb(sponge, bytes.data, bytes.size);
}

static void absorb_count(hats_keccak *sponge, size_t count) {
    uint8_t bytes[4];
    hats_store_be(bytes, count, sizeof bytes);
    hats_keccak_absorb(sponge, bytes, sizeof bytes);
}

static hats_rc absorb_hex(h33_check *check, h33_item binding, const char *member, size_t size,
                          hats_keccak *sponge) {
    uint8_t bytes[H33_LINKED_RECEIPT_SIZE];
    if (!hats_h33_loose_hex(hats_get(binding.members, member), bytes, size)) {
        return hats_h33_fail_item(
            check, binding, member, hats_phrase("%zu hex digits", 2 * size).text,
            hats_phrase("The binding's %s is not %zu bytes of hex.", member, size).text);
    }
    hats_keccak_absorb(sponge, bytes, size);
    return HATS_OK;
}

static hats_rc absorb_actor(h33_check *check, h33_item binding, hats_keccak *sponge) {
    const hats_value *kind = hats_get(binding.members, "actor_kind");
    if (hats_is_text(kind, "agent")) {
        absorb(sponge, hats_bytes_of("A"));
        return absorb_hex(check, binding, "agent_id_hex", HATS_HASH_SIZE, sponge);
    }
    if (!hats_is_text(kind, "human")) {
        return hats_h33_fail_item(check, binding, "actor_kind", "agent or human",
                                  "The binding has an unknown kind of actor.");
    }
    if (!hats_is_present(hats_get(binding.members, "human_id"))) {
        return hats_h33_fail_item(check, binding, "human_id", "a UUID",
                                  "The binding does not name its human.");
    }
    absorb(sponge, hats_bytes_of("H"));
    absorb(sponge, hats_h33_bytes(binding.members, "human_id"));
    return HATS_OK;
}

static bool absorb_attributes(hats_arena *scratch, const hats_value *attributes,
                              hats_keccak *sponge) {
    h33_index sorted;
    if (!hats_h33_index_new(scratch, attributes->size, &sorted)) {
        return false;
    }
    for (size_t i = 0; i < attributes->size; i++) {
        hats_h33_index_add(&sorted,
                           (h33_key){.text = hats_value_bytes(&attributes->as.items[i].as.items[0]),
                                     .position = i});
    }
    hats_h33_index_sort(&sorted);
    absorb_count(sponge, sorted.count);
    for (size_t i = 0; i < sorted.count; i++) {
        const hats_value *pair = &attributes->as.items[sorted.keys[i].position];
        for (size_t k = 0; k < pair->size; k++) {
            absorb_count(sponge, pair->as.items[k].size);
            absorb(sponge, hats_value_bytes(&pair->as.items[k]));
        }
    }
    return true;
}

static hats_rc check_binding(hats_arena *scratch, h33_check *check, h33_item binding) {
    hats_keccak sponge;
    hats_sha3_256_init(&sponge);
    absorb(&sponge, hats_bytes_of("H33-SUBSTRATE-BINDING-V1"));
    HATS_TRY(absorb_hex(check, binding, "signing_message_hex", H33_LINKED_RECEIPT_SIZE, &sponge));
    absorb(&sponge, hats_h33_bytes(binding.members, "tenant_id"));
    HATS_TRY(check->has_failed ? HATS_OK : absorb_actor(check, binding, &sponge));
    if (check->has_failed) {
        return HATS_OK;
    }
    const hats_value *case_id = hats_get(binding.members, "case_id");
    if (hats_is_present(case_id)) {
        absorb(&sponge, hats_bytes_of("C"));
        absorb(&sponge, hats_value_bytes(case_id));
    } else {
        absorb(&sponge, hats_bytes_of("-"));
    }
    if (!absorb_attributes(scratch, hats_get(binding.members, "attributes"), &sponge)) {
        return hats_stage_out_of_memory(check->stage);
    }
    uint8_t digest[HATS_HASH_SIZE];
    uint8_t stated[HATS_HASH_SIZE];
    hats_sha3_256_final(&sponge, digest);
    if (hats_h33_loose_hex(hats_get(binding.members, "verification_hash_hex"), stated,
                           sizeof stated) &&
        memcmp(stated, digest, sizeof digest) == 0) {
        return HATS_OK;
    }
    return hats_h33_fail_item(check, binding, "verification_hash_hex", hats_hex32(digest).text,
                              "The binding does not have its stated digest.");
}

hats_rc hats_h33_check_bindings(const h33_bundle *bundle, h33_check *check) {
    check->examined = hats_h33_count(bundle, BINDINGS);
    for (size_t i = 0; i < check->examined && !check->has_failed; i++) {
        HATS_TRY(check_binding(bundle->scratch, check, hats_h33_item(bundle, BINDINGS, i)));
    }
    return HATS_OK;
}
