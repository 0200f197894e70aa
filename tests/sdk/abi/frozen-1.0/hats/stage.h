/* Conveniences for writing a stage in C or C++. They are all inline, and add nothing to the ABI;
 * the contracts are in <hats/plugin.h>. */
#ifndef HATS_STAGE_H
#define HATS_STAGE_H

#include <hats/plugin.h>

#include <stdbool.h>
#include <string.h>

/* Returns from the calling function unless `call` gives HATS_OK. */
#define HATS_TRY(call)                   \
    do {                                 \
        const hats_rc hats_rc_ = (call); \
        if (hats_rc_ != HATS_OK) {       \
            return hats_rc_;             \
        }                                \
    } while (0)

/* ---- Making values. They point at what they are given, and copy nothing. ---- */

static inline hats_value hats_make(uint32_t type, size_t size) {
    hats_value value;
    memset(&value, 0, sizeof value);
    value.type = type;
    value.size = size;
    return value;
}

static inline hats_value hats_make_absent(void) {
    return hats_make(HATS_ABSENT, 0);
}

static inline hats_value hats_make_integer(int64_t integer) {
    hats_value value = hats_make(HATS_INTEGER, 0);
    value.as.integer = integer;
    return value;
}

static inline hats_value hats_make_bool(bool truth) {
    hats_value value = hats_make(HATS_BOOL, 0);
    value.as.integer = truth ? 1 : 0;
    return value;
}

static inline hats_value hats_make_time(int64_t milliseconds) {
    hats_value value = hats_make(HATS_TIME, 0);
    value.as.integer = milliseconds;
    return value;
}

static inline hats_value hats_make_sized_text(const char *text, size_t size) {
    hats_value value = hats_make(HATS_TEXT, size);
    value.as.text = text;
    return value;
}

/* Absent for NULL. */
static inline hats_value hats_make_text(const char *text) {
    return text != NULL ? hats_make_sized_text(text, strlen(text)) : hats_make_absent();
}

static inline hats_value hats_make_bytes(const uint8_t *bytes, size_t size) {
    hats_value value = hats_make(HATS_BYTES, size);
    value.as.bytes = bytes;
    return value;
}

static inline hats_value hats_make_list(const hats_value *items, size_t count) {
    hats_value value = hats_make(HATS_LIST, count);
    value.as.items = items;
    return value;
}

static inline hats_value hats_make_map(const hats_member *members, size_t count) {
    hats_value value = hats_make(HATS_MAP, count);
    value.as.members = members;
    return value;
}

static inline hats_value hats_on_line(hats_value value, uint64_t line) {
    value.line = line;
    return value;
}

/* ---- Looking into values ---- */

/* A member of a map; absent if there is none, or if `map` is no map. */
static inline const hats_value *hats_get(const hats_value *map, const char *name) {
    static const hats_value absent = {HATS_ABSENT, 0, 0, {0}};
    for (size_t i = 0; map->type == HATS_MAP && i < map->size; i++) {
        if (strcmp(map->as.members[i].name, name) == 0) {
            return &map->as.members[i].value;
        }
    }
    return &absent;
}

static inline bool hats_is_present(const hats_value *value) {
    return value->type != HATS_ABSENT;
}

static inline bool hats_is_true(const hats_value *value) {
    return value->type == HATS_BOOL && value->as.integer != 0;
}

static inline bool hats_is_text(const hats_value *value, const char *text) {
    return value->type == HATS_TEXT && value->size == strlen(text) &&
           memcmp(value->as.text, text, value->size) == 0;
}

static inline bool hats_is_bytes(const hats_value *value, size_t size) {
    return value->type == HATS_BYTES && value->size == size;
}

static inline bool hats_is_kind(const hats_record *record, const char *kind) {
    return record->kind != NULL && strcmp(record->kind, kind) == 0;
}

/* ---- Calling the host ---- */

static inline int64_t hats_logical_time(hats_stage *stage) {
    return stage->host->run_info(stage)->logical_time;
}

static inline const hats_value *hats_setting(hats_stage *stage, const char *name) {
    return stage->host->setting(stage, name);
}

static inline const hats_value *hats_option(hats_stage *stage, const char *name) {
    return stage->host->option(stage, name);
}

static inline const hats_value *hats_header(hats_stage *stage, const char *name) {
    return stage->host->header(stage, name);
}

