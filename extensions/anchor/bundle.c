/* Dates a bundle's seal by the reply that --stamp gives. */
#include "anchor.h"

#include "trail/head.h"

hats_rc anchor_open_bundle(hats_stage *stage, anchor_stage *self) {
    const hats_value *path = hats_option(stage, "stamp");
    self->last_time = INT64_MIN;
    if (!hats_is_present(path)) {
        return HATS_OK;
    }
    if (self->trust.anchors.authority_count == 0) {
        return hats_refuse_setting(
            stage, path,
            "--stamp needs a trust file that lists the authority; add it with "
            "`hats trust add-authority`, and give that file with --trust");
    }
    return stage->host->read_file(stage, path, HATS_STAMP_MAX_REPLY, &self->stamp);
}

static hats_rc report_missing(hats_stage *stage, const hats_record *seal, const char *why) {
    return anchor_object(
        stage,
        (hats_finding){.severity = HATS_UNDECIDED,
                       .code = "ANCHOR_MISSING",
                       .record = seal,
                       .field = hats_anchor_field(HATS_BY_AUTHORITY),
                       .message = hats_phrase("The time stamp dates nothing: %s.", why).text},
        "no listed authority dates it");
}

static hats_rc judge_seal(hats_stage *stage, const anchor_stage *self, const hats_record *seal,
                          hats_anchor *anchor) {
    const hats_value *content_hash = hats_field(stage, seal, "content_hash");
    const hats_value *key_id = hats_field(stage, seal, "signature.key_id");
    bool is_readable =
        hats_is_bytes(content_hash, HATS_HASH_SIZE) && hats_is_bytes(key_id, HATS_HASH_SIZE);
    hats_bytes signatures[HATS_FAMILY_COUNT];
    for (size_t family = 0; family < HATS_FAMILY_COUNT; family++) {
        const hats_value *signature =
            hats_get(hats_field(stage, seal, "signatures"), hats_families[family].member);
        is_readable = is_readable && signature->type == HATS_BYTES;
        signatures[family] = hats_value_bytes(signature);
    }
    if (!is_readable) {
        *anchor = (hats_anchor){HATS_ANCHOR_NONE, .why = {"the seal or its key cannot be read"}};
        return HATS_OK;
    }
    uint8_t digest[HATS_HASH_SIZE];
    hats_seal_digest(content_hash->as.bytes, key_id->as.bytes, signatures, digest);
    return hats_judge_stamp(stage, &self->judge, hats_value_bytes(&self->stamp), digest, anchor);
}

static hats_rc check_seal(hats_stage *stage, anchor_stage *self, const hats_record *seal) {
    hats_anchor anchor;
    self->has_seal = true;
    HATS_TRY(judge_seal(stage, self, seal, &anchor));
    if (anchor.verdict == HATS_ANCHOR_NONE) {
        return report_missing(stage, seal, anchor.why.text);
    }
    if (anchor.verdict == HATS_ANCHOR_VALID) {
        HATS_TRY(hats_add_fact(stage, "proven_time", hats_make_time(anchor.time)));
        HATS_TRY(
            hats_add_fact(stage, "authority",
                          hats_make_text(self->trust.anchors.authorities[anchor.authority].name)));
    }
    return anchor_take(stage, self, seal, HATS_BY_AUTHORITY, &anchor, self->last_time);
}

hats_rc anchor_check_bundle_record(hats_stage *stage, anchor_stage *self,
                                   const hats_record *record) {
    if (hats_is_kind(record, "seal")) {
        return hats_is_present(&self->stamp) ? check_seal(stage, self, record) : HATS_OK;
    }
    if (hats_is_kind(record, "node") && !record->is_malformed) {
        self->last_time = hats_field(stage, record, "timestamp")->as.integer;
    }
    return HATS_OK;
}

hats_rc anchor_finish_bundle(hats_stage *stage, const anchor_stage *self) {
    if (!hats_any_anchor_is_required(&self->trust, false)) {
        return HATS_OK;
    }
    if (!hats_is_present(&self->stamp)) {
        return hats_add_not_checked(stage, "When it was signed: no time stamp was given.");
    }
    return self->has_seal ? HATS_OK : report_missing(stage, NULL, "the bundle has no seal");
}
