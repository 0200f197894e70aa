/* Checks 2, 4, 5 and 7 of a replay bundle: the order, chains and ids of its timeline. */
#include "checks.h"

#include "canon/time.h"

#include <inttypes.h>

static hats_rc check_timestamps(const h33_bundle *bundle, h33_check *check) {
    for (size_t i = 1; i < bundle->entry_count; i++) {
        const h33_entry *entry = &bundle->entries[i];
        const hats_value *before = &bundle->entries[i - 1].timestamp;
        if (hats_bytes_compare(hats_value_bytes(&entry->timestamp), hats_value_bytes(before)) < 0) {
            return hats_h33_fail_entry(check, entry, "timestamp", &entry->timestamp,
                                       hats_phrase("%s or later", hats_h33_show(before).text).text,
                                       "The entry's timestamp sorts before the previous entry's.");
        }
    }
    return HATS_OK;
}

static hats_rc check_sequences(const h33_bundle *bundle, h33_check *check) {
    h33_index sessions;
    if (!hats_h33_index_new(bundle->scratch, bundle->entry_count, &sessions)) {
        return hats_stage_out_of_memory(check->stage);
    }
    for (size_t i = 0; i < bundle->entry_count; i++) {
        const h33_entry *entry = &bundle->entries[i];
        if (hats_h33_is_action(entry) && hats_is_present(&entry->session) &&
            hats_is_present(&entry->sequence)) {
            hats_h33_index_add(
                &sessions, (h33_key){.group = hats_value_bytes(&entry->session), .position = i});
        }
    }
    hats_h33_index_sort(&sessions);
    for (size_t i = 0; i < sessions.count; i++) {
        const h33_key *previous = hats_h33_index_previous(&sessions, i);
        if (previous == NULL) {
            continue;
        }
        const h33_entry *entry = &bundle->entries[sessions.keys[i].position];
        const int64_t before = bundle->entries[previous->position].sequence.as.integer;
        if (entry->sequence.as.integer <= before) {
            return hats_h33_fail_entry(
                check, entry, "sequence_in_session", &entry->sequence,
                hats_phrase("more than %" PRId64, before).text,
                "The action's number does not exceed the previous one of its session.");
        }
    }
    return HATS_OK;
}

hats_rc hats_h33_check_ordering(const h33_bundle *bundle, h33_check *check) {
    check->examined = bundle->entry_count;
    HATS_TRY(check_timestamps(bundle, check));
    return check->has_failed ? HATS_OK : check_sequences(bundle, check);
}

static bool is_link(const hats_value *text, const uint8_t link[HATS_HASH_SIZE]) {
    uint8_t stated[HATS_HASH_SIZE];
    return hats_h33_loose_hex(text, stated, sizeof stated) &&
           memcmp(stated, link, sizeof stated) == 0;
}

static hats_rc check_action(h33_check *check, const h33_entry *action, bool is_first,
                            uint8_t link[HATS_HASH_SIZE]) {
    uint8_t receipt[H33_LINKED_RECEIPT_SIZE];
    if (!hats_h33_loose_hex(&action->receipt, receipt, sizeof receipt)) {
        return hats_h33_fail_entry(check, action, "receipt_hex", &action->receipt, "148 hex digits",
                                   "The action's receipt is not 74 bytes of hex.");
    }
    if (is_first && hats_is_present(&action->prior)) {
        return hats_h33_fail_entry(
            check, action, "prior_action_hash_hex", &action->prior, "unset",
            "The first action of a session follows one that the bundle lacks.");
    }
    if (!is_first && !is_link(&action->prior, link)) {
        return hats_h33_fail_entry(check, action, "prior_action_hash_hex", &action->prior,
                                   hats_hex32(link).text,
                                   "The action does not follow the previous one of its session.");
    }
    hats_h33_link(is_first, receipt, link);
    if (!is_link(&action->commitment, link)) {
        return hats_h33_fail_entry(
            check, action, "commitment_hex", &action->commitment, hats_hex32(link).text,
            "The action's commitment is not the hash of its chain of receipts.");
    }
    return HATS_OK;
}

