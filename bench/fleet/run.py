#!/usr/bin/env python3
"""5,000 small bundles beside one large one."""

import shutil
import sys
from pathlib import Path
from typing import Sequence

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from bundles import INPUTS, signed_bundle, verify
from measure import Command, Word, interleave, print_ratio, start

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


def against_one_large(sizes: Sequence[int], count: int, large: int, rounds: int) -> None:
    """The large bundle is timed five times in a row before each fleet, so that both meet the same noise."""
    five_times: list[Word] = ["sh", "-c", 'for _ in 1 2 3 4 5; do "$@" || exit; done', "-"]
    cases = [(nodes, format) for nodes in sizes for format in FORMATS]
    commands = {}
    for nodes, format in cases:
        commands[f"large {nodes} {format}"] = Command([*five_times, *verify(signed_bundle(large))])
        commands[f"fleet {nodes} {format}"] = Command(verify("--format", format, fleet(nodes, count)))
    seconds = interleave(commands, rounds)
    for nodes, format in cases:
        print_ratio(f"{count} of {nodes} nodes, {format}: speed per node",
                    [s / (5 * large) for s in seconds[f"large {nodes} {format}"]],
                    [s / (count * nodes) for s in seconds[f"fleet {nodes} {format}"]], "at least 0.8")


def memory(count: int) -> None:
    for format in ("jsonl", "html"):
        peaks = [Command(verify("--format", format, fleet(3, n))).peak_megabytes() for n in (count // 10, count)]
        print(f"peak memory, {format}: {peaks[0]:.1f} MB for {count // 10} bundles, {peaks[1]:.1f} MB for {count}")


def main() -> None:
    quick = start(__doc__)
    count = 10 if quick else 5000
    against_one_large((3,) if quick else (3, 10), count, 2 if quick else 2000, 1 if quick else 7)
    memory(count)


if __name__ == "__main__":
    main()
