/* Emits what a snapshot archive holds. */
#include "reader.h"

#include "extensions/matrix/store/snapshot.h"

static bool emit_stores(hats_matrix_reader *reader, const hats_snapshot *snapshot) {
    for (size_t i = 0; i < snapshot->store_count; i++) {
        const hats_snapshot_store *store = &snapshot->stores[i];
        if (!hats_matrix_reader_pebble(reader, store->name, store->directory)) {
            hats_error_in_file(&reader->error, store->name);
            return false;
        }
    }
    return true;
}

bool hats_matrix_reader_snapshot(hats_matrix_reader *reader, const hats_value *path,
                                 bool wants_runs) {
    hats_stage *stage = reader->stage;
    hats_stage_stream stream = {stage, NULL};
    if (!hats_host_did(stage->host->open_stream(stage, path, NULL, &stream.stream),
                       &reader->error)) {
        return false;
    }
    hats_snapshot *snapshot = hats_snapshot_open(hats_source_of_stream(&stream), &reader->error);
    const bool ok = snapshot != NULL &&
                    (wants_runs ? hats_matrix_reader_runs(reader, &snapshot->envelopes)
                                : snapshot->store_count > 0 ||
                                      hats_fail(&reader->error, "the archive holds no store")) &&
                    emit_stores(reader, snapshot);
    hats_snapshot_close(snapshot);
    return ok;
}
