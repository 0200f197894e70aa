"""Shares of a run, and hats report's merging of saved results."""

import gzip
import hashlib
import json
import resource
import subprocess

from fleettest import FORGED, GOOD, FleetCase
from hatstest import ACME_KEY, CONFORMANCE, HATS, SANITIZED, SOURCE, VALID, built_formats, main

PIPELINE = (SOURCE / "conf" / "default.yaml").read_text()


class Shards(FleetCase):
    def setUp(self):
        super().setUp()
        for n in range(12):
            self.write(f"d/{n}.json", GOOD)

    def shard(self, share, *args, name=None, **options):
        name = name or f"{share.replace('/', 'of')}.jsonl"
        self.run_many("--shard", share, "-o", name, *args, "d", **options)
        return name

    def refused(self, words, *files):
        self.assertIn(words, self.hats("report", *files, exit=2).stderr)
        summary = json.loads(self.hats("report", "--format", "json", *files, exit=2).stdout)["summary"]
        self.assertEqual((summary["status"], summary["counts"]["VERIFIED"]), ("ERROR", 0))

    def test_a_share_depends_on_the_name_alone(self):
        for index in (1, 2, 3):
            expected = [name for name in self.names("d")
                        if int.from_bytes(hashlib.sha3_256(name.encode()).digest()[:8], "big") % 3 + 1 == index]
            self.assertEqual(self.names("--shard", f"{index}/3", "./d/", exit=0), expected)
            self.assertEqual(self.names("--shard", f"{index}/3", *expected, exit=0), expected)

    def test_merged_shards_are_the_whole_run(self):
        self.write("d/5.json", FORGED)
        self.write("d/6.json", b"junk")
        for count in (1, 3, 20):
            files = [self.shard(f"{index}/{count}") for index in range(count, 0, -1)]
            for format in built_formats("text", "json", "jsonl", "junit", "html"):
                self.assertEqual(self.hats("report", "--format", format, *files, exit=1).stdout,
                                 self.run_many("d", format=format, exit=1).stdout)

    def test_an_empty_shard_is_needed_and_passes_nothing(self):
        shares = [self.many("--shard", f"{index}/2", VALID, exit=0)[1]["status"] for index in (1, 2)]
        self.assertEqual(sorted(shares), ["EMPTY", "VERIFIED"])
        for index in (1, 2):
            self.run_many("--shard", f"{index}/2", "-o", "one", VALID, exit=0)
            self.refused(f"missing shard: {3 - index}/2", "one")

    def test_a_bad_share(self):
        for share in ("0/3", "4/3", "1", "1/", "/2", "1/0", "a/b", "1/2/3", "1/1000001", "1/" + "9" * 30):
            self.assertIn("counts from 1", self.refusal("--shard", share, "d"))
        self.assertIn("same --at", self.run_many("--shard", "1/2", "d", at="now", exit=0).stderr)
        self.assertIn("as a whole", self.refusal("--shard", "1/2", "--series", "d"))

    def test_a_shard_that_is_missing_or_doubled(self):
        one, two, three = (self.shard(f"{index}/3") for index in (1, 2, 3))
        self.hats("report", one, two, three, exit=0)
        self.refused("missing shard: 2/3", one, three)
        self.refused("No such file", one, two, three, "absent")
        self.refused("shard 2/3 is doubled", one, two, two, three)
        self.refused("different runs", one, two, three, self.shard("4/4"))
        self.refused("verified nothing: --shard takes", one, self.shard("0/3"), self.shard("9/3"))
        self.refused("verified nothing: --shard takes", one, self.shard("0/3", format="json"))
        self.run_many("d", "-o", "whole", exit=0)
        self.refused("is no shard", one, two, three, "whole")
        for n in range(12):
            self.write(f"d/{n}.json", FORGED)
        self.refused("evidence is rejected in", self.shard("1/3"), two)

    def test_a_forgotten_name_after_o_costs_no_shard(self):
        for format in ("jsonl", "json"):
            shards = [self.shard(f"{index}/2", format=format) for index in (1, 2)]
            self.assertIn("a shard's results", self.hats("report", "-o", *shards, exit=2).stderr)
            for _ in range(2):
                self.hats("report", "-o", "merged.jsonl", *shards, exit=0)

    def test_a_shard_that_is_cut_short_or_edited(self):
        one, two = self.shard("1/2"), self.shard("2/2")
        whole = (self.dir / two).read_text()
        lines = whole.splitlines(keepends=True)
        for size in range(0, len(whole) - 1, 499):
            self.hats("report", one, self.write("cut", whole[:size]), exit=2)
        for content, words in ((lines[:-1], "cut short"), (whole[:-9], "cut short"), ("", "empty"),
                               (lines[1:], "lost or doubled"), (lines[:1] + lines, "lost or doubled"),
                               (lines + lines, "doubled"), (lines + lines[:1], "cut short"),
                               (lines[1::-1] + lines[2:], "reordered"), (whole.replace("acme", "evil", 1), "edited"),
                               (whole.replace('"index":2', '"index":3'), "edited"),
                               (whole.replace("hats-results-1", "hats-results-2"), "version of hats"),
                               (whole.replace('"exit_code":0', '"exit_code":1', 1), "do not agree")):
            self.refused(words, one, self.write("spoilt", "".join(content)))
        self.refused("not for the inputs", two, self.write("relabelled", whole.replace('"index":2', '"index":1')))

    def test_a_summary_cannot_improve_on_its_results(self):
        self.write("d/5.json", FORGED)
        saved = self.run_many("d", exit=1).stdout
        flattering = saved.replace('"status":"FAILED","exit_code":1,"inputs"', '"status":"VERIFIED","exit_code":0,"inputs"')
        self.assertNotEqual(flattering, saved)
        self.assertEqual(self.hats("report", "--format", "jsonl", stdin=flattering.encode(), exit=1).stdout, saved)

    def test_a_shard_that_ran_otherwise(self):
        one = self.shard("1/2")
        self.refused("another time", one, self.shard("2/2", at="2026-05-16"))
        self.refused("other options", one, self.shard("2/2", "--allow-unsealed"))
        self.refused("another pipeline", one, self.shard("2/2", "--pipeline", self.write("p.yaml", PIPELINE)))
        self.hats("report", one, self.shard("2/2", "-j1"), exit=0)
        self.write("d/new.json", GOOD)
        self.refused("other inputs (13)", one, self.shard("2/2"))

    def test_files_that_differ_under_one_name(self):
        pipeline = self.write("p.yaml", PIPELINE)
        one = self.shard("1/2", "--pipeline", pipeline)
        self.hats("report", one, self.shard("2/2", "--pipeline", self.write("far/q.yaml", "# moved\n" + PIPELINE)), exit=0)
        self.write("p.yaml", PIPELINE.replace("  - history\n", ""))
        self.refused("another pipeline", one, self.shard("2/2", "--pipeline", pipeline))

        one = self.shard("1/2", key=self.write("key", ACME_KEY.read_bytes()))
        other = next(path for path in (CONFORMANCE / "keys").iterdir() if path != ACME_KEY)
        self.refused("another --key", one, self.shard("2/2", key=self.write("key", other.read_bytes())))

    def test_shards_as_people_save_them(self):
        texts = [(self.dir / self.shard(f"{index}/2")).read_text() for index in (1, 2)]
        joined = "".join(texts)
        expected = self.run_many("d", exit=0).stdout
        spread = "".join(json.dumps(json.loads(line), indent=4, ensure_ascii=False) + "\n\n" for line in joined.splitlines())
        for saved in (joined, "\ufeff" + joined.replace("\n", "\r\n"), joined.rstrip(), joined.encode("utf-16"), spread,
                      gzip.compress(joined.encode())):
            self.assertEqual(self.hats("report", "--format", "jsonl", self.write("saved", saved), exit=0).stdout, expected)
        as_json = self.shard("2/2", format="json", name="2.json")
        self.assertEqual(self.hats("report", "--format", "jsonl", "1of2.jsonl", as_json, exit=0).stdout, expected)


