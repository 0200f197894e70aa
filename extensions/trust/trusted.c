#include "trusted.h"

#include "base/escape.h"
#include "base/hex.h"
#include "plugins/support/key_option.h"
#include "plugins/support/trust_option.h"

static hats_rc read_flags(hats_stage *stage, hats_trusted *trusted) {
    const hats_value *keys = hats_option(stage, "key");
    const hats_value *signers = hats_option(stage, "signer");
    trusted->flagged =
        hats_arena_array(&trusted->arena, keys->size + signers->size, HATS_HASH_SIZE);
    if (trusted->flagged == NULL) {
        return hats_stage_out_of_memory(stage);
    }
    for (size_t i = 0; i < keys->size; i++) {
        hats_public_key key;
        HATS_TRY(hats_read_key_option(stage, &keys->as.items[i], &key));
        memcpy(trusted->flagged[trusted->flagged_count++], key.id, HATS_HASH_SIZE);
    }
    for (size_t i = 0; i < signers->size; i++) {
        const hats_bytes typed = hats_value_bytes(&signers->as.items[i]);
        if (!hats_hex_decode(typed, trusted->flagged[trusted->flagged_count++], HATS_HASH_SIZE)) {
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

hats_rc hats_trusted_read(hats_stage *stage, hats_trusted *trusted) {
    const hats_value *path = hats_option(stage, "trust");
    HATS_TRY(read_flags(stage, trusted));
    trusted->is_configured = trusted->flagged_count > 0 || hats_is_present(path);
    return hats_read_trust_option(stage, &trusted->arena, &trusted->listed);
}

hats_rc hats_distrust(hats_stage *stage, hats_finding finding, const char *answer) {
    finding.severity = HATS_FAILURE;
    HATS_TRY(hats_answer(stage, HATS_TRUSTED, HATS_NO, answer));
    return hats_report(stage, finding);
}

const hats_trust_entry *hats_trusted_find(const hats_trusted *trusted,
                                          const uint8_t key_id[HATS_HASH_SIZE]) {
    static const hats_trust_entry unlimited = {
        .not_before = INT64_MIN, .not_after = INT64_MAX, .revoked_at = INT64_MAX};
    const hats_trust_entry *entry = hats_trust_find(&trusted->listed, key_id);
    for (size_t i = 0; entry == NULL && i < trusted->flagged_count; i++) {
        if (memcmp(trusted->flagged[i], key_id, HATS_HASH_SIZE) == 0) {
            entry = &unlimited;
        }
    }
    return entry;
}
