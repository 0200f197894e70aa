"""What `hats export` puts in its file, what it warns of, and what it refuses."""

import itertools
import json
import shutil
import uuid
import zipfile

from exporting import ExportCase, four_hours, members
from hatstest import AT, codes, exhaustive, main
from trails import CASES, HOUR, START, Trail, iso, line, signer, source


def copy_of(name, place):
    return shutil.copytree(CASES / "trails" / name, place)


class Contents(ExportCase):
    def test_it_has_the_period_and_no_other_file(self):
        trail = four_hours(self.dir / "trail")
        for name in [".recorder/key", "notes.txt", "0000000001.hats.zst.bak", "junk.erasure"]:
            (trail.path / name).parent.mkdir(exist_ok=True)
            (trail.path / name).write_text("private")
        done = self.export(*self.period(1, 3), "--source", "/a*", trail.path)
        self.assertRegex(done.stdout, r"Segments +2\n +Lines shown +2\n +Lines withheld +2\n")
        self.assertEqual(done.stderr, "")
        self.assertEqual(self.names(), ["hats-export.json", "web1/0000000001.hats.zst", "web1/0000000002.hats.zst"])
        self.assertEqual(
            json.loads(members(self.dir / "out.zip")["hats-export.json"]),
            {"format": "hats-export-1", "since": iso(START + HOUR), "until": iso(START + 3 * HOUR), "sources": ["/a*"]},
        )
        self.assertEqual((self.dir / "out.zip").stat().st_mode & 0o007, 0)

    def test_a_linked_trail_is_taken_once(self):
        four_hours(self.dir / "all" / "x")
        four_hours(self.dir / "disk", name="web2")
        (self.dir / "all" / "y").symlink_to("../disk")
        (self.dir / "all" / "again").symlink_to("x")
        self.export(*self.period(1, 2), "all")
        self.assertEqual(self.names(), ["hats-export.json", "web1/0000000001.hats.zst", "web2/0000000001.hats.zst"])

    def test_the_same_trails_give_the_same_bytes(self):
        four_hours(self.dir / "all" / "x", name="web2")
        four_hours(self.dir / "all" / "y")
        scope = [*self.period(1, 3), "--source", "/a*"]
        self.export(*scope, "all/x", "all/y")
        for operands in [["all/y/", "all/x", "all/x"], ["all"], ["out.zip"]]:
            self.export(*scope, *operands, output="again.zip")
            self.assertEqual((self.dir / "again.zip").read_bytes(), (self.dir / "out.zip").read_bytes())

    def test_each_trail_gets_a_folder_that_any_system_can_unzip(self):
        for n, name in enumerate(["web1", "web1", "WEB1", "..", ".a", "aux", "COM1.x", "hats-export.json"]):
            Trail(self.dir / "all" / str(n), name=name, trail_id=uuid.UUID(int=n + 1)).hours(None)
        self.assertEqual(self.export(*self.period(0, 1), "all").stderr, "")
        folders = [name.split("/")[0] for name in self.names()[1:]]
        self.assertEqual(folders, ["__", "_a", "_COM1.x", "WEB1", "_aux", "hats-export.json+2", "web1+2", "web1+3"])
        self.assertIn("8 verified", self.trusting("verify", *self.period(0, 1), "out.zip", exit=0).stdout)

    def test_a_trail_that_was_replaced_comes_before_its_successor(self):
        for hour, number in enumerate([2, 3, 1]):
            trail = Trail(self.dir / "all" / str(number), name="db1", trail_id=uuid.UUID(int=number))
            trail.segment(START + hour * HOUR, START + (hour + 1) * HOUR, [source("/a"), line(b"%d\n" % hour)])
        self.export(*self.period(0, 3), "all")
        self.assertEqual(self.trusting("show", "out.zip", exit=0).stdout.split(), ["0", "1", "2"])

    def test_a_bound_in_a_gap_takes_the_segment_beyond_it(self):
        trail = Trail(self.dir / "trail")
        for hour in range(4):
            trail.segment(START + hour * HOUR + 1000, START + (hour + 1) * HOUR - 1000)
        self.assertEqual(self.export(*self.period(1, 2), trail.path).stderr, "")
        self.assertEqual(self.segments(), [0, 1, 2])

    def test_it_reaches_the_next_anchor_of_each_sort(self):
        trust = CASES / "trust" / "both.yaml"
        trail = copy_of("anchored", self.dir / "trail")
        for name in ["0000000000.checkpoint", "0000000000.tsr", "0000000001.tsr"]:
            (trail / name).unlink()
        self.export(*self.period(0, 1), trail)
        self.assertEqual(self.segments(), [0, 1, 2])
        original, exported = (self.verify("--trust", trust, *self.period(0, 1), path) for path in [trail, "out.zip"])
        self.assertEqual(exported["failures"], original["failures"])
        self.assertNotIn("ANCHOR_MISSING", codes(exported))

    def test_it_goes_past_a_checkpoint_that_lacks_a_witness(self):
        trail = copy_of("quorum", self.dir / "trail")
        first = trail / "0000000000.checkpoint"
        first.write_bytes(b"".join(first.read_bytes().splitlines(keepends=True)[:5]))
        self.export(*self.period(0, 1), trail)
        self.assertEqual(self.segments(), [0, 1])
        self.assertNotIn("ANCHOR_MISSING", codes(self.verify("--trust", CASES / "trust" / "quorum.yaml", *self.period(0, 1), "out.zip")))

    def test_it_reaches_the_auditors_checkpoint(self):
        trail, other = four_hours(self.dir / "trail"), four_hours(self.dir / "other", name="db")
        self.write("latest", trail.checkpoint(trail.sizes[2]))
        self.assertEqual(self.export(*self.period(0, 1), "--checkpoint", "latest", trail.path, other.path).stderr, "")
        self.assertEqual(self.segments(), [0, 0, 1, 2])
        self.result(*self.period(0, 1), "--checkpoint", "latest", "out.zip/web1", exit=0)
        self.assertIn("for none of these", self.export(*self.period(0, 1), "--checkpoint", "latest", other.path, exit=2).stderr)

    def test_an_erasure_goes_only_where_it_explains_something(self):
        hour = [source("/a"), line(b"gone\n", withheld=True), line(b"kept\n")]
        trail = Trail(self.dir / "trail").hours(hour, hour, hour)
        trail.erase("first", signer(1), START + 4 * HOUR, [(1, 2)], "about somebody else")
        trail.erase("a\\b: é", signer(1), START + 4 * HOUR, [(5, 6)], "request 7")
        self.assertEqual(self.export(*self.period(1, 2), trail.path).stderr, "")
        self.assertEqual(self.names()[2:], ["web1/a_b____.erasure"])
        self.write("trust.yaml", {**trail.trust(), "erasers": [{"name": "office", "key_id": signer(1).key_id.hex()}]})
        self.assertIn("request 7", str(self.verify("--trust", "trust.yaml", *self.period(1, 2), "out.zip", exit=0)["warnings"]))

    def test_an_erased_start_keeps_its_erasure(self):
        self.export(*self.period(0, 5), CASES / "trails" / "pruned")
        self.assertIn("web1/request-17.erasure", self.names())
        self.verify("--trust", CASES / "trust" / "plain.yaml", "out.zip", exit=0)

    @exhaustive
    def test_each_conformance_case_keeps_its_verdict(self):
        compared = 0
        for case in json.loads((CASES / "cases.json").read_text())["cases"]:
            *flags, trail = case["args"]
            scope = {"--since": iso(START), "--until": iso(START + 5 * HOUR)}
            flags += [word for name, value in scope.items() if name not in flags for word in (name, value)]
            original = json.loads(self.hats("verify", "--format", "json", *flags, trail, cwd=CASES).stdout)
            if original["status"] == "ERROR" or "FILE_UNEXPECTED" in codes(original):
                continue
            given = [word for name, value in itertools.pairwise(flags) if name in (*scope, "--source", "--checkpoint") for word in (name, value)]
            self.hats("export", "--at", AT, *given, "-o", self.dir / "out.zip", trail, cwd=CASES, exit=0)
            exported = json.loads(self.hats("verify", "--format", "json", *flags, self.dir / "out.zip", cwd=CASES).stdout)
            with self.subTest(case["id"]):
                self.assertEqual(*((r["status"], r["frame_hash"], set(codes(r))) for r in (original, exported)))
            compared += 1
        self.assertGreater(compared, 60)


