#include "anchors.h"

#include "base/escape.h"
#include "base/hex.h"
#include "plugins/support/key_option.h"

static hats_rc read_flags(hats_stage *stage, hats_anchors *anchors) {
    const hats_value *keys = hats_option(stage, "key");
    const hats_value *signers = hats_option(stage, "signer");
    anchors->flagged =
        hats_arena_array(&anchors->arena, keys->size + signers->size, HATS_HASH_SIZE);
    if (anchors->flagged == NULL) {
        return hats_stage_out_of_memory(stage);
    }
    for (size_t i = 0; i < keys->size; i++) {
        hats_public_key key;
        HATS_TRY(hats_read_key_option(stage, &keys->as.items[i], &key));
        memcpy(anchors->flagged[anchors->flagged_count++], key.id, HATS_HASH_SIZE);
    }
    for (size_t i = 0; i < signers->size; i++) {
        const hats_bytes typed = hats_value_bytes(&signers->as.items[i]);
        if (!hats_hex_decode(typed, anchors->flagged[anchors->flagged_count++], HATS_HASH_SIZE)) {
            return hats_refuse_setting(
                stage, &signers->as.items[i],
                hats_phrase("--signer takes a whole key id of 64 hex digits, not \"%s\"; "
                            "a key file goes with --key",
                            hats_excerpt(typed).text)
                    .text);
        }
    }
    return HATS_OK;
}

hats_rc hats_anchors_read(hats_stage *stage, hats_anchors *anchors) {
    const hats_value *path = hats_option(stage, "trust");
    HATS_TRY(read_flags(stage, anchors));
    anchors->is_configured = anchors->flagged_count > 0 || hats_is_present(path);
    if (!hats_is_present(path)) {
        return HATS_OK;
    }
    hats_value contents;
    hats_error error;
    HATS_TRY(stage->host->read_file(stage, path, HATS_YAML_MAX_SIZE, &contents));
    return hats_trust_parse(hats_value_bytes(&contents), &anchors->arena, &anchors->listed, &error)
               ? HATS_OK
               : hats_stage_fail(stage, path->as.text, &error);
}

const hats_trust_entry *hats_anchors_find(const hats_anchors *anchors,
                                          const uint8_t key_id[HATS_HASH_SIZE]) {
    static const hats_trust_entry unlimited = {
        .not_before = INT64_MIN, .not_after = INT64_MAX, .revoked_at = INT64_MAX};
    const hats_trust_entry *entry = hats_trust_find(&anchors->listed, key_id);
    for (size_t i = 0; entry == NULL && i < anchors->flagged_count; i++) {
        if (memcmp(anchors->flagged[i], key_id, HATS_HASH_SIZE) == 0) {
            entry = &unlimited;
        }
    }
    return entry;
}
