#include "sealed_range.h"

#include "base/file.h"
#include "draft.h"
#include "records.h"
#include "trail/leaves.h"
#include "trail/segment.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

/* The last segment that starts at or before `entry`, or else the first. */
static bool find_segment(const char *directory, uint64_t entry, hats_stored_head *found,
                         hats_error *error) {
    hats_segment_span span;
    if (!hats_find_segments(directory, &span, error)) {
        return false;
    }
    while (span.end - span.begin > 1) {
        const uint64_t middle = span.begin + (span.end - span.begin) / 2;
        if (!hats_read_head(directory, middle, found, error)) {
            return false;
        }
        *(found->head.statement.first <= entry ? &span.begin : &span.end) = middle;
    }
    return hats_read_head(directory, span.begin, found, error);
}

/* A segment's entries in three parts, of which the middle one is wanted. */
typedef struct {
    hats_range parts[3];
    uint64_t ends[3];
} split_tree;

static bool hash_chunks(hats_segment_reader *reader, split_tree *split, hats_error *error) {
    hats_chunk_room room = {0};
    hats_cpu cpu = HATS_CPU_PORTABLE;
    bool has_chunk = false;
    bool ok = hats_cpu_from_environment(&cpu, error);
    while (ok && (ok = hats_segment_next(reader, &room, &has_chunk, error)) && has_chunk &&
           (reader->damage = hats_chunk_unpack_text(&room)) == NULL) {
        hats_chunk_place place = {0};
        for (size_t i = 0; i < HATS_COUNT(split->parts); i++) {
            hats_chunk_hash(&room.chunk, cpu, &place, split->ends[i], &split->parts[i]);
        }
    }
    hats_chunk_room_free(&room);
    return ok;
}

static bool gives_root(const split_tree *split, const hats_segment_statement *stated) {
    hats_range tree = split->parts[0];
    uint8_t root[HATS_HASH_SIZE];
    hats_range_join(&tree, &split->parts[1]);
    hats_range_join(&tree, &split->parts[2]);
    hats_range_root(&tree, root);
    return memcmp(root, stated->root, sizeof root) == 0;
}

/* All of the segment is hashed, so that an altered one gives an error and not a false proof. */
static bool add_stored(const char *path, const hats_segment_head *head, uint64_t end,
                       hats_range *range, hats_error *error) {
    const hats_segment_statement *stated = &head->statement;
    split_tree split = {
        .parts = {[1] = {.begin = range->end, .end = range->end}, [2] = {.begin = end, .end = end}},
        .ends = {range->end, end, UINT64_MAX}};
    hats_file_position file = {.fd = open(path, O_RDONLY | O_CLOEXEC), .name = path};
    if (file.fd < 0) {
        return hats_cannot(error, path, "open");
    }
    hats_trail_sources sources = {0};
    hats_segment_reader reader = {0};
    const bool is_loaded = hats_range_load(&split.parts[0], 0, stated->first, head->frontier);
    bool ok =
        hats_segment_open(&reader, hats_source_of_file(&file), stated->number, &sources, error);
    const bool is_same = ok && is_loaded && reader.has_head &&
                         reader.head.statement.first == stated->first &&
                         reader.head.statement.count == stated->count;
    ok = ok && (!is_same || hash_chunks(&reader, &split, error));
    if (ok && (!is_same || reader.damage != NULL || !gives_root(&split, stated))) {
        ok = hats_fail(error, "%s: the segment is altered", path);
    }
    if (ok) {
        hats_range_join(range, &split.parts[1]);
    }
    hats_segment_reader_free(&reader);
    hats_sources_free(&sources);
    hats_close_fd(&file.fd);
    return ok;
}

bool hats_extend_from_segment(const char *directory, uint64_t end, hats_range *range,
                              hats_error *error) {
    hats_stored_head found;
    if (!find_segment(directory, range->end == 0 ? end : range->end, &found, error)) {
        return false;
    }
    const hats_segment_statement *stated = &found.head.statement;
    const uint64_t seal = stated->first + stated->count;
    if (range->end == 0 && stated->first > 0 && stated->first <= end &&
        hats_range_load(range, 0, stated->first, found.head.frontier)) {
        return true;
    }
    if (range->end < stated->first || range->end > seal) {
        return hats_fail(error, "%s: no sealed segment here holds entry %" PRIu64, directory,
                         range->end);
    }
    if (range->end < seal && !add_stored(hats_segment_path(directory, stated->number).text,
                                         &found.head, end < seal ? end : seal, range, error)) {
        return false;
    }
    if (end > seal) {
        uint8_t node_hash[HATS_HASH_SIZE], seal_digest[HATS_HASH_SIZE];
        hats_head_digests(&found.head, node_hash, seal_digest);
        hats_range_add_seal(range, stated->closed, seal_digest);
    }
    return true;
}

static bool has_crc(const char *path, const hats_stored_head *stored, uint32_t expected) {
    uint8_t block[64 * 1024];
    uint32_t crc = 0;
    ssize_t got = 0;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    for (off_t at = (off_t)stored->head.frame_size;
         fd >= 0 && (got = pread(fd, block, sizeof block, at)) > 0; at += got) {
        crc = hats_crc32(crc, (hats_bytes){block, (size_t)got});
    }
    hats_close_fd(&fd);
    return hats_crc32(crc, (hats_bytes){stored->bytes, stored->head.frame_size}) == expected;
}

bool hats_check_segment(const char *directory, const hats_stored_head *stored, uint32_t file_crc,
                        hats_error *error) {
    const hats_segment_statement *stated = &stored->head.statement;
    const hats_home_path path = hats_segment_path(directory, stated->number);
    hats_range entries = {.begin = stated->first, .end = stated->first};
    return has_crc(path.text, stored, file_crc) ||
           add_stored(path.text, &stored->head, stated->first + stated->count, &entries, error);
}