class Warnings(ExportCase):
    def test_a_period_that_is_not_covered(self):
        self.assertRegex(self.export(*self.period(2, 6), four_hours(self.dir / "t").path).stderr, "warning: .* will not pass.*PERIOD_NOT_COVERED")

    def test_a_change_of_key_is_no_fault_unless_the_trust_file_makes_it_one(self):
        trail = Trail(self.dir / "trail").hours(None)
        trail.signer = signer(1)
        trail.hours(None)
        self.assertEqual(self.export(*self.period(0, 2), trail.path).stderr, "")
        self.write("trust.yaml", {"signers": [{"name": "a", "key_id": signer().key_id.hex()}, {"name": "b", "key_id": signer(1).key_id.hex()}]})
        self.assertIn("SIGNER_MIXED", self.export(*self.period(0, 2), "--trust", "trust.yaml", trail.path).stderr)

    def test_an_eraser_is_called_by_its_key(self):
        trail = Trail(self.dir / "trail").hours(None, None)
        trail.erase("old", signer(1), START + 3 * HOUR, [(0, trail.sizes[0])])
        trail.file(0).unlink()
        said = self.export(*self.period(0, 2), trail.path).stderr
        self.assertIn(f"; the holder of key {signer(1).key_id.hex()[:16]} erased what came before", said)

    def test_a_pattern_that_matches_nothing(self):
        self.assertIn("SOURCE_UNSEEN", self.export(*self.period(0, 1), "--source", "a.log", four_hours(self.dir / "t").path).stderr)

    def test_what_only_the_trust_file_shows(self):
        trust = ["--trust", CASES / "trust" / "witness.yaml"]
        self.assertIn("ANCHOR_MISSING", self.export(*self.period(0, 1), *trust, CASES / "trails" / "valid").stderr)
        self.assertEqual(self.export(*self.period(0, 1), *trust, CASES / "trails" / "anchored").stderr, "")

    def test_anchors_that_have_not_come_yet(self):
        trail = copy_of("anchored", self.dir / "trail")
        for suffix in ["checkpoint", "tsr"]:
            (trail / f"0000000004.{suffix}").unlink()
        self.assertRegex(self.export(*self.period(3, 5), trail).stderr, "no witness's checkpoint yet.*\n.*no time stamp yet")
        self.assertEqual(self.export(*self.period(3, 4), trail).stderr, "")

    def test_a_damaged_segment_still_fails_and_shows_no_line(self):
        trail = four_hours(self.dir / "trail")
        sound = trail.file(1).read_bytes()
        head = sound[: 8 + int.from_bytes(sound[4:8], "little")]
        for code, damaged in [
            ("SEGMENT_ALTERED", sound.replace(b"a1\nb1\n", b"a1\nB1\n")),
            ("SEGMENT_ALTERED", sound + b"more"),
            ("SEGMENT_ALTERED", sound[:-1]),
            ("SCHEMA_INVALID", sound.replace(b"HATSTRL1", b"HATSTRX1")),
            ("SCHEMA_INVALID", sound[:2000]),
        ]:
            trail.file(1).write_bytes(damaged)
            self.assertIn(code, self.export(*self.period(1, 2), trail.path).stderr)
            self.assertIn(code, codes(self.result(*self.period(1, 2), "out.zip", exit=1)))
            self.assertIn(members(self.dir / "out.zip")["web1/0000000001.hats.zst"], [b"", head])


