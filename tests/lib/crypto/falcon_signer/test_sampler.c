#include "support.h"

#include "base/hex.h"

#include <math.h>
#include <stdio.h>

/* From the test vectors that the Falcon team published with the specification. */
static void known_answers_use_exactly_their_bytes(void) {
    static const struct {
        double mu;
        double s;
        const char *bytes;
        int32_t result;
    } cases[] = {
        {-91.90471153063714, 1.7037990414754918, "0fc5442ff043d66e91d1eacac64ea5450a22941edc6c",
         -92},
        {-8.322564895434937, 1.7037990414754918, "f4da0f8d8444d1a77265c2ef6f98bbbb4bee7db8d9b3",
         -8},
        {-19.096516109216804, 1.7035823083824078, "db47f6d7fb9b19f25c36d6b9334d477a8bc0be68145d",
         -20},
        {7.9386734193997555, 1.6984647769450156,
         "31054166c1012780c603ae9b833cec73f2f41ca5807cc89c92158834632f9b1555", 8},
        {-28.990850086867255, 1.6984647769450156, "737e9d68a50a06dbbc6477", -30},
        {-9.071257914091655, 1.6980782114808988, "a98ddd14bf0bf22061d632", -10},
        {-43.88754568839566, 1.6980782114808988, "3cbf6818a68f7ab9991514", -41},
        {-58.17435547946095, 1.7010983419195522, "6f8633f5bfa5d26848668e3d5ddd46958e97630410587c",
         -61},
        {-21.783037079346236, 1.6958406126012802, "68163bc1e2cbf3e18e7426", -23},
        {4.279820924390407, 1.6937038942280862, "11e8fbad926a8748efbd3d", 8},
    };
    for (size_t i = 0; i < HATS_COUNT(cases); i++) {
        hats_falcon_random random = falcon_seeded_random(0);
        const size_t size = strlen(cases[i].bytes) / 2;
        memset(random.block, 0, sizeof random.block);
        REQUIRE(hats_hex_decode(hats_bytes_of(cases[i].bytes), random.block, size));
        random.used = 0;
        CU_ASSERT_EQUAL(hats_falcon_sample(&random, cases[i].mu, cases[i].s), cases[i].result);
        CU_ASSERT_EQUAL(random.used, size);
    }
}

enum {
    DRAWS = 1000000,
    REACH = 20, /* no result is further than this from floor(mu) */
    BINS = 2 * REACH + 1
};

typedef struct {
    double mu;
    double s;
} gaussian;

/* Chi-square of draws from `drawn` against `claimed`, in standard deviations (Wilson-Hilferty). */
static double misfit(gaussian drawn, gaussian claimed, uint64_t seed) {
    const int32_t first = (int32_t)floor(claimed.mu) - REACH;
    double seen[BINS] = {0};
    hats_falcon_random random = falcon_seeded_random(seed);
    for (size_t i = 0; i < DRAWS; i++) {
        const int32_t bin = hats_falcon_sample(&random, drawn.mu, drawn.s) - first;
        seen[bin < 0 ? 0 : bin >= BINS ? BINS - 1 : bin]++;
    }
    double expected[BINS];
    double total = 0;
    for (int32_t i = 0; i < BINS; i++) {
        expected[i] = exp(-pow(first + i - claimed.mu, 2) / (2 * claimed.s * claimed.s));
        total += expected[i];
    }
    size_t low = 0;
    size_t high = BINS - 1;
    for (; expected[low] / total * DRAWS < 10; low++) {
        expected[low + 1] += expected[low];
        seen[low + 1] += seen[low];
    }
    for (; expected[high] / total * DRAWS < 10; high--) {
        expected[high - 1] += expected[high];
        seen[high - 1] += seen[high];
    }
    double chi_square = 0;
    for (size_t i = low; i <= high; i++) {
        const double count = expected[i] / total * DRAWS;
        chi_square += pow(seen[i] - count, 2) / count;
    }
    const double freedom = (double)(high - low);
    const double variance = 2 / (9 * freedom);
    const double deviations = (cbrt(chi_square / freedom) - 1 + variance) / sqrt(variance);
    printf("\n    mu %g, s %g: chi-square %.1f on %.0f degrees, %+.1f deviations", drawn.mu,
           drawn.s, chi_square, freedom, deviations);
    return deviations;
}

static void draws_follow_the_gaussian(void) {
    static const gaussian cases[] = {
        {0, HATS_FALCON_SIGMA_MIN},        {0.5, HATS_FALCON_SIGMA_MAX},
        {0.999999, HATS_FALCON_SIGMA_MIN}, {1e-9, HATS_FALCON_SIGMA_MAX},
        {-91.5001, 1.43300980528773},      {-413.75, 1.7},
    };
    for (size_t i = 0; i < HATS_COUNT(cases); i++) {
        CU_ASSERT(fabs(misfit(cases[i], cases[i], i)) < 4);
    }
}

static void a_slightly_wrong_gaussian_is_noticed(void) {
    CU_ASSERT(misfit((gaussian){0.32, 1.5}, (gaussian){0.3, 1.5}, 7) > 4);
    CU_ASSERT(misfit((gaussian){0.3, 1.485}, (gaussian){0.3, 1.5}, 8) > 4);
}

TEST_MAIN(TEST(known_answers_use_exactly_their_bytes), TEST(draws_follow_the_gaussian),
          TEST(a_slightly_wrong_gaussian_is_noticed))
