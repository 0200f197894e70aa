"""Bundles with several faults at once, against a plain model of the format's tables.

The model verifies nothing: a signature holds if an untouched bundle has it for that key and hash.
"""

import copy
import os
import random
import re
import struct
from datetime import datetime, timedelta, timezone
from hashlib import sha3_256

from fixtures import AT_MS, bundle
from hatstest import ACME_KEY, Case, main

FAMILIES = ("ml_dsa_65", "falcon_512", "slh_dsa")
EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
RESULTS = {1: ("VERIFIED", 0), 2: ("FAILED", 1), 3: ("CHAIN_BREAK", 1), 4: ("PARTIAL", 3)}
ORIGINALS = [bundle(name) for name in ("valid", "valid-rotated", "time-regression", "resealed-by-other")]


def text(value):
    return struct.pack("<I", len(value.encode())) + value.encode()


def milliseconds(time):
    return (datetime.fromisoformat(time.replace("Z", "+00:00")) - EPOCH) // timedelta(milliseconds=1)


def spelt(time):
    return (EPOCH + timedelta(milliseconds=time)).isoformat(timespec="milliseconds")


def is_hash(value):
    return isinstance(value, str) and re.fullmatch("[0-9a-f]{64}", value) is not None


def is_count(value):
    return type(value) is int and 0 <= value < 2**53


def is_well_formed(node):
    return (isinstance(node, dict) and is_count(node.get("node_index"))
            and isinstance(node.get("action_type"), str) and node["action_type"] != ""
            and all(is_hash(node.get(name)) for name in ("payload_hash", "predecessor_hash", "node_hash"))
            and isinstance(node.get("timestamp"), str) and node["timestamp"].startswith("2026-")
            and (node.get("key_id") is None or is_hash(node["key_id"])))


def node_hash(node):
    return sha3_256(struct.pack("<Q", node["node_index"]) + text(node["action_type"]) + bytes.fromhex(node["payload_hash"])
                    + struct.pack("<q", milliseconds(node["timestamp"])) + bytes.fromhex(node["predecessor_hash"])).hexdigest()


def identity(b):
    return bytes.fromhex(b["bundle_id"].replace("-", "")) + text(b["session_id"])


def content_hash(b):
    head = b["nodes"][-1]["node_hash"] if is_well_formed(b["nodes"][-1]) else "0" * 64
    return sha3_256(b"HATSSEAL" + identity(b) + text(b["tenant_id"])
                    + struct.pack("<qIQ", milliseconds(b["created_at"]), 0, len(b["nodes"])) + bytes.fromhex(head)).hexdigest()


def key_ids(keys):
    return [sha3_256(b"".join(bytes.fromhex(key[name].split(":")[1]) for name in FAMILIES)).hexdigest() for key in keys]


def key_of(entry, ids):
    named = entry.get("key_id")
    return next((key for key in ids if named in (None, key)), None)


def claims(entry, key, message):
    signatures = entry.get("signatures")
    return {(key, message, name, str(signatures.get(name)) if isinstance(signatures, dict) else None) for name in FAMILIES}


GENUINE = set()
for original in ORIGINALS:
    for signed, digest in [(node, node["node_hash"]) for node in original["nodes"]] + [(original["seal"], content_hash(original))]:
        GENUINE |= claims(signed, key_of(signed, key_ids(original["keys"])), digest)


def status(nodes, index, ids, now):
    node, before = nodes[index], nodes[index - 1]
    if not is_well_formed(node):
        return 2
    link = "0" * 64 if index == 0 else node_hash(before) if is_well_formed(before) else None
    if node["node_index"] != index or node["predecessor_hash"] != link:
        return 3
    if node_hash(node) != node["node_hash"]:
        return 4
    key = key_of(node, ids)
    if key and not claims(node, key, node["node_hash"]) <= GENUINE:
        return 5
    time = milliseconds(node["timestamp"])
    if time > now + 300000 or (index > 0 and time < milliseconds(before["timestamp"])):
        return 6
    return 1 if key else 7


