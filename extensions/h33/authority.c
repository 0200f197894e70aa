/* Check 11 of a replay bundle: the governance events form chains, and each action that needs an
 * authority had it at its time. */
#include "checks.h"

#define EVENTS "governance_events"
#define TIPS "governance_chain_tips"
#define ACTOR "subject_actor_id_hex"
#define HUMAN "subject_human_id"

static const char *state_after(const hats_value *event) {
    const hats_value *kind = hats_get(event, "event_kind");
    if (hats_is_text(kind, "authority_delegation")) {
        return "delegated";
    }
    return hats_is_text(kind, "authority_revocation") ? "revoked" : "?";
}

static hats_rc check_event(h33_check *check, h33_item event) {
    if (hats_is_present(hats_get(event.members, ACTOR)) ==
        hats_is_present(hats_get(event.members, HUMAN))) {
        return hats_h33_fail_item(check, event, HUMAN, NULL,
                                  "A governance event must name either an agent or a human.");
    }
    const hats_value *state = hats_get(event.members, "authority_state_after");
    if (hats_is_present(state) && !hats_is_text(state, state_after(event.members))) {
        return hats_h33_fail_item(check, event, "authority_state_after", state_after(event.members),
                                  "The event's stated effect is not that of its kind.");
    }
    return HATS_OK;
}

/* The chain of an event or a tip. As in the reference, a human's printed id and an agent's id of
 * the same spelling are one subject. False if memory runs out. */
static bool chain_key(hats_arena *scratch, h33_item item, h33_key *key) {
    *key = (h33_key){.group = hats_h33_bytes(item.members, ACTOR),
                     .subgroup = hats_h33_bytes(item.members, "authority_scope"),
                     .text = hats_h33_bytes(item.members, "effective_at"),
                     .position = item.position};
    const hats_value *human = hats_get(item.members, HUMAN);
    if (!hats_is_present(hats_get(item.members, ACTOR)) && hats_is_present(human)) {
        const char *printed = hats_arena_text(scratch, hats_h33_show(human).text);
        if (printed == NULL) {
            return false;
        }
        key->group = hats_bytes_of(printed);
    }
    return true;
}

/* Sorts the events, or only those about agents, by subject, scope and time. */
static bool index_events(const h33_bundle *bundle, bool only_agents, h33_index *index) {
    const size_t count = hats_h33_count(bundle, EVENTS);
    if (!hats_h33_index_new(bundle->scratch, count, index)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const h33_item event = hats_h33_item(bundle, EVENTS, i);
        h33_key key;
        if (!chain_key(bundle->scratch, event, &key)) {
            return false;
        }
        if (!only_agents || hats_is_present(hats_get(event.members, ACTOR))) {
            hats_h33_index_add(index, key);
        }
    }
    hats_h33_index_sort(index);
    return true;
}

static hats_rc check_link(h33_check *check, h33_item event, bool is_first,
                          uint8_t link[HATS_HASH_SIZE]) {
    const hats_value *prior = hats_get(event.members, "prior_event_hash_hex");
    if (is_first && hats_is_present(prior)) {
        return hats_h33_fail_item(
            check, event, "prior_event_hash_hex", "unset",
            "The first event of a governance chain follows one that the bundle lacks.");
    }
    if (!is_first && !hats_is_text(prior, hats_hex32(link).text)) {
        return hats_h33_fail_item(
            check, event, "prior_event_hash_hex", hats_hex32(link).text,
            "The event does not follow the previous one of its governance chain.");
    }
    uint8_t receipt[H33_LINKED_RECEIPT_SIZE];
    if (!hats_hex_decode(hats_h33_bytes(event.members, "receipt_hex"), receipt, sizeof receipt)) {
        return hats_h33_fail_item(check, event, "receipt_hex", "148 hex digits",
                                  "The event's receipt is not 74 bytes of hex without a prefix.");
    }
    hats_h33_link(is_first, receipt, link);
    if (!hats_is_text(hats_get(event.members, "this_event_hash_hex"), hats_hex32(link).text)) {
        return hats_h33_fail_item(check, event, "this_event_hash_hex", hats_hex32(link).text,
                                  "The event's hash is not that of its chain of receipts.");
    }
    return HATS_OK;
}

static hats_rc check_tip(const h33_bundle *bundle, h33_check *check, const h33_index *chains,
                         h33_item tip) {
    h33_key key;
    if (!chain_key(bundle->scratch, tip, &key)) {
        return hats_stage_out_of_memory(check->stage);
    }
    const h33_index chain = hats_h33_index_group(chains, key.group, key.subgroup);
    if (chain.count == 0) {
        return hats_h33_fail_item(
            check, tip, "authority_scope", NULL,
            "The bundle has no governance event for this tip's subject and scope.");
    }
    const h33_item last = hats_h33_item(bundle, EVENTS, chain.keys[chain.count - 1].position);
    const hats_value *hash = hats_get(last.members, "this_event_hash_hex");
    if (!hats_h33_same(hash, hats_get(tip.members, "terminal_event_hash_hex"))) {
        return hats_h33_fail_item(check, tip, "terminal_event_hash_hex", hats_h33_show(hash).text,
                                  "The governance chain does not end at its tip.");
    }
    if ((uint64_t)hats_get(tip.members, "event_count")->as.integer != chain.count) {
        return hats_h33_fail_item(
            check, tip, "event_count", hats_phrase("%zu", chain.count).text,
            "The governance chain does not have the length that its tip states.");
    }
    return HATS_OK;
}

