/* Emits the pairs of a store. */
#include "reader.h"

#include "extensions/matrix/store/dump.h"
#include "extensions/matrix/store/pebble.h"
#include "extensions/matrix/store/roots.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    NODES_PER_RECORD = 256
};

typedef struct {
    hats_matrix_reader *reader;
    hats_sha256_state digest; /* of all that was emitted */
    uint8_t level[3];
    size_t prefix_size; /* of the level's keys */
    hats_smt_node nodes[NODES_PER_RECORD];
    size_t node_count;
} emitter;

static bool emit(emitter *e, hats_matrix_reader_record record) {
    uint8_t sizes[8];
    hats_store_be(sizes, record.key.size, 4);
    hats_store_be(sizes + 4, record.value.size, 4);
    hats_sha256_update(&e->digest, sizes, sizeof sizes);
    hats_sha256_update(&e->digest, record.key.data, record.key.size);
    hats_sha256_update(&e->digest, record.value.data, record.value.size);
    return hats_matrix_reader_emit(e->reader, record);
}

/* These visitors are given the reader's own error. */
static bool emit_pair(void *context, hats_bytes key, hats_bytes value, hats_error *error) {
    (void)error;
    const hats_cortex_class class = hats_cortex_classify(key);
    return emit(context, (hats_matrix_reader_record){.kind = hats_cortex_class_name(class),
                                                     .is_node = class == HATS_CORTEX_ENTRY,
                                                     .key = key,
                                                     .value = value});
}

static bool emit_nodes(emitter *e) {
    const hats_bytes nodes = {(const uint8_t *)e->nodes, e->node_count * sizeof *e->nodes};
    e->node_count = 0;
    return nodes.size == 0 ||
           emit(e, (hats_matrix_reader_record){
                       .kind = "nodes", .key = {e->level, sizeof e->level}, .value = nodes});
}

static bool gather_node(void *context, hats_bytes key, hats_bytes value, hats_error *error) {
    (void)error;
    emitter *e = context;
    if (key.size != e->prefix_size + HATS_HASH_SIZE || value.size != HATS_HASH_SIZE) {
        return emit(e, (hats_matrix_reader_record){.kind = "stray", .key = key, .value = value});
    }
    hats_smt_node *node = &e->nodes[e->node_count++];
    memcpy(node->path, key.data + e->prefix_size, HATS_HASH_SIZE);
    memcpy(node->hash, value.data, HATS_HASH_SIZE);
    return e->node_count < NODES_PER_RECORD || emit_nodes(e);
}

static bool emit_deep_nodes(emitter *e, const hats_pair_source *source) {
    hats_error *error = &e->reader->error;
    bool ok = true;
    for (uint32_t tree = 0; tree < HATS_CORTEX_TREE_COUNT; tree++) {
        for (uint32_t depth = HATS_SMT_DEPTH; ok && depth > 0; depth--) {
            e->level[0] = (uint8_t)tree;
            hats_store_be(e->level + 1, depth, 2);
            e->prefix_size = hats_cortex_level_key(tree, depth).size;
            ok =
                hats_cortex_scan_level(source, tree, depth, gather_node, e, error) && emit_nodes(e);
        }
    }
    return ok;
}

static bool emit_store(hats_matrix_reader *reader, const char *name, const hats_pair_source *source,
                       uint8_t digest[HATS_HASH_SIZE]) {
    emitter e = {.reader = reader};
    hats_sha256_init(&e.digest);
    bool ok =
        hats_matrix_reader_emit(
            reader, (hats_matrix_reader_record){.kind = "store", .key = hats_bytes_of(name)}) &&
        (reader->roots_only ? hats_cortex_scan_roots
                            : hats_cortex_scan_records)(source, emit_pair, &e, &reader->error);
    /* Without the deep nodes, so that a store has one content hash however many a copy keeps. */
    uint8_t content[HATS_HASH_SIZE];
    hats_sha256_state records = e.digest;
    hats_sha256_final(&records, content);
    ok = ok && (reader->roots_only || emit_deep_nodes(&e, source)) &&
         hats_matrix_reader_emit(
             reader,
             (hats_matrix_reader_record){.kind = "store-end", .value = {content, sizeof content}});
    hats_sha256_final(&e.digest, digest);
    return ok;
}

