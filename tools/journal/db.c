#include "db.h"

#include "base/buffer.h"

#define LAYOUT_VERSION "1"

enum {
    BUSY_WAIT_MS = 10000 /* for an outside reader, such as the sqlite3 shell */
};

/* The indexes are rows of `labels`, so that comparing rows compares them too. */
const hats_table_row hats_tables[HATS_TABLES] = {
    [HATS_TABLE_ENTRIES] = {"entries", "seq", "(seq INTEGER PRIMARY KEY, start INTEGER, kind TEXT)",
                            "SELECT start FROM entries WHERE seq = ?", 0},
    [HATS_TABLE_LABELS] = {"labels", "name, value, seq",
                           "(name TEXT, value TEXT, seq INTEGER, PRIMARY KEY (name, value, seq)) "
                           "WITHOUT ROWID",
                           NULL, 3},
    [HATS_TABLE_HEADS] = {"heads", "bundle, kind, signer",
                          "(bundle TEXT, kind TEXT, signer TEXT, seq INTEGER, status TEXT, "
                          "PRIMARY KEY (bundle, kind, signer)) WITHOUT ROWID",
                          NULL, 3},
    [HATS_TABLE_EDGES] = {"edges", "kind, source, target",
                          "(kind TEXT, source TEXT, target TEXT, seq INTEGER, "
                          "PRIMARY KEY (kind, source, target)) WITHOUT ROWID",
                          NULL, 3},
    [HATS_TABLE_LOG_NODES] = {"log_nodes", "position", "(position INTEGER PRIMARY KEY, hash BLOB)",
                              "SELECT hash FROM log_nodes WHERE position = ?", 0},
    [HATS_TABLE_TREE_PAGES] =
        {"tree_pages", "tree, position",
         "(tree TEXT, position TEXT, nodes BLOB, PRIMARY KEY (tree, position)) WITHOUT ROWID",
         "SELECT nodes FROM tree_pages WHERE tree = ? AND position = ?", 0},
    [HATS_TABLE_ROOTS] = {"roots", "id",
                          "(id INTEGER PRIMARY KEY, entries INTEGER, size INTEGER, log BLOB, "
                          "heads BLOB, edges BLOB, overall BLOB)",
                          "SELECT entries, size, overall FROM roots WHERE id = 0", 0},
};

static bool fail_sqlite(const hats_db *db, hats_error *error) {
    if (db->handle == NULL || sqlite3_errcode(db->handle) == SQLITE_NOMEM) {
        return hats_out_of_memory(error);
    }
    return hats_fail(error, "%s: %s", db->name, sqlite3_errmsg(db->handle));
}

bool hats_db_execute(hats_db *db, const char *sql, hats_error *error) {
    return sqlite3_exec(db->handle, sql, NULL, NULL, NULL) == SQLITE_OK || fail_sqlite(db, error);
}

bool hats_db_prepare(hats_db *db, const char *sql, sqlite3_stmt **statement, hats_error *error) {
    return sqlite3_prepare_v2(db->handle, sql, -1, statement, NULL) == SQLITE_OK ||
           fail_sqlite(db, error);
}

/* The file may be a stranger's, so nothing in it gets to run. */
static bool connect(hats_db *db, const char *path, int flags, hats_error *error) {
    static const int switched_off[] = {SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_ENABLE_VIEW,
                                       SQLITE_DBCONFIG_TRUSTED_SCHEMA};
    *db = (hats_db){.name = path != NULL ? path : "the temporary derived state"};
    hats_buffer name = {0}; /* a name that starts with "file:" would be a URI */
    if (path != NULL) {
        hats_buffer_printf(&name, "%s%s", path[0] == '/' ? "" : "./", path);
    }
    bool ok = !name.failed && sqlite3_open_v2(hats_buffer_text(&name), &db->handle,
                                              flags | SQLITE_OPEN_NOMUTEX, NULL) == SQLITE_OK;
    hats_buffer_free(&name);
    for (size_t i = 0; ok && i < HATS_COUNT(switched_off); i++) {
        ok = sqlite3_db_config(db->handle, switched_off[i], 0, NULL) == SQLITE_OK;
    }
    return (ok && sqlite3_busy_timeout(db->handle, BUSY_WAIT_MS) == SQLITE_OK) ||
           fail_sqlite(db, error);
}

bool hats_db_create(hats_db *db, const char *path, hats_error *error) {
    hats_buffer sql = {0};
    hats_buffer_append_text(&sql, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                                  "PRAGMA cache_size = -16384; BEGIN;"
                                  "PRAGMA user_version = " LAYOUT_VERSION ";");
    for (size_t i = 0; i < HATS_TABLES; i++) {
        hats_buffer_printf(&sql, "CREATE TABLE %s %s;", hats_tables[i].name,
                           hats_tables[i].definition);
    }
    const bool ok = connect(db, path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, error) &&
                    (!sql.failed || hats_out_of_memory(error)) &&
                    hats_db_execute(db, hats_buffer_text(&sql), error);
    db->is_new = true;
    hats_buffer_free(&sql);
    return ok;
}

