#include "shape.h"

#include "base/utf8.h"
#include "canon/cbor.h"
#include "crypto/hash.h"

#include <cbor.h>

const hats_shape hats_count_item = {.type = HATS_SHAPE_COUNT};
const hats_shape hats_text_item = {.type = HATS_SHAPE_TEXT};

static bool is_absent(const hats_shape *member, const void *record) {
    const void *place = (const uint8_t *)record + member->offset;
    if (!member->is_optional) {
        return false;
    }
    return member->type == HATS_SHAPE_COUNT ? *(const int64_t *)place == HATS_NO_COUNT
                                            : ((const hats_bytes *)place)->data == NULL;
}

static void write_value(hats_buffer *out, hats_shape_type type, const void *place) {
    const hats_bytes *bytes = place;
    const hats_shape_list *list = place;
    if (type == HATS_SHAPE_COUNT || type == HATS_SHAPE_TIME) {
        hats_cbor_int(out, *(const int64_t *)place);
    } else if (type == HATS_SHAPE_TEXT) {
        hats_cbor_sized_text(out, *bytes);
    } else if (type == HATS_SHAPE_LIST) {
        hats_cbor_array(out, list->count);
        hats_buffer_append(out, list->items.data, list->items.size);
    } else if (type == HATS_SHAPE_REST) {
        hats_buffer_append(out, bytes->data, bytes->size);
    } else {
        hats_cbor_bytes(out, bytes->data, bytes->size);
    }
}

void hats_shape_write(hats_buffer *out, const hats_shape *table, const void *record) {
    size_t count = 0;
    for (const hats_shape *member = table; member->name != NULL; member++) {
        count += is_absent(member, record) ? 0 : 1;
    }
    hats_cbor_map(out, count);
    for (const hats_shape *member = table; member->name != NULL; member++) {
        if (!is_absent(member, record)) {
            hats_cbor_text(out, member->name);
            write_value(out, member->type, (const uint8_t *)record + member->offset);
        }
    }
}

/* ---- Tokens ---- */

typedef struct {
    cbor_type type;
    uint64_t argument;
    hats_bytes string;
} token;

#define ON_HEAD(function, argument_type, token_type)                  \
    static void function(void *context, argument_type argument) {     \
        *(token *)context = (token){token_type, argument, {NULL, 0}}; \
    }
ON_HEAD(on_uint8, uint8_t, CBOR_TYPE_UINT)
ON_HEAD(on_uint16, uint16_t, CBOR_TYPE_UINT)
ON_HEAD(on_uint32, uint32_t, CBOR_TYPE_UINT)
ON_HEAD(on_uint64, uint64_t, CBOR_TYPE_UINT)
ON_HEAD(on_negint8, uint8_t, CBOR_TYPE_NEGINT)
ON_HEAD(on_negint16, uint16_t, CBOR_TYPE_NEGINT)
ON_HEAD(on_negint32, uint32_t, CBOR_TYPE_NEGINT)
ON_HEAD(on_negint64, uint64_t, CBOR_TYPE_NEGINT)

#if CBOR_MAJOR_VERSION == 0 && CBOR_MINOR_VERSION < 9
typedef size_t cbor_length;
#else
typedef uint64_t cbor_length;
#endif
ON_HEAD(on_array, cbor_length, CBOR_TYPE_ARRAY)
ON_HEAD(on_map, cbor_length, CBOR_TYPE_MAP)

static void on_bytes(void *context, cbor_data data, cbor_length size) {
    *(token *)context = (token){CBOR_TYPE_BYTESTRING, size, {data, (size_t)size}};
}

static void on_text(void *context, cbor_data data, cbor_length size) {
    *(token *)context = (token){CBOR_TYPE_STRING, size, {data, (size_t)size}};
}

static const struct cbor_callbacks callbacks = {
    .uint8 = on_uint8,
    .uint16 = on_uint16,
    .uint32 = on_uint32,
    .uint64 = on_uint64,
    .negint8 = on_negint8,
    .negint16 = on_negint16,
    .negint32 = on_negint32,
    .negint64 = on_negint64,
    .byte_string = on_bytes,
    .string = on_text,
    .array_start = on_array,
    .map_start = on_map,
};

static size_t shortest_head(uint64_t argument) {
    return argument < 24            ? 1
           : argument <= UINT8_MAX  ? 2
           : argument <= UINT16_MAX ? 3
           : argument <= UINT32_MAX ? 5
                                    : 9;
}

/* Leaves out what has no callback (tags, floats, open lengths), and 64-bit lengths, which no entry
 * needs and which overflow in libcbor 0.8. */
static bool may_start_token(uint8_t first) {
    const cbor_type type = (cbor_type)(first >> 5);
    return type <= CBOR_TYPE_MAP && (first & 31) <= (type <= CBOR_TYPE_NEGINT ? 27 : 26);
}

