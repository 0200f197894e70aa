"""Anchoring beside a running recorder."""

import os
import random
import shutil
import signal
import threading
import time
from functools import partial

from anchortest import AnchorCase, group_of
from hatstest import BUILD, exhaustive, main
from witnessing import PATIENCE, wait_for

VERIFIED = ("VERIFIED", [])


class Recorder(AnchorCase):
    def wait_until_told(self, witness, size):
        wait_for(lambda: witness.size(self.origin) >= size, "the witness to be told")

    def wait_for_files(self, *suffixes):
        wait_for(lambda: all(self.files(suffix) == self.files(".hats.zst") for suffix in suffixes), "the anchors")

    def test_it_anchors_as_it_goes_and_takes_up_new_settings(self):
        recorder = self.start_recorder()
        size = self.feed(5)
        self.assertEqual(group_of(recorder), [])
        witness = self.add_witness()
        self.wait_until_told(witness, size)
        self.assertEqual(self.files(".hats.zst"), [])
        self.seal(recorder)
        tsa = self.serve_authority()
        self.anchor(*tsa.flags)
        self.wait_for_files(".checkpoint", ".tsr")
        self.feed(100)
        os.killpg(recorder.pid, signal.SIGTERM)  # as systemd does
        self.assertEqual((recorder.wait(PATIENCE), group_of(recorder), self.alarms()), (0, [], {}))
        self.assert_each_segment_has(".checkpoint", ".tsr")
        self.assertEqual(self.verdict(witnesses=[witness], authority=tsa), VERIFIED)
        self.assertEqual(len(tsa.paths), 1 + len(self.files(".tsr")))

    def test_an_outage_raises_alarms_and_is_caught_up(self):
        witness, tsa = self.add_witness(), self.serve_authority()
        self.anchor(*tsa.flags)
        recorder = self.start_recorder()
        self.wait_until_told(witness, self.feed(5))
        witness.stop(signal.SIGKILL)
        answer, tsa.answer = tsa.answer, lambda handler, _: handler.reply(503, "later")
        for _ in range(3):
            self.feed(20)
            self.seal(recorder)
        wait_for(lambda: set(self.alarms()) == {"witness", "authority"}, "both alarms")
        self.assertEqual(self.files(".checkpoint") + self.files(".tsr"), [])
        witness.start()
        tsa.answer = answer
        self.wait_for_files(".checkpoint", ".tsr")
        wait_for(lambda: not self.alarms(), "the alarms to clear")
        self.stop(recorder)
        self.assertEqual(self.verdict(witnesses=[witness], authority=tsa), VERIFIED)
        self.assertRegex((self.dir / "errors").read_text(), "(?s)alarm: cannot anchor with the witness.*alarm cleared: witness")

    def add_silent_witness(self):
        silent = self.agreeable_witness()
        self.anchor(*silent.flags, "--timeout", "1h")
        silent.answer = lambda handler, _: silent.closing.wait()
        return silent

    def test_a_silent_witness_holds_up_nobody_and_the_process_lives_with_the_recorder(self):
        self.add_silent_witness()
        witness = self.add_witness()
        recorder = self.start_recorder()
        self.wait_until_told(witness, self.feed(5))
        self.assertIn("another process", self.anchor("--once", exit=2).stderr)
        [child] = group_of(recorder)
        os.kill(child, signal.SIGKILL)
        self.seal(recorder)
        self.wait_for_files(".checkpoint")
        self.assertEqual(self.alarms(), {})
        self.assertIn("ended with signal 9", (self.dir / "errors").read_text())
        self.kill(recorder)

    @exhaustive
    def test_a_silent_witness_delays_the_end_for_a_bounded_time(self):
        self.add_silent_witness()
        witness = self.add_witness()
        self.record_once("one", timeout=PATIENCE)
        self.assertRegex(self.alarms()["witness"], "time to stop")
        self.assertEqual(self.verdict(witnesses=[witness]), VERIFIED)

    @exhaustive
    def test_an_idle_trail_asks_nothing_and_a_failing_witness_is_asked_less_and_less(self):
        idle, failing = self.agreeable_witness(), self.serve_authority()
        self.anchor(*idle.flags, *failing.flags)
        times = []
        failing.answer = lambda handler, _: (times.append(time.monotonic()), handler.reply(503, "later"))
        recorder = self.start_recorder()
        self.feed(1)
        self.seal(recorder)
        wait_for(lambda: len(times) >= 4, "four attempts")
        self.assertGreaterEqual(times[3] - times[0], 1 + 2 + 4 - 0.1)
        self.wait_for_files(".checkpoint")
        sizes = [size for text in idle.texts if (size := int(text.split("\n")[1]))]
        self.assertEqual(sizes, sorted(set(sizes)))

    def test_damaged_settings_raise_an_alarm_and_stop_no_recording(self):
        self.write("trail/.recorder/anchors.json", '[{"url": 3}]')
        self.assertIn("anchors.json", self.record_once("one").stderr)
        self.assertIn("nothing is being anchored", self.alarms()["anchoring"])
        self.assertEqual(self.verdict(), VERIFIED)

    def test_it_can_be_run_by_hand_beside_a_program_that_records(self):
        witness = self.add_witness()
        follower = self.start("trail", "anchor", "trail", "--follow")
        self.run_program(BUILD / "examples/record-messages", "trail", "one", exit=0)
        self.wait_for_files(".checkpoint")
        tsa = self.serve_authority()
        self.anchor(*tsa.flags)
        self.wait_for_files(".tsr")
        self.record_once("two")  # whose own process gives way
        self.stop(follower)
        self.assertEqual(self.verdict(witnesses=[witness], authority=tsa), VERIFIED)

    def play_the_intruder(self, is_sealed, rewrite):
        """With every secret of the recorder, puts back an earlier state and records another log from there."""
        witness = self.add_witness()
        self.record_once("before")
        shutil.copytree(self.trail, self.dir / "snapshot")
        recorder = self.start_recorder()
        size = self.info()["entries"]
        self.append("root logged in", *["harmless"] * 10)
        self.wait_until_told(witness, size + 10)
        if is_sealed:
            self.seal(recorder)
            self.wait_for_files(".checkpoint")
        self.kill(recorder)
        self.write("fetched", self.hats("witness", "latest", witness.url, self.origin, "--witness-key", witness.key, exit=0).stdout)
        genuine = {path.name: path.read_bytes() for path in self.trail.glob("*.checkpoint")}

        shutil.rmtree(self.trail)
        (self.dir / "snapshot").rename(self.trail)
        self.log.write_text(self.log.read_text().replace("root logged in\n", rewrite))
        self.record_once()
        self.assertRegex(self.alarms()["fork"], "has forked.*Confirm.*hats trail init")
        self.assertIn("has forked", self.hats("trail", "anchor", "trail", "--once", exit=1).stderr)
        self.assertRegex(self.hats("trail", "init", "new", "--name", "web1", "--replaces", "trail", exit=0).stdout, r"web1-\w{8}\.pub\.json")
        shutil.rmtree(self.dir / "new")
        self.record_once(*(f"life goes on {number}" for number in range(30)))
        self.assertEqual(list(self.alarms()), ["fork"])
        self.assertIn("fork", witness.run("list"))
        self.assertNotIn("root logged in", self.hats("show", "--key", "web1.pub.json", "trail", exit=0).stdout)

        self.assertEqual(self.verdict(), VERIFIED)  # the signatures alone show nothing
        self.assertEqual(self.verdict(witnesses=[witness]), ("PARTIAL", ["ANCHOR_MISSING"]))
        self.assertEqual(self.verdict("--checkpoint", "fetched"), ("FAILED", ["HISTORY_REWRITTEN"]))
        if is_sealed:
            for name, note in genuine.items():
                (self.trail / name).write_bytes(note)
            self.assertIn("ANCHOR_INVALID", self.verdict(witnesses=[witness])[1])

    def test_an_intruder_changes_a_line_of_the_open_segment(self):
        self.play_the_intruder(False, "user logged in\n")

    def test_an_intruder_drops_a_line_of_a_sealed_segment(self):
        self.play_the_intruder(True, "")

    @exhaustive
    def test_an_intruder_drops_a_line_of_the_open_segment(self):
        self.play_the_intruder(False, "")

    @exhaustive
    def test_an_intruder_changes_a_line_of_a_sealed_segment(self):
        self.play_the_intruder(True, "user logged in\n")

    def survive_kills(self, kills):
        witness = self.add_witness()
        generator = random.Random(14)
        written, done = [], threading.Event()

        def write():
            while not done.wait(0.005):
                written.append(f"line {len(written)}")
                self.append(written[-1])

        writer = threading.Thread(target=write)
        writer.start()
        self.addCleanup(writer.join)
        self.addCleanup(done.set)
        begun = time.monotonic()
        self.record_once()
        lifetime = min(time.monotonic() - begun, 0.2)  # so that kills come at every stage of one
        held = witness.size(self.origin)
        for number in range(kills):
            flags = ["--once"] if generator.random() < 0.5 and number % 50 != 5 else ["--segment", "1s"]
            recorder = self.start("record", "trail", self.log, *flags)
            if number % 50 == 5:
                self.wait_until_told(witness, held + 1)
            time.sleep(generator.uniform(0, lifetime))
            if generator.random() < 0.5:
                os.kill(recorder.pid, signal.SIGTERM)
                time.sleep(generator.uniform(0, lifetime / 2))
            victims = [partial(witness.stop, signal.SIGKILL), partial(generator.choice([os.kill, os.killpg]), recorder.pid, signal.SIGKILL)]
            generator.shuffle(victims)
            for kill in victims:
                kill()
            recorder.wait()
            self.assertGreaterEqual(size := witness.start().size(self.origin), held)
            held = size
        done.set()
        writer.join()
        self.record_once()
        self.assertNotIn("fork", (self.dir / "errors").read_text() + witness.run("list"))
        self.assertEqual((self.alarms(), witness.size(self.origin)), ({}, self.info()["entries"]))
        self.assert_each_segment_has(".checkpoint")
        self.assertEqual(self.verdict(witnesses=[witness]), VERIFIED)
        self.assertEqual(self.hats("show", "--key", "web1.pub.json", "trail", exit=0).stdout.splitlines(), written)

    def test_a_few_kills_never_fork_an_honest_trail(self):
        self.survive_kills(6)

    @exhaustive
    def test_300_kills_never_fork_an_honest_trail(self):
        self.survive_kills(300)


if __name__ == "__main__":
    main()
