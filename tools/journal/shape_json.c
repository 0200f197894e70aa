#include "base/hex.h"
#include "canon/time.h"
#include "shape.h"

static json_t *show_value(const hats_shape *shape, const void *place);

static json_t *show_list(hats_shape_list list, const hats_shape *item) {
    json_t *array = json_array();
    for (hats_shape_item next; hats_shape_next(&list, item, &next);) {
        if (json_array_append_new(array, show_value(item, &next)) != 0) {
            json_decref(array);
            return NULL;
        }
    }
    return array;
}

static json_t *show_map(const hats_shape *table, const void *record) {
    json_t *object = json_object();
    if (!hats_shape_show(table, record, object)) {
        json_decref(object);
        return NULL;
    }
    return object;
}

static json_t *show_value(const hats_shape *shape, const void *place) {
    const int64_t *number = place;
    const hats_bytes *bytes = place;
    switch (shape->type) {
    case HATS_SHAPE_COUNT:
        return *number == HATS_NO_COUNT ? json_null() : json_integer(*number);
    case HATS_SHAPE_TIME:
        return json_string(hats_time_format(*number).text);
    case HATS_SHAPE_LIST:
        return show_list(*(const hats_shape_list *)place, shape->inner);
    case HATS_SHAPE_MAP:
        return show_map(shape->inner, place);
    case HATS_SHAPE_TEXT:
        return bytes->data == NULL ? json_null()
                                   : json_stringn((const char *)bytes->data, bytes->size);
    case HATS_SHAPE_HASH:
        return bytes->data == NULL ? json_null() : json_string(hats_hex32(bytes->data).text);
    default:
        return json_pack("{sI}", "bytes", (json_int_t)bytes->size);
    }
}

bool hats_shape_show(const hats_shape *table, const void *record, json_t *object) {
    for (const hats_shape *member = table; member->name != NULL; member++) {
        const void *place = (const uint8_t *)record + member->offset;
        if (member->type != HATS_SHAPE_REST &&
            json_object_set_new(object, member->name, show_value(member, place)) != 0) {
            return false;
        }
    }
    return true;
}
