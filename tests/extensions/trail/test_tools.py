"""Reports, shards, replay and the journal, on trails."""

import json
from xml.etree import ElementTree

import hatstest
from hatstest import AT, codes
from trails import HOUR, START, Trail, TrailCase, event, iso, line, signer, source

HOSTILE = "/<script>\x1b[2J"


class Tools(TrailCase):
    def trusting(self):
        return "--at", AT, "--signer", signer().key_id.hex()

    def eventful(self):
        trail = Trail(self.dir / "trail").hours([event(), source("/a.log"), line(b"1\n"), line(b"2\n"), source(HOSTILE, 2), line(b"3\n", 2)])
        rotations = [event(b'{"event":"rotated"}', 1)] * 500
        trail.segment(START + HOUR + 60000, START + 2 * HOUR, [source("/a.log"), *rotations, event(b'{"to":[1],"event":"rewritten"}', 1), event(b"?")])
        return trail

    def test_the_text_report_names_the_machine_period_sources_gaps_and_events(self):
        text = self.hats("verify", *self.trusting(), *self.period(0, 2), self.eventful().path, exit=0).stdout
        rows = [" ".join(row.split()) for row in text.splitlines()]
        later = iso(START + HOUR + 60000)
        for row in (
            "Machine web1",
            f"Asked about from {iso(START)} until {iso(START + 2 * HOUR)}",
            "2 lines /a.log",
            f"down {iso(START + HOUR)} to {later}",
            f"500 times rotated, first at {later} in /a.log",
            f"1 time rewritten at {later} in /a.log",
            f"1 time other at {later}",
        ):
            self.assertIn(row, rows)
        self.assertNotIn("\x1b", text)
        self.assertNotIn("watching", text)

    def test_the_other_reports_keep_a_sources_name_as_text(self):
        path = self.eventful().path
        page = self.hats("verify", "--format", "html", *self.trusting(), path, exit=0).stdout
        self.assertIn("/&lt;script&gt;", page)
        self.assertNotIn("<script", page)
        if self.has_feature("JUNIT"):
            ElementTree.fromstring(self.hats("verify", "--format", "junit", *self.trusting(), path, exit=0).stdout)

    def test_shards_of_a_directory_of_trails_merge(self):
        for number in range(4):
            Trail(self.dir / "fleet" / f"web{number}", f"web{number}").hours(*[None] * (1 + (number != 2)))
        for shard in (1, 2):
            self.hats("verify", "--format", "jsonl", *self.trusting(), *self.period(0, 2), "--shard", f"{shard}/2", "-o", f"{shard}.jsonl", "fleet")
        merged = json.loads(self.hats("report", "--format", "json", "1.jsonl", "2.jsonl", exit=3).stdout)
        self.assertEqual({r["input"]: r["exit_code"] for r in merged["bundles"]}, {f"fleet/web{n}": 3 * (n == 2) for n in range(4)})

    def test_replay_gives_the_frame_of_verify_under_every_variation(self):
        trail = self.eventful()
        printed = self.hats("replay", "--at", AT, "--vary", "--iterations", "14", trail.path, exit=0).stdout
        self.assertIn("Result: DETERMINISTIC", printed)
        self.assertIn(self.check(trail)["frame_hash"], printed)

    def test_one_segment_gets_advice(self):
        self.assertIn("name its directory", self.hats("verify", self.eventful().file(0), exit=2).stderr)


class Journal(TrailCase):
    def setUp(self):
        super().setUp()
        self.need_feature("JOURNAL")
        self.hats("journal", "init", "audit", "--actor", "Audit", exit=0)

    def record(self, trail, *more, **options):
        return self.check(trail, "--journal", "audit", *more, **options)

    def test_a_run_on_a_period_replays_after_the_trail_has_grown(self):
        trail = Trail(self.dir / "trail").hours([source("/a"), line(b"one\n")], None)
        trust = self.write("trust.yaml", trail.trust())
        entry = self.verify("--journal", "audit", "--trust", trust, "--source", "/a", *self.period(0, 1), trail.path, exit=0)["journal"]["seq"]
        trust.unlink()
        self.hats("journal", "replay", "audit", entry, trail.hours(None).path, exit=0)
        trail.file(0).write_bytes(trail.file(0).read_bytes().replace(b"one\n", b"two\n"))
        self.hats("journal", "replay", "audit", entry, trail.path, exit=1)

    def test_a_trail_is_held_to_what_was_verified_of_it(self):
        trail = Trail(self.dir / "trail").hours([source("/a"), line(b"one\n")], None)
        self.record(trail, exit=0)
        self.record(trail.hours(None), exit=0)
        self.record(trail, *self.period(0, 1), exit=0)
        self.record(trail, *self.period(2, 3), exit=0)
        rewritten = Trail(self.dir / "rewritten").hours([source("/a"), line(b"two\n")], None, None, None)
        self.check(rewritten, exit=0)
        for period in ((), self.period(2, 3), self.period(3, 4)):
            self.assertEqual(codes(self.record(rewritten, *period, exit=1)), ["HISTORY_REWRITTEN"])
        trail.file(2).unlink()
        self.assertEqual(codes(self.record(trail, exit=3)), ["CHECKPOINT_UNREACHED"])


if __name__ == "__main__":
    hatstest.main()
