/* hats trust list. */
#include "command.h"

#include "base/hex.h"
#include "canon/duration.h"
#include "canon/time.h"

/* ---- As text ---- */

static void print_entry(const hats_trust_entry *entry) {
    hats_print_line("%s  %s", hats_hex32(entry->key_id).text, entry->name);
    if (entry->revoked_at != INT64_MAX) {
        hats_print_line("  revoked from %s", hats_time_format(entry->revoked_at).text);
    }
    if (entry->not_before != INT64_MIN) {
        hats_print_line("  not before %s", hats_time_format(entry->not_before).text);
    }
    if (entry->not_after != INT64_MAX) {
        hats_print_line("  not after %s", hats_time_format(entry->not_after).text);
    }
    if (entry->limits_tenants && entry->tenant_count == 0) {
        hats_print_line("  for no tenant");
    }
    for (size_t i = 0; i < entry->tenant_count; i++) {
        hats_print_line("  for tenant %s", entry->tenants[i]);
    }
    if (entry->allow_unsealed) {
        hats_print_line("  unsealed bundles allowed");
    }
}

static void print_trail(const hats_trust_trail *trail) {
    hats_print_line("Trail %s, signed by %s, with origin %s", trail->name, trail->signer,
                    trail->origin);
    if (trail->since != INT64_MIN) {
        hats_print_line("  expected since %s", hats_time_format(trail->since).text);
    }
    if (trail->until != INT64_MAX) {
        hats_print_line("  retired at %s", hats_time_format(trail->until).text);
    }
    if (trail->max_gap >= 0) {
        hats_print_line("  gaps of at most %s", hats_duration_format(trail->max_gap).text);
    }
    for (size_t i = 0; i < trail->excuse_count; i++) {
        const hats_trust_excuse *excuse = &trail->excuses[i];
        hats_print_line("  excused from %s to %s: %s", hats_time_format(excuse->since).text,
                        hats_time_format(excuse->until).text, excuse->reason);
    }
}

/* As they are written in the file. */
static const char *witness_at(const hats_trust *trust, size_t place) {
    return hats_yaml_get(hats_yaml_get(trust->root, "anchors"), "witnesses")->children[place].text;
}

static void print_anchors(const hats_trust *trust) {
    const hats_trust_anchors *anchors = &trust->anchors;
    for (size_t i = 0; i < anchors->witness_count; i++) {
        hats_print_line("Witness %s", witness_at(trust, i));
    }
    if (anchors->witness_count > 0) {
        hats_print_line("  %zu of %zu must cosign", anchors->quorum, anchors->witness_count);
    }
    for (size_t i = 0; i < anchors->authority_count; i++) {
        hats_print_line("Authority %s, with certificates in %s", anchors->authorities[i].name,
                        anchors->authorities[i].certificates);
    }
    if (anchors->witness_count + anchors->authority_count > 0) {
        hats_print_line("A segment must be anchored within %s of its opening.",
                        hats_duration_format(anchors->max_delay).text);
    }
}

static void print_all(const hats_trust *trust) {
    for (size_t i = 0; i < trust->count; i++) {
        print_entry(hats_trust_entry_at(trust, i));
    }
    for (size_t i = 0; i < trust->trail_count; i++) {
        print_trail(&trust->trails[i]);
    }
    for (size_t i = 0; i < trust->eraser_count; i++) {
        hats_print_line("Eraser %s, with key %s", trust->erasers[i].name,
                        hats_hex32(trust->erasers[i].key_id).text);
    }
    print_anchors(trust);
}

/* ---- As JSON; each of these is NULL if memory runs out ---- */

static json_t *array_of(const void *owner, size_t count,
                        json_t *(*item_at)(const void *owner, size_t place)) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        if (json_array_append_new(array, item_at(owner, i)) != 0) {
            json_decref(array);
            return NULL;
        }
    }
    return array;
}

static json_t *time_or_null(int64_t time) {
    return time == INT64_MIN || time == INT64_MAX ? json_null()
                                                  : json_string(hats_time_format(time).text);
}

