/* What the machine offers. It changes how fast a result comes, never the result. */
#ifndef HATS_BASE_CPU_H
#define HATS_BASE_CPU_H

#include "base/error.h"

/* Back ends, each needing all that the one before needs. */
typedef enum {
    HATS_CPU_PORTABLE = 0,
    HATS_CPU_AVX2 = 1,   /* AVX2, BMI1 and BMI2; SHA-NI too where hats_cpu_has_sha_ni */
    HATS_CPU_AVX512 = 2, /* AVX-512 F, BW, DQ and VL */
} hats_cpu;

/* The best back end that this machine can run, up to `cap`. Cheap, and safe from any thread. */
hats_cpu hats_cpu_at_most(uint32_t cap);
bool hats_cpu_has_sha_ni(void);
const char *hats_cpu_name(hats_cpu cpu);

/* The best back end up to the one named. */
HATS_MUST_USE bool hats_cpu_from_name(const char *cap, hats_cpu *cpu, hats_error *error);

/* The best back end that the variable HATS_CPU allows. For programs: stages ask their host. */
HATS_MUST_USE bool hats_cpu_from_environment(hats_cpu *cpu, hats_error *error);

#endif
