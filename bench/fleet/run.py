#!/usr/bin/env python3
"""5,000 small bundles beside one large one."""

import shutil
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from bundles import INPUTS, signed_bundle, verify
from measure import Command, interleave, print_ratio, start

FORMATS = ("text", "jsonl")


def fleet(nodes: int, count: int) -> Path:
    """Copies of one bundle: hats keeps nothing from one input for the next, so they cost what different ones would."""
    directory = INPUTS / f"{count}-of-{nodes}"
    if not directory.exists():
        unfinished = directory.with_suffix(".tmp")
        unfinished.mkdir(parents=True, exist_ok=True)
        for n in range(count):
            shutil.copyfile(signed_bundle(nodes), unfinished / f"agent-{n}.log.hats.json")
        unfinished.rename(directory)
    return directory


def against_one_large(nodes: int, count: int, large: int, jobs: str, rounds: int) -> None:
    seconds = interleave({
        "large": Command(verify("--jobs", jobs, signed_bundle(large))),
        **{format: Command(verify("--jobs", jobs, "--format", format, fleet(nodes, count))) for format in FORMATS},
    }, rounds)
    for format in FORMATS:
        print_ratio(f"{count} of {nodes} nodes, -j{jobs}, {format}: speed per node", [s / large for s in seconds["large"]],
                    [s / (count * nodes) for s in seconds[format]],
                    f"at least 0.8; the seal leaves at most {nodes / (nodes + 1):.2f}")


def memory(count: int) -> None:
    for format in ("jsonl", "html"):
        peaks = [Command(verify("--format", format, fleet(3, n))).peak_megabytes() for n in (count // 10, count)]
        print(f"peak memory, {format}: {peaks[0]:.1f} MB for {count // 10} bundles, {peaks[1]:.1f} MB for {count}")


def main() -> None:
    quick = start(__doc__)
    count = 10 if quick else 5000
    for nodes in (3,) if quick else (3, 5, 10):
        for jobs in ("1", "2"):
            against_one_large(nodes, count, 2 if quick else 2000, jobs, 1 if quick else 3)
    memory(count)


if __name__ == "__main__":
    main()
