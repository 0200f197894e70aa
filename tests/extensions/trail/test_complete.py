"""Periods, gaps, losses and erasures, at their bounds."""

import hatstest
from hatstest import codes
from trails import (
    HOUR,
    RESUMED,
    START,
    Trail,
    TrailCase,
    iso,
    line,
    loss,
    piece,
    signer,
    source,
)

MINUTE = 60 * 1000


class Periods(TrailCase):
    def with_gap(self, length, after=None):
        trail = Trail(self.dir / "trail").hours([source("/a")])
        trail.segment(START + HOUR + length, START + 2 * HOUR, after)
        return trail.hours(None)

    def test_the_period_must_be_covered_to_the_millisecond(self):
        trail = Trail(self.dir / "trail").hours(None, None)
        for since, until, exit in ((0, 2 * HOUR, 0), (-1, HOUR, 3), (HOUR, 2 * HOUR + 1, 3), (2 * HOUR, 3 * HOUR, 3), (-HOUR, 0, 3)):
            result = self.check(trail, "--since", iso(START + since), "--until", iso(START + until), exit=exit)
            self.assertEqual(set(codes(result)), {"PERIOD_NOT_COVERED"} if exit else set())
        self.check(trail, "--until", iso(START), exit=3)

    def test_bounds_as_people_write_them(self):
        trail = Trail(self.dir / "trail").hours(None, None)
        plain = self.check(trail, *self.period(1, 2))["run_digest"]
        for since in ("2026-05-15T11:00+02:00", "20260515T090000Z", "2026-05-15 09:00:00Z"):
            self.assertEqual(self.check(trail, "--since", since, "--until", iso(START + 2 * HOUR))["run_digest"], plain)
        self.assertEqual(self.check(trail, "--since", "2026-05-15", "--until", "now")["trail"]["until"], "2026-05-15T14:30:00.000Z")
        self.assertIn("no time zone", self.check(trail, "--since", "2026-05-15T09:00:00", exit=2)["error"])
        self.assertIn("is empty", self.check(trail, "--since", "2026-05-15", "--until", "2026-05-15", exit=2)["error"])
        self.assertIn("such as 90s", self.check(trail, "--max-gap", "5", exit=2)["error"])

    def test_the_run_digest_covers_the_question_and_not_the_segments_outside(self):
        trail = Trail(self.dir / "trail").hours([source("/a")], None)
        first = self.check(trail, *self.period(0, 1))["run_digest"]
        grown = self.check(trail.hours(None), *self.period(0, 1))
        self.assertEqual((grown["run_digest"], grown["trail"]["segments_outside"]), (first, 2))
        self.assertNotEqual(self.check(trail, *self.period(0, 1), "--source", "/a", exit=0)["run_digest"], first)

    def test_a_gap_is_allowed_up_to_five_minutes(self):
        self.assertEqual(codes(self.check(self.with_gap(5 * MINUTE), *self.period(0, 3), exit=0), "warnings"), ["TRAIL_GAP"])
        trail = self.with_gap(5 * MINUTE + 1)
        self.assertEqual(codes(self.check(trail, *self.period(0, 3), exit=3)), ["PERIOD_NOT_COVERED"])
        self.check(trail, *self.period(0, 1), exit=0)
        self.check(trail, exit=0)
        self.check(trail, "--max-gap", "5m", exit=3)

    def test_the_flag_overrides_the_trust_files_gap(self):
        trail = self.with_gap(2 * MINUTE)
        self.write("trust.yaml", trail.trust(max_gap="1m", until=iso(START + 3 * HOUR)))
        self.verify("--trust", "trust.yaml", trail.path, exit=3)
        self.verify("--trust", "trust.yaml", "--max-gap", "2m", trail.path, exit=0)

    def test_an_excuse_must_take_in_the_whole_gap_and_covers_its_losses(self):
        trail = self.with_gap(10 * MINUTE, [source("/a"), loss()])
        for until, failures in ((10 * MINUTE + 1, []), (10 * MINUTE, ["LINES_LOST"]), (10 * MINUTE - 1, ["PERIOD_NOT_COVERED", "LINES_LOST"])):
            excuse = {"since": iso(START + HOUR), "until": iso(START + HOUR + until), "reason": "power cut"}
            self.write("trust.yaml", trail.trust(until=iso(START + 3 * HOUR), excused=[excuse]))
            result = self.verify("--trust", "trust.yaml", trail.path)
            self.assertEqual(codes(result), failures)
            self.assertEqual([w["message"].endswith("power cut") for w in result["warnings"]], [True] * (2 - len(failures)))

    def test_a_listed_trail_must_reach_to_two_hours_ago(self):
        trail = Trail(self.dir / "trail").hours(None)
        self.write("trust.yaml", trail.trust())
        self.verify("--trust", "trust.yaml", trail.path, at=iso(START + 3 * HOUR), exit=0)
        self.verify("--trust", "trust.yaml", trail.path, at=iso(START + 3 * HOUR + 1), exit=3)

    def test_the_report_says_that_other_listed_trails_were_not_looked_for(self):
        trail = Trail(self.dir / "trail").hours(None)
        trust = trail.trust()
        trust["trails"].append({"name": "web2", "signer": "web1", "origin": "other"})
        result = self.verify("--trust", self.write("trust.yaml", trust), *self.period(0, 1), trail.path, exit=0)
        self.assertIn("Whether every trail that the trust file lists", " ".join(result["not_checked"]))

    def test_patterns_match_whole_names_and_only_the_star_is_special(self):
        trail = Trail(self.dir / "trail").hours([source("/var/[a]?.log"), line(b"x\n"), source(b"/b\xff\0c", 2)])
        for pattern, is_seen in (("*", True), ("/var/[a]?.log", True), ("*a*a*.log**", True), ("/b*c", True), ("/var/a?.log", False), ("*.lo", False)):
            self.assertEqual(codes(self.check(trail, "--source", pattern)), [] if is_seen else ["SOURCE_UNSEEN"], pattern)


