#!/usr/bin/env python3
"""One witness, and 500 trails that each send it a head every second."""

import asyncio
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[1]), str(Path(__file__).resolve().parents[2] / "tests/support")]
from measure import BUILD, start
from witnessing import Signer, Witness, leaves


async def trail(witness: Witness, requests: list[bytes], first_due: float) -> list[float]:
    """Sends a request each second on one connection. Returns how long after it was due each was cosigned."""
    reader, writer = await asyncio.open_connection(witness.host, witness.port)
    delays = []
    for second, body in enumerate(requests):
        await asyncio.sleep(first_due + second - time.monotonic())
        writer.write(b"POST /add-checkpoint HTTP/1.1\r\nHost: w\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
        head = await reader.readuntil(b"\r\n\r\n")
        answer = await reader.readline()
        if not head.startswith(b"HTTP/1.1 200"):
            sys.exit(f"the witness refused: {head + answer!r}")
        delays.append(time.monotonic() - first_due - second)
    writer.close()
    return delays


async def fleet(witness: Witness, requests: list[list[bytes]], spread: float) -> list[float]:
    begin = time.monotonic() + 1
    trails = [trail(witness, each, begin + spread * number / len(requests)) for number, each in enumerate(requests)]
    return [delay for delays in await asyncio.gather(*trails) for delay in delays]


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def replace_seconds(directory: Path) -> float:
    """The disk's own time for replacing a small file durably, which each cosignature needs."""
    folder = os.open(directory, os.O_RDONLY)
    begin = time.perf_counter()
    for _ in range(100):
        with open(directory / "new", "wb", buffering=0) as file:
            file.write(bytes(400))
            os.fsync(file.fileno())
        os.rename(directory / "new", directory / "old")
        os.fsync(folder)
    os.close(folder)
    return (time.perf_counter() - begin) / 100


def main() -> None:
    trails, seconds = (20, 2) if start(__doc__) else (500, 10)
    if not (BUILD / "lib/hats/private/hats-witness").exists():
        print("This build is without the witness.")
        return
    logs = [Signer(f"hats/machine-{number}") for number in range(trails)]
    requests = [[log.request(7 * second, leaves(7 * second + 7)).encode() for second in range(seconds)] for log in logs]
    for label, spread in (("spread over the second", 1.0), ("all at the same moment", 0.0)):
        # Beside the build, since /tmp may be in memory, where a sync costs nothing.
        with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
            witness = Witness(Path(scratch) / "witness")
            witness.run("add", *(log.key for log in logs))
            witness.start()
            try:
                delays = asyncio.run(fleet(witness, requests, spread))
                load = cpu_seconds(witness.process.pid) / seconds
            finally:
                witness.stop()
            median, disk = statistics.median(delays), replace_seconds(Path(scratch))
        print(f"{trails} trails, {label}: {len(delays)} heads cosigned, after {median * 1e3:.1f} ms (median) and "
              f"{max(delays) * 1e3:.0f} ms (most)  target: under 1000 ms\n"
              f"    on {load:.0%} of a core; the median is {median / disk:.1f}x one durable rename ({disk * 1e3:.2f} ms)")


if __name__ == "__main__":
    main()