hats_rc hats_h33_check_commitments(const h33_bundle *bundle, h33_check *check) {
    h33_index chains;
    if (!hats_h33_index_new(bundle->scratch, bundle->entry_count, &chains)) {
        return hats_stage_out_of_memory(check->stage);
    }
    check->examined = 0;
    for (size_t i = 0; i < bundle->entry_count; i++) {
        const h33_entry *entry = &bundle->entries[i];
        check->examined += hats_h33_is_action(entry);
        if (hats_h33_is_action(entry) && hats_is_present(&entry->session)) {
            const int64_t number =
                hats_is_present(&entry->sequence) ? entry->sequence.as.integer : 0;
            hats_h33_index_add(&chains, (h33_key){.group = hats_value_bytes(&entry->session),
                                                  .number = number,
                                                  .position = i});
        }
    }
    if (chains.count < check->examined) {
        HATS_TRY(hats_add_not_checked(
            check->stage,
            hats_phrase("The receipts of actions without a session, which are in no chain: "
                        "%" PRIu64 " of %" PRIu64 " actions.",
                        check->examined - chains.count, check->examined)
                .text));
    }
    hats_h33_index_sort(&chains);
    uint8_t link[HATS_HASH_SIZE] = {0};
    for (size_t i = 0; i < chains.count && !check->has_failed; i++) {
        HATS_TRY(check_action(check, &bundle->entries[chains.keys[i].position],
                              hats_h33_index_previous(&chains, i) == NULL, link));
    }
    return HATS_OK;
}

/* `ids` holds each entry under its id and kind. */
static hats_rc check_refs(h33_check *check, h33_item frame, const char *kind,
                          const h33_index *ids) {
    const hats_value *refs =
        hats_get(frame.members, strcmp(kind, "action") == 0 ? "action_ids" : "proof_ids");
    for (size_t i = 0; i < refs->size && !check->has_failed; i++) {
        const hats_value *ref = &refs->as.items[i];
        if (hats_h33_index_group(ids, hats_value_bytes(ref), hats_bytes_of(kind)).count == 0) {
            return hats_h33_fail(
                check,
                (hats_finding){
                    .field = hats_phrase("frames[%zu].%s_ids[%zu]", frame.position, kind, i).text,
                    .actual = hats_h33_show(ref).text,
                    .message =
                        hats_phrase("The timeline has no %s with the id that a frame names.", kind)
                            .text,
                    .line = ref->line});
        }
    }
    return HATS_OK;
}

hats_rc hats_h33_check_frame_refs(const h33_bundle *bundle, h33_check *check) {
    h33_index ids;
    if (!hats_h33_index_new(bundle->scratch, bundle->entry_count, &ids)) {
        return hats_stage_out_of_memory(check->stage);
    }
    for (size_t i = 0; i < bundle->entry_count; i++) {
        hats_h33_index_add(&ids, (h33_key){.group = hats_value_bytes(&bundle->entries[i].id),
                                           .subgroup = hats_value_bytes(&bundle->entries[i].kind),
                                           .position = i});
    }
    hats_h33_index_sort(&ids);
    check->examined = hats_h33_count(bundle, "frames");
    for (size_t i = 0; i < check->examined; i++) {
        HATS_TRY(check_refs(check, hats_h33_item(bundle, "frames", i), "action", &ids));
        HATS_TRY(check_refs(check, hats_h33_item(bundle, "frames", i), "proof", &ids));
    }
    return HATS_OK;
}

/* Groups the items of a top-level array by one of their members. */
static bool index_items(const h33_bundle *bundle, const char *list, const char *member,
                        h33_index *index) {
    const hats_value *items = hats_get(bundle->document, list);
    if (!hats_h33_index_new(bundle->scratch, items->size, index)) {
        return false;
    }
    for (size_t i = 0; i < items->size; i++) {
        hats_h33_index_add(
            index, (h33_key){.group = hats_h33_bytes(&items->as.items[i], member), .position = i});
    }
    hats_h33_index_sort(index);
    return true;
}

/* The position of the first item whose key an earlier one has, or SIZE_MAX. */
static size_t first_repeat(const h33_index *index) {
    size_t first = SIZE_MAX;
    for (size_t i = 0; i < index->count; i++) {
        if (hats_h33_index_previous(index, i) != NULL && index->keys[i].position < first) {
            first = index->keys[i].position;
        }
    }
    return first;
}

