/* Rewinds a store an entry at a time, for the check `manifests` and for roots from outside. A
 * moment is a number of journal entries. Roots are hashed only at moments that something asks for.
 */
#include "audit.h"

#include "extensions/matrix/store/live_tree.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MANIFEST_NUMBER = 2,
    MANIFEST_ENTRIES,
    MANIFEST_JOURNAL_ROOT,
    MANIFEST_STATE_ROOTS,
    MANIFEST_OVERALL_ROOT
};

typedef struct manifest {
    const hats_cortex_pair *pair;
    hats_cortex_roots roots;
    struct manifest *next; /* of the same moment */
} manifest;

typedef struct {
    manifest *manifests;
    size_t opening; /* searches whose latest moment this is */
    size_t closing; /* and whose earliest */
    bool is_inexact;
} moment;

typedef struct {
    size_t earliest;
    size_t latest;
    bool has_attest;
    bool is_found;
} search;

typedef struct {
    hats_cortex_audit *audit;
    hats_live_tree trees[HATS_CORTEX_TREE_COUNT];
    size_t inexact[HATS_CORTEX_TREE_COUNT]; /* records that cannot be recovered for certain */
    moment *moments;
    hats_root_claim *claims;
    search *searches; /* one for each claim */
    size_t claim_count;
    size_t open_searches;
    size_t unsettled_manifests;
} rewinder;

static bool read_state_roots(const hats_cbor_span *map, hats_cortex_roots *roots) {
    hats_bytes rest = map->content;
    for (uint32_t tree = 0; tree < HATS_CORTEX_TREE_COUNT; tree++) {
        hats_cbor_span name, root;
        if (!hats_cbor_span_take(&rest, &name) || !hats_cbor_span_take(&rest, &root) ||
            !hats_bytes_is(name.content, hats_cortex_tree_name(tree)) ||
            root.content.size != HATS_HASH_SIZE) {
            return false;
        }
        memcpy(roots->state[tree], root.content.data, HATS_HASH_SIZE);
    }
    return rest.size == 0;
}

static void read_manifest(rewinder *r, manifest *m, size_t place) {
    hats_cortex_audit *audit = r->audit;
    hats_cbor_span_map record;
    if (!hats_cortex_decode(m->pair, &record) ||
        !read_state_roots(&record.at[MANIFEST_STATE_ROOTS], &m->roots)) {
        hats_cortex_audit_fail(audit, HATS_CHECK_MANIFESTS, m->pair, "cannot be decoded");
        return;
    }
    if (hats_load_be(m->pair->name.data, 8) != place ||
        record.at[MANIFEST_NUMBER].number != place) {
        hats_cortex_audit_fail(audit, HATS_CHECK_MANIFESTS, m->pair, "should be number %zu", place);
    }
    memcpy(m->roots.journal, record.at[MANIFEST_JOURNAL_ROOT].content.data, HATS_HASH_SIZE);
    hats_cortex_join_roots(&m->roots);
    hats_cortex_audit_fail_hash(audit, HATS_CHECK_MANIFESTS, m->pair, m->roots.overall,
                                record.at[MANIFEST_OVERALL_ROOT].content.data,
                                "has an OverallRoot that does not follow from its other roots");
    const uint64_t entries = record.at[MANIFEST_ENTRIES].number;
    if (entries > audit->entry_count) {
        hats_cortex_audit_fail(audit, HATS_CHECK_MANIFESTS, m->pair,
                               "covers %" PRIu64 " entries, and the journal has %zu", entries,
                               audit->entry_count);
        return;
    }
    uint8_t root[HATS_HASH_SIZE];
    hats_cortex_journal_root(&audit->trees, entries, root);
    hats_cortex_audit_fail_hash(
        audit, HATS_CHECK_MANIFESTS, m->pair, m->roots.journal, root,
        "has a journal root that is not that of the entries which it covers");
    m->next = r->moments[entries].manifests;
    r->moments[entries].manifests = m;
}

static void read_manifests(rewinder *r) {
    hats_cortex_audit *audit = r->audit;
    const hats_cortex_table *table = &audit->store.tables[HATS_CORTEX_MANIFEST];
    manifest *manifests = hats_cortex_audit_array(audit, table->count, sizeof *manifests);
    for (size_t i = 0; manifests != NULL && i < table->count; i++) {
        manifests[i].pair = &table->pairs[i];
        read_manifest(r, &manifests[i], i);
    }
    uint64_t stated;
    if (!hats_cortex_counter(&audit->store, "meta/snapshot_seq", &stated) ||
        stated != table->count) {
        hats_cortex_audit_fail(audit, HATS_CHECK_MANIFESTS, NULL,
                               "has %zu manifests, but meta/snapshot_seq says %" PRIu64,
                               table->count, stated);
    }
}

