/* The daemon's snapshot archive, a zstd-compressed tar of its data directory. Only stores and the
 * envelopes of runs are taken from it; every other member, the private key among them, is skipped.
 */
#ifndef HATS_MATRIX_STORE_SNAPSHOT_H
#define HATS_MATRIX_STORE_SNAPSHOT_H

#include "base/buffer.h"
#include "base/number.h"
#include "base/scratch.h"
#include "base/source.h"
#include "compress/magic.h"
#include "pair_list.h"

enum {
    HATS_SNAPSHOT_MAX_STORES = 1024,
    HATS_SNAPSHOT_MAX_MEMBERS = 500000,
    HATS_SNAPSHOT_MAX_ENVELOPE = 16 << 20,
    /* Members may take these sizes, plus MAX_RATIO times the compressed bytes read so far. */
    HATS_SNAPSHOT_KEPT_MIB = 64,    /* stores and envelopes */
    HATS_SNAPSHOT_WHOLE_MIB = 1024, /* the whole tar, since skipping a member unpacks it too */
    HATS_SNAPSHOT_MAX_RATIO = 100,
};

typedef struct {
    const char *name;      /* its directory in the archive, such as "cortex/alice/store" */
    const char *directory; /* where it was unpacked */
} hats_snapshot_store;

typedef struct {
    hats_snapshot_store stores[HATS_SNAPSHOT_MAX_STORES]; /* by name */
    size_t store_count;
    hats_pair_list envelopes; /* by their paths in the archive */
    hats_scratch_directory scratch;
    hats_arena arena;
} hats_snapshot;

static inline bool hats_snapshot_starts(hats_bytes start) {
    return hats_compression_of(start) == HATS_COMPRESSION_ZSTD;
}

/* For a name such as 0001-intent-compiled.json, gives the number and what follows its dash. */
static inline bool hats_run_file_number(hats_bytes name, uint64_t *number, hats_bytes *kind) {
    const hats_bytes digits = hats_take_digits(&name);
    return digits.size >= 4 && digits.size <= 18 && hats_number_parse(digits, UINT64_MAX, number) &&
           hats_take_one_of(&name, "-") != 0 && name.size >= 5 &&
           hats_take(&name, name.size - 5, kind) && hats_bytes_is(name, ".json");
}

/* Unpacks the stores into a new directory under TMPDIR that only the user can enter, and keeps the
 * envelopes in memory. Needs hats_matrix_snapshot. NULL on failure, with nothing left behind. */
HATS_MUST_USE hats_snapshot *hats_snapshot_open(hats_source archive, hats_error *error);

/* Removes that directory. Accepts NULL. */
void hats_snapshot_close(hats_snapshot *snapshot);

#endif
