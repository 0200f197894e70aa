"""Seeded random writes, rotations, restarts and kills. Every line must be recorded exactly once.

A rotation is a generator that pauses after each system call, so that anything else can happen in
the middle of it. To repeat or widen a run, set HATS_MODEL_SEEDS to FIRST:END.
"""

import gzip
import os
import random
import signal
import subprocess
import time
from collections import Counter

from hatstest import HATS, codes, exhaustive, main
from recording import PATIENCE, RecordingCase

BANNER = b"every generation of this log starts with the same long line " * 100 + b"\n"


class Log:
    def __init__(self, directory, name, chance):
        self.path, self.chance = directory / name, chance
        self.copies = chance.random() < 0.5
        self.is_dated = chance.random() < 0.3
        self.ending = chance.choice(["", ".gz", ".gz", ".zst"])
        self.delays = chance.random() < 0.5
        self.has_banner = chance.random() < 0.3
        self.file = self.path.open("ab", buffering=0)
        self.written, self.doomed, self.rest = [], set(), b""
        self.old = []  # the rotated files, newest first
        self.rotation, self.is_doomed = None, False

    def __repr__(self):
        return str({name: value for name, value in vars(self).items() if isinstance(value, (bool, str))})

    def finish_line(self):
        self.file.write(self.rest)
        self.rest = b""

    def write(self):
        self.finish_line()
        count = self.chance.choice([1, 1, 3, 30, 300])
        lines = [f"{self.path.name} {len(self.written) + n} {'x' * self.chance.randrange(80)}\n".encode() for n in range(count)]
        if self.has_banner and os.fstat(self.file.fileno()).st_size == 0:
            lines.insert(0, BANNER)
        self.written += lines
        text = b"".join(lines)
        if self.is_doomed:  # copytruncate destroys these, unless the recorder is quick
            self.doomed.update(lines)
        elif self.chance.random() < 0.1:
            text, self.rest = text[:-3], text[-3:]
        self.file.write(text)

    def fill(self, path, data):
        with path.open("xb", buffering=0) as file:
            cut = self.chance.randrange(len(data) + 1)
            for part in (data[:cut], data[cut:]):
                yield
                file.write(part)

    def pack(self, index):
        plain = self.old[index]
        data, times = plain.read_bytes(), plain.stat()
        self.old[index] = plain.with_name(plain.name + self.ending)
        packed = gzip.compress(data, 1) if self.ending == ".gz" else subprocess.check_output(["zstd", "-c"], input=data)
        yield from self.fill(self.old[index], packed)
        os.utime(self.old[index], ns=(times.st_atime_ns, times.st_mtime_ns))
        yield
        plain.unlink()

    def rotate(self):
        if self.ending and self.delays and self.old:
            yield from self.pack(0)
        for index in reversed(range(0 if self.is_dated else len(self.old))):
            self.old[index] = self.old[index].rename(f"{self.path}.{index + 2}{self.ending}")
            if index < 2:
                yield
        self.old.insert(0, self.path.with_name(self.path.name + (f"-{20260101 + len(self.old)}" if self.is_dated else ".1")))
        if self.copies:
            yield from self.fill(self.old[0], self.path.read_bytes())
            self.finish_line()
            with self.old[0].open("ab") as copy:
                copy.write(self.path.read_bytes()[copy.tell() :])
            self.is_doomed = True
            yield
            os.truncate(self.path, 0)
            self.is_doomed = False
        else:
            self.path.rename(self.old[0])
            yield
            self.path.touch()
            yield
            self.finish_line()
            self.file.close()
            self.file = self.path.open("ab", buffering=0)
        if self.ending and not self.delays:
            yield
            yield from self.pack(0)

    def go_on_rotating(self, steps):
        self.rotation = self.rotation or self.rotate()
        for _ in range(steps):
            if next(self.rotation, "over") == "over":
                self.rotation = None
                return


class Model(RecordingCase):
    def run_model(self, seed, steps):
        chance = random.Random(seed)
        pattern = chance.choice(["*.log", "*"])
        logs = [Log(self.logs, f"{name}.log", chance) for name in ("a", "a-2", "b", "b_all")]
        self.once(pattern)
        recorder = None
        for _ in range(steps):
            draw, log = chance.random(), chance.choice(logs)
            if draw < 0.42:
                log.write()
            elif draw < 0.72:
                log.go_on_rotating(chance.choice([1, 1, 2, 100]))
            elif draw < 0.92:
                time.sleep(chance.choice([0.001, 0.02, 0.05, 0.3]) if recorder else 0)
            elif recorder is None:
                recorder = self.spawn(HATS, "record", self.trail, pattern, stderr=subprocess.DEVNULL)
            elif draw < 0.94 and self.takes_signals(recorder):
                recorder.send_signal(signal.SIGUSR1)
            else:
                self.assertIsNone(recorder.poll())
                recorder.send_signal(signal.SIGKILL if draw < 0.99 else signal.SIGTERM)
                self.assertIn(recorder.wait(PATIENCE), (0, -signal.SIGKILL, -signal.SIGTERM))
                recorder = None
        for log in logs:
            while log.rotation:
                log.go_on_rotating(1)
            log.finish_line()
            log.file.close()
        if recorder:
            recorder.kill()
            recorder.wait()
        self.check(self.once(pattern), logs, pattern)

    def check(self, recorded, logs, pattern):
        self.assertLessEqual(recorded.text.keys(), {log.path.name for log in logs})
        for log in logs:
            name = log.path.name
            got, written = Counter(recorded.lines(name)), Counter(log.written)
            lost = [line[:20] for line in written - got if line not in log.doomed]
            extra = [line[:20] for line in got - written]
            events = [e.data.decode() for e in recorded.entries if e.source == name and e.data.startswith(b"{")]
            shown = "\n".join([f"{name} {pattern} {log}", *events])
            self.assertEqual((lost[:5], extra[:5]), ([], []), shown)
            if not log.doomed:
                self.assertEqual([loss for loss in recorded.losses if loss["source"] == name], [], shown)
        self.assertLessEqual(set(codes(self.verdict())), {"LINES_LOST"})

    def test_one_run(self):
        self.run_model(0, 250)

    @exhaustive
    def test_more_runs(self):
        for seed in range(*map(int, os.environ.get("HATS_MODEL_SEEDS", "1:4").split(":"))):
            with self.subTest(seed=seed):
                self.setUp()
                self.run_model(seed, 500)


if __name__ == "__main__":
    main()
