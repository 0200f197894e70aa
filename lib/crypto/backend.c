#include "crypto/backend.h"

#include "crypto/falcon.h"
#include "crypto/ml_dsa.h"

hats_backend hats_backend_for(hats_cpu cpu, bool may_use_sha_ni) {
#if defined(__x86_64__)
    const hats_cpu level = hats_cpu_at_most(cpu);
    const bool sha_ni = may_use_sha_ni && hats_cpu_has_sha_ni();
    if (level == HATS_CPU_AVX512) {
        hats_backend backend = hats_backend_avx512;
        if (sha_ni) { /* 16 lanes take about as long as 10 blocks in its unit */
            backend.finish_few = hats_sha256_sha_ni.finish;
            backend.few = 10;
        }
        return backend;
    }
    if (level == HATS_CPU_AVX2) {
        hats_backend backend = hats_backend_avx2;
        if (sha_ni) {
            backend.sha256 = hats_sha256_sha_ni;
            backend.few = 0;
        }
        return backend;
    }
#else
    (void)cpu;
    (void)may_use_sha_ni;
#endif
    return (hats_backend) {
        .ml_dsa = {hats_ml_dsa_expand_key, hats_ml_dsa_verify},
        .falcon = {hats_falcon_expand_key, hats_falcon_verify}, .sponge_many = hats_sponge_each,
#if defined(__wasm_simd128__) /* an engine without it refuses the whole module */
        .sha256 = hats_sha256_simd128,
#endif
    };
}
