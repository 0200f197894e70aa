#include "span.h"

#include "canon/cbor.h"

enum {
    FOLLOWS_IN_1 = 24,
    FOLLOWS_IN_2 = 25,
    FOLLOWS_IN_8 = 27,
    SIMPLE_FALSE = 20,
    SIMPLE_TRUE = 21,
    SIMPLE_NULL = 22,
};

static void refine_simple(hats_cbor_span *span, uint8_t detail) {
    if (detail == SIMPLE_FALSE || detail == SIMPLE_TRUE) {
        span->type = HATS_SPAN_BOOL;
        span->number = detail == SIMPLE_TRUE;
    } else if (detail == SIMPLE_NULL) {
        span->type = HATS_SPAN_NULL;
        span->number = 0;
    } else if (detail >= FOLLOWS_IN_2) {
        span->type = HATS_SPAN_FLOAT;
    }
}

/* Takes an item's head and, for a string, its content. Adds the items inside it to `*pending`. */
static inline bool take_head(hats_bytes *cursor, hats_cbor_span *span, uint64_t *pending) {
    hats_bytes part;
    if (!hats_take(cursor, 1, &part)) {
        return false;
    }
    const uint8_t detail = part.data[0] & 31;
    *span =
        (hats_cbor_span){.type = (hats_cbor_span_type)((part.data[0] >> 5) + 1), .number = detail};
    if (detail >= FOLLOWS_IN_1) {
        if (detail > FOLLOWS_IN_8 ||
            !hats_take(cursor, (size_t)1 << (detail - FOLLOWS_IN_1), &part)) {
            return false;
        }
        span->number = hats_load_be(part.data, part.size);
    }
    switch (span->type) {
    case HATS_SPAN_BYTES:
    case HATS_SPAN_TEXT:
        return span->number <= cursor->size &&
               hats_take(cursor, (size_t)span->number, &span->content);
    case HATS_SPAN_ARRAY:
    case HATS_SPAN_MAP:
        *pending += span->number * (span->type == HATS_SPAN_MAP ? 2 : 1);
        return span->number <= cursor->size && *pending <= cursor->size;
    case HATS_SPAN_TAG:
        *pending += 1;
        return true;
    case HATS_SPAN_SIMPLE:
        refine_simple(span, detail);
        return true;
    default:
        return true;
    }
}

bool hats_cbor_span_take(hats_bytes *cursor, hats_cbor_span *span) {
    const hats_bytes start = *cursor;
    uint64_t pending = 0;
    if (!take_head(cursor, span, &pending)) {
        return false;
    }
    if (pending > 0) {
        const hats_bytes inside = *cursor;
        while (pending > 0) {
            hats_cbor_span inner;
            pending--;
            if (!take_head(cursor, &inner, &pending)) {
                return false;
            }
        }
        span->content = (hats_bytes){inside.data, inside.size - cursor->size};
    }
    span->whole = (hats_bytes){start.data, start.size - cursor->size};
    return true;
}

static bool take_fields(hats_bytes bytes, hats_cbor_span_map *map) {
    hats_cbor_span head;
    uint64_t pending = 0;
    if (!take_head(&bytes, &head, &pending) || head.type != HATS_SPAN_MAP) {
        return false;
    }
    uint64_t least = 0;
    for (uint64_t i = 0; i < head.number; i++) {
        hats_cbor_span key;
        if (!hats_cbor_span_take(&bytes, &key) || key.type != HATS_SPAN_UINT ||
            key.number < least || key.number >= HATS_SPAN_KEYS ||
            !hats_cbor_span_take(&bytes, &map->at[key.number])) {
            return false;
        }
        least = key.number + 1;
    }
    return bytes.size == 0;
}

bool hats_cbor_span_read_map(hats_bytes bytes, hats_cbor_span_map *map) {
    memset(map, 0, sizeof *map);
    if (take_fields(bytes, map)) {
        return true;
    }
    memset(map, 0, sizeof *map);
    return false;
}

static bool is_integer(const hats_cbor_span *span) {
    return (span->type == HATS_SPAN_UINT || span->type == HATS_SPAN_NEGATIVE) &&
           span->number <= INT64_MAX;
}

