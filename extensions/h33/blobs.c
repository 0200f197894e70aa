/* Check 3 of a replay bundle: the blobs in the payload directory have their stated digests. */
#include "checks.h"

typedef struct {
    h33_item item;
    const char *ref_member;
    const char *digest_member;
} blob;

/* The frames come first, and then the evidence bundles. */
static blob blob_at(const h33_bundle *bundle, size_t position) {
    const size_t frames = hats_h33_count(bundle, "frames");
    if (position < frames) {
        return (blob){hats_h33_item(bundle, "frames", position), "frame_blob_ref",
                      "frame_root_hash_hex"};
    }
    return (blob){hats_h33_item(bundle, "evidence_bundles", position - frames), "bundle_blob_ref",
                  "bundle_root_hash_hex"};
}

static const hats_value *ref_of(blob b) {
    return hats_get(b.item.members, b.ref_member);
}

static hats_rc expect_digest(h33_check *check, blob b, const char *digest) {
    if (hats_is_text(hats_get(b.item.members, b.digest_member), digest)) {
        return HATS_OK;
    }
    return hats_h33_fail_item(check, b.item, b.digest_member, digest,
                              hats_phrase("The blob \"%s\" does not have its stated digest.",
                                          hats_h33_show(ref_of(b)).text)
                                  .text);
}

static hats_rc check_blob(h33_check *check, const hats_value *directory, blob b) {
    const hats_value *ref = ref_of(b);
    uint8_t digest[HATS_HASH_SIZE];
    const bool is_a_name = ref->size > 0 && strlen(ref->as.text) == ref->size;
    const hats_rc rc = is_a_name ? hats_h33_hash_file(check->stage, directory, ref->as.text, digest)
                                 : HATS_UNAVAILABLE;
    if (rc == HATS_UNAVAILABLE) {
        return hats_h33_fail_item(
            check, b.item, b.ref_member, "a file inside the payload directory",
            "The blob is missing or unreadable, or lies outside the payload directory.");
    }
    return rc != HATS_OK ? rc : expect_digest(check, b, hats_hex32(digest).text);
}

static hats_rc check_without_directory(const h33_bundle *bundle, h33_check *check, size_t blobs) {
    if (bundle->is_strict) {
        return hats_h33_fail(
            check,
            (hats_finding){
                .message =
                    "--strict needs --payloads DIR, even for a bundle that refers to no blob."});
    }
    return hats_report(
        check->stage,
        (hats_finding){
            .severity = HATS_WARNING,
            .code = H33_BLOBS_NOT_CHECKED,
            .message =
                hats_phrase("No blob was compared with its digest (the bundle refers to %zu); "
                            "give them with --payloads DIR.",
                            blobs)
                    .text});
}

hats_rc hats_h33_check_blobs(const h33_bundle *bundle, h33_check *check) {
    const size_t count =
        hats_h33_count(bundle, "frames") + hats_h33_count(bundle, "evidence_bundles");
    h33_index refs;
    if (!hats_h33_index_new(bundle->scratch, count, &refs)) {
        return hats_stage_out_of_memory(check->stage);
    }
    for (size_t i = 0; i < count; i++) {
        const hats_value *ref = ref_of(blob_at(bundle, i));
        if (hats_is_present(ref)) {
            hats_h33_index_add(&refs, (h33_key){.group = hats_value_bytes(ref), .position = i});
        }
    }
    hats_h33_index_sort(&refs);
    check->examined = 0;
    const hats_value *directory = hats_option(check->stage, "payloads");
    if (!hats_is_present(directory)) {
        return check_without_directory(bundle, check, refs.count);
    }
    /* A mistyped directory is the user's error, and must read as neither a pass nor a forgery. */
    hats_value names;
    const hats_rc listed =
        check->stage->host->list_directory(check->stage, directory, NULL, &names);
    if (listed == HATS_UNAVAILABLE) {
        return check->stage->host->refuse(check->stage, directory->as.text, 0, 0,
                                          "--payloads needs a directory that can be read");
    }
    HATS_TRY(listed);

    for (size_t i = 0; i < count && !check->has_failed; i++) {
        const blob b = blob_at(bundle, i);
        if (!hats_is_present(ref_of(b))) {
            continue;
        }
        check->examined++;
        /* A blob is read once however often it is named: its first mention has its true digest. */
        const size_t first =
            hats_h33_index_group(&refs, hats_value_bytes(ref_of(b)), (hats_bytes){0})
                .keys->position;
        const blob known = blob_at(bundle, first);
        HATS_TRY(first == i
                     ? check_blob(check, directory, b)
                     : expect_digest(check, b,
                                     hats_get(known.item.members, known.digest_member)->as.text));
    }
    return HATS_OK;
}
