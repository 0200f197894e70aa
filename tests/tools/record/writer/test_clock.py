"""Steps of the system's clock."""

import random

from hatstest import main
from trails import LINE, START, iso
from writing import DAY, HOUR, MINUTE, SECOND, Refused, WriterCase


class Clock(WriterCase):
    def finish(self, writer):
        writer.finish()
        self.assert_verifies()
        segments = self.segments()
        self.spans = [(segment.opened - START, segment.closed - START) for segment in segments]
        self.dates = [entry.time - START for segment in segments for entry in segment.entries if entry.kind == LINE]
        self.events = [(event["state"], event["reading"]) for segment in segments for event in segment.events("clock")]

    def started(self, **options):
        writer = self.writer(**options)
        writer.idle(SECOND)
        writer.put("before\n")
        return writer

    def test_a_step_back_holds_the_time_until_the_clock_catches_up(self):
        writer = self.started()
        writer.clocks(-2 * MINUTE, 0)
        writer.put("held\n")
        writer.idle(SECOND)
        self.assertIn("behind", self.alarms()["clock"])
        writer.idle(2 * MINUTE)
        writer.put("after\n")
        self.finish(writer)
        self.assertEqual((self.spans, self.dates, self.alarms()), ([(0, 2001)], [1000, 1000, 2000], {}))
        self.assertEqual(self.events[0], ("behind", iso(START + SECOND - 2 * MINUTE)))
        self.assertEqual([state for state, _ in self.events], ["behind", "followed"])

    def test_segments_are_still_sealed_while_the_time_is_held(self):
        writer = self.started(segment=10 * SECOND)
        writer.clocks(-DAY, 0)
        writer.idle(35 * SECOND)
        self.assertEqual(len(self.segments()), 3)
        self.finish(writer)
        self.assertEqual(self.spans, [(0, 1001), (1001, 1002), (1002, 1003), (1003, 1004)])

    def test_a_clock_that_is_behind_at_the_start(self):
        self.record("one\n", START + HOUR)
        writer = self.writer(0)
        writer.put("two\n")
        self.finish(writer)
        self.assertEqual((self.spans, self.events), ([(HOUR, HOUR + 1), (HOUR + 1, HOUR + 2)], [("behind", iso(0))]))

    def test_a_step_forward_shows_as_a_gap(self):
        writer = self.started()
        writer.clocks(5 * HOUR, 0)
        writer.put("after\n")
        self.finish(writer)
        self.assertEqual(self.spans, [(0, 1001), (5 * HOUR + 1000, 5 * HOUR + 1001)])
        self.assertEqual((self.events, self.alarms()), ([("followed", iso(START + 5 * HOUR + 1000))], {}))

    def test_small_steps_pass_without_remark(self):
        writer = self.started()
        for step in (300, -300):
            writer.clocks(step, 0)
            writer.put("line\n")
        self.finish(writer)
        self.assertEqual((self.spans, self.dates, self.events), ([(0, 1301)], [1000, 1300, 1300], []))

    def test_a_step_of_more_than_a_day_is_not_followed(self):
        writer = self.started()
        writer.clocks(DAY + SECOND, 0)
        writer.idle(3 * SECOND)
        writer.put("by the steady clock\n")
        self.assertIn("more than a day", self.alarms()["clock"])
        writer.clocks(-DAY - SECOND, 0)
        writer.idle(SECOND)
        self.finish(writer)
        self.assertEqual((self.spans, self.dates, self.alarms()), ([(0, 5000)], [1000, 4000], {}))
        self.assertEqual(self.events, [("far_ahead", iso(START + DAY + 2000)), ("followed", iso(START + 4000))])

    def test_a_long_suspend_is_a_gap_and_is_followed(self):
        writer = self.started()
        writer.clocks(3 * DAY, 3 * DAY)
        writer.put("awake\n")
        self.finish(writer)
        self.assertEqual(self.spans, [(0, 1001), (3 * DAY + 1000, 3 * DAY + 1001)])
        self.assertEqual(([state for state, _ in self.events], self.alarms()), (["paused"], {}))

    def test_a_clock_that_is_set_right_after_days_is_followed(self):
        writer = self.started()
        writer.clocks(-30 * DAY, 0)
        writer.idle(SECOND)
        writer.clocks(2 * DAY, 2 * DAY)
        writer.idle(0)
        writer.clocks(30 * DAY, 0)
        writer.put("right\n")
        self.finish(writer)
        self.assertEqual(self.dates, [1000, 2 * DAY + 2000])

    def test_a_clock_past_what_a_segment_can_say_is_refused(self):
        self.assertRaisesRegex(Refused, "year 9999", self.writer, 253402300800000)

    def test_seeded_steps_lose_and_repeat_nothing(self):
        rng = random.Random(13)
        writer = self.writer(segment=5 * SECOND)
        for number in range(40):
            writer.put(f"{number}\n")
            writer.clocks(rng.choice((-1, 1)) * rng.choice((1, 700, 3 * SECOND, HOUR, 2 * DAY)), 0)
            writer.idle(rng.choice((0, 1, 900)))
        self.finish(writer)
        self.assertEqual(self.text(), "".join(f"{number}\n" for number in range(40)))
        self.assertEqual(self.dates, sorted(self.dates))


if __name__ == "__main__":
    main()
