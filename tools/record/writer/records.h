/* Checksummed records, which all the recorder's changing files are made of, and the fields in them.
 *
 *     record = "hats" || u32 size || u32 CRC-32(body) || u32 CRC-32(the above || u64 offset) ||
 * body
 *
 * The checksums find torn writes and damage. They are no defence against whoever can write here. */
#ifndef HATS_RECORD_RECORDS_H
#define HATS_RECORD_RECORDS_H

#include "base/buffer.h"
#include "merkle/range.h"

enum {
    HATS_RECORD_PREFIX = 16
};

uint32_t hats_crc32(uint32_t so_far, hats_bytes bytes);

/* Append the body between these two. `out` will be written to its file at `out_offset`. */
size_t hats_record_begin(hats_buffer *out);
void hats_record_end(hats_buffer *out, size_t begun, uint64_t out_offset);

/* Takes the record that is at `*offset` of its file, and advances both. If it is not whole and
 * sound, nothing changes. */
HATS_MUST_USE bool hats_record_take(hats_bytes *cursor, uint64_t *offset, hats_bytes *body);

/* Whether another record starts where the first in `rest` says that it ends. A crash tears only the
 * last record, so a bad one with a successor was damaged later. It does not search for one, because
 * a log's lines can be made to look like a record. */
bool hats_record_follows(hats_bytes rest, uint64_t offset);

/* u32 size || bytes */
void hats_field_append(hats_buffer *out, hats_bytes bytes);
HATS_MUST_USE bool hats_field_take(hats_bytes *cursor, hats_bytes *bytes);

/* u64 begin || u64 end || field(hashes) */
void hats_range_append(hats_buffer *out, const hats_range *range);
HATS_MUST_USE bool hats_range_take(hats_bytes *cursor, hats_range *range);

#endif
