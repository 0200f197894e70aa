"""Trails in the producer library, through the scenes of user.c."""

import os
import re
import subprocess
import time

from hatstest import BUILD, HATS, SOURCE, main
from trails import LINE, PIECE
from writing import MIB, WriterCase

USER = BUILD / "test" / "trail_user"


class Messages(WriterCase):
    def play(self, scene, exit=0):
        return self.run_program(USER, "trail", scene, exit=exit).stdout

    def start(self, scene):
        process = subprocess.Popen([USER, self.trail, scene], stdin=subprocess.PIPE)
        self.addCleanup(process.wait)
        self.addCleanup(process.stdin.close)
        return process

    def texts(self):
        return [(e.kind, e.source, e.data) for segment in self.segments() for e in segment.entries if e.kind in (PIECE, LINE)]

    def assert_recorded(self, text):
        """After a crash, too."""
        self.record("", int(time.time() * 1000))
        self.assertEqual(self.text("app"), text)
        self.assert_verifies(int(time.time() * 1000))

    def test_a_message_is_one_line_whatever_it_holds(self):
        self.play("shapes")
        self.assertEqual(self.texts(), [
            (LINE, "app", b"two\nlines\n\n"), (LINE, "app", b"\n"), (LINE, "other", b"\0\xff\n"),
            (LINE, "app", b"a" * (MIB - 1) + b"\n"), (PIECE, "app", b"b" * MIB), (LINE, "app", b"\n")])  # fmt: skip

    def test_threads_keep_their_order_and_never_split_each_other(self):
        self.play("threads")
        lines = self.text("app").splitlines()
        for letter in "abcd":
            expected = [line for n in range(500) for line in [f"{letter} {n}", letter * (2 * MIB + 5)][: 1 + (n % 250 == 9)]]
            self.assertTrue([line for line in lines if line[0] == letter] == expected, letter)
        self.assertLessEqual(len(self.segments()), 2, "the hour may turn, but waiting signs nothing")
        self.assert_verifies(int(time.time() * 1000))

    def test_what_was_waited_for_survives_a_kill(self):
        self.play("crash", exit=-9)
        self.assert_recorded("durable\n")

    def test_a_message_that_races_with_finishing_is_sealed_or_refused(self):
        accepted = int(self.play("race"))
        self.assertEqual(self.verify("--key", "made.pub.json", "made", at="now")["trail"]["lines"], accepted)

    def test_sigterm_seals_all_that_was_added(self):
        accepted = len(self.play("terminated", exit=-15))
        self.assertGreaterEqual(accepted, 500)
        self.assertIn(self.text("app").count("accepted\n") - accepted, (0, 1), "the last may not have been reported")
        self.assert_verifies(int(time.time() * 1000))

    def test_sigterm_ends_a_child_and_leaves_its_parent_alone(self):
        self.play("child")
        self.assertEqual(self.text("app"), "alive\n")

    def test_the_programs_own_handler_keeps_sigterm(self):
        self.play("handled")
        self.assertEqual(self.text("app"), "alive\n" * 2)

    def test_the_timer_seals_without_any_call(self):
        self.start("idle")
        deadline = time.monotonic() + 120
        while len(self.segments()) < 2 or self.text("app") != "unasked\n":
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.1)

    def test_a_child_cannot_write_unlock_or_keep_the_lock(self):
        self.assertEqual(self.start("orphan").wait(), -9)
        self.assert_recorded("before\nafter\n")

    def test_a_full_disk(self):
        accepted = int(self.play("full"))
        self.assertGreater(accepted, 4)
        self.assert_recorded("first\n" + ("x" * (MIB - 1) + "\n") * accepted)

    def test_keys_and_bad_arguments(self):
        (self.dir / "other.key").write_bytes(next(self.home.glob("signing-*")).read_bytes())
        self.hats("keygen", "locked", "--passphrase-file", self.write("words", "words\n"), exit=0)
        self.hats("trail", "key", "trail", "--signing-key", "locked.key", "--passphrase-file", "words", exit=0)
        self.play("refusals")
        self.assertEqual(self.text("app"), "still works\n")

    def test_the_example(self):
        done = self.run_program(BUILD / "examples" / "record-messages", "trail", "one", "two", exit=0)
        self.assertEqual(sorted(done.stdout.splitlines()), ["recorded: one", "recorded: two"])
        self.assertEqual(sorted(self.text("orders").split()), ["one", "two"])

    def test_the_program_in_the_manual(self):
        page = (SOURCE / "docs" / "reference" / "producer.md").read_text().split("## Recording messages in a trail")[1]
        self.write("new/shop.c", re.search(r"```c\n(.*?)```", page, re.DOTALL)[1])
        sanitizers = os.environ.get("HATS_SANITIZE")
        env = {"PATH": f"{HATS.parent}:{os.environ['PATH']}", "CFLAGS": f"-fsanitize={sanitizers}" if sanitizers else ""}
        commands = re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1]
        self.assertIn("order 17 paid\n", self.run_program("bash", "-e", "-c", commands, env=env, cwd=self.dir / "new", exit=0).stdout)


if __name__ == "__main__":
    main()
