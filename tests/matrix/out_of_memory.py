"""Each allocation of Matrix's stages fails in turn: that is a fault, never a verdict or a crash."""

import itertools

import fixtures
import hatstest
from matrixtest import Case


class OutOfMemory(Case):
    def fail_each(self, *args):
        for number in itertools.count():
            done = self.hats(*args, env={"LD_PRELOAD": str(hatstest.BUILD / "test" / "matrix_failing_allocator.so"),
                                         "HATS_FAIL_ALLOCATION": str(number), "TMPDIR": str(self.dir)})
            self.assertEqual(list(self.dir.glob("hats-*")), [])
            if "(failed)" not in done.stderr:
                break
            self.assertEqual(done.returncode, 4, (number, done.stdout, done.stderr))
        self.assertEqual((done.returncode, number > 3), (0, True), done.stderr)

    def test_documents(self):
        skill = self.write("a.mtx", fixtures.SKILL)
        self.fail_each("verify", "--allow-unsigned", skill)
        self.fail_each("verify", "--allow-unsigned", self.write("i.json", fixtures.intent()), "--skill", skill)

    def test_runs_and_stores(self):
        store, run = fixtures.busy_store()
        members = fixtures.under("cortex/a/store", fixtures.pebble([store.sealed()]))
        archive = self.write("a.tar.zst", fixtures.archive(members + fixtures.under("journal/I1", fixtures.run_files(run))))
        self.fail_each("verify", "--jobs", "1", "--key", self.key, archive)
        self.fail_each("matrix", "rebuild", "--jobs", "1", "--out", "out.jsonl", self.dump(store.sealed()))


if __name__ == "__main__":
    hatstest.main()
