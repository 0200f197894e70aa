/* What the fuzz target does in the place of its stage. `count` is 0 outside batch(). */
#ifndef HATS_TESTS_HOST_ISOLATION_FUZZ_RELAY_H
#define HATS_TESTS_HOST_ISOLATION_FUZZ_RELAY_H

#include <hats/plugin.h>

__attribute__((visibility("default"))) void
fuzz_act(hats_stage *stage, char function, const hats_record *const *records, size_t count);

#endif
