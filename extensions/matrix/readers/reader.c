#include "reader.h"

static bool add_last_facts(hats_matrix_reader *reader) {
    return hats_matrix_reader_fact(reader, "nodes_total", hats_make_count(reader->nodes));
}

hats_rc hats_matrix_reader_run(hats_stage *stage, bool (*read)(hats_matrix_reader *reader)) {
    HATS_TRY(hats_refuse_private_key(stage, stage->host->input_info(stage)->path));
    hats_matrix_reader reader = {.stage = stage};
    const bool ok = read(&reader) && add_last_facts(&reader);
    const hats_rc rc = ok ? HATS_OK : hats_stage_fail(stage, reader.file, &reader.error);
    hats_arena_free(&reader.arena);
    return rc;
}

bool hats_matrix_reader_fact(hats_matrix_reader *reader, const char *name, hats_value value) {
    return hats_host_did(hats_add_fact(reader->stage, name, value), &reader->error);
}

bool hats_matrix_reader_canonical(hats_matrix_reader *reader, hats_bytes hashed) {
    return !hats_is_true(hats_option(reader->stage, "canonical")) ||
           hats_matrix_reader_fact(reader, "canonical", hats_make_bytes(hashed.data, hashed.size));
}

bool hats_matrix_reader_begin(hats_matrix_reader *reader, const char *subject,
                              const char *evidence) {
    hats_stage *stage = reader->stage;
    const hats_member members[] = {{"subject", hats_make_text(subject)},
                                   {"roots_only", hats_make_bool(reader->roots_only)}};
    const hats_value header = hats_make_map(members, HATS_COUNT(members));
    return hats_matrix_reader_fact(reader, "evidence", hats_make_text(evidence)) &&
           hats_matrix_reader_fact(reader, "proof_profile",
                                   hats_make_text(hats_phrase("matrix-%s", subject).text)) &&
           hats_host_did(
               stage->host->expect_extension(stage, "matrix-trust", "who vouches for the evidence"),
               &reader->error) &&
           hats_host_did(stage->host->set_header(stage, &header), &reader->error);
}

bool hats_matrix_reader_input(hats_matrix_reader *reader, size_t limit, hats_bytes *contents) {
    hats_value value = hats_make_absent();
    const hats_rc rc = reader->stage->host->read_file(reader->stage, NULL, limit, &value);
    *contents = hats_value_bytes(&value);
    return hats_host_did(rc, &reader->error);
}

static hats_value bytes_value(hats_bytes bytes) {
    return hats_make_bytes(bytes.data != NULL ? bytes.data : (const uint8_t *)"", bytes.size);
}

bool hats_matrix_reader_emit(hats_matrix_reader *reader, hats_matrix_reader_record record) {
    const hats_member members[] = {{"key", bytes_value(record.key)},
                                   {"value", bytes_value(record.value)},
                                   {"claimed", bytes_value(record.claimed)}};
    const hats_value fields = hats_make_map(members, record.claimed.size > 0 ? 3 : 2);
    const hats_record head = {.size = sizeof head,
                              .is_malformed = record.is_malformed,
                              .kind = record.kind,
                              .label = record.label,
                              .id = record.is_node ? reader->nodes++ : HATS_NO_ID};
    return hats_host_did(reader->stage->host->emit(reader->stage, &head, &fields, &reader->latest),
                         &reader->error);
}

bool hats_matrix_reader_notes(hats_matrix_reader *reader, const char *code, const char *document,
                              const hats_parser_notes *notes) {
    return hats_host_did(hats_report_notes(reader->stage, reader->latest, code, document, notes),
                         &reader->error);
}
