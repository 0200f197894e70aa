#!/usr/bin/env python3
"""Records what release 1.0 does, into data/. The tests beside this file compare with the recording.

    git worktree add ../hats-1.0 9046e07 && make -C ../hats-1.0 everything
    tests/release-1.0/record.py ../hats-1.0/build [PART...]

The parts are those of PARTS below; the default is all. `stored` makes new keys, seeds and signatures.
"""

import json
import os
import pickle
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import calls
import published
import stored
import surface
from calls import DATA, Answer, Call

HERE = Path(__file__).resolve().parent
VECTORS = Path(os.environ.get("HATS_VECTORS", HERE.parents[2] / "shared" / "vectors"))

# The test files of 1.0 whose calls are kept, with their inputs.
HARVESTED = {
    "rules": ["test_stage.py"],
    "h33": ["test_bundle.py", "test_signed.py"],
    "matrix": ["test_documents.py", "test_runs.py", "test_stores.py", "test_files.py"],
}
PARTS = ["surface", "conformance", *HARVESTED, "pipelines", "published", "stored"]


class Recorder:
    def __init__(self, build: Path, scratch: Path) -> None:
        self.build = build
        self.scratch = scratch
        self.source = Path(re.findall(r"CMAKE_HOME_DIRECTORY:\w+=(.*)", (build / "CMakeCache.txt").read_text())[0])
        # A copy, so that no path of the recording machine gets into the journal.
        for part in ("bin", "lib", "share"):
            shutil.copytree(build / part, scratch / part, symlinks=True)
        self.hats = scratch / "bin" / "hats"

    def answers(self, wanted: Iterable[Call], folder: Path | None = None) -> Iterator[tuple[Call, Answer]]:
        for call in wanted:
            yield call, calls.run(self.hats, call, folder)

    def conformance(self) -> None:
        folder = self.source / "tests/data/conformance"
        cases = [case for name in ("cases.json", "log-cases.json")
                 for case in json.loads((folder / name).read_text())["cases"]]
        wanted = [Call(case["id"], ["verify", "--format", "json", *case["args"]]) for case in cases]
        calls.save("conformance", self.answers(wanted, folder))

    def harvest(self, group: str) -> Iterator[Call]:
        tests = self.source / "tests"
        env = {**os.environ, "HATS_BUILD": str(self.build), "HATS_SOURCE": str(self.source),
               "PYTHONPATH": f"{tests / group}:{tests / 'support'}"}
        kept = self.scratch / "calls.pickle"
        for name in HARVESTED[group]:
            subprocess.run([sys.executable, "-B", HERE / "harvest.py", tests / group / name, kept], env=env, check=True)
            for call in pickle.loads(kept.read_bytes()):
                if call.args[5:7] == ["--pipeline", "rules"]:  # which --rules must choose by itself
                    del call.args[5:7]
                yield call

    def pipelines(self) -> None:
        """Each pipeline by name, on the input that did best with it, or with the one that it abridges."""
        known = sorted((pair for group in HARVESTED for pair in calls.load(group) if pair[1]["exit"] != "2"),
                       key=lambda pair: pair[1]["exit"])
        bundle = calls.files_of(self.source / "tests/data/conformance/bundles/valid.json", "valid.json")
        wanted = [Call("default", calls.verify("valid.json", "--pipeline", "default"), bundle)]
        for path in sorted(self.build.glob("share/hats/conf/*.yaml")):
            if path.stem == "default":
                continue
            digest = surface.output(self.hats, "pipeline", "digest", path.stem.removesuffix("-roots")).strip()
            fitting = [(call, answer) for call, answer in known
                       if answer.get("/pipeline_digest") == json.dumps(digest) and "--pipeline" not in call.args]
            call, args = fitting[0][0], fitting[0][0].args
            if path.stem.endswith("-roots"):  # it needs a store, and has no use for a key
                call = next(call for call, answer in fitting if "/stores/0" in answer)
                args = calls.verify(call.args[5], "--allow-unsigned")
            wanted.append(Call(path.stem, [*args, "--pipeline", path.stem], call.files, call.stdin))
        calls.save("pipelines", self.answers(wanted))

    def published(self) -> None:
        for name, make_calls in (("h33", published.h33), ("matrix", published.matrix)):
            answers = self.answers(make_calls(VECTORS / name))
            calls.save(f"{name}-published", ((Call(call.name, []), calls.digested(answer)) for call, answer in answers))

    def stored(self) -> None:
        stored.make(self.hats, self.scratch / "made")
        shutil.rmtree(DATA / "stored", ignore_errors=True)
        shutil.copytree(self.scratch / "made", DATA / "stored")
        shutil.rmtree(self.scratch / "made")
        folder = calls.copy_of_stored(self.scratch)
        calls.save("stored-bundles", self.answers(stored.BUNDLE_CALLS, folder))
        calls.save("stored-journal", self.answers(stored.JOURNAL_CALLS, folder))

    def record(self, part: str) -> None:
        if part == "surface":
            (DATA / "surface.txt").write_text("\n".join(surface.listing(self.build)) + "\n")
        elif part in HARVESTED:
            calls.save(part, self.answers(self.harvest(part)))
        else:
            getattr(self, part)()


def main(args: list[str]) -> None:
    if not args or not set(args[1:]) <= set(PARTS):
        sys.exit(f"usage: record.py BUILD_OF_1.0 [{'|'.join(PARTS)}]...")
    build = Path(args[0]).resolve()
    if not surface.output(build / "bin/hats", "version").startswith("hats 1.0.0"):
        sys.exit(f"{build} is not a build of release 1.0")
    with tempfile.TemporaryDirectory(prefix="hats-1.0-") as scratch:
        recorder = Recorder(build, Path(scratch))
        for part in args[1:] or PARTS:
            recorder.record(part)


if __name__ == "__main__":
    main(sys.argv[1:])
