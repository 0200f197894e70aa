/* What every CUnit program shares: its main, test data, and a seeded generator. */
#ifndef HATS_TESTS_HARNESS_H
#define HATS_TESTS_HARNESS_H

#include <CUnit/CUnit.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *name;
    void (*run)(void);
} hats_test;

/* Runs the tests and returns main's exit code: 0, 1, or 77 if none failed and one was skipped. */
int hats_test_main(const char *suite, const hats_test *tests, size_t count);

#define TEST(function) \
    { (#function), function }
#define TEST_MAIN(...)                                                          \
    int main(void) {                                                            \
        static const hats_test tests[] = {__VA_ARGS__};                         \
        return hats_test_main(__FILE__, tests, sizeof tests / sizeof tests[0]); \
    }

/* Like CU_ASSERT_FATAL, but static analysis can see that the test ends here. */
#define REQUIRE(condition)                                  \
    do {                                                    \
        if (!(condition)) {                                 \
            hats_test_stop(__FILE__, __LINE__, #condition); \
        }                                                   \
        CU_PASS(#condition);                                \
    } while (0)
_Noreturn void hats_test_stop(const char *file, uint32_t line, const char *condition);

/* Notes that the current test cannot run here; the caller then returns. A failure when CI is set.
 */
void hats_test_skip(const char *why);

/* Path of a file of the source tree. The text lasts until the next call of either path function. */
const char *hats_test_source(const char *relative);

/* Path of outside data under HATS_VECTORS; where it is absent, skips and returns NULL. */
const char *hats_test_vector(const char *relative);

/* SplitMix64: the same stream on every machine. */
typedef struct {
    uint64_t state;
} hats_rng;

uint64_t hats_rng_next(hats_rng *rng);
size_t hats_rng_below(hats_rng *rng, size_t bound);
void hats_rng_fill(hats_rng *rng, uint8_t *out, size_t size);

#endif
