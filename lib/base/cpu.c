#include "base/cpu.h"

#include <stdatomic.h>
#include <stdlib.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

enum {
    KNOWN = 1,
    HAS_AVX2 = 2,
    HAS_AVX512 = 4,
    HAS_SHA_NI = 8
};

#if defined(__x86_64__)
static bool has_all(uint32_t bits, uint32_t wanted) {
    return (bits & wanted) == wanted;
}

static uint32_t detect(void) {
    enum {
        YMM_STATE = 0x06,
        ZMM_STATE = 0xe6
    };
    uint32_t a = 0, b = 0, c = 0, d = 0;
    __cpuid(1, a, b, c, d);
    if (!has_all(c, bit_OSXSAVE | bit_AVX)) {
        return 0;
    }
    uint32_t saved_state = 0;
    __asm__ volatile("xgetbv" : "=a"(saved_state), "=d"(d) : "c"(0));
    __cpuid_count(7, 0, a, b, c, d); /* every processor with AVX has this leaf */
    if (!has_all(saved_state, YMM_STATE) || !has_all(b, bit_AVX2 | bit_BMI | bit_BMI2)) {
        return 0;
    }
    const bool avx512 = has_all(saved_state, ZMM_STATE) &&
                        has_all(b, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL);
    return HAS_AVX2 | (avx512 ? HAS_AVX512 : 0U) | (has_all(b, bit_SHA) ? HAS_SHA_NI : 0U);
}
#else
static uint32_t detect(void) {
    return 0;
}
#endif

/* CPUID traps in a virtual machine, so it is asked once. */
static uint32_t features(void) {
    static atomic_uint remembered;
    uint32_t found = atomic_load_explicit(&remembered, memory_order_relaxed);
    if (found == 0) {
        found = KNOWN | detect();
        atomic_store_explicit(&remembered, found, memory_order_relaxed);
    }
    return found;
}

hats_cpu hats_cpu_at_most(uint32_t cap) {
    if (cap >= HATS_CPU_AVX512 && (features() & HAS_AVX512) != 0) {
        return HATS_CPU_AVX512;
    }
    return cap >= HATS_CPU_AVX2 && (features() & HAS_AVX2) != 0 ? HATS_CPU_AVX2 : HATS_CPU_PORTABLE;
}

bool hats_cpu_has_sha_ni(void) {
    return (features() & HAS_SHA_NI) != 0;
}

const char *hats_cpu_name(hats_cpu cpu) {
    static const char *const names[] = {"portable", "avx2", "avx512"};
    return names[cpu];
}

bool hats_cpu_from_name(const char *cap, hats_cpu *cpu, hats_error *error) {
    for (uint32_t level = HATS_CPU_PORTABLE; level <= HATS_CPU_AVX512; level++) {
        if (hats_bytes_is_any_case(hats_bytes_of(cap), hats_cpu_name((hats_cpu)level))) {
            *cpu = hats_cpu_at_most(level);
            return true;
        }
    }
    return hats_fail(error, "HATS_CPU is \"%s\"; set it to portable, avx2 or avx512, or unset it",
                     cap);
}

bool hats_cpu_from_environment(hats_cpu *cpu, hats_error *error) {
    const char *cap = getenv("HATS_CPU");
    return hats_cpu_from_name(cap != NULL && cap[0] != '\0' ? cap : "avx512", cpu, error);
}
