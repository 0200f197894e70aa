"""Makes Matrix evidence from nothing: a second, plain implementation of the formats."""

import base64
import hashlib
import io
import json
import struct
import subprocess
import tarfile

SKILL = '§SKILL\nid=tide-table\nversion=1.0.0\n\n§INPUTS\nslot port: string\n  required\n\n§HASH\nv=1\ndigest=\n'
SKILL_TEXT = "§SKILL\nid=tide-table\nversion=1.0.0\n§INPUTS\nslot port:string\nrequired\n"
SECOND = 10**9


def sha(*parts):
    return hashlib.sha256(b"".join(p.encode() if isinstance(p, str) else p for p in parts)).digest()


def u64(number):
    return number.to_bytes(8, "big")


def cbor(value):
    def head(major, n):
        size = next(i for i, limit in enumerate((24, 1 << 8, 1 << 16, 1 << 32, 1 << 64)) if n < limit)
        return bytes([major << 5 | (23 + size if size else n)]) + (n.to_bytes(1 << size - 1, "big") if size else b"")

    if value is None or isinstance(value, bool):
        return {None: b"\xf6", False: b"\xf4", True: b"\xf5"}[value]
    if isinstance(value, int):
        return head(0, value) if value >= 0 else head(1, -1 - value)
    if isinstance(value, float):
        half = struct.pack(">e", value)
        return b"\xf9" + half if struct.unpack(">e", half)[0] == value else b"\xfa" + struct.pack(">f", value)
    if isinstance(value, (str, bytes)):
        data = value.encode() if isinstance(value, str) else value
        return head(3 if isinstance(value, str) else 2, len(data)) + data
    if isinstance(value, list):
        return head(4, len(value)) + b"".join(map(cbor, value))
    return head(5, len(value)) + b"".join(sorted(cbor(k) + cbor(v) for k, v in value.items()))


class Signer:
    """Ed25519 as in RFC 8032, for throwaway keys."""

    P = 2**255 - 19
    ORDER = 2**252 + 27742317777372353535851937790883648493
    D = -121665 * pow(121666, -1, P) % P
    BASE = (15112221349535400772501151409588531511454012693041857206046113283949847762202, 4 * pow(5, -1, P) % P)

    def __init__(self, name):
        self.seed = sha(name)
        wide = hashlib.sha512(self.seed).digest()
        self.scalar = int.from_bytes(wide[:32], "little") & (2**254 - 8) | 2**254
        self.prefix = wide[32:]
        self.public = self.times_base(self.scalar)
        self.principal = f"matrix://user/did:matrix:test:{self.public.hex()[:16]}"

    def add(self, p, q):
        a, b = (p[1] - p[0]) * (q[1] - q[0]), (p[1] + p[0]) * (q[1] + q[0])
        c, d = 2 * p[3] * q[3] * self.D, 2 * p[2] * q[2]
        return [n % self.P for n in ((b - a) * (d - c), (d + c) * (b + a), (d - c) * (d + c), (b - a) * (b + a))]

    def times_base(self, n):
        total, power = (0, 1, 1, 0), (*self.BASE, 1, self.BASE[0] * self.BASE[1])
        for bit in bin(n)[:1:-1]:
            total, power = self.add(total, power) if bit == "1" else total, self.add(power, power)
        x, y = (c * pow(total[2], -1, self.P) % self.P for c in total[:2])
        return (y | (x & 1) << 255).to_bytes(32, "little")

    def sign(self, message):
        def number(data):
            return int.from_bytes(hashlib.sha512(data).digest(), "little") % self.ORDER

        nonce = number(self.prefix + message)
        point = self.times_base(nonce)
        proof = (nonce + number(point + self.public + message) * self.scalar) % self.ORDER
        return point + proof.to_bytes(32, "little")


SIGNER = Signer("executor")