static hats_rc check_entry_ids(const h33_bundle *bundle, h33_check *check) {
    h33_index ids;
    if (!hats_h33_index_new(bundle->scratch, bundle->entry_count, &ids)) {
        return hats_stage_out_of_memory(check->stage);
    }
    for (size_t i = 0; i < bundle->entry_count; i++) {
        hats_h33_index_add(
            &ids, (h33_key){.group = hats_value_bytes(&bundle->entries[i].id), .position = i});
    }
    hats_h33_index_sort(&ids);
    const size_t repeat = first_repeat(&ids);
    if (repeat == SIZE_MAX) {
        return HATS_OK;
    }
    const h33_entry *entry = &bundle->entries[repeat];
    return hats_h33_fail_entry(check, entry, "event_id", &entry->id, NULL,
                               "An earlier entry has the same id.");
}

static hats_rc check_item_ids(const h33_bundle *bundle, h33_check *check, const char *list,
                              const char *member) {
    h33_index ids;
    if (!index_items(bundle, list, member, &ids)) {
        return hats_stage_out_of_memory(check->stage);
    }
    const size_t repeat = first_repeat(&ids);
    if (check->has_failed || repeat == SIZE_MAX) {
        return HATS_OK;
    }
    return hats_h33_fail_item(check, hats_h33_item(bundle, list, repeat), member, NULL,
                              hats_phrase("Two of the %s have the same id.", list).text);
}

static hats_rc check_agents(const h33_bundle *bundle, h33_check *check) {
    h33_index agents;
    if (!index_items(bundle, "agents", "agent_id_hex", &agents)) {
        return hats_stage_out_of_memory(check->stage);
    }
    for (size_t i = 0; i < bundle->entry_count && !check->has_failed; i++) {
        const h33_entry *entry = &bundle->entries[i];
        if (hats_h33_is_action(entry) && hats_is_present(&entry->agent) &&
            !hats_h33_index_has(&agents, hats_value_bytes(&entry->agent))) {
            return hats_h33_fail_entry(check, entry, "agent_id_hex", &entry->agent, NULL,
                                       "The action's agent is not among the bundle's agents.");
        }
    }
    return HATS_OK;
}

hats_rc hats_h33_check_orphans(const h33_bundle *bundle, h33_check *check) {
    check->examined = bundle->entry_count + hats_h33_count(bundle, "frames") +
                      hats_h33_count(bundle, "substrate_bindings");
    HATS_TRY(check_entry_ids(bundle, check));
    HATS_TRY(check_item_ids(bundle, check, "frames", "frame_id"));
    HATS_TRY(check_item_ids(bundle, check, "substrate_bindings", "binding_id"));
    return check_agents(bundle, check);
}

static void add_time(h33_index *times, hats_bytes text) {
    h33_key key = {.text = text};
    if (hats_time_parse(text, HATS_TIME_ANY_ISO | HATS_TIME_CUT_FRACTION, 0, &key.number) == NULL) {
        hats_h33_index_add(times, key);
    }
}

hats_rc hats_h33_warn_of_times(hats_stage *stage, const h33_bundle *bundle) {
    const hats_value *events = hats_get(bundle->document, "governance_events");
    h33_index times;
    if (!hats_h33_index_new(bundle->scratch, bundle->entry_count + events->size, &times)) {
        return hats_stage_out_of_memory(stage);
    }
    for (size_t i = 0; i < bundle->entry_count; i++) {
        add_time(&times, hats_value_bytes(&bundle->entries[i].timestamp));
    }
    for (size_t i = 0; i < events->size; i++) {
        add_time(&times, hats_h33_bytes(&events->as.items[i], "effective_at"));
    }
    hats_h33_index_sort(&times);
    for (size_t i = 1; i < times.count; i++) {
        if (times.keys[i].number < times.keys[i - 1].number) {
            return hats_report(
                stage, (hats_finding){
                           .severity = HATS_WARNING,
                           .code = "H33_TIME_ORDER_MISLEADS",
                           .message = hats_phrase("H33's checks order times as text, which puts %s "
                                                  "before the earlier %s; "
                                                  "the checks of order and authority may be wrong.",
                                                  hats_excerpt(times.keys[i - 1].text).text,
                                                  hats_excerpt(times.keys[i].text).text)
                                          .text});
        }
    }
    return HATS_OK;
}
