#include "table.h"

#include "records.h"
#include "json/access.h"

/* jansson wants a pointer even for no bytes. */
static const char *chars(hats_bytes bytes) {
    return bytes.size > 0 ? (const char *)bytes.data : "";
}

hats_bytes hats_table_get(const hats_table *table, hats_bytes key) {
    return hats_string_bytes(json_object_getn(table->values, chars(key), key.size));
}

static bool put(json_t **object, hats_bytes key, json_t *value) {
    *object = *object != NULL ? *object : json_object();
    return json_object_setn_nocheck(*object, chars(key), key.size, value) == 0;
}

bool hats_table_set(hats_table *table, hats_bytes key, hats_bytes value) {
    if (hats_bytes_equal(hats_table_get(table, key), value)) {
        return true;
    }
    json_t *kept = json_stringn_nocheck(chars(value), value.size);
    bool ok = put(&table->changes, key, kept);
    if (value.size > 0) {
        ok = ok && put(&table->values, key, kept);
    } else {
        (void)json_object_deln(table->values, chars(key), key.size);
    }
    json_decref(kept);
    return ok;
}

static hats_writer_mark row_at(void *place) {
    return (hats_writer_mark){
        {(const uint8_t *)json_object_iter_key(place), json_object_iter_key_len(place)},
        hats_string_bytes(json_object_iter_value(place))};
}

bool hats_table_each(const hats_table *table, hats_mark_visitor *visit, void *context,
                     hats_error *error) {
    json_t *rows = table->values;
    for (void *at = json_object_iter(rows); at != NULL; at = json_object_iter_next(rows, at)) {
        if (!visit(context, row_at(at), error)) {
            return false;
        }
    }
    return true;
}

void hats_table_append(hats_buffer *out, const hats_table *table, bool is_whole) {
    json_t *rows = is_whole ? table->values : table->changes;
    hats_buffer_append_le(out, json_object_size(rows), 4);
    for (void *at = json_object_iter(rows); at != NULL; at = json_object_iter_next(rows, at)) {
        const hats_writer_mark row = row_at(at);
        hats_field_append(out, row.key);
        hats_field_append(out, row.value);
    }
}

void hats_table_settle(hats_table *table) {
    json_decref(table->changes);
    table->changes = NULL;
}

bool hats_table_take(hats_bytes *cursor, hats_table *table, hats_error *error) {
    uint64_t count = 0;
    bool is_sound = hats_take_le(cursor, 4, &count);
    for (; is_sound && count > 0; count--) {
        hats_bytes key, value;
        is_sound = hats_field_take(cursor, &key) && hats_field_take(cursor, &value);
        if (is_sound && !hats_table_set(table, key, value)) {
            return hats_out_of_memory(error);
        }
    }
    return is_sound || hats_fail(error, "a list of read positions is cut short");
}

void hats_table_free(hats_table *table) {
    json_decref(table->values);
    json_decref(table->changes);
    *table = (hats_table){0};
}
