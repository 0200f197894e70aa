"""hats disclose, and hats verify --excerpt."""

import copy
import json
import os

from bundles import ID, SEED, LogCase, bundle, digests, numbered, seed_file
from hatstest import ACME_KEY, CONFORMANCE, codes, main


class Excerpt(LogCase):
    def disclose(self, lines, *flags, exit=0, **options):
        self.write("b.json", bundle(lines, 7, **options))
        return self.hats("disclose", "b.json", self.log(lines), *flags, exit=exit)

    def prove(self, excerpt, **options):
        return self.verify("--excerpt", self.write("e.json", excerpt), "b.json", **options)

    def test_a_signed_bundle(self):
        sealed = CONFORMANCE / "bundles" / "spans.json"
        self.hats("disclose", sealed, CONFORMANCE / "logs" / "windows.log", "--lines", "1", "-o", "e", exit=0)
        result = self.verify("--key", ACME_KEY, "--excerpt", "e", sealed, exit=0)
        self.assertEqual(result["answers"]["complete"]["answer"], "unknown")
        self.verify("--key", ACME_KEY, "--payloads", "e", sealed, exit=1)

    def test_lines_and_counts(self):
        shown = self.disclose(numbered(100), "--lines", "77,10-20,99-", "--except", "15").stdout
        result = self.prove(shown)
        self.assertEqual(self.found(result), [])
        self.assertEqual(self.facts(result), {"compared": False, "entries_sealed": 100, "entries_disclosed": 13,
                                              "entries_withheld": 87, "lines_disclosed": "10-14,16-20,77,99-100"})
        self.assertIn("87 withheld", " ".join(result["not_checked"]))

    def test_any_bytes_and_only_their_own_salts(self):
        lines = [b"secret", b"\xff\x00", b'\x1b"\\\r\xe2\x80\xae\xf3\xa0\x80\x81.', b"y" * 3_500_000]
        self.write("b.json.seed", seed_file())
        shown = self.disclose(lines, "--except", "1", seed=SEED).stdout
        self.assertTrue(shown.isascii() and "\x1b" not in shown and "secret" not in shown)
        self.assertNotIn(SEED.hex(), shown)
        self.assertEqual(shown.count('"salt"'), 3)
        (self.dir / "b.json.seed").unlink()
        resaved = json.dumps(json.loads(shown), sort_keys=True).encode("utf-16")
        self.assertEqual(self.facts(self.prove(resaved))["entries_disclosed"], 3)

    def test_spoilt_excerpts(self):
        good = {"hats_excerpt": 1, "bundle_id": ID, "lines": [{"line": 2, "text": "event 2"}, {"line": 9, "text": "event 9"}]}
        self.write("b.json", bundle(numbered(9), 7))
        self.assertEqual(self.found(self.prove(good)), [])
        for member, value, exit in [("text", "event 8", 1), ("line", 8, 1), ("line", 10, 1), ("salt", "00" * 32, 1),
                                    ("line", 2, 2), ("note", "approved", 2), ("text_hex", ["00"], 2), ("text", "", 2)]:
            spoilt = copy.deepcopy(good)
            spoilt["lines"][1][member] = value
            self.prove(spoilt, exit=exit)
        for member, value, exit in [("bundle_id", ID.replace("b8", "00"), 1), ("hats_excerpt", 2, 2), ("lines", [], 2), ("note", 1, 2)]:
            self.prove({**good, member: value}, exit=exit)

    def test_a_span_without_its_digests_proves_no_position(self):
        sealed = bundle(numbered(9), 7)
        del sealed["nodes"][0]["lines"]
        self.write("b.json", sealed)
        excerpt = {"hats_excerpt": 1, "bundle_id": ID, "lines": [{"line": 2, "text": "event 8"}]}
        self.assertIn("LINES_MISSING", codes(self.prove(excerpt)))
        excerpt["lines"] = [{"line": 1, "text_hex": [(b"\nN" + b"".join(digests(numbered(7)))).hex()]}]
        self.assertIn("line feed", self.prove(excerpt, exit=2)["error"])

    def test_a_line_whose_own_action_is_that_of_a_span(self):
        lines = [b'{"a": "LOG_SPAN"}']
        self.write("b.json", bundle(lines, None, attributes={"log.action": "/a"}))
        self.assertEqual(self.found(self.prove(self.hats("disclose", "b.json", self.log(lines), "--lines", "1").stdout)), [])

    def test_force_replaces_only_an_excerpt(self):
        kept = {"b.json.seed": seed_file(), "other.json": json.dumps(bundle([b"x"])), "other.log": "x\n"}
        for name, contents in kept.items():
            self.write(name, contents)
        os.mkfifo(self.dir / "pipe")
        (self.dir / "link").symlink_to("other.log")
        for name in (*kept, "pipe", "link"):
            self.disclose(numbered(5), "--lines", "1", "--force", "-o", name, exit=2, seed=SEED)
        self.assertEqual({name: (self.dir / name).read_text() for name in kept}, kept)
        self.assertTrue((self.dir / "pipe").is_fifo() and (self.dir / "link").is_symlink())
        self.write("out", b"")
        for line in (1, 2):
            self.disclose(numbered(5), "--lines", line, "--force", "-o", "out", seed=SEED)
            self.assertEqual(json.loads((self.dir / "out").read_text())["lines"][0]["line"], line)

    def test_a_log_in_the_place_of_its_bundle(self):
        self.write("b.json", bundle(numbered(5)))
        for log in (numbered(5), [b'{"a": 1}'] * 2):
            for command in (["disclose", self.log(log), "b.json", "--lines", "1"], ["inspect", "app.log"]):
                self.assertIn("name its bundle", self.hats(*command, exit=2).stderr)

    def test_refusals_leave_nothing(self):
        for flags in ([], ["--lines", "0"], ["--lines", "3-2"], ["--lines", "1,"], ["--except", "6"], ["--except", "1-"],
                      ["--lines", "1", "--force", "-o", "app.log"]):
            self.assertEqual(self.disclose(numbered(5), *flags, exit=2).stdout, "")
        self.assertIn("seed", self.disclose(numbered(5), "--lines", "1", exit=2, seed=SEED).stderr)
        self.write("b.json", bundle(numbered(5)))
        for log, cause in [(numbered(4) + [b"x"], "line 5 is not what"), (numbered(6), "not sealed"), (numbered(4), "fewer")]:
            done = self.hats("disclose", "b.json", self.log(log), "--lines", "5-6", "-o", "e", exit=2)
            self.assertIn(cause, done.stderr)
        self.assertEqual(sorted(path.name for path in self.dir.iterdir()), ["app.log", "b.json"])


class BrokenBundle(LogCase):
    def test_nothing_is_disclosed_from_it(self):
        lines = numbered(4)
        self.log(lines)
        for member, value, words in [("node_index", 7, "breaks the chain"), ("action_type", "X", "does not match its hash"),
                                     ("lines", "00" * 64, "has line digests")]:
            broken = bundle(lines, 2)
            broken["nodes"][1][member] = value
            done = self.hats("disclose", self.write("b.json", broken), "app.log", "--lines", "1", exit=2)
            self.assertIn("b.json: node 1 " + words, done.stderr)
            self.assertEqual(done.stdout, "")


if __name__ == "__main__":
    main()
