"""What the journal's script tests share."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from hatstest import ACME_KEY, CONFORMANCE, VALID, Case

HERE = Path(__file__).resolve().parent
BUNDLES = CONFORMANCE / "bundles"
BUNDLE_ID = "b8f3c2a1-4e5d-4a6b-9c8d-7e6f5a4b3c2d"
OTHER_ID = "00000000-0000-4000-8000-000000000000"
KEY = ("--key", ACME_KEY)

# Each of these verifies by itself, and has the id of valid.json.
SHORTER = ("--allow-unsealed", BUNDLES / "tail-and-seal-removed.json")
FORK = BUNDLES / "valid-nfc.json"


def frames(path):
    """The offset and the envelope of each entry."""
    data, offset, found = path.read_bytes(), 16, []
    while offset < len(data):
        size = int.from_bytes(data[offset : offset + 4], "big")
        found.append((offset, data[offset + 8 : offset + 8 + size]))
        offset += 8 + size
    return found


class JournalCase(Case):
    """A test with a new journal, self.journal."""

    def setUp(self):
        super().setUp()
        self.use(self.dir / "audit")
        self.hats("journal", "init", self.journal, "--actor", "Internal Audit", exit=0)

    def use(self, directory):
        self.journal = directory
        self.file = directory / "journal.hats"
        self.db = directory / "derived" / "state.db"
        self.public_key = directory / "journal.pub.pem"

    def record(self, *args, **options):
        return self.verify("--journal", self.journal, *(args or (*KEY, VALID)), **options)

    def command(self, name, *args, exit=0, **options):
        return self.hats("journal", name, self.journal, *args, exit=exit, **options)

    def ask(self, name, *args, **options):
        return json.loads(self.command(name, *args, "--format", "json", **options).stdout)

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.db)) as db, db:
            return db.execute(statement, values).fetchall()

    def snapshot(self):
        return {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in self.journal.rglob("*") if p.is_file()}

    def assert_invariant(self):
        """In place, and on a copy of the journal file alone. Returns the report."""
        report = self.ask("rebuild")
        self.assertTrue(report["match"])
        self.assertEqual(report["pre"], report["post"])
        copy = self.dir / "copy"
        shutil.rmtree(copy, ignore_errors=True)
        copy.mkdir()
        shutil.copy(self.file, copy)
        again = self.hats("journal", "rebuild", "--verify-only", "--format", "json", copy, exit=0)
        self.assertEqual(json.loads(again.stdout)["post"], report["post"])
        return report
