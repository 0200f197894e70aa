/* Gives the same bytes to every parser of a Matrix format. */
#include "fuzz.h"

#include "extensions/matrix/formats/document.h"
#include "extensions/matrix/formats/envelope.h"
#include "extensions/matrix/formats/mtx.h"
#include "extensions/matrix/formats/public_key.h"
#include "extensions/matrix/store/dump.h"
#include "extensions/matrix/store/pebble_log.h"
#include "extensions/matrix/store/rebuild.h"

#include <stdlib.h>

/* Canonical JSON must read back, and an envelope that was encoded must be one whole item. */
static void try_json(hats_bytes input, hats_arena *arena) {
    hats_error error;
    hats_matrix_document document, again;
    uint8_t hash[32];
    if (hats_matrix_document_read(input, HATS_DOCUMENT_EITHER, arena, &document, &error)) {
        hats_matrix_document_hash_stored(&document, input, hash);
        if (!hats_matrix_document_read(document.hashed, document.kind, arena, &again, &error)) {
            abort();
        }
    }
    const hats_matrix_json *tree = hats_matrix_json_read(input, false, arena, &error);
    hats_parser_notes notes = {.arena = arena};
    hats_buffer wire = {0};
    hats_cbor_span_map envelope;
    if (tree != NULL && hats_matrix_envelope_from_json(tree, &wire, &notes, &error) &&
        !hats_matrix_envelope_read(hats_buffer_bytes(&wire), &envelope, &error)) {
        abort();
    }
    hats_buffer_free(&wire);
}

static bool discard(void *context, hats_bytes key, hats_bytes value, hats_error *error) {
    (void)context, (void)key, (void)value, (void)error;
    return true;
}

static bool try_dump(hats_bytes input) {
    hats_error error;
    hats_pair_source source;
    hats_cortex_store store = {0};
    hats_cortex_trees trees = {0};
    const bool ok = hats_dump_open(hats_source_of_bytes(&input), false, &source, &error) &&
                    hats_cortex_scan_records(&source, hats_cortex_keep, &store, &error) &&
                    hats_cortex_trees_build(&trees, &store, HATS_CPU_PORTABLE, 1, &error) &&
                    hats_cortex_rebuild(&store, &trees, 0, discard, NULL, &error);
    hats_cortex_trees_free(&trees);
    hats_cortex_free(&store);
    hats_pair_source_close(&source);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const hats_bytes input = {data, size};
    hats_arena arena = {0};
    hats_error error;
    hats_mtx mtx;
    hats_cbor_span_map envelope;
    hats_ed25519_key key;
    hats_pebble_manifest manifest = {0};
    hats_pebble_sequence sequence = {0};
    hats_pebble_end end;
    try_json(input, &arena);
    const bool accepted[] = {hats_mtx_read(input, &arena, &mtx, &error),
                             hats_matrix_envelope_read(input, &envelope, &error),
                             hats_ed25519_key_read(input, &key, &error),
                             hats_pebble_read_manifest(input, &manifest, &end, &error),
                             hats_pebble_check_log(input, 5, &sequence, &end, &error),
                             try_dump(input)};
    (void)accepted;
    free(manifest.tables);
    hats_arena_free(&arena);
    return 0;
}
