#include "revocation.h"

#include "base/buffer.h"
#include "base/hex.h"
#include "canon/time.h"
#include "plugins/support/late_record.h"

#include <stdlib.h>

/* ---- Findings ---- */

static hats_rc report_use(hats_stage *stage, const hats_record *record,
                          const hats_trust_entry *entry, bool is_failure, const char *remark) {
    const hats_hex32_text id = hats_hex32(entry->key_id);
    const hats_phrase_text message = hats_phrase("The key of %s was revoked at %s%s.", entry->name,
                                                 hats_time_format(entry->revoked_at).text, remark);
    const hats_finding finding = {.severity = HATS_WARNING,
                                  .code = is_failure ? "KEY_REVOKED" : "KEY_REVOKED_LATER",
                                  .record = record,
                                  .field = "key_id",
                                  .expected = "a key that is not revoked",
                                  .actual = id.text,
                                  .message = message.text};
    return is_failure ? hats_distrust(stage, finding, "its key is revoked")
                      : hats_report(stage, finding);
}

/* Held against the logical timestamp, since whoever stole a key can backdate nodes. */
static bool is_revoked(hats_stage *stage, const hats_trust_entry *entry) {
    return hats_logical_time(stage) >= entry->revoked_at;
}

static hats_rc report_undated(hats_stage *stage, const trust_revocations *self,
                              const hats_record *record, const hats_trust_entry *entry) {
    if (!is_revoked(stage, entry)) {
        return report_use(stage, record, entry, false,
                          ", after the logical timestamp; a thief could have backdated this");
    }
    const bool could_be_dated = hats_any_anchor_is_required(self->trust, hats_is_trail(stage));
    return report_use(stage, record, entry, true,
                      could_be_dated ? ", and anchors do not show that this was signed earlier"
                                     : "");
}

static hats_rc report_spared(hats_stage *stage, const hats_record *first,
                             const hats_trust_entry *entry, size_t count) {
    const hats_phrase_text remark =
        !hats_is_trail(stage) ? hats_phrase(", and the time stamp shows that the bundle is older")
        : count == 1
            ? hats_phrase(", and anchors show that this segment is older")
            : hats_phrase(
                  ", and anchors show that %zu of its segments, from this one on, are older",
                  count);
    return report_use(stage, first, entry, false, remark.text);
}

/* ---- Dating ---- */

/* Only the stage `anchor` that we ship can be heard under these names. */
static bool is_anchored_before(hats_stage *stage, const hats_record *record, hats_anchor_sort sort,
                               int64_t revoked_at) {
    const hats_value *time =
        hats_field(stage, record, sort == HATS_BY_AUTHORITY ? "anchor.stamp" : "anchor.checkpoint");
    return time->type == HATS_TIME && time->as.integer < revoked_at;
}

/* An anchor also dates every earlier segment. A bundle's stamp covers the signatures of its seal
 * and of no node, so it speaks only for the seal's key: a thief could sign old nodes again with
 * another. */
static void note_anchors(hats_stage *stage, trust_revocations *self, const hats_record *record,
                         const hats_trust_entry *signer) {
    for (size_t i = 0; i < self->key_count; i++) {
        trust_revoked_key *key = &self->keys[i];
        const bool is_covered = hats_is_trail(stage) || (signer != NULL && key->entry == signer);
        for (hats_anchor_sort sort = 0; is_covered && sort < HATS_ANCHOR_SORTS; sort++) {
            if (is_anchored_before(stage, record, sort, key->entry->revoked_at)) {
                key->dated_before[sort] = record->index + 1;
            }
        }
    }
}

static bool is_spared(hats_stage *stage, const trust_revocations *self,
                      const trust_revoked_key *key, const hats_record *record) {
    bool is_dated = hats_any_anchor_is_required(self->trust, hats_is_trail(stage));
    for (hats_anchor_sort sort = 0; sort < HATS_ANCHOR_SORTS; sort++) {
        if (hats_anchor_is_required(self->trust, sort, hats_is_trail(stage))) {
            is_dated = is_dated && record->index < key->dated_before[sort];
        }
    }
    return is_dated;
}

