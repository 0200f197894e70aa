/* What Matrix's stages agree on.
 *
 * The header has `subject` ("skill", "document", "envelope", "run", "store" or "snapshot") and
 * `roots_only`. Every record has `key` and `value`, both bytes:
 *
 *     kind             key                    value
 *     skill            nothing                the canonical text; also `claimed`
 *     intent, plan     nothing                the JSON as given
 *     run              its directory          nothing; its envelopes follow
 *     envelope         its file, in a run     the wire form; also `claimed`, its self_hash
 *     store            its name               nothing; its pairs follow, up to store-end
 *     entry, head ...  the store's key        the store's value; the kind is its class
 *     nodes            tree (1), depth (2)    stored hats_smt_nodes in path order, deepest first
 *     stray            a malformed node's key its value
 *     store-end        nothing                the SHA-256 of its pairs, less the deep nodes
 *
 * Skills, intents, plans, envelopes and journal entries are the numbered nodes of a result. */
#ifndef HATS_MATRIX_COMMON_H
#define HATS_MATRIX_COMMON_H

#include "base/escape.h"
#include "base/hex.h"
#include "extensions/matrix/formats/notes.h"
#include "plugins/support/bridge.h"

#define HATS_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline hats_bytes hats_field_bytes(hats_stage *stage, const hats_record *record,
                                          const char *name) {
    return hats_value_bytes(hats_field(stage, record, name));
}

static inline bool hats_subject_is(hats_stage *stage, const char *subject) {
    return hats_is_text(hats_header(stage, "subject"), subject);
}

/* Evidence as the `expected` or `actual` of a finding, where nothing would read as a gap. */
hats_excerpt_text hats_shown(hats_bytes text);

/* Reports each note as a warning. `document` names an inner document that the notes' lines are in,
 * or is NULL if they are the input's own. */
hats_rc hats_report_notes(hats_stage *stage, const hats_record *record, const char *code,
                          const char *document, const hats_parser_notes *notes);

/* The hash that an item of --root spells. It refuses the run if there is none. */
HATS_MUST_USE hats_rc hats_read_root_option(hats_stage *stage, const hats_value *item,
                                            uint8_t root[32]);

/* For a stage that keeps nothing. */
hats_rc hats_open_nothing(hats_stage *stage, void **instance);
void hats_close_nothing(void *instance);

/* The private key is 64 hex digits, so only its name, or that of a link's target, gives it away.
 * Ask before reading any file that the user names: a parser's complaint would quote it. */
HATS_MUST_USE hats_rc hats_refuse_private_key(hats_stage *stage, const char *path);

#endif
