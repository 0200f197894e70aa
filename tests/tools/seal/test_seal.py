import gzip
import json
import os
import random
import subprocess
import time
from datetime import datetime

from hatstest import CONFORMANCE, HATS, main
from sealing import SealingCase, numbered


class Spans(SealingCase):
    def test_spans_hold_ten_thousand_lines_whatever_the_jobs(self):
        log = numbered(0, 100_001)
        self.write("log", log)
        for jobs in (1, 3):
            done = self.seal("--force", "--jobs", jobs, "log")
            result = self.assert_seals(log)
            self.assertEqual([len(node["lines"]) // 64 for node in self.load()["nodes"]], [10_000] * 10 + [1])
            self.assertIn(result["content_hash"], done.stdout)
            self.assertIn("100001 lines", done.stdout)
            self.assertEqual(done.stderr, "")
        self.assertEqual((self.dir / "log").read_bytes(), log)
        self.assertLess((self.dir / "log.hats.json").stat().st_size, 70 * 100_001)
        self.assertEqual(self.verify("--key", "acme.pub.json", "--payloads", "log", "log.hats.json")["status"], "VERIFIED")

    def test_an_empty_log_is_an_empty_span(self):
        self.write("log", b"")
        for flags in ([], ["--per-line"]):
            self.seal("--force", *flags, "log")
            self.assert_seals(b"")
            self.assertEqual([(n["action_type"], n["lines"]) for n in self.load()["nodes"]], [("LOG_SPAN", "")])

    def test_no_content_stops_sealing(self):
        long = b"x" * int(os.environ.get("HATS_LONG_LINE", 5_000_000))
        log = b"\xef\xbb\xbf{bad json\r\n\xff\xfe\x80\n\n\r\nnul\0nul\n\r\r\n" + long + b"\n" + b"[" * 5000 + b"\nend\n"
        self.write("log", log)
        for flags in ([], ["--per-line"]):
            self.seal("--force", *flags, "log")
            self.assert_seals(log)

    def test_random_bytes_from_a_file_a_gzip_file_and_a_pipe(self):
        log = b"start\n" + random.Random(1).randbytes(300_000) + b"\n"
        self.write("log", log)
        self.write("log.gz", gzip.compress(log))
        for source, stdin in [("log", None), ("log.gz", None), ("-", log), ("-", gzip.compress(log)), ("/dev/stdin", log)]:
            self.seal("--force", "-o", "out", source, stdin=stdin)
            self.assert_seals(log, "out")

    def test_the_last_line(self):
        done_with = b"one\n"
        self.write("log", done_with + b'{"half":')
        self.assertIn("the last line, 2, has no line end", self.seal("log").stderr)
        self.assert_seals(done_with)
        for last, flags, piped in [(b'{"a":1}', [], False), (b"two", ["--final"], False), (b"two", [], True)]:
            self.write("log", done_with + last)
            source = ["-o", "log.hats.json", "-"] if piped else ["log"]
            self.assertEqual(self.seal("--force", *flags, *source, stdin=done_with + last).stderr, "")
            self.assert_seals(done_with + last)

    def test_force_does_not_put_a_bundle_in_the_place_of_a_seed(self):
        self.write("log", b"a\n")
        self.seal("--salted", "log")
        self.assert_refused(self.seal, "this is the seed", "--force", "-o", "log.hats.json.seed", "log")

    def test_lines_that_end_in_cr_alone_are_named(self):
        self.write("log", b"one\rtwo\rthree\r")
        self.assertIn("end in CR alone", self.seal("--final", "log").stderr)
        self.write("log", b"10%\r50%\r100%\n")
        self.assertEqual(self.seal("--force", "log").stderr, "")

    def test_the_header(self):
        self.write("log", b"a\n")
        self.seal("--session", 'cafe\u0301 "1" \\', "--attribute", "z=a=b", "--attribute", "host.name=web 1", "log")
        result = self.assert_seals(b"a\n")
        self.assertEqual(result["session_id"], 'caf\u00e9 "1" \\')
        self.assertEqual(result["attributes"], {"host.name": "web 1", "z": "a=b"})
        self.assertEqual(self.load()["created_at"], "2026-05-15T14:30:00.000Z")
        self.assertRegex(result["bundle_id"], "^.{14}4.{4}[89ab]")

    def test_the_default_time_is_now(self):
        self.write("log", b"a\n")
        self.hats("seal", "--signing-key", "acme.key", "--tenant", "acme", "log", exit=0)
        sealed = datetime.fromisoformat(self.load()["nodes"][0]["timestamp"].replace("Z", "+00:00"))
        self.assertLess(abs(sealed.timestamp() - time.time()), 600)

    def test_the_largest_header_verifies(self):
        self.write("log", b"a\n")
        flags = [word for i in range(256) for word in ("--attribute", f"{i:064}=" + '"' * 1024)]
        self.assert_refused(self.seal, "at most 256 attributes", "--salted", *flags, "log")
        self.seal(*flags, "log")
        self.assert_seals(b"a\n")

    def test_salted(self):
        log = b"same\nsame\n" + numbered(0, 10_000)
        self.write("log", log)
        self.seal("--salted", "log")
        self.assertEqual((self.dir / "log.hats.json.seed").stat().st_mode & 0o777, 0o600)
        seed = self.load("log.hats.json.seed")["seed"]
        self.assert_seals(log, seed=bytes.fromhex(seed))
        self.assertNotIn(seed, (self.dir / "log.hats.json").read_text())
        self.seal("--salted", "--force", "log")
        self.assertNotEqual(self.load("log.hats.json.seed")["seed"], seed)
        self.assertEqual(len(self.files()), 5)
        (self.dir / "log.hats.json").unlink()
        self.assert_refused(self.seal, "log.hats.json.seed: already exists", "--salted", "log")


class PerLine(SealingCase):
    def described(self):
        return [(node["action_type"], node["timestamp"][11:]) for node in self.load()["nodes"]]

    def test_gives_the_nodes_of_the_conformance_bundle(self):
        self.write("log", (CONFORMANCE / "logs" / "actions.jsonl").read_bytes())
        self.assertEqual(self.seal("--per-line", "log").stderr, "")
        valid = json.loads((CONFORMANCE / "bundles" / "valid.json").read_text())
        self.assertEqual([n["node_hash"] for n in self.load()["nodes"]], [n["node_hash"] for n in valid["nodes"]])

    def test_counts_the_lines_that_fall_back(self):
        lines = [
            {"a": {"b": 'say "hi"'}, "t": "2026-05-15T16:00:00.123456789+0200"},
            {"a": {"b": "NEXT"}, "t": "2026-05-15 16:00:01"},
            {"t": 1778853602.5},
            {"a": {"b": "LATE"}, "t": "1778853601000"},
        ]
        log = "".join(json.dumps(line) + "\n" for line in lines).encode() + b"\nplain\ntext\n"
        self.write("log", log)
        fields = ["--per-line", "--action-field", "/a/b", "--time-field", "/t"]
        notes = self.seal(*fields, "log").stderr
        self.assertEqual(
            self.described(),
            [('say "hi"', "14:00:00.123Z"), ("NEXT", "14:00:00.123Z"), ("UNKNOWN", "14:00:02.500Z"), ("LATE", "14:00:02.500Z")]
            + [("UNKNOWN", "14:00:02.500Z")] * 2,
        )
        self.assertRegex(notes, r"2 lines fell back to UNKNOWN .* not JSON.* line 6\)")
        self.assertRegex(notes, r"1 line fell back .*--assume-zone.* line 2\)")
        self.assertRegex(notes, r"1 line fell back .*earlier.* line 4\)")
        self.seal("--force", *fields, "--assume-zone", "+0200", "log")
        self.assertEqual(self.described()[1], ("NEXT", "14:00:01.000Z"))
        self.assertEqual(self.load()["attributes"], {"log.action": "/a/b", "log.time": "/t", "log.zone": "+02:00"})
        self.assertEqual(self.verify("--key", "acme.pub.json", "--payloads", "log", "log.hats.json")["status"], "VERIFIED")

    def test_warns_of_a_time_in_the_future(self):
        self.write("log", '{"action_type":"A","timestamp":"2026-05-15T16:30:00Z"}\n')
        self.assertIn("is in the future", self.seal("--per-line", "log").stderr)

    def test_warns_before_signing_a_huge_bundle(self):
        self.write("log", numbered(0, 100_000))
        argv = [HATS, "seal", "--signing-key", "acme.key", "--tenant", "acme", "--per-line", "log"]
        with subprocess.Popen(argv, cwd=self.dir, stderr=subprocess.PIPE, text=True) as process:
            first = process.stderr.readline()
            process.kill()
        self.assertIn("will be huge: about 4270 MB, for 100000 lines", first)
        self.assertNotIn("log.hats.json", self.files())


class Series(SealingCase):
    def setUp(self):
        super().setUp()
        self.write("log", b"a\n")
        self.seal("-o", "monday", "log")

    def test_links_to_the_content_hash(self):
        content_hash = self.verify("monday")["content_hash"]
        for after in ("monday", content_hash.upper()):
            self.assertEqual(self.seal("--force", "--after", after, "log").stderr, "")
            self.assertEqual(self.assert_seals(b"a\n")["attributes"], {"previous": content_hash})

    def test_follows_another_key_with_a_note(self):
        self.assertIn("another key", self.seal("--after", CONFORMANCE / "bundles" / "valid.json", "log").stderr)

    def test_follows_only_an_intact_sealed_bundle(self):
        self.write("changed", {**self.load("monday"), "tenant_id": "other"})
        self.write("unsealed", {**self.load("monday"), "seal": None})
        self.assert_refused(self.seal, "changed: the seal has a wrong signature", "--after", "changed", "log", exit=1)
        self.assert_refused(self.seal, "unsealed: the seal is missing", "--after", "unsealed", "log", exit=1)
        self.assert_refused(self.seal, "absent: cannot open", "--after", "absent", "log")
        self.assertIn("cannot come from a pipe", self.seal("--after", "/dev/stdin", "-o", "next", "log", stdin=b"{}", exit=2).stderr)
        self.assert_refused(self.seal, "that the new one follows", "--after", "monday", "-o", "monday", "--force", "log")


class BadInput(SealingCase):
    def test_logs_that_cannot_be_sealed_leave_nothing(self):
        packed = gzip.compress(random.Random(2).randbytes(5_000_000), 1)
        for log, words in [("one\ntwo\n".encode("utf-16"), "UTF-16"), (packed[:-1000], "gzip")]:
            self.write("log", log)
            self.assert_refused(self.seal, words, "--salted", "log")
        self.assert_refused(self.seal, "absent: cannot open", "absent")
        self.assert_refused(self.seal, "directory", "-o", "out", ".")
        self.assert_refused(self.seal, "add -o BUNDLE", "-", stdin=b"a\n")

    def test_the_key_cannot_use_up_the_piped_log(self):
        key = (self.dir / "acme.key").read_bytes()
        self.assert_refused(self.seal, "read only once", "-o", "out", "-", key="/dev/stdin", stdin=key)

    def test_bad_options(self):
        self.write("log", b"a\n")
        for flags, words in [
            (["--session", ""], "needs a value"),
            (["--session", "a\nb"], "the session cannot be"),
            (["--attribute", "plain"], "NAME=VALUE"),
            (["--attribute", "Upper=1"], "cannot name an attribute"),
            (["--attribute", "a="], "the attribute a cannot be"),
            (["--attribute", "a=1", "--attribute", "a=2"], "given twice"),
            (["--attribute", "log.salted=true"], "reserved"),
            (["--attribute", "previous=monday"], "--after"),
            (["--time-field", "/t"], "need --per-line"),
            (["--per-line", "--action-field", "action"], "/"),
            (["--per-line", "--assume-zone", "Europe/Paris"], "offset"),
            (["-o", "absent/out"], "No such file"),
            (["-o", "-"], "needs a file"),
            (["-o", ""], "needs a value"),
        ]:
            with self.subTest(flags):
                self.assert_refused(self.seal, words, *flags, "log")
        self.assert_refused(self.seal, "0001 to 9999", "log", at="9999-12-31T23:59:59-01:00")

    def test_a_bundle_is_replaced_only_with_force(self):
        self.write("log", b"a\n")
        self.write("log.hats.json", b"precious")
        self.assert_refused(self.seal, "give --force", "log")
        self.seal("--force", "log")
        self.assert_seals(b"a\n")

    def test_force_never_replaces_the_log_a_key_or_a_pipe(self):
        log = self.write("log", b"a\n")
        self.write("pass", b"sesame\n")
        self.write("other.key", (self.dir / "acme.key").read_bytes())
        os.symlink("log", self.dir / "soft")
        os.link(log, self.dir / "hard")
        os.link(log, self.dir / "out.seed")
        os.mkfifo(self.dir / "fifo")
        for output, words in [
            ("./log", "the log itself"),
            ("soft", "the log itself"),
            ("hard", "the log itself"),
            ("out", "the log itself"),
            ("acme.key", "--signing-key"),
            ("pass", "--passphrase-file"),
            ("other.key", "this is a secret key"),
            ("fifo", "a device or a pipe"),
            (".", "a directory"),
        ]:
            with self.subTest(output):
                self.assert_refused(self.seal, words, "--force", "--salted", "--passphrase-file", "pass", "-o", output, "log")


if __name__ == "__main__":
    main()
