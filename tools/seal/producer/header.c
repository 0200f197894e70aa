/* From a caller's options to the header of a new bundle. */
#include "state.h"

#include "base/escape.h"
#include "base/hex.h"
#include "crypto/falcon_signer/sampler.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    hats_arena *arena;
    hats_attribute *items;
    size_t count;
} attribute_list;

static bool take_text(hats_arena *arena, const char *what, const char *given, const char **kept,
                      hats_error *error) {
    char normal[HATS_TEXT_MAX + 1];
    const char *fault = hats_text_normalise(hats_bytes_of(given), normal);
    if (fault != NULL) {
        return hats_fail(error, "%s cannot be \"%s\": %s", what,
                         hats_excerpt(hats_bytes_of(given)).text, fault);
    }
    *kept = hats_arena_text(arena, normal);
    return *kept != NULL || hats_out_of_memory(error);
}

static bool add(attribute_list *list, const char *name, const char *value, hats_error *error) {
    if (list->count == HATS_BUNDLE_MAX_MEMBERS) {
        return hats_fail(error, "a bundle holds at most %d attributes", HATS_BUNDLE_MAX_MEMBERS);
    }
    hats_attribute *item = &list->items[list->count++];
    item->name = hats_arena_text(list->arena, name);
    char what[96];
    (void)snprintf(what, sizeof what, "the attribute %s", name);
    return item->name != NULL ? take_text(list->arena, what, value, &item->value, error)
                              : hats_out_of_memory(error);
}

static bool add_own(attribute_list *list, const hats_producer_attribute *given, hats_error *error) {
    if (given->name == NULL || given->value == NULL) {
        return hats_fail(error, "an attribute needs a name and a value");
    }
    const hats_bytes name = hats_bytes_of(given->name);
    if (!hats_is_attribute_name(name)) {
        return hats_fail(error, "\"%s\" cannot name an attribute; use 1 to 64 of a-z 0-9 _ . -",
                         hats_excerpt(name).text);
    }
    if (hats_bytes_start_with(name, "log.")) {
        return hats_fail(error, "the attribute %s is reserved, as are all that start with \"log.\"",
                         given->name);
    }
    if (!hats_bytes_is(name, HATS_ATTRIBUTE_PREVIOUS)) {
        return add(list, given->name, given->value, error);
    }
    uint8_t hash[HATS_HASH_SIZE];
    if (!hats_hex_decode(hats_bytes_of(given->value), hash, sizeof hash)) {
        return hats_fail(error, "the attribute previous must be a content hash; to link a series, "
                                "give --after BUNDLE");
    }
    return add(list, given->name, hats_hex32(hash).text, error);
}

static bool add_fields(attribute_list *list, const hats_producer_options *options,
                       hats_error *error) {
    const char *action = options->action_field;
    const char *time = options->time_field;
    const char *zone = options->assumed_zone;
    if ((options->flags & HATS_PRODUCER_PER_LINE) == 0) {
        return (action == NULL && time == NULL && zone == NULL) ||
               hats_fail(error, "--action-field, --time-field and --assume-zone need --per-line: a "
                                "span takes nothing from its lines but their digests");
    }
    int32_t minutes = 0;
    return add(list, HATS_ATTRIBUTE_ACTION, action != NULL ? action : "/action_type", error) &&
           add(list, HATS_ATTRIBUTE_TIME, time != NULL ? time : "/timestamp", error) &&
           (zone == NULL ||
            (hats_log_zone_parse(zone, &minutes, error) &&
             add(list, HATS_ATTRIBUTE_ZONE, hats_log_zone_format(minutes).text, error)));
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const hats_attribute *)a)->name, ((const hats_attribute *)b)->name);
}

static bool sort(attribute_list *list, hats_error *error) {
    qsort(list->items, list->count, sizeof *list->items, by_name);
    for (size_t i = 1; i < list->count; i++) {
        if (by_name(&list->items[i - 1], &list->items[i]) == 0) {
            return hats_fail(error, "the attribute %s is given twice", list->items[i].name);
        }
    }
    return true;
}

static bool make_attributes(hats_producer *producer, const char *previous, hats_error *error) {
    const hats_producer_options *options = &producer->options;
    attribute_list list = {.arena = &producer->arena};
    list.items = hats_arena_array(list.arena, HATS_BUNDLE_MAX_MEMBERS, sizeof *list.items);
    bool ok = list.items != NULL || hats_out_of_memory(error);
    for (size_t i = 0; ok && i < options->attribute_count; i++) {
        ok = add_own(&list, &options->attributes[i], error);
    }
    ok = ok && (previous == NULL || add(&list, HATS_ATTRIBUTE_PREVIOUS, previous, error)) &&
         (!hats_producer_has(producer, HATS_PRODUCER_SALTED) ||
          add(&list, HATS_ATTRIBUTE_SALTED, "true", error)) &&
         add_fields(&list, options, error) && sort(&list, error);
    producer->header.attributes = list.items;
    producer->header.attribute_count = list.count;
    return ok;
}

/* Version 4 of RFC 9562. */
static bool make_random_uuid(uint8_t uuid[HATS_UUID_SIZE], hats_error *error) {
    if (!hats_system_random(uuid, HATS_UUID_SIZE, error)) {
        return false;
    }
    uuid[6] = (uint8_t)((uuid[6] & 0x0f) | 0x40);
    uuid[8] = (uint8_t)((uuid[8] & 0x3f) | 0x80);
    return true;
}

bool hats_producer_make_header(hats_producer *producer, const char *previous, hats_error *error) {
    const hats_producer_options *options = &producer->options;
    hats_bundle_header *header = &producer->header;
    if (options->tenant == NULL) {
        return hats_fail(error, "a new bundle needs a tenant");
    }
    header->created_at = hats_producer_now(producer);
    header->keys = hats_secret_key_public(options->key);
    header->key_count = 1;
    if (!make_random_uuid(header->bundle_id, error)) {
        return false;
    }
    const hats_uuid_text id = hats_uuid_format(header->bundle_id);
    return take_text(&producer->arena, "the tenant", options->tenant, &header->tenant_id, error) &&
           take_text(&producer->arena, "the session",
                     options->session != NULL ? options->session : id.text, &header->session_id,
                     error) &&
           make_attributes(producer, previous, error);
}
