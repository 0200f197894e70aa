"""hats.Trail."""

import json
import os
import pickle
import threading
import time
from datetime import timedelta
from types import MappingProxyType

import hats
from hatstest import main
from installed import PATIENCE, PythonCase, TrailCase

# For scripts. A limit on the size of files stands in for a full disk.
FULL_DISK = """
            import hats, os, queue, resource, signal, threading
            def limit(size):
                resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.getrlimit(resource.RLIMIT_FSIZE)[1]))
            def raises(kind, call, *arguments):
                try:
                    call(*arguments)
                except kind:
                    return True
                return False
"""


def in_threads(work, count):
    threads = [threading.Thread(target=work, args=[n]) for n in range(count)]
    for thread in threads:
        thread.start()
    return threads


class Creating(PythonCase):
    def test_nothing_is_overwritten(self):
        hats.create_trail("trail", name="app", tenant="acme")
        key = (self.dir / "app.pub.json").read_bytes()
        self.assertRaisesRegex(hats.InputError, "a trail here already", hats.create_trail, "trail", name="other")
        self.assertRaisesRegex(hats.InputError, "never overwritten", hats.create_trail, "other", name="app", exist_ok=True)
        self.assertRaisesRegex(hats.InputError, "cannot be a trail's name", hats.create_trail, "other", name="../app")
        hats.create_trail("trail", name="app", exist_ok=True)
        self.assertEqual(sorted(os.listdir()), ["app.pub.json", "trail"])
        self.assertEqual((self.dir / "app.pub.json").read_bytes(), key)
        hats.Trail("trail").close()
        self.assertEqual(self.verify("--key", "app.pub.json", "trail", at="now", exit=0)["tenant_id"], "acme")

    def test_a_passphrase(self):
        self.assertRaisesRegex(ValueError, "empty", hats.create_trail, "trail", name="app", passphrase="")
        hats.create_trail("trail", name="app", public_key="public.json", passphrase="wörds")
        self.assertRaisesRegex(hats.InputError, "passphrase", hats.Trail, "trail")
        hats.Trail("trail", passphrase="wörds").close()
        self.assertTrue(hats.verify("trail", key="public.json"))

    def test_a_key_from_keygen(self):
        self.hats("keygen", "acme", exit=0)
        hats.create_trail("trail", name="app", signing_key="acme.key")
        hats.Trail("trail").close()
        self.assertTrue(hats.verify("trail", key="acme.pub.json"))


