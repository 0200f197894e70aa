"""A second reading of docs/reference/journal-format.md and RFC 9162, on a new journal and on the fixture."""

import base64
import hashlib
import json
import shutil

from hatstest import VALID, main
from journaltest import BUNDLE_ID, FORK, HERE, KEY, SHORTER, JournalCase, frames

FIXTURE = HERE / "data" / "version-1"


def H(*parts):
    return hashlib.sha256(b"".join(parts)).digest()


def decode(data):
    """One CBOR item, and the rest."""
    major, number, data = data[0] >> 5, data[0] & 31, data[1:]
    if number >= 24:
        size = 1 << number - 24
        number, data = int.from_bytes(data[:size], "big"), data[size:]
    if major < 2:
        return (number, -1 - number)[major], data
    if major < 4:
        return data[:number].decode() if major == 3 else data[:number], data[number:]
    if major == 6:
        return decode(data)
    items = []
    for _ in range(number * (major - 3)):
        item, data = decode(data)
        items.append(item)
    return items if major == 4 else dict(zip(items[::2], items[1::2])), data


def encode(value):
    """RFC 8949, 4.2.1."""
    def head(major, number):
        if number < 24:
            return bytes([major << 5 | number])
        power = next(p for p in range(4) if number < 1 << (8 << p))
        return bytes([major << 5 | 24 + power]) + number.to_bytes(1 << power, "big")

    if isinstance(value, int):
        return head(0, value) if value >= 0 else head(1, -1 - value)
    if isinstance(value, (bytes, str)):
        data = value.encode() if isinstance(value, str) else value
        return head(2 + isinstance(value, str), len(data)) + data
    if isinstance(value, list):
        return head(4, len(value)) + b"".join(map(encode, value))
    return head(5, len(value)) + b"".join(sorted(encode(k) + encode(v) for k, v in value.items()))


def tree_hash(leaves):
    """RFC 9162, 2.1.1."""
    if len(leaves) < 2:
        return H(b"\0", leaves[0]) if leaves else H()
    k = 1 << (len(leaves) - 1).bit_length() - 1
    return H(b"\1", tree_hash(leaves[:k]), tree_hash(leaves[k:]))


def root_from_proof(leaf, index, size, path):
    """RFC 9162, 2.1.3.2."""
    fn, sn, r = index, size - 1, H(b"\0", leaf)
    for p in path:
        assert sn != 0
        if fn & 1 or fn == sn:
            r = H(b"\1", p, r)
            while fn and not fn & 1:
                fn, sn = fn >> 1, sn >> 1
        else:
            r = H(b"\1", r, p)
        fn, sn = fn >> 1, sn >> 1
    assert sn == 0
    return r


def sparse_root(links):
    def subtree(leaves, depth):
        if len(leaves) < 2:
            return H(b"\2", *leaves[0]) if leaves else bytes(32)
        sides = [[l for l in leaves if l[0][depth // 8] >> 7 - depth % 8 & 1 == bit] for bit in (0, 1)]
        return H(b"\3", *(subtree(side, depth + 1) for side in sides))

    def path(key):
        return H(*(len(part.encode()).to_bytes(8, "big") + part.encode().lower() for part in key))

    return subtree([(path(key), seq.to_bytes(32, "big")) for key, seq in links.items()], 0)


def derive(run, seq, heads, edges):
    bundle = run["bundle_id"]
    heads["latest", bundle, ""] = seq
    if run.get("advances") == "verified":
        heads["verified", bundle, ""] = seq
    if run["status"] == "VERIFIED":
        edges.update({("signed", signer, bundle): seq for signer in run["signers"]})
        edges.update({("extends", str(seq), str(earlier)): seq for earlier in run["extends"]})


class Format(JournalCase):
    def overall_root(self):
        envelopes = [envelope for _, envelope in frames(self.file)]
        heads, edges = {}, {}
        for seq, envelope in enumerate(envelopes):
            payload = decode(envelope)[0][2]
            entry = decode(payload)[0]
            details = entry["details"]
            self.assertEqual(encode(entry), payload)
            self.assertEqual((entry["seq"], entry["log"]), (seq, tree_hash(envelopes[:seq])))
            self.assertEqual(entry.get("prev"), H(b"\0", envelopes[seq - 1]) if seq else None)
            if entry["kind"] == "run":
                joined = ["hats-run-seed-1", details.get("bundle_id", ""), entry["actor"], details["root_before"],
                          details.get("pipeline_digest", b""), H(encode(details["stages"]))]
                self.assertEqual(details["run_seed"], H(encode(joined)))
            if "bundle_id" in details:
                derive(details, seq, heads, edges)
            self.assertEqual((entry["heads"], entry["edges"]), (sparse_root(heads), sparse_root(edges)))
        count = len(envelopes).to_bytes(8, "big")
        return H(b"hats-journal-root-1", count, tree_hash(envelopes), sparse_root(heads), sparse_root(edges)).hex()

    def fill(self):
        for args in [(*KEY, *SHORTER), (*KEY, VALID), (*KEY, FORK), (VALID,), ("absent",)] * 2:
            self.record(*args)

    def test_the_root_is_the_documented_one(self):
        self.fill()
        self.assertEqual(self.overall_root(), self.ask("root")["root"])

    def test_proofs_are_those_of_rfc_9162(self):
        self.fill()
        for seq, (_, envelope) in enumerate(frames(self.file)):
            receipt = json.loads(self.command("prove", seq).stdout)
            _, size, root = receipt["checkpoint"].split("\n")[:3]
            path = [bytes.fromhex(node) for node in receipt["inclusion"]]
            self.assertEqual(base64.b64decode(receipt["entry"]), envelope)
            self.assertEqual(root_from_proof(envelope, seq, int(size), path), base64.b64decode(root))

    def test_the_first_releases_files_still_open(self):
        self.use(shutil.copytree(FIXTURE, self.dir / "old"))
        report = self.ask("rebuild", "--checkpoint", FIXTURE / "checkpoint.txt", "--key", self.public_key)
        self.assertEqual(report["post"], (FIXTURE / "root.txt").read_text().strip())
        self.assertEqual(report["post"], self.overall_root())
        self.assertEqual([e["status"] for e in self.ask("log", "--bundle", BUNDLE_ID)], ["VERIFIED", "VERIFIED", "FAILED"])
        for claim in ("entry", "latest", "never-checked"):
            self.hats("receipt", "verify", "--key", self.public_key, FIXTURE / f"{claim}.json", exit=0)

    def test_a_later_version_is_refused_by_name(self):
        self.file.write_bytes(self.file.read_bytes().replace(b" v1\n", b" v2\n", 1))
        self.assertIn("later release", self.command("log", exit=2).stderr)


if __name__ == "__main__":
    main()
