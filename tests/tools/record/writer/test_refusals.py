"""Trails that a writer must not go on with."""

import json
import os
import shutil
import zlib

from hatstest import main
from trails import framed
from writing import HOUR, Refused, WriterCase, unpack


def snapshot(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file() and path.suffix != ".status"}


def flip(path, at):
    data = bytearray(path.read_bytes())
    data[at] ^= 1
    path.write_bytes(data)


class RefusalCase(WriterCase):
    def assert_refused(self, why):
        before = snapshot(self.trail)
        driver = self.driver()
        self.assertRaisesRegex(Refused, why, driver.open, HOUR, "")
        driver.stop()
        self.assertEqual(snapshot(self.trail), before)


class Place(RefusalCase):
    def test_it_never_makes_a_trail(self):
        shutil.rmtree(self.home)
        self.assert_refused("hats trail init")
        self.trail.rmdir()
        self.assert_refused("hats trail init")
        self.assertFalse(self.trail.exists())

    def test_one_writer_at_a_time(self):
        first = self.writer()
        self.assert_refused("already running")
        self.assertEqual((self.info(exit=0)["pid"], self.alarms()), (first.process.pid, {}))
        first.kill()
        self.writer()

    def test_whatever_others_can_write_to(self):
        for path in (self.trail, self.home, self.home / "state", self.home / "chunks", self.home / "trail.json"):
            mode = path.stat().st_mode
            for bit in (0o020, 0o002):
                path.chmod(mode | bit)
                self.assert_refused(f"{path.name}: other users can write")
            path.chmod(mode)
        self.writer()

    def test_what_another_user_owns(self):
        if os.geteuid() == 0:
            os.chown(self.home, 12345, -1)
        else:
            shutil.rmtree(self.trail)
            self.trail.symlink_to("/usr")
        driver = self.driver()
        self.assertRaisesRegex(Refused, "another user .* owns", driver.open, HOUR, "")

    def test_it_writes_through_no_link(self):
        victim = self.write("victim", "untouched")
        (self.home / "recorder.status").unlink()
        for name in ("state.new", "heads.new", "recorder.status"):
            (self.home / name).symlink_to(victim)
        self.record("line\n")
        self.assertEqual((victim.read_text(), self.text()), ("untouched", "line\n"))

    def test_a_key_that_is_gone_or_is_another(self):
        (key,) = self.home.glob("signing-*.key")
        key.unlink()
        self.assert_refused(key.name)
        self.hats("keygen", "other", exit=0)
        shutil.copy(self.dir / "other.key", key)
        self.assert_refused("no longer the trail's key")


class LastSegment(RefusalCase):
    def setUp(self):
        super().setUp()
        self.record("one\n")
        self.earlier = self.dir / "earlier"
        shutil.copytree(self.trail, self.earlier)
        self.record("two\n")
        self.last = self.trail / "0000000001.hats.zst"

    def test_it_is_missing_and_then_put_back(self):
        self.last.rename(self.dir / "moved")
        self.assert_refused("segment 1 is missing")
        self.assertIn("segment 1 is missing", self.alarms()["start"])
        (self.dir / "moved").rename(self.last)
        (self.trail / "0000000000.hats.zst").unlink()
        self.record("earlier segments may be moved away\n")
        self.info(exit=0)

    def test_the_state_is_from_a_backup(self):
        shutil.copytree(self.earlier / ".recorder", self.home, dirs_exist_ok=True)
        self.assert_refused("older than segment 1")

    def test_it_is_from_a_fork(self):
        ours, self.trail = self.trail, self.earlier
        self.record("two\n")
        shutil.copy(ours / self.last.name, self.earlier)
        self.assert_refused("not the one that the recorder sealed")

    def test_its_head_is_damaged(self):
        flip(self.last, 10_000)
        self.assert_refused("not the one that the recorder sealed")
        self.last.write_bytes(b"")
        self.assert_refused("does not match the last segment.*damaged")

    def test_its_entries_are_altered_and_not_just_packed_anew(self):
        whole = self.last.read_bytes()
        for altered in (whole[:-1], whole + b"\0", whole[:-2] + b"O\n"):
            self.last.write_bytes(altered)
            self.assert_refused("does not match the last segment.*altered")
        chunk = 8 + int.from_bytes(whole[4:8], "little")
        text = chunk + 8 + int.from_bytes(whole[chunk + 4 : chunk + 8], "little")
        self.last.write_bytes(whole[:chunk] + framed(unpack(whole[chunk + 12 : text]), unpack(whole[text:])))
        self.record("three\n")
        self.assert_verifies()

    def test_the_names_were_edited(self):
        settings = json.loads((self.home / "trail.json").read_text())
        for member, value, why in (
            ("tenant", "other", "other names"),
            ("trail_id", "0" * 8 + settings["trail_id"][8:], "another trail"),
            ("origin", "a b", '"origin" is missing or damaged'),
            ("hats_trail", 2, "upgrade"),
        ):
            self.write("trail/.recorder/trail.json", {**settings, member: value})
            self.assert_refused(why)


class State(RefusalCase):
    def setUp(self):
        super().setUp()
        self.state, self.ends = self.home / "state", []
        writer = self.writer()
        for word in ("one", "two", "three"):
            self.heads = (self.home / "heads").read_bytes()
            writer.put(word + "\n", marks={"at": word})
            writer.flush()
            self.ends.append(self.state.stat().st_size)
        writer.kill()
        self.whole = self.state.read_bytes()

    def test_a_torn_last_record_is_dropped_with_its_marks(self):
        shutil.copytree(self.trail, self.dir / "crashed")
        start = self.ends[1]
        for torn in (self.whole[: start + 3], self.whole[:-1], self.whole[:start] + bytes(20) + self.whole[start + 20 :]):
            shutil.rmtree(self.trail)
            shutil.copytree(self.dir / "crashed", self.trail)
            (self.home / "heads").write_bytes(self.heads)
            self.state.write_bytes(torn)
            self.assertEqual((self.writer().marks(), self.text()), ({"at": "two"}, "one\ntwo\n"))
            self.assert_verifies()

    def test_damage_anywhere_is_refused(self):
        driver = self.driver()
        for at in range(len(self.whole)):
            flip(self.state, at)
            self.assertRaisesRegex(Refused, "state is damaged", driver.open, HOUR, "")
            flip(self.state, at)
        for size in (0, 10, self.ends[0], self.ends[1]):
            self.state.write_bytes(self.whole[:size])
            self.assert_refused("state is damaged")

    def test_damage_before_the_last_record_is_refused_also_if_a_power_cut_took_the_heads(self):
        (self.home / "heads").write_bytes(b"")
        flip(self.state, self.ends[1] - 1)
        self.assert_refused(f"byte {self.ends[0]} fails its checksum")

    def test_lines_that_look_like_a_record_do_not_make_a_torn_one_damage(self):
        start = b"hats" + bytes(8)
        lookalike = start + zlib.crc32(start + (len(self.whole) + 40).to_bytes(8, "little")).to_bytes(4, "little")
        self.state.write_bytes(self.whole + bytes(40) + lookalike)
        self.assertEqual(self.writer().marks(), {"at": "three"})

    def test_damaged_chunks_are_not_signed(self):
        writer = self.writer()
        writer.put("\n" * 70_000)
        writer.flush()
        writer.kill()
        chunks = self.home / "chunks"
        flip(chunks, 20)
        self.assert_refused("chunks: .* fails its checksum")
        chunks.write_bytes(chunks.read_bytes()[:-1])
        self.assert_refused("chunks: .* cut short")


if __name__ == "__main__":
    main()
