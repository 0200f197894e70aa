#include "state_file.h"

#include "base/take.h"
#include "records.h"

#include <inttypes.h>

#define MAGIC "HATSREC1"
#define YEAR_10000 UINT64_C(253402300800000)

static void append_sealed_end(hats_buffer *out, const hats_sealed_end *sealed) {
    const size_t begun = hats_record_begin(out);
    hats_buffer_append_text(out, MAGIC);
    hats_buffer_append(out, sealed->trail_id, HATS_UUID_SIZE);
    hats_buffer_append_le(out, sealed->number, 8);
    hats_buffer_append_le(out, (uint64_t)sealed->closed, 8);
    hats_buffer_append(out, sealed->node_hash, HATS_HASH_SIZE);
    hats_buffer_append(out, sealed->seal_digest, HATS_HASH_SIZE);
    hats_buffer_append_le(out, sealed->file_crc, 4);
    hats_range_append(out, &sealed->tree);
    hats_record_end(out, begun, 0);
}

static bool take_time(hats_bytes *cursor, int64_t *time) {
    uint64_t value = 0;
    if (!hats_take_le(cursor, 8, &value) || value >= YEAR_10000) {
        return false;
    }
    *time = (int64_t)value;
    return true;
}

static bool take_crc(hats_bytes *cursor, uint32_t *crc) {
    uint64_t value = 0;
    const bool ok = hats_take_le(cursor, 4, &value);
    *crc = (uint32_t)value;
    return ok;
}

static bool take_sealed_end(hats_bytes body, hats_sealed_end *sealed) {
    return hats_take_prefix(&body, MAGIC) &&
           hats_take_copy(&body, HATS_UUID_SIZE, sealed->trail_id) &&
           hats_take_le(&body, 8, &sealed->number) && take_time(&body, &sealed->closed) &&
           hats_take_copy(&body, HATS_HASH_SIZE, sealed->node_hash) &&
           hats_take_copy(&body, HATS_HASH_SIZE, sealed->seal_digest) &&
           take_crc(&body, &sealed->file_crc) && hats_range_take(&body, &sealed->tree) &&
           sealed->tree.begin == 0 && body.size == 0;
}

static hats_bytes tail_of(const hats_buffer *buffer, size_t from) {
    return from < buffer->size ? (hats_bytes){buffer->data + from, buffer->size - from}
                               : (hats_bytes){0};
}

/* Two fields: the entries from `from` on, spelt as a chunk's index, and their text. */
static void append_entries(hats_buffer *out, const hats_chunk_builder *builder,
                           hats_chunk_place from) {
    const size_t count = builder->count - from.done;
    const hats_bytes extras = tail_of(&builder->extras, from.extras);
    hats_buffer_append_le(out, count > 0 ? 5 + sizeof builder->seed + 13 * count + extras.size : 0,
                          4);
    if (count > 0) {
        const hats_chunk chunk = hats_builder_view(builder);
        hats_buffer_append_le(out, count, 4);
        hats_buffer_append_byte(out, 1);
        hats_buffer_append(out, builder->seed, sizeof builder->seed);
        hats_buffer_append(out, chunk.kinds + from.done, count);
        hats_buffer_append(out, chunk.steps + 4 * from.done, 4 * count);
        hats_buffer_append(out, chunk.sources + 4 * from.done, 4 * count);
        hats_buffer_append(out, chunk.lengths + 4 * from.done, 4 * count);
        hats_buffer_append(out, extras.data, extras.size);
    }
    hats_field_append(out, tail_of(&builder->text, from.text));
}

static void append_commit(hats_buffer *out, hats_draft *draft, bool is_whole, uint64_t offset) {
    const hats_bytes full = hats_buffer_bytes(&draft->full_chunks);
    hats_range tree;
    hats_draft_tree(draft, &tree);
    const size_t begun = hats_record_begin(out);
    hats_buffer_append_le(out, (uint64_t)draft->opened, 8);
    hats_buffer_append_le(out, (uint64_t)draft->alive, 8);
    hats_buffer_append_le(out, draft->chunks_size + full.size, 8);
    hats_buffer_append_le(out, hats_crc32(draft->chunks_crc, full), 4);
    hats_range_append(out, &tree);
    hats_field_append(out, hats_buffer_bytes(&draft->head));
    hats_buffer_append_le(out, draft->chunk.first, 8);
    hats_buffer_append_le(out, (uint64_t)draft->chunk.time_before, 8);
    append_entries(out, &draft->chunk, is_whole ? (hats_chunk_place){0} : draft->committed);
    hats_table_append(out, &draft->marks, is_whole);
    hats_table_append(out, &draft->unfinished, is_whole);
    hats_record_end(out, begun, offset);
}