bool hats_db_open(hats_db *db, const char *path, bool is_writable, bool *is_ours,
                  hats_error *error) {
    sqlite3_stmt *statement = NULL;
    bool has_row = false;
    const bool ok =
        connect(db, path, is_writable ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY, error) &&
        hats_db_execute(db, "PRAGMA synchronous = NORMAL", error) &&
        hats_db_prepare(db, "PRAGMA user_version", &statement, error) &&
        hats_db_step(db, statement, &has_row, error);
    const char *version = has_row ? (const char *)sqlite3_column_text(statement, 0) : NULL;
    *is_ours = version != NULL && strcmp(version, LAYOUT_VERSION) == 0;
    sqlite3_finalize(statement);
    return ok;
}

void hats_db_close(hats_db *db) {
    for (size_t i = 0; i < HATS_TABLES; i++) {
        sqlite3_finalize(db->put[i]);
        sqlite3_finalize(db->get[i]);
        hats_buffer_free(&db->batches[i].rows);
    }
    sqlite3_close(db->handle);
    *db = (hats_db){0};
}

static int bind_cell(sqlite3_stmt *statement, int place, const hats_cell *cell) {
    const void *data = cell->bytes.data != NULL ? (const void *)cell->bytes.data : "";
    switch (cell->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, place, cell->number);
    case SQLITE_TEXT:
        return sqlite3_bind_text64(statement, place, data, cell->bytes.size, SQLITE_STATIC,
                                   SQLITE_UTF8);
    default:
        return sqlite3_bind_blob64(statement, place, data, cell->bytes.size, SQLITE_STATIC);
    }
}

bool hats_db_bind(hats_db *db, sqlite3_stmt *statement, const hats_cell *cells, size_t count,
                  hats_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (bind_cell(statement, (int)i + 1, &cells[i]) != SQLITE_OK) {
            return fail_sqlite(db, error);
        }
    }
    return true;
}

bool hats_db_step(hats_db *db, sqlite3_stmt *statement, bool *has_row, hats_error *error) {
    const int outcome = sqlite3_step(statement);
    *has_row = outcome == SQLITE_ROW;
    return outcome == SQLITE_ROW || outcome == SQLITE_DONE || fail_sqlite(db, error);
}

static bool find_row(hats_db *db, hats_table table, const hats_cell *key, size_t count,
                     hats_error *error) {
    sqlite3_stmt **statement = &db->get[table];
    bool has_row = false;
    return (*statement != NULL || hats_db_prepare(db, hats_tables[table].get, statement, error)) &&
           hats_db_bind(db, *statement, key, count, error) &&
           hats_db_step(db, *statement, &has_row, error) &&
           (has_row || hats_fail(error, "a row of %s is missing", hats_tables[table].name));
}

static bool copy_row(sqlite3_stmt *row, uint64_t *numbers, size_t number_count, uint8_t *hashes,
                     size_t hash_count) {
    int column = 0;
    for (size_t i = 0; i < number_count; i++, column++) {
        numbers[i] = (uint64_t)sqlite3_column_int64(row, column);
    }
    for (size_t i = 0; i < hash_count; i++, column++) {
        const void *hash = sqlite3_column_blob(row, column);
        if (hash == NULL || sqlite3_column_bytes(row, column) != 32) {
            return false;
        }
        memcpy(hashes + 32 * i, hash, 32);
    }
    return true;
}

bool hats_db_get(hats_db *db, hats_table table, const hats_cell *key, size_t key_count,
                 uint64_t *numbers, size_t number_count, uint8_t *hashes, size_t hash_count,
                 hats_error *error) {
    const bool ok = find_row(db, table, key, key_count, error) &&
                    (copy_row(db->get[table], numbers, number_count, hashes, hash_count) ||
                     hats_fail(error, "a row of %s is malformed", hats_tables[table].name));
    sqlite3_reset(db->get[table]);
    return ok;
}

bool hats_db_get_bytes(hats_db *db, hats_table table, const hats_cell *key, size_t key_count,
                       hats_buffer *out, hats_error *error) {
    const bool ok = find_row(db, table, key, key_count, error);
    const void *data = ok ? sqlite3_column_blob(db->get[table], 0) : NULL;
    hats_buffer_truncate(out, 0);
    hats_buffer_append(out, data,
                       data != NULL ? (size_t)sqlite3_column_bytes(db->get[table], 0) : 0);
    sqlite3_reset(db->get[table]);
    return ok && (!out->failed || hats_out_of_memory(error));
}
