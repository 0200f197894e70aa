"""libhats-lines selects among verified lines, and gives others only on request, marked."""

import gzip
import os
import re
import shutil
import subprocess

import hatstest
from hatstest import BUILD, HATS, SOURCE
from trails import (
    HOUR,
    RESUMED,
    START,
    Trail,
    TrailCase,
    iso,
    line,
    piece,
    signer,
    source,
)

UNFINISHED, FRAGMENT, UNVERIFIED = 1, 2, 4
ANY_CASE, ALSO_UNVERIFIED = "flags=1", "flags=2"


class Probing(TrailCase):
    def probe(self, *words):
        return self.run_program(BUILD / "test" / "lines_probe", *words, exit=0).stdout.splitlines()


class OfTrails(Probing):
    def setUp(self):
        super().setUp()
        self.trail = Trail(self.dir / "trails" / "web1").hours(
            [source("/a"), source("/b", 2), line(b"Alpha\n"), line(b"beta\n", 2), piece(b"gam")],
            [source("/a", kind=RESUMED), line(b"ma\n"), line(b"true\n"), piece(b"del")],
            [source("/a", kind=RESUMED), line(b"ta\n"), line(b"ALPHA\n")],
        )

    def lines(self, *words):
        return self.probe(self.dir / "trails", f"signer={signer().key_id.hex()}", *words)

    def texts(self, *words):
        return [row.split(" ", 3)[3] for row in self.lines(*words) if row.startswith("web1 ")]

    def test_lines_come_whole_with_their_machine_and_entry(self):
        self.assertEqual(self.lines(), ["VERIFIED", "web1 2 0 Alpha", "web1 3 0 beta", "web1 7 0 gamma", "web1 8 0 true",
                                        "web1 12 0 delta", "web1 13 0 ALPHA", "left out 0"])

    def test_each_part_of_a_query_selects(self):
        for query, expected in (
            (["text=lpha"], ["Alpha"]),
            (["text=lPha", ANY_CASE], ["Alpha", "ALPHA"]),
            (["text=amm"], ["gamma"]),
            (["source=*b"], ["beta"]),
            (["entry=8"], ["true", "delta", "ALPHA"]),
            (["segment=2"], ["ta", "ALPHA"]),
            ([f"since={iso(START + 2 * HOUR)}"], ["ta", "ALPHA"]),
            ([f"until={iso(START + HOUR)}"], ["Alpha", "beta", "gam"]),
        ):
            with self.subTest(query):
                self.assertEqual(self.texts("--", *query), expected)

    def test_a_line_that_a_query_cuts_is_marked(self):
        self.assertIn(f"web1 12 {FRAGMENT} ta", self.lines("--", "segment=2"))
        self.assertIn(f"web1 4 {UNFINISHED} gam", self.lines("--", f"until={iso(START + HOUR)}"))

    def test_a_query_starts_afresh_after_any_other(self):
        self.assertEqual(self.texts("--", "segment=2", "--", "source=/b", "--", "--", "segment=2"),
                         ["ta", "ALPHA", "beta", *self.texts(), "ta", "ALPHA"])

    def test_a_query_cannot_widen_the_request(self):
        self.assertEqual(self.texts("source=/b", "--", "source=*"), ["beta"])
        self.assertNotIn("Alpha", self.texts(f"since={iso(START + HOUR)}", "--", f"since={iso(START - HOUR)}", ALSO_UNVERIFIED))

    def test_a_bad_query_gives_no_lines_and_the_next_one_works(self):
        printed = self.lines("--", "since=soon", "--", "source=/b")
        self.assertRegex(printed[1], "^failed: .*soon")
        self.assertEqual(printed[2:], ["web1 3 0 beta", "left out 0"])

    def test_a_failed_segment_comes_only_on_request_and_joins_no_verified_line(self):
        path = self.trail.file(1)
        path.write_bytes(path.read_bytes().replace(b"true", b"fake"))
        before = ["FAILED", "web1 2 0 Alpha", "web1 3 0 beta", f"web1 4 {UNFINISHED} gam"]
        after = [f"web1 12 {FRAGMENT} ta", "web1 13 0 ALPHA"]
        unverified = [f"web1 7 {UNVERIFIED | FRAGMENT} ma", f"web1 8 {UNVERIFIED} fake", f"web1 9 {UNVERIFIED | UNFINISHED} del"]
        self.assertEqual(self.lines(), [*before, *after, "left out 1"])
        self.assertEqual(self.lines("--", ALSO_UNVERIFIED), [*before, *unverified, *after, "left out 0"])
        self.assertEqual(self.texts("--", ALSO_UNVERIFIED, "text=fake", "--", "text=fake"), ["fake"])

    def test_a_damaged_segment_gives_what_can_be_read(self):
        for size in (10, self.trail.file(1).stat().st_size - 3):
            with self.subTest(size):
                whole = self.trail.file(1).read_bytes()
                self.trail.file(1).write_bytes(whole[:size])
                printed = self.lines("--", ALSO_UNVERIFIED)
                self.trail.file(1).write_bytes(whole)
                self.assertEqual(printed[:2], ["FAILED", "web1 2 0 Alpha"])
                self.assertRegex(printed[-1], "^left out")

    def test_another_key_gives_nothing(self):
        self.assertEqual(self.probe(self.trail.path, f"signer={signer(1).key_id.hex()}"), ["FAILED", "left out 3"])

    def test_several_trails_come_one_after_another(self):
        Trail(self.dir / "trails" / "web2", name="web2").hours([source("/a"), line(b"alpha\n")])
        self.assertEqual(self.lines("--", "text=alpha"), ["VERIFIED", "left out 0", "VERIFIED", "web2 1 0 alpha", "left out 0"])

    def test_a_link_to_a_trail_is_followed_and_no_other(self):
        Trail(self.dir / "disk" / "web2", name="web2").hours([source("/a"), line(b"alpha\n")])
        for name, target in (("web2", "../disk/web2"), ("disk", "../disk"), ("loop", "."), ("broken", "absent")):
            (self.dir / "trails" / name).symlink_to(target)
        self.assertEqual(self.lines("--", "text=alpha"), ["VERIFIED", "left out 0", "VERIFIED", "web2 1 0 alpha", "left out 0"])

    def test_what_is_not_there_is_an_error(self):
        printed = self.probe(self.dir / "absent")
        self.assertEqual(printed[0], "ERROR")
        self.assertRegex(printed[1], "^failed: .*absent")


