"""The public C headers, as ctypes sees them. Every name is spelt as in C, and a test compares them."""

import os
from ctypes import (
    CDLL,
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char,
    c_char_p,
    c_int32,
    c_int64,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
    string_at,
)
from typing import Any

PREFIX = os.path.join(os.path.dirname(__file__), "_install")

HATS_EXIT_ERROR = 2
HATS_EXIT_FAULT = 4
HATS_AUDIT_TEXT = 0
HATS_AUDIT_JSON = 2
HATS_AUDIT_JSON_LINE = 3
HATS_AUDIT_JUNIT = 4
HATS_AUDIT_HTML = 5
HATS_LINE_UNFINISHED = 1
HATS_LINE_FRAGMENT = 2
HATS_LINES_GOT = 0
HATS_LINES_BUSY = 1
HATS_LINES_END = 2
HATS_PRODUCER_FAULT = 4
HATS_PRODUCER_TRAIL_FAIL_WHEN_FULL = 1
HATS_PRODUCER_TRAIL_SEAL_ON_SIGTERM = 2
HATS_PRODUCER_TRAIL_NOT_YET = 5

Note = CFUNCTYPE(None, c_void_p, c_char_p)


class hats_problem(Structure):
    _fields_ = (("exit_code", c_int32), ("message", c_char * 1024))


class hats_argument(Structure):
    _fields_ = (("name", c_char_p), ("value", c_char_p))


class hats_memory_file(Structure):
    _fields_ = (("name", c_char_p), ("data", c_char_p), ("size", c_size_t))


class hats_request(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("flags", c_uint32),
        ("logical_time", c_int64),
        ("arguments", POINTER(hats_argument)),
        ("argument_count", c_size_t),
        ("jobs", c_uint32),
        ("batch_size", c_uint32),
        ("cpu", c_char_p),
        ("progress", c_void_p),
        ("progress_context", c_void_p),
        ("heap_fill", c_uint32),
        ("settings_root", c_char_p),
        ("files", POINTER(hats_memory_file)),
        ("file_count", c_size_t),
        ("pipeline", c_void_p),
        ("max_unpacked", c_uint64),
    )


class hats_audit_request(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("run", POINTER(hats_request)),
        ("paths", POINTER(c_char_p)),
        ("path_count", c_size_t),
        ("checkpoints", c_char_p),
        ("shard_index", c_uint32),
        ("shard_count", c_uint32),
        ("verify", c_void_p),
        ("verify_context", c_void_p),
    )


class hats_line(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("flags", c_uint32),
        ("text", c_void_p),
        ("text_size", c_size_t),
        ("source", c_void_p),
        ("source_size", c_size_t),
        ("entry", c_uint64),
        ("machine", c_char_p),
        ("segment", c_uint64),
        ("time", c_int64),
    )


class hats_producer_error(Structure):
    _fields_ = (("kind", c_int32), ("message", c_char * 1024))


class hats_producer_trail_plan(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("name", c_char_p),
        ("tenant", c_char_p),
        ("public_key_path", c_char_p),
        ("key_path", c_char_p),
        ("passphrase", c_char_p),
    )


class hats_producer_trail_options(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("flags", c_uint32),
        ("segment_ms", c_int64),
        ("key", c_void_p),
        ("passphrase", c_char_p),
        ("note", Note),
        ("context", c_void_p),
    )


def _load(name: str) -> CDLL:
    return CDLL(os.path.join(PREFIX, "lib", f"lib{name}.so.1"))


def _declare(library: CDLL, name: str, returns: Any, *takes: Any) -> Any:
    function = library[name]
    function.restype = returns
    function.argtypes = takes
    return function


_problem = POINTER(hats_problem)
_request = POINTER(hats_request)
_error = POINTER(hats_producer_error)

_host = _load("hats")
hats_version = _declare(_host, "hats_version", c_char_p)
hats_time_from_text = _declare(_host, "hats_time_from_text", c_bool, c_char_p, POINTER(c_int64), _problem)
hats_pipeline_load = _declare(_host, "hats_pipeline_load", c_void_p, c_char_p, _problem)
hats_pipeline_free = _declare(_host, "hats_pipeline_free", None, c_void_p)
hats_verify = _declare(_host, "hats_verify", c_void_p, c_char_p, _request)
hats_result_json = _declare(_host, "hats_result_json", c_void_p, c_void_p)
hats_result_free = _declare(_host, "hats_result_free", None, c_void_p)

_audit = _load("hats-audit")
hats_audit_run = _declare(_audit, "hats_audit_run", c_void_p, POINTER(hats_audit_request))
hats_audit_merge = _declare(_audit, "hats_audit_merge", c_void_p, POINTER(hats_memory_file), c_size_t)
hats_audit_report = _declare(_audit, "hats_audit_report", c_void_p, c_void_p, c_uint32)
hats_audit_free = _declare(_audit, "hats_audit_free", None, c_void_p)

_lines = _load("hats-lines")
hats_lines_open = _declare(_lines, "hats_lines_open", c_void_p, c_char_p, _request, _problem)
hats_lines_close = _declare(_lines, "hats_lines_close", None, c_void_p)
hats_lines_input = _declare(_lines, "hats_lines_input", c_char_p, c_void_p, c_size_t)
hats_lines_verify = _declare(_lines, "hats_lines_verify", c_void_p, c_void_p, c_size_t)
hats_lines_next = _declare(_lines, "hats_lines_next", c_uint32, c_void_p, POINTER(hats_line), _problem)

_producer = _load("hats-producer")
hats_producer_trail_close = _declare(_producer, "hats_producer_trail_close", c_bool, c_void_p, _error)


class TrailPointer(c_void_p):
    """Frees its trail when nothing refers to it any more, and so when no call can be under way."""

    # Bound here, because a module's names may be gone when the interpreter ends.
    def __del__(self, close: Any = hats_producer_trail_close, error: Any = hats_producer_error) -> None:
        close(self, error())


hats_producer_trail_create = _declare(
    _producer, "hats_producer_trail_create", c_bool, c_char_p, POINTER(hats_producer_trail_plan), _error
)
hats_producer_trail_open = _declare(
    _producer, "hats_producer_trail_open", TrailPointer, c_char_p, POINTER(hats_producer_trail_options), _error
)
hats_producer_trail_add = _declare(
    _producer, "hats_producer_trail_add", c_bool, c_void_p, c_char_p, c_char_p, c_size_t, _error
)
hats_producer_trail_wait = _declare(_producer, "hats_producer_trail_wait", c_bool, c_void_p, c_int32, _error)
hats_producer_trail_finish = _declare(_producer, "hats_producer_trail_finish", c_bool, c_void_p, _error)

_free = _declare(CDLL(None), "free", None, c_void_p)


def take_text(pointer: int | None) -> str:
    """Copies and frees a string that a library allocated."""
    if pointer is None:
        raise MemoryError
    try:
        return string_at(pointer).decode()
    finally:
        _free(pointer)


def without_nul(text: bytes) -> bytes:
    """C would silently cut the text short there."""
    if 0 in text:
        raise ValueError("embedded null byte")
    return text
