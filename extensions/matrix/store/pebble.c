/* The only file that calls RocksDB. */
#include "pebble.h"

#include "base/last_resort.h"
#include "store.h"

#include <inttypes.h>
#include <pthread.h>
#include <rocksdb/c.h>
#include <stdatomic.h>
#include <stdlib.h>

#if defined(__APPLE__)
#define SYMBOL(name) "_" name
#else
#define SYMBOL(name) name
#endif

enum {
    ROCKSDB_THREADS = 2,
    OPEN_TABLES = 128 /* also makes RocksDB open a table only when a scan reaches it */
};

typedef struct {
    rocksdb_options_t *options;
    rocksdb_readoptions_t *reading;
    rocksdb_t *db;
} database;

/* RocksDB's C API lets std::bad_alloc through, which would abort the process, and RocksDB cannot go
 * on after one. A program's own handler is left in place. */
typedef void (*new_handler)(void);
new_handler get_new_handler(void) __asm__(SYMBOL("_ZSt15get_new_handlerv"));
new_handler set_new_handler(new_handler handler) __asm__(SYMBOL("_ZSt15set_new_handlerPFvvE"));

__attribute__((destructor)) static void take_back_handler(void) {
    if (get_new_handler() == hats_exit_out_of_memory) {
        set_new_handler(NULL);
    }
}

static atomic_bool has_its_threads;

static void *do_nothing(void *unused) {
    return unused;
}

/* RocksDB starts its threads when it first opens a store, and aborts the process if it cannot. */
static bool check_room_for_threads(hats_error *error) {
    if (has_its_threads) {
        return true;
    }
    pthread_t threads[ROCKSDB_THREADS];
    size_t started = 0;
    while (started < ROCKSDB_THREADS &&
           pthread_create(&threads[started], NULL, do_nothing, NULL) == 0) {
        started++;
    }
    for (size_t i = 0; i < started; i++) {
        pthread_join(threads[i], NULL);
    }
    return started == ROCKSDB_THREADS ||
           hats_fault(error, "RocksDB needs two threads, which cannot be started; raise the limit "
                             "on memory or on processes");
}

static bool passes(char *complaint, hats_error *error) {
    if (complaint == NULL) {
        return true;
    }
    hats_error_set(error, false, 0, 0, "the store cannot be read: %s", complaint);
    rocksdb_free(complaint);
    return false;
}

static bool scan(void *state, hats_bytes from, hats_bytes to, hats_pair_visitor *visit,
                 void *context, hats_error *error) {
    const database *d = state;
    /* With the bound, RocksDB does not step through deleted keys beyond it. */
    rocksdb_readoptions_set_iterate_upper_bound(
        d->reading, to.size > 0 ? (const char *)to.data : NULL, to.size);
    rocksdb_iterator_t *cursor = rocksdb_create_iterator(d->db, d->reading);
    bool ok = true;
    for (rocksdb_iter_seek(cursor, (const char *)from.data, from.size);
         ok && rocksdb_iter_valid(cursor); rocksdb_iter_next(cursor)) {
        hats_bytes key, value;
        key.data = (const uint8_t *)rocksdb_iter_key(cursor, &key.size);
        value.data = (const uint8_t *)rocksdb_iter_value(cursor, &value.size);
        ok = key.size + value.size <= HATS_CORTEX_MAX_PAIR
                 ? visit(context, key, value, error)
                 : hats_fail(error, "%s is over the limit of %d MiB",
                             hats_cortex_describe(key).text, HATS_CORTEX_MAX_PAIR >> 20);
    }
    if (ok) {
        /* A damaged table only ends the iteration early. */
        char *complaint = NULL;
        rocksdb_iter_get_error(cursor, &complaint);
        ok = passes(complaint, error);
    }
    rocksdb_iter_destroy(cursor);
    return ok;
}

static void release(void *state) {
    database *d = state;
    if (d->db != NULL) {
        rocksdb_close(d->db);
    }
    rocksdb_readoptions_destroy(d->reading);
    rocksdb_options_destroy(d->options);
    free(d);
}

bool hats_pebble_open(const char *directory, hats_pebble_survey *survey, hats_pair_source *source,
                      hats_error *error) {
    *source = (hats_pair_source){0};
    if (!hats_pebble_survey_files(directory, survey, error) || !check_room_for_threads(error)) {
        return false;
    }
    database *d = calloc(1, sizeof *d);
    if (d == NULL) {
        return hats_out_of_memory(error);
    }
    if (get_new_handler() == NULL) {
        set_new_handler(hats_exit_out_of_memory);
    }
    *d = (database){rocksdb_options_create(), rocksdb_readoptions_create(), NULL};
    *source = (hats_pair_source){scan, release, d};
    rocksdb_options_set_max_open_files(d->options, OPEN_TABLES);
    rocksdb_options_set_max_file_opening_threads(d->options, 1);
    rocksdb_options_set_skip_stats_update_on_db_open(d->options, 1);
    rocksdb_readoptions_set_fill_cache(d->reading, 0);
    char *complaint = NULL;
    d->db = rocksdb_open_for_read_only(d->options, directory, 0, &complaint);
    if (!passes(complaint, error)) {
        return false;
    }
    has_its_threads = true;
    const uint64_t reached = rocksdb_get_latest_sequence_number(d->db);
    return reached == survey->last_sequence ||
           hats_fail(error,
                     "RocksDB read up to operation %" PRIu64 ", but the logs end with %" PRIu64
                     "; if Matrix is running, verify a copy",
                     reached, survey->last_sequence);
}