class Recording(TrailCase):
    def test_each_message_is_one_line(self):
        with self.open() as trail:
            for message in ("é", "", "two\nlines", "cut \ud83d", b"\0\xff", bytearray(b"a"), memoryview(b"abc")[::2]):
                trail.record(message)
            trail.record({"text": "a\nb \\\ud83d é", "n": [1, 2.5, None]}, source="dicts")
            trail.record(MappingProxyType({"a": 1}), source="dicts")
        self.assertEqual([line.data for line in self.lines(source="messages")],
                         ["é".encode(), b"", b"two\nlines", b"cut \\ud83d", b"\0\xff", b"a", b"ac"])
        self.assertEqual([json.loads(text) for text in self.texts(source="dicts")],
                         [{"text": "a\nb \\\ud83d é", "n": [1, 2.5, None]}, {"a": 1}])
        self.assertEqual(self.verify("--key", "app.pub.json", "trail", at="now", exit=0)["trail"]["lines"], 9)

    def test_what_is_refused_leaves_no_trace(self):
        with self.open() as trail:
            self.assertRaises(ValueError, trail.record, {"amount": float("nan")})
            self.assertRaises(TypeError, trail.record, {"amount": object()})
            self.assertRaises(TypeError, trail.record, 17)
            self.assertRaises(ValueError, trail.record, "x", source="a\0b")
            self.assertRaises(hats.InputError, trail.record, "x", source="")
            self.assertRaises(TypeError, pickle.dumps, trail)
            self.assertRaisesRegex(hats.InputError, "this process has the trail open", hats.Trail, "./trail/")
            self.assertIn("already running", self.python("import hats; hats.Trail('trail')", exit=1).stderr)
            self.assertRaises(TypeError, trail.record, "x", source=b"bytes")
            self.assertRaises(TypeError, hats.Trail, "trail", on_alarm=5)
        self.assertRaises(hats.ClosedError, trail.record, "late")
        trail.flush()
        self.assertEqual(self.texts(), [])

    def test_a_line_that_races_with_closing_is_sealed_or_refused(self):
        trail = self.open()
        accepted = [0] * 4

        def speak(n):
            try:
                while True:
                    trail.record(str(accepted[n]), source=f"thread{n}")
                    accepted[n] += 1
                    if accepted[n] % 300 == 0:
                        trail.flush()
            except hats.ClosedError:
                trail.close()

        threads = in_threads(speak, 4)
        deadline = time.monotonic() + PATIENCE
        while min(accepted) < 1000 and time.monotonic() < deadline:
            time.sleep(0.01)
        trail.close()
        for thread in threads:
            thread.join()
        lines = self.lines()
        for n, count in enumerate(accepted):
            self.assertGreaterEqual(count, 1000)
            self.assertEqual([int(line.text) for line in lines if line.source == f"thread{n}"], list(range(count)))

    def test_short_segments_are_sealed_while_the_trail_is_open(self):
        self.open(segment=timedelta(milliseconds=200)).record("early")
        deadline = time.monotonic() + PATIENCE
        while not list(self.dir.glob("trail/*.zst")) or self.texts() != ["early"]:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)

    def test_what_was_flushed_survives_a_kill(self):
        self.python("""
            import hats, os
            trail = hats.Trail("trail")
            trail.record("durable")
            trail.flush()
            os.kill(os.getpid(), 9)
        """, exit=-9)
        self.open().close()
        self.assertEqual(self.texts(), ["durable"])

    def test_signal_handlers_may_record_and_raise_at_any_point(self):
        self.python("""
            import hats, signal
            def interrupt(*_):
                trail.record("interrupted", source="signals")
                raise KeyboardInterrupt
            signal.signal(signal.SIGALRM, interrupt)
            with hats.Trail("trail") as trail:
                for n in range(200):
                    try:
                        signal.setitimer(signal.ITIMER_REAL, 0.0001 + n * 1e-6)
                        while True:
                            trail.record("busy")
                    except KeyboardInterrupt:
                        pass
        """)
        self.assertEqual(len(self.lines(source="signals")), 200)

    def test_a_full_disk_raises_an_alarm_and_loses_nothing(self):
        done = self.python(FULL_DISK + """
            alarms = queue.Queue()
            with hats.Trail("trail", wait_when_full=False, on_alarm=alarms.put) as trail:
                limit(16)
                trail.record("first")
                assert raises(hats.DiskError, trail.flush, 0.2)
                assert "alarm disk" in alarms.get()
                accepted = 1
                while not raises(hats.DiskError, trail.record, os.urandom(1 << 19)):
                    accepted += 1
                limit(resource.RLIM_INFINITY)
                trail.flush()
            print(accepted)
        """)
        self.assertIn("hats: trail: alarm disk", done.stderr)
        self.assertEqual(len(self.lines()), int(done.stdout))

    def test_waiting_for_a_full_disk_lets_threads_run_and_can_be_interrupted(self):
        self.python(FULL_DISK + """
            def fill():
                while True:
                    trail.record(os.urandom(1 << 19))
            trail = hats.Trail("trail")
            limit(16)
            trail.record("first")
            signal.signal(signal.SIGINT, signal.default_int_handler)
            def interrupted(wait):
                threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
                wait()
            assert raises(KeyboardInterrupt, interrupted, fill)
            assert raises(KeyboardInterrupt, interrupted, trail.flush)
            assert raises(hats.DiskError, trail.close)
        """)


class Forking(TrailCase):
    def test_children_of_a_busy_parent_are_refused_and_can_have_their_own_trails(self):
        done = self.python("""
            import datetime, hats, logging, os, sys, threading
            logging.raiseExceptions = False
            trail = hats.Trail("trail", segment=datetime.timedelta(milliseconds=100))
            logging.basicConfig(handlers=[hats.Handler(trail)], format="%(message)s")
            stop, count = threading.Event(), 0
            def chatter():
                global count
                while not stop.wait(0.0001):
                    logging.error("parent %d", count)
                    count += 1
            thread = threading.Thread(target=chatter)
            thread.start()
            for n in range(5):
                if (child := os.fork()) == 0:
                    for call in (lambda: trail.record("child"), trail.flush):
                        try:
                            call()
                            os._exit(1)
                        except hats.ForkError:
                            pass
                    logging.error("child %d", n)
                    hats.create_trail(f"own{n}", name=f"own{n}")
                    hats.Trail(f"own{n}").record("mine")
                    sys.exit(0)  # which closes both trails, and shuts logging down
                assert os.waitpid(child, 0)[1] == 0
            stop.set()
            thread.join()
            print(count)
        """)
        self.assertEqual(self.texts(), [f"parent {n}" for n in range(int(done.stdout))])
        for n in range(5):
            self.assertIn(f"This line was not recorded: child {n}\n", done.stderr)
            self.assertEqual([line.text for line in hats.lines(f"own{n}", key=f"own{n}.pub.json")], ["mine"])


class Deleting(TrailCase):
    def test_nothing_is_durable_in_a_trail_that_was_deleted(self):
        errors = self.python("""
            import hats, shutil
            trail = hats.Trail("trail")
            trail.record("kept")
            trail.flush()
            shutil.rmtree("trail")
            trail.record("lost")
            trail.flush(1)
        """, exit=1).stderr
        self.assertIn("DiskError", errors)
        self.assertIn("was moved or deleted", errors)


if __name__ == "__main__":
    main()
