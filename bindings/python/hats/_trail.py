"""Recording.

No lock is taken here, so neither a signal handler, nor KeyboardInterrupt, nor a fork can meet one
that is held. The library orders recording against closing, and the C object is freed only with its
TrailPointer.
"""

from __future__ import annotations

import json
import math
import os
import threading
import time
from collections.abc import Callable, Mapping
from ctypes import sizeof
from datetime import timedelta
from queue import SimpleQueue
from typing import Any

from . import _native as c
from ._errors import (
    ClosedError,
    DiskError,
    Error,
    ForkError,
    InputError,
    complain,
    error_of,
    printable,
)
from ._process import this_process
from ._request import MILLISECOND, Path, count_of, encoded

# A wait in C cannot be interrupted, so Python looks for signals this often.
PAUSE_SECONDS = 0.05

to_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


def optional_text(text: str | bytes | None) -> bytes | None:
    return None if text is None else c.without_nul(text.encode() if isinstance(text, str) else text)


def source_name(source: str) -> bytes:
    if not isinstance(source, str):
        raise TypeError(f"a source is named by text, and not by {type(source).__name__}")
    return c.without_nul(source.encode())


def create_trail(
    directory: Path,
    *,
    name: str,
    tenant: str | None = None,
    public_key: Path | None = None,
    signing_key: Path | None = None,
    passphrase: str | bytes | None = None,
    exist_ok: bool = False,
) -> None:
    """Makes a trail in a new or empty directory, as `hats trail init` does.

    `name` is what people call the trail, such as the host's name. `tenant` says whose logs they are.

    It makes a key, keeps the secret half in the trail, and writes the public half to the new file
    `public_key`, by default NAME.pub.json in the current directory. Give that file to auditors. Or
    it uses `signing_key`, a file from `hats keygen`. `passphrase` encrypts the new key, or unlocks
    the given one.

    With `exist_ok`, a trail that is already there is left as it is.
    """
    if passphrase is not None and not passphrase:
        raise ValueError("the passphrase is empty; give None for a key that is not encrypted")
    if exist_ok and os.path.isdir(os.path.join(encoded(directory), b".recorder")):
        return
    if public_key is None and signing_key is None:
        public_key = f"{name}.pub.json"
    plan = c.hats_producer_trail_plan(
        size=sizeof(c.hats_producer_trail_plan),
        name=optional_text(name),
        tenant=optional_text(tenant),
        public_key_path=None if public_key is None else encoded(public_key),
        key_path=None if signing_key is None else encoded(signing_key),
        passphrase=optional_text(passphrase),
    )
    error = c.hats_producer_error()
    if not c.hats_producer_trail_create(encoded(directory), plan, error):
        raise error_of(error.kind, error.message)


def bytes_of(message: object) -> bytes:
    # A lone surrogate becomes \udc80 or the like, which in JSON is its proper escape.
    if isinstance(message, str):
        return message.encode("utf-8", "backslashreplace")
    if isinstance(message, dict):
        return to_json(message).encode("utf-8", "backslashreplace")
    if isinstance(message, (bytes, bytearray, memoryview)):
        return bytes(message)
    if isinstance(message, Mapping):
        return bytes_of(dict(message))
    raise TypeError(f"a message is text, bytes or a dict, and not {type(message).__name__}")