class Refusals(ExportCase):
    def test_bad_usage_writes_nothing(self):
        trail = four_hours(self.dir / "trail")
        (self.dir / "empty").mkdir()
        (self.dir / "new" / ".recorder").mkdir(parents=True)
        self.write("unreadable/0000000000.hats.zst", "x")
        for message, arguments in [
            ("--until", ["--since", "2026-05-15", "trail"]),
            ("is empty", [*self.period(1, 1), "trail"]),
            ("no trail here", [*self.period(0, 1), "trail", "empty"]),
            ("no segment here", [*self.period(0, 1), "new"]),
            ("no segment has a head", [*self.period(0, 1), "unreadable"]),
            ("absent: cannot open", [*self.period(0, 1), "absent"]),
            ("neither a directory nor a ZIP", [*self.period(0, 1), trail.file(0)]),
            ("later format", [*self.period(0, 1), CASES / "trails" / "later-version"]),
        ]:
            self.assertIn(message, self.export(*arguments, exit=2).stderr)
        self.assertIn("standard output", self.export(*self.period(0, 1), "trail", output="-", exit=2).stderr)
        self.assertEqual(sorted(path.name for path in self.dir.iterdir()), ["empty", "new", "trail", "unreadable"])

    def test_a_link_out_of_the_trail_is_not_followed(self):
        trail = four_hours(self.dir / "trail")
        trail.file(0, ".tsr").symlink_to(self.write("secret", "private"))
        self.assertIn("0000000000.tsr: cannot open", self.export(*self.period(0, 1), "trail", exit=2).stderr)
        self.assertFalse((self.dir / "out.zip").exists())

    def test_it_replaces_only_an_earlier_export(self):
        four_hours(self.dir / "trail")
        with zipfile.ZipFile(self.dir / "photos.zip", "w") as archive:
            archive.writestr("cat.jpg", "x" * 100)
        self.assertIn("not be overwritten", self.export(*self.period(0, 1), "trail", output="photos.zip", exit=2).stderr)
        self.export(*self.period(0, 1), "trail")
        self.export(*self.period(0, 2), "trail")
        self.assertIn("not be overwritten", self.export(*self.period(0, 1), "out.zip", exit=2).stderr)
        self.assertEqual(self.segments(), [0, 1])


if __name__ == "__main__":
    main()