static inline const hats_value *hats_field(hats_stage *stage, const hats_record *record,
                                           const char *name) {
    return stage->host->field(stage, record, name);
}

static inline const hats_value *hats_fact(hats_stage *stage, const char *name) {
    return stage->host->fact(stage, name);
}

/* Fills in `size`, so that C can write hats_report(stage, (hats_finding){.code = ...}). */
static inline hats_rc hats_report(hats_stage *stage, hats_finding finding) {
    finding.size = sizeof finding;
    return stage->host->report(stage, &finding);
}

static inline hats_rc hats_annotate(hats_stage *stage, const hats_record *record, const char *name,
                                    hats_value value) {
    return stage->host->annotate(stage, record, name, &value);
}

static inline hats_rc hats_add_fact(hats_stage *stage, const char *name, hats_value value) {
    return stage->host->add_fact(stage, name, &value);
}

static inline hats_rc hats_add_not_checked(hats_stage *stage, const char *text) {
    return stage->host->add_not_checked(stage, text);
}

static inline hats_rc hats_answer(hats_stage *stage, uint32_t question, uint32_t answer,
                                  const char *detail) {
    return stage->host->answer(stage, question, answer, detail);
}

/* Refuses a setting, pointing at its line in the pipeline file. */
static inline hats_rc hats_refuse_setting(hats_stage *stage, const hats_value *setting,
                                          const char *message) {
    (void)stage->host->refuse(stage, NULL, setting->line, 0, message);
    return HATS_REFUSED;
}

static inline hats_rc hats_give_up(hats_stage *stage, const char *message) {
    (void)stage->host->fault(stage, message);
    return HATS_FAULT;
}

/* ---- Reading the log, for a stage with the flag HATS_NEEDS_PAYLOADS ----
 *
 *     hats_entry entry;
 *     for (hats_entries walk = hats_entries_of(stage, record); hats_next_entry(&walk, &entry);) {
 *         hats_found amount;
 *         HATS_TRY(hats_find(stage, &entry, "/amount_cents", &amount));
 *         ...
 *     }
 */

/* An entry of the log that matched its digest. It lasts until batch() returns. */
typedef struct hats_entry {
    uint64_t number; /* among the log's entries, from 0 */
    uint64_t line;   /* in the log, from 1 */
    const uint8_t *bytes;
    size_t size;
} hats_entry;

typedef struct hats_entries {
    const hats_value *list;
    size_t next;
} hats_entries;

static inline hats_entries hats_entries_of(hats_stage *stage, const hats_record *record) {
    const hats_entries walk = {hats_field(stage, record, HATS_ENTRIES_FIELD), 0};
    return walk;
}

/* False past the last. It passes over an entry that is too long to be given; the host reports it.
 */
static inline bool hats_next_entry(hats_entries *walk, hats_entry *entry) {
    while (walk->list->type == HATS_LIST && walk->next < walk->list->size) {
        const hats_value *item = &walk->list->as.items[walk->next++];
        const hats_value *bytes = hats_get(item, "bytes");
        if (bytes->type == HATS_BYTES) {
            entry->number = (uint64_t)hats_get(item, "number")->as.integer;
            entry->line = (uint64_t)hats_get(item, "line")->as.integer;
            entry->bytes = bytes->as.bytes;
            entry->size = bytes->size;
            return true;
        }
    }
    return false;
}

static inline const hats_pointer_extension *hats_pointer_functions(hats_stage *stage) {
    return (const hats_pointer_extension *)stage->host->get_extension(stage,
                                                                      HATS_POINTER_EXTENSION);
}

/* The value at a JSON Pointer. Check `found->type`: what a stage cannot read it must not pass. */
static inline hats_rc hats_find(hats_stage *stage, const hats_entry *entry, const char *pointer,
                                hats_found *found) {
    return hats_pointer_functions(stage)->find(stage, entry->bytes, entry->size, pointer, found);
}

static inline bool hats_found_is(const hats_found *found, const char *text) {
    return found->type == HATS_FOUND_STRING && found->size == strlen(text) &&
           memcmp(found->text, text, found->size) == 0;
}

/* 12.5 with two decimals is 1250. False unless it is a number that `*units` holds exactly. */
static inline bool hats_found_units(hats_stage *stage, const hats_found *found, uint32_t decimals,
                                    int64_t *units) {
    return hats_pointer_functions(stage)->scale(found, decimals, units) == HATS_OK;
}

#endif
