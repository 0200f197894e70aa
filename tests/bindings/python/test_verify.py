"""hats.verify, hats.audit and hats.lines, against the command."""

import gzip
import json
import os
import pickle
import shutil
import threading
import tracemalloc
from datetime import date, datetime, timedelta, timezone

import hats
from hatstest import ACME_KEY, AT, CONFORMANCE, SOURCE, VALID, main
from installed import EXAMPLES, PythonCase, TrailCase

TRAILS = SOURCE / "tests" / "data" / "trail"
PLAIN = TRAILS / "trust" / "plain.yaml"
TRUSTING = {"trust": PLAIN, "at": AT}
GOOD = TRAILS / "trails" / "valid"
FLEET = EXAMPLES / "audit" / "trails"
WEEK = {"trust": EXAMPLES / "audit" / "trust.yaml", "since": "2026-05-11", "until": "2026-05-18", "at": "2026-05-19T09:00:00Z"}


def flags_of(keywords):
    return [word for name, value in keywords.items() for word in (f"--{name}", value)]


def keywords_of(flags):
    keywords, words = {}, iter(flags)
    for flag in words:
        if flag == "--allow-unsealed":
            keywords["options"] = {"allow-unsealed": True}
        elif flag == "--at":
            keywords["at"] = next(words)
        else:
            keywords.setdefault(flag[2:].replace("-", "_"), []).append(next(words))
    return keywords


