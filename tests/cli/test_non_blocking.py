"""Standard streams that another process has made non-blocking."""

import fcntl
import os
import pty
import select
import subprocess
import time
from pathlib import Path

from hatstest import ACME_KEY, AT, HATS, VALID, Case, main

VERIFY = ("verify", "--at", AT, "--key", ACME_KEY)


class NonBlocking(Case):
    def start(self, *args, **streams):
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        child = subprocess.Popen([HATS, *args], cwd=self.dir, **{**quiet, **streams})
        self.addCleanup(child.wait)
        self.addCleanup(child.kill)
        return child

    def let_it_stall(self, child):
        """Returns once the child has ended, or has been asleep at five looks in a row."""
        looks = 0
        while looks < 5 and child.poll() is None:
            state = Path(f"/proc/{child.pid}/stat").read_text().rpartition(") ")[2][0]
            looks = looks + 1 if state == "S" else 0
            time.sleep(0.01)

    def full_pipe(self):
        reader, writer = os.pipe()
        os.set_blocking(writer, False)
        return reader, writer, os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))

    def check_output(self, stream, *args):
        expected = self.hats(*args)
        reader, writer, filling = self.full_pipe()
        child = self.start(*args, **{stream: writer})
        self.let_it_stall(child)
        self.assertFalse(os.get_blocking(writer))
        os.close(writer)
        with open(reader, "rb") as pipe:
            got = pipe.read()[filling:].decode()
        self.assertTrue(got)
        self.assertEqual((child.wait(), got), (expected.returncode, getattr(expected, stream)))

    def feed_late(self, data, *args):
        reader, writer = os.pipe()
        os.set_blocking(reader, False)
        child = self.start(*args, stdin=reader, stdout=subprocess.PIPE)
        os.close(reader)
        with open(writer, "wb") as pipe:
            for piece in (data[:10], data[10:]):
                self.let_it_stall(child)
                self.assertIsNone(child.poll())
                pipe.write(piece)
                pipe.flush()
        output = child.communicate()[0].decode()
        self.assertEqual(child.returncode, 0, output)
        return output

    def test_a_full_output_is_waited_for(self):
        for args in [(*VERIFY, VALID), (*VERIFY, "--format", "html", VALID), ("--help",), ("inspect", VALID)]:
            with self.subTest(args):
                self.check_output("stdout", *args)

    def test_a_command_in_a_module_waits_too(self):
        self.need_feature("JOURNAL")
        self.hats("journal", "init", "--actor", "a", "j", exit=0)
        self.check_output("stdout", "journal", "log", "j")

    def test_a_full_error_stream_is_waited_for(self):
        self.check_output("stderr", "verify", "--no-such-flag")
        self.check_output("stderr")

    def test_a_reader_that_leaves_is_still_an_error(self):
        reader, writer, _ = self.full_pipe()
        child = self.start("--help", stdout=writer, stderr=subprocess.PIPE)
        self.let_it_stall(child)
        os.close(reader)
        os.close(writer)
        self.assertIn(b"cannot write the result to standard output", child.communicate()[1])
        self.assertEqual(child.returncode, 2)

    def test_late_input_is_waited_for(self):
        self.assertIn("VERIFIED", self.feed_late(VALID.read_bytes(), *VERIFY, "-"))
        saved = self.hats(*VERIFY, "--format", "json", VALID, exit=0).stdout
        self.assertIn("VERIFIED", self.feed_late(saved.encode(), "report", "-"))

    def test_a_late_log_is_sealed_whole(self):
        self.need_signing()
        self.hats("keygen", "k", exit=0)
        log = self.write("a.log", "the first line\nthe second line\n")
        self.feed_late(log.read_bytes(), "seal", "--signing-key", "k.key", "--tenant", "t", "--at", AT,
                       "--output", "a.json", "-")
        self.verify("--key", "k.pub.json", "--payloads", log, "a.json", exit=0)

    def test_a_passphrase_is_waited_for(self):
        self.need_signing()
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        os.set_blocking(terminal, False)
        child = self.start("keygen", "k", stdin=terminal)
        for _ in range(2):
            select.select([keyboard], [], [], 60)
            self.let_it_stall(child)
            self.assertIsNone(child.poll())
            os.read(keyboard, 4096)
            os.write(keyboard, b"a long passphrase\n")
        self.assertEqual(child.wait(60), 0)


if __name__ == "__main__":
    main()
