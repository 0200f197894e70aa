"""Drives a writer through tests/tools/record/writer/driver.c, and reads what it wrote without any of hats's own code."""

import atexit
import ctypes
import functools
import json
import shutil
import struct
import subprocess
import tempfile
from dataclasses import dataclass

from hatstest import BUILD, HATS, Case
from trails import (
    EVENT,
    LINE,
    NAMED,
    PIECE,
    RESUMED,
    SEAL,
    START,
    iso,
    leaf,
    root,
    sha,
    sha3,
    text,
)

NONE, KILL, POWER_CUT, FULL, ONE_ERROR = range(5)
SECOND, MINUTE, HOUR, DAY = 1000, 60_000, 3_600_000, 86_400_000
MIB = 2**20

ZSTD = ctypes.CDLL("libzstd.so.1")
ZSTD.ZSTD_decompress.restype = ctypes.c_size_t
ZSTD.ZSTD_decompress.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_char_p, ctypes.c_size_t]
ROOM = ctypes.create_string_buffer(8 * MIB)


def unpack(frame):
    return ctypes.string_at(ROOM, ZSTD.ZSTD_decompress(ROOM, len(ROOM), frame, len(frame)))


class Refused(Exception):
    pass


class Killed(Exception):
    pass


class Driver:
    """A process whose clock moves only when it is told to. Any other method is a command of driver.c."""

    def __init__(self, trail, at):
        self.process = subprocess.Popen([BUILD / "test" / "writer_driver", trail], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.clocks(at, 0)

    def __getattr__(self, name):
        def command(*words):
            self.process.stdin.write(json.dumps([name, *words]).encode() + b"\n")
            self.process.stdin.flush()
            line = self.process.stdout.readline()
            if not line:
                assert self.process.wait() == -9, self.process.returncode
                raise Killed
            reply = json.loads(line)
            if "error" in reply:
                raise Refused(reply["error"])
            return reply["answer"]

        return command

    def put(self, text="", source="/log", times=1, **step):
        self.add({"text": text, "source": source, **step}, times)

    def kill(self):
        self.process.kill()
        self.stop()

    def stop(self):
        if not self.process.stdout.closed:
            self.process.communicate()
            assert self.process.returncode in (0, -9), self.process.returncode


@dataclass
class Entry:
    kind: int
    time: int
    source: str | None
    data: bytes


class Segment:
    def __init__(self, path):
        data = path.read_bytes()
        at = 8 + 8 + 16
        for _ in range(3):
            at += 4 + int.from_bytes(data[at : at + 4], "little")
        self.key_id = data[at : at + 32].hex()
        self.number, self.opened, self.closed, self.first, self.count = struct.unpack_from("<QqqQQ", data, at + 32)
        end, head_end = at + 32 + 40 + 64, 8 + int.from_bytes(data[4:8], "little")
        node = struct.pack("<Q", self.number) + text("TRAIL_SEGMENT") + sha3(data[8:end]) + struct.pack("<q", self.closed)
        signatures = data[end + 32 * self.first.bit_count() + 2881 : head_end]
        seal = sha(b"HATSDATE", sha3(node, data[end - 32 : end]), data[at : at + 32], signatures)
        self.entries, self.leaves, self.seeds, self.names = [], [], [], [None]
        while head_end < len(data):
            _, size, text_size = struct.unpack_from("<III", data, head_end)
            index_end = head_end + 8 + size
            self.read_chunk(unpack(data[head_end + 12 : index_end]), unpack(data[index_end : index_end + text_size]))
            head_end = index_end + text_size
        self.leaves.append(leaf(SEAL, self.closed, 0, seal))

    def read_chunk(self, index, body):
        count, seed = int.from_bytes(index[:4], "little"), index[5:37]
        self.seeds.append(seed)
        numbers = struct.unpack_from(f"<{3 * count}I", index, 37 + count)
        extra, at = 37 + 13 * count, 0
        time = self.entries[-1].time if self.entries else self.opened
        for row, kind in enumerate(index[37 : 37 + count]):
            step, source, length = numbers[row::count]
            time += step
            if kind in (PIECE, LINE):
                data, at = body[at : at + length], at + length
                salt = sha(seed, struct.pack("<Q", self.first + len(self.leaves)))[:16]
            else:
                data, extra, salt = index[extra : extra + length], extra + length, b""
            if kind in (NAMED, RESUMED):
                self.names.append(data.decode())
            self.entries.append(Entry(kind, time, self.names[source], data))
            self.leaves.append(leaf(kind, time, source, sha(salt, data)))

    def events(self, name):
        found = [json.loads(entry.data) for entry in self.entries if entry.kind == EVENT]
        return [event for event in found if event["event"] == name]


@functools.cache
def new_trail():
    """Made once and then copied, because making a key takes longer than most tests."""
    scratch = tempfile.TemporaryDirectory(prefix="hats-test-")
    atexit.register(scratch.cleanup)
    subprocess.run([HATS, "trail", "init", "trail", "--name", "web1"], cwd=scratch.name, check=True, stdout=subprocess.DEVNULL)
    return scratch


class WriterCase(Case):
    """self.trail is a new trail, whose public key is web1.pub.json."""

    def setUp(self):
        super().setUp()
        self.trail = self.dir / "trail"
        self.home = self.trail / ".recorder"
        shutil.copytree(new_trail().name, self.dir, dirs_exist_ok=True)

    def driver(self, at=START):
        driver = Driver(self.trail, at)
        self.addCleanup(driver.stop)
        return driver

    def writer(self, at=START, segment=HOUR, passphrase=""):
        driver = self.driver(at)
        driver.open(segment, passphrase)
        return driver

    def record(self, text, at=START, **step):
        """One whole run."""
        writer = self.writer(at)
        writer.put(text, **step)
        writer.finish()
        writer.stop()

    def segments(self):
        return [Segment(path) for path in sorted(self.trail.glob("*.zst"))]

    def text(self, source="/log"):
        entries = [entry for segment in self.segments() for entry in segment.entries]
        return b"".join(e.data for e in entries if e.kind in (PIECE, LINE) and e.source == source).decode()

    def info(self, *flags, exit=None):
        return json.loads(self.hats("trail", "info", self.trail, "--format", "json", *flags, exit=exit).stdout)

    def alarms(self):
        return {alarm["name"]: alarm["message"] for alarm in self.info()["alarms"]}

    def assert_verifies(self, at=START + 400 * DAY):
        keys = [word for path in self.dir.glob("*.pub.json") for word in ("--key", path)]
        self.hats("verify", *keys, "--at", iso(at), self.trail, exit=0)

    def assert_heads_hold(self, heads):
        leaves = [hashed for segment in self.segments() for hashed in segment.leaves]
        known = {}

        def subtree(begin, end):
            if end - begin < 2:
                return root(leaves[begin:end])
            if (begin, end) not in known:
                half = begin + (1 << (end - begin - 1).bit_length() - 1)
                known[begin, end] = sha(b"\1", subtree(begin, half), subtree(half, end))
            return known[begin, end]

        for size, stated in heads:
            self.assertLessEqual(size, len(leaves))
            self.assertEqual(subtree(0, size).hex(), stated, f"the head of size {size}")

    def assert_tidy(self, *lines):
        """Nothing but segments is in the trail, and none of `lines` or any chunk is under .recorder."""
        for path in self.trail.iterdir():
            self.assertRegex(path.name, r"^(\d{10}\.hats\.zst|\.recorder)$")
        for path in self.home.iterdir():
            for unwanted in (*lines, b"\x5b\x2a\x4d\x18"):
                self.assertNotIn(unwanted, path.read_bytes(), path)
