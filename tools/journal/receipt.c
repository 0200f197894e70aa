#include "receipt.h"

#include "base/base64.h"
#include "base/hex.h"
#include "canon/uuid.h"
#include "entry.h"
#include "envelope.h"
#include "json/reader.h"

#define FORMAT "hats-receipt"

enum {
    VERSION = 1
};

static const char *const claim_names[] = {"entry", "latest", "never-checked"};

const char *hats_claim_name(hats_claim claim) {
    return claim_names[claim];
}

static bool has_entry(const hats_receipt *receipt) {
    return receipt->claim != HATS_CLAIM_NEVER_CHECKED;
}

static bool has_bundle(const hats_receipt *receipt) {
    return receipt->claim != HATS_CLAIM_ENTRY;
}

void hats_receipt_free(hats_receipt *receipt) {
    hats_buffer_free(&receipt->checkpoint);
    hats_buffer_free(&receipt->envelope);
    hats_buffer_free(&receipt->bundle_id);
}

/* ---- Writing ---- */

static json_t *write_hashes(const uint8_t *hashes, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        const hats_hex32_text hex = hats_hex32(hashes + i * HATS_HASH_SIZE);
        if (json_array_append_new(array, json_string(hex.text)) != 0) {
            json_decref(array);
            return NULL;
        }
    }
    return array;
}

static json_t *write_text(const hats_buffer *text) {
    return text->failed ? NULL : json_string(hats_buffer_text(text));
}

static bool put(json_t *object, const char *name, json_t *value) {
    return json_object_set_new(object, name, value) == 0;
}

json_t *hats_receipt_write(const hats_receipt *receipt) {
    const hats_smt_proof *head = &receipt->head;
    hats_buffer entry = {0};
    hats_base64_append(&entry, hats_buffer_bytes(&receipt->envelope));
    json_t *object = json_pack("{sssiss}", "format", FORMAT, "version", VERSION, "claim",
                               hats_claim_name(receipt->claim));
    bool ok = put(object, "checkpoint", write_text(&receipt->checkpoint));
    if (has_entry(receipt)) {
        ok =
            ok && put(object, "entry", write_text(&entry)) &&
            put(object, "inclusion",
                write_hashes((const uint8_t *)receipt->inclusion.hashes, receipt->inclusion.count));
    }
    if (has_bundle(receipt)) {
        ok = ok && put(object, "bundle_id", write_text(&receipt->bundle_id)) &&
             put(object, "head_siblings",
                 write_hashes((const uint8_t *)head->siblings, head->depth)) &&
             put(object, "head_leaf",
                 write_hashes((const uint8_t *)&head->leaf, head->has_leaf ? 2 : 0));
    }
    hats_buffer_free(&entry);
    if (!ok) {
        json_decref(object);
        return NULL;
    }
    return object;
}

/* ---- Reading. Each member is taken out of the object, so that what is left is unknown. ---- */

static hats_bytes text_of(const json_t *string) {
    return (hats_bytes){(const uint8_t *)json_string_value(string), json_string_length(string)};
}

static bool take_text(json_t *object, const char *name, hats_buffer *out, hats_error *error) {
    const hats_bytes text = text_of(json_object_get(object, name));
    if (text.data == NULL) {
        return hats_fail(error, "the receipt's \"%s\" is missing or is not a string", name);
    }
    hats_buffer_append(out, text.data, text.size);
    json_object_del(object, name);
    return !out->failed || hats_out_of_memory(error);
}

static bool take_hashes(json_t *object, const char *name, uint8_t *hashes, size_t most,
                        size_t *count, hats_error *error) {
    const json_t *array = json_object_get(object, name);
    *count = json_array_size(array);
    bool ok = json_is_array(array) && *count <= most;
    for (size_t i = 0; ok && i < *count; i++) {
        ok = hats_hex_decode(text_of(json_array_get(array, i)), hashes + i * HATS_HASH_SIZE,
                             HATS_HASH_SIZE);
    }
    json_object_del(object, name);
    return ok || hats_fail(error, "the receipt's \"%s\" is not a list of up to %zu hashes in hex",
                           name, most);
}

