"""Lists what a build offers to programs and scripts, one thing to a line."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

PUBLIC_FILES = ("bin/*", "include/**/*.h", "lib/libhats*.so", "lib/libhats*.so.?", "lib/cmake/*/*", "lib/pkgconfig/*",
                "lib/hats/plugins/*", "share/hats/conf/*.yaml", "share/hats/schemas/*", "share/hats/*.xsd",
                "share/man/*/*")
FLAG = re.compile(r"^  (?:(-\w), )?(--[\w-]+)( \S+)?", re.MULTILINE)
COMMANDS = re.compile(r"^Commands:\n((?:  .*\n)+)", re.MULTILINE)


def output(*argv: str | Path) -> str:
    return subprocess.run(argv, stdout=subprocess.PIPE, text=True, check=True).stdout


def commands(program: Path, *words: str) -> Iterator[str]:
    name = " ".join([program.name, *words])
    text = output(program, *words, "--help")
    yield f"command {name}"
    for short, flag, value in FLAG.findall(text):
        yield f"flag {name} {flag}" + (" VALUE" if value else "")
        if short:
            yield f"flag {name} {short} for {flag}"
        if "|" in value:
            yield from (f"flag {name} {flag} {choice}" for choice in value.strip().split("|"))
    for word in re.findall(r"^  (\S+)", "".join(COMMANDS.findall(text)), re.MULTILINE):
        yield from commands(program, *words, word)


def library(path: Path) -> Iterator[str]:
    for soname in re.findall(r"SONAME +(\S+)", output("objdump", "-p", path)):
        yield f"soname {path.name} {soname}"
    for line in output("nm", "-D", "--defined-only", path).splitlines():
        yield f"symbol {path.name} {line.split()[-1]}"


def listing(prefix: Path) -> list[str]:
    """Of an install, or of a build tree, which has the same layout."""
    lines = [f"file {path.relative_to(prefix)}" for pattern in PUBLIC_FILES for path in prefix.glob(pattern)]
    for program in ("hats", "hats-host"):
        lines += commands(prefix / "bin" / program)
    for name in ("libhats.so", "libhats-producer.so"):
        lines += library(prefix / "lib" / name)
    lines += [f"code {code}" for code in output(prefix / "bin/hats", "explain").split()]
    return sorted(lines)
