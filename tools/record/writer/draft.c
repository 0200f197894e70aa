#include "draft.h"

#include "records.h"
#include "trail/leaves.h"

#include <errno.h>
#include <sys/random.h>

enum {
    MAX_TEXT = 256 * 1024 * 1024,

    /* These keep any one segment well within what a verifier reads. */
    MAX_OTHER = 64 * 1024 * 1024,
    MAX_SOURCES = 100000,

    SLOW_CHUNK_MS = 60 * 1000,
    SMALL_CHUNK = 1024 * 1024,
};

_Static_assert((int)HATS_WRITER_MAX_LINE <= (int)MAX_TEXT, "any step must fit an empty segment");

bool hats_draft_is_begun(const hats_draft *draft) {
    return draft->chunk.count > 0 || draft->added.end > draft->sealed.tree.end;
}

static bool start_chunk(hats_draft *draft, int64_t time_before, hats_error *error) {
    uint8_t seed[HATS_CHUNK_SEED_SIZE];
    if (getentropy(seed, sizeof seed) != 0) {
        return hats_fault(error, "the system gives no random numbers: %s", strerror(errno));
    }
    draft->hashed = draft->committed = (hats_chunk_place){0};
    return hats_builder_start(&draft->chunk, draft->added.end, time_before, seed, error);
}

static void hash_new_entries(hats_draft *draft) {
    if (draft->hashed.done < draft->chunk.count) {
        const hats_chunk chunk = hats_builder_view(&draft->chunk);
        hats_chunk_hash(&chunk, draft->cpu, &draft->hashed, UINT64_MAX, &draft->added);
    }
}

/* A quiet log has time to spare, and needs the room, because each segment's signatures take 24 KB.
 */
static bool end_chunk(hats_draft *draft, hats_error *error) {
    hats_chunk_builder *chunk = &draft->chunk;
    chunk->packs_hard = chunk->last_time - chunk->time_before >= SLOW_CHUNK_MS ||
                        draft->text_size + draft->other_size <= SMALL_CHUNK;
    hash_new_entries(draft);
    return hats_builder_pack(chunk, &draft->full_chunks, error) &&
           start_chunk(draft, chunk->last_time, error);
}

static bool add_entry(hats_draft *draft, hats_entry_kind kind, uint32_t source, hats_bytes bytes,
                      hats_error *error) {
    if (bytes.size == 0) {
        return true;
    }
    if (!hats_builder_has_room(&draft->chunk, kind, bytes.size) && !end_chunk(draft, error)) {
        return false;
    }
    *(hats_is_text_kind(kind) ? &draft->text_size : &draft->other_size) += bytes.size;
    const hats_trail_entry entry = {
        .time = draft->alive, .kind = kind, .source = source, .bytes = bytes};
    return hats_builder_add(&draft->chunk, &entry) || hats_out_of_memory(error);
}

bool hats_draft_begin(hats_draft *draft, int64_t opened, hats_bytes watching, hats_error *error) {
    draft->opened = draft->alive = opened;
    draft->text_size = draft->other_size = 0;
    json_decref(draft->source_numbers);
    draft->source_numbers = json_object();
    return start_chunk(draft, opened, error) &&
           add_entry(draft, HATS_ENTRY_EVENT, 0, watching, error);
}

bool hats_draft_has_room(const hats_draft *draft, const hats_writer_step *step) {
    return draft->text_size + step->text.size <= MAX_TEXT && draft->other_size < MAX_OTHER &&
           json_object_size(draft->source_numbers) < MAX_SOURCES;
}

