"""Which files a run takes, in what order, and what it makes of them together."""

import gzip
import itertools
import json
import os
import subprocess
import tempfile

from fleettest import FORGED, GOOD, KEYLESS, FleetCase
from hatstest import ACME_KEY, AT, HATS, SANITIZED, SOURCE, VALID, built_formats, exhaustive, main

ENVELOPE = {"schema_version": 1, "kind": "x", "from": "x", "intent": "x"}


class Verdicts(FleetCase):
    def test_the_worst_decides_and_nothing_stops_the_rest(self):
        kinds = [(FORGED, "FAILED", 1), (b"junk", "ERROR", 2), (KEYLESS, "PARTIAL", 3), (GOOD, "VERIFIED", 0)]
        for content, status, _ in kinds:
            self.write(status, content)
        for a, b in itertools.combinations(kinds, 2):
            for pair in ((a[1], b[1]), (b[1], a[1])):
                results, summary = self.many(*pair, key=None, exit=a[2])
                self.assertEqual([(name, r["status"]) for name, r in results.items()], [(s, s) for s in sorted(pair)])
                self.assertEqual((summary["status"], summary["exit_code"]), a[1:])
                self.assertEqual({s: n for s, n in summary["counts"].items() if n}, dict.fromkeys(pair, 1))

    def test_a_result_is_the_same_as_alone(self):
        for name, content in (("a", GOOD), ("b", FORGED), ("c", b"{")):
            self.write(name, content)
        results, summary = self.many("a", "b", "c", exit=1)
        for name, result in results.items():
            self.assertEqual(result, {"input": name, **self.verify("--key", ACME_KEY, name)})
        whole = json.loads(self.run_many("a", "b", "c", format="json", exit=1).stdout)
        self.assertEqual(whole, {"bundles": list(results.values()), "status": "FAILED", "exit_code": 1, "summary": summary})

    def test_the_text_has_each_cause_and_a_summary(self):
        self.write("d/good.json", GOOD)
        self.write("d/forged.json", FORGED)
        self.write("d/cut.json", GOOD[:999])
        text = self.run_many("d", format="text", exit=1).stdout
        self.assertRegex(text, r"ERROR +d/cut.json\n.*cut short.*\nFAILED +d/forged.json\n +SIGNATURE_INVALID at node")
        self.assertIn("FAILED  3 inputs: 1 verified, 1 rejected, 0 partial, 1 error\n", text)
        self.assertIn("No log was compared", text)
        self.assertNotIn("some inputs only", text)
        unlike = "".join(json.dumps({"status": "VERIFIED", "exit_code": 0, "failures": [], "not_checked": [n]}) for n in "ab")
        self.assertIn("some inputs only", self.hats("report", stdin=unlike.encode(), exit=0).stdout)
        self.assertEqual(self.hats("report", stdin=self.run_many("d").stdout.encode(), exit=1).stdout, text)

    def test_options_about_one_bundle_are_refused(self):
        self.write("a", GOOD)
        self.write("b", GOOD)
        os.mkfifo(self.dir / "pipe")
        for flag in ("--excerpt", "--salt-seed", "--extends", "--continues", "--payloads"):
            self.assertIn("one bundle", self.refusal(flag, "a", "a", "b"))
        self.assertIn("--trust absent: cannot open", self.refusal("--trust", "absent", "a", "b"))
        self.assertIn("a pipe", self.refusal("--trust", "pipe", "a", "b"))

    def test_an_option_for_another_kind_is_named_as_such(self):
        self.need_feature("H33")
        error = self.refusal("--allow-unsigned", self.write("a", GOOD))
        self.assertIn("a HATS bundle, for which no stage takes --allow-unsigned", error)

    def test_a_full_disk_is_no_pass(self):
        for n in range(9):
            self.write(f"d/{n}.json", GOOD)
        for format in ("text", "json", "jsonl"):
            with open("/dev/full", "w") as full:
                done = subprocess.run([HATS, "verify", "--key", ACME_KEY, "--format", format, self.dir / "d"],
                                      stdout=full, stderr=subprocess.PIPE)
            self.assertEqual(done.returncode, 2)

    @exhaustive
    def test_an_input_leaves_its_name_in_memory_and_not_its_result(self):
        """A result here is about 1,000 bytes, and a name with its index 60 to 130. Both runs are long
        enough to fill every buffer of fixed size, and so far apart that the megabyte by which a peak
        varies between runs is 35 bytes an input."""
        few, many, most_bytes_each = 3_000, 33_000, 300

        def peak(count, format):
            names = self.write("list", "".join(f"{a}/{b}.json\n" for a in range(count // 100) for b in range(100)))
            self.run_program("/usr/bin/time", "-q", "-f", "%M", "-o", "peak", HATS, "verify", "--at", AT, "-j2",
                             "--format", format, "--files-from", names, exit=2)
            return int((self.dir / "peak").read_text()) * 1024

        for n in range(100):
            self.write(f"d/{n}.json", b'{"schema_version": 1}')
        for n in range(many // 100):
            (self.dir / str(n)).symlink_to("d")
        for format in built_formats("text", "jsonl", "junit"):
            small = peak(few, format)
            if not SANITIZED:  # whose allocator holds on to what is freed
                self.assertLess((peak(many, format) - small) / (many - few), most_bytes_each, format)


class Directories(FleetCase):
    def test_what_is_taken(self):
        taken = ["d/.dot.json", "d/A.JSON", "d/deep/er/b.log.hats.json", "d/log.json.hats.json", "d/z.json.GZ"]
        for name in taken:
            self.write(name, gzip.compress(GOOD) if name.endswith("GZ") else GOOD)
        for name in ("acme.pub.json", "._A.JSON", ".git/x.json", "notes.txt", "log.json", "r.jsonl"):
            self.write(f"d/{name}", b"{}")
        results, summary = self.many("d", exit=0)
        self.assertEqual(list(results), taken)
        self.assertIn("6 other entries", summary["not_checked"][1])
        self.assertEqual(self.names("./d//", "d/./A.JSON", "d/deep"), taken)
        self.assertEqual(self.names(".", cwd=self.dir / "d/deep"), ["er/b.log.hats.json"])

    def test_a_bundle_cannot_pose_as_the_log_of_another(self):
        self.write("d/a.json", FORGED)
        self.write("d/a.json.hats.json", GOOD)
        self.assertEqual(self.statuses("d"), [("d/a.json", "FAILED"), ("d/a.json.hats.json", "VERIFIED")])

    def test_finding_no_file_is_an_error(self):
        self.write("empty/notes.txt", b"")
        self.write("none", b"\n\n")
        for format in built_formats("text", "json", "jsonl", "junit"):
            for args in (["empty"], ["--files-from", "none"], ["--shard", "1/2", "empty"], [""]):
                self.assertTrue(self.run_many(*args, format=format, exit=2).stderr or args == [""])
        self.assertIn("no bundle was found", self.many("empty", VALID, exit=2)[0]["empty"]["error"])

    def test_odd_entries_are_errors_and_loops_end(self):
        self.write("d/good.json", GOOD)
        (self.dir / "d/loop").symlink_to("..")
        (self.dir / "d/self").symlink_to(".")
        self.assertEqual(self.names("d", exit=0), ["d/good.json"])
        self.write("e/real/a.json", GOOD)
        (self.dir / "e/latest").symlink_to("real")
        (self.dir / "e/outside").symlink_to("../f")
        self.write("f/b.json", GOOD)
        self.assertEqual(self.names("e", exit=0), ["e/outside/b.json", "e/real/a.json"])
        (self.dir / "d/loop").unlink()
        os.mkfifo(self.dir / "d/pipe.json")
        (self.dir / "d/unmounted").symlink_to("/absent")
        self.assertEqual(self.statuses("d", exit=2, timeout=60),
                         [("d/good.json", "VERIFIED"), ("d/pipe.json", "ERROR"), ("d/unmounted", "ERROR")])

    def test_bundles_named_by_date_are_no_matrix_run(self):
        self.write("d/2026-05-14.json", GOOD)
        self.write("d/2026-05-15.log.hats.json", GOOD)
        self.assertEqual(len(self.names("d", exit=0)), 2)
        self.write("d/2026-05-16.json", b"")
        self.assertEqual([status for _, status in self.statuses("d")], ["VERIFIED", "VERIFIED", "ERROR"])

    def test_evidence_that_is_a_directory_stays_whole_and_hides_no_bundle(self):
        self.need_feature("MATRIX")
        for n in ("0001", "0002", "10000"):
            self.write(f"d/run/{n}-intent-compiled.json", ENVELOPE)
        self.write("d/a.json", GOOD)
        self.write("d/run/b.json", FORGED)
        self.assertEqual(self.names("d"), ["d/a.json", "d/run", "d/run/b.json"])

    def test_evidence_that_is_a_directory_hides_nothing_that_its_reader_skips(self):
        self.need_feature("MATRIX")
        for number, (stray, content, expected) in enumerate((
            ("notes.txt", b"", [""]),
            ("two/0001-intent-compiled.json", ENVELOPE, [""]),
            ("cut.json", GOOD[:20], ["/cut.json", "/run"]),
            ("run/empty.json", b"", ["/run", "/run/empty.json"]),
            ("run/plan.json", {"root": {}, "hash": "00"}, ["/run", "/run/plan.json"]),
            ("run/0002-a.json", FORGED, ["/run", "/run/0002-a.json"]),
            ("run/inner/0001-intent-compiled.json", ENVELOPE, ["/run", "/run/inner"]),
            ("old/run/0001-intent-compiled.json", ENVELOPE, ["/old", "/run"]),
            ("db/CURRENT", b"", ["/db", "/run"]),
        )):
            self.write(f"{number}/run/0001-intent-compiled.json", ENVELOPE)
            self.write(f"{number}/{stray}", content)
            self.assertEqual(self.names(number), [f"{number}{name}" for name in expected])
        self.write("actor/store/CURRENT", b"")
        self.assertEqual(self.names("actor"), ["actor"])
        self.write("actor/backup/CURRENT", b"")
        self.assertEqual(self.names("actor"), ["actor/backup", "actor/store"])

    def test_a_stray_file_does_not_turn_a_run_into_loose_envelopes(self):
        self.need_feature("MATRIX")
        self.write("d/0001-intent-compiled.json", ENVELOPE)
        self.write("d/CURRENT", b"")
        self.assertIn("looks like both", self.refusal("d"))

    def test_notes_beside_a_store_leave_it_one_input(self):
        self.need_feature("MATRIX")
        self.write("actor/store/CURRENT", "")
        self.write("actor/notes.json", {"nodes": 3})
        self.assertEqual(self.names("actor"), ["actor"])
        self.write("actor/cut.json", GOOD[:20])
        self.write("actor/x.hats.json", {})
        self.assertEqual(self.names("actor"), ["actor/cut.json", "actor/store", "actor/x.hats.json"])

    def test_a_given_pipeline_reads_each_file(self):
        self.write("d/a.json", GOOD)
        self.write("d/b.json", GOOD)
        self.assertEqual(len(self.names("--pipeline", SOURCE / "conf/default.yaml", "d", exit=0)), 2)


class Lists(FleetCase):
    def test_a_list_as_people_save_it(self):
        names = ["./-dash", "a b.json", "d/é.json"]
        for name in names:
            self.write(name, GOOD)
        for saved in ("-dash\na b.json\nd\n", "\ufeff-dash\r\n\r\n./a b.json\r\n \r\nd/", "-dash\ra b.json\rd", "-dash\0a b.json\0d\0"):
            self.assertEqual(self.names("--files-from", self.write("list", saved), exit=0), names)
            self.assertEqual(self.names("--files-from", "-", "d", stdin=saved.encode(), exit=0), names)
        self.assertIn("UTF-16", self.refusal("--files-from", self.write("list", "d\n".encode("utf-16"))))
        self.assertIn("list:2: this is too long", self.refusal("--files-from", self.write("list", "d\r\n" + "x" * 5000)))
        self.assertIn("No such file", self.refusal("--files-from", "absent"))

    def test_a_listed_file_that_is_gone_is_an_error(self):
        self.write("a", GOOD)
        self.assertEqual(self.statuses("--files-from", self.write("list", "gone\na\n"), exit=2),
                         [("a", "VERIFIED"), ("gone", "ERROR")])


class Output(FleetCase):
    def test_it_is_what_would_be_printed_and_is_never_an_input(self):
        self.write("d/a.json", GOOD)
        for format in built_formats("text", "json", "jsonl", "junit", "html"):
            printed = self.run_many("d", format=format, exit=0).stdout
            for _ in range(2):
                self.assertEqual(self.run_many("d", "-o", "d/out.json", format=format, exit=0).stdout, "")
                self.assertEqual((self.dir / "d/out.json").read_text(), printed)
            (self.dir / "d/out.json").unlink()
        self.assertEqual(os.listdir(self.dir / "d"), ["a.json"])

    def test_an_error_replaces_an_earlier_pass(self):
        for format in built_formats("text", "json", "jsonl", "junit", "html"):
            self.run_many(VALID, "-o", "out", format=format, exit=0)
            self.run_many(VALID, "-o", "out", "--kye", format=format, exit=2)
            self.assertIn("did you mean --key", (self.dir / "out").read_text())
            self.run_many("absent", "-o", "out", format=format, exit=2)
            self.assertIn("No such file", (self.dir / "out").read_text())

    def test_a_run_that_breaks_off_leaves_no_report(self):
        os.mkfifo(self.dir / "pipe")
        self.run_many(VALID, "-o", "out", exit=0)
        with subprocess.Popen([HATS, "verify", "-o", "out", "pipe"], cwd=self.dir) as run, open(self.dir / "pipe", "w"):
            run.kill()
        self.assertEqual(os.listdir(self.dir), ["pipe"])
        self.run_many(VALID, "-o", "out", exit=0)
        self.run_many(VALID, "-o", "out", env={"TMPDIR": "absent"}, exit=2)
        self.assertEqual(os.listdir(self.dir), ["pipe"])

    def test_a_private_report_stays_private_and_a_link_stays_a_link(self):
        self.write("real", b"").chmod(0o600)
        (self.dir / "link").symlink_to("real")
        self.run_many(VALID, "-o", "link", exit=0)
        self.assertIn("VERIFIED", (self.dir / "real").read_text())
        self.assertEqual((self.dir / "real").stat().st_mode & 0o777, 0o600)

    def test_a_link_whose_file_has_no_name_is_not_replaced(self):
        with tempfile.TemporaryFile() as unnamed:
            for name, target in (("dangling", "absent"), ("descriptor", f"/proc/{os.getpid()}/fd/{unnamed.fileno()}")):
                (self.dir / name).symlink_to(target)
                self.assertIn("not a regular file", self.run_many(VALID, "-o", name, exit=2).stderr)
                self.assertEqual(os.readlink(self.dir / name), target)

    def test_the_suffix_stands_for_a_format(self):
        for name, format in (("a.json", "json"), ("a.jsonl", "jsonl"), ("a.xml", "junit"), ("a.HTML", "html"), ("a.txt", "text")):
            if not built_formats(format):
                continue
            self.hats("verify", "--at", AT, "--key", ACME_KEY, VALID, "-o", name, exit=0)
            self.assertEqual((self.dir / name).read_text(), self.run_many(VALID, format=format).stdout)

    @exhaustive
    def test_every_kind_of_report_is_replaced(self):
        many = [self.write(f"many/{i}.json", b"{") for i in range(150)]
        for inputs in ([VALID], ["absent"], many, ["--series", VALID], ["--shard", "0/0", VALID],
                       ["--shard", "1/2", VALID], ["--shard", "2/2", VALID]):
            for format in built_formats("text", "json", "jsonl", "junit", "html"):
                with self.subTest(inputs=inputs[:2], format=format):
                    self.run_many(*inputs, "-o", "out", format=format)
                    self.run_many(VALID, "-o", "out", exit=0)

    def test_nothing_but_a_report_is_overwritten(self):
        for content in (GOOD, ACME_KEY.read_bytes(), b"ERROR: a line of a log\n", b"ERROR  disk full\n", b"FAILED login\n",
                        b'{"input":"ls","exit_code":0}\n', b'{\n  "status": "open"\n}\n', b"\0binary",
                        b'<?xml version="1.0"?>\n<testsuites name="pytest"/>\n', b"<!DOCTYPE html>\n<p>Home</p>\n"):
            kept = self.write("kept", content)
            self.assertIn("will not be overwritten", self.run_many("-o", "kept", VALID, exit=2).stderr)
            self.assertEqual(kept.read_bytes(), content)
        self.run_many(VALID, "-o", "saved", exit=0)
        self.assertIn("inputs", self.hats("report", "-o", "saved", "./saved", exit=2).stderr)
        self.assertIn("cannot create", self.run_many(VALID, "-o", "absent/out", exit=2).stderr)


if __name__ == "__main__":
    main()
