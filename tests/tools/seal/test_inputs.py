"""Logs and earlier bundles as they really come: packed, binary, unfinished, or oddly dated."""

import gzip
import json
import random
import subprocess

from bundles import bundle
from hatstest import CONFORMANCE, SOURCE, main
from sealing import SealingCase, entries_of, numbered

BOTH = ("log.hats.json", "log")


def zstd(data, program="zstd"):
    return subprocess.run([program, "-q", "-c"], input=data, capture_output=True, check=True).stdout


def pzstd(data):
    return zstd(data, "pzstd")


def in_two_frames(data):
    return pzstd(data[: len(data) // 2]) + zstd(data[len(data) // 2 :])


class InputCase(SealingCase):
    def compare(self, log="log", exit=0):
        return self.verify("--key", "acme.pub.json", "--payloads", log, "log.hats.json", exit=exit)


class Packed(InputCase):
    def test_zstd_logs_are_read_like_plain_ones(self):
        first = numbered(0, 3000)
        whole = first + random.Random(1).randbytes(200_000).hex().encode() + b"\n"
        for pack in (zstd, pzstd, in_two_frames):
            self.write("log", pack(first))
            self.assertEqual(self.seal("--force", "log").stderr, "")
            self.write("log", pack(whole))
            self.append(*BOTH)
            self.assert_seals(whole)
            self.compare()
            self.assertIn("event 6", self.hats("disclose", *BOTH, "--lines", "7", exit=0).stdout)
            changed = self.compare(self.write("changed", pack(whole.replace(b"event 6\n", b"event x\n"))), exit=1)
            self.assertIn("line 7 of the log was changed", changed["failures"][0]["message"])

    def test_rules_see_the_lines_of_a_zstd_log(self):
        self.need_feature("RULES")
        log = (CONFORMANCE / "logs" / "actions.jsonl").read_bytes()
        self.write("log", log)
        self.seal("log")
        rules = ["--rules", SOURCE / "examples" / "rules" / "payments.yaml", "--key", "acme.pub.json", "log.hats.json"]
        plain = self.verify("--payloads", "log", *rules)
        self.write("log", pzstd(log))
        packed = self.verify("--payloads", "log", *rules)
        facts = [{stage["id"]: stage["facts"] for stage in result["stages"]} for result in (plain, packed)]
        self.assertEqual(facts[0]["payload"]["entries_matched"], len(entries_of(log)))
        self.assertEqual((facts[1]["rules"], packed["failures"]), (facts[0]["rules"], plain["failures"]))

    def test_a_spoilt_zstd_log_is_refused(self):
        for pack in (zstd, pzstd):
            packed = pack(numbered(0, 100))
            for spoilt, words in [(packed[:-1], "cut short"), (packed[:6], "cut short"), (packed + b"more\n", "damaged")]:
                self.write("log", spoilt)
                self.assert_refused(self.seal, words, "log")

    def test_a_finished_compressed_file_is_whole(self):
        for pack in (gzip.compress, zstd, pzstd):
            for log in (b'[{"e":"A"}]', b"a\n" + b"long" * 300_000):
                self.write("log", pack(log))
                self.assertEqual(self.seal("--force", "log").stderr, "")
                self.assert_seals(log)

    def test_what_release_1_0_sealed_as_stored_bytes_still_matches(self):
        stored = pzstd(random.Random(3).randbytes(5000).hex().encode())
        lines = entries_of(stored)
        self.assertGreater(len(lines), 2)
        self.write("log", stored)
        self.write("log.hats.json", bundle(lines))
        result = self.verify("--payloads", "log", "log.hats.json", exit=3)
        facts = next(stage["facts"] for stage in result["stages"] if stage["id"] == "payload")
        self.assertEqual((facts["entries_matched"], facts["entries_unsealed"]), (len(lines), 0))
        self.hats("disclose", *BOTH, "--lines", "1", exit=0)
        self.write("log", stored[:-1] + bytes([stored[-1] ^ 1]))
        self.verify("--payloads", "log", "log.hats.json", exit=1)

    def test_packed_earlier_bundles(self):
        self.write("log", b"a\n")
        self.seal("log")
        plain = (self.dir / "log.hats.json").read_bytes()
        result = self.compare()
        for pack in (gzip.compress, pzstd):
            self.write("old", pack(plain))
            self.seal("--force", "--after", "old", "-o", "next", "log")
            self.assertEqual(self.load("next")["attributes"], {"previous": result["content_hash"]})
            for earlier in ("old", self.write("result", pack(json.dumps(result).encode()))):
                self.verify("--key", "acme.pub.json", "--extends", earlier, "log.hats.json", exit=0)
                self.verify("--key", "acme.pub.json", "--extends", earlier, "next", exit=1)
            self.assert_refused(self.append, "appending would put a plain bundle", "old", "log")
            for spoilt, words, exit in [
                (pack(plain.replace(b'"acme"', b'"acne"')), "wrong signature", 1),
                (pack(plain)[:-9], "cut short", 2),
                (pack(b" " * (40 << 20)), "unpacks to more than", 2),
            ]:
                self.write("old", spoilt)
                self.assert_refused(self.seal, words, "--force", "--after", "old", "-o", "next", "log", exit=exit)
                self.assertIn(words, self.verify("--extends", "old", "log.hats.json", exit=2)["error"])


class NotText(InputCase):
    def test_seal_and_append_warn_once(self):
        text = "caf\xe9\t\x1b[1mbold\x1b[0m\x07\r\n".encode("latin-1") + numbered(0, 9000)
        self.write("log", text)
        self.assertEqual(self.seal("log").stderr, "")
        self.write("log", text + b"a\0b\nc\0d\n")
        self.assertEqual(self.append(*BOTH).stderr.count("is not text"), 1)
        for log, line in [(b"\x89PNG\r\n\x1a\n", 2), (text + b"\0\n", 9002), (b"x" * (2 << 20) + b"\0\n", 1)]:
            self.assertIn(f"line {line} is not text", self.seal("--force", "-o", "out", "-", stdin=log).stderr)

    def test_a_result_says_what_comparing_does_not_cover(self):
        words = "Line ends and empty lines are not covered"
        self.write("log", b'a,"b\n\nc"\r\n')
        self.seal("log")
        self.hats("disclose", *BOTH, "--lines", "1", "-o", "part", exit=0)
        self.write("log", b'a,"b\nc"\n')
        self.assertIn(words, " ".join(self.compare()["not_checked"]))
        self.assertIn(words, " ".join(self.verify("--excerpt", "part", "log.hats.json")["not_checked"]))
        self.assertNotIn(words, " ".join(self.verify("log.hats.json")["not_checked"]))


class ContinuedLine(InputCase):
    def test_it_is_told_from_a_changed_one(self):
        for flags, before in [([], b""), (["--salted"], b"a\n")]:
            line = before.count(b"\n") + 1
            self.write("log", before + b'{"e":"B"}')
            self.seal("--force", *flags, "log")
            for last, has_grown in [(b'{"e":"B"}x', True), (b'{"e":"B"}{"e":"C"}\nd\n', True), (b'{"e":"C"}x\n', False)]:
                self.write("log", before + last)
                finding = self.compare(exit=1)["failures"][0]
                self.assertEqual(finding["error_code"], "PAYLOAD_MISMATCH")
                self.assertIn(f"line {line} of the log {'grew after' if has_grown else 'was changed'}", finding["message"])
                self.assert_refused(self.append, f"line {line} {'grew after' if has_grown else 'is not the'}", *BOTH, exit=1)

    def test_a_line_that_was_not_the_last_was_changed(self):
        self.write("log", b"a\n")
        self.seal("log")
        self.write("log", b"a\nb\n")
        self.append(*BOTH)
        self.write("log", b"ax\nb\n")
        self.assertIn("was changed", self.compare(exit=1)["failures"][0]["message"])
        self.assert_refused(self.append, "is not the line", *BOTH, exit=1)


def dated(*times):
    return b"".join(json.dumps({"action_type": f"A{i}", "timestamp": t}).encode() + b"\n" for i, t in enumerate(times))


class Times(InputCase):
    def test_later_lines_keep_their_times_when_the_first_has_none(self):
        one, two, ahead = "2026-05-15T10:00:00.000Z", "2026-05-15T11:00:00.000Z", "2026-05-15T14:31:00.000Z"
        now = "2026-05-15T14:30:00.000Z"
        for times, created, nodes in [
            ([None, None, one, None, two], one, [one, one, one, one, two]),
            ([one, two], now, [one, two]),
            ([None, ahead], now, [now, ahead]),
            ([None], now, [now]),
        ]:
            log = dated(*times)
            self.write("log", log)
            for source, stdin in [("log", None), ("-", log)]:
                self.seal("--force", "--per-line", "-o", "log.hats.json", source, stdin=stdin)
                self.assertEqual((self.load()["created_at"], [n["timestamp"] for n in self.load()["nodes"]]), (created, nodes))
                self.compare()

    def test_a_line_from_the_future_is_named(self):
        log = dated("2026-05-15T10:00:00Z") + b"\n" + dated("2099-01-01T00:00:00Z", "2026-05-15T11:00:00Z")
        self.write("log", log)
        words = "line 3 is dated 2099-01-01"
        self.assert_refused(self.seal, words, "--per-line", "log")
        self.assert_refused(self.seal, words, "--per-line", "-o", "out", "-", stdin=log)
        self.seal("--per-line", "-o", "log.hats.json", "-", stdin=log.splitlines()[0])
        self.assert_refused(self.append, words, *BOTH)

    def test_a_line_that_is_only_later_than_a_given_time_is_sealed(self):
        self.write("log", dated("2020-03-01T00:00:00Z"))
        done = self.hats("seal", "--signing-key", "acme.key", "--tenant", "acme", "--per-line", "--at", "2020-01-01", "log", exit=0)
        self.assertIn("is in the future", done.stderr)


if __name__ == "__main__":
    main()
