"""Recording a line from Python, against logging.FileHandler."""

import logging
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from measure import BUILD, SOURCE, print_ratio, start

FORMAT = logging.Formatter("%(asctime)s %(levelname)s %(name)s %(message)s")
MESSAGE = "user %d called tool %s for order %d, which took %d ms"


def log_through(handler: logging.Handler, count: int, threads: int) -> None:
    handler.setFormatter(FORMAT)
    logger = logging.getLogger("shop")
    logger.setLevel(logging.INFO)
    logger.handlers = [handler]

    def log(_thread: int) -> None:
        for n in range(count // threads):
            logger.info(MESSAGE, n * 7919 % 10007, "refund", n, n * 31 % 997)

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(log, range(threads)))
    handler.close()


def compare(scratch: Path, count: int, rounds: int) -> None:
    import hats

    hats.create_trail(scratch / "trail", name="bench", public_key=scratch / "bench.pub.json")

    def to_file(threads: int) -> None:
        log_through(logging.FileHandler(scratch / "file.log", "w"), count, threads)

    def to_handler(threads: int) -> None:
        with hats.Trail(scratch / "trail") as trail:
            log_through(hats.Handler(trail), count, threads)

    def record_text() -> None:
        with hats.Trail(scratch / "trail") as trail:
            for n in range(count):
                trail.record(MESSAGE % (n * 7919 % 10007, "refund", n, n * 31 % 997))

    def record_dicts() -> None:
        with hats.Trail(scratch / "trail") as trail:
            for n in range(count):
                trail.record({"user": n * 7919 % 10007, "tool": "refund", "order": n, "ms": n * 31 % 997})

    ways: dict[str, Callable[[], None]] = {
        "FileHandler": lambda: to_file(1),
        "hats.Handler": lambda: to_handler(1),
        "Trail.record of text": record_text,
        "Trail.record of a dict": record_dicts,
        "FileHandler, 4 threads": lambda: to_file(4),
        "hats.Handler, 4 threads": lambda: to_handler(4),
    }
    # process_time counts every thread, and so the trail's own.
    clocks = {"CPU": time.process_time, "wall": time.perf_counter}
    seconds: dict[tuple[str, str], list[float]] = {(way, clock): [] for way in ways for clock in clocks}
    for _ in range(rounds):
        for way, work in ways.items():
            before = {clock: read() for clock, read in clocks.items()}
            work()
            for clock, read in clocks.items():
                seconds[way, clock].append(read() - before[clock])
    print(f"{count} lines in each of {rounds} rounds. A trail's time includes opening it, syncing and sealing.")
    for (way, clock), ours in seconds.items():
        if not way.startswith("FileHandler"):
            peer = "FileHandler, 4 threads" if way.endswith("threads") else "FileHandler"
            print_ratio(f"{way} / FileHandler, {clock}", ours, seconds[peer, clock], "at most 1.5")


def main() -> None:
    quick = start(__doc__)
    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        # The package as the wheel has it, but over the build tree, so that no wheel tool is needed.
        scratch = Path(name)
        shutil.copytree(SOURCE / "bindings/python/hats", scratch / "hats")
        (scratch / "hats/_install").symlink_to(BUILD.resolve())
        sys.path.insert(0, name)
        compare(scratch, *((200, 1) if quick else (100_000, 5)))


if __name__ == "__main__":
    main()
