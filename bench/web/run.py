#!/usr/bin/env python3
"""The web page verifying a trail of 1 GB of text, beside the native portable back end, on one core."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
TESTS = HERE.parents[1] / "tests"
sys.path[:0] = [str(HERE.parent), str(TESTS / "support"), str(TESTS / "bindings" / "web" / "page")]
from access_log import access_lines
from chromium import Chromium
from driver import PAGE, Page
from firefox import Firefox
from measure import HATS, Command, print_ratio, start


def record(scratch: Path, size: int) -> Path:
    """A chunk is compressed by itself, so the log's repeats do not make the trail any smaller."""
    part = "".join(access_lines(min(size // 200, 500_000))).encode()
    with (scratch / "access.log").open("wb") as log:
        while log.tell() < size:
            log.write(part)
        print(f"{log.tell() / 1e6:.0f} MB of text; the page has {PAGE.stat().st_size / 1e6:.2f} MB  target: under 4", flush=True)
    subprocess.run([HATS, "trail", "init", "web1", "--name", "web1"], cwd=scratch, check=True, stdout=subprocess.DEVNULL)
    Command([HATS, "record", "--once", scratch / "web1", scratch / "access.log"]).run()
    (scratch / "access.log").unlink()
    return scratch / "web1"


def family(pid: int) -> list[Path]:
    process = Path(f"/proc/{pid}")
    children = [int(child) for listing in process.glob("task/*/children") for child in listing.read_text().split()]
    return [process, *(member for child in children for member in family(child))]


def megabytes(process: Path, name: str) -> float:
    rows = (row.split() for row in (process / "status").read_text().splitlines())
    return next((int(row[1]) * 1024 / 1e6 for row in rows if row[0] == f"{name}:"), 0.0)


def ticks(process: Path) -> int:
    return int((process / "stat").read_text().rpartition(")")[2].split()[11])


def measure(browser: type, trail: Path, rounds: int) -> None:
    key = trail.with_suffix(".pub.json")
    native = Command([HATS, "verify", "--jobs", "1", "--key", key, trail], env={"HATS_CPU": "portable"})
    ours, theirs, peaks, growths = [], [], [], []
    for _ in range(rounds):
        theirs.append(native.run())
        with Page(browser) as page:
            page.load()
            page.add_evidence(trail)
            page.add_trusted(key)
            before = {process: (ticks(process), megabytes(process, "VmRSS")) for process in family(page.browser.process.pid)}
            begun = time.perf_counter()
            if (verdict := page.check()) != "VERIFIED":
                sys.exit(f"the page said: {verdict}")
            ours.append(time.perf_counter() - begun)
            alive = [process for process in before if process.exists()]
            busiest = max(alive, key=lambda process: ticks(process) - before[process][0])
            peaks.append(megabytes(busiest, "VmHWM"))
            growths.append(sum(megabytes(process, "VmHWM") - before[process][1] for process in alive))
    print_ratio(f"{browser.__name__}: the page / native portable", ours, theirs, "at most 3x")
    print(f"{browser.__name__ + ': peak memory of the process of the page':<58} {max(peaks):6.0f} MB  target: under 256")
    print(f"{browser.__name__ + ': growth of all its processes while it checks':<58} {max(growths):6.0f} MB", flush=True)


def main() -> None:
    quick = start(__doc__)
    with tempfile.TemporaryDirectory(prefix="hats-bench-") as scratch:
        trail = record(Path(scratch), 1_000_000 if quick else 1_000_000_000)
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        for browser in (Chromium,) if quick else (Chromium, Firefox):
            measure(browser, trail, 1 if quick else 5)


if __name__ == "__main__":
    main()
