#include "crypto/backend.h"

#include "crypto/falcon.h"
#include "crypto/ml_dsa.h"

hats_backend hats_backend_for(hats_cpu cpu, bool may_use_sha_ni) {
    (void)cpu;
    (void)may_use_sha_ni;
    return (hats_backend){
        .ml_dsa = {hats_ml_dsa_expand_key, hats_ml_dsa_verify},
        .falcon = {hats_falcon_expand_key, hats_falcon_verify},
    };
}
