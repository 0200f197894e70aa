import copy
import fcntl
import gzip
import json
import os
import subprocess

from hatstest import AT, CONFORMANCE, HATS, main
from sealing import SealingCase, numbered

BOTH = ("log.hats.json", "log")
LATER = "2026-05-16T00:00:00Z"


def flipped(text):
    return text[:-1] + ("1" if text[-1] == "0" else "0")


class Growing(SealingCase):
    def test_no_message_lands_in_the_bundle_when_standard_streams_are_closed(self):
        self.write("log", b"1\n")
        self.seal("--per-line", "log")
        append = (HATS, "append", "--signing-key", "acme.key", "--at", AT, *BOTH)
        for count, (closed, exit) in enumerate([("2>&-", 0), (">&- 2>&-", 2), ("<&- >&- 2>&-", 2)], 2):
            self.write("log", b"1\n" * count)
            self.run_program("sh", "-c", f'exec "$@" {closed}', "sh", *append, exit=exit)
            self.assertEqual(len(self.load()["nodes"]), count)

    def test_adds_the_rest_under_the_same_header(self):
        self.write("log", numbered(0, 10_500))
        self.seal("--attribute", "a=b", "log")
        (self.dir / "log.hats.json").chmod(0o640)
        old = self.load()
        self.write("log.gz", gzip.compress(numbered(0, 21_000)))
        self.assertIn("10500 new lines", self.append("log.hats.json", "log.gz", at=LATER).stdout)
        self.assert_seals(numbered(0, 21_000), at=LATER)
        new = self.load()
        self.assertEqual({**new, "nodes": new["nodes"][:2], "seal": None}, {**old, "seal": None})
        self.assertEqual(new["nodes"][-1]["timestamp"], "2026-05-16T00:00:00.000Z")
        self.assertEqual((self.dir / "log.hats.json").stat().st_mode & 0o777, 0o640)

    def test_nothing_new_changes_nothing(self):
        for log, flags in [(b"", []), (b"a\nb\n", []), (b"a\nsealed as final", ["--final"])]:
            self.write("log", log)
            self.seal("--force", *flags, "log")
            before = self.files()
            self.assertIn("unchanged", self.append(*BOTH).stdout)
            self.assertTrue(self.files() == before)
        self.write("log", b"a\nsealed as finaL")
        self.assert_refused(self.append, "line 2 is not the line", *BOTH, exit=1)

    def test_a_half_written_line_waits_for_next_time(self):
        self.write("log", b"one\ntw")
        self.seal("log")
        self.write("log", b"one\ntwo\nthr")
        self.assertIn("the last line, 3,", self.append(*BOTH).stderr)
        self.assert_seals(b"one\ntwo\n")
        self.append("log.hats.json", "-", stdin=b"one\ntwo\nthree")
        self.assert_seals(b"one\ntwo\nthree")

    def test_a_span_that_lost_its_digests_is_named(self):
        self.write("log", b"a\nb\n")
        self.seal("log")
        bundle = self.load()
        del bundle["nodes"][0]["lines"]
        self.write("log.hats.json", bundle)
        self.assert_refused(self.append, "lost its line digests", *BOTH, exit=1)
        self.assert_refused(self.seal, "lost its line digests", "--after", "log.hats.json", "-o", "next", "log", exit=1)
        self.write("log", b'{"action_type": "LOG_SPAN"}\n')
        self.seal("--force", "--per-line", "log")
        self.append(*BOTH)

    def test_a_log_in_the_place_of_its_bundle_is_named(self):
        for log in (b"a\nb\n", b'{"a": 1}\n{"a": 2}\n'):
            self.write("log", log)
            self.seal("--force", "log")
            self.assert_refused(self.append, "name its bundle", "log", "log.hats.json")
            self.assert_refused(self.seal, "name its bundle", "--after", "log", "-o", "next", "log")

    def test_a_clock_that_went_back_does_not_break_the_chain(self):
        self.write("log", b"a\n")
        self.seal("log", at=LATER)
        self.write("log", b"a\nb\n")
        self.assertIn("check the clock", self.append(*BOTH).stderr)
        self.assert_seals(b"a\nb\n", at=LATER)

    def test_keeps_salts_and_fields(self):
        lines = [b'{"do":"A%d","timestamp":"2026-05-15 12:00:0%d"}\n' % (i, i) for i in range(3)]
        self.write("log", lines[0])
        self.seal("--salted", "--per-line", "--action-field", "/do", "--assume-zone", "-01:00", "log")
        self.write("log", b"".join(lines))
        os.rename(self.dir / "log.hats.json.seed", self.dir / "moved")
        self.assert_refused(self.append, "--salt-seed", *BOTH)
        self.append("--salt-seed", "moved", *BOTH)
        self.assert_seals(b"".join(lines), seed=bytes.fromhex(self.load("moved")["seed"]))
        last = self.load()["nodes"][2]
        self.assertEqual((last["action_type"], last["timestamp"]), ("A2", "2026-05-15T13:00:02.000Z"))

    def test_follows_a_link_and_reads_a_bundle_that_was_saved_again(self):
        self.write("log", b"a\n")
        self.seal("log")
        self.write("real", json.dumps({**self.load(), "note": "hi"}, sort_keys=True).encode("utf-16"))
        os.symlink("real", self.dir / "link")
        self.write("log", b"a\nb\n")
        self.assertIn("no signature covered", self.append("link", "log").stderr)
        self.assertTrue((self.dir / "link").is_symlink())
        self.assert_seals(b"a\nb\n", "real")


