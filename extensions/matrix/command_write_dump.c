/* hats matrix rebuild --out. */
#include "command.h"

#include "base/file.h"
#include "base/hex.h"
#include "extensions/matrix/store/dump.h"
#include "extensions/matrix/store/pebble.h"
#include "extensions/matrix/store/rebuild.h"
#include "extensions/matrix/store/snapshot.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FLUSH_SIZE = 1 << 20
};

typedef struct {
    hats_snapshot *snapshot;
    hats_pair_source source;
    hats_cortex_store store;
    hats_cortex_trees trees;
    hats_new_file file;
    hats_buffer text;
} dumper;

static bool open_store(dumper *d, const hats_matrix_dump_job *job, hats_error *error) {
    const char *path = hats_input_name(job->store);
    hats_file_position position = {hats_input_fd(job->store), path, 0};
    hats_pebble_survey survey;
    struct stat status;
    if (fstat(position.fd, &status) == 0 && S_ISDIR(status.st_mode)) {
        const bool is_parent = faccessat(position.fd, "store/CURRENT", F_OK, 0) == 0;
        hats_buffer_printf(&d->text, "%s%s", path, is_parent ? "/store" : "");
        return (!d->text.failed || hats_out_of_memory(error)) &&
               hats_pebble_open(hats_buffer_text(&d->text), &survey, &d->source, error);
    }
    if (!job->is_snapshot) {
        return hats_dump_open(hats_source_of_file(&position), false, &d->source, error);
    }
    d->snapshot = hats_snapshot_open(hats_source_of_file(&position), error);
    return d->snapshot != NULL &&
           (d->snapshot->store_count == 1 || hats_fail(error, "%s changed meanwhile", path)) &&
           hats_pebble_open(d->snapshot->stores[0].directory, &survey, &d->source, error);
}

static bool flush(dumper *d, hats_error *error) {
    const bool ok = (!d->text.failed || hats_out_of_memory(error)) &&
                    hats_fd_write(d->file.fd, d->file.path, d->text.data, d->text.size, error);
    hats_buffer_truncate(&d->text, 0);
    return ok;
}

static bool write_pair(void *context, hats_bytes key, hats_bytes value, hats_error *error) {
    dumper *d = context;
    hats_dump_append(&d->text, key, value);
    return d->text.size < FLUSH_SIZE || flush(d, error);
}

static bool rebuild(dumper *d, const hats_matrix_dump_job *job, hats_error *error) {
    hats_cpu cpu;
    if (!hats_cpu_from_environment(&cpu, error) || !open_store(d, job, error) ||
        !hats_cortex_scan_records(&d->source, hats_cortex_keep, &d->store, error) ||
        !hats_cortex_trees_build(&d->trees, &d->store, cpu, job->jobs, error)) {
        return false;
    }
    if (strcmp(hats_hex32(d->trees.roots.overall).text, job->post) != 0) {
        return hats_fail(error, "%s changed meanwhile; work on a copy",
                         hats_input_name(job->store));
    }
    hats_buffer_truncate(&d->text, 0);
    /* Only the user may read it, since it holds an agent's memories. */
    return hats_new_file_open(&d->file, job->out, 0600, error) &&
           hats_cortex_rebuild(&d->store, &d->trees, job->now, write_pair, d, error) &&
           flush(d, error) && hats_new_file_commit(&d->file, HATS_REPLACE_EXISTING, error);
}

bool hats_matrix_write_dump(const hats_matrix_dump_job *job, hats_error *error) {
    dumper d = {0};
    const bool ok = rebuild(&d, job, error);
    hats_new_file_close(&d.file);
    hats_buffer_free(&d.text);
    hats_cortex_trees_free(&d.trees);
    hats_cortex_free(&d.store);
    hats_pair_source_close(&d.source);
    hats_snapshot_close(d.snapshot);
    return ok;
}
