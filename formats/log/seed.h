/* The file that keeps a salted bundle's seed. Its contents are secret, and no message quotes them.
 */
#ifndef HATS_LOG_SEED_H
#define HATS_LOG_SEED_H

#include "base/buffer.h"
#include "base/source.h"
#include "canon/uuid.h"
#include "log/digest.h"

/* The file is by default the bundle's path with this added. Write it with mode 0600. */
#define HATS_LOG_SEED_SUFFIX ".seed"

typedef struct {
    uint8_t bytes[HATS_LOG_SEED_SIZE];
    bool names_bundle; /* false for a bare seed, as another producer may write it */
    uint8_t bundle_id[HATS_UUID_SIZE];
} hats_log_seed;

/* Appends the contents of the file. */
void hats_log_seed_format(hats_buffer *out, const uint8_t seed[HATS_LOG_SEED_SIZE],
                          const uint8_t bundle_id[HATS_UUID_SIZE]);

/* Takes that, or 64 hex digits, or 32 bytes. Errors name the file. */
HATS_MUST_USE bool hats_log_seed_read(hats_source source, const char *name, hats_log_seed *seed,
                                      hats_error *error);

/* False if the file names another bundle. */
bool hats_log_seed_fits(const hats_log_seed *seed, const uint8_t bundle_id[HATS_UUID_SIZE]);

/* Opens and reads the file, and fails unless it fits. */
HATS_MUST_USE bool hats_log_seed_load(const char *path, const uint8_t bundle_id[HATS_UUID_SIZE],
                                      hats_log_seed *seed, hats_error *error);

#endif