class Refusals(SealingCase):
    def setUp(self):
        super().setUp()
        self.write("log", numbered(0, 2))
        self.seal("log")
        for count in (4, 6):
            self.write("log", numbered(0, count))
            self.append(*BOTH)
        self.write("log", numbered(0, 8))

    def test_a_log_whose_sealed_part_differs(self):
        log = numbered(0, 8)
        for changed, words in [
            (log.replace(b"event 3", b"\nevent X"), "log: line 5 is not the line that was sealed"),
            (log.replace(b"event 0\n", b""), "line 1 is not"),
            (numbered(0, 5), "has 5 lines and 6 are sealed"),
            (b"", "--after"),
        ]:
            self.write("log", changed)
            self.assert_refused(self.append, words, *BOTH, exit=1)

    def test_every_spoilt_part_of_the_bundle(self):
        good = self.load()
        cases = [
            (["seal"], lambda _: None, "the seal is missing"),
            (["seal"], lambda _: 7, "the seal is malformed"),
            (["nodes"], lambda nodes: nodes[:2], "the seal counts other nodes"),
            (["nodes"], lambda nodes: [nodes[0], nodes[2], nodes[1]], "node 1 breaks the chain"),
            (["tenant_id"], lambda _: "other", "the seal has a wrong signature"),
            (["nodes", 1, "predecessor_hash"], flipped, "node 1 breaks the chain"),
            (["nodes", 1, "node_index"], lambda _: 5, "node 1 breaks the chain"),
            (["nodes", 1, "action_type"], lambda _: "OTHER", "node 1 does not match its hash"),
            (["nodes", 1, "timestamp"], lambda _: "noon", "node 1 is malformed"),
            (["nodes", 1, "lines"], flipped, "node 1 has line digests"),
            (["nodes", 1, "key_id"], flipped, "node 1 is signed by a key that the bundle lacks"),
            (["nodes", 1, "signatures"], lambda _: {}, "node 1 has a missing"),
        ]
        for family in good["seal"]["signatures"]:
            cases.append((["nodes", 0, "signatures", family], lambda _, f=family: good["seal"]["signatures"][f], "node 0 has a wrong"))
            cases.append((["seal", "signatures", family], lambda _, f=family: good["nodes"][0]["signatures"][f], "the seal has a wrong"))
        for path, spoil, words in cases:
            with self.subTest(path):
                bundle = parent = copy.deepcopy(good)
                for step in path[:-1]:
                    parent = parent[step]
                parent[path[-1]] = spoil(parent[path[-1]])
                self.write("log.hats.json", bundle)
                self.assert_refused(self.append, words, *BOTH, exit=1)

    def test_another_producers_faulty_bundles(self):
        acme = CONFORMANCE / "keys" / "acme.pub.json"
        self.write("log", (CONFORMANCE / "logs" / "actions.jsonl").read_bytes())
        for name, words in [("time-regression", "earlier than"), ("resealed-by-other", "neither the signing key nor")]:
            self.write("log.hats.json", (CONFORMANCE / "bundles" / f"{name}.json").read_bytes())
            self.assert_refused(self.append, words, "--previous-key", acme, *BOTH, exit=1)

    def test_bad_operands(self):
        self.assert_refused(self.append, "no such bundle", "absent", "log")
        self.assert_refused(self.append, "log:1", "log", "log.hats.json")
        self.assert_refused(self.append, "the log itself", "log.hats.json", "log.hats.json")