static hats_rc check_governance(const h33_bundle *bundle, h33_check *check) {
    for (size_t i = 0; i < hats_h33_count(bundle, EVENTS) && !check->has_failed; i++) {
        HATS_TRY(check_event(check, hats_h33_item(bundle, EVENTS, i)));
    }
    h33_index chains;
    if (!index_events(bundle, false, &chains)) {
        return hats_stage_out_of_memory(check->stage);
    }
    uint8_t link[HATS_HASH_SIZE] = {0};
    for (size_t i = 0; i < chains.count && !check->has_failed; i++) {
        HATS_TRY(check_link(check, hats_h33_item(bundle, EVENTS, chains.keys[i].position),
                            hats_h33_index_previous(&chains, i) == NULL, link));
    }
    for (size_t i = 0; i < hats_h33_count(bundle, TIPS) && !check->has_failed; i++) {
        HATS_TRY(check_tip(bundle, check, &chains, hats_h33_item(bundle, TIPS, i)));
    }
    return HATS_OK;
}

static bool is_scoped(const h33_entry *entry) {
    return hats_h33_is_action(entry) && hats_is_present(&entry->scope);
}

static hats_rc fail_action(h33_check *check, const h33_entry *action, const char *message) {
    return hats_h33_fail_entry(check, action, "requires_authority_scope", &action->scope, NULL,
                               message);
}

static hats_rc check_action(const h33_bundle *bundle, h33_check *check, const h33_index *events,
                            const h33_entry *action) {
    if (!hats_is_present(&action->agent)) {
        return fail_action(check, action, "The action needs an authority, but names no agent.");
    }
    const h33_key *latest =
        hats_h33_index_latest(events, (h33_key){.group = hats_value_bytes(&action->agent),
                                                .subgroup = hats_value_bytes(&action->scope),
                                                .text = hats_value_bytes(&action->timestamp),
                                                .position = SIZE_MAX});
    if (latest == NULL) {
        check->failure_mode = "temporal_violation";
        return fail_action(check, action,
                           "The agent had not been given this authority when it acted.");
    }
    const hats_value *kind =
        hats_get(hats_h33_item(bundle, EVENTS, latest->position).members, "event_kind");
    if (hats_is_text(kind, "authority_delegation")) {
        return HATS_OK;
    }
    if (hats_is_text(kind, "authority_revocation")) {
        check->failure_mode = "temporal_violation";
        return fail_action(
            check, action,
            hats_phrase("The agent acted at %s, but its authority was revoked at %s.",
                        hats_h33_show(&action->timestamp).text, hats_excerpt(latest->text).text)
                .text);
    }
    return fail_action(
        check, action,
        hats_phrase("The agent's authority rests on an event of the unknown kind \"%s\".",
                    hats_h33_show(kind).text)
            .text);
}

static hats_rc check_actions(const h33_bundle *bundle, h33_check *check) {
    size_t scoped = 0;
    for (size_t i = 0; i < bundle->entry_count; i++) {
        scoped += is_scoped(&bundle->entries[i]);
    }
    if (scoped == 0) {
        return HATS_OK;
    }
    check->examined = scoped;
    if (hats_h33_count(bundle, EVENTS) == 0 && !bundle->is_strict) {
        return hats_add_not_checked(check->stage,
                                    "The authority of the actions that need one: the bundle has no "
                                    "governance event, which --strict makes a failure.");
    }
    if (hats_h33_count(bundle, EVENTS) == 0) {
        return hats_h33_fail(
            check,
            (hats_finding){
                .field = EVENTS,
                .message =
                    "Some actions need an authority, but the bundle has no governance event."});
    }
    h33_index events;
    if (!index_events(bundle, true, &events)) {
        return hats_stage_out_of_memory(check->stage);
    }
    for (size_t i = 0; i < bundle->entry_count && !check->has_failed; i++) {
        if (is_scoped(&bundle->entries[i])) {
            HATS_TRY(check_action(bundle, check, &events, &bundle->entries[i]));
        }
    }
    return HATS_OK;
}

hats_rc hats_h33_check_authority(const h33_bundle *bundle, h33_check *check) {
    check->examined = hats_h33_count(bundle, EVENTS);
    HATS_TRY(check_governance(bundle, check));
    HATS_TRY(check->has_failed ? HATS_OK : check_actions(bundle, check));
    if (check->has_failed && check->failure_mode == NULL) {
        check->failure_mode = "chain_integrity_violation";
    }
    return HATS_OK;
}
