"""Runs one of 1.0's own test files, and keeps the input of each call that it makes of hats.

Usage: harvest.py TEST_FILE OUTPUT, in that test's environment. OUTPUT is a pickled list of calls.
"""

import pickle
import runpy
import sys
from pathlib import Path
from typing import Any
from unittest import mock

import hatstest
from calls import Call, files_of

LARGEST_INPUT = 2 << 20  # what is larger tests a limit, not a result


def has_a_fixed_answer(args: list[str]) -> bool:
    if args[0] == "verify":
        return "json" in args and "--at" in args and "now" not in args
    return args[0] == "matrix" and ("rebuild" not in args or "json" in args)


def captured(name: str, scratch: Path, args: list[str], stdin: bytes) -> Call | None:
    """None if the input is too large, or names a path of this machine."""
    call = Call(name, [], stdin=stdin)
    for word in args:
        path = scratch / word
        if word and len(word) < 250 and path.exists():
            if Path(word).is_absolute():
                word = f"./{path.relative_to(scratch)}" if path.is_relative_to(scratch) else f"./{path.name}"
            call.files |= files_of(path, word)
        call.args.append(word.replace(f"{scratch}/", ""))
    contents = b"".join(content or b"" for content in call.files.values())
    if len(contents) + len(stdin) > LARGEST_INPUT or bytes(hatstest.BUILD) in contents or bytes(scratch) in contents:
        return None
    return call


def main(test_file: str, output: str) -> None:
    calls: list[Call] = []
    original = hatstest.Case.hats

    def spy(case: hatstest.Case, *args: object, **options: Any) -> Any:
        words = [str(word) for word in args]
        if has_a_fixed_answer(words):
            name = f"{Path(test_file).stem} {case.id().partition('.')[2]} {len(calls)}"
            call = captured(name, case.dir, words, options.get("stdin") or b"")
            if call:
                calls.append(call)
            else:
                print("left out:", case.id(), file=sys.stderr)
        return original(case, *args, **options)

    sys.argv = [test_file, "--quiet"]
    with mock.patch.object(hatstest.Case, "hats", spy):
        runpy.run_path(test_file, run_name="__main__")
    Path(output).write_bytes(pickle.dumps(calls))


if __name__ == "__main__":
    main(*sys.argv[1:])
