"""Drift, damage, torn tails and checkpoints, as a user meets them."""

import shutil
import sqlite3
from contextlib import closing

from hatstest import VALID, main
from journaltest import BUNDLES, KEY, SHORTER, JournalCase, frames


class Rebuild(JournalCase):
    def setUp(self):
        super().setUp()
        self.record(*KEY, *SHORTER, exit=0)
        self.record(*KEY, BUNDLES / "tenant-changed.json", exit=1)
        self.root = self.record(exit=0)["journal"]["root"]
        self.whole = self.file.read_bytes()
        self.offsets = [offset for offset, _ in frames(self.file)]

    def test_the_root_comes_back(self):
        report = self.assert_invariant()
        self.assertEqual((report["post"], report["entries"], report["derived"]), (self.root, 6, "current"))
        shutil.rmtree(self.db.parent)
        self.assertEqual(self.ask("rebuild", "--jobs", 1)["derived"], "missing")
        shutil.rmtree(self.db.parent)
        self.assertEqual(self.ask("root")["root"], self.root)

    def test_verify_only_writes_nothing(self):
        for spoil, code in [
            (lambda: None, 0),
            (lambda: self.file.write_bytes(self.whole + b"\0\0"), 0),
            (lambda: self.sql("DELETE FROM heads"), 1),
            (lambda: shutil.rmtree(self.db.parent), 0),
        ]:
            spoil()
            before = self.snapshot()
            self.command("rebuild", "--verify-only", exit=code)
            self.assertEqual(self.snapshot(), before)
        self.assertFalse(self.db.parent.exists())

    def edits(self):
        """For every row of every table: its removal, and a change to each of its cells."""
        for (table,) in self.sql("SELECT name FROM sqlite_master WHERE type = 'table'"):
            names = [column[1] for column in self.sql(f"PRAGMA table_info({table})")]
            where = " WHERE " + " AND ".join(f"{name} = ?" for name in names)
            rows = self.sql(f"SELECT * FROM {table}")
            self.assertTrue(rows, table)
            for row in rows:
                yield table, f"DELETE FROM {table}" + where, row
                for name, value in zip(names, row):
                    other = value + 1000 if isinstance(value, int) else value + "x" if isinstance(value, str) else bytes([value[0] ^ 1]) + value[1:]
                    yield table, f"UPDATE {table} SET {name} = ?" + where, (other, *row)
        yield "labels", "INSERT INTO labels VALUES ('tenant', 'zzz', 3)", ()
        yield "sqlite_master", "CREATE INDEX extra ON labels (seq)", ()

    def test_every_changed_row_is_named(self):
        clean = self.db.read_bytes()
        for table, statement, values in list(self.edits()):
            with closing(sqlite3.connect(self.db)) as db:
                db.execute("PRAGMA synchronous = OFF")
                db.execute(statement, values)
                db.commit()
            report = self.ask("rebuild", "--verify-only", exit=1)
            self.assertFalse(report["match"])
            self.assertIn("made from" if "SET entries" in statement else table, report["drift"])
            self.db.write_bytes(clean)

    def test_drift_stops_commands_until_a_rebuild(self):
        self.sql("DELETE FROM labels WHERE value = 'FAILED'")
        self.assertIn("value=FAILED", self.command("log", "--status", "FAILED", exit=2).stderr)
        self.record(exit=2)
        self.assertIn("DRIFT", self.command("rebuild", exit=1).stdout)
        self.assertTrue(self.db.with_name("drifted.db").exists())
        self.assertEqual(len(self.ask("log", "--status", "FAILED")), 1)
        self.db.write_bytes(b"no database" * 100)
        self.assertEqual(self.ask("rebuild", exit=1)["pre"], None)
        self.assertEqual(self.assert_invariant()["post"], self.root)

    def test_nothing_is_appended_after_damage(self):
        for seq, offset in enumerate(self.offsets):
            self.file.write_bytes(self.whole)
            self.command("root")
            with open(self.file, "r+b") as file:
                file.seek(offset + 100)
                file.write(bytes([self.whole[offset + 100] ^ 1]))
            damaged, place = self.file.read_bytes(), f"entry {seq} at offset {offset} "
            self.assertIn(place, self.record(exit=2)["error"])
            self.assertIn(place, self.ask("rebuild", exit=2)["error"])
            self.assertIn(place, self.command("checkpoint", exit=2).stderr)
            self.assertEqual(self.file.read_bytes(), damaged)

    def test_a_torn_entry_is_set_aside(self):
        state = self.db.read_bytes()
        self.record(exit=0)
        torn = self.file.read_bytes()[len(self.whole) : -100]
        self.file.write_bytes(self.whole + torn)
        self.db.write_bytes(state)
        done = self.hats("verify", "--journal", self.journal, *KEY, VALID, exit=0)
        (kept,) = self.journal.glob("torn-*")
        self.assertEqual(kept.read_bytes(), torn)
        self.assertIn(f"entry 6 at offset {len(self.whole)} was torn", done.stderr)
        self.assertIn(kept.name, done.stderr)
        self.assertEqual(self.assert_invariant()["entries"], 7)

    def test_an_entry_that_was_whole_once_is_missed(self):
        self.file.write_bytes(self.whole[: self.offsets[5]].ljust(len(self.whole), b"\0"))
        self.assertIn("overwritten", self.record(exit=2)["error"])
        self.file.write_bytes(self.whole[: self.offsets[4]])
        self.assertIn("entry 4 at offset", self.record(exit=2)["error"])
        self.assertEqual(self.ask("rebuild", "--verify-only", exit=1)["derived"], "ahead")
        self.file.write_bytes(self.whole[:-10])
        self.assertIn("was whole once", self.command("log").stderr)

    def test_a_checkpoint_catches_a_removed_or_rewritten_tail(self):
        checkpoint = ("--checkpoint", self.write("may.txt", self.command("checkpoint").stdout))
        self.record(exit=0)
        self.assertEqual(self.ask("rebuild", *checkpoint)["checkpoint_entries"], 6)
        self.file.write_bytes(self.whole[: self.offsets[5]])
        shutil.rmtree(self.db.parent)
        self.command("rebuild")
        self.assertIn("tail was removed", self.ask("rebuild", *checkpoint, exit=1)["mismatch"])
        self.record(VALID, exit=3)
        self.assertIn("rewritten", self.command("rebuild", *checkpoint, exit=1).stdout)

    def test_a_checkpoint_or_key_must_be_this_journals(self):
        text = self.command("checkpoint").stdout
        self.command("rebuild", "--key", self.public_key, "--checkpoint", self.write("a", text + "\u2014 witness AAAA\n"))
        forged = self.write("b", text.replace("\n6\n", "\n5\n"))
        self.assertIn("signature", self.ask("rebuild", "--checkpoint", forged, exit=1)["mismatch"])
        self.assertIn("c:2", self.command("rebuild", "--checkpoint", self.write("c", "a\nb\n"), exit=2).stderr)
        self.hats("journal", "init", "twin", "--actor", "Internal Audit", "--origin", text.split()[0], exit=0)
        self.hats("journal", "rebuild", "twin", "--checkpoint", "a", exit=1)
        self.hats("journal", "rebuild", "twin", "--key", self.public_key, exit=1)


if __name__ == "__main__":
    main()
