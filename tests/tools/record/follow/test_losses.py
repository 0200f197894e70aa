"""When a change to a log is a loss, and when the files show that nothing is gone."""

import lzma
import os
import time

from hatstest import exhaustive, main
from recording import RecordingCase, numbered

A, B, C = (numbered(100 * n, 100 * n + 100) for n in range(3))
LONG_AGO = (1e9, 1e9)


class Losses(RecordingCase):
    def record_first(self, texts, idle=()):
        for name, text in texts.items():
            path = self.append(name, text)
            if name in idle:
                os.utime(path, LONG_AGO)
        self.once("*.log")
        time.sleep(0.02)  # file times are coarse

    def pack_unreadably(self, name):
        path = self.logs / name
        times = path.stat()
        os.utime(self.append(name + ".xz", lzma.compress(path.read_bytes(), preset=0)), ns=(times.st_atime_ns, times.st_mtime_ns))
        path.unlink()

    def assert_lost(self, *names):
        """Just these logs have a loss, and another run adds none."""
        recorded = self.once("*.log")
        self.assertEqual({loss["source"] for loss in recorded.losses}, set(names))
        self.assertEqual(self.once("*.log").losses, recorded.losses)
        self.assertEqual(self.verdict()["status"], "PARTIAL" if names else "VERIFIED")
        return recorded

    def test_truncation_with_a_copy_that_is_out_of_reach(self):
        header = b"time,user,action\n"
        texts = {"xz.log": A, "elsewhere.log": A, "header.log": header + A, "empty.log": b"", "idle-xz.log": A}
        self.record_first({**texts, "idle.log": A}, idle=("idle.log", "idle-xz.log"))
        for name in texts:
            self.append(name, B)
            if name in ("elsewhere.log", "header.log"):
                self.copy_and_truncate(name, "../" + name)
            else:
                self.copy_and_truncate(name, name + ".1")
                self.pack_unreadably(name + ".1")
            self.append(name, header + C)
        os.truncate(self.logs / "idle.log", 0)
        self.assert_lost(*texts)

    def test_a_log_that_was_empty(self):
        lost = ("xz.log", "outrun.log", "deleted.log")
        honest = ("renamed.log", "packed.log", "still-empty.log", "empty-xz.log", "empty-then-not.log")
        self.record_first(dict.fromkeys(lost + honest, b""))
        for name in (*lost, "renamed.log", "packed.log"):
            self.append(name, A)
        for name in lost + honest:
            self.move(name, name + (".2" if name == "empty-then-not.log" else ".1"))
            self.append(name, C)
        for name in ("xz.log.1", "empty-xz.log.1"):
            self.pack_unreadably(name)
        for name in ("packed.log.1", "still-empty.log.1", "empty-then-not.log.2"):
            self.pack(name)
        for name in ("outrun.log.1", "deleted.log.1"):
            (self.logs / name).unlink()
        for name in ("outrun.log.1", "empty-then-not.log.1"):
            self.append(name, B)
        self.assertEqual(self.assert_lost(*lost).text["packed.log"], A + C)

    def test_a_generation_that_cannot_be_unpacked_is_a_loss_unless_it_was_recorded(self):
        self.record_first({"middle.log": A, "recorded.log": A})
        self.move("recorded.log", "recorded.log.1")
        self.record_first({"recorded.log": B})
        self.move("recorded.log.1", "recorded.log.2")
        self.pack_unreadably("recorded.log.2")
        self.move("recorded.log", "recorded.log.1")
        self.move("middle.log", "middle.log.2")
        self.append("middle.log.1", B)
        self.pack_unreadably("middle.log.1")
        self.assert_lost("middle.log")

    @exhaustive
    def test_a_gap_among_numbered_generations(self):
        forms = {
            "middle.log": ("middle.log.3", "middle.log.1"),
            "newest.log": ("newest.log.3", "newest.log.2"),
            "within.log": ("within.3.log", "within.1.log"),
            "whole.log": ("whole.log.2", "whole.log.1"),
            "upwards.log": ("upwards.log.7", "upwards.log.8"),
        }
        os.utime(self.append("upwards.log.5", B + C), LONG_AGO)
        self.record_first(dict.fromkeys(forms, A))
        for name, (own, later) in forms.items():
            self.move(name, own)
            if name == "middle.log":
                self.pack(own)
            self.append(later, B)
            self.append(name, C)
        self.assert_lost("middle.log", "newest.log", "within.log")

    def test_a_rotation_that_is_held_up_is_no_gap(self):
        self.record_first({"app.log": A})
        self.move("app.log", "app.log.1")
        self.append("app.log", B)
        time.sleep(0.02)  # file times are coarse
        self.move("app.log.1", "app.log.2")
        self.assert_lost()

    def test_an_edit_is_no_loss(self):
        edits = {"first": A[12:], "middle": A[:600] + A[612:], "last": A[:-12], "ends": b"new\n" + A[12:-12] + B}
        texts = {f"{edit}-{way}.log": text for edit, text in edits.items() for way in ("in-place", "replaced")}
        self.record_first(dict.fromkeys(texts, A))
        for name, text in texts.items():
            (self.logs / ("new" if "replaced" in name else name)).write_bytes(text)
            if "replaced" in name:
                self.move("new", name)
        recorded = self.assert_lost()
        self.assertEqual(recorded.text, {name: A + text for name, text in texts.items()})
        events = recorded.events("rewritten", "truncated", "deleted")
        self.assertEqual(sorted((e["source"], e["event"]) for e in events), sorted((name, "rewritten") for name in texts))

    def test_what_a_running_recorder_had_read_to_its_end_is_no_loss(self):
        for name in ("cut.log", "edited.log"):
            self.append(name, A)
        recorder = self.start("*.log")
        self.wait_for_text(recorder, {"cut.log": A, "edited.log": A})
        os.truncate(self.logs / "cut.log", 0)
        self.append("new", A[12:])
        self.move("new", "edited.log")
        self.wait_for(recorder, lambda recorded: len(recorded.events("truncated", "rewritten", "deleted")) == 2)
        self.stop(recorder)
        self.assertEqual([e["source"] for e in self.assert_lost().events("rewritten")], ["edited.log"])


if __name__ == "__main__":
    main()