/* A cut log is what an archive of an open store has. The other endings may hide damage. */
static bool report_ending(hats_matrix_reader *reader, const char *store,
                          const hats_pebble_file_state *file, bool is_log) {
    if (file->end.ending == HATS_PEBBLE_WHOLE) {
        return true;
    }
    const bool is_cut = file->end.ending == HATS_PEBBLE_CUT;
    const bool is_harmless = is_cut && is_log;
    const hats_phrase_text message = hats_phrase(
        "%s%s%s %s; it was read up to offset %zu, so the store may be older than it was.",
        hats_excerpt(hats_bytes_of(store)).text, store[0] != '\0' ? "/" : "", file->name,
        is_cut ? "is cut in the middle of a record" : "has a bad checksum in its last record",
        file->end.offset);
    const hats_finding finding = {.severity = is_harmless ? HATS_WARNING : HATS_UNDECIDED,
                                  .code = is_harmless ? "MATRIX_LOG_CUT" : "MATRIX_LOG_DAMAGED",
                                  .field = file->name,
                                  .message = message.text};
    return hats_host_did(hats_report(reader->stage, finding), &reader->error);
}

static const char *find_store(hats_matrix_reader *reader, const char *directory) {
    hats_buffer path = {0};
    hats_buffer_printf(&path, "%s/store/CURRENT", directory);
    const char *found = directory;
    if (path.failed) {
        found = NULL;
    } else if (access(hats_buffer_text(&path), F_OK) == 0) {
        found = hats_arena_copy(&reader->arena, path.data, path.size - strlen("/CURRENT"));
    }
    hats_buffer_free(&path);
    return found;
}

bool hats_matrix_reader_finds_store(hats_matrix_reader *reader, const char *directory) {
    hats_pebble_survey survey;
    const int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0) {
        return true; /* reading it gives the cause */
    }
    const bool is_store =
        faccessat(fd, "CURRENT", F_OK, 0) == 0 || faccessat(fd, "store/CURRENT", F_OK, 0) == 0;
    close(fd);
    return is_store || hats_pebble_survey_files(directory, &survey, &reader->error);
}

bool hats_matrix_reader_pebble(hats_matrix_reader *reader, const char *name,
                               const char *directory) {
    hats_stage *stage = reader->stage;
    hats_pebble_survey survey;
    hats_pair_source source = {0};
    uint8_t digest[HATS_HASH_SIZE];
    directory = find_store(reader, directory);
    const hats_phrase_text binding = hats_phrase("store %s", hats_shown(hats_bytes_of(name)).text);
    const bool ok = (directory != NULL || hats_out_of_memory(&reader->error)) &&
                    hats_pebble_open(directory, &survey, &source, &reader->error) &&
                    report_ending(reader, name, &survey.manifest, false) &&
                    report_ending(reader, name, &survey.log, true) &&
                    emit_store(reader, name, &source, digest) &&
                    hats_host_did(stage->host->bind_file(
                                      stage, name[0] != '\0' ? binding.text : "store", digest),
                                  &reader->error);
    hats_pair_source_close(&source);
    return ok;
}

bool hats_matrix_reader_dump(hats_matrix_reader *reader, const hats_value *path) {
    hats_stage *stage = reader->stage;
    hats_stage_stream stream = {stage, NULL};
    hats_pair_source source = {0};
    uint8_t digest[HATS_HASH_SIZE];
    const bool ok = hats_host_did(stage->host->open_stream(stage, path, NULL, &stream.stream),
                                  &reader->error) &&
                    hats_dump_open(hats_source_of_stream(&stream), !reader->roots_only, &source,
                                   &reader->error) &&
                    emit_store(reader, "", &source, digest);
    hats_pair_source_close(&source);
    return ok;
}

bool hats_matrix_reader_choose_depth(hats_matrix_reader *reader) {
    const hats_value *setting = hats_setting(reader->stage, "read");
    reader->roots_only = hats_is_text(setting, "roots");
    return reader->roots_only || !hats_is_present(setting) || hats_is_text(setting, "all") ||
           hats_fail(&reader->error, "the pipeline's setting `read` must be all or roots");
}