static bool fits(const hats_cbor_span *span, uint8_t letter) {
    if (span->type == HATS_SPAN_ABSENT) {
        return letter == '-' || hats_ascii_lower(letter) != letter;
    }
    switch (hats_ascii_lower(letter)) {
    case 'u':
        return span->type == HATS_SPAN_UINT;
    case 'i':
        return is_integer(span);
    case 'n':
        return is_integer(span) || span->type == HATS_SPAN_NULL;
    case 't':
        return span->type == HATS_SPAN_TEXT;
    case 'b':
        return span->type == HATS_SPAN_BYTES || span->type == HATS_SPAN_NULL;
    case 'd':
        return span->type == HATS_SPAN_BYTES && span->content.size == 16;
    case 'h':
        return span->type == HATS_SPAN_BYTES && span->content.size == 32;
    case 'f':
        return span->type == HATS_SPAN_FLOAT;
    case 'y':
        return span->type == HATS_SPAN_BOOL;
    case 'a':
        return span->type == HATS_SPAN_ARRAY || span->type == HATS_SPAN_NULL;
    case 'm':
        return span->type == HATS_SPAN_MAP;
    default:
        return false;
    }
}

bool hats_cbor_span_read_record(hats_bytes bytes, const char *shape, hats_cbor_span_map *map) {
    if (!hats_cbor_span_read_map(bytes, map)) {
        return false;
    }
    const size_t known = strlen(shape);
    for (size_t key = 0; key < HATS_SPAN_KEYS; key++) {
        if (!fits(&map->at[key], key < known ? (uint8_t)shape[key] : '-')) {
            memset(map, 0, sizeof *map);
            return false;
        }
    }
    return true;
}

int64_t hats_cbor_span_integer(const hats_cbor_span *span) {
    if (!is_integer(span)) {
        return 0;
    }
    return span->type == HATS_SPAN_UINT ? (int64_t)span->number : -1 - (int64_t)span->number;
}

static uint32_t widen_half(uint32_t half) {
    const uint32_t sign = (half & 0x8000U) << 16;
    const uint32_t exponent = (half >> 10) & 31;
    uint32_t fraction = half & 0x3FFU;
    if (exponent != 0) {
        return sign | (exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13;
    }
    if (fraction == 0) {
        return sign;
    }
    uint32_t wide_exponent = 113;
    for (; (fraction & 0x400U) == 0; fraction <<= 1) {
        wide_exponent--;
    }
    return sign | wide_exponent << 23 | (fraction & 0x3FFU) << 13;
}

bool hats_cbor_span_float32(const hats_cbor_span *span, uint32_t *bits) {
    if (span->type != HATS_SPAN_FLOAT || span->whole.size > 5) {
        return false;
    }
    *bits = span->whole.size == 3 ? widen_half((uint32_t)span->number) : (uint32_t)span->number;
    return true;
}

void hats_cbor_span_write_float32(hats_buffer *out, uint32_t bits) {
    const uint32_t exponent = (bits >> 23) & 255;
    const uint32_t fraction = bits & 0x7FFFFFU;
    uint32_t half = (bits >> 16) & 0x8000U;
    if (exponent > 112) {
        half |= (exponent < 143 ? exponent - 112 : 31) << 10 | fraction >> 13;
    } else if (exponent > 102) {
        half |= (fraction | 0x800000U) >> (126 - exponent);
    }
    const bool is_half = widen_half(half) == bits;
    uint8_t encoded[5] = {is_half ? 0xF9 : 0xFA};
    hats_store_be(encoded + 1, is_half ? half : bits, is_half ? 2 : 4);
    hats_buffer_append(out, encoded, is_half ? 3 : 5);
}

void hats_cbor_span_write_map(hats_buffer *out, const hats_bytes *fields, size_t count) {
    size_t present = 0;
    for (size_t key = 0; key < count; key++) {
        present += fields[key].size > 0;
    }
    hats_cbor_map(out, present);
    for (size_t key = 0; key < count; key++) {
        if (fields[key].size > 0) {
            hats_cbor_uint(out, key);
            hats_buffer_append(out, fields[key].data, fields[key].size);
        }
    }
}

hats_bytes hats_cbor_span_encode_integer(hats_cbor_span_scratch *scratch, int64_t value) {
    const uint8_t major = value < 0 ? 0x20 : 0;
    const uint64_t number = (uint64_t)(value < 0 ? -1 - value : value);
    if (number < FOLLOWS_IN_1) {
        scratch->data[0] = (uint8_t)(major | number);
        return (hats_bytes){scratch->data, 1};
    }
    const uint32_t log_size = number >> 32 ? 3 : number >> 16 ? 2 : number >> 8 ? 1 : 0;
    scratch->data[0] = (uint8_t)(major | (FOLLOWS_IN_1 + log_size));
    hats_store_be(scratch->data + 1, number, (size_t)1 << log_size);
    return (hats_bytes){scratch->data, 1 + ((size_t)1 << log_size)};
}
