"""Calls on the files that H33 and Matrix publish, which are read from HATS_VECTORS and never copied."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from calls import Call, files_of, verify


def rows(path: Path) -> Iterator[tuple[str, Any]]:
    """Each row of a JSON Lines file, after a name that gives nothing of it away."""
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        yield f"{path.name}:{number}", json.loads(line)


def h33(root: Path) -> Iterator[Call]:
    files = files_of(root, ".")
    transcript = json.loads((root / "example-signed-report.json").read_text())["signed_transcript"]
    signer = ["--signer", transcript["verifier_public_key_fingerprint_hex"]]
    for name, file in json.loads((root / "expected.json").read_text())["files"].items():
        yield Call(f"{name} alone", verify(name), files)
        for number, run in enumerate(file["runs"]):
            options = run["options"]
            flags = list(signer) if file["kind"] == "signed_report" else ["--allow-unsigned"]
            if options.get("strict"):
                flags += ["--strict"]
            if "bundle" in options:
                flags += ["--bundle", options["bundle"]]
            if "data_text" in options:
                flags += ["--data", "data"]
            data = options.get("data_text", "").encode()
            yield Call(f"{name} run {number}", verify(*flags, name), {**files, "data": data})
    yield Call("a bundle with its report",
               verify(*signer, "--report", "example-signed-report.json", "example-case-bundle.json"), files)


def skills(root: Path) -> Iterator[Call]:
    sources = {name: bytes.fromhex(row["source_hex"]) for name, row in rows(root / "mtx/cases.jsonl")}
    sources |= {path.name: path.read_bytes() for path in sorted(root.glob("mtx/*.mtx"))}
    for name, source in sources.items():
        yield Call(f"{name} digest", ["matrix", "digest", "a.mtx"], {"a.mtx": source})
        yield Call(name, verify("--allow-unsigned", "a.mtx"), {"a.mtx": source})


def documents(root: Path) -> Iterator[Call]:
    for kind in ("intent", "plan"):
        for name, row in rows(root / f"intent/{kind}s.jsonl"):
            yield Call(f"{name} hash", ["matrix", "hash", "--kind", kind, "a.json"], {"a.json": row["input"].encode()})
            forms = {"input": row["input"], "canonical": row.get("canonical"),
                     "later": row.get("go_1_22_and_later", {}).get("canonical")}
            for form, text in forms.items():
                if text:
                    yield Call(f"{name} {form}", verify("--allow-unsigned", "a.json"), {"a.json": text.encode()})
    for name, row in rows(root / "d11/seeds.jsonl"):
        wanted = ("seed", "mtx_digest", "model_digest", "model_version", "cortex_snapshot_hash")
        intent = {"id": row["intent_id"], "actor": row["actor"], "frame": {},
                  "compile_metadata": {member: row[member] for member in wanted if row[member]}}
        text = json.dumps(intent, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        intent["hash"] = hashlib.sha256(text.encode()).hexdigest()
        yield Call(name, verify("--allow-unsigned", "a.json"), {"a.json": json.dumps(intent).encode()})


def envelopes(root: Path) -> Iterator[Call]:
    for name, row in rows(root / "envelope/envelopes.jsonl"):
        for form, content in (("e.cbor", bytes.fromhex(row["wire_hex"])), ("e.json", row.get("json", "").encode())):
            if content:
                yield Call(f"{name} {form}", verify("--key", "key", form),
                           {form: content, "key": row["public_key"].encode()})


def stores(root: Path) -> Iterator[Call]:
    for path in sorted([*root.glob("cortex/*/store"), *root.glob("cortex/*/dump*.jsonl")]):
        name, files = str(path.relative_to(root)), files_of(path, path.name)
        overall = json.loads((path.parent / "expected.json").read_text())["overall_root"]
        yield Call(name, verify("--root", overall, path.name), files)
        yield Call(f"{name} rebuild", ["matrix", "rebuild", "--format", "json", "--verify-only", path.name], files)


def runs(root: Path) -> Iterator[Call]:
    files = files_of(root / "run", "run")
    intent = json.loads((root / "run/expected.json").read_text())["intent_id"]
    run = [f"run/journal/{intent}", "--key", "run/expected.json", "--skill", "run/skills/garden-a/SKILL.mtx"]
    yield Call("run", verify(*run), files)
    yield Call("run with store", verify(*run, "--store", "store"), files | files_of(root / "cortex/rich/store", "store"))
    original = {row["k"]: row["v"] for _, row in rows(root / "cortex/rich/dump.jsonl")}
    for name, row in rows(root / "cortex/rich/tampered.jsonl"):
        pairs = sorted(pair for pair in (original | row["set"]).items() if pair[0] not in row["delete"])
        both = files | {"dump.jsonl": "".join(json.dumps({"k": k, "v": v}) + "\n" for k, v in pairs).encode()}
        yield Call(name, verify("--allow-unsigned", "dump.jsonl"), both)
        yield Call(f"{name} rebuild", ["matrix", "rebuild", "--format", "json", "--verify-only", "dump.jsonl"], both)
        yield Call(f"{name} with the run", verify(*run, "--store", "dump.jsonl"), both)


def matrix(root: Path) -> Iterator[Call]:
    for part in (skills, documents, envelopes, stores, runs):
        yield from part(root)
