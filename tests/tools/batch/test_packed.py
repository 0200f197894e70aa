"""Bundles in gzip and Zstandard, and logs found by their bundle's name."""

import gzip
import json
import resource
import struct
import subprocess

from fleettest import FORGED, GOOD, FleetCase
from hatstest import ACME_KEY, AT, CONFORMANCE, HATS, SANITIZED, VALID, built_formats, codes, main


def zstd(data, *flags):
    return subprocess.run(["zstd", "-q", *flags], input=data, stdout=subprocess.PIPE, check=True).stdout


class Packed(FleetCase):
    def check(self, content, *args, **options):
        return self.verify("--key", ACME_KEY, self.write("packed", content), *args, **options)

    def test_the_result_is_the_unpacked_file_s(self):
        skippable = struct.pack("<II", 0x184D2A50, 4) + b"size"
        for plain in (GOOD, FORGED, GOOD + b" " * (-len(GOOD) % 131072)):
            expected = self.check(plain)
            for pack in (gzip.compress, zstd):
                self.assertEqual(self.check(pack(plain)), expected)
                self.assertEqual(self.check(pack(plain[:999]) + pack(plain[999:])), expected)
                self.assertEqual(self.verify("--key", ACME_KEY, stdin=pack(plain)), expected)
            self.assertEqual(self.check(skippable + zstd(plain)), expected)

    def test_damage_is_never_a_pass(self):
        for pack in (gzip.compress, zstd):
            whole = pack(GOOD)
            for content, cause in ((whole[:-1], "cut short"), (whole[:5000], "cut short"), (whole[:4], "cut short"),
                                   (whole + b"more data", "followed by"), (whole[:-2] + bytes([whole[-2] ^ 1]) + whole[-1:], "damaged"),
                                   (pack(b""), "empty"), (pack(whole), "packed twice")):
                self.assertIn(cause, self.check(content, exit=2)["error"])
        self.assertIn("--long=31", self.check(zstd(GOOD, "--long=30"), exit=2)["error"])

    def test_the_cap(self):
        for pack in (gzip.compress, zstd):
            self.check(pack(GOOD), "--max-unpacked", len(GOOD), exit=0)
            self.assertIn("--max-unpacked", self.check(pack(GOOD), "--max-unpacked", len(GOOD) - 1, exit=2)["error"])
        size = -(-len(GOOD) // 1024)
        for given, exit in ((f"{size}K", 0), (f"{size - 1}kib", 2), ("1MB", 0), ("1g", 0), ("1T", 0)):
            self.check(zstd(GOOD), "--max-unpacked", given, exit=exit)
        for given in ("0", "M", "1.5G", "1X", "99999999999T", "-1"):
            self.assertIn("takes a size", self.check(GOOD, f"--max-unpacked={given}", exit=2)["error"])

    def test_a_bomb_is_refused_in_little_memory_and_space(self):
        def cap():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 28, 1 << 28))
            if not SANITIZED:
                resource.setrlimit(resource.RLIMIT_AS, (256_000_000, 256_000_000))

        for pack in (gzip.compress, zstd):
            bomb = self.write("bomb", pack(b" " * (1 << 24)) * 256)
            done = subprocess.run([HATS, "verify", bomb], preexec_fn=cap, capture_output=True, text=True)
            self.assertEqual(done.returncode, 2)
            self.assertIn("unpacks to more than the limit", done.stderr)

    def test_other_commands_read_them(self):
        packed = self.write("a.json.zst", zstd(GOOD))
        self.assertEqual(self.hats("inspect", "--format", "json", packed, exit=0).stdout,
                         self.hats("inspect", "--format", "json", VALID, exit=0).stdout)
        replay = ["replay", "--at", AT, "--format", "json", "--expect", self.verify(VALID)["frame_hash"]]
        for more in (["-n", "3"], ["--vary"]):
            self.hats(*replay, *more, packed, exit=0)
            self.hats(*replay, *more, stdin=packed.read_bytes(), exit=0)


