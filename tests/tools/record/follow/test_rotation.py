"""Rotation by hand, one way at a time, with the recorder stopped and with it running."""

import gzip
import os
import signal
import time

from hatstest import codes, exhaustive, main
from recording import RecordingCase, numbered

A, B, C, D = (numbered(100 * n, 100 * n + 100) for n in range(4))
BANNER = numbered(0, 1000, "the same banner")
LONG_AGO = (1e9, 1e9)


class Stopped(RecordingCase):
    def test_generations_are_found_oldest_first_however_they_were_packed(self):
        self.append("app.log", A)
        self.once("app.log")
        self.append("app.log", B)
        self.move("app.log", "app.log.10")
        self.pack("app.log.10", ".zst")
        self.append("app.log.9", C)
        self.pack("app.log.9")
        self.append("app.log.8", D)
        self.append("app.log", BANNER)
        recorded = self.once("app.log")
        self.assert_holds(recorded, {"app.log": A + B + C + D + BANNER})
        self.assertEqual([e["path"] for e in recorded.events("rotated")], [f"{self.logs}/app.log.10.zst"])
        self.assertEqual(self.verdict()["status"], "VERIFIED")

    def test_nothing_is_recorded_twice_when_matching_siblings_are_packed_and_renamed(self):
        self.append("app.log", A)
        self.once("*")
        self.append("app.log", B)
        self.move("app.log", "app.log.1")
        self.append("app.log", C)
        for change in (
            lambda: self.pack("app.log.1", keep=True),
            (self.logs / "app.log.1").unlink,
            lambda: self.move("app.log.1.gz", "app.log.2.gz"),
            lambda: self.run_program("gunzip", self.logs / "app.log.2.gz", exit=0),
            lambda: self.pack("app.log.2", ".zst"),
            (self.logs / "app.log.2.zst").unlink,
        ):
            change()
            self.assert_holds(self.once("*"), {"app.log": A + B + C})

    def test_names_with_dates_and_with_the_number_before_the_extension(self):
        names = {"a.log": ("a.log-20261231", "a.log-2027010100.backup"), "b.log": ("b.2.log", "b.1.log"), "c.log": ("c-2026-12-31.log", "c-2027-01-01.log")}
        for name in names:
            self.append(name, A)
        self.once(*names)
        for name, (older, newer) in names.items():
            self.append(name, B)
            self.move(name, older)
            self.pack(older)
            self.append(newer, C)
            self.append(name, D)
        self.assert_holds(self.once(*names), dict.fromkeys(names, A + B + C + D))

    def test_a_log_that_was_made_and_rotated_in_between_runs(self):
        self.once("*.log")
        self.append("new.log.1", A)
        self.append("new.log", B)
        self.append("ended.log.1", C)
        self.assert_holds(self.once("*.log"), {"new.log": A + B, "ended.log": C})

    def test_copytruncate_with_the_file_grown_past_where_it_was(self):
        self.append("app.log", A)
        self.once("*.log")
        self.append("app.log", B)
        self.copy_and_truncate("app.log", "app.log.1")
        self.append("app.log", C + D)
        recorded = self.once("*.log")
        self.assert_holds(recorded, {"app.log": A + B + C + D})
        self.assertEqual([e["recorded"] for e in recorded.events("rewritten")], [len(A)])

    @exhaustive
    def test_a_copy_that_is_being_made_or_lacks_the_last_lines_is_not_recorded(self):
        self.append("app.log", A + B)
        self.once("*")
        for part in (b"", A[:500], A[500:]):
            self.append("app.log.1", part)
            self.append("app.log", b"" if part else C)
            self.assert_holds(self.once("*"), {"app.log": A + B + C})
        os.truncate(self.logs / "app.log", 0)
        self.pack("app.log.1")
        self.append("app.log", D)
        self.assert_holds(self.once("*"), {"app.log": A + B + C + D})

    def test_a_copy_that_was_seen_half_made_gives_the_rest(self):
        self.append("app.log", A)
        self.once("*.log")
        self.append("app.log.1", A[:700])
        self.once("*.log")
        self.append("app.log", B)
        self.append("app.log.1", A[700:] + B)
        os.truncate(self.logs / "app.log", 0)
        self.assert_holds(self.once("*.log"), {"app.log": A + B})

    def test_a_shorter_file_is_taken_for_the_copy_only_if_it_ends_in_a_recorded_line(self):
        for name in ("copied.log", "outrun.log"):
            os.utime(self.append(name, BANNER + A), LONG_AGO)
        self.once("*.log")
        for name, text in (("copied.log", A), ("outrun.log", B)):
            self.append(name + ".1.gz", gzip.compress(BANNER + text[:-24]))
            os.truncate(self.logs / name, 0)
        recorded = self.once("*.log")
        self.assertEqual(recorded.text, {"copied.log": BANNER + A, "outrun.log": BANNER + A + BANNER + B[:-24]})
        self.assertEqual([loss["source"] for loss in recorded.losses], ["outrun.log"])

    def test_a_log_does_not_take_the_copy_of_a_twin_with_a_like_name(self):
        names = ("app.log", "app-2.log", "app_all.log", "other/app.log")
        for name in names:
            os.utime(self.append(name, A), LONG_AGO)
        self.once("**/*.log")
        os.truncate(self.logs / "app.log", 0)
        for name in names[1:]:
            self.append(name, B)
            self.append(name + ".1", A + B)
        self.assert_holds(self.once("**/*.log"), {"app.log": A, **dict.fromkeys(names[1:], A + B)})

    def test_copytruncate_with_the_number_before_the_extension(self):
        self.append("app.log", A)
        self.once("*.log")
        self.append("app.log", B)
        self.copy_and_truncate("app.log", "app.1.log")
        self.append("app.log", C)
        self.once("*.log")
        self.move("app.1.log", "app.2.log")
        self.append("app.log", D)
        self.copy_and_truncate("app.log", "app.1.log")
        self.assert_holds(self.once("*.log"), {"app.log": A + B + C + D})

    def test_another_directory_that_a_pattern_covers(self):
        self.append("app.log", A)
        self.append("old/.keep", b"")
        self.once("*.log", "old/*")
        self.append("app.log", B)
        self.move("app.log", "old/app.log.1")
        self.pack("old/app.log.1")
        self.append("app.log", C)
        self.assert_holds(self.once("*.log", "old/*"), {"app.log": A + B + C})

    def test_generations_that_start_alike_or_are_identical(self):
        self.append("app.log", BANNER + A + B)
        self.append("same.log", A)
        self.once("*.log")
        self.move("app.log", "app.log.2")
        self.pack("app.log.2")
        self.append("app.log.1", BANNER + C)
        self.append("app.log", BANNER + A + B + D)
        self.move("same.log", "same.log.2")
        self.append("same.log.1", A)
        time.sleep(0.02)  # file times are coarse
        self.append("same.log", A)
        self.assert_holds(self.once("*.log"), {"app.log": BANNER + A + B + BANNER + C + BANNER + A + B + D, "same.log": 3 * A})

    @exhaustive
    def test_a_half_written_archive_beside_its_input(self):
        self.append("app.log", A)
        self.once("*")
        self.append("app.log", BANNER)
        self.move("app.log", "app.log.1")
        packed = gzip.compress(A + BANNER)
        for part in (b"", packed[:5], packed[5:1000]):
            self.append("app.log.1.gz", part)
            self.assert_holds(self.once("*"), {"app.log": A + BANNER})
        self.append("app.log.1.gz", packed[1000:])
        (self.logs / "app.log.1").unlink()
        self.assert_holds(self.once("*"), {"app.log": A + BANNER})

    def test_an_archive_that_stays_cut_short_gives_what_it_has_and_a_loss(self):
        for name, recorded_first in (("early.log", BANNER), ("late.log", BANNER[:320])):
            self.append(name, recorded_first)
        self.once("*.log")
        for name in ("early.log", "late.log"):
            (self.logs / name).unlink()
            os.utime(self.append(name + ".1.gz", gzip.compress(BANNER + A)[:1000]), LONG_AGO)
        recorded = self.once("*.log")
        self.assertEqual(sorted(loss["source"] for loss in recorded.losses), ["early.log", "late.log"])
        self.assertEqual(recorded.text["early.log"], BANNER)
        self.assertTrue(BANNER.startswith(recorded.text["late.log"]) and len(recorded.text["late.log"]) > 320)

    def test_a_first_run_takes_old_generations_only_if_a_pattern_matches_them(self):
        for name in ("a.log", "b.log"):
            self.append(name + ".2", A)
            self.pack(name + ".2")
            self.append(name + ".1", B)
            self.append(name, C)
        self.append("a-2.log", D)
        self.assert_holds(self.once("a.log", "b.log*"), {"a.log": C, "b.log": A + B + C})
        self.move("a.log.2.gz", "a.log.3.gz")
        self.move("a.log.1", "a.log.2")
        self.pack("a.log.2")
        self.assert_holds(self.once("a.log", "b.log*"), {"a.log": C, "b.log": A + B + C})

    def test_a_loss_only_where_a_log_in_use_cannot_be_found(self):
        for name in ("deleted.log", "outrun.log", "emptied.log", "idle.log", "rotated.log"):
            self.append(name, name.encode() + A)
        os.utime(self.logs / "idle.log", LONG_AGO)
        self.once("*.log")
        self.move("rotated.log", "rotated.log.1")
        self.once("*.log")
        for name in ("deleted.log", "idle.log", "rotated.log.1"):
            (self.logs / name).unlink()
        for name in ("outrun.log", "emptied.log"):
            os.truncate(self.logs / name, 0)
        self.append("outrun.log.1", C)
        recorded = self.once("*.log")
        self.assertEqual(sorted(loss["source"] for loss in recorded.losses), ["deleted.log", "emptied.log", "outrun.log"])
        self.assertEqual(sorted(e["source"] for e in recorded.events("deleted")), ["deleted.log", "idle.log"])
        self.assertEqual(sorted(e["source"] for e in recorded.events("truncated")), ["emptied.log", "outrun.log"])
        self.assertEqual(len(self.once("*.log").losses), 3)
        self.assertIn("LINES_LOST", codes(self.verdict()))

    def test_an_edit_in_place_is_recorded_afresh(self):
        large = numbered(0, 1200, "x" * 1000)
        edits = {"small.log": (A, 600), "start.log": (large, 500000), "end.log": (large, len(large) - 2000)}
        for name, (text, _) in edits.items():
            self.append(name, text)
        self.once("*.log")
        for name, (_, at) in edits.items():
            with (self.logs / name).open("r+b") as file:
                file.seek(at)
                file.write(b"X")
        recorded = self.once("*.log")
        self.assert_holds(recorded, {name: text + (self.logs / name).read_bytes() for name, (text, _) in edits.items()})
        self.assertEqual(sorted(e["source"] for e in recorded.events("rewritten")), sorted(edits))

    def test_content_decides_when_the_inode_is_new(self):
        self.append("copied.log", A)
        self.append("reused.log", BANNER + A)
        self.once("*.log")
        self.append("new", A + B)
        self.move("new", "copied.log")
        (self.logs / "reused.log").unlink()
        self.append("reused.log", BANNER + B + C)
        self.assertEqual(self.once("*.log").text, {"copied.log": A + B, "reused.log": BANNER + A + BANNER + B + C})

    def test_a_file_that_no_pattern_matches_for_one_run_or_that_comes_back_is_not_repeated(self):
        self.append("a.log", A)
        self.append("b.log", B)
        self.once("*.log")
        self.assertEqual(self.once("b.log").losses, [])
        self.move("b.log", "../b.log")
        self.append("a.log", C)
        self.once("*.log")
        self.move("../b.log", "b.log")
        self.append("b.log", D)
        self.assertEqual(self.once("*.log").text, {"a.log": A + C, "b.log": B + D})

    def test_an_unfinished_last_line_does_not_run_into_the_next_generation(self):
        self.append("seen.log", b"half")
        self.append("unseen.log", b"one\n")
        self.once("*.log")
        self.append("unseen.log", b"half")
        for name in ("seen.log", "unseen.log"):
            self.move(name, name + ".1")
            self.append(name, b"next\n")
        recorded = self.once("*.log")
        self.assertEqual(recorded.lines("seen.log"), [b"half\n", b"next\n"])
        self.assertEqual([e["source"] for e in recorded.events("line_cut")], ["seen.log"])
        self.assertEqual(recorded.lines("unseen.log"), [b"one\n", b"half", b"next\n"])

    def test_an_archive_that_is_unpacked_beside_itself_is_not_recorded_again(self):
        large = numbered(0, 100000)
        self.append("history.log.1.gz", gzip.compress(large, 1))
        texts = {"kept.log": A, "piped.log": large, "shifted.log": B, "history.log": b""}
        for name, text in texts.items():
            self.append(name, text)
        self.once("*.log")
        for name in list(texts)[:3]:
            self.move(name, name + ".1")
            self.pack(name + ".1")
        self.once("*.log")
        self.run_program("gunzip", "-k", *(self.logs / f"{name}.log.1.gz" for name in ("kept", "shifted", "history")), exit=0)
        self.move("shifted.log.1.gz", "shifted.log.2.gz")
        del texts["history.log"]
        for part in (large[:5000], large[5000:]):
            self.append("piped.log.1", part)
            self.assert_holds(self.once("*.log"), texts)
        self.move("piped.log.1.gz", "piped.log.2.gz")
        (self.logs / "kept.log.1.gz").unlink()
        self.assert_holds(self.once("*.log"), texts)

    def test_generations_that_repeat_the_recorded_bytes(self):
        names = ("same.log", "twice.log", "header.log", "again.log", "restored.log")
        for name in names:
            self.append(name, A)
        self.once("*.log")
        time.sleep(0.02)  # file times are coarse
        self.append("header.log", B)
        for name, to in (("same.log", ".1"), ("twice.log", ".2"), ("twice.log", ".1"), ("header.log", ".1")):
            self.copy_and_truncate(name, name + to)
            time.sleep(0.02)
            self.append(name, A)
        self.append("header.log", C)
        (self.logs / "again.log").unlink()
        self.append("again.log", A)
        self.run_program("cp", "-p", self.logs / "restored.log", self.logs / "new", exit=0)
        self.move("new", "restored.log")
        self.assert_holds(self.once("*.log"), dict(zip(names, (2 * A, 3 * A, A + B + A + C, 2 * A, A))))

    def test_a_directory_that_is_replaced_by_its_copy_is_not_recorded_again(self):
        self.append("d/app.log.1", A)
        self.append("d/app.log", B)
        self.once("d/*")
        self.move("d", "old")
        self.run_program("cp", "-r", self.logs / "old", self.logs / "d", exit=0)
        self.assert_holds(self.once("d/*"), {"d/app.log": A + B})

    def test_middle_generations_keep_the_name_of_their_log(self):
        forms = {"a.log": "old/a.log.{}", "b.log": "b.{}.log", "empty-a.log": "old/empty-a.log.{}", "empty-b.log": "empty-b.{}.log"}
        for name in forms:
            self.append(name, b"" if "empty" in name else A)
        self.once("*.log", "old/*")
        (self.logs / "old").mkdir()
        for name, form in forms.items():
            self.append(name, A if "empty" in name else b"")
            for number, text in ((3, B), (2, C), (1, D)):
                time.sleep(0.02)  # file times are coarse
                self.move(name, form.format(number))
                self.pack(form.format(number))
                self.append(name, text)
        self.assert_holds(self.once("*.log", "old/*"), dict.fromkeys(forms, A + B + C + D))

    def test_the_log_of_a_process_is_no_generation(self):
        texts = {"trace": A, "trace.4711": B, "trace.3999999": C, "trace.7": D}
        self.append("trace.1", BANNER)
        for name, text in texts.items():
            self.append(name, text)
        self.append("other", A)
        with (self.logs / "trace.7").open("ab"):
            self.once("trace*", "other")
        self.append("trace.4712", B + C)
        self.append("other.4712", B)
        self.assert_holds(self.once("trace*", "other"), {**texts, "trace": BANNER + A, "trace.4712": B + C, "other": A})


