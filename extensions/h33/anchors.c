#include "anchors.h"

#include "base/base64.h"
#include "base/hex.h"
#include "bundle/read.h"

/* Takes the key's own bytes, or their base64 or hex with any white space and byte order mark. */
static bool fingerprint_key(hats_bytes file, uint8_t fingerprint[HATS_HASH_SIZE]) {
    if (file.size == HATS_ML_DSA_KEY_SIZE) {
        hats_sha3_256(file.data, file.size, fingerprint);
        return true;
    }
    uint8_t digits[2 * HATS_ML_DSA_KEY_SIZE];
    hats_bytes text = {digits, 0};
    for (size_t i = hats_bytes_start_with(file, "\xEF\xBB\xBF") ? 3 : 0; i < file.size; i++) {
        if (file.data[i] == 0 || strchr(" \t\r\n", file.data[i]) == NULL) {
            if (text.size == sizeof digits) {
                return false;
            }
            digits[text.size++] = file.data[i];
        }
    }
    uint8_t key[HATS_ML_DSA_KEY_SIZE];
    if (!hats_hex_decode(text, key, sizeof key) && !hats_base64_decode(text, key, sizeof key)) {
        return false;
    }
    hats_sha3_256(key, HATS_ML_DSA_KEY_SIZE, fingerprint);
    return true;
}

/* A HATS key stands for three signatures, so the single one of a report must not pass for it. */
static hats_rc decline_key(hats_stage *stage, const hats_value *path, hats_bytes file) {
    hats_public_key triple;
    hats_error error;
    if (hats_public_key_parse(file, &triple, &error)) {
        return hats_report(
            stage, (hats_finding){.severity = HATS_WARNING,
                                  .code = "H33_KEY_NOT_APPLICABLE",
                                  .actual = hats_hex32(triple.id).text,
                                  .message = "A HATS key was given with --key, but it cannot have "
                                             "signed this file, which is not a HATS bundle."});
    }
    if (error.is_fault) {
        return hats_stage_fail(stage, path->as.text, &error);
    }
    return stage->host->refuse(
        stage, path->as.text, 0, 0,
        "it is not the public key of an H33 report (1952 bytes: as they are, or "
        "as base64 or hex in UTF-8); or give its fingerprint with --signer");
}

static hats_rc read_flags(hats_stage *stage, hats_arena *arena, h33_anchors *anchors) {
    const hats_value *signers = hats_option(stage, "signer");
    const hats_value *keys = hats_option(stage, "key");
    uint8_t *pins = hats_arena_array(arena, signers->size + keys->size + 1, HATS_HASH_SIZE);
    if (pins == NULL) {
        return hats_stage_out_of_memory(stage);
    }
    anchors->pins = pins;
    anchors->is_given = signers->size + keys->size > 0;
    for (size_t i = 0; i < signers->size; i++) {
        const hats_bytes text = hats_value_bytes(&signers->as.items[i]);
        if (!hats_hex_decode(text, pins + HATS_HASH_SIZE * anchors->pin_count++, HATS_HASH_SIZE)) {
            return stage->host->refuse(
                stage, "--signer", 0, 0,
                hats_phrase("\"%s\" is not a fingerprint of 64 hex digits", hats_excerpt(text).text)
                    .text);
        }
    }
    for (size_t i = 0; i < keys->size; i++) {
        hats_value file;
        HATS_TRY(stage->host->read_file(stage, &keys->as.items[i], HATS_KEY_FILE_MAX, &file));
        if (fingerprint_key(hats_value_bytes(&file), pins + HATS_HASH_SIZE * anchors->pin_count)) {
            anchors->pin_count++;
        } else {
            HATS_TRY(decline_key(stage, &keys->as.items[i], hats_value_bytes(&file)));
        }
    }
    return HATS_OK;
}

hats_rc hats_h33_anchors_read(hats_stage *stage, hats_arena *arena, h33_anchors *anchors) {
    *anchors = (h33_anchors){0};
    HATS_TRY(read_flags(stage, arena, anchors));
    const hats_value *path = hats_option(stage, "trust");
    if (!hats_is_present(path)) {
        return HATS_OK;
    }
    anchors->is_given = true;
    hats_value file;
    hats_error error;
    HATS_TRY(stage->host->read_file(stage, path, HATS_YAML_MAX_SIZE, &file));
    return hats_trust_parse(hats_value_bytes(&file), arena, &anchors->file, &error)
               ? HATS_OK
               : hats_stage_fail(stage, path->as.text, &error);
}

bool hats_h33_is_pinned_by_flag(const h33_anchors *anchors,
                                const uint8_t fingerprint[HATS_HASH_SIZE]) {
    for (size_t i = 0; i < anchors->pin_count; i++) {
        if (memcmp(anchors->pins + HATS_HASH_SIZE * i, fingerprint, HATS_HASH_SIZE) == 0) {
            return true;
        }
    }
    return false;
}
