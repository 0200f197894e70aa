#!/usr/bin/env python3
"""The size of trails of an access log, and the time to verify them, beside zstd, gzip and openssl."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from access_log import access_lines, write_access_log
from measure import BUILD, HATS, Command, Word, interleave, print_ratio, start


def new_trail(scratch: Path, name: str) -> Path:
    subprocess.run([HATS, "trail", "init", name, "--name", name], cwd=scratch, check=True, stdout=subprocess.DEVNULL)
    return scratch / name


def recorded_at_once(scratch: Path, name: str, log: Path) -> Path:
    trail = new_trail(scratch, name)
    Command([HATS, "record", "--once", trail, log]).run()
    return trail


def recorded_slowly(scratch: Path, name: str, log: Path, step_ms: int) -> Path:
    trail = new_trail(scratch, name)
    with log.open("rb") as lines:
        subprocess.run([BUILD / "bench" / "record_slowly", trail, str(step_ms)], stdin=lines, check=True)
    return trail


def verify(trail: Path, *more: Word, cpu: str = "") -> Command:
    return Command([HATS, "verify", "--key", f"{trail}.pub.json", *more, trail], env={"HATS_CPU": cpu} if cpu else {})


def print_size(label: str, trail: Path, peer: Path, target: str) -> None:
    size = sum(path.stat().st_size for path in trail.rglob("*") if path.is_file())
    segments = len(list(trail.glob("*.zst")))
    print(f"{label:<58} {size / peer.stat().st_size:6.2f}x  {size} / {peer.stat().st_size} bytes, {segments} segments  target: {target}", flush=True)


def busy_log(scratch: Path, lines: int, rounds: int) -> None:
    log, packed, longer = scratch / "access.log", scratch / "access.log.zst", scratch / "longer.log"
    write_access_log(log, lines)
    Command(["zstd", "-q", "-3", log]).run()
    trail = recorded_at_once(scratch, "busy", log)
    print(f"{lines} lines of {log.stat().st_size / lines:.0f} bytes")
    print_size("recorded at once / zstd -3", trail, packed, "at most 1.1x")
    print_size("recorded at 1,000 lines a second / zstd -3", recorded_slowly(scratch, "steady", log, 1), packed, "at most 1.1x")
    with longer.open("wb") as out:
        for _ in range(10):
            with log.open("rb") as part:
                shutil.copyfileobj(part, out)
    long_trail = recorded_at_once(scratch, "long", longer)
    longer.unlink()
    commands = {
        "zstd": Command(["zstd", "-q", "-t", packed]),
        "openssl": Command(["openssl", "dgst", "-sha256", log]),
        **{cpu: verify(trail, "--jobs", "1", cpu=cpu) for cpu in ("avx512", "avx2", "portable")},
        "one": verify(trail, "--jobs", "1"),
        "two": verify(trail, "--jobs", "2"),
        "long": verify(long_trail, "--jobs", "2"),
    }
    seconds = interleave(commands, rounds)
    peer = [unpack + digest for unpack, digest in zip(seconds["zstd"], seconds["openssl"])]
    for cpu in ("avx512", "avx2", "portable"):
        print_ratio(f"verify, up to {cpu} / zstd -t and openssl dgst -sha256", seconds[cpu], peer, "at most 1.5x; 0.8x with AVX-512 and no SHA-NI")
    print_ratio("one core / two cores, in one segment", seconds["one"], seconds["two"], "1.7x")
    print_ratio("ten times the lines", seconds["long"], seconds["two"], "at most 10.5x")
    print(f"{'ten times the lines, peak memory':<58} {commands['long'].peak_megabytes():6.1f} MB  target: under 96")


def quiet_day(scratch: Path, hours: int) -> None:
    log = scratch / "day.log"
    log.write_text("".join(access_lines(hours * 3600, per_second=1)))
    Command(["gzip", "-k", log]).run()
    print_size("a line a second / gzip", recorded_slowly(scratch, "day", log, 1000), scratch / "day.log.gz", "at most 1.6x")


def many_segments(scratch: Path, hours: int, rounds: int) -> None:
    log = scratch / "months.log"
    write_access_log(log, hours * 60)
    trail = recorded_slowly(scratch, "months", log, 60000)
    at = ("--at", "2027-01-01")
    commands = {
        "all": verify(trail, *at),
        "all alone": verify(trail, *at, "--jobs", "1"),
        "hour": verify(trail, *at, "--since", "2026-05-15T01:00:00Z", "--until", "2026-05-15T02:00:00Z"),
    }
    seconds = interleave(commands, rounds)
    print_ratio(f"one hour / all {hours} segments of 60 lines", seconds["hour"], seconds["all"], "under 0.1x")
    print_ratio("one core / all cores, across those segments", seconds["all alone"], seconds["all"])


def main() -> None:
    quick = start(__doc__)
    with tempfile.TemporaryDirectory(prefix="hats-bench-") as scratch:
        busy_log(Path(scratch), 1000 if quick else 1_000_000, 1 if quick else 9)
        quiet_day(Path(scratch), 1 if quick else 24)
        many_segments(Path(scratch), 3 if quick else 2000, 1 if quick else 9)


if __name__ == "__main__":
    main()
