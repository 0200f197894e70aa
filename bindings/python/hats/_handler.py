"""For the logging module."""

import logging
from collections.abc import Mapping

from ._errors import Error, complain
from ._trail import Trail, bytes_of


class Handler(logging.Handler):
    """Records each log message as one line of a trail, a traceback included.

    A message that is a dict is recorded as JSON, without the formatter, so that rules can read it.
    Its traceback becomes the member `exc_text`. A dict that JSON cannot hold is recorded as text.

    A message that the trail refuses, as in the child of a fork, goes to standard error with the
    reason, whatever `logging.raiseExceptions` says. Closing the handler leaves the trail open.
    """

    def __init__(self, trail: Trail, level: int | str = logging.NOTSET, *, source: str = "log") -> None:
        """`source` is the name of the log within the trail."""
        if not isinstance(trail, Trail):
            raise TypeError("give the handler an open trail, as in hats.Handler(hats.Trail(directory))")
        super().__init__(level)
        self.trail = trail
        self.source = source

    def _line_of(self, record: logging.LogRecord) -> bytes:
        if isinstance(record.msg, dict) and not record.args:
            members: Mapping[str, object] = record.msg
            if record.exc_info:
                members = {**members, "exc_text": logging.Formatter().formatException(record.exc_info)}
            try:
                return bytes_of(members)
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
