"""What the benchmarks share: timing whole processes in turn, and printing ratios with their spread."""

import argparse
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Mapping, Optional, Sequence, Union

SOURCE = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("HATS_BUILD", SOURCE / "build"))
HATS = BUILD / "bin" / "hats"

Word = Union[str, Path]


@dataclass
class Command:
    argv: Sequence[Word]
    exit: int = 0
    env: Mapping[str, str] = field(default_factory=dict)
    before: Optional[Callable[[], None]] = None  # untimed, ahead of every run

    def run(self) -> float:
        """Wall-clock seconds of one run. A wrong exit code stops the benchmark."""
        if self.before:
            self.before()
        argv = [str(word) for word in self.argv]
        env = {**os.environ, **self.env}
        with tempfile.TemporaryFile() as errors:
            quiet = [
                (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
                (os.POSIX_SPAWN_DUP2, errors.fileno(), 2),
            ]
            start = time.perf_counter()
            _, status = os.waitpid(os.posix_spawnp(argv[0], argv, env, file_actions=quiet), 0)
            seconds = time.perf_counter() - start
            if os.waitstatus_to_exitcode(status) != self.exit:
                errors.seek(0)
                sys.exit(f"{argv} did not exit {self.exit}:\n{errors.read().decode(errors='replace')}")
        return seconds

    def peak_megabytes(self) -> float:
        """Peak resident memory of one run, by GNU time: a child of Python would inherit its peak."""
        with tempfile.NamedTemporaryFile("r") as report:
            timed = ["/usr/bin/time", "-q", "-f", "%M", "-o", report.name, *self.argv]
            Command(timed, self.exit, self.env, self.before).run()
            return int(report.read()) * 1024 / 1e6


def interleave(commands: Mapping[str, Command], rounds: int) -> dict[str, list[float]]:
    """Runs each command once per round, so that a slow moment hits them alike."""
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            seconds[name].append(command.run())
    return seconds


def print_ratio(label: str, over: Sequence[float], under: Sequence[float], target: str = "") -> None:
    """The median of the rounds' ratios, their range, and the two median times."""
    ratios = [a / b for a, b in zip(over, under)]
    print(
        f"{label:<58} {statistics.median(ratios):6.2f}x ({min(ratios):.2f} to {max(ratios):.2f})"
        f"  {statistics.median(over) * 1e3:.4g} ms / {statistics.median(under) * 1e3:.4g} ms"
        + (f"  target: {target}" if target else ""),
        flush=True,
    )


def output_of(*argv: Word) -> str:
    return subprocess.run([str(w) for w in argv], check=True, stdout=subprocess.PIPE, text=True).stdout


def start(description: str) -> bool:
    """Prints the machine, and says whether --quick was given."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="a tiny run, to see that it works")
    quick: bool = parser.parse_args().quick
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    cpu = {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}
    name = cpu.get("model name", platform.machine())
    print(f"{description}\nCPU: {name} (family {cpu.get('cpu family')}, model {cpu.get('model')}), "
          f"{os.cpu_count()} cores", flush=True)
    return quick