static json_t *tenant_as_json(const void *tenants, size_t place) {
    return json_string(((const char *const *)tenants)[place]);
}

static json_t *signer_as_json(const void *trust, size_t place) {
    const hats_trust_entry *entry = hats_trust_entry_at(trust, place);
    json_t *tenants = entry->limits_tenants
                          ? array_of(entry->tenants, entry->tenant_count, tenant_as_json)
                          : json_null();
    return json_pack("{s:s,s:s,s:o,s:o,s:o,s:o,s:b}", "name", entry->name, "key_id",
                     hats_hex32(entry->key_id).text, "not_before", time_or_null(entry->not_before),
                     "not_after", time_or_null(entry->not_after), "revoked_at",
                     time_or_null(entry->revoked_at), "tenants", tenants, "allow_unsealed",
                     entry->allow_unsealed);
}

static json_t *excuse_as_json(const void *excuses, size_t place) {
    const hats_trust_excuse *excuse = (const hats_trust_excuse *)excuses + place;
    return json_pack("{so so ss}", "since", time_or_null(excuse->since), "until",
                     time_or_null(excuse->until), "reason", excuse->reason);
}

static json_t *trail_as_json(const void *trails, size_t place) {
    const hats_trust_trail *trail = (const hats_trust_trail *)trails + place;
    return json_pack("{ss ss ss so so so so}", "name", trail->name, "signer", trail->signer,
                     "origin", trail->origin, "since", time_or_null(trail->since), "until",
                     time_or_null(trail->until), "max_gap_ms",
                     trail->max_gap >= 0 ? json_integer(trail->max_gap) : json_null(), "excused",
                     array_of(trail->excuses, trail->excuse_count, excuse_as_json));
}

static json_t *eraser_as_json(const void *erasers, size_t place) {
    const hats_trust_eraser_entry *eraser = (const hats_trust_eraser_entry *)erasers + place;
    return json_pack("{ss ss}", "name", eraser->name, "key_id", hats_hex32(eraser->key_id).text);
}

static json_t *witness_as_json(const void *trust, size_t place) {
    return json_string(witness_at(trust, place));
}

static json_t *authority_as_json(const void *authorities, size_t place) {
    const hats_trust_authority *authority = (const hats_trust_authority *)authorities + place;
    return json_pack("{ss ss}", "name", authority->name, "certificates", authority->certificates);
}

static json_t *all_as_json(const hats_trust *trust) {
    const hats_trust_anchors *listed = &trust->anchors;
    const int64_t max_delay =
        trust->root != NULL ? listed->max_delay : HATS_TRUST_DEFAULT_MAX_DELAY_MS;
    json_t *anchors = json_pack(
        "{so sI so sI}", "witnesses", array_of(trust, listed->witness_count, witness_as_json),
        "quorum", (json_int_t)listed->quorum, "authorities",
        array_of(listed->authorities, listed->authority_count, authority_as_json), "max_delay_ms",
        (json_int_t)max_delay);
    return json_pack("{so so so so}", "signers", array_of(trust, trust->count, signer_as_json),
                     "trails",
                     trust->has_trails ? array_of(trust->trails, trust->trail_count, trail_as_json)
                                       : json_null(),
                     "erasers", array_of(trust->erasers, trust->eraser_count, eraser_as_json),
                     "anchors", anchors);
}

bool trust_list(trust_file *file, hats_error *error) {
    if (!trust_load(file, error)) {
        return false;
    }
    if (file->text.trust.count == 0) {
        hats_note("%s trusts nobody", file->name);
    }
    if (!hats_flag_is(file->arguments, "format", "json")) {
        print_all(&file->text.trust);
        return true;
    }
    json_t *whole = all_as_json(&file->text.trust);
    const bool ok = whole != NULL ? hats_print_json(whole, error) : hats_out_of_memory(error);
    json_decref(whole);
    return ok;
}
