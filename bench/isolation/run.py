#!/usr/bin/env python3
"""What a stage that does nothing adds to a verify, in a worker and in the host."""

import json
import sys
import tempfile
from pathlib import Path

BENCH = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(BENCH))
from bundles import AT, KEY, signed_bundle
from measure import BUILD, HATS, SOURCE, Command, interleave, print_ratio, start

IDLE, LADEN = str(BUILD / "bench" / "idle.so"), str(BUILD / "bench" / "idle-laden.so")
STAGES: dict[str, list[object]] = {
    "without": [],
    "isolated": [IDLE],
    "isolated, sent every signature": [LADEN],
    "isolation: none": [{"plugin": IDLE, "isolation": "none"}],
}


def compare(scratch: Path, title: str, bundle: Path, key: Path, rounds: int, target: str = "") -> None:
    commands: dict[str, Command] = {}
    for number, (name, stages) in enumerate(STAGES.items()):
        pipeline = scratch / f"{number}.yaml"
        pipeline.write_text(json.dumps({"version": 1, "reader": "schema", "checks": ["chain", "signature", "temporal"],
                                        "frame": "frame", "extensions": ["trust", *stages]}))
        commands[name] = Command([HATS, "verify", "--at", AT, "--key", key, "--pipeline", pipeline, bundle])
    seconds = interleave(commands, rounds)
    for name in list(STAGES)[1:]:
        print_ratio(f"{title}: {name} / without", seconds[name], seconds["without"], target if name == "isolated" else "")


def main() -> None:
    quick = start(__doc__)
    nodes, rounds = (20, 1) if quick else (2000, 61)
    examples = SOURCE / "examples"
    with tempfile.TemporaryDirectory(prefix="hats-bench-") as scratch:
        compare(Path(scratch), f"{nodes} nodes", signed_bundle(nodes), KEY.with_suffix(".pub.json"), rounds, "under 1.05x")
        compare(Path(scratch), "3 nodes", examples / "bundle.json", examples / "acme.pub.json", rounds)


if __name__ == "__main__":
    main()
