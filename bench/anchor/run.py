#!/usr/bin/env python3
"""What a witness adds to the CPU time of a recorder that gets 10,000 lines a second."""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[1]), str(Path(__file__).resolve().parents[2] / "tests/support")]
from measure import BUILD, HATS, output_of, start
from witnessing import Witness

BATCHES, LINES = 100, 100  # each second


def batch(generator: random.Random) -> bytes:
    return "".join(
        f'10.{generator.randrange(4)}.{generator.randrange(256)}.{generator.randrange(256)} - - [15/May/2026:14:30:00 +0000] '
        f'"GET /items/{generator.randrange(100000)} HTTP/1.1" 200 {generator.randrange(50000)} "-" '
        f'"Mozilla/5.0 (X11; Linux x86_64; rv:{generator.randrange(120, 130)}.0) Gecko/20100101 Firefox"\n'
        for _ in range(LINES)).encode()


def cpu_seconds(pid: int) -> float:
    """Of its threads, by the scheduler's count of nanoseconds."""
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def child_of(pid: int) -> int:
    return int(output_of("pgrep", "-P", str(pid)))


def feed(logs: list[Path], batches: list[bytes], seconds: int) -> None:
    begin = time.monotonic()
    for number in range(seconds * BATCHES):
        time.sleep(max(0.0, begin + number / BATCHES - time.monotonic()))
        for log in logs:
            with log.open("ab") as file:
                file.write(batches[number % len(batches)])


def seconds_until_told(witness: Witness, origin: str, log: Path, pause: float) -> float:
    """From writing one line in a quiet log until the witness has cosigned a tree with it."""
    time.sleep(pause)
    size, begin = witness.size(origin), time.monotonic()
    with log.open("ab") as file:
        file.write(b"one more line\n")
    while witness.size(origin) == size and time.monotonic() - begin < 60:
        time.sleep(0.01)
    return time.monotonic() - begin


def measure(scratch: Path, witness: Witness, rounds: int, seconds: int) -> list[list[float]]:
    """For each round, the CPU time of a plain recorder, an anchored one, and its anchoring process."""
    names = ["plain", "anchored"]
    logs = [scratch / f"{name}.log" for name in names]
    for name in names:
        subprocess.run([HATS, "trail", "init", name, "--name", name], cwd=scratch, check=True, capture_output=True)
    info = json.loads(output_of(HATS, "trail", "info", scratch / "anchored", "--format", "json"))
    witness.run("add", info["log_key"])
    subprocess.run([HATS, "trail", "anchor", scratch / "anchored", "--witness", witness.url, "--witness-key", witness.key],
                   check=True, capture_output=True)
    generator = random.Random(1)
    batches = [batch(generator) for _ in range(500)]
    recorders = [subprocess.Popen([HATS, "record", scratch / name, log, "--segment", "24h"], stderr=subprocess.DEVNULL)
                 for name, log in zip(names, logs)]
    try:
        feed(logs, batches, 2)
        pids = [*(recorder.pid for recorder in recorders), child_of(recorders[1].pid)]
        samples = []
        for _ in range(rounds):
            size, before = witness.size(info["origin"]), [cpu_seconds(pid) for pid in pids]
            feed(logs, batches, seconds)
            samples.append([(cpu_seconds(pid) - earlier) / seconds for pid, earlier in zip(pids, before)])
            if witness.size(info["origin"]) - size < (seconds - 2) * BATCHES * LINES:
                sys.exit("the witness was not kept up to date")
        time.sleep(2)
        delays = [seconds_until_told(witness, info["origin"], logs[1], generator.random()) for _ in range(2 * rounds)]
        print(f"a line is witnessed after {statistics.median(delays):.2f} s (median) and {max(delays):.2f} s (most)  target: under 2 s")
        return samples
    finally:
        for recorder in recorders:
            recorder.terminate()
            recorder.wait()


def main() -> None:
    rounds, seconds = (1, 2) if start(__doc__) else (5, 6)
    if not all((BUILD / "lib/hats/private" / name).exists() for name in ("hats-witness", "hats-anchor")):
        print("This build is without the witness or anchoring.")
        return
    with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
        witness = Witness(Path(scratch) / "witness").start()
        try:
            samples = measure(Path(scratch), witness, rounds, seconds)
        finally:
            witness.stop()
    for label, over, under, target in (("the anchoring process, against its recorder", 2, 1, "  target: under 5%"),
                                       ("that recorder alone, against a plain one beside it", 1, 0, "")):
        ratios = [sample[over] / sample[under] for sample in samples]
        first, second = (statistics.median(sample[index] for sample in samples) * 1e3 for index in (over, under))
        print(f"{label:<52} {statistics.median(ratios):6.1%} ({min(ratios):.1%} to {max(ratios):.1%})"
              f"  {first:.2f} ms / {second:.2f} ms each second{target}")


if __name__ == "__main__":
    main()
