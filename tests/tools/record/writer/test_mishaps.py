"""Kills, power cuts and disks that refuse: nothing is lost or repeated, and no head is taken back."""

import random
from collections import Counter

from hatstest import exhaustive, main
from trails import START
from writing import (
    DAY,
    FULL,
    HOUR,
    KILL,
    MIB,
    NONE,
    ONE_ERROR,
    POWER_CUT,
    SECOND,
    Killed,
    Refused,
    WriterCase,
)


class Follower(WriterCase):
    """Copies an endless log into the trail, as `hats record` does, with its place in a mark."""

    def setUp(self):
        super().setUp()
        self.rng = random.Random(1300)
        self.now, self.place, self.durable, self.heads, self.files = START, 0, 0, set(), {}
        self.log = bytearray()

    def copy(self, writer, most=60):
        size = self.rng.randrange(1, most)
        while len(self.log) < self.place + size:
            self.log += f"line at {len(self.log)} {'.' * (size // 4)}\n".encode()
        writer.put(self.log[self.place : self.place + size].decode(), marks={"place": str(self.place + size)})
        self.place += size

    def look(self):
        """What the world may have seen by now."""
        self.heads.add(tuple(self.watcher.head()))
        while (path := self.trail / f"{len(self.files):010}.hats.zst").exists():
            self.files[path] = path.read_bytes()

    def resume(self, writer):
        writer.open(HOUR, "")
        self.place = int(writer.marks().get("place", 0))
        self.assertGreaterEqual(self.place, self.durable)

    def flush(self, writer):
        if writer.flush():
            self.durable = self.place
        self.look()

    def assert_whole(self):
        writer = self.driver(self.now)
        self.resume(writer)
        writer.finish()
        self.assertTrue(self.text() == self.log[: self.place].decode(), "the trail has other text than the log")
        self.assertEqual({path: path.read_bytes() for path in self.files}, self.files)
        self.assert_heads_hold(self.heads)
        self.assert_verifies()
        self.assert_tidy(b"line at")


