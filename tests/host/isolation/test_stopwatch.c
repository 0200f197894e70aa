/* What counts against an isolated stage's time limit. */
#include "harness.h"

#include "host/isolation/stopwatch.h"

enum {
    LIMIT = 10000
};

/* When the time is up for a call that is `queued` for so much of each tick; -1 is unknown. */
static int64_t ends_at(int64_t queued) {
    hats_stopwatch watch = hats_stopwatch_start(LIMIT, 0);
    int64_t ticks = 1;
    while (hats_stopwatch_tick(&watch, ticks * HATS_STOPWATCH_TICK,
                               queued < 0 ? -1 : 123456 + ticks * queued)) {
        ticks++;
    }
    return ticks * HATS_STOPWATCH_TICK;
}

static void test_running_and_sleeping_count(void) {
    CU_ASSERT_EQUAL(ends_at(0), LIMIT);
    CU_ASSERT_EQUAL(ends_at(-1), LIMIT);
}

static void test_waiting_for_a_processor_is_excused_up_to_a_point(void) {
    CU_ASSERT_EQUAL(ends_at(HATS_STOPWATCH_TICK / 2), 2 * LIMIT - HATS_STOPWATCH_TICK);
    CU_ASSERT_EQUAL(ends_at(HATS_STOPWATCH_TICK), 10 * LIMIT);
}

static void test_a_suspended_host_is_excused(void) {
    hats_stopwatch watch = hats_stopwatch_start(LIMIT, 0);
    CU_ASSERT(!hats_stopwatch_is_due(&watch, HATS_STOPWATCH_TICK - 1));
    CU_ASSERT(hats_stopwatch_is_due(&watch, 3600000) && hats_stopwatch_tick(&watch, 3600000, 0));
}

TEST_MAIN(TEST(test_running_and_sleeping_count),
          TEST(test_waiting_for_a_processor_is_excused_up_to_a_point),
          TEST(test_a_suspended_host_is_excused))