static bool take_claim(json_t *object, hats_claim *claim, hats_error *error) {
    if (!hats_bytes_is(text_of(json_object_get(object, "format")), FORMAT)) {
        return hats_fail(error, "not a receipt; `hats journal prove` writes one");
    }
    const json_t *version = json_object_get(object, "version");
    if (!json_is_integer(version)) {
        return hats_fail(error, "the receipt's \"version\" should be a plain number, such as 1");
    }
    if (json_integer_value(version) != VERSION) {
        return hats_fail(error, "the receipt's \"version\" is not %d; use a later release of hats",
                         VERSION);
    }
    for (size_t i = 0; i < HATS_COUNT(claim_names); i++) {
        if (hats_bytes_is(text_of(json_object_get(object, "claim")), claim_names[i])) {
            *claim = (hats_claim)i;
            json_object_del(object, "format");
            json_object_del(object, "version");
            json_object_del(object, "claim");
            return true;
        }
    }
    return hats_fail(error, "the receipt's \"claim\" is not entry, latest or never-checked");
}

static bool take_entry(json_t *object, hats_receipt *receipt, hats_error *error) {
    hats_buffer digits = {0};
    bool ok = take_text(object, "entry", &digits, error);
    const size_t size = hats_base64_size(hats_buffer_bytes(&digits));
    ok = ok &&
         (hats_buffer_extend(&receipt->envelope, size) != NULL || hats_out_of_memory(error)) &&
         (hats_base64_decode(hats_buffer_bytes(&digits), receipt->envelope.data, size) ||
          hats_fail(error, "the receipt's \"entry\" is not base64"));
    hats_buffer_free(&digits);
    return ok && take_hashes(object, "inclusion", (uint8_t *)receipt->inclusion.hashes,
                             HATS_MMR_MAX_HEIGHT, &receipt->inclusion.count, error);
}

static bool take_bundle(json_t *object, hats_receipt *receipt, hats_error *error) {
    hats_smt_proof *head = &receipt->head;
    size_t depth, halves;
    if (!take_text(object, "bundle_id", &receipt->bundle_id, error) ||
        !take_hashes(object, "head_siblings", (uint8_t *)head->siblings, HATS_SMT_DEPTH, &depth,
                     error) ||
        !take_hashes(object, "head_leaf", (uint8_t *)&head->leaf, 2, &halves, error)) {
        return false;
    }
    head->depth = (uint32_t)depth;
    head->has_leaf = halves == 2;
    return halves != 1 || hats_fail(error, "the receipt's \"head_leaf\" has a path but no value");
}

/* Our reader names the cause of bad JSON, and keeps from jansson what would take it a hundred bytes
 * for each of millions of values. */
static bool check_json(hats_bytes text, hats_error *error) {
    enum {
        TOKENS_MOST = 10000
    };
    hats_json_reader *json = hats_json_new(&(hats_json_options){.max_token = text.size});
    if (json == NULL) {
        return hats_out_of_memory(error);
    }
    hats_json_start_bytes(json, text);
    hats_json_token token = {.type = HATS_JSON_NULL};
    bool ok = true;
    for (size_t count = 0; ok && token.type != HATS_JSON_END; count++) {
        ok = count <= TOKENS_MOST
                 ? hats_json_next(json, &token, error)
                 : hats_fail(error, "it has more than the limit of %d values", TOKENS_MOST);
    }
    hats_json_free(json);
    if (!ok && !error->is_fault) {
        const hats_error cause = *error;
        return hats_fail_at(error, cause.line, cause.column, "not a receipt: %s", cause.message);
    }
    return ok;
}

