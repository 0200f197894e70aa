#!/usr/bin/env python3
"""Sealing a million lines of 300 bytes, and verifying against them, beside one SHA3-256 of the log."""

import random
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from measure import HATS, Command, Word, interleave, output_of, print_ratio, start

LINE_BYTES = 300


def write_log(path: Path, lines: int) -> None:
    noise = random.Random(3)
    with path.open("w") as log:
        for number in range(lines):
            head = f'{{"action_type":"TOOL_CALL","timestamp":{1778853600000 + number},"detail":"'
            log.write(head + noise.randbytes(LINE_BYTES // 2).hex()[: LINE_BYTES - len(head) - 3] + '"}\n')


def run(scratch: Path, lines: int, rounds: int) -> None:
    log, most, bundle, earlier, grown = (scratch / name for name in ("log", "most", "bundle", "earlier", "grown"))
    write_log(log, lines)
    with log.open("rb") as whole:
        most.write_bytes(whole.read(lines * 99 // 100 * LINE_BYTES))
    output_of(HATS, "keygen", "--passphrase-file", scratch / "passphrase", scratch / "locked")
    Command(["sh", "-c", '"$0" keygen "$1" </dev/null', HATS, scratch / "acme"]).run()
    key: list[Word] = ["--signing-key", scratch / "acme.key"]
    seal: list[Word] = [HATS, "seal", "--tenant", "acme", "--force"]
    output_of(*seal, *key, "-o", earlier, most)
    most.unlink()

    def reset_grown() -> None:
        shutil.copy(earlier, grown)

    commands = {
        "seal": Command([*seal, *key, "-o", bundle, log]),
        "verify --payloads": Command([HATS, "verify", "--key", scratch / "acme.pub.json", "--payloads", log, bundle]),
        "seal --salted": Command([*seal, *key, "--salted", "-o", scratch / "salted", log]),
        "append the last 1%": Command([HATS, "append", *key, grown, log], before=reset_grown),
    }
    seconds = interleave({"openssl": Command(["openssl", "dgst", "-sha3-256", log]), **commands}, rounds)
    targets = {"seal": "under 3x", "verify --payloads": "under 2x"}
    print(f"{lines} lines of {LINE_BYTES} bytes; peer: {output_of('openssl', 'version').strip()}")
    for name in commands:
        print_ratio(f"{name} / openssl dgst -sha3-256", seconds[name], seconds["openssl"], targets.get(name, ""))
    locked: list[Word] = ["--signing-key", scratch / "locked.key", "--passphrase-file", scratch / "passphrase"]
    commands["seal with an encrypted key"] = Command([*seal, *locked, "-o", scratch / "other", log])
    for name, command in commands.items():
        print(f"{name + ', peak memory':<58} {command.peak_megabytes():6.1f} MB  target: under 64")
    print(f"{'bundle':<58} {bundle.stat().st_size / lines:6.1f} bytes a line  target: under 70")


def main() -> None:
    quick = start(__doc__)
    with tempfile.TemporaryDirectory(prefix="hats-bench-") as scratch:
        Path(scratch, "passphrase").write_text("benchmark\n")
        run(Path(scratch), 2_000 if quick else 1_000_000, 1 if quick else 5)


if __name__ == "__main__":
    main()
