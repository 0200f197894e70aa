"""For the logging module."""

import json
import logging
from collections.abc import Mapping

from ._errors import Error, complain
from ._request import Path
from ._trail import Trail, bytes_of

to_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=str).encode


class Handler(logging.Handler):
    """Records each log message as one line of a trail, a traceback included.

    A message that is a dict is recorded as JSON, without the formatter, so that rules can read it.
    Its traceback becomes the member `exc_text`, and a value such as a datetime becomes its `str`. A
    dict that JSON still cannot hold, as with NaN in it, is recorded as text.

    A message that the trail refuses, as in the child of a fork, goes to standard error with the
    reason, whatever `logging.raiseExceptions` says.
    """

    def __init__(self, trail: Trail | Path, level: int | str = logging.NOTSET, *, source: str = "log") -> None:
        """`source` is the name of the log within the trail.

        `trail` is an open trail, which closing the handler leaves open. Or it is the directory of one,
        as in a `dictConfig`. The handler then opens it, and seals it when the handler is closed.
        """
        self._owns_trail = not isinstance(trail, Trail)
        self.trail = trail if isinstance(trail, Trail) else Trail(trail)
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

    def emit(self, record: logging.LogRecord) -> None:
        """Records the message."""
        line = b""
        try:
            line = self._line_of(record)
            self.trail.record(line, source=self.source)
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
            if self._owns_trail:
                self.trail.close()
        finally:
            super().close()