class Rotation(SealingCase):
    def trust(self, *names):
        ids = [self.load(f"{name}.key")["key_id"] for name in names]
        self.write("trust.yaml", "signers:\n" + "".join(f"  - name: acme\n    key_id: {i}\n" for i in ids))
        return ("--trust", "trust.yaml")

    def test_a_new_key_must_name_the_old(self):
        self.hats("keygen", "next", exit=0)
        old_id = self.load("acme.key")["key_id"]
        for previous in ("acme.pub.json", "acme.key", old_id):
            self.write("log", b"a\n")
            self.seal("--force", "log")
            self.write("log", b"a\nb\n")
            self.assert_refused(self.append, "--previous-key", *BOTH, key="next.key", exit=1)
            self.append("--previous-key", previous, *BOTH, key="next.key")
            self.assert_seals(b"a\nb\n", trust=self.trust("acme", "next"))
            self.assertEqual(len(self.load()["keys"]), 2)
        self.assert_refused(self.append, "not the signing key", *BOTH, exit=1)
        self.assertIn("by the new key", self.append("--previous-key", "next.pub.json", *BOTH).stdout)
        self.assertEqual(self.load()["seal"]["key_id"], old_id)
        self.assert_seals(b"a\nb\n", trust=self.trust("acme", "next"))

    def test_takes_over_another_producers_bundles(self):
        log = (CONFORMANCE / "logs" / "actions.jsonl").read_bytes() + b"more\n"
        acme = CONFORMANCE / "keys" / "acme.pub.json"
        self.write("log", log)
        for name in ("valid", "valid-padded-falcon", "valid-respelt", "valid-attributes"):
            with self.subTest(name):
                self.write("log.hats.json", (CONFORMANCE / "bundles" / f"{name}.json").read_bytes())
                self.append("--previous-key", acme, *BOTH)
                self.assert_seals(log, trust=("--key", "acme.pub.json", "--key", acme))


class AtOnce(SealingCase):
    def start(self, log):
        argv = [HATS, "append", "--signing-key", "acme.key", "--at", AT, "log.hats.json", log]
        process = subprocess.Popen(argv, cwd=self.dir, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.addCleanup(process.kill)
        return process

    def test_many_at_once_add_each_line_once(self):
        self.write("log", numbered(0, 10))
        self.seal("log")
        self.write("log", numbered(0, 30_000))
        processes = [self.start("log") for _ in range(6)]
        outputs = [process.communicate()[0] for process in processes]
        self.assertEqual([process.returncode for process in processes], [0] * 6)
        self.assertEqual(sum("29990 new lines" in output for output in outputs), 1, outputs)
        self.assert_seals(numbered(0, 30_000))

    def test_a_waiter_goes_on_from_the_bundle_that_replaced_the_one_it_waited_for(self):
        self.write("log", numbered(0, 1))
        self.seal("log")
        self.write("next", (self.dir / "log.hats.json").read_bytes())
        self.write("log", numbered(0, 2))
        self.append("next", "log")
        first = self.load("next")
        self.write("log", numbered(0, 3))
        with open(self.dir / "log.hats.json") as old, open(self.dir / "next") as new:
            fcntl.flock(old, fcntl.LOCK_EX)
            waiter = self.start("log")
            self.assertIn("waiting", waiter.stderr.readline())
            fcntl.flock(new, fcntl.LOCK_EX)
            os.rename(self.dir / "next", self.dir / "log.hats.json")
            fcntl.flock(old, fcntl.LOCK_UN)
            self.assertIn("waiting", waiter.stderr.readline())
        self.assertIn("1 new line of", waiter.communicate()[0])
        self.assertEqual(self.load()["nodes"][:2], first["nodes"])
        self.assert_seals(numbered(0, 3))


if __name__ == "__main__":
    main()