static bool declare(hats_draft *draft, hats_bytes name, uint32_t *number, hats_error *error) {
    json_t *numbers = draft->source_numbers;
    const json_t *known = json_object_getn(numbers, (const char *)name.data, name.size);
    if (known != NULL) {
        *number = (uint32_t)json_integer_value(known);
        return true;
    }
    *number = (uint32_t)json_object_size(numbers) + 1;
    if (json_object_setn_new_nocheck(numbers, (const char *)name.data, name.size,
                                     json_integer(*number)) != 0) {
        return hats_out_of_memory(error);
    }
    const bool is_resumed = hats_table_get(&draft->unfinished, name).size > 0;
    return add_entry(draft, is_resumed ? HATS_ENTRY_RESUMED_SOURCE : HATS_ENTRY_SOURCE, *number,
                     name, error);
}

bool hats_draft_mention(hats_draft *draft, hats_bytes source, hats_error *error) {
    uint32_t number = 0;
    return !hats_draft_has_room(draft, &(hats_writer_step){0}) ||
           declare(draft, source, &number, error);
}

/* The size of the entry that `rest` starts with. */
static size_t measure_entry(const hats_writer_step *step, hats_bytes rest, hats_entry_kind *kind) {
    if (step->is_one_line) {
        *kind = rest.size > HATS_ENTRY_MAX_SIZE ? HATS_ENTRY_PIECE : HATS_ENTRY_LINE;
        return rest.size > HATS_ENTRY_MAX_SIZE ? HATS_ENTRY_MAX_SIZE : rest.size;
    }
    const uint8_t *end = memchr(rest.data, '\n', rest.size);
    *kind = end != NULL || step->ends_line ? HATS_ENTRY_LINE : HATS_ENTRY_PIECE;
    return end != NULL ? (size_t)(end - rest.data) + 1 : rest.size;
}

static bool add_text(hats_draft *draft, const hats_writer_step *step, uint32_t source,
                     hats_error *error) {
    hats_entry_kind kind = HATS_ENTRY_LINE;
    for (hats_bytes rest = step->text, part;
         rest.size > 0 && hats_take(&rest, measure_entry(step, rest, &kind), &part);) {
        if (!add_entry(draft, kind, source, part, error)) {
            return false;
        }
    }
    return hats_table_set(&draft->unfinished, step->source,
                          hats_bytes_of(kind == HATS_ENTRY_PIECE ? "1" : "")) ||
           hats_out_of_memory(error);
}

bool hats_draft_add(hats_draft *draft, const hats_writer_step *step, hats_error *error) {
    uint32_t source = 0;
    const bool has_entries = step->event.size > 0 || step->loss.size > 0 || step->text.size > 0;
    if (has_entries && step->source.size > 0 && !declare(draft, step->source, &source, error)) {
        return false;
    }
    if (!add_entry(draft, HATS_ENTRY_EVENT, source, step->event, error) ||
        !add_entry(draft, HATS_ENTRY_LOSS, source, step->loss, error)) {
        return false;
    }
    if (step->text.size > 0 && !add_text(draft, step, source, error)) {
        return false;
    }
    for (size_t i = 0; i < step->mark_count; i++) {
        if (!hats_table_set(&draft->marks, step->marks[i].key, step->marks[i].value)) {
            return hats_out_of_memory(error);
        }
    }
    return true;
}

void hats_draft_tree(hats_draft *draft, hats_range *tree) {
    hash_new_entries(draft);
    *tree = draft->tree;
    hats_range_join(tree, &draft->added);
}

static void empty_added(hats_draft *draft) {
    draft->added.begin = draft->added.end = draft->tree.end;
    draft->added.count = 0;
}

void hats_draft_settle(hats_draft *draft) {
    hash_new_entries(draft);
    hats_range_join(&draft->tree, &draft->added);
    empty_added(draft);
    draft->committed = draft->hashed;
    draft->chunks_size += draft->full_chunks.size;
    draft->chunks_crc = hats_crc32(draft->chunks_crc, hats_buffer_bytes(&draft->full_chunks));
    hats_buffer_truncate(&draft->full_chunks, 0);
    hats_table_settle(&draft->marks);
    hats_table_settle(&draft->unfinished);
}

