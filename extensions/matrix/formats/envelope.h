/* Signed envelopes, in canonical CBOR and in the JSON form that Matrix keeps on disk. */
#ifndef HATS_MATRIX_FORMATS_ENVELOPE_H
#define HATS_MATRIX_FORMATS_ENVELOPE_H

#include "extensions/matrix/store/span.h"
#include "json_tree.h"
#include "notes.h"

enum {
    HATS_ENVELOPE_MAX_SIZE = HATS_TREE_MAX_SIZE,
    HATS_ENVELOPE_SIGNATURE_SIZE = 64,
};

/* The keys of the wire form. */
enum {
    HATS_ENVELOPE_SCHEMA,
    HATS_ENVELOPE_PROTOCOL,
    HATS_ENVELOPE_KIND,
    HATS_ENVELOPE_ID,
    HATS_ENVELOPE_AT,
    HATS_ENVELOPE_FROM,
    HATS_ENVELOPE_TO,
    HATS_ENVELOPE_INTENT,
    HATS_ENVELOPE_CORRELATION,
    HATS_ENVELOPE_CAUSATION,
    HATS_ENVELOPE_BODY,
    HATS_ENVELOPE_SIGNATURE,
    HATS_ENVELOPE_KEYS,
};

/* Reads the wire form in place. It refuses all but the one encoding that Matrix writes, since the
 * signature covers none of the differences. */
HATS_MUST_USE bool hats_matrix_envelope_read(hats_bytes wire, hats_cbor_span_map *envelope,
                                             hats_error *error);

/* Appends what the signature and the self hash cover. */
void hats_matrix_envelope_signed_bytes(const hats_cbor_span_map *envelope, hats_buffer *out);

bool hats_matrix_envelope_kind_is_known(hats_bytes kind);

/* Appends the wire form of the JSON form `object`, and notes the members that it leaves out. */
HATS_MUST_USE bool hats_matrix_envelope_from_json(const hats_matrix_json *object, hats_buffer *wire,
                                                  hats_parser_notes *unsigned_members,
                                                  hats_error *error);

#endif
