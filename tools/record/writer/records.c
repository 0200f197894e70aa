#include "records.h"

#include <zlib.h>

#define MAGIC "hats"

enum {
    SIZE_AT = 4,
    BODY_CRC_AT = 8,
    PREFIX_CRC_AT = 12,
};

uint32_t hats_crc32(uint32_t so_far, hats_bytes bytes) {
    return bytes.size == 0 ? so_far : (uint32_t)crc32_z(so_far, bytes.data, bytes.size);
}

static uint32_t prefix_crc(const uint8_t *prefix, uint64_t offset) {
    uint8_t spelt[PREFIX_CRC_AT + 8];
    memcpy(spelt, prefix, PREFIX_CRC_AT);
    hats_store_le(spelt + PREFIX_CRC_AT, offset, 8);
    return hats_crc32(0, (hats_bytes){spelt, sizeof spelt});
}

size_t hats_record_begin(hats_buffer *out) {
    const size_t begun = out->size;
    hats_buffer_append_text(out, MAGIC);
    (void)hats_buffer_extend(out, HATS_RECORD_PREFIX - SIZE_AT);
    return begun;
}

void hats_record_end(hats_buffer *out, size_t begun, uint64_t out_offset) {
    out->failed |= out->size > UINT32_MAX;
    if (out->failed) {
        return;
    }
    uint8_t *prefix = out->data + begun;
    const hats_bytes body = {prefix + HATS_RECORD_PREFIX, out->size - begun - HATS_RECORD_PREFIX};
    hats_store_le(prefix + SIZE_AT, body.size, 4);
    hats_store_le(prefix + BODY_CRC_AT, hats_crc32(0, body), 4);
    hats_store_le(prefix + PREFIX_CRC_AT, prefix_crc(prefix, out_offset + begun), 4);
}

static bool starts_with_prefix(hats_bytes bytes, uint64_t offset) {
    return bytes.size >= HATS_RECORD_PREFIX && hats_bytes_start_with(bytes, MAGIC) &&
           hats_load_le(bytes.data + PREFIX_CRC_AT, 4) == prefix_crc(bytes.data, offset);
}

bool hats_record_take(hats_bytes *cursor, uint64_t *offset, hats_bytes *body) {
    hats_bytes rest = *cursor, prefix, taken;
    if (!starts_with_prefix(rest, *offset) || !hats_take(&rest, HATS_RECORD_PREFIX, &prefix) ||
        !hats_take(&rest, (size_t)hats_load_le(prefix.data + SIZE_AT, 4), &taken) ||
        hats_load_le(prefix.data + BODY_CRC_AT, 4) != hats_crc32(0, taken)) {
        return false;
    }
    *offset += cursor->size - rest.size;
    *cursor = rest;
    *body = taken;
    return true;
}

bool hats_record_follows(hats_bytes rest, uint64_t offset) {
    hats_bytes prefix, body;
    return starts_with_prefix(rest, offset) && hats_take(&rest, HATS_RECORD_PREFIX, &prefix) &&
           hats_take(&rest, (size_t)hats_load_le(prefix.data + SIZE_AT, 4), &body) &&
           starts_with_prefix(rest, offset + prefix.size + body.size);
}

void hats_field_append(hats_buffer *out, hats_bytes bytes) {
    hats_buffer_append_le(out, bytes.size, 4);
    hats_buffer_append(out, bytes.data, bytes.size);
}

bool hats_field_take(hats_bytes *cursor, hats_bytes *bytes) {
    uint64_t size = 0;
    return hats_take_le(cursor, 4, &size) && hats_take(cursor, (size_t)size, bytes);
}

void hats_range_append(hats_buffer *out, const hats_range *range) {
    hats_buffer_append_le(out, range->begin, 8);
    hats_buffer_append_le(out, range->end, 8);
    hats_field_append(out, hats_range_bytes(range));
}

bool hats_range_take(hats_bytes *cursor, hats_range *range) {
    uint64_t begin = 0, end = 0;
    hats_bytes hashes;
    return hats_take_le(cursor, 8, &begin) && hats_take_le(cursor, 8, &end) &&
           hats_field_take(cursor, &hashes) && hats_range_load(range, begin, end, hashes);
}
