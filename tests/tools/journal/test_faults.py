"""Kills, a full disk and racing writers lose no entry that was reported."""

import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hatstest import AT, HATS, VALID, main
from journaltest import BUNDLES, KEY, JournalCase

KILLS = int(os.environ.get("HATS_KILLS", 40))
SMALL_DISK = ["unshare", "-Urm", "sh", "-c", 'mount -t tmpfs -o size=1m none "$0" && exec "$@"']


class Faults(JournalCase):
    def setUp(self):
        super().setUp()
        self.reported = {}

    def note(self, result):
        receipt = result["journal"]
        self.assertNotIn(receipt["seq"], self.reported)
        self.reported[receipt["seq"]] = receipt["entry_hash"]

    def assert_nothing_lost(self):
        self.assert_invariant()
        kept = {entry["seq"]: entry["entry_hash"] for entry in self.ask("log")}
        self.assertEqual({seq: kept.get(seq) for seq in self.reported}, self.reported)

    def start(self, *args, **options):
        return subprocess.Popen([str(word) for word in (HATS, *args)], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, **options)

    def append_args(self, *flags):
        return ("verify", "--format", "json", "--at", AT, "--journal", self.journal, *(flags or KEY), VALID)

    def test_kills(self):
        """Half of the kills come at any time, and half wait until the command has begun to write."""
        rng, killed = random.Random(1), 0
        began = time.monotonic()
        self.note(self.record(exit=0))
        duration = time.monotonic() - began
        while killed < KILLS:
            if rng.random() < 0.3:
                args, sign = ("journal", "rebuild", self.journal), self.db.with_name("new.db")
            else:
                new_key = self.write("key.json", KEY[1].read_text() + " " * rng.randrange(200))
                args, sign = self.append_args("--key", new_key), self.db.with_name("state.db-journal")
            with self.start(*args) as process:
                waits, fraction = rng.random() < 0.5, rng.random()
                while waits and not sign.exists() and process.poll() is None:
                    pass
                time.sleep(fraction**3 * 0.003 if waits else fraction * duration)
                process.kill()
                output = process.stdout.read()
            self.assertIn(process.returncode, (0, -signal.SIGKILL))
            killed += process.returncode != 0
            if args[0] == "verify" and output.rstrip().endswith(b"\n}"):
                self.note(json.loads(output))
            if rng.random() < 0.3:
                self.note(self.record(exit=0))
            self.assert_nothing_lost()

    def test_eight_writers(self):
        def work(writer):
            bundle = VALID if writer % 2 else BUNDLES / "tampered-action.json"
            results = [self.record(*KEY, bundle, exit=1 - writer % 2) for _ in range(4)]
            self.command("rebuild")
            return results + [self.record(exit=0)]

        with ThreadPoolExecutor(8) as pool:
            for results in pool.map(work, range(8)):
                for result in results:
                    self.note(result)
        self.assertEqual(sorted(self.reported), list(range(3, 43)))
        self.assert_nothing_lost()

    def test_a_write_that_stops_halfway(self):
        self.write("big.json", KEY[1].read_text() + " " * 200_000)
        self.note(self.record("--key", "big.json", VALID, exit=0))
        size = self.file.stat().st_size

        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (size + 100, size + 100))

        with self.start(*self.append_args("--key", self.dir / "big.json"), preexec_fn=limit_files) as process:
            self.assertIn("journal.hats: cannot write", json.load(process.stdout)["error"])
        self.assertEqual((process.returncode, self.file.stat().st_size), (2, size))
        self.note(self.record(exit=0))
        self.assert_nothing_lost()

    def test_a_full_disk(self):
        """On a small file system of the test's own, or else under a limit on the size of files."""
        disk = os.environ.get("HATS_SMALL_DISK")
        if disk:
            return self.fill_small_disk(Path(disk))
        if shutil.which("unshare") and self.run_program(*SMALL_DISK, self.dir, "true").returncode == 0:
            (self.dir / "disk").mkdir()
            self.run_program(*SMALL_DISK, self.dir / "disk", sys.executable, Path(__file__).resolve(), "Faults.test_a_full_disk",
                             env={"HATS_SMALL_DISK": str(self.dir / "disk")}, exit=0)
        else:
            print("no file system can be mounted here; limiting the size of files", file=sys.stderr)
            limited = ["bash", "-c", "trap '' XFSZ; ulimit -f 60; exec \"$@\"", "-"]
            self.append_until_refused(limited)
            self.assert_nothing_lost()

    def append_until_refused(self, prefix=()):
        for _ in range(200):
            done = self.run_program(*prefix, HATS, *self.append_args())
            if done.returncode != 0:
                self.assertEqual(done.returncode, 2)
                return self.assertIn("could not be recorded", json.loads(done.stdout)["error"])
            self.note(json.loads(done.stdout))
        self.fail("the disk never filled")

    def fill_small_disk(self, disk):
        self.use(shutil.copytree(self.journal, disk / "audit"))
        self.note(self.record(exit=0))
        for free_pages in range(20):
            room = os.statvfs(disk)
            (disk / "filler").write_bytes(bytes((room.f_bavail - free_pages) * room.f_frsize))
            self.append_until_refused()
            self.assertEqual(self.ask("log", "--last", 1)[0]["seq"], max(self.reported))
            self.assertIn(self.command("rebuild", exit=None).returncode, (0, 2))
            (disk / "filler").unlink()
            self.assert_nothing_lost()


if __name__ == "__main__":
    main()
