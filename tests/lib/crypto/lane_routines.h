/* Single routines of the lane-wise code against their portable twins. lane_routines.c is compiled
 * once for each kind of lanes. */
#ifndef HATS_TESTS_LIB_CRYPTO_LANE_ROUTINES_H
#define HATS_TESTS_LIB_CRYPTO_LANE_ROUTINES_H

void check_lanes_plain(void);
void check_lanes_avx2(void);
void check_lanes_avx512(void);

#endif
