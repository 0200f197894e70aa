"""However a process ends, short of a kill, its trails are sealed with every line."""

import re

import hats
from hatstest import SOURCE, main
from installed import PATIENCE, TrailCase

METHODS = ["fork", "forkserver", "spawn"]


class Exiting(TrailCase):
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

    def test_hooks_that_are_older_than_the_import_still_record(self):
        for trail in ("'trail'", "hats.Trail('trail')"):
            done = self.python(f"""
                import atexit
                atexit.register(lambda: handler.handle(logging.makeLogRecord({{"msg": "hook"}})))
                import logging.handlers, hats
                handler = hats.Handler({trail})
                logging.basicConfig(handlers=[logging.handlers.MemoryHandler(100, target=handler)])
                logging.warning("buffered")
            """)
            self.assertEqual(done.stderr, "")
        self.assertEqual(self.texts(), ["buffered", "hook"] * 2)

    def test_a_trail_that_a_hook_opens_is_sealed(self):
        self.python("import atexit, hats; atexit.register(lambda: hats.Trail('trail').record('hook'))")
        self.assertEqual(self.texts(), ["hook"])

    def test_sigterm_seals_every_trail_while_the_gil_is_held(self):
        hats.create_trail("other", name="other")
        done = self.python("""
            import hats, itertools, os, signal
            for name in ("trail", "other"):
                hats.Trail(name).record(name)
            os.kill(os.getpid(), signal.SIGTERM)
            sum(itertools.repeat(0))
        """, exit=-15)
        self.assertEqual((self.texts(), done.stderr), (["trail"], ""))
        self.assertEqual([line.text for line in hats.lines("other", key="other.pub.json")], ["other"])

    def test_the_guides_handler_outlasts_a_server_that_borrows_sigterm(self):
        recipe = re.search(r"`(signal\.signal\(.*?)`", (SOURCE / "docs/guides/python.md").read_text())[1]
        self.python(f"""
            import hats, logging, signal, sys, uvicorn
            async def app(scope, receive, send):
                await receive()
                await send({{"type": "lifespan.startup.complete"}})
                await receive()
                logging.error("down")
                await send({{"type": "lifespan.shutdown.complete"}})
            logging.basicConfig(handlers=[hats.Handler("trail")], format="%(message)s")
            {recipe}
            logging.error("up")
            async def terminate():  # which the server calls once it is serving
                signal.raise_signal(signal.SIGTERM)
            uvicorn.Server(uvicorn.Config(app, host="127.0.0.1", port=0, callback_notify=terminate)).run()
        """, exit=143)
        self.assertEqual(self.texts(), ["up", "down"])

    def test_the_programs_own_handler_keeps_sigterm(self):
        self.python("""
            import hats, signal, sys
            trail = hats.Trail("trail")
            signal.signal(signal.SIGTERM, lambda *_: (trail.record("handled"), sys.exit(143)))
            signal.raise_signal(signal.SIGTERM)
        """, exit=143)
        self.assertEqual(self.texts(), ["handled"])


class Workers(TrailCase):
    def run_worker(self, work, then="pass", exit=0):
        """`work` is the body of a worker, which is started in each way. The parent has a trail too."""
        hats.create_trail("parent", name="parent", exist_ok=True)
        self.write("program.py", f"""
import hats, itertools, multiprocessing, threading, time
def work(method, ready):{work}
if __name__ == "__main__":
    hats.Trail("parent")
    for method in {METHODS}:
        context = multiprocessing.get_context(method)
        child = context.Process(target=work, args=[method, ready := context.Event()])
        child.start()
        {then}
        child.join()
        assert child.exitcode == {exit}, child.exitcode
""")
        self.assertEqual(self.run_program("python", "program.py", exit=0, timeout=PATIENCE).stderr, "")
        self.assertEqual(self.texts(), METHODS)

    def test_one_that_forgets_to_close(self):
        self.run_worker("""
    hats.Trail("trail").record(method)""")

    def test_a_thread_that_records_after_the_worker_has_returned(self):
        self.run_worker("""
    trail = hats.Trail("trail")
    threading.Thread(target=lambda: (threading.main_thread().join(), trail.record(method))).start()""")

    def test_a_thread_that_opens_the_trail_after_the_worker_has_returned(self):
        self.run_worker("""
    threading.Thread(target=lambda: (threading.main_thread().join(), hats.Trail("trail").record(method))).start()""")

    def test_one_that_is_terminated_in_a_long_call_with_a_trail_from_another_thread(self):
        self.run_worker("""
    thread = threading.Thread(target=lambda: hats.Trail("trail").record(method))
    thread.start()
    thread.join()
    ready.set()
    sum(itertools.repeat(0))""", then="ready.wait(); child.terminate()", exit=-15)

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


if __name__ == "__main__":
    main()
