#include "pebble_log.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    BLOCK_SIZE = 32768,
    MANIFEST_HEADER = 7,
    LOG_HEADER = 11,
    TYPE_AT = 6,
    MAX_SUSPECTS = 4096, /* chunk-like places past a log's end that are worth a checksum each */
};

enum {
    WHOLE_CHUNK = 1,
    FIRST_CHUNK,
    MIDDLE_CHUNK,
    LAST_CHUNK
};

enum {
    DELETE = 0,
    SET = 1,
    DELETE_RANGE = 15
};

enum {
    TAG_COMPARATOR = 1,
    TAG_FIRST_LOG,
    TAG_NEXT_FILE,
    TAG_LAST_SEQUENCE,
    TAG_TABLE_DELETED = 6,
    TAG_TABLE,
    TAG_PREVIOUS_LOG = 9,
    TAG_TABLE_WITH_SEQUENCES = 100,
    TAG_TABLE_WITH_FIELDS = 103
};

void hats_crc32c_init(hats_crc32c *crc) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t value = byte;
        for (uint32_t bit = 0; bit < 64; bit++) {
            value = value >> 1 ^ ((value & 1) != 0 ? 0x82F63B78U : 0);
            crc->table[bit / 8][byte] = value;
        }
    }
}

static uint32_t extend(const hats_crc32c *crc, uint32_t value, hats_bytes rest) {
    const uint32_t(*t)[256] = crc->table;
    for (hats_bytes eight; hats_take(&rest, 8, &eight);) {
        const uint8_t *b = eight.data;
        value = t[7][(value ^ b[0]) & 255] ^ t[6][(value >> 8 ^ b[1]) & 255] ^
                t[5][(value >> 16 ^ b[2]) & 255] ^ t[4][value >> 24 ^ b[3]] ^ t[3][b[4]] ^
                t[2][b[5]] ^ t[1][b[6]] ^ t[0][b[7]];
    }
    for (size_t i = 0; i < rest.size; i++) {
        value = value >> 8 ^ t[0][(value ^ rest.data[i]) & 255];
    }
    return value;
}

uint32_t hats_pebble_checksum(const hats_crc32c *crc, hats_bytes head, hats_bytes tail) {
    const uint32_t value = ~extend(crc, extend(crc, UINT32_MAX, head), tail);
    return (value >> 15 | value << 17) + 0xA282EAD8U;
}

typedef struct {
    hats_bytes file;
    size_t header_size;
    uint32_t number; /* of a log */
    size_t offset;
    hats_crc32c crc;
} framing;

typedef enum {
    SOUND,
    FOREIGN, /* what an earlier use of the file left, or the mark of a clean close */
    CUT_OFF,
    CORRUPT,
} chunk_state;

static bool is_log(const framing *f) {
    return f->header_size == LOG_HEADER;
}

/* The chunk at `at`, where there is room for a header, as if it bore the log's own number. */
static chunk_state check_chunk(const framing *f, size_t at, uint32_t *type, hats_bytes *payload) {
    const uint8_t *header = f->file.data + at;
    const size_t size = (size_t)hats_load_le(header + 4, 2);
    *type = header[TYPE_AT] - (is_log(f) ? 4U : 0U);
    if (*type < WHOLE_CHUNK || *type > LAST_CHUNK ||
        at % BLOCK_SIZE + f->header_size + size > BLOCK_SIZE) {
        return CORRUPT;
    }
    if (size > f->file.size - at - f->header_size) {
        return CUT_OFF;
    }
    uint8_t covered[5] = {header[TYPE_AT]};
    hats_store_le(covered + 1, f->number, 4);
    *payload = (hats_bytes){header + f->header_size, size};
    const hats_bytes head = {covered, f->header_size - TYPE_AT};
    return hats_pebble_checksum(&f->crc, head, *payload) == hats_load_le(header, 4) ? SOUND
                                                                                    : CORRUPT;
}

static bool bears_number(const framing *f, size_t at, uint32_t number) {
    return hats_load_le(f->file.data + at + MANIFEST_HEADER, 4) == number;
}

static chunk_state take_chunk(framing *f, uint32_t *type, hats_bytes *payload) {
    const size_t left_in_block = BLOCK_SIZE - f->offset % BLOCK_SIZE;
    f->offset += left_in_block < f->header_size ? left_in_block : 0;
    if (f->offset >= f->file.size) {
        return FOREIGN;
    }
    if (f->file.size - f->offset < f->header_size) {
        return CUT_OFF;
    }
    const chunk_state state = check_chunk(f, f->offset, type, payload);
    if (is_log(f) && !bears_number(f, f->offset, f->number)) {
        /* A checksum that holds under the right number shows that only the number is damaged. */
        return state == SOUND ? CORRUPT : FOREIGN;
    }
    f->offset += state == SOUND ? f->header_size + payload->size : 0;
    return state;
}

