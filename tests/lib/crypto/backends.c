#include "backends.h"

#include "crypto/openssl.h"
#include "harness.h"

size_t list_backends(named_backend out[MAX_BACKENDS]) {
    static const struct {
        const char *name;
        hats_cpu cpu;
        bool sha_ni;
    } native[] = {
        {"portable", HATS_CPU_PORTABLE, false},   {"avx2", HATS_CPU_AVX2, false},
        {"avx2+sha-ni", HATS_CPU_AVX2, true},     {"avx512", HATS_CPU_AVX512, false},
        {"avx512+sha-ni", HATS_CPU_AVX512, true},
    };
    size_t count = 0;
    for (size_t i = 0; i < HATS_COUNT(native); i++) {
        if (hats_cpu_at_most(native[i].cpu) == native[i].cpu &&
            (!native[i].sha_ni || hats_cpu_has_sha_ni())) {
            out[count++] =
                (named_backend){native[i].name, hats_backend_for(native[i].cpu, native[i].sha_ni)};
        }
    }
    out[count++] = (named_backend){"16 plain lanes", backend_plain};
    out[count] = (named_backend){"simd128", hats_backend_for(HATS_CPU_PORTABLE, false)};
    out[count++].code.sha256 = hats_sha256_simd128;
    return count;
}

bool need_post_quantum_openssl(void) {
    if (!hats_openssl_has_post_quantum()) {
        hats_test_skip("comparing with OpenSSL needs 3.5 or later");
        return false;
    }
    return true;
}
