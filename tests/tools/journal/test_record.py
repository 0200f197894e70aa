"""`hats verify --journal`: what it records, and what the journal's memory of a bundle stops."""

import hashlib
import json
import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

from hatstest import ACME_KEY, BUILD, CONFORMANCE, TEST_PLUGINS, VALID, codes, main
from journaltest import BUNDLE_ID, BUNDLES, FORK, KEY, SHORTER, JournalCase

CORE = "version: 1\nreader: schema\nchecks: [chain, signature, temporal]\nframe: frame\n"


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


class Recording(JournalCase):
    def test_init_keeps_what_is_there(self):
        self.assertEqual(stat.S_IMODE((self.journal / "journal.key").stat().st_mode), 0o600)
        before = self.snapshot()
        self.assertIn("already", self.command("init", "--actor", "B", exit=2).stderr)
        self.assertEqual(self.snapshot(), before)
        self.file.unlink()
        self.assertIn("restore", self.command("init", "--actor", "B", exit=2).stderr)
        for flags in (["--actor", ""], ["--actor", "a\nb"], ["--actor", "a", "--origin", "a b"]):
            self.hats("journal", "init", "new", *flags, exit=2)
        self.assertFalse((self.dir / "new").exists())

    def test_an_entry_holds_the_run(self):
        root = self.ask("root")["root"]
        result = self.record(exit=0)
        receipt = result.pop("journal")
        self.assertEqual(result, self.verify(*KEY, VALID))
        entry = self.ask("show", receipt["seq"])
        for name in ("status logical_timestamp bundle_id tenant_id session_id signers nodes_total head_hash "
                     "content_hash input_sha256 frame_hash run_digest pipeline_digest").split():
            self.assertTrue(result[name], name)
            self.assertEqual(entry[name], result[name], name)
        self.assertEqual((entry["actor"], entry["root_before"]), ("Internal Audit", root))
        self.assertEqual((entry["entry_hash"], entry["run_seed"]), (receipt["entry_hash"], receipt["run_seed"]))
        self.assertEqual(entry["prev"], self.ask("show", receipt["seq"] - 1)["entry_hash"])
        self.assertEqual(receipt["root"], self.ask("root")["root"])
        self.assertEqual([s["id"] for s in entry["stages"]], [s["id"] for s in result["stages"]])
        self.assertEqual(entry["stages"][0]["sha256"], sha256(BUILD / "lib/hats/plugins/schema.so"))
        self.assertIn(sha256(ACME_KEY), [f["sha256"] for f in entry["files"]])
        self.assertIn(entry["run_digest"], self.command("show", receipt["seq"]).stdout)

    def test_every_outcome_is_recorded_and_files_once(self):
        junk = self.write("junk.json", "<html>")
        runs = [(0, *KEY, VALID), (1, *KEY, BUNDLES / "bad-slh-dsa.json"), (3, VALID), (2, *KEY, junk), (2, "absent")]
        results = [self.record(*args, exit=code) for code, *args in runs]
        log = self.ask("log")
        self.assertEqual([e["kind"] for e in log], ["open", "file", "file"] + ["run"] * 5)
        self.assertEqual([(e["seq"], e["status"]) for e in log[3:]], [(r["journal"]["seq"], r["status"]) for r in results])
        self.assertEqual(log[6]["input_sha256"], sha256(junk))
        self.assertEqual(self.command("show", 2, "--format", "file").stdout, ACME_KEY.read_text())
        self.assert_invariant()

    def test_other_formats_are_recorded_and_have_no_history(self):
        self.need_feature("H33")
        bundle = self.vectors("h33/example-case-bundle.json")
        for _ in range(2):
            result = self.record("--allow-unsigned", bundle, exit=0)
            entry = self.ask("show", result["journal"]["seq"])
            self.assertEqual((entry["bundle_id"], entry["extends"], entry["advances"]), (result["bundle_id"], [], None))
        self.command("replay", entry["seq"], bundle)
        self.assert_invariant()

    def test_a_pipe_and_an_odd_name(self):
        self.record(*KEY, "-", stdin=VALID.read_bytes(), exit=0)
        odd = self.write(os.fsdecode(b"a\x1b[2J\xff.json"), VALID.read_bytes())
        seq = self.record(*KEY, odd, exit=0)["journal"]["seq"]
        self.assertNotIn("\x1b", self.command("log").stdout + self.command("show", seq).stdout)
        self.assert_invariant()

    def test_no_journal_is_no_pass(self):
        result = self.verify("--journal", "elsewhere", *KEY, VALID, exit=2)
        self.assertIn("hats journal init", result["error"])
        self.hats("journal", "init", "other", "--actor", "B", exit=0)
        os.replace(self.dir / "other/journal.key", self.journal / "journal.key")
        self.assertIn("not the key", self.record(exit=2)["error"])
        os.remove(self.journal / "journal.key")
        self.assertIn("secret key is missing", self.record(exit=2)["error"])
        self.assertEqual(self.ask("root")["entries"], 1)

    def test_a_plain_verify_does_not_load_sqlite(self):
        traced = {"env": {"LD_DEBUG": "files"}, "exit": 0}
        self.assertNotIn("libsqlite3", self.hats("verify", *KEY, VALID, **traced).stderr)
        self.assertIn("libsqlite3", self.hats("verify", "--journal", self.journal, *KEY, VALID, **traced).stderr)

    def test_log_filters(self):
        first = self.record(*KEY, FORK, at="2026-05-16T10:00:00Z")
        second = self.record(*KEY, BUNDLES / "tenant-changed.json", at="2026-05-17T00:00:00Z")
        a, b = first["journal"]["seq"], second["journal"]["seq"]
        for flags, expected in [
            (["--bundle", BUNDLE_ID.upper()], [a, b]),
            (["--tenant", "globex"], [b]),
            (["--session", "s-Ange\u0301lique-A\u030a"], [a]),
            (["--signer", first["signers"][0][:8].upper(), "--status", "verified"], [a]),
            (["--signer", "00"], []),
            (["--since", "2026-05-17"], [b]),
            (["--until", "2026-05-16"], [a]),
            (["--until", "2026-05-16T09:59:59Z"], []),
            (["--tenant", "globex", "--status", "VERIFIED"], []),
            (["--last", "1"], [b]),
        ]:
            self.assertEqual([e["seq"] for e in self.ask("log", *flags)], expected, flags)
        self.command("log", "--status", "fine", exit=2)
        self.assertIn("no entry 99", self.command("show", 99, exit=2).stderr)
        self.command("show", "3x", exit=2)