class Erasures(TrailCase):
    def erased(self, trail, *more):
        trust = {**trail.trust(until=iso(START + HOUR)), "erasers": [{"name": "office", "key_id": signer(1).key_id.hex()}]}
        result = self.verify("--trust", self.write("trust.yaml", trust), *more, trail.path)
        return codes(result), codes(result, "warnings")

    def test_several_add_up_and_each_must_be_later_than_its_lines(self):
        trail = Trail(self.dir / "trail").hours([source("/a"), line(b"1\n", withheld=True), line(b"2\n", at=START + 9, withheld=True)])
        trail.erase("a", signer(1), START + 1, [(0, 1), (1, 2)])
        trail.erase("b", signer(1), START + 9, [(2, 3)])
        self.assertEqual(self.erased(trail), (["LINES_WITHHELD"], ["LINES_ERASED"]))
        self.assertEqual(self.erased(trail, "--until", iso(START + 9)), ([], ["LINES_ERASED"]))
        trail.erase("b", signer(1), START + 10, [(2, 3)])
        self.assertEqual(self.erased(trail), ([], ["LINES_ERASED", "LINES_ERASED"]))

    def test_one_that_is_spoilt_or_malformed_permits_nothing(self):
        trail = Trail(self.dir / "trail").hours([source("/a"), line(b"1\n", withheld=True)])
        for ranges in ([(1, 2), (1, 3)], [(1, 2), (3, 3)], [(5, 6), (1, 2)], []):
            trail.erase("a", signer(1), START + HOUR, ranges)
            self.assertEqual(self.erased(trail), (["LINES_WITHHELD"], ["ERASURE_IGNORED"]), ranges)
        path = trail.erase("a", signer(1), START + HOUR, [(1, 2)])
        sound = path.read_bytes()
        spoilt = [sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :] for at in (24, 37, 4000, len(sound) - 17200, len(sound) - 1)]
        for contents in (*spoilt, sound + b"\n", sound[:-1], b""):
            path.write_bytes(contents)
            self.assertEqual(self.erased(trail), (["LINES_WITHHELD"], ["ERASURE_IGNORED"]))

    def test_a_missing_start_must_be_covered_with_its_seal_entry(self):
        trail = Trail(self.dir / "trail").hours(None, None)
        trail.file(0).unlink()
        trail.erase("b", signer(1), START + HOUR, [(0, 1)])
        self.assertEqual(self.erased(trail), (["PERIOD_NOT_COVERED"], []))
        trail.erase("a", signer(1), START + HOUR - 1, [(1, 2)])
        self.assertEqual(self.erased(trail), (["PERIOD_NOT_COVERED"], []))
        trail.erase("a", signer(1), START + HOUR, [(1, 2)])
        self.assertEqual(self.erased(trail), ([], ["LINES_ERASED", "LINES_ERASED"]))
        self.assertEqual(self.erased(trail, "--since", iso(START))[0], ["PERIOD_NOT_COVERED"])

    def test_a_fragment_is_what_follows_a_withheld_or_unchecked_piece(self):
        trail = Trail(self.dir / "trail").hours([source("/a"), piece(b"a")], [source("/a", kind=RESUMED), line(b"b\n")])
        self.assertEqual(codes(self.check(trail), "warnings"), [])
        self.assertEqual(codes(self.check(trail, *self.period(1, 2)), "warnings"), ["LINE_FRAGMENT"])
        trail.hours([source("/a"), piece(b"c", withheld=True), line(b"d\n", at=START + 2 * HOUR + 1)])
        result = self.check(trail, "--since", iso(START + 2 * HOUR + 1), exit=0)
        self.assertEqual(codes(result, "warnings"), ["LINE_FRAGMENT"])


if __name__ == "__main__":
    hatstest.main()