static bool take_token(hats_bytes *cursor, token *out) {
    if (cursor->size == 0 || !may_start_token(cursor->data[0])) {
        return false;
    }
    *out = (token){.type = CBOR_TYPE_TAG};
    const struct cbor_decoder_result result =
        cbor_stream_decode(cursor->data, cursor->size, &callbacks, out);
    hats_bytes taken;
    return result.status == CBOR_DECODER_FINISHED &&
           result.read == shortest_head(out->argument) + out->string.size &&
           hats_take(cursor, result.read, &taken);
}

bool hats_shape_take_bytes(hats_bytes *cursor, hats_bytes *out) {
    token found;
    if (!take_token(cursor, &found) || found.type != CBOR_TYPE_BYTESTRING) {
        return false;
    }
    *out = found.string;
    return true;
}

/* ---- Values ---- */

static bool read_value(hats_bytes *cursor, const hats_shape *shape, void *place,
                       const char **where);

static bool take_name(hats_bytes *cursor, const char *name) {
    hats_bytes rest = *cursor;
    token found;
    if (!take_token(&rest, &found) || found.type != CBOR_TYPE_STRING ||
        !hats_bytes_is(found.string, name)) {
        return false;
    }
    *cursor = rest;
    return true;
}

static bool read_members(hats_bytes *cursor, uint64_t count, const hats_shape *table, void *record,
                         const char **where) {
    for (const hats_shape *member = table; member->name != NULL; member++) {
        void *place = (uint8_t *)record + member->offset;
        *where = member->name;
        if (count > 0 && take_name(cursor, member->name)) {
            count--;
            if (!read_value(cursor, member, place, where)) {
                return false;
            }
        } else if (!member->is_optional) {
            return false;
        } else if (member->type == HATS_SHAPE_COUNT) {
            *(int64_t *)place = HATS_NO_COUNT;
        } else {
            *(hats_bytes *)place = (hats_bytes){NULL, 0};
        }
    }
    return count == 0;
}

static bool read_items(hats_bytes *cursor, uint64_t count, const hats_shape *item,
                       hats_shape_list *list, const char **where) {
    const hats_bytes start = *cursor;
    for (uint64_t i = 0; i < count; i++) {
        hats_shape_item unused;
        if (!read_value(cursor, item, &unused, where)) {
            return false;
        }
    }
    *list = (hats_shape_list){(size_t)count, {start.data, start.size - cursor->size}};
    return true;
}

static bool read_number(const token *found, bool may_be_negative, int64_t *number) {
    const bool is_negative = may_be_negative && found->type == CBOR_TYPE_NEGINT;
    if ((found->type != CBOR_TYPE_UINT && !is_negative) || found->argument > INT64_MAX) {
        return false;
    }
    *number = is_negative ? -1 - (int64_t)found->argument : (int64_t)found->argument;
    return true;
}

static bool read_value(hats_bytes *cursor, const hats_shape *shape, void *place,
                       const char **where) {
    if (shape->type == HATS_SHAPE_REST) {
        return hats_take(cursor, cursor->size, place);
    }
    token found;
    if (!take_token(cursor, &found)) {
        return false;
    }
    switch (shape->type) {
    case HATS_SHAPE_COUNT:
    case HATS_SHAPE_TIME:
        return read_number(&found, shape->type == HATS_SHAPE_TIME, place);
    case HATS_SHAPE_LIST:
        return found.type == CBOR_TYPE_ARRAY &&
               read_items(cursor, found.argument, shape->inner, place, where);
    case HATS_SHAPE_MAP:
        return found.type == CBOR_TYPE_MAP &&
               read_members(cursor, found.argument, shape->inner, place, where);
    case HATS_SHAPE_TEXT:
        *(hats_bytes *)place = found.string;
        return found.type == CBOR_TYPE_STRING && hats_utf8_is_valid(found.string) &&
               memchr(found.string.data, 0, found.string.size) == NULL;
    default:
        *(hats_bytes *)place = found.string;
        return found.type == CBOR_TYPE_BYTESTRING &&
               (shape->type == HATS_SHAPE_BYTES || found.string.size == HATS_HASH_SIZE);
    }
}

bool hats_shape_read(hats_bytes input, const hats_shape *table, void *record, hats_error *error) {
    const hats_shape whole = {.type = HATS_SHAPE_MAP, .inner = table};
    const char *where = table->name;
    if (!read_value(&input, &whole, record, &where) || input.size != 0) {
        return hats_fail(error, "it is not in the format's one encoding, at or after \"%s\"",
                         where);
    }
    return true;
}

bool hats_shape_next(hats_shape_list *list, const hats_shape *item, void *out) {
    const char *where;
    if (list->count == 0 || !read_value(&list->items, item, out, &where)) {
        return false;
    }
    list->count--;
    return true;
}
