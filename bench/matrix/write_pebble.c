#include "write_pebble.h"

#include "base/file.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    PAIRS_PER_TABLE = 32768,
    PAIRS_PER_BATCH = 256,
    LOG_NUMBER = 2,
    FIRST_TABLE = 10,
    BLOCK_SIZE = 32768,
};

static void put_varint(hats_buffer *out, uint64_t number) {
    for (; number >= 128; number >>= 7) {
        hats_buffer_append_byte(out, (uint8_t)(number | 128));
    }
    hats_buffer_append_byte(out, (uint8_t)number);
}

static void put_string(hats_buffer *out, hats_bytes bytes) {
    put_varint(out, bytes.size);
    hats_buffer_append(out, bytes.data, bytes.size);
}

static void put_record(hats_buffer *file, hats_bytes rest, bool is_log) {
    hats_crc32c crc;
    hats_crc32c_init(&crc);
    const size_t header = is_log ? 11 : 7;
    for (bool is_first = true; rest.size > 0 && !file->failed; is_first = false) {
        while (BLOCK_SIZE - file->size % BLOCK_SIZE < header && !file->failed) {
            hats_buffer_append_byte(file, 0);
        }
        const size_t room = BLOCK_SIZE - file->size % BLOCK_SIZE - header;
        const hats_bytes part = {rest.data, rest.size < room ? rest.size : room};
        rest = (hats_bytes){rest.data + part.size, rest.size - part.size};
        const uint32_t type = is_first ? 1U + (rest.size > 0) : 4U - (rest.size > 0);
        const uint8_t head[5] = {(uint8_t)(type + (is_log ? 4 : 0)), LOG_NUMBER};
        hats_buffer_append_le(file,
                              hats_pebble_checksum(&crc, (hats_bytes){head, header - 6}, part), 4);
        hats_buffer_append_le(file, part.size, 2);
        hats_buffer_append(file, head, header - 6);
        hats_buffer_append(file, part.data, part.size);
    }
}

static void log_pair(pebble_writer *w, hats_bytes key, hats_bytes value) {
    if (w->batched++ == 0) {
        hats_buffer_append_le(&w->batch, w->logged + 1, 8);
        hats_buffer_append_le(&w->batch, PAIRS_PER_BATCH, 4);
    }
    hats_buffer_append_byte(&w->batch, 1);
    put_string(&w->batch, key);
    put_string(&w->batch, value);
    if (w->batched == PAIRS_PER_BATCH) {
        put_record(&w->log, hats_buffer_bytes(&w->batch), true);
        hats_buffer_truncate(&w->batch, 0);
        w->logged += w->batched;
        w->batched = 0;
    }
}

static void keep_bound(hats_buffer *bound, hats_bytes key) {
    hats_buffer_truncate(bound, 0);
    hats_buffer_append(bound, key.data, key.size);
    hats_buffer_append_le(bound, 1, 8); /* a set, with sequence number 0 */
}

typedef struct {
    char text[32];
} table_name;

static table_name name_of(const pebble_writer *w) {
    table_name name;
    (void)snprintf(name.text, sizeof name.text, "%06" PRIu64 ".sst", FIRST_TABLE + w->tables);
    return name;
}

static bool end_table(pebble_writer *w, hats_error *error) {
    char *complaint = NULL;
    struct stat status;
    rocksdb_sstfilewriter_finish(w->table, &complaint);
    rocksdb_sstfilewriter_destroy(w->table);
    if (complaint != NULL || stat(name_of(w).text, &status) != 0) {
        return hats_fail(error, "cannot write %s", name_of(w).text);
    }
    hats_buffer_append(&w->edit, "\x64\x06", 2); /* a table is added to level 6 */
    put_varint(&w->edit, FIRST_TABLE + w->tables++);
    put_varint(&w->edit, (uint64_t)status.st_size);
    put_string(&w->edit, hats_buffer_bytes(&w->first_key));
    put_string(&w->edit, hats_buffer_bytes(&w->last_key));
    hats_buffer_append_le(&w->edit, 0, 2);
    w->pairs_in_table = 0;
    return true;
}

bool write_pebble_pair(void *writer, hats_bytes key, hats_bytes value, hats_error *error) {
    pebble_writer *w = writer;
    char *complaint = NULL;
    if (w->pairs_in_table == PAIRS_PER_TABLE && !end_table(w, error)) {
        return false;
    }
    if (w->pairs_in_table++ == 0) {
        rocksdb_envoptions_t *environment = rocksdb_envoptions_create();
        rocksdb_options_t *options = rocksdb_options_create();
        w->table = rocksdb_sstfilewriter_create(environment, options);
        rocksdb_options_destroy(options);
        rocksdb_envoptions_destroy(environment);
        rocksdb_sstfilewriter_open(w->table, name_of(w).text, &complaint);
        keep_bound(&w->first_key, key);
    }
    keep_bound(&w->last_key, key);
    rocksdb_sstfilewriter_put(w->table, (const char *)key.data, key.size, (const char *)value.data,
                              value.size, &complaint);
    if (hats_bytes_start_with(key, "idx/smt/") && w->tree_nodes++ % w->log_every == 0) {
        log_pair(w, key, value);
    }
    return complaint == NULL || hats_fail(error, "%s", complaint);
}

bool write_pebble_finish(pebble_writer *w, hats_error *error) {
    hats_buffer manifest = {0};
    bool ok = end_table(w, error);
    hats_buffer_append(&w->edit, (const uint8_t[]){2, LOG_NUMBER, 4, 0, 3}, 5);
    put_varint(&w->edit, FIRST_TABLE + w->tables);
    put_record(&manifest, hats_buffer_bytes(&w->edit), false);
    const struct {
        const char *name;
        hats_bytes contents;
    } files[] = {{"MANIFEST-000001", hats_buffer_bytes(&manifest)},
                 {"000002.log", hats_buffer_bytes(&w->log)},
                 {"OPTIONS-000003", hats_bytes_of("[Options]\n  format_major_version=1\n")},
                 {"CURRENT", hats_bytes_of("MANIFEST-000001\n")}};
    for (size_t i = 0; ok && i < HATS_COUNT(files); i++) {
        ok = hats_file_write(files[i].name, files[i].contents, 0666, HATS_KEEP_EXISTING, error);
    }
    hats_buffer *buffers[] = {&manifest, &w->first_key, &w->last_key, &w->edit, &w->batch, &w->log};
    for (size_t i = 0; i < HATS_COUNT(buffers); i++) {
        ok = ok && (!buffers[i]->failed || hats_out_of_memory(error));
        hats_buffer_free(buffers[i]);
    }
    return ok;
}
