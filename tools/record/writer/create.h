/* Making a trail, and changing its key. */
#ifndef HATS_RECORD_CREATE_H
#define HATS_RECORD_CREATE_H

#include "keys/keys.h"
#include "note/ed25519.h"
#include "trail/identity.h"

/* In an origin, this stands for the SHA-256 of the log's public key, in hex. */
#define HATS_ORIGIN_KEY_HASH "{log-key-hash}"

typedef struct {
    const hats_secret_key *key;
    const char *path;      /* of the file that it is in; NULL to keep it in .recorder */
    hats_bytes passphrase; /* which encrypts it there; may be empty */
} hats_trail_key;

/* All but `name` and `log_key` may be NULL. */
typedef struct {
    const char *name;
    const char *tenant;   /* by default the name */
    const char *origin;   /* by default hats/NAME/TRAIL_ID */
    const char *replaces; /* the origin of the trail that it takes over from */
    const hats_ed25519_key *log_key;
} hats_trail_plan;

/* Checks the plan and chooses the trail's id. It fills all of `identity` but the signing key. */
HATS_MUST_USE bool hats_trail_name(const hats_trail_plan *plan, hats_trail_identity *identity,
                                   hats_error *error);

/* `directory` must be empty or absent. */
HATS_MUST_USE bool hats_trail_check_place(const char *directory, hats_error *error);

/* Writes a new file. Call it before a trail gets the key, so that no key is in use whose public
 * half is lost. */
HATS_MUST_USE bool hats_trail_write_public_key(const hats_secret_key *key, const char *path,
                                               hats_error *error);

/* Makes the trail, once it has a name and its place is checked. A failure leaves nothing behind. */
HATS_MUST_USE bool hats_trail_create(const char *directory, hats_trail_identity *identity,
                                     const hats_trail_key *key, const hats_ed25519_key *log_key,
                                     hats_error *error);

/* The next segment to close is signed with `key`, also by a writer that is running. If .recorder
 * held the old secret key, that is removed. */
HATS_MUST_USE bool hats_trail_change_key(const char *directory, const hats_trail_key *key,
                                         hats_error *error);

#endif