void hats_state_append_whole(hats_buffer *out, hats_draft *draft) {
    append_sealed_end(out, &draft->sealed);
    append_commit(out, draft, true, 0);
}

void hats_state_append_commit(hats_buffer *out, hats_draft *draft, uint64_t file_size) {
    append_commit(out, draft, false, file_size);
}

static bool malformed(hats_error *error) {
    return hats_fail(error, "a record does not hold what it should");
}

static bool add_entries(hats_draft *draft, hats_chunk *entries, hats_error *error) {
    hats_chunk_builder *builder = &draft->chunk;
    hats_chunk_place place = {0};
    hats_trail_entry entry;
    entries->time_before = builder->last_time;
    while (hats_chunk_next(entries, &place, &entry)) {
        if (entry.time > draft->alive ||
            !hats_builder_has_room(builder, entry.kind, entry.bytes.size)) {
            return malformed(error);
        }
        if (!hats_builder_add(builder, &entry)) {
            return hats_out_of_memory(error);
        }
    }
    return true;
}

static bool take_entries(hats_bytes *cursor, hats_draft *draft, hats_error *error) {
    hats_chunk_builder *builder = &draft->chunk;
    uint64_t first = 0;
    int64_t time_before = 0;
    hats_bytes index, text;
    hats_chunk entries = {0};
    if (!hats_take_le(cursor, 8, &first) || !take_time(cursor, &time_before) ||
        !hats_field_take(cursor, &index) || !hats_field_take(cursor, &text)) {
        return malformed(error);
    }
    if (index.size > 0 && (hats_chunk_parse(index, &entries) != NULL || entries.seed == NULL)) {
        return malformed(error);
    }
    if (entries.text_size != text.size) {
        return malformed(error);
    }
    entries.text = text.data;
    if ((builder->count == 0 || first != builder->first) &&
        !hats_builder_start(builder, first, time_before, entries.seed, error)) {
        return false;
    }
    return add_entries(draft, &entries, error);
}

static bool take_commit(hats_bytes body, hats_draft *draft, hats_error *error) {
    hats_bytes head;
    if (!take_time(&body, &draft->opened) || !take_time(&body, &draft->alive) ||
        !hats_take_le(&body, 8, &draft->chunks_size) || !take_crc(&body, &draft->chunks_crc) ||
        !hats_range_take(&body, &draft->tree) || !hats_field_take(&body, &head)) {
        return malformed(error);
    }
    hats_buffer_truncate(&draft->head, 0);
    hats_buffer_append(&draft->head, head.data, head.size);
    if (draft->head.failed) {
        return hats_out_of_memory(error);
    }
    return take_entries(&body, draft, error) && hats_table_take(&body, &draft->marks, error) &&
           hats_table_take(&body, &draft->unfinished, error) &&
           (body.size == 0 || malformed(error));
}

static bool is_consistent(const hats_draft *draft) {
    const hats_chunk_builder *chunk = &draft->chunk;
    hats_segment_head head;
    if (draft->head.size > 0 &&
        (chunk->count > 0 || hats_segment_head_parse(hats_buffer_bytes(&draft->head),
                                                     draft->sealed.number, &head) != NULL)) {
        return false;
    }
    return draft->tree.begin == 0 && chunk->first >= draft->sealed.tree.end &&
           chunk->first <= draft->tree.end && chunk->count == draft->tree.end - chunk->first &&
           draft->sealed.closed <= draft->opened && draft->opened <= draft->alive &&
           draft->alive - draft->opened < HATS_SEGMENT_MAX_MS;
}

bool hats_state_parse(hats_bytes file, hats_draft *draft, uint64_t *sound_size, hats_error *error) {
    hats_bytes body;
    size_t commits = 0;
    *sound_size = 0;
    if (!hats_record_take(&file, sound_size, &body) || !take_sealed_end(body, &draft->sealed)) {
        return hats_fail(error, "it does not start as it should");
    }
    for (; hats_record_take(&file, sound_size, &body); commits++) {
        if (!take_commit(body, draft, error)) {
            return false;
        }
    }
    if (commits == 0 || hats_record_follows(file, *sound_size)) {
        return hats_fail(error, "the record at byte %" PRIu64 " fails its checksum", *sound_size);
    }
    if (!is_consistent(draft)) {
        return hats_fail(error, "its records contradict each other");
    }
    const hats_chunk_builder *chunk = &draft->chunk;
    draft->added.begin = draft->added.end = draft->tree.end;
    draft->hashed = (hats_chunk_place){chunk->count, chunk->text.size, chunk->extras.size,
                                       chunk->last_time - chunk->time_before};
    hats_draft_settle(draft);
    return true;
}
