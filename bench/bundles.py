"""Signed bundles for the benchmarks, and the command that verifies them."""

from pathlib import Path

from measure import BUILD, HATS, Command, Word

PROGRAMS = BUILD / "bench"
INPUTS = PROGRAMS / "inputs"  # kept between runs: signing 22,000 nodes takes minutes
KEY = INPUTS / "signer"
AT = "2026-05-15T14:30:00Z"


def signed_bundle(nodes: int) -> Path:
    bundle, log = INPUTS / f"{nodes}.json", INPUTS / f"{nodes}.log"
    INPUTS.mkdir(exist_ok=True)
    if not KEY.with_suffix(".key").exists():
        Command(["sh", "-c", '"$0" keygen "$1" </dev/null', HATS, KEY]).run()
    if not bundle.exists():
        print(f"signing {nodes} nodes, once", flush=True)
        log.write_text("".join(f'{{"action_type":"TOOL_CALL","timestamp":"{AT}","n":{n}}}\n' for n in range(nodes)))
        Command([HATS, "seal", "--signing-key", KEY.with_suffix(".key"), "--tenant", "acme", "--per-line",
                 "--at", AT, "-o", bundle, log]).run()
    return bundle


def verify(*more: Word) -> list[Word]:
    return [HATS, "verify", "--at", AT, "--key", KEY.with_suffix(".pub.json"), *more]
