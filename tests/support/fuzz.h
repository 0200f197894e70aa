/* The entry point of a fuzz target. It aborts when a property does not hold. */
#ifndef HATS_TESTS_FUZZ_H
#define HATS_TESTS_FUZZ_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
