/* The decoders of keys and signatures. The first byte picks what the rest is, and the vector code
 * must agree with the portable code. */
#include "crypto/falcon_ring.h"
#include "fuzz.h"
#include "samples.h"

#include <stdlib.h>

static void require(bool condition) {
    if (!condition) {
        abort();
    }
}

/* What decodes must encode to the same bytes, apart from the padding. */
static void check_falcon_round_trip(hats_bytes signature) {
    uint8_t again[HATS_FALCON_SIGNATURE_MAX] = {0};
    int16_t s2[HATS_FALCON_N];
    if (hats_falcon_decode_signature(signature, again + 1, s2)) {
        const size_t size = sample_encode_falcon(s2, again);
        require(size == signature.size || (size < signature.size && signature.size == 666));
        require(memcmp(again, signature.data, signature.size) == 0);
    }
}

static bool verdict(hats_cpu cpu, hats_signature_check check) {
    hats_error error;
    hats_verifier *verifier = hats_verifier_new(cpu, HATS_ENGINE_BUILTIN, &error);
    require(verifier != NULL && hats_verify_batch(verifier, &check, 1, &error));
    hats_verifier_free(verifier);
    return check.holds;
}

static void check_back_ends_agree(hats_signature_check check) {
    const bool holds = verdict(HATS_CPU_PORTABLE, check);
    require(verdict(HATS_CPU_AVX2, check) == holds && verdict(HATS_CPU_AVX512, check) == holds);
}

/* The input ends a key and a signature that are zero before it, so that short inputs pass the
 * check of lengths and reach ML-DSA's hints. */
static void check_fixed_size(hats_family family, size_t key_size, size_t signature_size,
                             hats_bytes input) {
    const size_t size = key_size + signature_size;
    uint8_t *bytes = calloc(size, 1);
    require(bytes != NULL);
    if (input.size <= size) {
        memcpy(bytes + size - input.size, input.data, input.size);
    }
    check_back_ends_agree((hats_signature_check){.family = family,
                                                 .key = {bytes, key_size},
                                                 .message = input,
                                                 .signature = {bytes + key_size, signature_size}});
    free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    hats_bytes input = {data, size};
    hats_bytes key;
    const uint8_t kind = hats_take_one_of(&input, "fms");
    if (kind == 'f' && hats_take(&input, HATS_FALCON_KEY_SIZE, &key)) {
        check_falcon_round_trip(input);
        check_back_ends_agree(
            (hats_signature_check){.family = HATS_FALCON_512, .key = key, .signature = input});
    } else if (kind == 'm') {
        check_fixed_size(HATS_ML_DSA_65, HATS_ML_DSA_KEY_SIZE, HATS_ML_DSA_SIGNATURE_SIZE, input);
    } else if (kind == 's') {
        check_fixed_size(HATS_SLH_DSA_128F, HATS_SLH_DSA_KEY_SIZE, HATS_SLH_DSA_SIGNATURE_SIZE,
                         input);
    }
    return 0;
}