class Saved(FleetCase):
    def test_one_result_reads_as_it_did(self):
        bundle = self.write("bundle", FORGED)
        self.run_many(bundle, "-o", "saved", format="json", exit=1)
        self.assertEqual(self.hats("report", "saved", exit=1).stdout,
                         self.run_many(bundle, format="text").stdout.replace(str(bundle), "saved", 1))

    def test_separate_runs_claim_only_what_they_share(self):
        self.run_many(self.write("a", GOOD), "-o", "a.jsonl", exit=0)
        self.run_many(self.write("b", FORGED), "-o", "b.json", format="json", at="2026-05-16", exit=1)
        summary = json.loads(self.hats("report", "--format", "json", "a.jsonl", "b.json", exit=1).stdout)["summary"]
        self.assertEqual((summary["inputs"], summary["logical_timestamp"], summary["options"]), (2, None, None))
        self.assertIn("2 separate runs", summary["not_checked"][-1])
        for file in ("a.jsonl", "b.json"):
            self.assertIn("doubled", self.hats("report", file, file, exit=2).stderr)

    def test_a_note_is_given_once(self):
        for name in "ab":
            self.write(f"{name}/1.json", GOOD)
            self.run_many(name, "-o", f"{name}.jsonl", exit=0)
        self.assertEqual(self.hats("report", "a.jsonl", "b.jsonl", exit=0).stdout.count("a whole bundle is missing"), 1)

    def test_series_merge_but_cannot_close_a_run_that_is_cut_short(self):
        one, two = (self.run_many("--series", self.write(name, GOOD), format="json", exit=0).stdout for name in "ab")
        self.hats("report", stdin=(one + two).encode(), exit=0)
        self.assertIn("doubled", self.hats("report", stdin=(one + one).encode(), exit=2).stderr)
        cut = self.run_many(VALID, self.write("z", FORGED), exit=1).stdout.splitlines()
        passing = next(line for line in cut if json.loads(line)["status"] == "VERIFIED")
        self.assertIn("cut short", self.hats("report", stdin=(passing + one).encode(), exit=2).stderr)

    def test_a_fault_is_the_worst(self):
        fault = {"status": "ERROR", "exit_code": 4, "error": "a stage crashed", "failures": []}
        self.run_many(self.write("b", FORGED), "-o", "b.jsonl", exit=1)
        self.hats("report", self.write("a.json", fault), "b.jsonl", exit=4)

    def test_what_is_no_result(self):
        passing = self.verify("--key", ACME_KEY, VALID, exit=0)
        replayed = self.hats("replay", "--at", "2026-05-16", "--format", "json", VALID, exit=0).stdout
        for content, words in ((GOOD, "evidence, not a result"), (replayed, "not a result"), ("[]", "not a result"),
                               ("{}", "not a result"), ({"bundles": []}, "do not agree"), ("VERIFIED  a", "--format jsonl"),
                               ({**passing, "failures": [{}]}, "do not agree"), ({**passing, "status": "VERIFIED\0"}, "do not agree"),
                               ({**passing, "exit_code": 7}, "do not agree"), ({**passing, "nodes_total": 1.5}, "are whole"),
                               ('{"status": "FAILED", "status": "VERIFIED"}', "repeated")):
            self.assertIn(words, self.hats("report", self.write("saved", content), exit=2).stderr)
        self.assertIn("is a directory", self.hats("report", ".", exit=2).stderr)

    def test_the_limits_of_one_result(self):
        def cap():
            if not SANITIZED:
                resource.setrlimit(resource.RLIMIT_AS, (256_000_000, 256_000_000))

        for item, times in (("{}", 5_000_000), ('"%s"' % ("x" * 1_000_000), 40), ('"%s"' % ("x" * 40_000_000), 1)):
            saved = self.write("saved", '{"failures": [%s]}' % ",".join([item] * times))
            done = subprocess.run([HATS, "report", saved], preexec_fn=cap, capture_output=True, text=True)
            self.assertEqual(done.returncode, 2)
            self.assertIn("limit of 32 MiB", done.stderr)


if __name__ == "__main__":
    main()