class OfSealedLogs(Probing):
    def setUp(self):
        super().setUp()
        self.need_signing()
        self.hats("keygen", "acme", exit=0)

    def seal(self, text, *more):
        self.log = self.write("app.log", text)
        self.hats("seal", "--signing-key", "acme.key", "--tenant", "acme", *more, "app.log", exit=0)

    def lines(self, *words):
        return self.probe("app.log", "key=acme.pub.json", *words)

    def test_lines_have_their_numbers_in_the_file(self):
        self.seal(b"one\r\n\n" + b"x" * 3_000_000 + b"\n" + b"y" * 2_000_000 + b"\nlast\n")
        expected = ["VERIFIED", "- 1 0 one", "- 3 0 " + "x" * 3_000_000, "- 4 0 " + "y" * 2_000_000, "- 5 0 last", "left out 0"]
        self.assertTrue(self.lines() == expected)
        self.write("app.log.gz", gzip.compress(self.log.read_bytes()))
        self.assertTrue(self.probe("app.log.hats.json", "key=acme.pub.json", "payloads=app.log.gz") == expected)
        self.assertEqual(self.lines("--", "entry=5", "--", "text=one")[1:], ["- 5 0 last", "left out 0", "- 1 0 one", "left out 0"])
        self.assertIn("no recorded times", self.lines("--", "since=2026-01-01")[1])

    def test_a_changed_log_and_an_unsealed_end_come_only_on_request(self):
        self.seal(b"one\ntwo\n")
        self.log.write_bytes(b"one\ntwo\nmore\n")
        self.assertEqual(self.lines(), ["PARTIAL", "- 1 0 one", "- 2 0 two", "left out 0"])
        self.assertIn(f"- 3 {UNVERIFIED} more", self.lines("--", ALSO_UNVERIFIED))
        self.log.write_bytes(b"fake\none\ntwo\n")
        self.assertEqual(self.lines(), ["FAILED", "left out 1"])
        self.assertEqual(self.lines("--", ALSO_UNVERIFIED)[1:3], [f"- 1 {UNVERIFIED} fake", f"- 2 {UNVERIFIED} one"])
        done = self.hats("show", "--key", "acme.pub.json", "app.log", exit=1)
        self.assertEqual(done.stdout, "")
        self.assertIn("the log was not verified", done.stderr)

    def test_another_key_or_a_missing_seed_gives_nothing(self):
        self.seal(b"one\n", "--salted")
        self.assertEqual(self.hats("show", "--key", "acme.pub.json", "app.log", exit=0).stdout, "one\n")
        self.assertEqual(self.probe("app.log", f"signer={signer().key_id.hex()}"), ["FAILED", "left out 1"])
        next(self.dir.glob("*.seed")).unlink()
        self.assertEqual(self.lines(), ["PARTIAL", "left out 1"])

    def test_a_log_that_changes_after_verifying_is_not_printed(self):
        self.seal((b"x" * 1023 + b"\n") * 12_000 + b"true\n")
        argv = [HATS, "show", "--key", "acme.pub.json", "app.log"]
        with subprocess.Popen(argv, cwd=self.dir, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as show:
            show.stdout.read(1)  # it has verified, and now waits for room in the pipe
            self.log.write_bytes(self.log.read_bytes().replace(b"true", b"fake"))
            self.assertNotIn(b"fake", show.stdout.read())
            self.assertIn(b"changed after it was verified", show.stderr.read())
        self.assertEqual(show.returncode, 2)

    def test_a_log_from_a_pipe_is_refused(self):
        self.seal(b"one\n")
        done = self.hats("show", "--key", "acme.pub.json", "--payloads", "-", "app.log.hats.json", stdin=b"one\n", exit=2)
        self.assertIn("must be a regular file", done.stderr)


class ThePage(TrailCase):
    def test_its_program(self):
        page = (SOURCE / "docs" / "reference" / "lines.md").read_text()
        header = (SOURCE / "tools" / "show" / "include" / "hats" / "lines.h").read_text()
        self.assertLessEqual(set(re.findall(r"^HATS_API [^(]*?(\w+)\(", header, re.MULTILINE)), set(re.findall(r"\w+", page)))
        self.write("search.c", re.search(r"```c\n(.*?)```", page, re.DOTALL)[1])
        shutil.copytree(SOURCE / "examples", self.dir / "examples")
        sanitizers = os.environ.get("HATS_SANITIZE")
        env = {"PKG_CONFIG_PATH": str(BUILD / "lib" / "pkgconfig"), "CFLAGS": f"-fsanitize={sanitizers}" if sanitizers else ""}
        printed = self.run_program("bash", "-ec", re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1], env=env, exit=0).stdout
        self.assertRegex(printed, r"(?s)^db1: .*web1: .*web2: .*web2 is FAILED\n$")


if __name__ == "__main__":
    hatstest.main()