class History(JournalCase):
    def assert_rewritten(self, *args):
        self.verify(*KEY, *args, exit=0)
        self.assertEqual(codes(self.record(*KEY, *args, exit=1)), ["HISTORY_REWRITTEN"])

    def test_a_bundle_may_grow_and_nothing_else(self):
        resealed = ("--key", CONFORMANCE / "keys/other.pub.json", BUNDLES / "resealed-by-other.json")
        short = self.record(*KEY, *resealed, exit=0)["journal"]
        grown = self.record(exit=0)["journal"]
        self.assertEqual((short["extends"], grown["extends"]), (None, short["seq"]))
        self.assertIn(("extends", str(grown["seq"]), str(short["seq"]), grown["seq"]), self.sql("SELECT * FROM edges"))
        self.assert_rewritten(*SHORTER)
        self.assert_rewritten(FORK)
        told = self.hats("verify", "--journal", self.journal, *KEY, FORK, exit=1).stderr
        self.assertIn(f"hats journal show {self.journal} {grown['seq']}", told)
        self.record(*KEY, BUNDLES / "valid-respelt.json", exit=0)
        self.assert_invariant()

    def test_other_outcomes_leave_the_head_alone(self):
        self.record(FORK, exit=3)
        self.record("--key", CONFORMANCE / "keys/other.pub.json", FORK, exit=1)
        head = self.record(exit=0)["journal"]["seq"]
        self.record(VALID, exit=3)
        self.record(*KEY, BUNDLES / "tail-removed.json", exit=1)
        self.assert_rewritten(FORK)
        self.assert_rewritten(FORK)
        self.assertEqual(self.record(exit=0)["journal"]["extends"], head)

    def test_the_id_may_come_last(self):
        self.record(exit=0)
        bundle = json.loads(FORK.read_text())
        bundle["bundle_id"] = bundle.pop("bundle_id").upper()
        self.assert_rewritten(self.write("late.json", json.dumps(bundle).encode("utf-16")))

    def test_the_users_own_flags_add_to_the_check(self):
        fork = self.verify(*KEY, FORK, exit=0)
        own = ("--continues", f"3:{fork['content_hash']}")
        self.record(exit=0)
        self.assert_rewritten(*own, FORK)
        self.assert_rewritten("--extends", FORK, FORK)
        self.assertEqual(codes(self.record(*KEY, *own, VALID, exit=1)), ["HISTORY_REWRITTEN"])
        self.assertEqual(codes(self.record(*KEY, "--extends", FORK, VALID, exit=1)), ["HISTORY_REWRITTEN"])
        self.record(*KEY, "--extends", VALID, VALID, exit=0)

    def test_a_pipeline_without_history_cannot_pass_a_known_bundle(self):
        pipeline = ("--pipeline", self.write("short.yaml", CORE + "extensions: [trust]\n"))
        self.record(*pipeline, *KEY, VALID, exit=0)
        result = self.record(*pipeline, *KEY, FORK, exit=2)
        self.assertIn("add `history`", result["error"])
        self.assertEqual(self.ask("show", result["journal"]["seq"])["status"], "ERROR")
        self.record(*pipeline, *KEY, BUNDLES / "bad-slh-dsa.json", exit=1)

    def test_a_third_partys_check_is_held_to_history_too(self):
        shutil.copy(TEST_PLUGINS / "journal_reads_file.so", self.dir / "stage.so")
        core = CORE.replace("temporal]", "temporal, {plugin: ./stage.so, core: foreign, isolation: none, with: {rules: own.yaml}}]")
        own = ("--pipeline", self.write("own.yaml", core + "extensions: [trust, history]\n"))
        self.assertEqual(self.record(*own, *KEY, VALID, exit=0)["proof_profile"], "foreign-core")
        self.assert_rewritten(FORK)
        self.assert_rewritten(*own, FORK)
        self.assert_rewritten(*own, *SHORTER)
        self.command("replay", self.record(*own, *KEY, VALID, exit=0)["journal"]["seq"], VALID)
        self.write("own.yaml", core + "extensions: [trust]\n")
        self.assertIn("add `history`", self.record(*own, *KEY, FORK, exit=2)["error"])

    def test_an_id_has_one_history_whoever_signs(self):
        self.need_signing()
        at = ("--at", "2026-05-15T14:00:00Z")
        for key in "ab":
            self.hats("keygen", key, exit=0)
            self.hats("seal", "--signing-key", f"{key}.key", "--tenant", "t", *at, "-o", f"{key}.json", self.write("log", "1\n"), exit=0)
        by_a, by_b = ("--signing-key", "a.key"), ("--signing-key", "b.key", "--previous-key", "a.pub.json")
        for name, signer, log in (("grown.json", by_a, "1\n2\n"), ("fork.json", by_a, "1\nx\n"), ("by-b.json", by_b, "1\n2\n")):
            shutil.copy(self.dir / "a.json", self.dir / name)
            self.hats("append", *signer, *at, name, self.write("log", log), exit=0)
        taken_over = json.loads((self.dir / "by-b.json").read_text())
        taken_over["nodes"][0] = json.loads((self.dir / "b.json").read_text())["nodes"][0]
        self.write("by-b.json", taken_over)
        keys = ("--key", "a.pub.json", "--key", "b.pub.json")
        first = self.record(*keys, "a.json", exit=0)
        second = self.record(*keys, "by-b.json", exit=0)
        self.assertFalse(set(first["signers"]) & set(second["signers"]))
        for name in ("a.json", "fork.json"):
            self.assertEqual(codes(self.record(*keys, name, exit=1)), ["HISTORY_REWRITTEN"])
        self.record(*keys, "grown.json", exit=0)
        self.assert_invariant()

    def test_other_evidence_cannot_give_a_bundle_its_verdict(self):
        self.need_feature("H33")
        other = self.vectors("h33/example-case-bundle.json").read_text()
        path = self.write("other.json", other.replace(json.loads(other)["case_id"], BUNDLE_ID))
        self.assertEqual(self.verify("--allow-unsigned", path, exit=0)["bundle_id"], BUNDLE_ID)
        self.record(exit=0)
        self.assert_rewritten(FORK)
        self.assertIn("another kind of evidence", self.record("--allow-unsigned", path, exit=2)["error"])
        self.assertEqual(self.ask("log", "--bundle", BUNDLE_ID)[-1]["status"], "FAILED")

    def test_of_racing_forks_one_passes(self):
        for round in range(8):
            self.use(self.dir / f"race{round}")
            self.command("init", "--actor", "A")
            bundles = [VALID, FORK] * 2
            with ThreadPoolExecutor(4) as pool:
                statuses = list(pool.map(lambda bundle: self.record(*KEY, bundle)["status"], bundles))
            self.assertIn(statuses, (["VERIFIED", "FAILED"] * 2, ["FAILED", "VERIFIED"] * 2))

    def test_stale_or_missing_state_forgets_nothing(self):
        old = self.db.read_bytes()
        self.record(exit=0)
        self.db.write_bytes(old)
        self.assert_rewritten(FORK)
        self.db.unlink()
        self.assert_rewritten(FORK)

    def test_edited_state_forgets_nothing_even_with_a_fitting_stamp(self):
        self.record(*KEY, *SHORTER, exit=0)
        older = self.sql("SELECT * FROM tree_pages")
        self.record(exit=0)
        self.sql("DELETE FROM tree_pages")
        for row in older:
            self.sql("INSERT INTO tree_pages VALUES (?, ?, ?)", *row)
        self.assertIn("table tree_pages", self.record(*KEY, *SHORTER, exit=2)["error"])
        lines = ["%020d %020d %020d %020d\n" % (s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns)
                 for s in (self.file.stat(), self.db.stat())]
        (self.journal / "derived/stamp").write_text("".join(lines))
        self.assertIn("stored tree node", self.record(*KEY, *SHORTER, exit=2)["error"])
        self.command("prove", "--bundle", BUNDLE_ID, exit=2)
        self.command("rebuild", exit=1)
        self.assert_rewritten(*SHORTER)


if __name__ == "__main__":
    main()
