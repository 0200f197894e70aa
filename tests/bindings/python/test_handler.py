"""hats.Handler."""

import json
import logging
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr
from enum import Enum
from io import StringIO
from types import MappingProxyType

import hats
from hatstest import main
from installed import TrailCase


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

    def test_a_handler_outlives_another_librarys_configuration_and_a_change_of_directory(self):
        done = self.python("""
            import hats, logging.config, os
            logging.basicConfig(handlers=[hats.Handler("trail")], format="%(message)s")
            logging.error("one")
            logging.config.dictConfig({"version": 1, "disable_existing_loggers": False})
            os.chdir("/")
            logging.error("two")
            logging.shutdown()
            os._exit(0)
        """)
        self.assertEqual((self.texts(), done.stderr), (["one", "two"], ""))

    def test_handlers_share_a_directory_while_one_keeps_closing_it(self):
        handlers = [hats.Handler(path, source=path) for path in ("trail", "./trail/", "trail/.")]

        def speak(handler):
            for n in range(60):
                handler.handle(logging.makeLogRecord({"msg": n}))
                if n % 20 == 19:
                    handler.close()

        with ThreadPoolExecutor(len(handlers)) as pool:
            list(pool.map(speak, handlers))
        lines = self.lines()
        for handler in handlers:
            self.assertEqual([int(line.text) for line in lines if line.source == handler.source], list(range(60)))

    def test_a_handler_on_a_new_trail_in_the_place_of_one_that_is_open(self):
        old = hats.Handler("trail")
        os.rename("trail", "old")
        hats.create_trail("trail", name="new")
        new = hats.Handler("trail")
        new.handle(logging.makeLogRecord({"msg": "new"}))
        with redirect_stderr(StringIO()):
            self.assertRaisesRegex(hats.DiskError, "moved or deleted", old.close)
        new.close()
        self.assertEqual([(line.machine, line.text) for line in hats.lines("trail", key="new.pub.json")], [("new", "new")])

    def test_the_child_of_a_fork_does_not_take_a_trail_that_the_handler_closed(self):
        done = self.python("""
            import hats, logging, os
            logging.basicConfig(handlers=[handler := hats.Handler("trail")], format="%(message)s")
            handler.close()
            if os.fork() == 0:
                logging.error("child")
            else:
                os.wait()
                logging.error("parent")
        """)
        self.assertEqual(self.texts(), ["parent"])
        self.assertIn("not recorded: child", done.stderr)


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

    def test_a_rule_sees_through_enums_bytes_sets_and_mappings(self):
        events = [Enum("Event", {"PAYMENT": "PAY"}).PAYMENT, b"PAY"]
        for event in events:
            self.logger.info({"event": event, "amount": 5000, "tags": {"a"}, "more": MappingProxyType({"b": 1})})
        self.trail.close()
        self.assertEqual(self.texts(), ['{"event":"PAY","amount":5000,"tags":["a"],"more":{"b":1}}'] * len(events))
        self.write("rules.yaml", "rules: [{code: L, message: Over., when: event == PAY, require: amount <= 1000}]")
        self.assertEqual(hats.verify("trail", key="app.pub.json", rules="rules.yaml").status, "FAILED")

    def test_a_line_that_is_not_recorded_is_shown(self):
        self.trail.close()
        with redirect_stderr(StringIO()) as errors:
            self.logger.info("late \x1b[2J")
            self.logger.info("%d", *["no number"])
        self.assertIn("the trail is closed. This line was not recorded: INFO late \\x1b[2J\n", errors.getvalue())
        self.assertIn("--- Logging error ---", errors.getvalue())


if __name__ == "__main__":
    main()