class Kills(Follower):
    def run_until_killed(self, aim, calls, bulk):
        """Returns the phase that the kill came in, or None if the run came to its end first."""
        self.now += self.rng.choice((0, 1, SECOND, -SECOND))
        writer, mishap = self.driver(self.now), self.rng.choice((KILL, POWER_CUT))

        def enter(phase):
            writer.mishap(mishap if phase == aim else NONE, calls)
            return phase

        try:
            phase = enter("recovery")
            self.resume(writer)
            phase = enter("recording")
            for turn in range(4):
                for _ in range(12 if bulk and turn == 1 else 1):
                    self.copy(writer, MIB if bulk and turn == 1 else 60)
                self.flush(writer)
            if aim == "sealing":
                phase = enter("sealing")
                self.copy(writer)
                writer.seal()
            phase = None
        except Killed:
            pass
        writer.kill()
        self.look()
        return phase

    def kill(self, count, bulk_runs):
        self.watcher = self.driver()
        kills, runs = Counter(), 0
        while kills.total() < count:
            aim = ("recording", "recovery", "sealing", "recovery")[runs % 4]
            calls = self.rng.randrange({"recording": 12, "sealing": 20, "recovery": 22}[aim])
            phase = self.run_until_killed(aim, calls, bulk=runs in bulk_runs)
            kills.update([phase] if phase else [])
            runs += 1
        self.assert_whole()
        print(dict(kills), end=" ")
        for phase in ("recording", "sealing", "recovery"):
            self.assertGreater(kills[phase], count // 8, kills)
        self.assertGreater(self.durable, 0)

    def test_24_kills(self):
        self.kill(24, bulk_runs={2})

    @exhaustive
    def test_500_kills(self):
        self.kill(500, bulk_runs={*range(0, 500, 62), *range(1, 500, 100)})

    def test_a_segment_that_was_seen_and_then_moved_away_is_not_signed_again(self):
        """Until its chunks are given up, the same file is made again. After that the writer refuses."""
        outcomes = set()
        for calls in range(6, 30):
            writer = self.writer()
            writer.put("line\n")
            writer.flush()
            path = self.trail / f"{len(list(self.trail.glob('*.zst'))):010}.hats.zst"
            writer.mishap(KILL, calls)
            self.assertRaises(Killed, writer.finish)
            seen = path.read_bytes() if path.exists() else None
            path.unlink(missing_ok=True)
            try:
                self.writer().stop()
            except Refused:
                outcomes.add("refused")
                break
            if seen is not None:
                outcomes.add("made again")
                self.assertEqual(path.read_bytes(), seen)
        self.assertEqual(outcomes, {"made again", "refused"})

    def test_recovery_never_shows_an_earlier_head_than_the_crash_left(self):
        writer = self.writer()
        writer.put("line\n")
        writer.flush()
        writer.mishap(KILL, 13)
        self.assertRaises(Killed, writer.finish)
        self.assertIn(b"line\n", (self.home / "state").read_bytes())
        for calls in range(9):
            self.assertEqual(self.driver().head()[0], 4)
            writer = self.driver()
            writer.mishap(KILL, calls)
            self.assertRaises(Killed, writer.open, HOUR, "")

    def test_part_of_a_segment_under_a_temporary_name_is_removed(self):
        writer = self.writer()
        writer.put("line\n")
        writer.flush()
        writer.mishap(KILL, 9)
        self.assertRaises(Killed, writer.finish)
        (self.trail / "0000000000.hats.zst").rename(self.trail / ".hats-1-0.tmp")
        other = self.write("trail/.hats-2-0.tmp", "of another program")
        self.writer()
        other.unlink()
        self.assertEqual(self.text(), "line\n")
        self.assert_tidy()


class Disk(Follower):
    def setUp(self):
        super().setUp()
        self.watcher = self.driver()

    def test_a_full_disk_raises_an_alarm_holds_back_the_caller_and_loses_nothing(self):
        writer = self.writer(segment=10 * SECOND)
        self.copy(writer)
        self.flush(writer)
        head = self.watcher.head()
        writer.mishap(FULL, 0)
        while writer.room():
            self.copy(writer, MIB)
            writer.idle(4 * SECOND)
            self.assertLess(self.place, 6 * MIB)
        self.assertFalse(writer.flush())
        self.assertIn("No space left", self.info(exit=1)["alarms"][0]["message"])
        self.assertEqual((self.watcher.head(), self.segments()), (head, []))
        writer.mishap(NONE, 0)
        self.now = writer.idle(SECOND)
        self.assertEqual((writer.room(), self.alarms()), (True, {}))
        self.durable = self.place
        writer.kill()
        self.assert_whole()

    def test_more_than_a_day_of_a_full_disk_makes_few_segments_and_no_gap(self):
        writer = self.writer(segment=10 * SECOND)
        writer.idle(SECOND)
        writer.mishap(FULL, 0)
        for _ in range(26 * 72):
            writer.clocks(50 * SECOND, 50 * SECOND)
            writer.idle(0)
        self.copy(writer)
        writer.mishap(NONE, 0)
        writer.finish()
        spans = [(segment.opened - START, segment.closed - START) for segment in self.segments()]
        self.assertEqual(spans, [(0, 10_000), (10_000, 25 * HOUR + 10_000), (25 * HOUR + 10_000, 26 * HOUR + 1001)])
        self.assertTrue(self.text() == self.log[: self.place].decode(), "the trail has other text than the log")

    def test_finishing_on_a_full_disk_fails_and_the_next_writer_waits_and_seals(self):
        writer = self.writer()
        self.copy(writer)
        self.flush(writer)
        self.copy(writer)
        writer.mishap(FULL, 0)
        self.assertRaisesRegex(Refused, "No space left.*the next recorder", writer.finish)
        writer.stop()
        writer = self.driver(START + DAY)
        writer.mishap(FULL, 0)
        self.resume(writer)
        self.assertEqual(self.place, self.durable)
        self.copy(writer)
        writer.idle(SECOND)
        self.assertEqual((list(self.alarms()), self.segments()), (["disk"], []))
        writer.mishap(NONE, 0)
        self.flush(writer)
        self.assertEqual(self.place, self.durable)
        writer.kill()
        self.assert_whole()

    def test_a_commit_that_failed_half_way_leaves_nothing_after_the_next(self):
        writer = self.writer()
        writer.mishap(FULL, 0)
        writer.put("a" * 100_000 + "\n")
        self.assertFalse(writer.flush())
        writer.put("\n" * 65_536)
        writer.mishap(NONE, 0)
        self.assertTrue(writer.flush())
        self.assertLess((self.home / "state").stat().st_size, 5000)

    def refuse_each_call(self, calls):
        for number in calls:
            for mishap, is_killed in ((FULL, False), (ONE_ERROR, False), (ONE_ERROR, True)):
                writer = self.driver(self.now)
                self.resume(writer)
                writer.mishap(mishap, number)
                self.copy(writer)
                self.flush(writer)
                self.copy(writer)
                writer.seal()
                self.copy(writer)
                self.look()
                writer.mishap(POWER_CUT if is_killed else NONE, number % 5)
                try:
                    self.flush(writer)
                    self.assertEqual(self.durable, self.place)
                except Killed:
                    pass
                writer.kill()
        self.assert_whole()

    def test_some_calls_of_a_commit_and_a_seal_are_refused(self):
        self.refuse_each_call((1, 5, 11))

    @exhaustive
    def test_each_call_of_a_commit_and_a_seal_is_refused(self):
        self.refuse_each_call(range(26))


if __name__ == "__main__":
    main()
