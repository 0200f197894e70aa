/* Who a trail is, as its recorder keeps it in DIR/.recorder/trail.json. The file holds no secret.
 * It is no evidence either: a verifier takes the names and the key from the segments. */
#ifndef HATS_TRAIL_IDENTITY_H
#define HATS_TRAIL_IDENTITY_H

#include "base/error.h"
#include "trail/head.h"

#define HATS_IDENTITY_FILE "trail.json"

enum {
    HATS_LOG_KEY_SIZE = 32,
    HATS_KEY_PATH_SIZE = 4096,
};

/* A plain value. */
typedef struct {
    hats_trail_names names;
    hats_public_key key;                /* which signs the next segment */
    char key_path[HATS_KEY_PATH_SIZE];  /* of its secret half: absolute, or within .recorder */
    uint8_t log_key[HATS_LOG_KEY_SIZE]; /* Ed25519, which signs checkpoints */
    char replaces[HATS_TRAIL_ORIGIN_MAX + 1]; /* the origin of the trail before it, or "" */
} hats_trail_identity;

/* `directory` is the trail. Errors name it or the file. */
HATS_MUST_USE bool hats_trail_identity_read(const char *directory, hats_trail_identity *identity,
                                            hats_error *error);

HATS_MUST_USE bool hats_trail_identity_parse(hats_bytes text, hats_trail_identity *identity,
                                             hats_error *error);

/* `key_path` must be UTF-8. */
void hats_trail_identity_format(hats_buffer *out, const hats_trail_identity *identity);

#endif