/* ---- Uses ---- */

/* `key_count` if it has not been used. */
static size_t place_of(const trust_revocations *self, const hats_trust_entry *entry) {
    size_t place = 0;
    while (place < self->key_count && self->keys[place].entry != entry) {
        place++;
    }
    return place;
}

static hats_rc add_key(hats_stage *stage, trust_revocations *self, const hats_trust_entry *entry) {
    trust_revoked_key *keys =
        hats_grow(self->keys, &self->key_capacity, self->key_count + 1, sizeof *keys);
    if (keys == NULL) {
        return hats_stage_out_of_memory(stage);
    }
    self->keys = keys;
    keys[self->key_count++] = (trust_revoked_key){.entry = entry};
    return HATS_OK;
}

static hats_rc add_use(hats_stage *stage, trust_revocations *self, const hats_record *record,
                       size_t key) {
    trust_revoked_use *uses =
        hats_grow(self->uses, &self->use_capacity, self->use_count + 1, sizeof *uses);
    if (uses == NULL) {
        return hats_stage_out_of_memory(stage);
    }
    self->uses = uses;
    uses[self->use_count].key = key;
    return hats_keep_record(stage, &self->arena, record, &uses[self->use_count++].record);
}

/* Each segment is judged by itself, and a bundle once for each key. */
static hats_rc note_use(hats_stage *stage, trust_revocations *self, const hats_record *record,
                        const hats_trust_entry *entry) {
    const size_t place = place_of(self, entry);
    const bool is_first = place == self->key_count;
    if (is_first) {
        HATS_TRY(add_key(stage, self, entry));
    } else if (!hats_is_trail(stage)) {
        return HATS_OK;
    }
    if (hats_any_anchor_is_required(self->trust, hats_is_trail(stage))) {
        return add_use(stage, self, record, place);
    }
    return is_first || is_revoked(stage, entry) ? report_undated(stage, self, record, entry)
                                                : HATS_OK;
}

hats_rc trust_revocations_note(hats_stage *stage, trust_revocations *self,
                               const hats_record *record, const hats_trust_entry *entry) {
    if (entry != NULL && entry->revoked_at != INT64_MAX) {
        HATS_TRY(note_use(stage, self, record, entry));
    }
    note_anchors(stage, self, record, entry);
    return HATS_OK;
}

bool trust_revocations_allow_seal(hats_stage *stage, const trust_revocations *self,
                                  const hats_record *seal, const hats_trust_entry *entry) {
    const size_t place = place_of(self, entry);
    return place == self->key_count || !is_revoked(stage, entry) ||
           is_spared(stage, self, &self->keys[place], seal);
}

/* The spared uses come first, and share one warning. So do the rest, if they are only a warning. */
static hats_rc judge_key(hats_stage *stage, const trust_revocations *self, size_t place) {
    const trust_revoked_key *key = &self->keys[place];
    const hats_record *first_spared = NULL;
    size_t spared_count = 0;
    bool has_reported = false;
    for (size_t i = 0; i < self->use_count; i++) {
        const hats_record *record = &self->uses[i].record;
        if (self->uses[i].key != place) {
            continue;
        }
        if (is_spared(stage, self, key, record)) {
            first_spared = first_spared != NULL ? first_spared : record;
            spared_count++;
        } else if (!has_reported || is_revoked(stage, key->entry)) {
            has_reported = true;
            HATS_TRY(report_undated(stage, self, record, key->entry));
        }
    }
    return first_spared != NULL ? report_spared(stage, first_spared, key->entry, spared_count)
                                : HATS_OK;
}

hats_rc trust_revocations_finish(hats_stage *stage, const trust_revocations *self) {
    for (size_t place = 0; place < self->key_count; place++) {
        HATS_TRY(judge_key(stage, self, place));
    }
    return HATS_OK;
}

void trust_revocations_free(trust_revocations *self) {
    hats_arena_free(&self->arena);
    free(self->keys);
    free(self->uses);
}