class Verify(PythonCase):
    def test_every_case_gives_the_commands_json(self):
        for listing in (CONFORMANCE / "cases.json", CONFORMANCE / "log-cases.json", TRAILS / "cases.json"):
            os.chdir(listing.parent)
            for case in json.loads(listing.read_text())["cases"]:
                with self.subTest(f"{listing.name}: {case['id']}"):
                    *flags, path = case["args"]
                    printed = self.hats("verify", "--format", "json", *case["args"], cwd=listing.parent, exit=case["exit"])
                    if case["exit"] == 2:
                        with self.assertRaises(hats.InputError) as caught:
                            hats.verify(path, **keywords_of(flags))
                        result = caught.exception.result
                    else:
                        result = hats.verify(path, **keywords_of(flags))
                    self.assertEqual(result.json, json.loads(printed.stdout))
                    self.assertEqual((result.status, result.exit_code), (case["status"], case["exit"]))
                    self.assertEqual(bool(result), case["exit"] == 0)
                    self.assertLessEqual(set(case["codes"]), {one.code for one in result.failures + result.warnings})

    def test_paths_and_times_in_every_form(self):
        expected = self.verify("--trust", PLAIN, "--since", "2026-05-15T10:00:00Z", "--until", "2026-05-16", "--max-gap", "90s", GOOD)
        india = timezone(timedelta(hours=5, minutes=30))
        for form, at in ((str, "20260515T143000Z"), (os.fsencode, datetime(2026, 5, 15, 20, 0, 0, 999, india))):
            result = hats.verify(form(GOOD), trust=form(PLAIN), since=datetime(2026, 5, 15, 15, 30, tzinfo=india),
                                 until=date(2026, 5, 16), max_gap=timedelta(seconds=90), at=at, jobs=1)
            self.assertEqual(result.json["trail"], expected["trail"])
            self.assertEqual(result.json["frame_hash"], expected["frame_hash"])
            self.assertEqual(result.status, expected["status"])

    def test_one_key_or_several(self):
        other = EXAMPLES / "web1.pub.json"
        self.assertFalse(hats.verify(VALID, key=other))
        self.assertTrue(hats.verify(VALID, key=(path for path in (other, ACME_KEY))))

    def test_a_name_that_is_not_utf8(self):
        shutil.copy(VALID, b"\xff.json")
        self.assertTrue(hats.verify(b"\xff.json", key=ACME_KEY))
        self.assertTrue(hats.verify("\udcff.json", key=ACME_KEY))

    def test_a_pipeline_and_a_limit_on_unpacking(self):
        self.write("valid.json.gz", gzip.compress(VALID.read_bytes()))
        self.assertTrue(hats.verify("valid.json.gz", key=ACME_KEY, pipeline="default"))
        self.assertRaisesRegex(hats.InputError, "unpack", hats.verify, "valid.json.gz", key=ACME_KEY, max_unpacked=100)
        self.assertRaisesRegex(hats.InputError, "absent.yaml", hats.verify, VALID, pipeline="absent.yaml")

    def test_no_mistake_is_ignored(self):
        for kind, words, keywords in (
            (TypeError, "rule", {"rule": "rules.yaml"}),
            (hats.InputError, 'did you mean "rules"', {"options": {"rule": "rules.yaml"}}),
            (hats.InputError, "no stage takes --since", {"since": "2026-05-15"}),
            (hats.InputError, "allow-unsealed", {"options": {"allow_unsealed": "no"}}),
            (hats.InputError, 'at "tomorrow"', {"at": "tomorrow"}),
            (TypeError, "rules cannot be of type bool", {"rules": False}),
            (ValueError, "no time zone", {"at": datetime.fromisoformat("2026-05-15T14:30:00")}),
            (ValueError, "checkpoint is empty", {"checkpoint": self.dir.glob("*.txt")}),
            (ValueError, "null byte", {"rules": "rules.yaml\0more"}),
            (ValueError, "jobs", {"jobs": 1 << 32}),
            (TypeError, "at cannot be of type int", {"at": 1778855400}),
        ):
            with self.subTest(words):
                self.assertRaisesRegex(kind, words, hats.verify, VALID, key=ACME_KEY, **keywords)

    def test_an_error_is_safe_to_print_and_crosses_processes(self):
        with self.assertRaises(hats.InputError) as caught:
            hats.verify("absent\x1b[2J")
        copy = pickle.loads(pickle.dumps(caught.exception))
        self.assertIn("absent\\x1b[2J", str(copy))
        self.assertEqual((copy.exit_code, copy.result.status, bool(copy.result)), (2, "ERROR", False))

    def test_several_trails_are_refused_and_can_be_listed(self):
        self.hats("export", "-o", "week.zip", "--since", WEEK["since"], "--until", WEEK["until"], FLEET, exit=0)
        self.assertRaisesRegex(hats.InputError, "3 trails", hats.verify, "week.zip", **WEEK)
        self.assertRaisesRegex(hats.InputError, "hats.audit", hats.verify, FLEET, **WEEK)
        passed = {path: bool(hats.verify(path, **WEEK)) for path in hats.trails("week.zip")}
        self.assertEqual(passed["week.zip/web2"], False)
        self.assertEqual(sorted(passed), ["week.zip/db1", "week.zip/web1", "week.zip/web2"])

    def test_another_thread_runs_during_a_call(self):
        """The call cannot end until a Python thread feeds the pipe, which that can do only with the GIL."""
        self.python(f"""
            import hats, os, threading
            def feed(path):
                with open("pipe", "wb") as pipe, open(path, "rb") as file:
                    pipe.write(file.read())
            os.mkfifo("pipe")
            for path, call in (
                ({str(VALID)!r}, lambda: hats.verify("pipe", key={str(ACME_KEY)!r})),
                ({str(PLAIN)!r}, lambda: list(hats.lines({str(GOOD)!r}, trust="pipe", at={AT!r}))),
            ):
                feeder = threading.Thread(target=feed, args=[path])
                feeder.start()
                assert call()
                feeder.join()
        """)

    def test_a_child_can_verify_though_its_parent_was_verifying_at_the_fork(self):
        self.python(f"""
            import hats, os, signal, threading
            def verify():
                return hats.verify({str(VALID)!r}, key={str(ACME_KEY)!r}, jobs=1)
            def keep_verifying():
                while not stop.is_set():
                    verify()
            stop = threading.Event()
            threading.Thread(target=keep_verifying).start()
            try:
                for _ in range(100):
                    if (child := os.fork()) == 0:
                        signal.alarm(60)
                        os._exit(verify().exit_code)
                    assert os.waitpid(child, 0)[1] == 0
            finally:
                stop.set()
        """)

    def test_threads_agree(self):
        digests = []
        threads = [threading.Thread(target=lambda: digests.append(hats.verify(GOOD, trust=PLAIN, at=AT).run_digest)) for _ in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.assertEqual(digests, [self.verify("--trust", PLAIN, GOOD)["run_digest"]] * 4)


class Audit(PythonCase):
    def test_each_report_is_the_commands(self):
        audit = pickle.loads(pickle.dumps(hats.audit(FLEET, **WEEK)))
        for name in ("text", "json", "junit", "html"):
            self.assertEqual(audit.report(name), self.hats("audit", "--format", name, *flags_of(WEEK), FLEET, exit=1).stdout)
        self.assertEqual(audit.json, json.loads(audit.report("json")))
        self.assertEqual((bool(audit), audit.exit_code, audit.machines["web2"]), (False, 1, "FAILED"))
        self.assertIn("SEGMENT_ALTERED on web2", "".join(map(str, audit.failures)))
        self.assertRaises(ValueError, audit.report, "pdf")

    def test_a_pass_and_a_missing_machine(self):
        day = {**WEEK, "until": date(2026, 5, 12)}
        self.assertTrue(hats.audit(sorted(FLEET.iterdir()), **day))
        self.assertFalse(hats.audit([FLEET / "web1", FLEET / "db1"], **day))

    def test_errors(self):
        self.assertRaisesRegex(hats.InputError, "absent.yaml", hats.audit, FLEET, **{**WEEK, "trust": "absent.yaml"})
        self.assertRaisesRegex(hats.InputError, "absent", hats.audit, FLEET, checkpoints="absent", **WEEK)
        self.assertRaisesRegex(ValueError, "paths is empty", hats.audit, [], **WEEK)

    def test_an_unreadable_trail_raises_and_keeps_the_other_machines(self):
        junk = self.write("junk/0000000000.hats.zst", "junk").parent
        day = {**WEEK, "until": "2026-05-12"}
        with self.assertRaisesRegex(hats.InputError, "junk") as caught:
            hats.audit([FLEET, junk], **day)
        self.assertEqual(caught.exception.result.machines["web1"], "VERIFIED")
        self.assertEqual(caught.exception.result.report(), self.hats("audit", *flags_of(day), FLEET, junk, exit=2).stdout)


class Lines(PythonCase):
    def test_the_lines_are_those_that_were_recorded(self):
        lines = list(hats.lines(GOOD, **TRUSTING))
        sources = {line.source for line in lines}
        recorded = [b"".join(line.data + b"\n" * (not line.is_unfinished) for line in lines if line.source == name) for name in sources]
        self.assertCountEqual(recorded, [path.read_bytes() for path in (TRAILS / "sources").iterdir()])
        self.assertEqual({(line.machine, line.time.date(), line.time.utcoffset()) for line in lines}, {("web1", date(2026, 5, 15), timedelta())})

    def test_a_period_and_a_source(self):
        every = list(hats.lines(GOOD, **TRUSTING))
        since, until, source = every[0].time + timedelta(minutes=10), every[0].time + timedelta(minutes=40), every[0].source
        expected = [line for line in every if since <= line.time < until and line.source == source]
        self.assertTrue(expected)
        self.assertEqual(list(hats.lines(GOOD, **TRUSTING, since=since, until=until, source=source)), expected)

    def test_a_bundles_log(self):
        log = CONFORMANCE / "logs" / "service.log"
        lines = list(hats.lines(CONFORMANCE / "bundles" / "spans.json", key=ACME_KEY, payloads=log))
        self.assertEqual([line.data for line in lines], log.read_bytes().splitlines())
        self.assertEqual((lines[0].entry, lines[0].time, lines[0].machine), (1, None, None))

    def test_a_loop_gets_no_line_of_a_trail_that_does_not_pass(self):
        for path, keywords, exit_code in (
            (TRAILS / "trails" / "line-changed", {"trust": PLAIN}, 1),
            (TRAILS / "trails" / "withheld", {"trust": PLAIN}, 3),
            (GOOD, {"key": ACME_KEY}, 1),
            (GOOD, {}, 3),
        ):
            with self.subTest(path.name), self.assertRaises(hats.NotVerifiedError) as caught:
                next(hats.lines(path, at=AT, **keywords))
            self.assertEqual((caught.exception.exit_code, caught.exception.result.exit_code), (exit_code, exit_code))

    def test_a_later_trail_that_fails_ends_the_loop_with_an_exception(self):
        machines = set()
        with self.assertRaisesRegex(hats.NotVerifiedError, "web2 is FAILED"):
            for line in hats.lines(FLEET, **{**WEEK, "since": "2026-05-14", "until": "2026-05-15"}):
                machines.add(line.machine)
        self.assertEqual(machines, {"db1", "web1"})

    def test_opting_in_gives_only_sound_segments(self):
        lines = hats.lines(TRAILS / "trails" / "line-changed", **TRUSTING, must_pass=False)
        self.assertLess({line.data for line in lines if not line.is_fragment}, {line.data for line in hats.lines(GOOD, **TRUSTING)})
        self.assertEqual([result.status for result in lines.results.values()], ["FAILED"])
        self.assertRaises(hats.NotVerifiedError, next, hats.lines(GOOD, must_pass=None))

    def test_a_file_that_changes_after_it_was_verified(self):
        shutil.copytree(GOOD, "trail")
        lines = hats.lines("trail", **TRUSTING)
        next(lines)
        last = max(self.dir.glob("trail/*.zst"))
        last.write_bytes(last.read_bytes()[:-1] + b"!")
        self.assertRaises(hats.InputError, list, lines)

    def test_an_unfinished_loop_leaves_no_file_open(self):
        before = os.listdir("/proc/self/fd")
        next(hats.lines(GOOD, **TRUSTING))
        kept = hats.lines(GOOD, **TRUSTING)
        next(kept)
        kept.close()
        self.assertEqual(os.listdir("/proc/self/fd"), before)


class ManyLines(TrailCase):
    def test_they_are_not_held_in_memory(self):
        with self.open() as trail:
            for _ in range(2000):
                trail.record("x" * 10000)
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        self.assertEqual(sum(len(line.data) for line in hats.lines("trail", key="app.pub.json")), 20_000_000)
        self.assertLess(tracemalloc.get_traced_memory()[1], 1_000_000)


if __name__ == "__main__":
    main()
