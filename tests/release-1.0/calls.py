"""Calls of hats, what release 1.0 answered to them, and how an answer of today is compared."""

import hashlib
import json
import lzma
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

DATA = Path(__file__).resolve().parent / "data"
AT = "2026-05-15T14:30:00Z"

# These members must keep their type, but their text may change. The last is a digest of the others' text.
WORDING = frozenset({"verifier_version", "error", "message", "detail", "not_checked", "results_digest"})

# The exit code and every value of the output, by JSON Pointer.
Answer = dict[str, str]


@dataclass
class Call:
    """Arguments of hats, with its standard input and the files of its directory (None is a directory)."""

    name: str
    args: list[str]
    files: dict[str, bytes | None] = field(default_factory=dict)
    stdin: bytes = b""


def verify(*args: str) -> list[str]:
    return ["verify", "--format", "json", "--at", AT, *args]


def files_of(path: Path, name: str) -> dict[str, bytes | None]:
    """A file, or a directory with all beneath it but links and devices, as if it were called `name`."""
    paths = [each for each in (path, *sorted(path.rglob("*")))
             if not each.is_symlink() and (each.is_dir() or each.is_file())]
    return {str(name / each.relative_to(path)): None if each.is_dir() else each.read_bytes() for each in paths}


def members(value: Any, pointer: str = "") -> Iterator[tuple[str, str]]:
    """An object may gain members, so it is only said to be one. An array must keep its length."""
    if pointer.rpartition("/")[2] in WORDING and isinstance(value, (str, list)):
        yield pointer, f"any {type(value).__name__}"
    elif isinstance(value, dict):
        yield pointer, "an object"
        for name, member in value.items():
            yield from members(member, pointer + "/" + name.replace("~", "~0").replace("/", "~1"))
    elif isinstance(value, list):
        yield pointer, f"an array of {len(value)}"
        for index, item in enumerate(value):
            yield from members(item, f"{pointer}/{index}")
    else:
        yield pointer, json.dumps(value)


def answer_of(args: list[str], exit_code: int, stdout: bytes) -> Answer:
    if "json" in args and stdout:
        return {"exit": str(exit_code), **dict(members(json.loads(stdout)))}
    return {"exit": str(exit_code), "stdout": stdout.decode("latin-1")}


def digested(answer: Answer) -> Answer:
    """For data that is not ours to publish: the names of the members, and digests of their values."""
    return {name: hashlib.sha256(value.encode()).hexdigest()[:16] for name, value in answer.items()}


def differences(recorded: Answer, found: Answer) -> list[str]:
    return [f"{name}: was {value}, is {found.get(name, 'gone')}"
            for name, value in recorded.items() if found.get(name) != value]


def run(hats: Path, call: Call, folder: Path | None = None) -> Answer:
    """Runs in `folder`, which the call must only read, or else in a scratch directory with its files."""
    with tempfile.TemporaryDirectory(prefix="hats-test-") as scratch:
        for name, content in call.files.items():
            path = Path(scratch, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.mkdir(exist_ok=True)
            else:
                path.write_bytes(content)
        done = subprocess.run([str(hats), *call.args], cwd=folder or scratch, input=call.stdin,
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, timeout=600, check=False)
    return answer_of(call.args, done.returncode, done.stdout)


def copy_of_stored(parent: Path) -> Path:
    """The files that 1.0 made. Git keeps no permissions, and a secret must be private."""
    copy = Path(shutil.copytree(DATA / "stored", parent / "stored"))
    for secret in [*copy.rglob("*.key"), *copy.rglob("*.seed")]:
        secret.chmod(0o600)
    return copy


def save(group: str, recording: Iterable[tuple[Call, Answer]]) -> None:
    """One call to a line. Bytes are written as Latin-1, which, unlike base64, lets xz find repeats."""
    with lzma.open(DATA / f"{group}.jsonl.xz", "wt", encoding="utf-8", preset=8) as file:
        for call, answer in recording:
            files = {name: None if data is None else data.decode("latin-1") for name, data in call.files.items()}
            print(json.dumps({"name": call.name, "args": call.args, "answer": answer, "files": files,
                              "stdin": call.stdin.decode("latin-1")}), file=file)


def load(group: str) -> Iterator[tuple[Call, Answer]]:
    with lzma.open(DATA / f"{group}.jsonl.xz", "rt", encoding="utf-8") as file:
        for row in map(json.loads, file):
            files = {name: None if text is None else text.encode("latin-1") for name, text in row["files"].items()}
            yield Call(row["name"], row["args"], files, row["stdin"].encode("latin-1")), row["answer"]