def compact(document):
    return json.dumps(document, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def hashed(document):
    return {**document, "hash": sha(compact(document)).hex()}


def intent(name="I1", snapshot="0" * 64, **changes):
    digests = {"cortex_snapshot_hash": snapshot, "mtx_digest": sha(SKILL_TEXT).hex(), "model_digest": sha("m").hex()}
    seed = sha("\x1f".join([name, SIGNER.principal, *digests.values()])).hex()
    metadata = {**digests, "seed": seed, "model_version": "m", "skill_id": "tide-table", "skill_version": "1.0.0"}
    return hashed({"id": name, "actor": SIGNER.principal, "frame": {"verb": "find"},
                   "compile_metadata": {**metadata, **changes}})


BODY_KEYS = {
    "intent.compiled": ["intent_json"],
    "intent.accept": ["intent_hash", "accepted_at"],
    "plan.proposed": ["plan_json"],
    "plan.step": ["plan_id", "node_id", "status"],
    "intent.attest": ["outcome", "cited_uris", "evidence_json", "completed_at"],
    "intent.cancel": ["reason", "cancelled_at"],
}
HEADER_KEYS = "schema_version v kind id at from to intent correlation_id causation_id body signature".split()


def envelope(message, signer=SIGNER):
    """Gives the JSON form and the wire form."""
    full = {"schema_version": 1, "v": "mcl/0.1", "at": "2026-05-01T00:00:00Z", "from": signer.principal, **message}
    fields = {HEADER_KEYS.index(name): value for name, value in full.items()}
    fields[10] = {BODY_KEYS[full["kind"]].index(name): value for name, value in full["body"].items()}
    signature = signer.sign(cbor(fields))
    whole = {**full, "signature": signature, "self_hash": sha(cbor(fields)).hex()}
    text = json.dumps(whole, indent=2, default=lambda data: base64.b64encode(data).decode())
    return text, cbor({**fields, 11: signature})


def messages(name="I1", snapshot="0" * 64, final="", **evidence):
    compiled = intent(name, snapshot)
    plan = hashed({"id": "P1", "intent_id": name, "root": {"id": "n0"}})
    evidence = {"intent_id": name, "intent_hash": compiled["hash"], "plan_id": "P1", "plan_hash": plan["hash"],
                "cortex_overall_root": final, **evidence}
    bodies = {
        "intent.compiled": {"intent_json": compact(compiled).encode()},
        "intent.accept": {"intent_hash": compiled["hash"], "accepted_at": "t"},
        "plan.proposed": {"plan_json": compact(plan).encode()},
        "plan.step": {"plan_id": "P1", "node_id": "n0", "status": "completed"},
        "intent.attest": {"outcome": "success", "evidence_json": compact(evidence).encode(), "completed_at": "t"},
    }
    return [{"kind": kind, "id": f"E{i}", "intent": f"matrix://intent/{name}", "body": body,
             **({"causation_id": f"E{i - 1}"} if i else {})} for i, (kind, body) in enumerate(bodies.items())]


def run_files(run):
    return {f"{i:04}-{m['kind'].replace('.', '-')}.json": envelope(m)[0].encode() for i, m in enumerate(run, 1)}


def domain(name):
    return f"matrix.cortex.snapshot.{name}.v1"


EMPTY = [sha(domain("smt.empty"))]
for _ in range(256):
    EMPTY.append(sha(domain("smt.node"), EMPTY[-1], EMPTY[-1]))


def tree_nodes(name, prefix, pairs):
    level = {}
    for key, value in pairs.items():
        if key.startswith(prefix):
            path = sha(domain(f"smt.key.{name}"), key[len(prefix):])
            level[int.from_bytes(path, "big")] = sha(domain("smt.leaf"), path, sha(domain("smt.value"), value))
    nodes, root = {}, EMPTY[256]
    for height in range(257):
        start = f"idx/smt/{name}/n/".encode() + (256 - height).to_bytes(2, "big")
        for place, root in level.items():
            nodes[start + (place << height).to_bytes(32, "big")] = root
        level = {p >> 1: sha(domain("smt.node"), level.get(p & ~1, EMPTY[height]), level.get(p | 1, EMPTY[height]))
                 for p in level}
    return nodes, root


def seal(pairs):
    """Gives the pairs with all three trees made anew, and their journal, state and overall roots."""
    out = {k: v for k, v in pairs.items() if not k.startswith((b"accum/", b"idx/smt/"))}
    entries = [out[k] for k in sorted(out) if k.startswith(b"j/")]
    peaks, nodes = [], []
    for entry in entries:
        peaks.append((0, sha("matrix.cortex.journal.v1", entry)))
        nodes.append(peaks[-1][1])
        while len(peaks) > 1 and peaks[-1][0] == peaks[-2][0]:
            peaks[-2:] = [(peaks[-1][0] + 1, sha(domain("mmr.node"), peaks[-2][1], peaks[-1][1]))]
            nodes.append(peaks[-1][1])
    bag = peaks[-1][1] if peaks else bytes(32)
    for _, peak in peaks[-2::-1]:
        bag = sha(domain("mmr.bag"), peak, bag)
    journal = sha(domain("mmr.root"), u64(len(entries)), bag)
    out.update({b"accum/mmr/n/" + u64(i): node for i, node in enumerate(nodes, 1)})
    out.update({b"accum/mmr/leafcount": u64(len(entries))} if entries else {})
    state = {}
    for name, prefix in (("edges", b"e/from/"), ("memories", b"m/")):
        stored, state[name] = tree_nodes(name, prefix, pairs)
        out.update(stored)
    overall = sha(domain("overall"), b"\1", journal, b"\0\2\5edges", state["edges"], b"\10memories", state["memories"])
    return out, journal, state, overall


class Store:
    """Memories go by a small number, whose id is that byte sixteen times."""

    def __init__(self):
        self.pairs, self.heads, self.edges = {}, {}, {}
        self.entries = self.manifests = 0
        self.now = 1_780_000_000

    def log(self, kind, payload):
        self.now += 1
        data = payload if isinstance(payload, bytes) else cbor({0: 1, **payload})
        entry = {1: self.entries, 2: kind, 3: self.now * SECOND + 7, 4: b"me", 5: data}
        self.pairs[b"j/" + u64(self.entries)] = cbor(entry)
        self.entries += 1
        self.pairs[b"meta/journal_head"] = u64(self.entries)

    def write(self, n, text="text"):
        name = bytes([n]) * 16
        head = self.heads.setdefault(n, {1: name, 2: 2, 3: 0, 4: "actor", 5: 1, 6: 3, 7: ["tag"]})
        head.update({3: head[3] + 1, 9: self.now + 1, 11: {1: text, 2: text}})
        version = {1: name, 2: head[3], 3: 2, 4: cbor(text), 5: head[9], 6: "me", 8: 0.5, 9: {}, 10: head[11]}
        digest = sha("matrix.cortex.memory.v1", b"\2", cbor({**version, 12: bytes(32)}))
        self.pairs[b"mv/" + name + b"/v/" + u64(head[3])] = cbor({**version, 12: digest})
        self.log("write" if head[3] == 1 else "update", {1: name, 2: head[3], 3: 2, 4: digest})
        if head[3] == 1:
            for start in (b"idx/type/\2", b"idx/tag/" + sha("tag")[:8]):
                self.pairs[start + u64(self.now * SECOND + 7) + name] = b""

    def update_head(self, n, importance):
        head = self.heads[n]
        head.update({6: importance, 9: self.now + 1})
        self.log("update_head", {1: head[1], 2: head[3], 3: sha(cbor(head))})

    def tombstone(self, n):
        self.log("tombstone", self.heads[n][1])
        self.heads[n].update({8: {1: "old", 2: self.now, 3: "me"}, 9: self.now})
        self.pairs[b"tomb/" + self.heads[n][1]] = b"old"

    def embed(self, n, meanwhile=lambda: None):
        head = dict(self.heads[n])
        meanwhile()
        components = [0.5, 2.0**-20, 1 + 2.0**-20]
        digest = sha("matrix.cortex.vector.v1", struct.pack(">3f", *components))
        self.log("embed", {1: head[1], 2: n, 3: "stub", 4: 3, 5: digest, 6: head[3]})
        self.heads[n] = {**head, 10: {1: n, 2: "stub", 3: 3}}
        vector = {1: n, 2: "stub", 3: 3, 4: components, 5: head[3], 6: self.now, 7: digest}
        self.pairs[b"vec/meta/" + head[1]] = cbor(vector)

    def edge(self, a, b, remove=False):
        ends = {1: 4, 2: bytes([a]) * 16, 3: bytes([b]) * 16}
        if remove:
            self.log("remove_edge", {**ends, 5: True, 6: "why"})
            self.edges[a, b].update({7: True, 8: self.now, 9: "why"})
        else:
            self.log("add_edge", {**ends, 4: 0.25})
            self.edges[a, b] = {**ends, 4: self.now, 5: "me", 6: 0.25, 11: b"data"}

    def checkpoint(self):
        record = self.pairs[b"chk/\2I1/\2n0"] = cbor({0: 1, 1: "I1", 2: "n0", 3: self.now, 4: 9, 5: None, 6: None})
        self.log("compact", {1: "I1", 2: "n0", 3: 9, 4: 0, 5: 0, 6: sha(record)})

    def attest(self, name, *cited):
        self.log("attest", {1: name, 2: 0, **({4: [bytes([n]) * 16 for n in cited]} if cited else {})})
        self.log("learn_weights", {1: self.entries - 1, 2: 0.5, **{key: 0.25 for key in range(5, 15)}})

    def manifest(self):
        _, journal, state, overall = seal(self.records())
        record = {0: 1, 1: "actor", 2: self.manifests, 3: self.entries, 4: journal, 5: state, 6: overall, 7: 1, 11: {}}
        self.pairs[b"snap/" + u64(self.manifests)] = cbor(record)
        self.manifests += 1
        self.pairs[b"meta/snapshot_seq"] = u64(self.manifests)

    def records(self):
        out = {**self.pairs, **{b"m/" + bytes([n]) * 16: cbor(head) for n, head in self.heads.items()}}
        for edge in self.edges.values():
            out[b"e/from/" + edge[2] + b"\4" + edge[3]] = out[b"e/to/" + edge[3] + b"\4" + edge[2]] = cbor(edge)
        return out

    def sealed(self):
        return seal(self.records())[0]

    def root(self):
        return seal(self.records())[3].hex()


def busy_store():
    """A store with every sort of record, and the run that signed two of its roots."""
    store = Store()
    for n in (1, 2, 3):
        store.write(n)
    store.update_head(2, 7)
    store.edge(1, 2)
    snapshot = store.root()
    store.embed(1)
    store.manifest()
    store.write(1, "newer")
    store.edge(2, 3)
    store.edge(1, 2, remove=True)
    store.tombstone(3)
    store.checkpoint()
    run = messages("I1", snapshot, store.root())
    store.attest("I1", 1)
    store.write(4)
    return store, run


def dump(pairs):
    return "".join(f'{{"k":"{key.hex()}","v":"{pairs[key].hex()}"}}\n' for key in sorted(pairs))


def undump(text):
    return {bytes.fromhex(row["k"]): bytes.fromhex(row["v"]) for row in map(json.loads, text.splitlines())}


CRC_TABLE = list(range(256))
for _ in range(8):
    CRC_TABLE = [value >> 1 ^ 0x82F63B78 * (value & 1) for value in CRC_TABLE]


def checksum(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc = crc >> 8 ^ CRC_TABLE[(crc ^ byte) & 255]
    crc ^= 0xFFFFFFFF
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def varint(n):
    return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + varint(n >> 7)


def string(data):
    return varint(len(data)) + data


def framed(records, number=None):
    """A manifest, or the log that has `number`."""
    out, mark = b"", b"" if number is None else struct.pack("<I", number)
    for rest in records:
        first = True
        while first or rest:
            room = 32768 - len(out) % 32768 - 7 - len(mark)
            if room < 0:
                out += bytes(-len(out) % 32768)
                continue
            part, rest = rest[:room], rest[room:]
            covered = bytes([((2 if rest else 1) if first else (3 if rest else 4)) + len(mark)]) + mark + part
            out += checksum(covered) + struct.pack("<H", len(part)) + covered
            first = False
    return out


def batches(states, sequence):
    """The log records that lead through `states`, the first of which is already stored."""
    for old, new in zip(states, states[1:]):
        steps = [b"\0" + string(k) for k in old if k not in new]
        steps += [b"\1" + string(k) + string(v) for k, v in new.items() if old.get(k) != v]
        yield struct.pack("<QI", sequence, len(steps)) + b"".join(steps)
        sequence += len(steps)


SET_AT_1 = struct.pack("<Q", 1 << 8 | 1)


def table(pairs):
    out = bytearray()

    def block(rows):
        starts, data = [], b""
        for key, value in rows:
            starts.append(len(data))
            data += b"\0" + varint(len(key)) + varint(len(value)) + key + value
        data += struct.pack(f"<{len(starts) + 1}I", *starts, len(starts))
        handle = varint(len(out)) + varint(len(data))
        out.extend(data + b"\0" + checksum(data + b"\0"))
        return handle

    rows = [(key + SET_AT_1, pairs[key]) for key in sorted(pairs)]
    groups = [rows[i:i + 32] for i in range(0, len(rows), 32)]
    index = block([(group[-1][0], block(group)) for group in groups])
    meta = block([(b"rocksdb.properties", block([(b"rocksdb.num.entries", varint(len(rows)))]))])
    return bytes(out) + (b"\1" + meta + index).ljust(41, b"\0") + b"\2\0\0\0" + bytes.fromhex("f7cff485b741e288")


def pebble(states):
    """The files of a store whose table holds the first state, and whose log leads to the last."""
    stored = table(states[0])
    bounds = string(min(states[0]) + SET_AT_1) + string(max(states[0]) + SET_AT_1)
    edits = [b"\1" + string(b"leveldb.BytewiseComparator") + b"\3\2\4\0",
             b"\2\5\3\6\4\1" + b"\x64\0\4" + varint(len(stored)) + bounds + b"\1\1"]
    return {"CURRENT": b"MANIFEST-000001\n", "MANIFEST-000001": framed(edits), "000004.sst": stored, "LOCK": b"",
            "OPTIONS-000003": b"[Options]\n  format_major_version=1\n", "000005.log": framed(batches(states, 2), 5)}


def archive(members):
    """`members` are pairs of a name and its bytes, or the TarInfo attributes of a link."""
    plain = io.BytesIO()
    with tarfile.open(fileobj=plain, mode="w") as tar:
        for name, content in members:
            info = tarfile.TarInfo(name)
            if isinstance(content, dict):
                info.type, info.linkname, content = content["type"], content["linkname"], b""
            info.size = len(content)
            tar.addfile(info, io.BytesIO(content))
    return subprocess.run(["zstd", "-q", "-1"], input=plain.getvalue(), stdout=subprocess.PIPE, check=True).stdout


def under(prefix, files):
    return [(f"{prefix}/{name}", content) for name, content in files.items()]
