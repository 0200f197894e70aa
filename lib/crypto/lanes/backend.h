/* All the lane-wise code, and the table of it. */
#ifndef HATS_CRYPTO_LANES_BACKEND_H
#define HATS_CRYPTO_LANES_BACKEND_H

#include "crypto/lanes/falcon.h"
#include "crypto/lanes/ml_dsa.h"
#include "crypto/lanes/sha256.h"

/* `few_jobs` is how many SHA-256 blocks scalar code does in the time of one set of lanes. */
#define LANES_BACKEND(few_jobs)                                                              \
    {                                                                                        \
        .ml_dsa = {ml_dsa_expand_key, ml_dsa_verify},                                        \
        .falcon = {falcon_expand_key, falcon_verify}, .sponge_many = sponge_many,            \
        .sha256 = {LANES, sha256_finish, run_chains}, .finish_few = hats_sha256_finish_each, \
        .few = (few_jobs)                                                                    \
    }

#endif
