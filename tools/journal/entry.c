#include "entry.h"

#include "base/escape.h"
#include "base/hex.h"
#include "canon/cbor.h"
#include "canon/time.h"
#include "envelope.h"

#include <inttypes.h>
#include <stdio.h>

#define MEMBER(record, name, type) \
    { (#name), offsetof(record, name), HATS_SHAPE_##type, false, NULL }
#define OPTIONAL(record, name, type) \
    { (#name), offsetof(record, name), HATS_SHAPE_##type, true, NULL }
#define LIST(record, name, item) \
    { (#name), offsetof(record, name), HATS_SHAPE_LIST, false, &(item) }

/* An entry as it is encoded. */
typedef struct {
    int64_t seq;
    hats_bytes log, kind, prev, actor, edges, heads, details;
} outline;

static const hats_shape outline_shape[] = {
    MEMBER(outline, log, HASH),    MEMBER(outline, seq, COUNT),    MEMBER(outline, kind, TEXT),
    OPTIONAL(outline, prev, HASH), MEMBER(outline, actor, TEXT),   MEMBER(outline, edges, HASH),
    MEMBER(outline, heads, HASH),  MEMBER(outline, details, REST), {0},
};

static const hats_shape open_shape[] = {
    MEMBER(hats_open_details, origin, TEXT),
    MEMBER(hats_open_details, version, COUNT),
    MEMBER(hats_open_details, public_key, HASH),
    {0},
};

static const hats_shape file_shape[] = {
    MEMBER(hats_file_details, sha256, HASH),
    MEMBER(hats_file_details, contents, BYTES),
    {0},
};

static const hats_shape stage_shape[] = {
    MEMBER(hats_run_stage, id, TEXT),
    MEMBER(hats_run_stage, sha256, HASH),
    MEMBER(hats_run_stage, version, TEXT),
    {0},
};

static const hats_shape option_shape[] = {
    MEMBER(hats_run_option, name, TEXT),
    OPTIONAL(hats_run_option, value, TEXT),
    {0},
};

static const hats_shape run_file_shape[] = {
    OPTIONAL(hats_run_file, path, TEXT),    OPTIONAL(hats_run_file, entry, COUNT),
    OPTIONAL(hats_run_file, stage, TEXT),   MEMBER(hats_run_file, sha256, HASH),
    MEMBER(hats_run_file, parameter, TEXT), {0},
};

_Static_assert(sizeof(hats_run_file) <= sizeof(hats_shape_item), "the largest item fits");

const hats_shape hats_run_stage_item = {.type = HATS_SHAPE_MAP, .inner = stage_shape};
const hats_shape hats_run_option_item = {.type = HATS_SHAPE_MAP, .inner = option_shape};
const hats_shape hats_run_file_item = {.type = HATS_SHAPE_MAP, .inner = run_file_shape};

static const hats_shape run_shape[] = {
    LIST(hats_run_details, codes, hats_text_item),
    LIST(hats_run_details, files, hats_run_file_item),
    MEMBER(hats_run_details, input, TEXT),
    LIST(hats_run_details, stages, hats_run_stage_item),
    MEMBER(hats_run_details, status, TEXT),
    LIST(hats_run_details, extends, hats_count_item),
    LIST(hats_run_details, options, hats_run_option_item),
    LIST(hats_run_details, signers, hats_text_item),
    OPTIONAL(hats_run_details, advances, TEXT),
    MEMBER(hats_run_details, run_seed, HASH),
    OPTIONAL(hats_run_details, bundle_id, TEXT),
    MEMBER(hats_run_details, exit_code, COUNT),
    OPTIONAL(hats_run_details, head_hash, HASH),
    OPTIONAL(hats_run_details, tenant_id, TEXT),
    OPTIONAL(hats_run_details, frame_hash, HASH),
    OPTIONAL(hats_run_details, run_digest, HASH),
    OPTIONAL(hats_run_details, session_id, TEXT),
    OPTIONAL(hats_run_details, nodes_total, COUNT),
    MEMBER(hats_run_details, root_before, HASH),
    OPTIONAL(hats_run_details, content_hash, HASH),
    OPTIONAL(hats_run_details, input_sha256, HASH),
    OPTIONAL(hats_run_details, proof_profile, TEXT),
    OPTIONAL(hats_run_details, pipeline_digest, HASH),
    MEMBER(hats_run_details, verifier_version, TEXT),
    MEMBER(hats_run_details, logical_timestamp, TIME),
    {0},
};

/* ---- The kinds ---- */

static bool check_open(const hats_journal_entry *entry, hats_error *error) {
    return entry->as.open.version == HATS_JOURNAL_VERSION ||
           hats_fail(error, "it is of format version %" PRId64 "; use a later release of hats",
                     entry->as.open.version);
}

static void derive_open(const hats_journal_entry *entry, hats_journal_effects *effects) {
    effects->label(effects, "origin", entry->as.open.origin);
}

static bool check_file(const hats_journal_entry *entry, hats_error *error) {
    const hats_file_details *file = &entry->as.file;
    uint8_t hash[HATS_HASH_SIZE];
    hats_sha256(file->contents.data, file->contents.size, hash);
    return memcmp(hash, file->sha256.data, sizeof hash) == 0 ||
           hats_fail(error, "the file in it does not have the stated hash");
}

static void derive_file(const hats_journal_entry *entry, hats_journal_effects *effects) {
    effects->label(effects, "file", hats_bytes_of(hats_hex32(entry->as.file.sha256.data).text));
}

bool hats_run_seed(const hats_run_details *run, hats_bytes actor, uint8_t seed[HATS_HASH_SIZE],
                   hats_error *error) {
    hats_buffer joined = {0};
    uint8_t stage_set[HATS_HASH_SIZE];
    hats_cbor_array(&joined, run->stages.count);
    hats_buffer_append(&joined, run->stages.items.data, run->stages.items.size);
    hats_sha256(hats_buffer_text(&joined), joined.size, stage_set);

    hats_buffer_truncate(&joined, 0);
    hats_cbor_array(&joined, 6);
    hats_cbor_text(&joined, "hats-run-seed-1");
    hats_cbor_sized_text(&joined, run->bundle_id);
    hats_cbor_sized_text(&joined, actor);
    hats_cbor_bytes(&joined, run->root_before.data, run->root_before.size);
    hats_cbor_bytes(&joined, run->pipeline_digest.data, run->pipeline_digest.size);
    hats_cbor_bytes(&joined, stage_set, sizeof stage_set);
    hats_sha256(hats_buffer_text(&joined), joined.size, seed);
    const bool ok = !joined.failed;
    hats_buffer_free(&joined);
    return ok || hats_out_of_memory(error);
}

static bool check_run(const hats_journal_entry *entry, hats_error *error) {
    const hats_run_details *run = &entry->as.run;
    const bool can_advance = hats_bytes_is(run->status, "VERIFIED") &&
                             run->bundle_id.data != NULL && run->content_hash.data != NULL &&
                             run->nodes_total != HATS_NO_COUNT;
    if (run->advances.data != NULL &&
        !(can_advance && hats_bytes_is(run->advances, HATS_HEAD_VERIFIED))) {
        return hats_fail(error, "it moves a head that it cannot move");
    }
    uint8_t seed[HATS_HASH_SIZE];
    return hats_run_seed(run, entry->actor, seed, error) &&
           (memcmp(seed, run->run_seed.data, sizeof seed) == 0 ||
            hats_fail(error, "its run seed is not the one that its members give"));
}

hats_hex32_text hats_series_place(const hats_run_details *run,
                                  const uint8_t previous[HATS_HASH_SIZE]) {
    const bool is_named = !hats_bytes_equal(run->session_id, run->bundle_id);
    uint8_t hash[HATS_HASH_SIZE];
    hats_sha256_state state;
    hats_sha256_init(&state);
    hats_sha256_update(&state, previous, HATS_HASH_SIZE);
    hats_sha256_update(&state, run->tenant_id.data, run->tenant_id.size);
    hats_sha256_update(&state, "", 1);
    hats_sha256_update(&state, run->session_id.data, is_named ? run->session_id.size : 0);
    hats_sha256_final(&state, hash);
    return hats_hex32(hash);
}

static void derive_place(const hats_run_details *run, hats_journal_effects *effects) {
    hats_shape_list files = run->files;
    for (hats_run_file file; hats_shape_next(&files, &hats_run_file_item, &file);) {
        if (file.stage.data == NULL && hats_bytes_is(file.parameter, HATS_FILE_PREVIOUS)) {
            effects->label(effects, "place",
                           hats_bytes_of(hats_series_place(run, file.sha256.data).text));
            return;
        }
    }
}

static void derive_labels(const hats_run_details *run, hats_journal_effects *effects) {
    effects->label(effects, "bundle", run->bundle_id);
    effects->label(effects, "tenant", run->tenant_id);
    effects->label(effects, "session", run->session_id);
    effects->label(effects, "status", run->status);
    effects->label(effects, "time", hats_bytes_of(hats_time_format(run->logical_timestamp).text));
    hats_shape_list signers = run->signers;
    for (hats_bytes signer; hats_shape_next(&signers, &hats_text_item, &signer);) {
        effects->label(effects, "signer", signer);
    }
}

static void derive_heads(const hats_run_details *run, hats_journal_effects *effects) {
    const hats_bytes none = hats_bytes_of("");
    effects->head(effects, &(hats_journal_link){HATS_HEAD_LATEST, run->bundle_id, none},
                  run->status);
    if (hats_bytes_is(run->advances, HATS_HEAD_VERIFIED)) {
        effects->head(effects, &(hats_journal_link){HATS_HEAD_VERIFIED, run->bundle_id, none},
                      run->status);
        derive_place(run, effects);
    }
}

static void derive_edges(const hats_journal_entry *entry, hats_journal_effects *effects) {
    const hats_run_details *run = &entry->as.run;
    hats_shape_list signers = run->signers;
    for (hats_bytes signer; hats_shape_next(&signers, &hats_text_item, &signer);) {
        effects->edge(effects, &(hats_journal_link){"signed", signer, run->bundle_id});
    }
    hats_shape_list extends = run->extends;
    for (int64_t earlier; hats_shape_next(&extends, &hats_count_item, &earlier);) {
        char from[24], to[24];
        snprintf(from, sizeof from, "%" PRId64, entry->seq);
        snprintf(to, sizeof to, "%" PRId64, earlier);
        effects->edge(effects,
                      &(hats_journal_link){"extends", hats_bytes_of(from), hats_bytes_of(to)});
    }
}

static void derive_run(const hats_journal_entry *entry, hats_journal_effects *effects) {
    const hats_run_details *run = &entry->as.run;
    derive_labels(run, effects);
    if (run->bundle_id.data == NULL) {
        return;
    }
    derive_heads(run, effects);
    /* Any other run's bundle id may be forged, so it ties no signer to a bundle. */
    if (hats_bytes_is(run->status, "VERIFIED")) {
        derive_edges(entry, effects);
    }
}

const hats_journal_entry_kind_row hats_journal_entry_kinds[HATS_ENTRY_KINDS] = {
    [HATS_ENTRY_OPEN] = {"open", open_shape, check_open, derive_open},
    [HATS_ENTRY_FILE] = {"file", file_shape, check_file, derive_file},
    [HATS_ENTRY_RUN] = {"run", run_shape, check_run, derive_run},
};

/* ---- Whole entries ---- */

static outline outline_of(const hats_journal_entry *entry) {
    return (outline){.seq = entry->seq,
                     .log = entry->log,
                     .kind = hats_bytes_of(hats_journal_entry_kinds[entry->kind].name),
                     .prev = entry->prev,
                     .actor = entry->actor,
                     .edges = entry->edges,
                     .heads = entry->heads};
}

void hats_journal_entry_write(const hats_journal_entry *entry, hats_buffer *out) {
    const outline outer = outline_of(entry);
    hats_shape_write(out, outline_shape, &outer);
    hats_shape_write(out, hats_journal_entry_kinds[entry->kind].details, &entry->as);
}

bool hats_journal_entry_read(hats_bytes envelope, hats_journal_entry *entry, hats_error *error) {
    hats_journal_envelope opened;
    outline outer;
    if (!hats_journal_envelope_read(envelope, &opened, error) ||
        !hats_shape_read(opened.payload, outline_shape, &outer, error)) {
        return false;
    }
    size_t kind = 0;
    while (kind < HATS_ENTRY_KINDS &&
           !hats_bytes_is(outer.kind, hats_journal_entry_kinds[kind].name)) {
        kind++;
    }
    if (kind == HATS_ENTRY_KINDS) {
        return hats_fail(error, "its kind \"%s\" is unknown to this release of hats",
                         hats_excerpt(outer.kind).text);
    }
    if ((outer.seq == 0) != (kind == HATS_ENTRY_OPEN) ||
        (outer.seq == 0) != (outer.prev.data == NULL)) {
        return hats_fail(error, "entry 0 alone must open the journal and follow no other");
    }
    *entry = (hats_journal_entry){.seq = outer.seq,
                                  .kind = (hats_journal_entry_kind)kind,
                                  .actor = outer.actor,
                                  .prev = outer.prev,
                                  .log = outer.log,
                                  .heads = outer.heads,
                                  .edges = outer.edges};
    return hats_shape_read(outer.details, hats_journal_entry_kinds[kind].details, &entry->as,
                           error) &&
           hats_journal_entry_kinds[kind].check(entry, error);
}

json_t *hats_journal_entry_show(hats_bytes envelope, hats_error *error) {
    hats_journal_entry entry;
    if (!hats_journal_entry_read(envelope, &entry, error)) {
        return NULL;
    }
    uint8_t hash[HATS_HASH_SIZE];
    hats_journal_entry_hash(envelope, hash);
    const outline outer = outline_of(&entry);
    json_t *object =
        json_pack("{sIss}", "seq", (json_int_t)entry.seq, "entry_hash", hats_hex32(hash).text);
    if (!hats_shape_show(outline_shape, &outer, object) ||
        !hats_shape_show(hats_journal_entry_kinds[entry.kind].details, &entry.as, object)) {
        json_decref(object);
        (void)hats_out_of_memory(error);
        return NULL;
    }
    return object;
}
