/* The input is read as a segment, as an erasure, and as the bare index of a chunk. */
#include "fuzz.h"
#include "trail/erasure.h"
#include "trail/leaves.h"
#include "trail/lines.h"
#include "trail/withhold.h"

#include <stdlib.h>

static bool count_bytes(void *total, const hats_trail_line *line, hats_error *error) {
    (void)error;
    *(size_t *)total += line->bytes.size;
    return true;
}

static bool take_chunk(const hats_chunk *chunk, hats_line_joiner *joiner, hats_range *tree) {
    hats_chunk_place hashed = {0}, joined = {0};
    hats_trail_entry entry;
    hats_error error;
    hats_chunk_hash(chunk, hats_cpu_at_most(HATS_CPU_AVX512), &hashed, UINT64_MAX, tree);
    bool ok = tree->end == chunk->first + chunk->count && hashed.text == chunk->text_size;
    while (ok && hats_chunk_next(chunk, &joined, &entry)) {
        ok = hats_line_joiner_take(joiner, &entry, &error);
    }
    return ok;
}

/* Whatever the chunks' text holds must come out as lines, once. */
static void read_as_segment(hats_bytes file) {
    static hats_segment_reader reader;
    static hats_chunk_room room;
    const hats_scope everything = {.since = INT64_MIN, .until = INT64_MAX};
    size_t stored = 0, shown = 0;
    hats_trail_sources sources = {0};
    hats_line_joiner joiner = {.scope = &everything,
                               .sources = &sources,
                               .visit = count_bytes,
                               .context = &shown,
                               .longest = SIZE_MAX};
    hats_range tree;
    hats_error error;
    bool has_chunk = true;
    bool ok = hats_segment_open(&reader, hats_source_of_bytes(&file), 1, &sources, &error) &&
              (!reader.has_head ||
               hats_range_load(&tree, 0, reader.head.statement.first, reader.head.frontier));
    while (ok && (ok = hats_segment_next(&reader, &room, &has_chunk, &error)) && has_chunk &&
           hats_chunk_unpack_text(&room) == NULL) {
        stored += room.chunk.text_size;
        ok = take_chunk(&room.chunk, &joiner, &tree);
    }
    if (!ok || !hats_line_joiner_flush(&joiner, &error) || shown != stored) {
        abort();
    }
    hats_line_joiner_free(&joiner);
    hats_sources_free(&sources);
}

static bool pick_odd(void *file, const hats_segment_reader *reader, const hats_trail_entry *entry,
                     bool *is_picked, hats_error *error) {
    (void)file;
    (void)reader;
    (void)error;
    *is_picked = entry->number % 2 == 1;
    return true;
}

static bool append_to(void *file, hats_bytes bytes, hats_error *error) {
    hats_buffer *out = file;
    hats_buffer_append(out, bytes.data, bytes.size);
    return !out->failed || hats_out_of_memory(error);
}

static bool withhold_odd(hats_bytes file, hats_buffer *out) {
    static hats_segment_reader reader;
    static hats_withholder withholder = {.pick = pick_odd, .write = append_to};
    hats_trail_sources sources = {0};
    hats_error error;
    withholder.context = out;
    const bool ok = hats_segment_open(&reader, hats_source_of_bytes(&file), 1, &sources, &error) &&
                    hats_withhold(&withholder, &reader, &error);
    withholder.context = NULL;
    hats_sources_free(&sources);
    return ok;
}

/* A sound segment is still sound with lines withheld, and withholding them again changes nothing.
 */
static void rewrite_as_segment(hats_bytes file) {
    hats_buffer once = {0}, twice = {0};
    if (withhold_odd(file, &once) &&
        !(withhold_odd(hats_buffer_bytes(&once), &twice) &&
          hats_bytes_equal(hats_buffer_bytes(&once), hats_buffer_bytes(&twice)))) {
        abort();
    }
    hats_buffer_free(&once);
    hats_buffer_free(&twice);
}

static void read_as_index(hats_bytes index) {
    hats_chunk chunk = {0};
    hats_chunk_place place = {0};
    hats_trail_entry entry;
    if (hats_chunk_parse(index, &chunk) != NULL) {
        return;
    }
    while (hats_chunk_next(&chunk, &place, &entry)) {
    }
    if (place.text != chunk.text_size || chunk.extras + place.extras != index.data + index.size) {
        abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const hats_bytes input = {data, size};
    hats_erasure erasure;
    read_as_segment(input);
    rewrite_as_segment(input);
    read_as_index(input);
    if (hats_erasure_parse(input, &erasure) == NULL && hats_erasure_reach(&erasure, size) < size) {
        abort();
    }
    return 0;
}