/* True if the log was written on past `offset`, so that what stopped the reading is not its end. */
static bool goes_on(const framing *f) {
    size_t suspects = 0;
    for (size_t at = f->offset + 1; at + LOG_HEADER <= f->file.size; at++) {
        const uint8_t kind = f->file.data[at + TYPE_AT];
        if (kind < WHOLE_CHUNK + 4 || kind > LAST_CHUNK + 4) {
            continue;
        }
        uint32_t type;
        hats_bytes payload;
        const bool is_closing_mark = at + LOG_HEADER == f->file.size &&
                                     at >= f->offset + LOG_HEADER && kind == WHOLE_CHUNK + 4 &&
                                     hats_load_le(f->file.data + at + 4, 2) == 0 &&
                                     bears_number(f, at, f->number + 1);
        if (is_closing_mark ||
            (bears_number(f, at, f->number) &&
             (++suspects > MAX_SUSPECTS || check_chunk(f, at, &type, &payload) == SOUND))) {
            return true;
        }
    }
    return false;
}

typedef bool record_reader(void *context, hats_bytes record, hats_error *error);

static bool read_records(framing *f, record_reader *read, void *context, hats_pebble_end *end,
                         hats_error *error) {
    hats_crc32c_init(&f->crc);
    hats_buffer record = {0};
    bool is_within = false;
    bool ok = true;
    uint32_t type;
    hats_bytes payload;
    chunk_state state = SOUND;
    end->offset = 0;
    while (ok && (state = take_chunk(f, &type, &payload)) == SOUND) {
        ok = is_within == (type >= MIDDLE_CHUNK) ||
             hats_fail(error, "its chunks are out of order after offset %zu", end->offset);
        hats_buffer_append(&record, payload.data, payload.size);
        is_within = type == FIRST_CHUNK || type == MIDDLE_CHUNK;
        if (ok && !is_within) {
            ok = (!record.failed || hats_out_of_memory(error)) &&
                 read(context, hats_buffer_bytes(&record), error);
            hats_buffer_truncate(&record, 0);
            end->offset = f->offset;
        }
    }
    hats_buffer_free(&record);
    end->ending = state == CORRUPT                ? HATS_PEBBLE_BAD_CHECKSUM
                  : state == CUT_OFF || is_within ? HATS_PEBBLE_CUT
                                                  : HATS_PEBBLE_WHOLE;
    if (ok && (is_log(f) ? goes_on(f) : state == CORRUPT)) {
        return hats_fail(error, "it is damaged: bad checksum or header at offset %zu", f->offset);
    }
    return ok;
}

static bool take_varint(hats_bytes *rest, uint64_t *value) {
    *value = 0;
    hats_bytes byte;
    for (uint32_t shift = 0; shift < 64 && hats_take(rest, 1, &byte); shift += 7) {
        *value |= (uint64_t)(byte.data[0] & 127) << shift;
        if (byte.data[0] < 128) {
            return true;
        }
    }
    return false;
}

static bool take_string(hats_bytes *rest, hats_bytes *string) {
    uint64_t size;
    return take_varint(rest, &size) && size <= rest->size && hats_take(rest, (size_t)size, string);
}

static bool read_batch(void *context, hats_bytes rest, hats_error *error) {
    hats_pebble_sequence *sequence = context;
    hats_bytes part;
    if (!hats_take(&rest, 12, &part)) {
        return hats_fail(error, "a record is too short");
    }
    const uint64_t first = hats_load_le(part.data, 8);
    const uint64_t count = hats_load_le(part.data + 8, 4);
    if (sequence->has_any && first != sequence->next) {
        return hats_fail(error,
                         "operation %" PRIu64 " stands where %" PRIu64
                         " should, so a log or part of one is missing",
                         first, sequence->next);
    }
    *sequence = (hats_pebble_sequence){true, first + count};
    uint64_t found = 0;
    for (; hats_take(&rest, 1, &part); found++) {
        const uint8_t kind = part.data[0];
        if (kind != DELETE && kind != SET && kind != DELETE_RANGE) {
            return hats_fail(error, "unknown Pebble format: an operation of kind %u", kind);
        }
        if (!take_string(&rest, &part) || (kind != DELETE && !take_string(&rest, &part))) {
            return hats_fail(error, "a record ends within an operation");
        }
    }
    return found == count || hats_fail(error, "a record miscounts its operations");
}

