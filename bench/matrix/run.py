#!/usr/bin/env python3
"""hats matrix rebuild --verify-only against a plain SHA-256 loop, and as the store grows."""

import os
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
sys.path[:0] = [str(Path(__file__).resolve().parents[2] / part) for part in ("bench", "tests/extensions/matrix")]

from fixtures import cbor, dump, sha, u64
from measure import BUILD, HATS, Command, interleave, output_of, print_ratio, start


def records(count: int) -> dict[bytes, bytes]:
    """Facts with two tags each, and some 670 bytes of journal, head and version."""
    pairs = {b"meta/journal_head": u64(count)}
    for n in range(count):
        name, now, text = u64(n) + sha(u64(n))[:8], 1_780_000_000 + n, sha(str(n)).hex()
        forms = {1: text[:30], 2: text}
        version = {1: name, 2: 1, 3: 2, 4: text.encode() * 2, 5: now, 6: "agent", 8: 0.5, 9: {}, 10: forms}
        unhashed = cbor({**version, 12: bytes(32)})
        digest = sha("matrix.cortex.memory.v1", b"\2", unhashed)
        pairs[b"mv/" + name + b"/v/" + u64(1)] = unhashed[:-32] + digest
        pairs[b"m/" + name] = cbor({1: name, 2: 2, 3: 1, 4: "actor", 5: 1, 6: 3, 7: [text[:2], text[2:5]], 9: now, 11: forms})
        payload = cbor({0: 1, 1: name, 2: 1, 3: 2, 4: digest})
        pairs[b"j/" + u64(n)] = cbor({1: n, 2: "write", 3: now * 10**9, 4: b"agent", 5: payload})
    return pairs


def make_store(scratch: Path, count: int) -> tuple[Path, str]:
    """The store, and how many tree nodes it has."""
    source, store = scratch / "records.jsonl", scratch / f"store-{count}"
    source.write_text(dump(records(count)))
    return store, output_of(BUILD / "bench" / "matrix_make_store", source, store).strip()


def main() -> None:
    quick = start(__doc__)
    count = 20 if quick else 10_000
    with tempfile.TemporaryDirectory(prefix="hats-bench-") as scratch:
        store, nodes = make_store(Path(scratch), count)
        large, _ = make_store(Path(scratch), 10 * count)
        if hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        rebuild = [HATS, "matrix", "rebuild", "--verify-only", "--jobs", "1"]
        commands = {
            "loop": Command([BUILD / "bench" / "matrix_plain_loop", nodes]),
            "rebuild": Command([*rebuild, store]),
            "avx2": Command([*rebuild, store], env={"HATS_CPU": "avx2"}),
            "large": Command([*rebuild, large]),
            "verify": Command([HATS, "verify", "--allow-unsigned", "--jobs", "1", store]),
        }
        seconds = interleave(commands, 1 if quick else 5)
    print(f"{count} memories, {nodes} tree nodes, one core")
    print_ratio("plain OpenSSL loop / rebuild --verify-only", seconds["loop"], seconds["rebuild"], "over 1")
    print_ratio("the same, with HATS_CPU=avx2", seconds["loop"], seconds["avx2"], "over 1")
    print_ratio("ten times the store / the store", seconds["large"], seconds["rebuild"], "at most 11")
    print_ratio("verify, which reads every node / rebuild --verify-only", seconds["verify"], seconds["rebuild"])


if __name__ == "__main__":
    main()
