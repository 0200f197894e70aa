#!/usr/bin/env python3
"""Verifying and replaying bundles, beside jansson with OpenSSL 4."""

import statistics
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from bundles import AT, PROGRAMS, signed_bundle, verify
from measure import HATS, SOURCE, Command, Word, interleave, output_of, print_ratio, start

SMALL = SOURCE / "examples" / "bundle.json"


def with_every_node_altered(bundle: Path) -> Path:
    altered = bundle.with_suffix(".altered.json")
    if not altered.exists():
        with bundle.open("rb") as lines, altered.with_suffix(".tmp").open("wb") as out:
            out.writelines(line.replace(b"TOOL_CALL", b"TOOL_FAIL") for line in lines)
        altered.with_suffix(".tmp").rename(altered)
    return altered


def native_back_ends() -> list[str]:
    return [cpu for cpu in ("avx512", "avx2", "portable")
            if f"back end: {cpu}" in output_of("env", f"HATS_CPU={cpu}", HATS, "version")]


def microseconds(*argv: Word) -> dict[str, float]:
    return {name: float(value) for name, value in (line.split("\t") for line in output_of(*argv).splitlines() if "\t" in line)}


def print_breakdown(bundle: Path, cpu: str, whole: float, quick: bool) -> None:
    crypto = microseconds(PROGRAMS / "crypto_parts", *(["--quick"] if quick else []), f"{cpu}/")
    parts = microseconds(PROGRAMS / "reading_parts", bundle)
    parts.update({family: crypto[f"{cpu}/{family}"] for family in ("ml-dsa-65", "falcon-512", "slh-dsa")})
    parts["all else"] = whole - sum(parts.values())
    print(f"microseconds per node, {cpu}: {whole:.1f} = " + " + ".join(f"{name} {us:.1f}" for name, us in parts.items()))
    floor = crypto[f"{cpu}/sha256-floor"]
    print(f"SHA-256 floor of SLH-DSA: {floor:.1f} microseconds, of which we reach {floor / parts['slh-dsa']:.0%}")


def against_the_baseline(nodes: int, rounds: int, quick: bool) -> None:
    bundle, cpus = signed_bundle(nodes), native_back_ends()
    targets = {"avx512": ("at least 5", "at least 4"), "avx2": ("at least 4", "at least 3"), "portable": ("", "")}
    iterations = "3" if quick else "100"
    replay: list[Word] = [HATS, "replay", "--at", AT, "--jobs", "1", "--iterations", iterations, SMALL]
    seconds = interleave({
        "baseline": Command([PROGRAMS / "baseline", bundle, "1"]),
        **{cpu: Command(verify("--jobs", "1", bundle), env={"HATS_CPU": cpu}) for cpu in cpus},
        "two jobs": Command(verify("--jobs", "2", bundle), env={"HATS_CPU": cpus[0]}),
        "two jobs, kind given": Command(verify("--jobs", "2", "--pipeline", "default", bundle), env={"HATS_CPU": cpus[0]}),
        "twice at once": Command(["sh", "-c", '"$@" & "$@" && wait $!', "-", *verify("--jobs", "1", bundle)], env={"HATS_CPU": cpus[0]}),
        "baseline replay": Command([PROGRAMS / "baseline", SMALL, iterations]),
        **{f"{cpu} replay": Command(replay, env={"HATS_CPU": cpu}) for cpu in cpus},
    }, rounds)
    for cpu in cpus:
        print_ratio(f"{nodes} nodes, one job: baseline / {cpu}", seconds["baseline"], seconds[cpu], targets[cpu][0])
    for cpu in cpus:
        print_ratio(f"{iterations} replays of 3 nodes: baseline / {cpu}", seconds["baseline replay"],
                    seconds[f"{cpu} replay"], targets[cpu][1])
    print_ratio(f"{nodes} nodes: one job / two jobs", seconds[cpus[0]], seconds["two jobs"], "at least 1.8")
    print_ratio("two jobs: recognising the kind / being told it", seconds["two jobs"], seconds["two jobs, kind given"])
    print_ratio("the most that these two cores give: two separate runs", [2 * s for s in seconds[cpus[0]]], seconds["twice at once"])
    print_breakdown(bundle, cpus[0], statistics.median(seconds[cpus[0]]) * 1e6 / nodes, quick)


def scaling(nodes: int, rounds: int) -> None:
    for failing in (False, True):
        bundles = [with_every_node_altered(b) if failing else b for b in (signed_bundle(nodes), signed_bundle(10 * nodes))]
        for source in ("file", "pipe"):
            piped: list[Word] = ["sh", "-c", 'cat "$0" | "$@"']
            small, large = (Command([*piped, b, *verify()] if source == "pipe" else verify(b), int(failing)) for b in bundles)
            seconds = interleave({"small": small, "large": large}, rounds)
            label = f"{10 * nodes} / {nodes} nodes, {source}{', all failing' if failing else ''}"
            print_ratio(f"{label}, {large.peak_megabytes():.1f} MB", seconds["large"], seconds["small"], "at most 10.5; 48 MB")


def start_up(rounds: int) -> None:
    seconds = interleave({
        "hats": Command([HATS, "verify", "--at", AT, "--key", SOURCE / "examples" / "acme.pub.json", SMALL]),
        "hash": Command([PROGRAMS / "hash_only", SMALL]),
    }, rounds)
    print_ratio("start to verdict, 3 nodes: hats / OpenSSL and one hash", seconds["hats"], seconds["hash"], "under 2.5")


def main() -> None:
    quick = start(__doc__)
    against_the_baseline(2 if quick else 2000, 1 if quick else 11, quick)
    start_up(1 if quick else 200)
    scaling(2 if quick else 2000, 1 if quick else 11)


if __name__ == "__main__":
    main()
