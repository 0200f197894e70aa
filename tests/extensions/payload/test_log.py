"""hats verify --payloads."""

import gzip
import json

from bundles import SEED, LogCase, bundle, numbered, seed_file
from hatstest import CONFORMANCE, codes, main


class Log(LogCase):
    def check(self, sealed, lines, *flags, **options):
        return self.verify("--payloads", self.log(lines), self.write("b.json", sealed), *flags, **options)

    def messages(self, *args, **options):
        return [message for _, message in self.found(self.check(*args, **options))]

    def test_conformance(self):
        cases = json.loads((CONFORMANCE / "log-cases.json").read_text())["cases"]
        self.assertEqual(len(cases), 9)
        for case in cases:
            with self.subTest(case["id"]):
                done = self.hats("verify", "--format", "json", *case["args"], cwd=CONFORMANCE, exit=case["exit"])
                result = json.loads(done.stdout)
                for member in ("status", "frame_result", "frame_hash", "content_hash"):
                    self.assertEqual(result[member], case[member])
                self.assertEqual(set(codes(result) + codes(result, "warnings")), set(case["codes"]))

    def test_edits_are_named_by_line(self):
        old = numbered(300)
        new = old[:3] + [b"", b"x"] + old[4:50] + old[60:100] + [b"y", b"z"] + old[100:200]
        new += old[201:250] + [old[200]] + old[250:299]
        self.write("seed", seed_file())
        expected = [
            "line 5 of the log was changed",
            "sealed lines 51 to 60 were removed, before what is now line 52 of the log",
            "lines 92 to 93 of the log were inserted",
            "sealed line 201 was removed, before what is now line 194 of the log",
            "line 243 of the log was inserted: sealed line 201 moved to line 243",
            "sealed line 300 was removed from the end of the log",
        ]
        self.assertEqual(self.messages(bundle(old, 70), new, exit=1), expected)
        self.assertEqual(self.messages(bundle(old, None, action="A"), new, exit=1), expected)
        expected[4] = "line 243 of the log was inserted"
        self.assertEqual(self.messages(bundle(old, 70, SEED), new, "--salt-seed", "seed"), expected)

    def test_threads_do_not_show(self):
        old = numbered(5000)
        results = [self.check(bundle(old, 3), old[:9] + old[4000:], "--jobs", n) for n in (1, 5)]
        self.assertEqual(results[0], results[1])
        self.assertEqual([f["node_id"] for f in results[0]["failures"] if f["stage"] == "payload"], [3])
        self.assertEqual(results[0]["answers"]["complete"]["answer"], "no")

    def test_another_log_is_one_finding(self):
        (message,) = self.messages(bundle(numbered(99)), [b"other"] * 200, exit=1)
        self.assertIn("may be another log", message)

    def test_lines_that_end_in_cr_alone_are_named(self):
        sealed, log = self.write("b.json", bundle(numbered(3))), b"\r".join(numbered(3))
        for saved in (log, log + b"\r", gzip.compress(log)):
            ((_, message),) = self.found(self.verify("--payloads", self.write("cr", saved), sealed, exit=1))
            self.assertIn("CR alone", message)
        self.assertNotIn("CR alone", self.messages(bundle(numbered(3)), [b"10%\r50%\r100%"])[0])

    def test_only_the_line_of_the_log_is_named(self):
        for sealed in (bundle([b"x"]), bundle([b"y"], None, attributes={"log.action": "/a"}, action="READ")):
            self.write("b.json", json.dumps(sealed, indent=1))
            result = self.verify("--payloads", self.log([b"y"]), "b.json", exit=1)
            self.assertEqual([(f["node_id"], f["line"]) for f in result["failures"] if f["stage"] == "payload"], [(0, None)])

    def test_without_a_log(self):
        result = self.verify(self.write("b.json", bundle(numbered(5))))
        self.assertEqual(self.facts(result), {"compared": False, "entries_sealed": 5})
        self.assertIn("No log was compared", " ".join(result["not_checked"]))

    def test_gzip(self):
        packed = gzip.compress(b"event 1\nev") + gzip.compress(b"ent 2\n")
        sealed = self.write("b.json", bundle(numbered(2)))
        result = self.verify("--payloads", "/dev/stdin", sealed, stdin=packed, exit=3)
        self.assertEqual((self.found(result), self.facts(result)["entries_matched"]), ([], 2))
        for spoilt in (packed[:-3], packed + b"event 3\n", packed[:-8] + bytes(8)):
            self.assertIn("gzip", self.verify("--payloads", self.write("l.gz", spoilt), sealed, exit=2)["error"])

    def test_one_pipe_cannot_give_two_inputs(self):
        sealed = self.write("b.json", bundle(numbered(2)))
        for args in (["--payloads", "-"], ["--payloads", "/dev/stdin", "-"], ["--payloads", "-", "--extends", "-", sealed]):
            self.assertIn("read only once", self.verify(*args, stdin=sealed.read_bytes(), exit=2)["error"])
        self.assertIn("one pipe", self.hats("disclose", "--lines", "1", "-", "-", stdin=sealed.read_bytes(), exit=2).stderr)

    def test_seed_trouble_is_named_as_such(self):
        lines = numbered(50)
        sealed = bundle(lines, seed=SEED)
        result = self.check(sealed, lines, exit=3)
        self.assertEqual([code for code, _ in self.found(result)], ["SEED_MISSING"])
        self.assertFalse(self.facts(result)["compared"])
        self.write("b.json.seed", seed_file("00000000-0000-4000-8000-000000000000"))
        self.assertIn("SEED_MISMATCH", codes(self.check(sealed, lines, exit=3)))
        self.write("b.json.seed", seed_file().replace("0a0b", "0a0c"))
        self.assertIn("damaged", self.check(sealed, lines, exit=2)["error"])
        self.write("b.json.seed", "11" * 32 + "\n")
        self.assertIn("seed may be", self.messages(sealed, lines, exit=1)[0])
        self.write("b.json.seed", seed_file().encode("utf-16"))
        self.assertEqual(self.facts(self.check(sealed, lines))["entries_matched"], 50)

    def test_a_long_salted_line_is_found_after_a_removal(self):
        lines = numbered(5) + [b"x" * 4_000_000] + numbered(5)
        self.write("b.json.seed", seed_file())
        self.assertEqual(len(self.messages(bundle(lines, seed=SEED), lines[1:], exit=1)), 1)

    def test_descriptions(self):
        line = b'{"a": "DELETE", "t": 1778855401}'
        for attributes, span, code in [
            ({"log.action": "/a"}, None, "PAYLOAD_MISDESCRIBED"),
            ({"log.time": "/t"}, None, "PAYLOAD_MISDESCRIBED"),
            ({}, 1, "PAYLOAD_MISDESCRIBED"),
            ({"log.action": "a"}, None, "LOG_ATTRIBUTE_UNKNOWN"),
            ({"log.salted": "twice"}, None, "LOG_ATTRIBUTE_UNKNOWN"),
            ({"log.future": "1"}, None, "LOG_ATTRIBUTE_UNKNOWN"),
        ]:
            result = self.check(bundle([line], span, attributes=attributes, action="READ"), [line])
            self.assertEqual([found for found, _ in self.found(result)], [code], attributes)


if __name__ == "__main__":
    main()
