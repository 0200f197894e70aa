"""The exceptions. A wrong type or value of an argument is Python's own TypeError or ValueError."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from ._native import HATS_EXIT_ERROR, HATS_EXIT_FAULT

if TYPE_CHECKING:
    from ._results import Audit, Result


def printable(text: str | bytes) -> str:
    """A message may quote evidence, which must not reach a terminal as it is."""
    if isinstance(text, bytes):
        text = text.decode(errors="backslashreplace")
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def complain(text: str) -> None:
    """Tells whoever reads standard error, where there is no caller to raise an exception to."""
    if sys.stderr is not None:
        sys.stderr.write(f"hats: {printable(text)}\n")
        sys.stderr.flush()


class Error(Exception):
    """The base of this package's exceptions."""

    exit_code: int = HATS_EXIT_ERROR
    """What the `hats` command would exit with."""

    result: Result | Audit | None = None
    """The result with the status ERROR, if it came to one. An audit's has all the other machines."""


class InputError(Error):
    """A file or an option cannot be used, so there is no verdict. This is exit code 2."""


class FaultError(Error):
    """hats itself failed, for example because memory ran out. This is exit code 4."""

    exit_code = HATS_EXIT_FAULT


class NotVerifiedError(Error):
    """`lines` met evidence that is FAILED, CHAIN_BREAK or PARTIAL. `result` says why."""

    result: Result


class ClosedError(Error):
    """The message was not recorded, because the trail is closed."""


class ForkError(ClosedError):
    """The trail was opened by this process's parent, and only the parent can write to it."""


class DiskError(Error):
    """The trail's disk is not taking messages, for example because it is full."""


def error_of(exit_code: int, message: str | bytes, result: Result | Audit | None = None) -> Error:
    error = (FaultError if exit_code == HATS_EXIT_FAULT else InputError)(printable(message))
    error.result = result
    return error
