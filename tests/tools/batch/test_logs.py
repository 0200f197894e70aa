"""A directory of logs and their bundles: which logs were compared, and which have no bundle."""

import gzip
import json
import shutil

from hatstest import AT, SOURCE, Case, codes, has_feature, main

KEYS = SOURCE / "tests" / "tools" / "seal" / "data"
KEY = ("--key", KEYS / "fixture.pub.json")


class Logs(Case):
    def setUp(self):
        super().setUp()
        self.need_signing()
        shutil.copy(KEYS / "fixture.key", self.dir / "acme.key")
        (self.dir / "acme.key").chmod(0o600)

    def seal(self, name, *flags, at="2026-05-01"):
        self.write(name, f"a line of {name}\nand another\n")
        self.hats("seal", "--signing-key", "acme.key", "--tenant", "acme", "--at", at, *flags, name, exit=0)

    def series(self, *dates):
        after = []
        for name, date in zip("abc", dates):
            self.seal(f"d/{name}.log", *after, at=date)
            after = ["--after", f"d/{name}.log.hats.json"]

    def text(self, *args, exit):
        return self.hats("verify", "--at", AT, *KEY, *args, exit=exit).stdout

    def test_a_log_stands_for_its_bundle(self):
        self.seal("a.log", "--salted")
        by_option = self.verify(*KEY, "--payloads", "a.log", "a.log.hats.json", exit=0)
        self.assertEqual(self.verify(*KEY, "a.log", exit=0), by_option)
        self.write("a.log", "a line of a.log\nand an edited one\n")
        self.assertEqual(codes(self.verify(*KEY, "a.log", exit=1)), ["PAYLOAD_MISMATCH"])
        self.hats("replay", "--at", AT, *KEY, "-n", "2", "a.log", exit=1)

    def test_either_may_be_packed(self):
        self.seal("a.log")
        for name in ("a.log", "a.log.hats.json"):
            self.write(f"{name}.gz", gzip.compress((self.dir / name).read_bytes()))
            (self.dir / name).unlink()
            self.assertIn("a.log.gz", self.text("a.log.gz", exit=0))
        self.write("a.log.gz", gzip.compress(b"another line\n"))
        self.text("a.log.gz", exit=1)

    def test_a_log_that_is_overwritten_with_a_bundle_does_not_pass_as_that(self):
        for name in ("a.log", "b.json"):
            self.seal(name)
            shutil.copy(self.dir / f"{name}.hats.json", self.dir / name)
            self.assertIn("PAYLOAD_MISMATCH", codes(self.verify(*KEY, name, exit=1)))
            self.verify(*KEY, "--pipeline", "default", name, exit=1)

    def test_a_bundle_that_was_sealed_in_turn_is_judged_as_itself(self):
        self.seal("a.log")
        honest = json.loads((self.dir / "a.log.hats.json").read_text())
        for tenant, exit in (("acme", 0), ("other", 1)):
            self.write("copy.json", json.dumps({**honest, "tenant_id": tenant}) + "\n")
            self.hats("seal", "--signing-key", "acme.key", "--tenant", "acme", "--at", AT, "--force", "copy.json", exit=0)
            self.assertEqual(self.verify(*KEY, "copy.json", exit=exit)["bundle_id"], honest["bundle_id"])

    def test_the_last_bundle_of_a_directory_and_a_link_in_the_place_of_a_log(self):
        for name in "abc":
            self.seal(f"d/{name}.log")
        (self.dir / "d/b.log.hats.json").unlink()
        (self.dir / "d/b.log").unlink()
        (self.dir / "d/b.log").symlink_to("a.log")
        told = self.hats("verify", *KEY, "--payloads", "d", "d/a.log.hats.json", exit=0).stderr
        self.assertEqual(told, "hats: d/b.log has no bundle among the inputs, so it was not checked\n")
        self.assertIn("d/b.log has no bundle", self.text("--payloads", "d", "d", exit=0))

    def test_logs_that_are_named_beside_their_bundles(self):
        self.series("2026-05-01", "2026-05-02")
        self.assertNotIn("are one bundle", self.text(*(self.dir / "d").iterdir(), exit=0))
        self.assertNotIn("No log was compared", self.text("--series", "d/a.log", "d/b.log", exit=0))
        self.assertIn("No log was compared", self.text("--series", "d", exit=0))

    def test_a_bundle_that_is_dated_by_its_first_line_is_in_order(self):
        after = []
        self.write("d/a.log", '{"timestamp": "2026-05-01T10:00:00Z"}\n')
        self.write("d/b.log", '{"undated": 1}\n{"timestamp": "2026-05-02T10:00:00Z"}\n')
        for name in "ab":
            self.hats("seal", "--signing-key", "acme.key", "--tenant", "acme", "--at", AT, "--per-line", *after, f"d/{name}.log", exit=0)
            after = ["--after", f"d/{name}.log.hats.json"]
        result = self.verify(*KEY, "--series", "d", exit=0)
        self.assertLess(*(bundle["created_at"] for bundle in reversed(result["bundles"])))
        self.assertEqual(result["warnings"], [])

    def test_a_missing_log_is_not_a_pass(self):
        self.seal("a.log")
        (self.dir / "a.log").unlink()
        self.assertIn("a.log: cannot open", self.verify(*KEY, "a.log", exit=2)["error"])

    def test_each_log_without_a_bundle_is_named_in_every_format(self):
        self.series("2026-05-01", "2026-05-02")
        self.seal("d/salted/c.log", "--salted", "--after", "d/b.log.hats.json", at="2026-05-03")
        self.write("d/acme.pub.json", (KEYS / "fixture.pub.json").read_text())
        formats = ["text", "json", "jsonl", "html", *(["junit"] if has_feature("JUNIT") else [])]
        ways = [(form, *series) for form in formats for series in ((), ("--series",))]
        for way in ways:
            shown = self.text("--payloads", "d", "--format", *way, "d", exit=0)
            self.assertNotIn("has no bundle", shown, way)
            self.assertNotRegex(shown, r"such as [^ ]*\.log:", way)
        (self.dir / "d/salted/c.log.hats.json").unlink()
        self.write("d/.hidden/e.log", "never sealed\n")
        for way in ways:
            shown = self.text("--payloads", "d", "--format", *way, "d", exit=0)
            for name in ("d/salted/c.log", "d/.hidden/e.log"):
                self.assertIn(f"{name} has no bundle", shown, way)
            self.assertNotIn("a.log has no bundle", shown, way)

    def test_shards_name_only_the_logs_that_no_shard_has(self):
        for name in "abcd":
            self.seal(f"d/{name}.log")
        (self.dir / "d/b.log.hats.json").unlink()
        for shard in (1, 2):
            self.text("--payloads", "d", "--shard", f"{shard}/2", "-o", f"{shard}.jsonl", "d", exit=0)
        merged = json.loads(self.hats("report", "--format", "json", "1.jsonl", "2.jsonl", exit=0).stdout)
        self.assertEqual([warning["message"] for warning in merged["summary"]["warnings"]],
                         ["d/b.log has no bundle among the inputs, so it was not checked"])

    def test_one_bundle_under_two_names_is_warned_of(self):
        for host in ("web1", "web2", "web3"):
            self.seal(f"d/{host}/app.log", "--attribute", f"host={host}")
        formats = ["text", "json", "jsonl", "html", *(["junit"] if has_feature("JUNIT") else [])]
        for form in formats:
            self.assertNotIn("are one bundle", self.text("--payloads", "d", "--format", form, "d", exit=0))
        for host in ("web2", "web3"):
            shutil.copytree(self.dir / "d/web1", self.dir / "d" / host, dirs_exist_ok=True)
        for form in formats:
            self.assertIn("d/web1/app.log.hats.json and d/web3/app.log.hats.json are one bundle",
                          self.text("--payloads", "d", "--format", form, "d", exit=0), form)
        for shard in (1, 2, 3):
            self.text("--payloads", "d", "--shard", f"{shard}/3", "-o", f"{shard}.jsonl", "d", exit=0)
        merged = json.loads(self.hats("report", "--format", "json", "1.jsonl", "2.jsonl", "3.jsonl", exit=0).stdout)
        self.assertEqual(merged["summary"]["warnings"], self.verify(*KEY, "--payloads", "d", "d")["summary"]["warnings"])
        self.assertEqual(codes(merged["summary"], "warnings"), ["BUNDLE_REPEATED"] * 2)

    def test_a_series_that_runs_backwards_in_time_is_warned_of(self):
        self.series("2026-05-01", "2026-05-10", "2025-01-01")
        result = self.verify(*KEY, "--series", "d", exit=0)
        self.assertEqual(codes(result, "warnings"), ["SERIES_TIME_REGRESSION"])
        self.assertRegex(result["warnings"][0]["message"], "c.log.hats.json is dated 2025-01-01.*b.log.hats.json")
        self.write("d/unsealed.log", "a line\n")
        self.text("--series", "--payloads", "d", "--format", "json", "-o", "saved.json", "d", exit=0)
        for form in ["text", "html", *(["junit"] if has_feature("JUNIT") else [])]:
            for shown in (self.text("--series", "--payloads", "d", "--format", form, "d", exit=0),
                          self.hats("report", "--format", form, "saved.json", exit=0).stdout):
                self.assertIn("SERIES_TIME_REGRESSION", shown, form)
                self.assertIn("d/unsealed.log has no bundle", shown, form)
            self.assertIn("Line ends and empty lines", self.text("--series", "--payloads", "d", "--format", form, "d", exit=0))
        (self.dir / "d/c.log.hats.json").unlink()
        self.assertEqual(self.verify(*KEY, "--series", "d", exit=0)["warnings"], [])

    def test_a_lost_log_is_no_gap_in_its_series(self):
        self.series("2026-05-01", "2026-05-02", "2026-05-03")
        (self.dir / "d/b.log").unlink()
        result = self.verify(*KEY, "--series", "--payloads", "d", "d", exit=2)
        self.assertEqual(result["failures"], [])
        self.assertEqual([bundle["status"] for bundle in result["bundles"]], ["VERIFIED", "ERROR", "VERIFIED"])
        self.assertIn('its log "b.log" is not in', result["bundles"][1]["error"].replace("d/b.log\"", "b.log\""))
        (self.dir / "d/b.log.hats.json").unlink()
        self.assertEqual(codes(self.verify(*KEY, "--series", "--payloads", "d", "d", exit=1)), ["SERIES_BROKEN"])


if __name__ == "__main__":
    main()
