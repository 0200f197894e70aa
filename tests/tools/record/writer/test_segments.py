"""What a writer puts in its segments, and when it closes them."""

import os
import random

from hatstest import exhaustive, main
from trails import EVENT, LINE, LOSS, NAMED, PIECE, RESUMED, START
from writing import DAY, HOUR, MIB, MINUTE, SECOND, Refused, WriterCase


def shape(segment):
    return [(entry.kind, entry.source, entry.data.decode()) for entry in segment.entries[1:]]


class Entries(WriterCase):
    def test_a_step_is_recorded_in_order_and_declares_its_source_once(self):
        writer = self.writer()
        writer.put(source="/quiet", marks={"quiet": "0"})
        writer.put("a\r\n\nb", event='{"event":"e"}', loss='{"event":"l"}')
        writer.put(source="", event='{"event":"own"}')
        writer.put("c", ends_line=True)
        writer.finish()
        (segment,) = self.segments()
        self.assertEqual(segment.entries[0].data, b'{"event":"watching","patterns":[]}')
        self.assertEqual(shape(segment), [
            (NAMED, "/log", "/log"), (EVENT, "/log", '{"event":"e"}'), (LOSS, "/log", '{"event":"l"}'),
            (LINE, "/log", "a\r\n"), (LINE, "/log", "\n"), (PIECE, "/log", "b"),
            (EVENT, None, '{"event":"own"}'), (LINE, "/log", "c")])  # fmt: skip

    def test_a_source_is_resumed_after_a_piece_across_segments_restarts_and_crashes(self):
        writer = self.writer()
        writer.put("open", "/a")
        writer.put("whole\n", "/b")
        writer.seal()
        writer.seal()
        writer.put(source="/a", event='{"event":"rotated"}')
        writer.put("now open", "/b")
        writer.flush()
        writer.kill()
        writer = self.writer()
        for _ in range(2):
            writer.put("end\n", "/a")
            writer.put("end\n", "/b")
            writer.seal()
        declared = [[kind for kind, _, _ in shape(segment) if kind in (NAMED, RESUMED)] for segment in self.segments()]
        self.assertEqual(declared, [[NAMED, NAMED], [], [RESUMED, NAMED], [RESUMED, RESUMED], [NAMED, NAMED]])
        self.assert_verifies()

    def test_marks_come_back_and_can_be_forgotten(self):
        self.record("", marks={"kept": "1", "changed": "1", "forgotten": "1"})
        writer = self.writer()
        writer.put(marks={"changed": "2\0two", "forgotten": ""})
        writer.flush()
        writer.put(marks={"kept": "never durable"})
        writer.kill()
        self.assertEqual(self.writer().marks(), {"kept": "1", "changed": "2\0two"})

    def test_a_step_past_a_limit_is_refused(self):
        for step in ({"text": "x" * (MIB + 1)}, {"text": "x", "source": ""}, {"marks": {"k": "v" * 16385}}):
            writer = self.writer()
            self.assertRaisesRegex(Refused, "too large, or has no source", writer.put, **step)
            writer.stop()

    def test_a_step_that_straddles_chunks_is_durable_whole_or_not_at_all(self):
        writer = self.writer()
        writer.put("a\n" * 60_000, marks={"at": "a"})
        writer.flush()
        writer.put("b\n" * 10_000, marks={"at": "b"})
        writer.flush()
        writer.put("c\n" * 70_000, marks={"at": "c"})
        writer.kill()
        self.assertEqual(self.writer().marks(), {"at": "b"})
        (segment,) = self.segments()
        self.assertEqual([entry.data for entry in segment.entries[2:]], [b"a\n"] * 60_000 + [b"b\n"] * 10_000)
        self.assertEqual(len(set(segment.seeds)), 2)
        self.assert_verifies()


