"""hats show prints the lines in scope, exactly, and nothing from a segment that fails."""

import base64
import json
import os
import pty
import signal
import subprocess

import hatstest
from hatstest import AT, HATS
from trails import (
    CASES,
    HOUR,
    RESUMED,
    START,
    Trail,
    TrailCase,
    iso,
    line,
    loss,
    piece,
    signer,
    source,
)


def hour(text):
    return [source("/a"), line(text)]


class Show(TrailCase):
    def argv(self, trail, *more):
        return [HATS, "show", "--at", AT, "--signer", signer().key_id.hex(), *more, trail.path]

    def show(self, trail, *more, exit=0):
        done = self.run_program(*self.argv(trail, *more), exit=exit)
        self.errors = done.stderr
        return done.stdout.encode(errors="surrogateescape")

    def test_each_source_of_the_conformance_trail_comes_back_byte_for_byte(self):
        for original in (CASES / "sources").iterdir():
            done = self.hats("show", "--at", AT, "--trust", "trust/plain.yaml", "--source", f"*/{original.name}", "trails/valid", cwd=CASES, exit=0)
            self.assertEqual((done.stdout.encode(errors="surrogateescape"), done.stderr), (original.read_bytes(), ""))

    def test_lines_of_several_sources_come_whole(self):
        trail = Trail(self.dir / "trail").hours(
            [source("/a"), source("/b", 2), piece(b"a1"), line(b"b1\n", 2), piece(b"b2", 2)],
            [source("/b", kind=RESUMED), source("/a", 2, RESUMED), line(b"a1 goes on\r\n", 2), piece(b"a2", 2)],
        )
        self.assertEqual(self.show(trail), b"b1\na1a1 goes on\r\na2\nb2")
        self.assertEqual(self.show(trail, "--source", "/a"), b"a1a1 goes on\r\na2")

    def test_the_period_includes_its_start_and_not_its_end(self):
        trail = Trail(self.dir / "trail").hours([source("/a"), *(line(b"%d\n" % n, at=START + n) for n in range(5))])
        self.assertEqual(self.show(trail, "--since", iso(START + 1), "--until", iso(START + 3)), b"1\n2\n")

    def test_nothing_comes_from_an_altered_segment_even_before_the_change(self):
        trail = Trail(self.dir / "trail").hours([source("/a"), line(b"one\n"), piece(b"begun")])
        path = trail.segment(START + HOUR, START + 2 * HOUR, [source("/a", kind=RESUMED), line(b"two\n"), piece(b"three")], per_chunk=1)
        trail.hours([source("/a", kind=RESUMED), line(b"four\n")])
        path.write_bytes(path.read_bytes().replace(b"three", b"THREE"))
        self.assertEqual(self.show(trail, exit=1), b"one\nbegun\nfour\n")
        self.assertIn("SEGMENT_ALTERED at segment 1", self.errors)
        self.assertIn("nothing was printed from 1 segment that failed", self.errors)

    def test_nothing_comes_from_any_segment_of_a_key_that_is_not_trusted(self):
        trail = Trail(self.dir / "trail").hours(hour(b"0\n"))
        trail.signer = signer(1)
        trail.hours(hour(b"1\n"), hour(b"2\n"))
        trail.signer = signer()
        self.assertEqual(self.show(trail.hours(hour(b"3\n")), exit=1), b"0\n3\n")

    def test_nothing_comes_from_a_trail_that_is_unexpected_or_rewritten(self):
        for more in (("--trust", "trust/plain.yaml", "trails/other-origin"), ("--trust", "trust/plain.yaml", "--checkpoint", "checkpoints/latest", "trails/rewritten")):
            self.assertEqual(self.hats("show", "--at", AT, *more, cwd=CASES, exit=1).stdout, "")

    def test_a_partial_verdict_prints_and_says_so(self):
        trail = Trail(self.dir / "trail").hours([source("/a"), line(b"1\n"), loss(), line(b"2\n", withheld=True), line(b"3\n")])
        self.assertEqual(self.show(trail, exit=3), b"1\n3\n")
        for words in ("LINES_LOST", "LINES_WITHHELD", "PARTIAL"):
            self.assertIn(words, self.errors)

    def test_json_lines_keep_every_byte_and_mark_fragments(self):
        entries = [source(b"/\xff"), line(b"\x1b\0\r\n"), line(b"\xfe\n", at=START + 1), piece(b"x", withheld=True), line(b"end\n"), piece(b"open")]
        printed = self.show(Trail(self.dir / "trail").hours(entries), "--format", "jsonl", exit=3)
        common = {"time": iso(START + 1), "source": "/\\xff"}
        self.assertEqual(
            [json.loads(row) for row in printed.decode("ascii").splitlines()],
            [
                {**common, "time": iso(START), "entry": 1, "text": "\x1b\0\r"},
                {**common, "entry": 2, "text": "\\xfe", "base64": base64.b64encode(b"\xfe").decode()},
                {**common, "entry": 4, "text": "end", "fragment": True},
                {**common, "entry": 5, "text": "open", "unfinished": True},
            ],
        )

    def test_a_terminal_gets_nothing_that_acts_on_it(self):
        ours, theirs = pty.openpty()
        subprocess.run(self.argv(Trail(self.dir / "trail").hours(hour(b"\x1b[2J\xff\r\n"))), stdout=theirs, check=True)
        os.close(theirs)
        with open(ours, "rb", buffering=0) as terminal:
            self.assertEqual(terminal.read(100).rstrip().lower(), rb"\u{1b}[2j\xff\u{d}")

    def test_a_segment_that_is_replaced_after_verifying_is_not_printed(self):
        trail = Trail(self.dir / "trail").hours(hour(b"x" * (2**20 - 1) + b"\n"), hour(b"true\n"))
        with subprocess.Popen(self.argv(trail), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as show:
            show.stdout.read(1)  # it has verified, and now waits for room in the pipe
            trail.file(1).write_bytes(trail.file(1).read_bytes().replace(b"true", b"fake"))
            self.assertNotIn(b"fake", show.stdout.read())
            self.assertIn(b"changed after it was verified", show.stderr.read())
        self.assertEqual(show.returncode, 2)

    def test_a_closed_pipe_ends_it_quietly(self):
        trail = Trail(self.dir / "trail").hours(hour(b"x" * 2**20))
        with subprocess.Popen(self.argv(trail), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as show:
            show.stdout.close()
            self.assertEqual(show.stderr.read(), b"")
        self.assertEqual(show.returncode, -signal.SIGPIPE)

    def test_what_is_no_trail_is_refused(self):
        self.assertIn("a trail is a directory", self.hats("show", hatstest.VALID, exit=2).stderr)


if __name__ == "__main__":
    hatstest.main()
