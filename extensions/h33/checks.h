/* What the files of the stage h33-checks share. */
#ifndef HATS_H33_CHECKS_H
#define HATS_H33_CHECKS_H

#include "base/hex.h"
#include "document.h"
#include "index.h"

enum {
    H33_LINKED_RECEIPT_SIZE = 74
};

/* A timeline entry, kept past its batch. */
typedef struct {
    hats_record record;
    hats_value kind;
    hats_value id;
    hats_value session;
    hats_value sequence;
    hats_value commitment;
    hats_value receipt;
    hats_value timestamp;
    hats_value agent;
    hats_value prior;
    hats_value scope;
} h33_entry;

typedef struct {
    const hats_value *document;
    const h33_entry *entries;
    size_t entry_count;
    bool is_strict;
    hats_arena *scratch; /* emptied after each check */
} h33_bundle;

static inline bool hats_h33_is_action(const h33_entry *entry) {
    return hats_is_text(&entry->kind, "action");
}

static inline bool hats_h33_same(const hats_value *a, const hats_value *b) {
    return a->type == b->type && hats_bytes_equal(hats_value_bytes(a), hats_value_bytes(b));
}

/* Hex after any number of 0x. False for an unset value. */
HATS_MUST_USE bool hats_h33_loose_hex(const hats_value *text, uint8_t *out, size_t size);

/* Replaces `link` with the next one of a chain; it is not read for the first. */
void hats_h33_link(bool is_first, const uint8_t receipt[H33_LINKED_RECEIPT_SIZE],
                   uint8_t link[HATS_HASH_SIZE]);

/* Fails a check at a field of an entry. `expected` may be NULL. */
HATS_MUST_USE hats_rc hats_h33_fail_entry(h33_check *check, const h33_entry *entry,
                                          const char *field, const hats_value *actual,
                                          const char *expected, const char *message);

/* An object in one of the top-level arrays. */
typedef struct {
    const char *list;
    size_t position;
    const hats_value *members;
} h33_item;

static inline h33_item hats_h33_item(const h33_bundle *bundle, const char *list, size_t position) {
    return (h33_item){list, position, &hats_get(bundle->document, list)->as.items[position]};
}

static inline size_t hats_h33_count(const h33_bundle *bundle, const char *list) {
    return hats_get(bundle->document, list)->size;
}

/* Fails a check at a member of an item. `expected` may be NULL. */
HATS_MUST_USE hats_rc hats_h33_fail_item(h33_check *check, h33_item item, const char *member,
                                         const char *expected, const char *message);

/* Each check of a bundle sets `examined`, and stops at its first failure. */
typedef hats_rc h33_bundle_check(const h33_bundle *bundle, h33_check *check);

h33_bundle_check hats_h33_check_ordering, hats_h33_check_commitments; /* timeline.c */
h33_bundle_check hats_h33_check_frame_refs, hats_h33_check_orphans;   /* timeline.c */
h33_bundle_check hats_h33_check_blobs;                                /* blobs.c */
h33_bundle_check hats_h33_check_scope, hats_h33_check_bindings;       /* bindings.c */
h33_bundle_check hats_h33_check_authority;                            /* authority.c */

/* Warns if the order of the bundle's times as text is not their order in time. */
HATS_MUST_USE hats_rc hats_h33_warn_of_times(hats_stage *stage, const h33_bundle *bundle);

HATS_MUST_USE hats_rc hats_h33_check_bundle(const h33_bundle *bundle,
                                            h33_check checks[H33_MAX_CHECKS]);

/* Also adds the fact `substrate`, if there is a valid one. */
HATS_MUST_USE hats_rc hats_h33_check_receipt(const hats_value *receipt,
                                             h33_check checks[H33_MAX_CHECKS]);

#endif
