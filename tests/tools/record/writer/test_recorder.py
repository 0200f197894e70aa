"""The same mishaps for `hats record` itself, with the system's own clock and disk."""

import itertools
import os
import random
import resource
import signal
import subprocess
import time

from hatstest import HATS, SANITIZED, exhaustive, main
from writing import DAY, HOUR, MINUTE, WriterCase


class Recorder(WriterCase):
    def setUp(self):
        super().setUp()
        self.log, self.lines = self.write("app.log", "").resolve(), 0

    def grow(self, count):
        with self.log.open("a") as log:
            log.writelines(f"line {self.lines + number}\n" for number in range(count))
        self.lines += count

    def start(self, *flags, env=None):
        command = [HATS, "record", *flags, self.trail, self.log]
        process = subprocess.Popen(command, stderr=subprocess.DEVNULL, env={**os.environ, **(env or {})})
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def wait_until(self, holds):
        deadline = time.monotonic() + 120
        while not holds():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.1)

    def grow_and_wait(self):
        self.grow(1)
        wanted = f"line {self.lines - 1}\n".encode()
        self.wait_until(lambda: wanted in (self.home / "state").read_bytes() or wanted.decode() in self.text(str(self.log)))

    def stop(self, process):
        process.terminate()
        self.assertEqual(process.wait(), 0)

    def assert_whole(self):
        self.assertTrue(self.text(str(self.log)) == self.log.read_text())
        self.assert_verifies(int(time.time() * 1000) + 10 * DAY)
        self.assert_tidy(b"line 1")

    def test_a_limit_on_the_size_of_files(self):
        recorder = self.start()
        self.grow_and_wait()
        _, hard = resource.prlimit(recorder.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(recorder.pid, resource.RLIMIT_FSIZE, (2000, hard))
        self.grow(1000)
        recorder.send_signal(signal.SIGUSR1)
        self.wait_until(lambda: "disk" in self.alarms())
        self.grow(1000)
        resource.prlimit(recorder.pid, resource.RLIMIT_FSIZE, (hard, hard))
        self.wait_until(lambda: not self.alarms())
        self.grow_and_wait()
        self.stop(recorder)
        self.assert_whole()

    @exhaustive
    def test_kills_at_seeded_times(self):
        rng = random.Random(9)
        for _ in range(40):
            self.grow(rng.choice((1, 100, 20_000)))
            recorder = self.start(*rng.choice((["--once"], ["--segment", "1s"])))
            time.sleep(rng.random() ** 2 * 0.4)
            recorder.kill()
            self.assertIn(recorder.wait(), (0, -9))
        self.hats("record", "--once", self.trail, self.log, exit=0)
        self.assert_whole()

    @exhaustive
    def test_steps_of_the_clock(self):
        def set_clock(seconds):
            self.write("offset.new", f"{seconds:+}\n").replace(self.dir / "offset")

        if SANITIZED:
            self.skipTest("a sanitizer must be the first library loaded, and libfaketime would be")
        set_clock(0)
        library = self.run_program("faketime", "-m", "-f", "+0", "printenv", "LD_PRELOAD", exit=0).stdout.strip()
        faked = {"FAKETIME_TIMESTAMP_FILE": str(self.dir / "offset"), "FAKETIME_NO_CACHE": "1", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}
        recorder = self.start(env={"LD_PRELOAD": library, "NO_FAKE_STAT": "1", **faked})
        self.grow_and_wait()
        for offset, alarms in ((-3600, ["clock"]), (7200, []), (5 * 86400, ["clock"]), (7200, [])):
            set_clock(offset)
            self.wait_until(lambda alarms=alarms: list(self.alarms()) == alarms)
            self.grow_and_wait()
        self.stop(recorder)
        self.assert_whole()
        segments = self.segments()
        states = [event["state"] for segment in segments for event in segment.events("clock")]
        self.assertEqual([state for state in states if state != "paused"], ["behind", "followed", "far_ahead", "followed"])
        self.assertGreater(max(b.opened - a.closed for a, b in itertools.pairwise(segments)), 2 * HOUR - MINUTE)


if __name__ == "__main__":
    main()
