/* The pipeline digest and the run digest: SHA3-256 over the CBOR of docs/reference/digests.md. */
#ifndef HATS_HOST_RESULT_DIGEST_H
#define HATS_HOST_RESULT_DIGEST_H

#include "result.h"

HATS_MUST_USE bool hats_digest_pipeline(const hats_yaml *root, uint8_t digest[HATS_HASH_SIZE],
                                        hats_error *error);

/* Adds a finding to its stage's hash. `scratch` is working memory. */
HATS_MUST_USE bool hats_digest_finding(hats_outcome *outcome, const hats_noted *noted,
                                       hats_buffer *scratch, hats_error *error);

/* The two are the same in all that the run digest covers. */
bool hats_digest_alike(const hats_noted *a, const hats_noted *b);

/* Sets the input's SHA-256 for a directory, from what the reader took of it. */
HATS_MUST_USE bool hats_digest_directory(hats_result *result, hats_error *error);

HATS_MUST_USE bool hats_digest_run(hats_result *result, hats_error *error);

#endif
