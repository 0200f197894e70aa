"""Whatever stops a writer, the name holds the old bundle or the new one, whole."""

import itertools
import os
import random
import resource
import signal
import subprocess
import time

from hatstest import AT, BUILD, HATS, main
from sealing import SealingCase, numbered

KILLS = int(os.environ.get("HATS_KILLS", 25))
BOTH = ("log.hats.json", "log")
APPEND = [HATS, "append", "--signing-key", "acme.key", "--at", AT, *BOTH]
OLD = numbered(0, 10_100)
NEW = numbered(0, 25_000)


def failing_at(call, **more):
    return {
        "LD_PRELOAD": str(BUILD / "test" / "failing_disk.so"),
        "ASAN_OPTIONS": os.environ["ASAN_OPTIONS"] + ":verify_asan_link_order=0",
        "HATS_FAILING_CALL": str(call),
        **more,
    }


class Crash(SealingCase):
    def setUp(self):
        super().setUp()
        self.write("log", OLD)
        self.seal("log")
        self.write("log", NEW)
        self.bundle = self.dir / "log.hats.json"
        self.old = self.bundle.read_bytes()

    def outcome(self):
        """Which bundle is there. Then puts the old one back."""
        if self.bundle.read_bytes() == self.old:
            return "old"
        self.assert_seals(NEW)
        self.bundle.write_bytes(self.old)
        return "new"

    def kill_after(self, call, microseconds):
        """The exit status, if the kill comes that long after the start of that call that writes."""
        return self.append(*BOTH, exit=None, env=failing_at(call, HATS_FAILING_KILLS=str(microseconds))).returncode

    def kill_by_the_clock(self, seconds):
        with subprocess.Popen(APPEND, cwd=self.dir, stdout=subprocess.DEVNULL) as process:
            time.sleep(seconds)
            process.kill()
        return process.returncode

    def kill_at_each_call(self):
        outcomes = []
        while self.kill_after(len(outcomes) + 1, 0) != 0:
            outcomes.append(self.outcome())
        self.assertEqual(self.outcome(), "new")
        return outcomes

    def test_kill_at_each_call_and_at_seeded_moments(self):
        """Signing takes nearly all the time, so most moments are counted from a call that writes:
        a third from any, and a third from the last three, which sync, rename and sync the name."""
        at_calls = self.kill_at_each_call()
        self.assertEqual((at_calls[0], at_calls[-1]), ("old", "new"))
        calls = len(at_calls)
        start = time.monotonic()
        self.append(*BOTH)
        duration = time.monotonic() - start
        self.assertEqual(self.outcome(), "new")
        moments = random.Random(9)
        kills = [
            lambda: self.kill_by_the_clock(moments.uniform(0, duration)),
            lambda: self.kill_after(moments.randint(1, calls), int(2 ** moments.uniform(0, 12))),
            lambda: self.kill_after(moments.randint(calls - 2, calls), int(2 ** moments.uniform(0, 10))),
        ]
        outcomes = []
        while len(outcomes) < KILLS:
            status = kills[len(outcomes) % len(kills)]()
            outcome = self.outcome()
            if status == -signal.SIGKILL:
                outcomes.append(outcome)
            else:
                self.assertEqual((status, outcome), (0, "new"))
                duration *= 0.95
        print(f"{KILLS} kills left {outcomes.count('old')} old and {outcomes.count('new')} new bundles")
        self.assertEqual(set(outcomes), {"old", "new"})
        self.append(*BOTH)
        self.assertEqual(self.outcome(), "new")

    def test_a_disk_that_fills_at_each_call_of_append(self):
        names = sorted(self.files())
        for call in itertools.count(1):
            done = self.append(*BOTH, exit=None, env=failing_at(call))
            if done.returncode == 0:
                break
            self.assertEqual(done.returncode, 2)
            self.assertIn("No space left", done.stderr)
            self.assertEqual(self.outcome(), "new" if "whole and in place" in done.stderr else "old")
            self.assertEqual(sorted(self.files()), names)
        self.assertGreater(call, 8)

    def test_the_log_is_synced_before_the_bundle_is_in_place(self):
        self.write("short", b"a\n")
        for run in (lambda env: self.append(*BOTH, exit=2, env=env), lambda env: self.seal("short", exit=2, env=env)):
            before = self.files()
            for call in itertools.count(1):
                notes = run(failing_at(call)).stderr
                self.assertTrue(self.files() == before)
                if "cannot sync it" in notes:
                    break

    def fails_whole_at_each_call(self, run, pair):
        """Both files of the pair are new, or nothing has changed."""
        before = self.files()
        for call in itertools.count(1):
            done = run(env=failing_at(call))
            after = self.files()
            changed = {name for name in {*before, *after} if before.get(name) != after.get(name)}
            if changed:
                self.assertEqual(changed, pair, done.stderr)
                self.assertTrue(done.returncode == 0 or "whole and in place" in done.stderr, done.stderr)
                break
            self.assertEqual(done.returncode, 2)
            self.assertNotIn("in place", done.stderr)
        self.assertGreater(call, 8)

    def test_a_disk_that_fills_parts_no_bundle_from_its_seed(self):
        self.write("log", b"a\n")
        for flags in ([], ["--force"]):
            run = lambda env: self.seal("--salted", "-o", "out", *flags, "log", exit=None, env=env)
            self.fails_whole_at_each_call(run, {"out", "out.seed"})

    def test_a_disk_that_fills_parts_no_key_pair(self):
        run = lambda env: self.hats("keygen", "--force", "acme", env=env)
        self.fails_whole_at_each_call(run, {"acme.key", "acme.pub.json"})

    def stopped_at_each_call(self, run, how):
        """Yields after each run that was stopped, and then puts the files back."""
        before = self.files()
        for call in itertools.count(1):
            if run(env=failing_at(call, HATS_FAILING_KILLS=how)).returncode == 0:
                break
            yield
            for name in self.files():
                (self.dir / name).unlink()
            for name, content in before.items():
                self.write(name, content)
        self.assertGreater(call, 8)

    def test_a_signal_parts_no_bundle_from_its_seed(self):
        self.write("log", b"a\n")
        run = lambda **options: self.seal("--salted", "--force", "log", exit=None, **options)
        check = lambda: self.verify("--key", "acme.pub.json", "--payloads", "log", "log.hats.json", exit=0)
        run()
        names = sorted(self.files())
        for _ in self.stopped_at_each_call(run, "TERM"):
            check()
            self.assertEqual(sorted(self.files()), names)
        recoveries = 0
        for _ in self.stopped_at_each_call(run, "0"):
            if "interrupted run" in self.append(*BOTH).stderr:
                recoveries += 1
                self.assertEqual(sorted(self.files()), names)
            check()
        self.assertGreater(recoveries, 0)

    def test_a_signal_parts_no_key_pair(self):
        self.write("log", b"a\n")
        run = lambda **options: self.hats("keygen", "--force", "acme", **options)
        for how in ("TERM", "0"):
            recoveries = 0
            for _ in self.stopped_at_each_call(run, how):
                recoveries += "interrupted run" in self.seal("--force", "log").stderr
                self.assert_seals(b"a\n")
            self.assertEqual(recoveries > 0, how == "0")

    def test_a_kill_leaves_nothing_of_another_command_s_output(self):
        names = sorted(self.files())
        for call in (1, 2, 3):
            self.hats("disclose", *BOTH, "--lines", "1", "-o", "part", exit=-signal.SIGKILL,
                      env=failing_at(call, HATS_FAILING_KILLS="0"))
            self.assertEqual(sorted(self.files()), names)

    def test_the_lock_is_one_that_nfs_honours(self):
        like_nfs = failing_at(10**6, HATS_LOCKS_LIKE_NFS="1")
        self.append(*BOTH, env=like_nfs)
        self.seal("--force", "log", env=like_nfs)
        self.bundle.chmod(0o444)
        if not os.access(self.bundle, os.W_OK):
            self.assert_refused(self.append, "make it writable", *BOTH, env=like_nfs)

    def test_a_limit_on_file_size(self):
        before = self.files()
        for limit in (0, len(self.old) // 2, len(self.old) + 700_000):
            set_limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
            done = subprocess.run(APPEND, cwd=self.dir, capture_output=True, text=True, preexec_fn=set_limit)
            self.assertEqual(done.returncode, 2)
            self.assertIn("log.hats.json: cannot write", done.stderr)
            self.assertTrue(self.files() == before)


if __name__ == "__main__":
    main()