typedef struct {
    hats_bytes intent_id;
    size_t place;
} attest;

static int by_intent_then_place(const void *left, const void *right) {
    const attest *a = left;
    const attest *b = right;
    const int order = hats_bytes_compare(a->intent_id, b->intent_id);
    return order != 0 ? order : (a->place > b->place) - (a->place < b->place);
}

static size_t count_before(const attest *attests, size_t count, attest sought) {
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        if (by_intent_then_place(&attests[middle], &sought) < 0) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

/* A run's final root stands just before its attest entry, and the root that it was compiled
 * against somewhere before that. */
static void plan_searches(rewinder *r) {
    hats_cortex_audit *audit = r->audit;
    attest *attests = hats_cortex_audit_array(audit, audit->entry_count, sizeof *attests);
    if (attests == NULL) {
        return;
    }
    size_t count = 0;
    for (size_t i = 0; i < audit->entry_count; i++) {
        if (audit->entries[i].kind == HATS_ENTRY_ATTEST) {
            attests[count++] = (attest){hats_entry_payload(&audit->entries[i]).at[1].content, i};
        }
    }
    qsort(attests, count, sizeof *attests, by_intent_then_place);
    for (size_t i = 0; i < r->claim_count; i++) {
        const hats_root_claim *claim = &r->claims[i];
        const size_t first = count_before(attests, count, (attest){claim->intent_id, 0});
        const size_t end = count_before(attests, count, (attest){claim->intent_id, SIZE_MAX});
        search *s = &r->searches[i];
        s->has_attest = claim->kind != HATS_CLAIM_RECORDED && first < end;
        s->earliest = s->has_attest && claim->kind == HATS_CLAIM_FINAL ? attests[first].place : 0;
        s->latest = s->has_attest ? attests[end - 1].place : audit->entry_count;
        r->moments[s->latest].opening++;
        r->moments[s->earliest].closing++;
    }
}

static void undo(rewinder *r, const hats_cortex_entry *entry) {
    hats_cortex_subject *subject = entry->subject;
    if (subject == NULL || subject->record == NULL || entry->class == HATS_CORTEX_CHECKPOINT) {
        return;
    }
    const uint32_t tree =
        entry->class == HATS_CORTEX_HEAD ? HATS_CORTEX_MEMORIES : HATS_CORTEX_EDGES;
    const bool exists = entry->before.written != NULL;
    const bool is_inexact =
        exists && (subject->is_inexact || subject->is_raced ||
                   entry->kind == HATS_ENTRY_UPDATE_HEAD || entry->kind == HATS_ENTRY_ADD_EDGE);
    r->inexact[tree] = r->inexact[tree] + is_inexact - subject->is_inexact;
    subject->is_inexact = is_inexact;
    const hats_smt_leaf leaf = hats_cortex_leaf(
        tree, entry->name, hats_cortex_audit_rewound(r->audit, subject, entry->before));
    hats_live_tree_set(&r->trees[tree], &leaf, exists);
}

static void compare_manifest(rewinder *r, const manifest *m, const hats_cortex_roots *roots) {
    bool is_unsettled = false;
    for (uint32_t tree = 0; tree < HATS_CORTEX_TREE_COUNT; tree++) {
        if (r->inexact[tree] > 0) {
            is_unsettled |= memcmp(m->roots.state[tree], roots->state[tree], HATS_HASH_SIZE) != 0;
            continue;
        }
        hats_cortex_audit_fail_hash(
            r->audit, HATS_CHECK_MANIFESTS, m->pair, m->roots.state[tree], roots->state[tree],
            hats_phrase("has a root of the %s that the rewound records do not give",
                        hats_cortex_tree_name(tree))
                .text);
    }
    r->unsettled_manifests += is_unsettled;
}

static int against_claim(const void *root, const void *claim) {
    return memcmp(root, ((const hats_root_claim *)claim)->root, HATS_HASH_SIZE);
}

static void find_claims(rewinder *r, const uint8_t *root, size_t now) {
    const hats_root_claim *found = r->claim_count > 0 ? bsearch(root, r->claims, r->claim_count,
                                                                sizeof *r->claims, against_claim)
                                                      : NULL;
    size_t i = found != NULL ? (size_t)(found - r->claims) : r->claim_count;
    while (found != NULL && i > 0 && against_claim(root, &r->claims[i - 1]) == 0) {
        i--;
    }
    for (; i < r->claim_count && against_claim(root, &r->claims[i]) == 0; i++) {
        search *s = &r->searches[i];
        if (now < s->earliest || now > s->latest) {
            continue;
        }
        s->is_found = true;
        r->open_searches--;
        r->moments[s->earliest].closing--;
        int64_t *covered = r->claims[i].kind == HATS_CLAIM_RECORDED ? &r->audit->entries_recorded
                           : r->claims[i].is_signed                 ? &r->audit->entries_signed
                                                                    : NULL;
        if (covered != NULL && *covered < (int64_t)now) {
            *covered = (int64_t)now;
        }
    }
}

static void visit(rewinder *r, size_t now) {
    moment *m = &r->moments[now];
    m->is_inexact = r->inexact[HATS_CORTEX_EDGES] + r->inexact[HATS_CORTEX_MEMORIES] > 0;
    r->open_searches += m->opening;
    if (m->manifests != NULL || r->open_searches > 0) {
        hats_cortex_roots roots;
        hats_cortex_journal_root(&r->audit->trees, now, roots.journal);
        for (uint32_t tree = 0; tree < HATS_CORTEX_TREE_COUNT; tree++) {
            memcpy(roots.state[tree], hats_live_tree_root(&r->trees[tree]), HATS_HASH_SIZE);
        }
        hats_cortex_join_roots(&roots);
        for (const manifest *each = m->manifests; each != NULL; each = each->next) {
            compare_manifest(r, each, &roots);
        }
        find_claims(r, roots.overall, now);
    }
    r->open_searches -= m->closing;
}

static void settle_claims(const rewinder *r) {
    hats_cortex_audit *audit = r->audit;
    size_t *inexact_before = hats_cortex_audit_array(audit, audit->entry_count + 1, sizeof(size_t));
    if (inexact_before == NULL) {
        return;
    }
    for (size_t now = 0; now <= audit->entry_count; now++) {
        inexact_before[now + 1] = inexact_before[now] + r->moments[now].is_inexact;
    }
    const int64_t vouched = audit->entries_signed > audit->entries_recorded
                                ? audit->entries_signed
                                : audit->entries_recorded;
    for (size_t i = 0; i < r->claim_count; i++) {
        const search *s = &r->searches[i];
        hats_root_claim *claim = &r->claims[i];
        const bool is_exact = inexact_before[s->latest + 1] == inexact_before[s->earliest];
        /* A run that failed has no attest entry, and its first root may yet be from this store. */
        const bool is_foreign = !s->has_attest && (is_exact || claim->kind != HATS_CLAIM_COMPILED);
        const uint32_t outcome = s->is_found                     ? HATS_CLAIM_FOUND
                                 : is_foreign                    ? HATS_CLAIM_FOREIGN
                                 : is_exact                      ? HATS_CLAIM_REFUTED
                                 : vouched >= (int64_t)s->latest ? HATS_CLAIM_OVERTAKEN
                                                                 : HATS_CLAIM_UNSETTLED;
        claim->outcome = outcome > claim->outcome ? outcome : claim->outcome;
    }
}

void hats_cortex_audit_past(hats_cortex_audit *audit, hats_root_claim *claims, size_t count) {
    rewinder r = {.audit = audit,
                  .moments =
                      hats_cortex_audit_array(audit, audit->entry_count + 1, sizeof *r.moments),
                  .claims = claims,
                  .searches = hats_cortex_audit_array(audit, count, sizeof *r.searches),
                  .claim_count = count};
    if (r.moments == NULL || r.searches == NULL) {
        return;
    }
    read_manifests(&r);
    if (count == 0 && audit->store.tables[HATS_CORTEX_MANIFEST].count == 0) {
        return;
    }
    plan_searches(&r);
    for (uint32_t tree = 0; tree < HATS_CORTEX_TREE_COUNT; tree++) {
        audit->is_out_of_memory |=
            !hats_live_tree_start(&r.trees[tree], &audit->trees, tree, &audit->store.arena);
    }
    if (audit->is_out_of_memory) {
        return;
    }
    visit(&r, audit->entry_count);
    for (size_t now = audit->entry_count; now-- > 0;) {
        undo(&r, &audit->entries[now]);
        visit(&r, now);
    }
    settle_claims(&r);
    if (r.unsettled_manifests > 0) {
        (void)hats_add_not_checked(
            audit->stage,
            hats_phrase("The state roots in %zu of the manifests: a later update_head or "
                        "add_edge overwrote what rewinding to them needs.",
                        r.unsettled_manifests)
                .text);
    }
}
