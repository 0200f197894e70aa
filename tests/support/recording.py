"""Runs the real `hats record`, and reads its segments from the format's description alone."""

import gzip
import json
import os
import shutil
import signal
import struct
import subprocess
import time
from collections import namedtuple
from pathlib import Path

from hatstest import HATS, Case

PIECE, LINE, NAMED, EVENT, LOSS, SEAL, RESUMED = range(1, 8)
PATIENCE = 120  # seconds

Entry = namedtuple("Entry", "kind source data")


def unpack(frames):
    return subprocess.run(["zstd", "-dc"], input=frames, capture_output=True, check=True).stdout if frames else b""


def entries_of(trail):
    """The pieces, lines, events and losses of the sealed segments. A source is a str, or None."""
    indexes, texts, starts_segment = [], [], []
    for path in sorted(trail.glob("*.hats.zst")):
        data = path.read_bytes()
        at = first = 8 + int.from_bytes(data[4:8], "little")
        while at < len(data):
            size, text_size = struct.unpack_from("<II", data, at + 4)
            indexes.append(data[at + 12 : at + 8 + size])
            texts.append(data[at + 8 + size : at + 8 + size + text_size])
            starts_segment.append(at == first)
            at += 8 + size + text_size
    blobs = {"index": unpack(b"".join(indexes)), "text": unpack(b"".join(texts))}
    places = {"index": 0, "text": 0}

    def take(blob, size):
        places[blob] += size
        return blobs[blob][places[blob] - size : places[blob]]

    found = []
    for is_first in starts_segment:
        if is_first:
            names = [None]
        count, has_seed = struct.unpack("<IB", take("index", 5))
        take("index", 32 * has_seed)
        kinds = take("index", count)
        numbers = struct.unpack(f"<{3 * count}I", take("index", 12 * count))
        for kind, number, size in zip(kinds, numbers[count:], numbers[2 * count :]):
            data = take("text" if kind in (PIECE, LINE) else "index", size)
            if kind in (NAMED, RESUMED):
                names.append(os.fsdecode(data))
            else:
                found.append(Entry(kind, names[number], data))
    return found


class Recorded:
    """What a trail holds, with sources named relative to `base`."""

    def __init__(self, trail, base):
        self.entries = [e._replace(source=e.source and e.source.removeprefix(f"{base}/")) for e in entries_of(trail)]
        parts = {}
        for entry in self.entries:
            if entry.kind in (PIECE, LINE):
                parts.setdefault(entry.source, []).append(entry.data)
        self.text = {source: b"".join(texts) for source, texts in parts.items()}
        self.losses = [{"source": e.source, **json.loads(e.data)} for e in self.entries if e.kind == LOSS]

    def events(self, *names):
        every = [{"source": e.source, **json.loads(e.data)} for e in self.entries if e.kind == EVENT]
        return [event for event in every if event["event"] in names]

    def lines(self, source):
        """Each with its pieces joined."""
        lines, start = [], b""
        for entry in self.entries:
            if entry.source == source and entry.kind == PIECE:
                start += entry.data
            elif entry.source == source and entry.kind == LINE:
                lines.append(start + entry.data)
                start = b""
        return lines


def numbered(first, end, label="line"):
    return b"".join(f"{label} {number:06}\n".encode() for number in range(first, end))


class RecordingCase(Case):
    """Has a new trail in self.trail, and a directory for logs in self.logs."""

    def setUp(self):
        super().setUp()
        self.need_feature("RECORD")
        self.dir = self.dir.resolve()
        self.trail, self.logs = self.dir / "trail", self.dir / "logs"
        self.logs.mkdir()
        self.hats("trail", "init", "trail", "--name", "web1", exit=0)

    def append(self, name, data):
        path = self.logs / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(data)
        return path

    def move(self, name, to):
        (self.logs / name).rename(self.logs / to)

    def pack(self, name, ending=".gz", keep=False):
        path = self.logs / name
        data = path.read_bytes()
        packed = gzip.compress(data) if ending == ".gz" else subprocess.check_output(["zstd", "-c"], input=data)
        (self.logs / (name + ending)).write_bytes(packed)
        if not keep:
            path.unlink()

    def copy_and_truncate(self, name, to):
        shutil.copyfile(self.logs / name, self.logs / to)
        os.truncate(self.logs / name, 0)

    def recorded(self):
        return Recorded(self.trail, self.logs)

    def once(self, *patterns, **options):
        self.hats("record", "--once", self.trail, *patterns, **{"cwd": self.logs, "exit": 0, **options})
        return self.recorded()

    def spawn(self, *argv, **options):
        """A process that is killed at the end of the test."""
        process = subprocess.Popen([str(word) for word in argv], **{"cwd": self.logs, "stdin": subprocess.DEVNULL, **options})
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def start(self, *arguments, before=(), **options):
        """A recorder that has looked at its files."""
        recorder = self.spawn(*before, HATS, "record", self.trail, *arguments, **options)
        self.wait_until(lambda: self.takes_signals(recorder))
        self.seal(recorder)
        return recorder

    def takes_signals(self, recorder):
        self.assertIsNone(recorder.poll())
        return "anon_inode:[signalfd]" in self.open_files(recorder)

    @staticmethod
    def open_files(process):
        names = []
        for link in Path(f"/proc/{process.pid}/fd").iterdir():
            try:
                names.append(os.readlink(link))
            except FileNotFoundError:
                continue
        return names

    def seal(self, recorder):
        count = len(list(self.trail.glob("*.hats.zst")))
        recorder.send_signal(signal.SIGUSR1)
        self.wait_until(lambda: len(list(self.trail.glob("*.hats.zst"))) > count or self.assertIsNone(recorder.poll()))

    def stop(self, recorder, number=signal.SIGTERM):
        recorder.send_signal(number)
        self.assertEqual(recorder.wait(PATIENCE), 0)
        return self.recorded()

    def wait_until(self, condition, pause=0.01, shown=lambda: None):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                self.fail(f"waited in vain: {shown()}")
            time.sleep(pause)

    def wait_for(self, recorder, condition):
        """Has the recorder seal until what is recorded meets the condition."""
        self.wait_until(lambda: self.seal(recorder) or condition(self.recorded()), 0.1, lambda: self.recorded().entries[-30:])
        return self.recorded()

    def wait_for_text(self, recorder, text):
        return self.wait_for(recorder, lambda recorded: recorded.text == text)

    def assert_holds(self, recorded, text):
        """That is all the text there is, and there is no loss."""
        self.assertEqual(recorded.text.keys(), text.keys())
        for source, expected in text.items():
            if recorded.text[source] != expected:
                at = len(os.path.commonprefix([recorded.text[source], expected]))
                near = slice(max(at - 40, 0), at + 80)
                self.fail(f"{source} differs at byte {at}: {recorded.text[source][near]}, not {expected[near]}")
        self.assertEqual(recorded.losses, [])

    def verdict(self):
        return json.loads(self.hats("verify", "--key", "web1.pub.json", "--format", "json", self.trail).stdout)