class Running(RecordingCase):
    def test_a_rotated_file_is_drained_wherever_it_goes(self):
        fates = {"renamed.log": "renamed.log.1", "odd.log": "anything", "moved.log": "../moved.log", "deleted.log": None}
        writers = [self.append(name, A).open("ab", buffering=0) for name in fates]
        recorder = self.start("*.log")
        for name, to in fates.items():
            self.move(name, to) if to else (self.logs / name).unlink()
            self.append(name, B)
        self.wait_for_text(recorder, dict.fromkeys(fates, A + B))
        for writer in writers:
            with writer:
                writer.write(C)
        self.wait_for_text(recorder, dict.fromkeys(fates, A + B + C))
        self.wait_for(recorder, lambda recorded: recorded.events("deleted"))
        self.assertNotIn(f"{self.logs}/deleted.log (deleted)", self.open_files(recorder))
        self.assert_holds(self.stop(recorder), dict.fromkeys(fates, A + B + C))

    def test_half_lines_of_two_generations_are_not_mixed(self):
        with self.append("app.log", b"old, ").open("ab", buffering=0) as old:
            recorder = self.start("*.log")
            self.wait_for_text(recorder, {"app.log": b"old, "})
            recorder.send_signal(signal.SIGSTOP)
            self.move("app.log", "app.log.1")
            self.append("app.log", b"new\nnewer, ")
            old.write(b"finished\n")
            recorder.send_signal(signal.SIGCONT)
            self.wait_for_text(recorder, {"app.log": b"old, finished\nnew\nnewer, "})
            old.write(b"late\n")
            recorded = self.wait_for(recorder, lambda recorded: b"late" in recorded.text["app.log"])
        self.assertEqual(recorded.lines("app.log"), [b"old, finished\n", b"new\n", b"newer, \n", b"late\n"])

    def test_lines_that_were_only_ever_in_the_copy(self):
        self.append("app.log", A)
        self.append("empty.log", b"")
        recorder = self.start("*")
        self.wait_for_text(recorder, {"app.log": A})
        recorder.send_signal(signal.SIGSTOP)
        for name in ("app.log", "empty.log"):
            self.append(name, B)
            self.copy_and_truncate(name, name + ".1")
            self.pack(name + ".1")
            self.append(name, C + D)
        recorder.send_signal(signal.SIGCONT)
        self.wait_for(recorder, lambda recorded: [len(text) for text in recorded.text.values()] == [4 * len(A), 3 * len(A)])
        recorded = self.stop(recorder)
        self.assertEqual(recorded.text["app.log"], A + B + C + D)
        self.assertEqual(sorted(recorded.lines("empty.log")), (B + C + D).splitlines(True))
        self.assertEqual(recorded.losses, [])

    def test_a_file_made_again_is_new_and_one_replaced_by_a_longer_copy_is_not(self):
        self.append("again.log", A)
        self.append("replaced.log", A)
        recorder = self.start("*.log")
        self.wait_for_text(recorder, {"again.log": A, "replaced.log": A})
        (self.logs / "again.log").unlink()
        self.append("again.log", A + B)
        self.append("new", A + B)
        time.sleep(0.02)  # file times are coarse
        self.move("new", "replaced.log")
        self.wait_for(recorder, lambda recorded: all(text.endswith(B) for text in recorded.text.values()))
        self.assert_holds(self.stop(recorder), {"again.log": A + A + B, "replaced.log": A + B})

    @exhaustive
    def test_an_archive_that_is_still_being_written_is_read_to_its_end(self):
        text = numbered(0, 300000)
        self.append("app.log", text[:1200])
        self.once("*.log")
        (self.logs / "app.log").unlink()
        packed = gzip.compress(text, 1)
        self.append("app.log.1.gz", packed[: len(packed) // 2])
        recorder = self.start("*.log")
        self.wait_for(recorder, lambda recorded: len(recorded.text["app.log"]) > 1200)
        self.append("app.log.1.gz", packed[len(packed) // 2 :])
        self.assertEqual(self.wait_for_text(recorder, {"app.log": text}).lines("app.log"), text.splitlines(True))


if __name__ == "__main__":
    main()
