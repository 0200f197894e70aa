"""From Python's values to the request that the libraries take."""

import os
import time
from collections.abc import Iterable, Mapping
from ctypes import c_int64, sizeof
from datetime import date, datetime, timedelta, timezone
from typing import TypeAlias

from . import _native as c
from ._errors import error_of

Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Paths: TypeAlias = Path | Iterable[Path]
Texts: TypeAlias = str | Iterable[str]
Time: TypeAlias = datetime | date | str
Duration: TypeAlias = timedelta | str
Option: TypeAlias = Paths | Time | Duration | bool | None

MILLISECOND = timedelta(milliseconds=1)


def encoded(path: Path) -> bytes:
    return c.without_nul(os.fsencode(path))


def spelt(name: str, value: object) -> bytes:
    """One value, as it would be written on the command line."""
    if isinstance(value, datetime):
        if value.utcoffset() is None:
            raise ValueError(f"{name}: the datetime has no time zone; give it one, such as timezone.utc")
        return value.astimezone(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z").encode()
    if isinstance(value, date):
        return value.isoformat().encode()
    if isinstance(value, timedelta):
        return f"{value // MILLISECOND}ms".encode()
    if isinstance(value, (str, bytes, os.PathLike)):
        return encoded(value)
    raise TypeError(f"{name} cannot be of type {type(value).__name__}")


def each_spelt(name: str, value: object) -> list[bytes]:
    """One value or several. None at all is refused: a search that found no file must not skip a check."""
    if isinstance(value, (str, bytes, os.PathLike)) or not isinstance(value, Iterable):
        return [spelt(name, value)]
    values = [spelt(name, item) for item in value]
    if not values:
        raise ValueError(f"{name} is empty")
    return values


def count_of(name: str, value: int | None, bits: int) -> int:
    """0 stands for the default. ctypes would silently wrap a number that does not fit."""
    if value is not None and not 0 < value < 1 << bits:
        raise ValueError(f"{name} must be from 1 to {(1 << bits) - 1}")
    return value or 0


def logical_time(at: Time | None) -> int:
    text = b"now" if at is None else spelt("at", at)
    if text.lower() == b"now":
        return time.time_ns() // 1_000_000
    milliseconds, problem = c_int64(), c.hats_problem()
    if not c.hats_time_from_text(text, milliseconds, problem):
        raise error_of(problem.exit_code, b"at " + problem.message)
    return milliseconds.value


def request_of(
    at: Time | None, jobs: int | None, keywords: Mapping[str, object], options: Mapping[str, Option] | None = None
) -> c.hats_request:
    """The library refuses a name that no stage takes. ctypes keeps what the request points to alive."""
    options = options or {}
    given = [*keywords.items(), *((name, value) for name, value in options.items() if not isinstance(value, bool))]
    pairs: list[tuple[str, bytes | None]] = [(name, None) for name, value in options.items() if value is True]
    pairs += [(name, text) for name, value in given if value is not None for text in each_spelt(name, value)]
    arguments = [c.hats_argument(encoded(name.replace("_", "-")), text) for name, text in pairs]
    return c.hats_request(
        size=sizeof(c.hats_request),
        logical_time=logical_time(at),
        arguments=(c.hats_argument * len(arguments))(*arguments),
        argument_count=len(arguments),
        jobs=count_of("jobs", jobs, 32),
    )