bool hats_pebble_check_log(hats_bytes file, uint64_t number, hats_pebble_sequence *sequence,
                           hats_pebble_end *end, hats_error *error) {
    framing f = {.file = file, .header_size = LOG_HEADER, .number = (uint32_t)number};
    return read_records(&f, read_batch, sequence, end, error);
}

typedef struct {
    hats_pebble_manifest *manifest;
    uint64_t edits;
} manifest_reader;

static bool take_table(hats_bytes *rest, uint64_t tag, hats_pebble_table *table) {
    uint64_t number;
    hats_bytes string;
    if (!take_varint(rest, &number) || !take_varint(rest, &table->number)) {
        return false;
    }
    if (tag == TAG_TABLE_DELETED) {
        return true;
    }
    bool ok = take_varint(rest, &table->size);
    for (size_t bound = 0; ok && bound < 2; bound++) {
        ok = take_string(rest, &string);
    }
    for (size_t bound = 0; ok && tag != TAG_TABLE && bound < 2; bound++) {
        ok = take_varint(rest, &number);
    }
    while (ok && tag == TAG_TABLE_WITH_FIELDS && (ok = take_varint(rest, &number)) && number != 1) {
        ok = take_string(rest, &string);
    }
    return ok;
}

static bool malformed_edit(hats_error *error) {
    return hats_fail(error, "a record ends within one of its fields");
}

static bool read_table_edit(manifest_reader *r, hats_bytes *rest, uint64_t tag, hats_error *error) {
    hats_pebble_manifest *m = r->manifest;
    hats_pebble_table *tables = hats_grow(m->tables, &m->capacity, m->count + 1, sizeof *tables);
    if (tables == NULL) {
        return hats_out_of_memory(error);
    }
    m->tables = tables;
    tables[m->count] = (hats_pebble_table){.order = 2 * r->edits + (tag != TAG_TABLE_DELETED)};
    return take_table(rest, tag, &tables[m->count++]) || malformed_edit(error);
}

static bool read_tag(manifest_reader *r, hats_bytes *rest, uint64_t tag, hats_error *error) {
    uint64_t ignored;
    hats_bytes name;
    switch (tag) {
    case TAG_COMPARATOR:
        return (take_string(rest, &name) && hats_bytes_is(name, "leveldb.BytewiseComparator")) ||
               hats_fail(error, "unknown Pebble format: its keys are not in bytewise order");
    case TAG_FIRST_LOG:
        return take_varint(rest, &r->manifest->first_log) || malformed_edit(error);
    case TAG_LAST_SEQUENCE:
        return take_varint(rest, &r->manifest->last_sequence) || malformed_edit(error);
    case TAG_NEXT_FILE:
    case TAG_PREVIOUS_LOG:
        return take_varint(rest, &ignored) || malformed_edit(error);
    case TAG_TABLE_DELETED:
    case TAG_TABLE:
    case TAG_TABLE_WITH_SEQUENCES:
    case TAG_TABLE_WITH_FIELDS:
        return read_table_edit(r, rest, tag, error);
    default:
        return hats_fail(error, "unknown Pebble format: a record has the tag %" PRIu64, tag);
    }
}

static bool read_edit(void *context, hats_bytes rest, hats_error *error) {
    manifest_reader *r = context;
    r->edits++;
    bool ok = true;
    for (uint64_t tag; ok && rest.size > 0;) {
        ok = (take_varint(&rest, &tag) || malformed_edit(error)) && read_tag(r, &rest, tag, error);
    }
    return ok;
}

static int by_number_then_order(const void *left, const void *right) {
    const hats_pebble_table *a = left;
    const hats_pebble_table *b = right;
    return a->number != b->number ? (a->number > b->number) - (a->number < b->number)
                                  : (a->order > b->order) - (a->order < b->order);
}

bool hats_pebble_read_manifest(hats_bytes file, hats_pebble_manifest *manifest,
                               hats_pebble_end *end, hats_error *error) {
    framing f = {.file = file, .header_size = MANIFEST_HEADER};
    manifest_reader reader = {manifest, 0};
    if (!read_records(&f, read_edit, &reader, end, error)) {
        return false;
    }
    hats_pebble_table *tables = manifest->tables;
    if (manifest->count > 0) {
        qsort(tables, manifest->count, sizeof *tables, by_number_then_order);
    }
    size_t live = 0;
    for (size_t i = 0; i < manifest->count; i++) {
        const bool is_last = i + 1 == manifest->count || tables[i + 1].number != tables[i].number;
        if (is_last && tables[i].order % 2 == 1) {
            tables[live++] = tables[i];
        }
    }
    manifest->count = live;
    return reader.edits > 0 || hats_fail(error, "it has no whole record");
}
