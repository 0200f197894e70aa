/* The derived state's tables in SQLite. Nothing read from them is trusted as it stands. */
#ifndef HATS_JOURNAL_DB_H
#define HATS_JOURNAL_DB_H

#include "base/buffer.h"
#include "base/error.h"

#include <sqlite3.h>

typedef enum {
    HATS_TABLE_ENTRIES,
    HATS_TABLE_LABELS,
    HATS_TABLE_HEADS,
    HATS_TABLE_EDGES,
    HATS_TABLE_LOG_NODES,
    HATS_TABLE_TREE_PAGES,
    HATS_TABLE_ROOTS,
    HATS_TABLES
} hats_table;

typedef struct {
    const char *name;
    const char *key; /* the leading columns, which identify a row */
    const char *definition;
    const char *get; /* the other columns, by key; NULL if nothing asks */
    /* How many columns make the key, if rows come in no order and nothing reads them meanwhile. */
    size_t sorted_by;
} hats_table_row;

extern const hats_table_row hats_tables[HATS_TABLES];

/* Rows that wait to be sorted. */
typedef struct {
    hats_buffer rows;
    size_t count;
    size_t columns;
} hats_db_batch;

/* Starts as {0}. */
typedef struct {
    sqlite3 *handle;
    bool is_new;
    hats_db_batch batches[HATS_TABLES];
    const char *name; /* for messages */
    sqlite3_stmt *put[HATS_TABLES];
    sqlite3_stmt *get[HATS_TABLES];
} hats_db;

typedef struct {
    int type; /* SQLITE_INTEGER, SQLITE_TEXT or SQLITE_BLOB */
    int64_t number;
    hats_bytes bytes;
} hats_cell;

static inline hats_cell hats_number_cell(uint64_t number) {
    return (hats_cell){SQLITE_INTEGER, (int64_t)number, {NULL, 0}};
}

static inline hats_cell hats_text_cell(hats_bytes text) {
    return (hats_cell){SQLITE_TEXT, 0, text};
}

static inline hats_cell hats_hash_cell(const uint8_t hash[32]) {
    return (hats_cell){SQLITE_BLOB, 0, {hash, 32}};
}

/* Makes empty tables in a new file, or for NULL in a temporary one, and begins a transaction that
 * a crash would leave unusable. Call hats_db_close whatever this or the next returns. */
HATS_MUST_USE bool hats_db_create(hats_db *db, const char *path, hats_error *error);

/* `*is_ours` is false for tables of another release. */
HATS_MUST_USE bool hats_db_open(hats_db *db, const char *path, bool is_writable, bool *is_ours,
                                hats_error *error);

/* Rolls back what was not committed. */
void hats_db_close(hats_db *db);

HATS_MUST_USE bool hats_db_execute(hats_db *db, const char *sql, hats_error *error);
HATS_MUST_USE bool hats_db_prepare(hats_db *db, const char *sql, sqlite3_stmt **statement,
                                   hats_error *error);

/* The cells are borrowed until the statement is reset. */
HATS_MUST_USE bool hats_db_bind(hats_db *db, sqlite3_stmt *statement, const hats_cell *cells,
                                size_t count, hats_error *error);
HATS_MUST_USE bool hats_db_step(hats_db *db, sqlite3_stmt *statement, bool *has_row,
                                hats_error *error);

/* Adds or replaces a row. A new database may hold it back until hats_db_flush. */
HATS_MUST_USE bool hats_db_put(hats_db *db, hats_table table, const hats_cell *cells, size_t count,
                               hats_error *error);

HATS_MUST_USE bool hats_db_flush(hats_db *db, hats_error *error);

/* Reads a row that must exist: its numbers, and then its hashes of 32 bytes each. */
HATS_MUST_USE bool hats_db_get(hats_db *db, hats_table table, const hats_cell *key,
                               size_t key_count, uint64_t *numbers, size_t number_count,
                               uint8_t *hashes, size_t hash_count, hats_error *error);

/* The same for a row of one blob, which replaces the contents of `out`. */
HATS_MUST_USE bool hats_db_get_bytes(hats_db *db, hats_table table, const hats_cell *key,
                                     size_t key_count, hats_buffer *out, hats_error *error);

/* Fails with the first table or row in which `kept` differs from `rebuilt`. */
HATS_MUST_USE bool hats_db_compare(hats_db *kept, hats_db *rebuilt, hats_error *error);

#endif
