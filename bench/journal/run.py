#!/usr/bin/env python3
"""The journal: appending to a long one, and rebuilding it."""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from measure import BUILD, HATS, SOURCE, Command, interleave, output_of, print_ratio, start  # noqa: E402

TOOL = BUILD / "bench" / "bench_journal"
CONFORMANCE = SOURCE / "tests" / "data" / "conformance"


def append(journal: Path) -> Command:
    key, bundle = CONFORMANCE / "keys" / "acme.pub.json", CONFORMANCE / "bundles" / "valid.json"
    return Command([HATS, "verify", "--journal", journal, "--at", "2026-05-15T14:30:00Z", "--key", key, bundle])


def make_journal(journal: Path, entries: int) -> None:
    output_of(HATS, "journal", "init", journal, "--actor", "benchmark")
    append(journal).run()
    output_of(TOOL, "fill", journal, str(entries))
    output_of(HATS, "journal", "rebuild", journal)


def main() -> None:
    quick = start(str(__doc__))
    few, many = (10, 300) if quick else (1_000, 100_000)
    with tempfile.TemporaryDirectory(prefix="hats-bench-") as scratch:
        short, long = Path(scratch) / "short", Path(scratch) / "long"
        make_journal(short, few)
        make_journal(long, many)

        # The timed rebuilds give their own peaks, since one more would take a tenth of the whole run.
        peaks = Path(scratch) / "peaks"
        rebuild = Command(["/usr/bin/time", "-f", "%M", "-a", "-o", peaks, HATS, "journal", "rebuild", long])
        seconds = interleave({"rebuild": rebuild, "bare": Command([TOOL, "signatures", long])}, 1 if quick else 3)
        print_ratio(f"rebuild of {many:,} entries / their Ed25519 checks", seconds["rebuild"], seconds["bare"], "under 1.5")
        megabytes = max(int(line) for line in peaks.read_text().split()) * 1024 / 1e6
        print(f"{'peak memory of that rebuild':<58} {megabytes:6.0f} MB  target: under 200")

        seconds = interleave({"long": append(long), "short": append(short)}, 2 if quick else 40)
        print_ratio(f"verify --journal at {many:,} entries / at {few:,}", seconds["long"], seconds["short"], "under 1.5")


if __name__ == "__main__":
    main()
