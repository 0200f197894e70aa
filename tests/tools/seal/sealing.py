"""What the tests of seal and append share, with the format's hashes written again in Python."""

import hashlib
import json
import os
import shutil
import struct
from pathlib import Path

from hatstest import AT, Case

DATA = Path(__file__).resolve().parent / "data"


def sha3(data):
    return hashlib.sha3_256(data).digest()


def entries_of(log):
    lines = log.removeprefix(b"\xef\xbb\xbf").split(b"\n")
    return [line for line in (line.removesuffix(b"\r") for line in lines) if line]


def digests_of(log, seed=None):
    if seed is None:
        return [sha3(entry) for entry in entries_of(log)]
    salts = (sha3(seed + struct.pack("<Q", i)) for i in range(len(log)))
    return [sha3(b"\nS" + salt + entry) for entry, salt in zip(entries_of(log), salts)]


def sealed_digests(bundle):
    run = bytes.fromhex("".join(node.get("lines", node["payload_hash"]) for node in bundle["nodes"]))
    return [run[i : i + 32] for i in range(0, len(run), 32)]


def numbered(first, count):
    return b"".join(b"event %d\n" % i for i in range(first, first + count))


class SealingCase(Case):
    """The scratch directory starts with acme.key and acme.pub.json."""

    def setUp(self):
        super().setUp()
        self.need_signing()
        shutil.copy(DATA / "fixture.key", self.dir / "acme.key")
        shutil.copy(DATA / "fixture.pub.json", self.dir / "acme.pub.json")

    def seal(self, *args, key="acme.key", exit=0, at=AT, **options):
        return self.hats("seal", "--signing-key", key, "--tenant", "acme", "--at", at, *args, exit=exit, **options)

    def append(self, *args, key="acme.key", exit=0, at=AT, **options):
        return self.hats("append", "--signing-key", key, "--at", at, *args, exit=exit, **options)

    def load(self, name="log.hats.json"):
        return json.loads((self.dir / name).read_bytes())

    def files(self):
        return {name: (self.dir / name).read_bytes() for name in os.listdir(self.dir) if (self.dir / name).is_file()}

    def assert_seals(self, log, name="log.hats.json", seed=None, trust=("--key", "acme.pub.json"), at=AT):
        """The bundle verifies, and holds the digests of exactly these bytes."""
        result = self.verify(*trust, name, at=at)
        self.assertEqual(result["status"], "VERIFIED", result)
        self.assertTrue(sealed_digests(self.load(name)) == digests_of(log, seed))
        return result

    def assert_refused(self, command, words, *args, exit=2, **options):
        """The command fails with these words, and changes no file."""
        before = self.files()
        done = command(*args, exit=exit, **options)
        self.assertIn(words, done.stderr)
        self.assertEqual(done.stdout, "")
        self.assertEqual(sorted(self.files()), sorted(before))
        self.assertTrue(self.files() == before)
