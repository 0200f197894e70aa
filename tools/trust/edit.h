/* Changes to a trust file's text that leave every other byte as it was. */
#ifndef HATS_TRUST_EDIT_H
#define HATS_TRUST_EDIT_H

#include "base/buffer.h"
#include "base/utf16.h"
#include "trust/trust.h"

#include <jansson.h>

/* Starts as {0}. Errors carry a position but no file name. */
typedef struct {
    hats_arena arena;
    hats_trust trust; /* of the text as it now is; `root` is NULL if that has only comments */
    hats_buffer text; /* in UTF-8, without a byte order mark */
    hats_byte_order_mark mark;
    const char *line_end;
} hats_trust_text;

HATS_MUST_USE bool hats_trust_text_load(hats_trust_text *file, hats_bytes contents,
                                        hats_error *error);
void hats_trust_text_free(hats_trust_text *file);

/* Appends the text in the file's own encoding. */
void hats_trust_text_save(const hats_trust_text *file, hats_buffer *out);

/* Each change parses its result, and fails unless that is a sound trust file which says what the
 * old one did but for this change. Take `map` from `file->trust` as it is now; the root may be
 * NULL. They take over the value, for which NULL means that memory ran out. */

/* Adds a member, or replaces one that is a scalar by another scalar. */
HATS_MUST_USE bool hats_trust_text_set(hats_trust_text *file, const hats_yaml *map, const char *key,
                                       json_t *value, hats_error *error);

/* Adds an item to a member that is a list, which is made if need be. */
HATS_MUST_USE bool hats_trust_text_append(hats_trust_text *file, const hats_yaml *map,
                                          const char *key, json_t *item, hats_error *error);

/* Revokes each chosen key from `time`, unless it is revoked by then already. */
typedef bool hats_trust_choice(const void *context, const hats_trust_entry *entry);
HATS_MUST_USE bool hats_trust_text_revoke(hats_trust_text *file, hats_trust_choice *is_chosen,
                                          const void *context, int64_t time, hats_error *error);

/* The signers in the file's order. */
const hats_trust_entry *hats_trust_entry_at(const hats_trust *trust, size_t place);

#endif
