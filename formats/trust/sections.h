/* What the files of this folder share. */
#ifndef HATS_TRUST_SECTIONS_H
#define HATS_TRUST_SECTIONS_H

#include "trust/trust.h"

enum {
    HATS_TRUST_DAY_MS = 86400000
};

/* Each reads one section into `trust`, and may use the sections above it here. */
HATS_MUST_USE bool hats_trust_read_signers(const hats_yaml *signers, hats_arena *arena,
                                           hats_trust *trust, hats_error *error);
HATS_MUST_USE bool hats_trust_read_trails(const hats_yaml *list, hats_arena *arena,
                                          hats_trust *trust, hats_error *error);
HATS_MUST_USE bool hats_trust_read_erasers(const hats_yaml *list, hats_arena *arena,
                                           hats_trust *trust, hats_error *error);
HATS_MUST_USE bool hats_trust_read_anchors(const hats_yaml *map, hats_arena *arena,
                                           hats_trust *trust, hats_error *error);

/* Text comes back in NFC. `what` names the node, or the map, in a message. */
HATS_MUST_USE bool hats_trust_read_text(const hats_yaml *node, const char *what, hats_arena *arena,
                                        const char **text, hats_error *error);
HATS_MUST_USE bool hats_trust_require_text(const hats_yaml *map, const char *key, const char *what,
                                           hats_arena *arena, const char **text, hats_error *error);
HATS_MUST_USE bool hats_trust_require_key_id(const hats_yaml *map, const char *what,
                                             uint8_t key_id[HATS_HASH_SIZE], hats_error *error);

/* These two change nothing if `map` lacks the key. A bare date is its first millisecond in UTC,
 * plus `into_bare_date`. */
HATS_MUST_USE bool hats_trust_read_time(const hats_yaml *map, const char *key,
                                        int64_t into_bare_date, int64_t *time, hats_error *error);
HATS_MUST_USE bool hats_trust_read_duration(const hats_yaml *map, const char *key,
                                            int64_t *duration, hats_error *error);

/* Requires that a member of a map is a list, and returns a zeroed item for each entry, or NULL. */
HATS_MUST_USE void *hats_trust_items_for(const hats_yaml *list, size_t item_size, hats_arena *arena,
                                         hats_error *error);

#endif
