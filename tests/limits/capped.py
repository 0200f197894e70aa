"""Runs hats with little memory, on inputs that are cheap to describe and large on disk.

A row is (what, command, content, exit code, words of the output). `content` is written to the
command's FILE, or is a dict of such contents by path. The CPU time of each row is printed and never
asserted: the limit on it only ends a hang.
"""

import os
import resource
import shlex
import shutil
import subprocess

from features_used import features_used
from hatstest import ACME_KEY, AT, HATS, SANITIZED, VALID, Case

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
ADDRESS_SPACE = 256 * 1000 * 1000
CPU_SECONDS = 20


def repeated(head, unit, count, tail=""):
    def write(file):
        file.write(head.encode())
        step = max(1, MIB // len(unit))
        block = unit.encode() * step
        for _ in range(count // step):
            file.write(block)
        file.write(unit.encode() * (count % step) + tail.encode())

    return write


def numbered(head, pattern, count, tail="", between=""):
    return lambda file: file.write((head + between.join(pattern % i for i in range(count)) + tail).encode())


def sparse(size, head=b""):
    def write(file):
        file.write(head)
        file.truncate(size)

    return write


def packed(program, *contents):
    """The contents, one after another, through gzip or zstd."""

    def write(file):
        with subprocess.Popen([*program.split(), "-qc"], stdin=subprocess.PIPE, stdout=file) as packer:
            for content in contents:
                put(packer.stdin, content)
        assert packer.returncode == 0

    return write


def put(file, content):
    if callable(content):
        content(file)
    else:
        file.write(content.encode() if isinstance(content, str) else content)


def confine():
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS * (30 if SANITIZED else 1),) * 2)
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE,) * 2)


class Capped(Case):
    def need(self, program):
        if shutil.which(program) is None:
            self.skipTest(f"{program} is not installed")

    def run_capped(self, command):
        names = {"FILE": "row/input", "VALID": VALID, "KEY": ACME_KEY, "AT": AT}
        argv = [HATS, *(names.get(word, word) for word in shlex.split(command))]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(argv, cwd=self.dir, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, preexec_fn=confine, timeout=900,
                              env={**os.environ, "HATS_HOME": str(self.dir / "row" / "home")})
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return done.returncode, " ".join(done.stdout.decode(errors="replace").split()), seconds

    def check(self, *rows):
        for what, command, content, exit, words in rows:
            with self.subTest(what):
                self.need_feature(*features_used("hats " + command))
                shutil.rmtree(self.dir / "row", ignore_errors=True)
                for name, part in (content if isinstance(content, dict) else {"input": content}).items():
                    with self.write(f"row/{name}", b"").open("wb") as file:
                        put(file, part)
                code, output, seconds = self.run_capped(command)
                print(f"{seconds:6.2f} s  {what}", flush=True)
                self.assertEqual(code, exit, output[:600])
                self.assertIn(words, output[:4000])