bool hats_receipt_read(hats_bytes text, hats_receipt *receipt, hats_error *error) {
    if (!check_json(text, error)) {
        return false;
    }
    json_error_t problem;
    json_t *object = json_loadb(text.data != NULL ? (const char *)text.data : "", text.size,
                                JSON_REJECT_DUPLICATES, &problem);
    if (object == NULL && problem.text[0] == '\0') {
        return hats_out_of_memory(error);
    }
    if (object == NULL) {
        return hats_fail_at(error, problem.line > 0 ? (uint64_t)problem.line : 0,
                            problem.column > 0 ? (uint64_t)problem.column : 0,
                            "not a receipt, which is JSON: %s", problem.text);
    }
    const bool ok =
        take_claim(object, &receipt->claim, error) &&
        take_text(object, "checkpoint", &receipt->checkpoint, error) &&
        (!has_entry(receipt) || take_entry(object, receipt, error)) &&
        (!has_bundle(receipt) || take_bundle(object, receipt, error)) &&
        (json_object_size(object) == 0 ||
         hats_fail(error, "the receipt has a member \"%s\", which its proof does not cover",
                   json_object_iter_key(json_object_iter(object))));
    json_decref(object);
    return ok;
}

/* ---- Verifying ---- */

static bool check_entry(const hats_receipt *receipt, const hats_ed25519_key *key,
                        const hats_journal_roots *roots, hats_journal_entry *entry,
                        hats_error *error) {
    const hats_bytes envelope = hats_buffer_bytes(&receipt->envelope);
    if (!hats_journal_envelope_verify(key, envelope, error) ||
        !hats_journal_entry_read(envelope, entry, error)) {
        const hats_error cause = *error;
        return !cause.is_fault && hats_fail(error, "the entry does not hold: %s", cause.message);
    }
    uint8_t hash[HATS_HASH_SIZE];
    hats_journal_entry_hash(envelope, hash);
    return hats_mmr_proof_holds(&hats_journal_log_rules, &receipt->inclusion, hash,
                                (uint64_t)entry->seq, roots->entries, roots->log) ||
           hats_fail(error, "the inclusion proof does not lead from the entry to the checkpoint");
}

static bool check_head(const hats_receipt *receipt, const hats_checkpoint *checkpoint,
                       const hats_journal_entry *entry, hats_error *error) {
    const hats_journal_link link = {HATS_HEAD_LATEST, hats_buffer_bytes(&receipt->bundle_id), {0}};
    uint8_t path[HATS_HASH_SIZE], value[HATS_HASH_SIZE];
    hats_smt_rules rules;
    hats_journal_tree_rules(&rules);
    hats_journal_link_path(&link, path);
    hats_journal_link_value((uint64_t)entry->seq, value);
    if (!checkpoint->has_state) {
        return hats_fail(error, "the checkpoint does not state the root of the heads");
    }
    /* Another spelling of a checked bundle's id has no run either, and would read as that id. */
    uint8_t uuid[HATS_UUID_SIZE];
    if (!has_entry(receipt) && !hats_uuid_parse(link.subject, uuid)) {
        return hats_fail(error, "the id that it calls never checked is not a plain UUID");
    }
    if (has_entry(receipt) && (entry->kind != HATS_ENTRY_RUN ||
                               !hats_bytes_equal(entry->as.run.bundle_id, link.subject))) {
        return hats_fail(error, "the entry is not a run of that bundle");
    }
    return hats_smt_proof_holds(&rules, &receipt->head, path, has_entry(receipt) ? value : NULL,
                                checkpoint->roots.heads) ||
           hats_fail(error, "the proof about the bundle does not lead to the checkpoint");
}

bool hats_receipt_verify(const hats_receipt *receipt, const hats_ed25519_key *key,
                         hats_checkpoint *checkpoint, hats_error *error) {
    hats_journal_entry entry = {0};
    return hats_checkpoint_read(hats_buffer_bytes(&receipt->checkpoint), checkpoint, error) &&
           hats_checkpoint_verify(checkpoint, key, error) &&
           (!has_entry(receipt) || check_entry(receipt, key, &checkpoint->roots, &entry, error)) &&
           (!has_bundle(receipt) || check_head(receipt, checkpoint, &entry, error));
}
