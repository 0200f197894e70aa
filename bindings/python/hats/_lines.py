"""`hats show`: the lines that verifying has vouched for."""

import os
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from ctypes import sizeof, string_at
from dataclasses import dataclass
from datetime import datetime, timezone
from itertools import count

from . import _native as c
from ._errors import NotVerifiedError, error_of, printable
from ._request import (
    MILLISECOND,
    Duration,
    Option,
    Path,
    Paths,
    Texts,
    Time,
    encoded,
    request_of,
)
from ._results import Result, result_of

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


@dataclass(slots=True)
class Line:
    """One verified line."""

    data: bytes
    """Exactly what was recorded, without the line's end. It can be any bytes."""
    source: str
    """The name of its log."""
    entry: int
    """Its number in the trail, or its line's number in a bundle's log."""
    machine: str | None
    """The trail's name. None in a bundle's log."""
    time_ms: int | None
    """When it was recorded, in milliseconds since 1970. None in a bundle's log."""
    is_unfinished: bool
    """It was recorded without a line's end."""
    is_fragment: bool
    """It is only part of a line. The rest is withheld, lost, or was not verified."""

    @property
    def text(self) -> str:
        """`data` as UTF-8, with U+FFFD for what is not."""
        return self.data.decode(errors="replace")

    @property
    def time(self) -> datetime | None:
        """`time_ms` as a datetime in UTC."""
        return None if self.time_ms is None else EPOCH + self.time_ms * MILLISECOND


@contextmanager
def opened(path: bytes, request: c.hats_request) -> Iterator[int]:
    problem = c.hats_problem()
    reader = c.hats_lines_open(path, request, problem)
    if reader is None:
        raise error_of(problem.exit_code, problem.message)
    try:
        yield reader
    finally:
        c.hats_lines_close(reader)


def inputs_of(reader: int) -> Iterator[str]:
    for index in count():
        if (path := c.hats_lines_input(reader, index)) is None:
            return
        yield os.fsdecode(path)


def lines_of_input(reader: int) -> Iterator[Line]:
    line, problem = c.hats_line(size=sizeof(c.hats_line)), c.hats_problem()
    while (step := c.hats_lines_next(reader, line, problem)) != c.HATS_LINES_END:
        if step == c.HATS_LINES_GOT:
            machine = line.machine
            yield Line(
                string_at(line.text, line.text_size),
                string_at(line.source, line.source_size).decode(errors="surrogateescape"),
                line.entry,
                None if machine is None else machine.decode(),
                None if machine is None else line.time,
                bool(line.flags & c.HATS_LINE_UNFINISHED),
                bool(line.flags & c.HATS_LINE_FRAGMENT),
            )
        elif step != c.HATS_LINES_BUSY:
            raise error_of(problem.exit_code, problem.message)


def walk(path: bytes, request: c.hats_request, must_pass: bool, results: dict[str, Result]) -> Generator[Line, None, None]:
    with opened(path, request) as reader:
        for index, name in enumerate(inputs_of(reader)):
            result = results[name] = result_of(c.hats_lines_verify(reader, index))
            if must_pass and not result:
                error = NotVerifiedError(f"{printable(name)} is {result}")
                error.result, error.exit_code = result, result.exit_code
                raise error
            yield from lines_of_input(reader)


class Lines(Iterator[Line]):
    """What `lines` returns: an iterator, for one thread at a time."""

    results: dict[str, Result]
    """The result for each trail that the loop has reached, by its path."""

    def __init__(self, path: bytes, request: c.hats_request, must_pass: bool) -> None:
        self.results = {}
        self._walk = walk(path, request, must_pass, self.results)

    def __next__(self) -> Line:
        return next(self._walk)

    def close(self) -> None:
        """Closes the files now. Reaching the end does that too, and so does dropping the iterator."""
        self._walk.close()


def lines(
    path: Path,
    *,
    key: Paths | None = None,
    trust: Path | None = None,
    signer: Texts | None = None,
    since: Time | None = None,
    until: Time | None = None,
    source: Texts | None = None,
    checkpoint: Paths | None = None,
    max_gap: Duration | None = None,
    payloads: Path | None = None,
    options: Mapping[str, Option] | None = None,
    at: Time | None = None,
    jobs: int | None = None,
    must_pass: bool = True,
) -> Lines:
    """Yields verified lines, in the order in which they were recorded, one trail after another.

    `path` is a trail, an export, a directory of trails, or a log with its bundle beside it. The
    keywords are as for `verify`, but it takes no rules. Nothing is read until the loop starts, and
    memory does not grow with the number of lines.

    Each trail is verified before its first line. Unless it is VERIFIED, the loop raises
    `NotVerifiedError` there. With `must_pass=False` it goes on, and yields the lines that match
    their signatures. Some may then be missing, and their signer may be nobody that you trust, so
    look at the iterator's `results`.
    """
    whom = {"key": key, "trust": trust, "signer": signer}
    scope = {"since": since, "until": until, "source": source}
    checks = {"payloads": payloads, "checkpoint": checkpoint, "max_gap": max_gap}
    request = request_of(at, jobs, {**whom, **scope, **checks}, options)
    return Lines(encoded(path), request, must_pass is not False)


def trails(path: Path) -> list[str]:
    """The path of each trail in an export or beneath a directory, to give to `verify` or `lines`.

    Where there is none, the list has `path` itself, so that a loop cannot pass by checking nothing.
    """
    request = request_of(None, None, {})
    with opened(encoded(path), request) as reader:
        return list(inputs_of(reader))
