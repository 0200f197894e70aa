"""Signed trails made from the format's description alone, with whatever times and faults a test needs.

    trail = Trail(self.dir / "trail")
    trail.segment(START, START + HOUR, [source("/a.log"), line(b"one\\n", at=START + 5)])
    self.verify("--signer", trail.signer.key_id.hex(), trail.path)
"""

import atexit
import base64
import functools
import hashlib
import struct
import subprocess
import uuid
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, timezone

from hatstest import BUILD, SOURCE, Case

CASES = SOURCE / "tests" / "data" / "trail"
HOUR = 3600 * 1000
START = 1778832000000  # 2026-05-15T08:00:00Z, six and a half hours before hatstest.AT
PIECE, LINE, NAMED, EVENT, LOSS, SEAL, RESUMED = range(1, 8)


def iso(milliseconds):
    moment = datetime(1970, 1, 1, tzinfo=timezone.utc) + timedelta(milliseconds=milliseconds)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def sha(*parts):
    return hashlib.sha256(b"".join(parts)).digest()


def sha3(*parts):
    return hashlib.sha3_256(b"".join(parts)).digest()


def text(value):
    return struct.pack("<I", len(value.encode())) + value.encode()


class Signer:
    """A fresh key. signer(n) gives the same one each time, which is quicker."""

    def __init__(self):
        self.process = subprocess.Popen([BUILD / "test" / "test_signer"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        atexit.register(self.process.communicate)
        self.key = self.process.stdout.read(1952 + 897 + 32)
        self.key_id = sha3(self.key)

    def sign(self, digest):
        self.process.stdin.write(digest)
        self.process.stdin.flush()
        start = self.process.stdout.read(3309 + 4)
        return start + self.process.stdout.read(int.from_bytes(start[-4:], "little") + 17088)


@functools.cache
def signer(_number=0):
    return Signer()


@dataclass(frozen=True)
class Entry:
    kind: int
    data: bytes
    source: int = 1
    at: int | None = None  # by default the time of the entry before
    withheld: bool = False


def source(name, number=1, kind=NAMED, **more):
    return Entry(kind, name if isinstance(name, bytes) else name.encode(), number, **more)


def line(data, source=1, **more):
    return Entry(LINE, data, source, **more)


def piece(data, source=1, **more):
    return Entry(PIECE, data, source, **more)


def event(data=b'{"event":"watching"}', source=0, **more):
    return Entry(EVENT, data, source, **more)


def loss(source=1, **more):
    return Entry(LOSS, b'{"event":"loss"}', source, **more)


def stored(data):
    """A Zstandard frame of raw blocks, with a window of 8 MiB."""
    blocks = [data[at : at + 2**17] for at in range(0, len(data), 2**17)] or [b""]
    headers = [(len(block) << 3 | (n == len(blocks) - 1)).to_bytes(3, "little") for n, block in enumerate(blocks)]
    return b"\x28\xb5\x2f\xfd\x00\x68" + b"".join(header + block for header, block in zip(headers, blocks))


def root(leaves):
    if len(leaves) < 2:
        return leaves[0] if leaves else sha()
    half = 1 << (len(leaves) - 1).bit_length() - 1
    return sha(b"\1", root(leaves[:half]), root(leaves[half:]))


def frontier(leaves):
    if not leaves:
        return b""
    width = 1 << len(leaves).bit_length() - 1
    return root(leaves[:width]) + frontier(leaves[width:])


def leaf(kind, time, number, digest):
    return sha(struct.pack("<BBqI", 0, kind, time, number), digest)


def framed(index, body, pack=stored):
    index, body = pack(index), pack(body)
    return struct.pack("<III", 0x184D2A5B, 4 + len(index), len(body)) + index + body


class Trail:
    def __init__(self, path, name="web1", tenant="acme", origin=None, trail_id=None, key=None):
        path.mkdir(parents=True, exist_ok=True)
        self.path, self.name, self.tenant = path, name, tenant
        self.id = trail_id or uuid.UUID(bytes=sha(name.encode())[:16])
        self.origin = origin or f"hats/{name}/{self.id}"
        self.signer = key or signer()
        self.leaves, self.number, self.head = [], 0, bytes(32)
        self.seal_digests, self.sizes = [], []

    def file(self, number, suffix=".hats.zst"):
        return self.path / f"{number:010}{suffix}"

    def chunk(self, entries, before):
        """The index and the text of a chunk, whose entries join the tree."""
        seed = sha(b"seed", struct.pack("<Q", len(self.leaves)))
        has_seed = not any(entry.withheld for entry in entries)
        steps, extras, body = [], [], []
        for entry in entries:
            is_text = entry.kind in (PIECE, LINE)
            salt = sha(seed, struct.pack("<Q", len(self.leaves)))[:16] if is_text else b""
            digest = sha(salt, entry.data)
            self.leaves.append(leaf(entry.kind, entry.at, entry.source, digest))
            steps.append(entry.at - before)
            before = entry.at
            if entry.withheld:
                extras.append(digest)
            elif is_text:
                body.append(entry.data)
                extras.append(b"" if has_seed else salt)
            else:
                extras.append(entry.data)
        numbers = steps + [e.source for e in entries] + [0 if e.withheld else len(e.data) for e in entries]
        index = struct.pack("<IB", len(entries), has_seed) + (seed if has_seed else b"")
        index += bytes(e.kind + 128 * e.withheld for e in entries) + struct.pack(f"<{len(numbers)}I", *numbers)
        return index + b"".join(extras), b"".join(body)

    def segment(self, opened, closed, entries=None, per_chunk=1000, frame=framed, **stated):
        """Writes the next segment. `stated` replaces what its head would say of number, first or count."""
        dated, time = [], opened
        for entry in entries or [event()]:
            time = time if entry.at is None else entry.at
            dated.append(replace(entry, at=time))
        first, before, chunks = len(self.leaves), frontier(self.leaves), b""
        for at in range(0, len(dated), per_chunk):
            chunks += frame(*self.chunk(dated[at : at + per_chunk], dated[at - 1].at if at else opened))
        number, first, count = {"number": self.number, "first": first, "count": len(dated), **stated}.values()
        statement = b"HATSTRL1" + self.id.bytes + text(self.name) + text(self.tenant) + text(self.origin) + self.signer.key_id
        statement += struct.pack("<QqqQQ", number, opened, closed, first, count) + root(self.leaves) + self.head
        self.head = sha3(struct.pack("<Q", number), text("TRAIL_SEGMENT"), sha3(statement), struct.pack("<q", closed), self.head)
        signatures = self.signer.sign(self.head)
        head = statement + before + self.signer.key + signatures
        self.seal_digests.append(sha(b"HATSDATE", self.head, self.signer.key_id, signatures))
        self.leaves.append(leaf(SEAL, closed, 0, self.seal_digests[-1]))
        self.sizes.append(len(self.leaves))
        path = self.file(self.number)
        path.write_bytes(struct.pack("<II", 0x184D2A5A, len(head)) + head + chunks)
        self.number += 1
        return path

    def hours(self, *segments):
        """A segment of an hour for each list of entries, going on from START."""
        for entries in segments:
            self.segment(START + self.number * HOUR, START + (self.number + 1) * HOUR, entries)
        return self

    def checkpoint_text(self, size=None):
        """The text of a checkpoint, without the empty line and the signatures."""
        size = len(self.leaves) if size is None else size
        return f"{self.origin}\n{size}\n{base64.b64encode(root(self.leaves[:size])).decode()}\n"

    def checkpoint(self, size=None):
        """A checkpoint whose signature is nobody's, as --checkpoint takes it."""
        return f"{self.checkpoint_text(size)}\n\u2014 {self.origin} {base64.b64encode(bytes(68)).decode()}\n"

    def erase(self, name, key, time, ranges, reason="a request"):
        body = b"HATSERA1" + self.id.bytes + struct.pack("<q", time) + text(reason) + key.key + struct.pack("<I", len(ranges))
        body += b"".join(struct.pack("<QQ", *bounds) for bounds in ranges)
        path = self.path / f"{name}.erasure"
        path.write_bytes(body + key.sign(sha3(body)))
        return path

    def trust(self, **entry):
        """A trust file's contents that list this trail; `entry` adds to its entry."""
        return {
            "signers": [{"name": self.name, "key_id": self.signer.key_id.hex()}],
            "trails": [{"name": self.name, "signer": self.name, "origin": self.origin, **entry}],
        }


class TrailCase(Case):
    def check(self, trail, *more, **options):
        """The result of verifying with the first key trusted."""
        return self.verify("--signer", signer().key_id.hex(), *more, trail.path, **options)

    @staticmethod
    def period(first_hour, end_hour):
        return "--since", iso(START + first_hour * HOUR), "--until", iso(START + end_hour * HOUR)

    @staticmethod
    def pipeline(*extensions):
        return {"version": 1, "reader": "trail", "checks": ["chain", "signature", "temporal"], "frame": "frame", "extensions": extensions}
