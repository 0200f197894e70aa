"""The files that a user of 1.0 has kept: how 1.0 makes them, and the calls that open them."""

import json
import shutil
import subprocess
from pathlib import Path

from calls import AT, Call, load, verify

KEYS = Path(__file__).resolve().parents[1] / "tools/seal/data"
PASSPHRASE = "café au lait"
TRUST = ["--trust", "trust.yaml"]
RULES = "version: 1\nrules:\n  - {code: NO_REFUNDS, message: A refund was made., allow: [OPEN, PAY]}\n"

# The journal's runs: the input, the flags that name files which it knows by hash alone, and the other flags.
RUNS: list[tuple[str, list[str], list[str]]] = [
    ("bundles/plain.hats.json", ["--payloads", "plain.log"], TRUST),
    ("bundles/salted.hats.json", ["--payloads", "salted.log", "--salt-seed", "bundles/salted.hats.json.seed"], TRUST),
    ("bundles/salted.hats.json", ["--excerpt", "excerpt.json"], TRUST),
    ("bundles/next.hats.json", [], []),
    ("bundles/per-line.hats.json", [], ["--key", "acme.pub.json", "--rules", "rules.yaml"]),
    ("h33/input.json", [], ["--allow-unsigned"]),
    ("matrix/run", ["--skill", "matrix/a.mtx"], ["--key", "matrix/executor.pub"]),
    ("matrix/a.mtx", [], ["--allow-unsigned"]),
]

BUNDLE_CALLS = [
    Call("plain", verify(*TRUST, "--payloads", "plain.log", "bundles/plain.hats.json")),
    Call("plain, another log", verify(*TRUST, "--payloads", "next.log", "bundles/plain.hats.json")),
    Call("salted", verify(*TRUST, "--payloads", "salted.log", "bundles/salted.hats.json")),
    Call("per-line", verify("--key", "acme.pub.json", "--payloads", "per-line.log", "bundles/per-line.hats.json")),
    Call("excerpt", verify(*TRUST, "--excerpt", "excerpt.json", "bundles/salted.hats.json")),
    Call("series", verify(*TRUST, "--series", "bundles/next.hats.json", "bundles/plain.hats.json")),
    Call("directory", verify(*TRUST, "bundles")),
    Call("extends a saved result", verify(*TRUST, "--extends", "result.json", "bundles/plain.hats.json")),
    Call("saved result", ["report", "--format", "json", "result.json"]),
    Call("saved batch", ["report", "--format", "json", "batch.json"]),
    Call("shards", ["report", "--format", "json", "shard-1.jsonl", "shard-2.jsonl"]),
    Call("trust file", ["trust", "list", "--format", "json", *TRUST]),
    Call("inspect", ["inspect", "--format", "json", "bundles/per-line.hats.json"]),
]
JOURNAL_CALLS = [
    Call("log", ["journal", "log", "--format", "json", "journal"]),
    Call("root", ["journal", "root", "--format", "json", "journal"]),
    Call("checkpoint", ["journal", "rebuild", "--format", "json", "--verify-only", "--checkpoint", "checkpoint.txt",
                        "--key", "journal/journal.pub.pem", "journal"]),
    Call("receipt", ["receipt", "verify", "--format", "json", "--key", "journal/journal.pub.pem", "receipt.json"]),
]


def passing_inputs(group: str, test: str) -> dict[str, bytes]:
    """The files of the first recorded call of that test which passes."""
    call = next(call for call, answer in load(group) if test in call.name and answer["exit"] == "0")
    return {name: content for name, content in call.files.items() if content}


def write_inputs(folder: Path) -> None:
    decisions = "".join(json.dumps({"action_type": action, "timestamp": AT}) + "\n" for action in ("OPEN", "REFUND"))
    files = {"plain.log": b"start\nwork\n", "next.log": b"stop\n", "salted.log": b"alice\nbob\ncarol\n",
             "per-line.log": decisions.encode(), "rules.yaml": RULES.encode(),
             "acme.pub.json": (KEYS / "fixture.pub.json").read_bytes(),
             "h33/input.json": passing_inputs("h33", "test_bundle")["input.json"]}
    for name, content in passing_inputs("matrix", "test_a_whole_run").items():
        files["matrix/" + name.replace("d1/", "run/")] = content
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def make(program: Path, folder: Path) -> None:
    """Fills the new directory `folder`. The journal records its path and that of the program."""

    def hats(*args: str | Path) -> bytes:
        done = subprocess.run([program, *args], cwd=folder, stdout=subprocess.PIPE, check=False)
        if done.returncode not in (0, 1, 3):
            raise SystemExit(f"{done.args} exited {done.returncode}")
        return done.stdout

    write_inputs(folder)
    key = Path(shutil.copy(KEYS / "fixture.key", folder.parent))
    key.chmod(0o600)
    (folder / "bundles").mkdir()
    for name, flags in (("plain", ["--attribute", "host=web-1"]), ("next", ["--after", "bundles/plain.hats.json"]),
                        ("salted", ["--salted"]), ("per-line", ["--per-line"])):
        hats("seal", "--signing-key", key, "--tenant", "acme", "--at", AT, *flags,
             "-o", f"bundles/{name}.hats.json", f"{name}.log")
    hats("disclose", "bundles/salted.hats.json", "salted.log", "--lines", "2", "-o", "excerpt.json")
    hats("trust", "add", *TRUST, "--name", "acme", "--tenant", "acme", "--not-before", "2026-01-01", "acme.pub.json")
    hats(*verify(*TRUST, "-o", "result.json", "bundles/plain.hats.json"))
    hats(*verify(*TRUST, "-o", "batch.json", "bundles"))
    for shard in (1, 2):
        hats("verify", "--at", AT, *TRUST, "--shard", f"{shard}/2", "-o", f"shard-{shard}.jsonl", "bundles")

    hats("journal", "init", "journal", "--actor", "Internal Audit")
    for evidence, by_hash, flags in RUNS:
        last = json.loads(hats(*verify("--journal", "journal", *by_hash, *flags, evidence)))
    hats("journal", "prove", "journal", str(last["journal"]["seq"]), "-o", "receipt.json")
    (folder / "checkpoint.txt").write_bytes(hats("journal", "checkpoint", "journal"))
