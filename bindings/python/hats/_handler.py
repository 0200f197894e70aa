"""For the logging module."""

import json
import logging
import os
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum

from ._errors import ClosedError, Error, ForkError, complain
from ._process import this_process
from ._request import Path, encoded
from ._trail import Trail, bytes_of, source_name


def plain(value: object) -> object:
    """A value that JSON cannot hold, as a rule would spell it: "PAY", and not "Event.PAY"."""
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, (bytes, bytearray)):
        return value.decode(errors="backslashreplace")
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if isinstance(value, (set, frozenset)) else str(value)


to_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=plain).encode


def shared_trail(directory: bytes) -> Trail:
    """The open trail of all the handlers that name this directory."""
    process = this_process()
    # A new trail may have taken the place of one that is open.
    place = (directory, os.stat(directory).st_ino if os.path.exists(directory) else 0)
    with process.opening:
        trail = process.handlers_trails.get(place)
        if trail is None or trail.closed:
            if process.has_ended:
                raise ClosedError("the trail is closed, because Python is exiting")
            if trail is not None:
                with suppress(Error):  # whoever closed it was told
                    trail.close()  # waits, if another thread is still sealing it
            trail = process.handlers_trails[place] = Trail(directory)
        return trail


class Sealer(logging.Handler):
    """Has `logging.shutdown` close a trail. It knows no handler that is older than the last `dictConfig`."""

    def __init__(self, trail: Trail) -> None:
        self._trail = trail
        super().__init__()

    def close(self) -> None:
        self._trail.close()


class Handler(logging.Handler):
    """Records each log message as one line of a trail, a traceback included.

    A message that is a dict is recorded as JSON, without the formatter, so that rules can read it.
    Its traceback becomes the member `exc_text`. An Enum becomes its value, bytes become text, a set
    becomes a list, and any other object becomes its `str`. A dict that JSON still cannot hold, as
    with NaN in it, is recorded as text.

    A message that the trail refuses, as in the child of a fork, goes to standard error with the
    reason, whatever `logging.raiseExceptions` says.
    """

    def __init__(self, trail: Trail | Path, level: int | str = logging.NOTSET, *, source: str = "log") -> None:
        """`source` is the name of the log within the trail.

        `trail` is an open trail, which closing the handler leaves open. Or it is the directory of one,
        as in a `dictConfig`. The handler then opens it, and seals it when the handler is closed.
        A later message opens it again, since `dictConfig` closes handlers that stay in use.
        """
        source_name(source)
        self._directory: bytes | None = None
        if not isinstance(trail, Trail):
            self._directory = os.path.realpath(encoded(trail))
            trail = shared_trail(self._directory)
        self.trail = trail
        self.source = source
        super().__init__(level)

    def _line_of(self, record: logging.LogRecord) -> bytes:
        if isinstance(record.msg, dict) and not record.args:
            members: Mapping[str, object] = record.msg
            if record.exc_info:
                members = {**members, "exc_text": logging.Formatter().formatException(record.exc_info)}
            try:
                return bytes_of(to_json(members))
            except (TypeError, ValueError):
                pass
        return bytes_of(self.format(record))

    def _record(self, line: bytes) -> None:
        while True:
            try:
                return self.trail.record(line, source=self.source)
            except ClosedError as error:
                if self._directory is None or isinstance(error, ForkError):
                    raise
                self.trail = shared_trail(self._directory)
                self._sealer = Sealer(self.trail)

    def emit(self, record: logging.LogRecord) -> None:
        """Records the message."""
        line = b""
        try:
            line = self._line_of(record)
            self._record(line)
        except Error as error:
            complain(f"{error}. This line was not recorded: {line[:4096].decode(errors='replace')}")
        except Exception:  # noqa: BLE001 (as every handler does)
            self.handleError(record)

    def flush(self) -> None:
        """Waits until the messages are durable."""
        if not self.trail.closed:
            self.trail.flush()

    def close(self) -> None:
        """Seals the trail, if the handler opened it."""
        try:
            if self._directory is not None:
                self.trail.close()
        finally:
            super().close()
