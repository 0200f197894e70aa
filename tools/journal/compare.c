/* Holds two copies of the derived state against each other, row by row. */
#include "base/escape.h"
#include "base/hex.h"
#include "db.h"

#include <stdio.h>

static bool cells_are_equal(sqlite3_value *a, sqlite3_value *b) {
    const int type = sqlite3_value_type(a);
    if (type != sqlite3_value_type(b)) {
        return false;
    }
    if (type == SQLITE_INTEGER) {
        return sqlite3_value_int64(a) == sqlite3_value_int64(b);
    }
    const uint8_t *a_data = sqlite3_value_blob(a);
    const uint8_t *b_data = sqlite3_value_blob(b);
    return hats_bytes_equal((hats_bytes){a_data, a_data ? (size_t)sqlite3_value_bytes(a) : 0},
                            (hats_bytes){b_data, b_data ? (size_t)sqlite3_value_bytes(b) : 0});
}

static bool rows_are_equal(sqlite3_stmt *a, sqlite3_stmt *b) {
    const int count = sqlite3_column_count(b);
    bool are_equal = sqlite3_column_count(a) == count;
    for (int i = 0; are_equal && i < count; i++) {
        are_equal = cells_are_equal(sqlite3_column_value(a, i), sqlite3_column_value(b, i));
    }
    return are_equal;
}

static void describe_row(hats_buffer *out, sqlite3_stmt *row, bool has_row) {
    if (!has_row) {
        hats_buffer_append_text(out, "no further row");
        return;
    }
    for (int i = 0; i < sqlite3_column_count(row); i++) {
        const bool is_blob = sqlite3_column_type(row, i) == SQLITE_BLOB;
        const uint8_t *data = sqlite3_column_blob(row, i);
        const size_t size = data != NULL ? (size_t)sqlite3_column_bytes(row, i) : 0;
        const char *name = sqlite3_column_name(row, i);
        hats_buffer_printf(out, "%s%s=", i == 0 ? "(" : ", ", name != NULL ? name : "?");
        if (is_blob) {
            hats_hex_append(out, data, size < 32 ? size : 32);
        } else {
            hats_buffer_append_text(out, hats_excerpt((hats_bytes){data, size}).text);
        }
    }
    hats_buffer_append_byte(out, ')');
}

static bool compare_rows(hats_db *dbs[2], sqlite3_stmt *rows[2], const char *table,
                         hats_error *error) {
    bool has_row[2];
    do {
        if (!hats_db_step(dbs[0], rows[0], &has_row[0], error) ||
            !hats_db_step(dbs[1], rows[1], &has_row[1], error)) {
            return false;
        }
    } while (has_row[0] && has_row[1] && rows_are_equal(rows[0], rows[1]));
    if (!has_row[0] && !has_row[1]) {
        return true;
    }
    hats_buffer text = {0};
    describe_row(&text, rows[0], has_row[0]);
    hats_buffer_append_text(&text, " where the journal gives ");
    describe_row(&text, rows[1], has_row[1]);
    const bool ok = text.failed
                        ? hats_out_of_memory(error)
                        : hats_fail(error, "table %s has %s", table, hats_buffer_text(&text));
    hats_buffer_free(&text);
    return ok;
}

static bool compare_table(hats_db *dbs[2], const char *table, const char *columns, const char *key,
                          hats_error *error) {
    char sql[128];
    snprintf(sql, sizeof sql, "SELECT %s FROM %s ORDER BY %s", columns, table, key);
    sqlite3_stmt *rows[2] = {NULL, NULL};
    const bool ok = hats_db_prepare(dbs[0], sql, &rows[0], error) &&
                    hats_db_prepare(dbs[1], sql, &rows[1], error) &&
                    compare_rows(dbs, rows, table, error);
    sqlite3_finalize(rows[0]);
    sqlite3_finalize(rows[1]);
    return ok;
}

bool hats_db_compare(hats_db *kept, hats_db *rebuilt, hats_error *error) {
    hats_db *dbs[2] = {kept, rebuilt};
    bool ok = compare_table(dbs, "sqlite_master", "name, type, sql", "name", error);
    for (size_t i = 0; ok && i < HATS_TABLES; i++) {
        ok = compare_table(dbs, hats_tables[i].name, "*", hats_tables[i].key, error);
    }
    return ok;
}