def overall(b, statuses, ids):
    failed = [byte for byte in statuses if 2 <= byte <= 6]
    if failed:
        return 3 if failed[0] == 3 else 2
    seal = b.get("seal")
    if seal is not None:
        if not isinstance(seal, dict) or not is_count(seal.get("node_count")) or seal["node_count"] != len(statuses):
            return 2
        if seal.get("key_id") is not None and not is_hash(seal["key_id"]):
            return 2
        if not key_of(seal, ids):
            return 4
        if not claims(seal, key_of(seal, ids), content_hash(b)) <= GENUINE:
            return 2
    return 4 if 7 in statuses else 1


def mutate(rng, b):
    nodes = b["nodes"]
    index = rng.randrange(len(nodes))
    entry = rng.choice([nodes[index], b.get("seal")])
    junk = rng.choice([None, None, "", 0, 1, 3, -1, 1.0, True, [], {}, "0" * 64, "f" * 63, *key_ids(ORIGINALS[1]["keys"])])
    choice = rng.randrange(10)
    if choice == 0 and len(nodes) > 1:
        del nodes[rng.choice([index, -1])]
    elif choice == 1:
        nodes.insert(rng.randint(0, len(nodes)), copy.deepcopy(rng.choice([junk, rng.choice(rng.choice(ORIGINALS)["nodes"])])))
    elif choice == 2:
        b["keys"] = rng.sample(b["keys"], rng.randint(0, len(b["keys"])))
    elif choice == 3:
        b["seal"] = rng.choice([None, junk])
    elif choice == 4:
        b[rng.choice(["tenant_id", "session_id"])] = "other"
    elif choice == 5 and is_well_formed(nodes[index]):
        nodes[index]["timestamp"] = spelt(AT_MS + rng.choice([-1, 0, 300000, 300001]))
        nodes[index]["node_hash"] = node_hash(nodes[index])
    elif isinstance(entry, dict) and entry:
        if choice == 6 and isinstance(entry.get("signatures"), dict):
            entry["signatures"][rng.choice(FAMILIES)] = junk
        elif choice == 7:
            del entry[rng.choice(sorted(entry))]
        else:
            entry["key_id" if choice == 8 else rng.choice(sorted(entry))] = junk


class Model(Case):
    def test_frames_and_exit_codes_are_the_models(self):
        met = set()
        for seed in range(int(os.environ.get("HATS_MODEL_CASES", 150))):
            rng = random.Random(seed)
            b = copy.deepcopy(rng.choice(ORIGINALS))
            for _ in range(rng.randint(0, 3)):
                mutate(rng, b)
            now = AT_MS - rng.choice([0, 0, 0, 297109, 297110, 300000])
            is_key_given = rng.random() < 0.3
            ids = key_ids(b["keys"] + ORIGINALS[0]["keys"] * is_key_given)
            statuses = [status(b["nodes"], index, ids, now) for index in range(len(b["nodes"]))]
            result = overall(b, statuses, ids)
            frame = identity(b) + struct.pack("<q", now) + bytes([*statuses, result])
            met |= {*statuses, RESULTS[result][0]}

            path = self.write("b.json", dict(rng.sample(sorted(b.items()), len(b))))
            with self.subTest(seed=seed):
                if is_key_given:
                    got = self.verify("--key", ACME_KEY, path, at=spelt(now))
                    self.assertEqual((got["frame_hash"], got["frame_result"]), (sha3_256(frame).hexdigest(), RESULTS[result][0]))
                    self.assertTrue(got["exit_code"] != 0 or (result == 1 and b["seal"] is not None))
                else:
                    shown = self.hats("replay", "--at", spelt(now), path, exit=RESULTS[result][1]).stdout
                    self.assertIn(f"Frame hash: {sha3_256(frame).hexdigest()}", shown)
                    self.assertIn(f"Content hash: {content_hash(b)}", shown)
        self.assertEqual(met, {*range(1, 8), *(name for name, _ in RESULTS.values())})


if __name__ == "__main__":
    main()
