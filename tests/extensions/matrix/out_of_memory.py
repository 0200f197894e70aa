"""Each allocation of Matrix's stages fails in turn: that is a fault, never a verdict or a crash."""

import itertools
import json
import os
import resource
import subprocess

import fixtures
import hatstest
from matrixtest import Case


class OutOfMemory(Case):
    def failing(self, within, numbers, *args):
        """The runs in which an allocation of a library failed. The run after them leaves nothing behind."""
        failed = []
        for number in numbers:
            done = self.hats(*args, env={"LD_PRELOAD": str(hatstest.BUILD / "test" / "failing_allocator.so"),
                                         "HATS_FAIL_WITHIN": within, "HATS_FAIL_ALLOCATION": str(number),
                                         "TMPDIR": str(self.dir)})
            if "(failed)" not in done.stderr:
                break
            failed.append((done, list(self.dir.glob("hats-*"))))
        self.assertEqual((done.returncode, len(failed) > 3, list(self.dir.glob("hats-*"))), (0, True, []), done.stderr)
        return failed

    def fail_each(self, *args):
        for done, left in self.failing("matrix", itertools.count(), *args):
            self.assertEqual((done.returncode, left), (4, []), done.stderr)

    def snapshot(self):
        store, run = fixtures.busy_store()
        members = fixtures.under("cortex/a/store", fixtures.pebble([store.sealed()]))
        archive = self.write("a.tar.zst", fixtures.archive(members + fixtures.under("journal/I1", fixtures.run_files(run))))
        return "verify", "--jobs", "1", "--key", self.key, archive

    def test_documents(self):
        skill = self.write("a.mtx", fixtures.SKILL)
        self.fail_each("verify", "--allow-unsigned", skill)
        self.fail_each("verify", "--allow-unsigned", self.write("i.json", fixtures.intent()), "--skill", skill)

    def test_runs_and_stores(self):
        self.fail_each(*self.snapshot())
        self.fail_each("matrix", "rebuild", "--jobs", "1", "--out", "out.jsonl", self.dump(fixtures.busy_store()[0].sealed()))

    def test_libarchive(self):
        for number, (done, _) in enumerate(self.failing("libarchive", itertools.count(), *self.snapshot())):
            with self.subTest(number):
                self.assertIn(done.returncode, (0, 4), done.stderr)

    def test_a_store_that_gets_no_threads_spares_the_other_inputs(self):
        if os.geteuid() != 0 and resource.getrlimit(resource.RLIMIT_STACK)[1] != resource.RLIM_INFINITY:
            self.skipTest("the default stack cannot be made too large here")

        def no_room_for_a_stack():
            resource.setrlimit(resource.RLIMIT_STACK, (2 << 30, resource.RLIM_INFINITY))
            resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

        pairs = fixtures.busy_store()[0].sealed()
        done = subprocess.run([hatstest.HATS, "verify", "--allow-unsigned", "--format", "jsonl",
                               self.directory(fixtures.pebble([pairs])), self.dump(pairs)],
                              capture_output=True, text=True, preexec_fn=no_room_for_a_stack)
        self.assertEqual(done.returncode, 4, done.stderr)
        store, dump = map(json.loads, done.stdout.splitlines()[:2])
        self.assertIn("needs two threads", store["error"])
        self.assertEqual(dump["status"], "VERIFIED")

    def test_rocksdb(self):
        """It ends the process, whose scratch directory the next run removes."""
        failed = self.failing("libstdc++", itertools.count(0, 499), *self.snapshot())
        loaded = list(itertools.dropwhile(lambda run: not run[1], failed))  # its constructors come before any handler
        self.assertEqual({(done.returncode, len(left)) for done, left in loaded}, {(4, 1)})


if __name__ == "__main__":
    hatstest.main()