class Trail:
    """A trail that is open for recording. Any thread may use it.

        with hats.Trail("trail") as trail:
            trail.record({"event": "PAY", "amount_cents": 1200})

    One process has a trail open at a time. In the child of a fork, `record` and `flush` raise
    `ForkError`, and `close` does nothing. A trail that you do not close is closed when Python exits,
    or when SIGTERM ends it, unless something has set a handler for that signal.
    """

    def __init__(
        self,
        directory: Path,
        *,
        source: str = "messages",
        passphrase: str | bytes | None = None,
        segment: timedelta | None = None,
        wait_when_full: bool = True,
        on_alarm: Callable[[str], object] | None = None,
    ) -> None:
        """Opens a trail that `create_trail` or `hats trail init` made, and seals what a crash left.

        - `source`: the name of the log that `record` writes to by default.
        - `passphrase`: unlocks the trail's key, if that is encrypted.
        - `segment`: how often lines are sealed, which lets them be verified. By default every hour.
        - `wait_when_full`: when the disk takes nothing and some megabytes are waiting, `record`
          waits. If this is false it raises `DiskError`.
        - `on_alarm`: is told when an alarm, such as a full disk, is raised or cleared. It runs on a
          thread of its own. Alarms also go to standard error.
        """
        if on_alarm is not None and not callable(on_alarm):
            raise TypeError(f"on_alarm is a function, and not {type(on_alarm).__name__}")
        self._source = source_name(source)
        self._directory = os.path.realpath(encoded(directory))
        self._waits_when_full = wait_when_full
        self._process = os.getpid()
        self._is_closed = False
        alarms: SimpleQueue[str | None] = SimpleQueue()
        self._alarms = alarms

        def note(_context: object, text: bytes) -> None:
            if on_alarm is not None:
                alarms.put(printable(text))
            complain(f"{os.fsdecode(directory)}: {printable(text)}")

        self._options = c.hats_producer_trail_options(
            size=sizeof(c.hats_producer_trail_options),
            flags=c.HATS_PRODUCER_TRAIL_FAIL_WHEN_FULL | c.HATS_PRODUCER_TRAIL_SEAL_ON_SIGTERM,
            segment_ms=count_of("segment, in milliseconds,", None if segment is None else segment // MILLISECOND, 63),
            passphrase=optional_text(passphrase),
            note=c.Note(note),
        )
        error = c.hats_producer_error()
        self._pointer = c.hats_producer_trail_open(encoded(directory), self._options, error)
        self._options.passphrase = None
        open_trails = this_process().trails
        if not self._pointer:
            if any(trail._directory == self._directory for trail in open_trails.copy()):
                raise InputError(printable(f"{os.fsdecode(directory)}: this process has the trail open already; share one Trail"))
            raise error_of(error.kind, error.message)
        open_trails.add(self)
        if on_alarm is not None:
            threading.Thread(target=relay, args=(alarms, on_alarm), name="hats alarms", daemon=True).start()

    def record(self, message: str | bytes | bytearray | memoryview | Mapping[str, Any], *, source: str | None = None) -> None:
        """Records one line, which is durable within a second. One thread's lines keep their order.

        Text is stored as UTF-8, and a dict as one line of JSON. A message stays one line of the trail
        even if it holds line feeds: `lines`, rules and the web page see it whole. Only the plain text of
        `hats show` does not tell such a message from several.

        If this raises an `Error`, nothing was recorded. Nor is a dict that JSON cannot hold: NaN
        raises ValueError, and a value of another type raises TypeError.
        """
        data = bytes_of(message)
        name = self._source if source is None else source_name(source)
        error = c.hats_producer_error()
        while not c.hats_producer_trail_add(self._pointer, name, data, len(data), error):
            if error.kind != c.HATS_PRODUCER_TRAIL_NOT_YET or not self._waits_when_full:
                raise self._exception(error)
            time.sleep(PAUSE_SECONDS)

    def flush(self, timeout: float | None = None) -> None:
        """Waits until all that was recorded would survive a crash or a power cut.

        After `timeout` seconds it raises `DiskError`. The lines are then still on their way, so do
        not record them again.
        """
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        error = c.hats_producer_error()
        pause = PAUSE_SECONDS
        while True:
            left = max(deadline - time.monotonic(), 0)
            if c.hats_producer_trail_wait(self._pointer, math.ceil(min(pause, left) * 1000), error):
                return
            if error.kind != c.HATS_PRODUCER_TRAIL_NOT_YET:
                raise self._exception(error)
            if left <= pause:
                raise DiskError(f"the lines are not durable after {timeout} s, and are still waiting for the disk")
            # Each try also waits for other threads' newer lines, so it must outlast a slow sync.
            pause = min(pause * 2, 60)

    def close(self) -> None:
        """Seals all that was recorded, so that it can be verified. It may be called again.

        A line that another thread is recording is either sealed or refused with `ClosedError`. If
        the disk is full this raises `DiskError`, and only what was durable is kept.
        """
        self._is_closed = True
        error = c.hats_producer_error()
        is_sealed = c.hats_producer_trail_finish(self._pointer, error)
        this_process().trails.discard(self)
        self._alarms.put(None)
        if not is_sealed:
            is_fault = error.kind == c.HATS_PRODUCER_FAULT
            raise error_of(error.kind, error.message) if is_fault else DiskError(printable(error.message))

    @property
    def closed(self) -> bool:
        """Whether this process can no longer record here: after `close`, or in the child of a fork."""
        return self._is_closed or os.getpid() != self._process

    def __enter__(self) -> Trail:  # noqa: PYI034 (typing.Self needs Python 3.11)
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __reduce__(self) -> str:
        raise TypeError("a Trail cannot be copied or sent to another process; give each process its own")

    def _exception(self, error: c.hats_producer_error) -> Error:
        if os.getpid() != self._process:
            return ForkError(printable(error.message))
        if error.kind == c.HATS_PRODUCER_TRAIL_NOT_YET:
            return DiskError(printable(error.message))
        if self._is_closed:
            return ClosedError(printable(error.message))
        return error_of(error.kind, error.message)


def relay(alarms: SimpleQueue[str | None], on_alarm: Callable[[str], object]) -> None:
    """On the trail's own thread, a callback that logs to the trail could wait for itself."""
    while (text := alarms.get()) is not None:
        try:
            on_alarm(text)
        except Exception as error:  # noqa: BLE001 (later alarms must still get through)
            complain(f"on_alarm raised {error!r}")