class Closing(WriterCase):
    def times(self):
        return [(segment.opened - START, segment.closed - START) for segment in self.segments()]

    def test_segments_close_at_multiples_of_their_length_also_when_idle(self):
        writer = self.writer(START + 3500, segment=10 * SECOND)
        writer.idle(6499)
        writer.put("last\n")
        self.assertEqual(self.times(), [])
        writer.idle(1)
        writer.put("first\n")
        writer.idle(23 * SECOND)
        writer.finish()
        self.assertEqual(self.times(), [(3500, 10_000), (10_000, 20_000), (20_000, 30_000), (30_000, 33_000)])
        self.assertEqual([len(segment.entries) for segment in self.segments()], [3, 3, 1, 1])
        self.assert_verifies()

    def test_a_slow_hour_is_one_chunk_and_leaves_no_line_behind(self):
        writer = self.writer(segment=0)
        for number in range(60):
            writer.put(f"private {number}\n")
            writer.idle(MINUTE - (number == 59))
        self.assertIn(b"private 7", (self.home / "state").read_bytes())
        writer.idle(1)
        (segment,) = self.segments()
        self.assertEqual((segment.closed, len(segment.seeds), len(segment.entries)), (START + HOUR, 1, 62))
        self.assert_tidy(b"private")

    def test_a_line_is_durable_after_a_quarter_of_a_second(self):
        writer = self.writer()
        writer.idle(SECOND)
        writer.put("kept\n")
        writer.idle(250)
        writer.kill()
        self.writer(START + MINUTE)
        self.assertEqual(self.text(), "kept\n")

    def test_after_a_crash_an_idle_segment_closes_near_the_crash(self):
        writer = self.writer()
        writer.idle(20 * MINUTE + 4321)
        writer.kill()
        self.record("", START + DAY)
        (_, closed), later = self.times()
        self.assertTrue(20 * MINUTE - 1000 < closed <= 20 * MINUTE + 4322, closed)
        self.assertEqual(later, (DAY, DAY + 1))

    def test_runs_within_one_millisecond_follow_each_other(self):
        for word in "abc":
            self.record(word + "\n")
        self.assertEqual(self.times(), [(0, 1), (1, 2), (2, 3)])
        self.assert_verifies()

    def test_a_segment_cannot_be_longer_than_a_day(self):
        self.assertRaisesRegex(Refused, "24 hours", self.writer, segment=DAY + 1)

    @exhaustive
    def test_a_segment_closes_before_a_step_would_pass_256_mib(self):
        block = self.write("block", (b"x" * 99_999 + b"\n") * 10)
        writer = self.writer()
        writer.put(file=str(block), times=270)
        writer.finish()
        self.assertEqual([sum(len(e.data) for e in s.entries if e.kind == LINE) for s in self.segments()], [268_000_000, 2_000_000])
        self.assert_verifies()


class Costs(WriterCase):
    def test_bulk_input_is_written_only_compressed(self):
        rng = random.Random(1)
        block = self.write("block", "".join(f"GET /page/{rng.getrandbits(40)} HTTP/1.1 200 {'-' * 150}\n" for _ in range(5000)))
        writer = self.writer()
        writer.put(file=str(block), times=20)
        writer.finish()
        self.assertLess(writer.costs()["bytes"], 2.1 * os.path.getsize(self.trail / "0000000000.hats.zst") + 100_000)
        self.assertLess(writer.costs()["calls"], 100)

    def test_a_commit_writes_only_the_marks_that_changed(self):
        writer = self.writer()
        marks = {f"/var/log/{number}.log": "0" * 100 for number in range(10_000)}
        writer.put(marks=marks)
        writer.flush()
        before = writer.costs()["bytes"]
        writer.put("line\n", marks={**marks, "/var/log/7.log": "1"})
        writer.flush()
        self.assertLess(writer.costs()["bytes"] - before, 1000)

    def test_the_state_does_not_grow_with_the_text(self):
        block = self.write("block", "y" * 699_999 + "\n")
        writer = self.writer()
        for number in range(41):
            writer.put(file=str(block), marks={"at": str(number)})
            writer.flush()
            self.assertLess(os.path.getsize(self.home / "state"), 18 * MIB)
        writer.kill()
        self.assertEqual(self.writer().marks(), {"at": "40"})
        self.assertEqual(self.text(), block.read_text() * 41)

    @exhaustive
    def test_the_heads_do_not_grow_without_bound(self):
        writer = self.writer()
        writer.put("a\n", flush=True, times=260_000)
        self.assertLess(os.path.getsize(self.home / "heads"), 2 * MIB)
        self.assertEqual(self.info()["segments"], 1)
        self.assert_verifies()


if __name__ == "__main__":
    main()
