"""Bundles made from the format's description alone. They carry no key, so at best they are PARTIAL."""

import hashlib
import json
import struct
import uuid

from hatstest import Case

ID = "b8f3c2a1-4e5d-4a6b-9c8d-7e6f5a4b3c2d"
SEED = bytes(range(32))
TIME, TIME_MS = "2026-05-15T14:30:00Z", 1778855400000


def sha3(*parts):
    return hashlib.sha3_256(b"".join(parts)).digest()


def text(value):
    return struct.pack("<I", len(value.encode())) + value.encode()


def digests(lines, seed=None):
    if seed is None:
        return [sha3(line) for line in lines]
    return [sha3(b"\nS", sha3(seed, struct.pack("<Q", i)), line) for i, line in enumerate(lines)]


def bundle(lines, span=10000, seed=None, attributes=(), action="LOG_SPAN", **header):
    """With span=None, one node for each line."""
    hashes, nodes, head = digests(lines, seed), [], bytes(32)
    for first in range(0, len(lines), span or 1):
        listed = b"".join(hashes[first : first + (span or 1)])
        payload = sha3(b"\nN", listed) if span else listed
        node = {"node_index": len(nodes), "action_type": action, "payload_hash": payload.hex(),
                "timestamp": TIME, "predecessor_hash": head.hex(), "signatures": {}}
        head = sha3(struct.pack("<Q", len(nodes)), text(action), payload, struct.pack("<q", TIME_MS), head)
        nodes.append({**node, "node_hash": head.hex(), **({"lines": listed.hex()} if span else {})})
    return {"schema_version": "1.0.0", "bundle_id": ID, "session_id": "s", "tenant_id": "acme",
            "created_at": TIME, "attributes": {**dict(attributes), **({"log.salted": "true"} if seed else {})},
            **header, "nodes": nodes, "seal": {"node_count": len(nodes), "signatures": {}}}


def seed_file(bundle_id=ID):
    """Version 1, which every later release must read."""
    check = sha3(b"HATSSEED", uuid.UUID(bundle_id).bytes, SEED)[:8]
    return json.dumps({"hats_salt_seed": 1, "bundle_id": bundle_id, "seed": SEED.hex(), "check": check.hex()})


def numbered(count):
    return [b"event %d" % n for n in range(1, count + 1)]


class LogCase(Case):
    def log(self, lines, name="app.log"):
        return self.write(name, b"".join(line + b"\n" for line in lines))

    def found(self, result, stage="payload"):
        return [(f["error_code"], f["message"]) for f in result["failures"] if f["stage"] == stage]

    def facts(self, result, stage="payload"):
        return next(s["facts"] for s in result["stages"] if s["id"] == stage)
