#include "base/cpu.h"
#include "harness.h"
#include "lane_routines.h"

#include <stdio.h>

/* Lacking instructions is no skip: the plain lanes test the same source. */
static void test_native_lanes(void) {
    const hats_cpu best = hats_cpu_at_most(HATS_CPU_AVX512);
    printf("up to %s ", hats_cpu_name(best));
#if defined(__x86_64__)
    if (best >= HATS_CPU_AVX2) {
        check_lanes_avx2();
    }
    if (best >= HATS_CPU_AVX512) {
        check_lanes_avx512();
    }
#endif
}

TEST_MAIN(TEST(check_lanes_plain), TEST(test_native_lanes))
