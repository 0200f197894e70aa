/* Adding rows. SQLite takes them several times faster in key order and many to a statement, so a
 * new database sorts the rows of its indexes in batches. */
#include "db.h"

#include <stdlib.h>

enum {
    BATCH_BYTES = 40 * 1024 * 1024,
    ROWS_AT_ONCE = 64,
    COLUMNS_MOST = 8,
    NUMBER_SIZE = 8,
    SIZE_SIZE = 4,
};

/* A waiting row is the size of its key, then each cell as its type and a big-endian number or text
 * with a NUL. Keys in that form sort bytewise as SQLite sorts them. */
typedef const uint8_t *waiting_row;

static bool prepare_put(hats_db *db, hats_table table, size_t columns, size_t rows,
                        sqlite3_stmt **statement, hats_error *error) {
    hats_buffer sql = {0};
    hats_buffer_printf(&sql, "REPLACE INTO %s VALUES ", hats_tables[table].name);
    for (size_t i = 0; i < rows * columns; i++) {
        hats_buffer_append_text(&sql, i == 0 ? "(?" : i % columns == 0 ? "), (?" : ", ?");
    }
    hats_buffer_append_byte(&sql, ')');
    const bool ok = (!sql.failed || hats_out_of_memory(error)) &&
                    hats_db_prepare(db, hats_buffer_text(&sql), statement, error);
    hats_buffer_free(&sql);
    return ok;
}

static bool run_put(hats_db *db, sqlite3_stmt *statement, const hats_cell *cells, size_t count,
                    hats_error *error) {
    bool has_row;
    const bool ok = hats_db_bind(db, statement, cells, count, error) &&
                    hats_db_step(db, statement, &has_row, error);
    sqlite3_reset(statement);
    return ok;
}

static bool put_now(hats_db *db, hats_table table, const hats_cell *cells, size_t count,
                    hats_error *error) {
    return (db->put[table] != NULL || prepare_put(db, table, count, 1, &db->put[table], error)) &&
           run_put(db, db->put[table], cells, count, error);
}

static void hold_back(hats_db_batch *batch, size_t key_count, const hats_cell *cells,
                      size_t count) {
    size_t size = SIZE_SIZE, key_size = 0;
    for (size_t i = 0; i < count; i++) {
        size += 1 + (cells[i].type == SQLITE_INTEGER ? NUMBER_SIZE : cells[i].bytes.size + 1);
        key_size = i < key_count ? size - SIZE_SIZE : key_size;
    }
    uint8_t *out = hats_buffer_extend(&batch->rows, size);
    if (out == NULL) {
        return;
    }
    hats_store_le(out, key_size, SIZE_SIZE);
    out += SIZE_SIZE;
    for (size_t i = 0; i < count; i++) {
        *out++ = (uint8_t)cells[i].type;
        if (cells[i].type == SQLITE_INTEGER) {
            hats_store_be(out, (uint64_t)cells[i].number, NUMBER_SIZE);
            out += NUMBER_SIZE;
            continue;
        }
        if (cells[i].bytes.size > 0) {
            memcpy(out, cells[i].bytes.data, cells[i].bytes.size);
        }
        out += cells[i].bytes.size;
        *out++ = 0;
    }
    batch->count++;
    batch->columns = count;
}

/* Returns the row after it. Text has no NUL of its own, since no entry's has. */
static waiting_row take_cells(waiting_row row, hats_cell *cells, size_t count) {
    row += SIZE_SIZE;
    for (size_t i = 0; i < count; i++) {
        if (*row++ == SQLITE_INTEGER) {
            cells[i] = hats_number_cell(hats_load_be(row, NUMBER_SIZE));
            row += NUMBER_SIZE;
        } else {
            cells[i] = hats_text_cell(hats_bytes_of((const char *)row));
            row += cells[i].bytes.size + 1;
        }
    }
    return row;
}

static hats_bytes key_of(waiting_row row) {
    return (hats_bytes){row + SIZE_SIZE, (size_t)hats_load_le(row, SIZE_SIZE)};
}

/* Of two rows with one key, the later must go in last. */
static int compare_rows(const void *a, const void *b) {
    const waiting_row first = *(const waiting_row *)a, second = *(const waiting_row *)b;
    const int order = hats_bytes_compare(key_of(first), key_of(second));
    return order != 0 ? order : (first > second) - (first < second);
}

static bool put_in_order(hats_db *db, hats_table table, const waiting_row *rows,
                         hats_error *error) {
    const size_t count = db->batches[table].count, columns = db->batches[table].columns;
    hats_cell cells[ROWS_AT_ONCE * COLUMNS_MOST];
    sqlite3_stmt *many = NULL;
    bool ok = count < ROWS_AT_ONCE || prepare_put(db, table, columns, ROWS_AT_ONCE, &many, error);
    size_t done = 0;
    for (; ok && count - done >= ROWS_AT_ONCE; done += ROWS_AT_ONCE) {
        for (size_t i = 0; i < ROWS_AT_ONCE; i++) {
            take_cells(rows[done + i], cells + i * columns, columns);
        }
        ok = run_put(db, many, cells, ROWS_AT_ONCE * columns, error);
    }
    for (; ok && done < count; done++) {
        take_cells(rows[done], cells, columns);
        ok = put_now(db, table, cells, columns, error);
    }
    sqlite3_finalize(many);
    return ok;
}

static bool flush_table(hats_db *db, hats_table table, hats_error *error) {
    hats_db_batch *batch = &db->batches[table];
    if (batch->count == 0) {
        return true;
    }
    waiting_row *rows = malloc(batch->count * sizeof *rows);
    if (rows == NULL) {
        return hats_out_of_memory(error);
    }
    waiting_row next = batch->rows.data;
    for (size_t i = 0; i < batch->count; i++) {
        hats_cell unused[COLUMNS_MOST];
        rows[i] = next;
        next = take_cells(next, unused, batch->columns);
    }
    qsort(rows, batch->count, sizeof *rows, compare_rows);
    const bool ok = put_in_order(db, table, rows, error);
    free(rows);
    hats_buffer_free(&batch->rows);
    batch->count = 0;
    return ok;
}

bool hats_db_put(hats_db *db, hats_table table, const hats_cell *cells, size_t count,
                 hats_error *error) {
    hats_db_batch *batch = &db->batches[table];
    if (!db->is_new || hats_tables[table].sorted_by == 0 || count > COLUMNS_MOST) {
        return put_now(db, table, cells, count, error);
    }
    hold_back(batch, hats_tables[table].sorted_by, cells, count);
    return (!batch->rows.failed || hats_out_of_memory(error)) &&
           (batch->rows.size < BATCH_BYTES || flush_table(db, table, error));
}

bool hats_db_flush(hats_db *db, hats_error *error) {
    bool ok = true;
    for (size_t table = 0; ok && table < HATS_TABLES; table++) {
        ok = flush_table(db, (hats_table)table, error);
    }
    return ok;
}
