"""Bundles and pipelines for the tests of the core."""

import hashlib
import json
import struct

from hatstest import CONFORMANCE, TEST_PLUGINS, VALID

CASES = {case["id"]: case for case in json.loads((CONFORMANCE / "cases.json").read_text())["cases"]}
FRAME_HASH = CASES["valid"]["frame_hash"]
ACME_ID = "ecfe55faf7d889187e712f43315d6af5af4fa65beb87940d014db245c55125d9"
AT_MS = 1778855400000


def bundle(name="valid"):
    return json.loads((CONFORMANCE / "bundles" / f"{name}.json").read_text())


def frame_hash(statuses, overall):
    """Of the valid bundle's header at the usual time, with these status bytes."""
    header = json.loads(VALID.read_text())
    session = header["session_id"].encode()
    frame = bytes.fromhex(header["bundle_id"].replace("-", "")) + struct.pack("<I", len(session)) + session
    return hashlib.sha3_256(frame + struct.pack("<q", AT_MS) + bytes([*statuses, overall])).hexdigest()


def pipeline(checks=("chain", "signature", "temporal"), extensions=("trust",)):
    return json.dumps({"version": 1, "reader": "schema", "checks": checks, "frame": "frame", "extensions": extensions}, indent=1)


def probe(**settings):
    return {"plugin": str(TEST_PLUGINS / "probe.so"), "isolation": "none", "with": settings}


def with_probe_as_check(**settings):
    return pipeline(checks=["chain", "signature", "temporal", {**probe(**settings), "core": "foreign"}])


def with_probe_as_extension(**settings):
    return pipeline(extensions=["trust", probe(**settings)])
