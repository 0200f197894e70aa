"""hats.Trail and hats.Handler."""

import json
import logging
import os
import pickle
import threading
import time
from contextlib import redirect_stderr
from datetime import timedelta
from io import StringIO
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
            self.assertRaisesRegex(hats.InputError, "already running", hats.Trail, "trail")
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

    def test_a_forgotten_trail_is_sealed_at_exit_under_a_daemon_thread(self):
        done = self.python("""
            import atexit, contextlib, gc, hats, threading
            trail = hats.Trail("trail")
            def chatter(trail):
                while True:
                    with contextlib.suppress(hats.ClosedError):
                        trail.record("chatter", source="daemon")
            threading.Thread(target=chatter, args=[trail], daemon=True).start()
            atexit.register(trail.record, "last")
            trail.record("first")
            del trail
            gc.collect()
        """)
        self.assertEqual((self.texts(source="messages"), done.stderr), (["first", "last"], ""))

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

    def test_a_multiprocessing_child_that_forgets_to_close(self):
        self.write("program.py", """
import hats, multiprocessing
def work(method):
    hats.Trail("trail").record(method)
if __name__ == "__main__":
    for method in ("fork", "forkserver", "spawn"):
        child = multiprocessing.get_context(method).Process(target=work, args=[method])
        child.start()
        child.join()
""")
        self.run_program("python", "program.py", exit=0)
        self.assertEqual(self.texts(), ["fork", "forkserver", "spawn"])

    def test_the_workers_of_a_pool_that_is_terminated(self):
        self.write("program.py", """
import hats, multiprocessing
def start():
    global trail
    trail = hats.Trail("trail")
def work(n):
    trail.record(str(n))
if __name__ == "__main__":
    for method in ("fork", "spawn"):
        with multiprocessing.get_context(method).Pool(1, start) as pool:
            pool.map(work, range(50))
""")
        self.run_program("python", "program.py", exit=0)
        self.assertEqual(self.texts(), [str(n) for n in range(50)] * 2)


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


class Configuring(TrailCase):
    def test_a_handler_opens_and_seals_a_directory(self):
        self.python("""
            import datetime, logging.config
            config = {"version": 1, "handlers": {"h": {"class": "hats.Handler", "trail": "trail"}}, "root": {"handlers": ["h"]}}
            for day in (1, 2):
                logging.config.dictConfig(config)
                logging.error({"day": datetime.date(2026, 5, day)})
        """)
        self.assertEqual(self.texts(), ['{"day":"2026-05-01"}', '{"day":"2026-05-02"}'])


class Logging(TrailCase):
    def setUp(self):
        super().setUp()
        self.trail = self.open()
        self.handler = hats.Handler(self.trail, logging.INFO)
        self.handler.setFormatter(logging.Formatter("%(levelname)s %(message)s"))
        self.logger = logging.getLogger(self.id())
        self.logger.setLevel(logging.DEBUG)
        self.logger.addHandler(self.handler)

    def test_text_dicts_and_tracebacks(self):
        self.logger.debug("too quiet")
        self.logger.info("order %d", 17)
        self.handler.close()  # as logging.config does to handlers that stay in use
        self.logger.info({"amount": float("nan")})
        try:
            raise KeyError("lost")
        except KeyError:
            self.logger.exception("failed")
            self.logger.exception({"event": "FAIL"})
        self.handler.flush()
        self.trail.close()
        first, odd, traceback, as_json = self.texts(source="log")
        self.assertEqual((first, odd), ("INFO order 17", "INFO {'amount': nan}"))
        self.assertRegex(traceback, "(?s)^ERROR failed\nTraceback.*KeyError")
        self.assertEqual(json.loads(as_json), {"event": "FAIL", "exc_text": traceback.partition("\n")[2]})

    def test_a_line_that_is_not_recorded_is_shown(self):
        self.trail.close()
        with redirect_stderr(StringIO()) as errors:
            self.logger.info("late \x1b[2J")
            self.logger.info("%d", *["no number"])
        self.assertIn("the trail is closed. This line was not recorded: INFO late \\x1b[2J\n", errors.getvalue())
        self.assertIn("--- Logging error ---", errors.getvalue())


if __name__ == "__main__":
    main()