bool hats_draft_sign(hats_draft *draft, const hats_trail_names *names, const hats_secret_key *key,
                     int64_t closed, hats_error *error) {
    if (draft->chunk.count > 0 && !end_chunk(draft, error)) {
        return false;
    }
    const hats_sealed_end *sealed = &draft->sealed;
    const hats_public_key *public_key = hats_secret_key_public(key);
    const int64_t last = draft->chunk.last_time;
    hats_range tree;
    hats_draft_tree(draft, &tree);
    hats_segment_head head = {.statement = {.trail = *names,
                                            .number = sealed->number,
                                            .opened = draft->opened,
                                            .closed = closed > last ? closed : last + 1,
                                            .first = sealed->tree.end,
                                            .count = tree.end - sealed->tree.end},
                              .frontier = hats_range_bytes(&sealed->tree),
                              .key = {public_key->bytes, sizeof public_key->bytes}};
    memcpy(head.statement.key_id, public_key->id, HATS_HASH_SIZE);
    memcpy(head.statement.predecessor_hash, sealed->node_hash, HATS_HASH_SIZE);
    hats_range_root(&tree, head.statement.root);

    hats_node_body node;
    uint8_t node_hash[HATS_HASH_SIZE];
    hats_triple_signature signature;
    hats_segment_node(&head.statement, &node, node_hash);
    if (!hats_secret_key_sign(key, (hats_bytes){node_hash, sizeof node_hash}, &signature, error)) {
        return false;
    }
    for (size_t family = 0; family < HATS_FAMILY_COUNT; family++) {
        head.signatures[family] = hats_triple_signature_part(&signature, (hats_family)family);
    }
    hats_segment_head_write(&draft->head, &head);
    if (draft->head.failed) {
        return hats_out_of_memory(error);
    }
    const char *wrong =
        hats_segment_head_parse(hats_buffer_bytes(&draft->head), sealed->number, &head);
    return wrong == NULL || hats_fault(error, "the segment cannot be sealed: %s", wrong);
}

void hats_head_digests(const hats_segment_head *head, uint8_t node_hash[HATS_HASH_SIZE],
                       uint8_t seal_digest[HATS_HASH_SIZE]) {
    hats_node_body node;
    hats_segment_node(&head->statement, &node, node_hash);
    hats_seal_digest(node_hash, head->statement.key_id, head->signatures, seal_digest);
}

uint32_t hats_draft_file_crc(const hats_draft *draft) {
    return hats_crc32(draft->chunks_crc, hats_buffer_bytes(&draft->head));
}

bool hats_draft_turn(hats_draft *draft, hats_range *seal, hats_error *error) {
    hats_sealed_end *sealed = &draft->sealed;
    hats_segment_head head;
    if (hats_segment_head_parse(hats_buffer_bytes(&draft->head), sealed->number, &head) != NULL) {
        return hats_fault(error, "the segment was not signed");
    }
    hats_head_digests(&head, sealed->node_hash, sealed->seal_digest);
    *seal = draft->added;
    hats_range_add_seal(seal, head.statement.closed, sealed->seal_digest);
    hats_range_join(&draft->tree, seal);
    empty_added(draft);
    sealed->tree = draft->tree;
    sealed->file_crc = hats_draft_file_crc(draft);
    sealed->number++;
    sealed->closed = draft->opened = draft->alive = head.statement.closed;
    draft->chunks_size = 0;
    draft->chunks_crc = 0;
    hats_buffer_truncate(&draft->head, 0);
    return start_chunk(draft, sealed->closed, error);
}

void hats_draft_free(hats_draft *draft) {
    hats_table_free(&draft->marks);
    hats_table_free(&draft->unfinished);
    hats_builder_free(&draft->chunk);
    hats_buffer_free(&draft->head);
    hats_buffer_free(&draft->full_chunks);
    json_decref(draft->source_numbers);
    draft->source_numbers = NULL;
}
