#!/usr/bin/env python3
"""Recording a million access-log lines beside zstd and a digest, and following 10,000 idle files."""

import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from access_log import write_access_log
from measure import HATS, Command, print_ratio, start


def make_trail(trail: Path) -> None:
    shutil.rmtree(trail, ignore_errors=True)
    (trail.parent / "bench.pub.json").unlink(missing_ok=True)
    subprocess.run([HATS, "trail", "init", trail, "--name", "bench"], cwd=trail.parent, check=True, capture_output=True)


def cpu_seconds(command: Command) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command.run()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def record_once(scratch: Path, lines: int, rounds: int) -> None:
    log, trail = scratch / "access.log", scratch / "trail"
    write_access_log(log, lines)
    record = Command([HATS, "record", "--once", trail, log])
    peers = [Command(["zstd", "-3", "-T1", "-c", log]), Command(["openssl", "dgst", "-sha256", log])]
    ours, theirs = [], []
    for _ in range(rounds):
        make_trail(trail)
        ours.append(cpu_seconds(record))
        theirs.append(sum(cpu_seconds(peer) for peer in peers))
    print(f"{lines} lines, {log.stat().st_size / 1e6:.0f} MB")
    print_ratio("CPU of record --once / zstd -3 -T1 + openssl dgst -sha256", ours, theirs, "at most 1.5x")
    make_trail(trail)
    print(f"{'record --once, peak memory':<58} {record.peak_megabytes():6.1f} MB")


def cpu_so_far(pid: int) -> float:
    return sum(int((task / "schedstat").read_text().split()[0]) for task in Path(f"/proc/{pid}/task").iterdir()) / 1e9


def peak_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def state_of(trail: Path) -> dict[str, tuple[int, int]]:
    files = [path for path in (trail / ".recorder").iterdir() if path.name.startswith("state")]
    return {path.name: (path.stat().st_size, path.stat().st_mtime_ns) for path in files}


def seconds_until_written(trail: Path, log: Path, text: bytes) -> float:
    """From adding text to a log until the recorder writes to its state, which it then syncs."""
    time.sleep(0.7)
    before, started = state_of(trail), time.perf_counter()
    with log.open("ab") as file:
        file.write(text)
    while state_of(trail) == before and time.perf_counter() < started + 30:
        time.sleep(0.005)
    return time.perf_counter() - started


def follow_idle_files(scratch: Path, count: int, seconds: float) -> None:
    logs, trail = scratch / "idle", scratch / "trail"
    for number in range(count):
        path = logs / str(number % 100) / f"service-{number}.log"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"service {number} has started\n" * 20)
    make_trail(trail)
    with subprocess.Popen([HATS, "record", trail, logs / "**" / "*.log"], stdin=subprocess.DEVNULL) as recorder:
        time.sleep(seconds / 6)
        before = cpu_so_far(recorder.pid)
        time.sleep(seconds)
        share = (cpu_so_far(recorder.pid) - before) / seconds
        cases = {
            "a line": [(logs / "0" / "service-0.log", b"a line\n")] * 3,
            "an unfinished line": [(logs / "1" / "service-1.log", b"a piece")] * 3,
            "a new file's line": [(logs / "2" / f"new{number}.log", b"a line\n") for number in range(3)],
        }
        delays = {name: [seconds_until_written(trail, *each) for each in case] for name, case in cases.items()}
        peak = peak_megabytes(recorder.pid)
        recorder.terminate()
    if recorder.returncode != 0:
        sys.exit(f"the recorder exited {recorder.returncode}")
    print(f"{f'following {count} idle files, share of a core':<58} {share:7.2%}  target: under 2%")
    print(f"{f'following {count} idle files, peak memory':<58} {peak:6.1f} MB  target: under 64")
    for name, times in delays.items():
        print(f"{f'among them, until {name} is written':<58} {statistics.median(times):6.2f} s (at most {max(times):.2f})  target: under 1")


def main() -> None:
    quick = start(__doc__)
    with tempfile.TemporaryDirectory(prefix="hats-bench-") as scratch:
        record_once(Path(scratch), *((2000, 1) if quick else (1_000_000, 5)))
        follow_idle_files(Path(scratch), *((100, 3) if quick else (10_000, 30)))


if __name__ == "__main__":
    main()