class Logs(FleetCase):
    SPANS = (CONFORMANCE / "bundles" / "spans.json").read_bytes()
    LOG = (CONFORMANCE / "logs" / "service.log").read_bytes()
    CHANGED = (CONFORMANCE / "logs" / "changed.log").read_bytes()

    def test_each_bundle_gets_the_log_of_its_name(self):
        for bundle, log, content in (("b/one/x.log.hats.json", "logs/one/x.log", self.LOG),
                                     ("b/two/x.log.hats.json", "logs/two/x.log", self.CHANGED),
                                     ("b/y.log.hats.json.gz", "logs/y.log", self.LOG),
                                     ("b/z.log.hats.json", "logs/z.log.gz", gzip.compress(self.LOG)),
                                     ("b/zz.log.hats.json", "logs/x.log", self.LOG)):
            self.write(bundle, gzip.compress(self.SPANS) if bundle.endswith(".gz") else self.SPANS)
            self.write(log, content)
        results, _ = self.many("--payloads", "logs", "b", exit=1)
        self.assertEqual([r["status"] for r in results.values()], ["VERIFIED", "FAILED", "VERIFIED", "VERIFIED", "ERROR"])
        self.assertIn('its log "zz.log" is not in "logs"', results["b/zz.log.hats.json"]["error"])
        self.assertEqual([r.get("log") for r in results.values()],
                         ["logs/one/x.log", "logs/two/x.log", "logs/y.log", "logs/z.log.gz", None])
        for format in built_formats("text", "junit", "html"):
            for bundles in ("b", "b/two/x.log.hats.json"):
                self.assertIn("logs/two/x.log", self.run_many("--payloads", "logs/", bundles, format=format, exit=1).stdout)
        self.assertNotIn("log", self.many("--payloads", "logs/y.log", "b/y.log.hats.json.gz")[0]["b/y.log.hats.json.gz"])
        for name in ("one", "two"):
            bundle = f"b/{name}/x.log.hats.json"
            self.assertEqual(self.verify("--key", ACME_KEY, "--payloads", "logs", bundle),
                             self.verify("--key", ACME_KEY, "--payloads", f"logs/{name}/x.log", bundle))

    def test_a_lost_log_is_not_stood_in_for_by_its_namesake(self):
        for name in ("b/x.log.hats.json", "b/eu/x.log.hats.json", "logs/x.log.hats.json", "logs/eu/x.log.hats.json"):
            self.write(name, self.SPANS)
        self.write("logs/x.log", self.LOG)
        for bundles in ("b", "logs"):
            results, summary = self.many("--payloads", "logs", bundles, exit=2)
            self.assertEqual(results[f"{bundles}/x.log.hats.json"]["status"], "VERIFIED")
            self.assertIn('its log "eu/x.log" is not in', results[f"{bundles}/eu/x.log.hats.json"]["error"])
            self.assertIn("Whether every log has a bundle", summary["not_checked"][1])
        self.write("x.log", self.LOG)
        self.many("--payloads", ".", "b/x.log.hats.json", exit=0)

    def test_the_log_beside_a_bundle_comes_before_a_folder_that_is_named_like_its_own(self):
        for folder, log in (("logs", self.LOG + b"more\n"), ("logs/logs", self.LOG)):
            self.write(f"{folder}/x.log.hats.json", self.SPANS)
            self.write(f"{folder}/x.log", log)
        self.write("logs/logs/logs/notes.txt", b"")
        results, _ = self.many("--payloads", "logs", "logs", exit=3)
        self.assertEqual({(r["log"], r["status"]) for r in results.values()},
                         {("logs/x.log", "PARTIAL"), ("logs/logs/x.log", "VERIFIED")})

    def test_a_log_is_never_taken_from_outside_the_directory(self):
        self.write("x.log.hats.json", self.SPANS)
        self.write("x.log", self.LOG)
        self.write("logs/other", b"")
        self.assertIn("is not in", self.refusal("--payloads", ".", "../x.log.hats.json", cwd=self.dir / "logs"))
        self.assertIn("is not named", self.refusal("--payloads", ".", stdin=self.SPANS))

    def test_a_journal_repeats_such_a_run(self):
        self.need_feature("JOURNAL")
        self.write("x.log.hats.json.gz", gzip.compress(self.SPANS))
        self.write("logs/x.log", self.LOG)
        self.hats("journal", "init", "j", "--actor", "auditor", exit=0)
        result = self.verify("--key", ACME_KEY, "--journal", "j", "--payloads", "logs", "x.log.hats.json.gz", exit=0)
        self.hats("journal", "replay", "j", result["journal"]["seq"], "x.log.hats.json.gz", exit=0)

    def test_a_salted_series_in_one_directory(self):
        self.need_signing()
        self.hats("keygen", "k", exit=0)
        for day, link in (("1", []), ("2", ["--after", "d/1.log.hats.json"]), ("3", ["--after", "d/2.log.hats.json"])):
            self.hats("seal", "--signing-key", "k.key", "--tenant", "t", "--salted", "--at", AT, *link,
                      self.write(f"d/{day}.log", f"day {day}\n"), exit=0)
        self.run_program("gzip", "d/1.log.hats.json", "d/1.log", exit=0)
        series = ["--series", "--payloads", "d", "d"]
        self.assertEqual([status for _, status in self.statuses(*series, key="k.pub.json", exit=0)], ["VERIFIED"] * 4)
        self.write("d/2.log", "another day\n")
        self.assertEqual(codes(self.many(*series, key="k.pub.json", exit=1)[0]["(the series)"]), ["SERIES_MEMBER_NOT_VERIFIED"])
        (self.dir / "d/2.log.hats.json").unlink()
        for format in ("json", "jsonl"):
            saved = self.run_many(*series, key="k.pub.json", format=format, exit=1).stdout
            merged = json.loads(self.hats("report", "--format", "json", stdin=saved.encode(), exit=1).stdout)
            self.assertEqual([codes(result) for result in merged["bundles"]], [["SERIES_BROKEN"], [], []])


if __name__ == "__main__":
    main()
