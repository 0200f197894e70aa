/* Emits envelopes, alone and as runs. */
#include "reader.h"

#include "extensions/matrix/formats/envelope.h"
#include "extensions/matrix/store/snapshot.h"

#include <stdlib.h>

typedef struct {
    hats_buffer wire;
    hats_bytes self_hash;
    hats_parser_notes notes;
    hats_cbor_span_map fields;
} decoded;

static bool is_cbor_map(hats_bytes contents) {
    return contents.size > 0 && contents.data[0] >> 5 == HATS_SPAN_MAP - 1;
}

static bool decode(hats_bytes contents, const hats_matrix_json *tree, decoded *d,
                   hats_error *error) {
    if (tree == NULL && is_cbor_map(contents)) {
        hats_buffer_append(&d->wire, contents.data, contents.size);
    } else {
        tree = tree != NULL ? tree : hats_matrix_json_read(contents, false, d->notes.arena, error);
        if (tree == NULL || !hats_matrix_envelope_from_json(tree, &d->wire, &d->notes, error)) {
            return false;
        }
        d->self_hash = hats_matrix_json_text(tree, "self_hash");
    }
    return (!d->wire.failed || hats_out_of_memory(error)) &&
           hats_matrix_envelope_read(hats_buffer_bytes(&d->wire), &d->fields, error);
}

static bool emit_unreadable(hats_matrix_reader *reader, hats_matrix_reader_record record) {
    hats_error_in_file(&reader->error, record.label);
    const hats_phrase_text message = hats_phrase("%s.", reader->error.message);
    record.is_malformed = true;
    return hats_matrix_reader_emit(reader, record) &&
           hats_host_did(
               hats_report(reader->stage, (hats_finding){.severity = HATS_FAILURE,
                                                         .code = "MATRIX_ENVELOPE_MALFORMED",
                                                         .record = reader->latest,
                                                         .message = message.text}),
               &reader->error);
}

/* `path` is what messages call it. */
static bool emit_envelope(hats_matrix_reader *reader, hats_bytes path, hats_bytes file,
                          hats_bytes contents, const hats_matrix_json *parsed) {
    hats_arena arena = {0};
    decoded d = {.notes.arena = &arena};
    bool ok = decode(contents, parsed, &d, &reader->error);
    const bool is_in_run = file.size > 0;
    const hats_excerpt_text label =
        hats_shown(is_in_run ? path : d.fields.at[HATS_ENVELOPE_KIND].content);
    hats_matrix_reader_record record = {
        .kind = "envelope", .label = label.text, .is_node = true, .key = file, .value = contents};
    if (ok) {
        record.value = hats_buffer_bytes(&d.wire);
        record.claimed = d.self_hash;
        ok = hats_matrix_reader_emit(reader, record) &&
             hats_matrix_reader_notes(reader, "MATRIX_MEMBER_IGNORED",
                                      is_in_run ? label.text : NULL, &d.notes);
    } else if (is_in_run && !reader->error.is_fault) {
        ok = emit_unreadable(reader, record);
    }
    hats_buffer_free(&d.wire);
    hats_arena_free(&arena);
    return ok;
}

bool hats_matrix_reader_envelope(hats_matrix_reader *reader, hats_bytes file, hats_bytes contents,
                                 const hats_matrix_json *parsed) {
    return emit_envelope(reader, file, file, contents, parsed);
}

/* Splits a path into its directory, with the slash, and its last part. */
static hats_bytes directory_of(hats_bytes path, hats_bytes *name) {
    size_t size = path.size;
    while (size > 0 && path.data[size - 1] != '/') {
        size--;
    }
    *name = (hats_bytes){path.data + size, path.size - size};
    return (hats_bytes){path.data, size};
}

static uint64_t number_of(hats_bytes name) {
    uint64_t number;
    hats_bytes kind;
    return hats_run_file_number(name, &number, &kind) ? number : 0;
}

/* By number, since 10000 sorts before 9999 as text. */
static int by_run_then_number(const void *left, const void *right) {
    hats_bytes a, b;
    const int order = hats_bytes_compare(directory_of(((const hats_listed_pair *)left)->key, &a),
                                         directory_of(((const hats_listed_pair *)right)->key, &b));
    if (order != 0 || number_of(a) == number_of(b)) {
        return order != 0 ? order : hats_bytes_compare(a, b);
    }
    return number_of(a) < number_of(b) ? -1 : 1;
}

bool hats_matrix_reader_runs(hats_matrix_reader *reader, hats_pair_list *files) {
    if (files->count > 0) {
        qsort(files->pairs, files->count, sizeof *files->pairs, by_run_then_number);
    }
    hats_bytes run = {NULL, 0};
    bool ok = true;
    for (size_t i = 0; ok && i < files->count; i++) {
        const hats_listed_pair *file = &files->pairs[i];
        hats_bytes name;
        const hats_bytes directory = directory_of(file->key, &name);
        if (i == 0 || !hats_bytes_equal(directory, run)) {
            run = directory;
            ok = hats_matrix_reader_emit(reader,
                                         (hats_matrix_reader_record){.kind = "run", .key = run});
        }
        ok = ok && emit_envelope(reader, file->key, name, file->value, NULL);
    }
    return ok;
}
