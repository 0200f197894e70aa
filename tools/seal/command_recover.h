/* The two files of a key pair, as `hats keygen` names them. */
#ifndef HATS_SEAL_COMMAND_RECOVER_H
#define HATS_SEAL_COMMAND_RECOVER_H

#include "base/error.h"

#define HATS_SECRET_KEY_SUFFIX ".key"
#define HATS_PUBLIC_KEY_SUFFIX ".pub.json"

/* If `hats keygen` was killed with this secret key in place, puts its public key in place too, and
 * says so. Accepts NULL. */
HATS_MUST_USE bool hats_recover_key_pair(const char *secret_path, hats_error *error);

#endif
