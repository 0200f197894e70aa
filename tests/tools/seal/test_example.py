"""The shared library as another program sees it."""

import os
import re

from hatstest import BUILD, HATS, SOURCE, main
from sealing import SealingCase


class Example(SealingCase):
    def record(self, *events, exit=0):
        return self.run_program(BUILD / "examples" / "record", "acme.key", "log", "log.hats.json", *events, exit=exit)

    def test_continues_its_log_and_catches_up(self):
        self.record("one", "two")
        self.write("log", b"one\ntwo\nwritten, but never sealed\n")
        self.assertIn("5 events sealed", self.record("four\nfive").stdout)
        self.assert_seals((self.dir / "log").read_bytes(), at="now")
        self.write("log", b"changed\n")
        self.assertIn("line 1 is not", self.record("six", exit=1).stderr)

    def test_the_program_in_the_manual(self):
        page = (SOURCE / "docs" / "reference" / "producer.md").read_text()
        self.write("new/first.c", re.search(r"```c\n(.*?)```", page, re.S)[1])
        sanitizers = os.environ.get("HATS_SANITIZE")
        env = {"PATH": f"{HATS.parent}:{os.environ['PATH']}", "CFLAGS": f"-fsanitize={sanitizers}" if sanitizers else ""}
        commands = re.search(r"```sh\n(.*?)```", page, re.S)[1]
        self.assertIn("VERIFIED", self.run_program("bash", "-e", "-c", commands, env=env, cwd=self.dir / "new", exit=0).stdout)

    def test_exports_its_header_and_nothing_else(self):
        header = (SOURCE / "tools/seal/producer/include/hats/producer.h").read_text()
        if self.has_feature("RECORD"):
            header += (SOURCE / "tools/record/library/include/hats/trail.h").read_text()
        declared = set(re.findall(r"\b(hats_producer_\w+)\(", header))
        symbols = self.run_program("nm", "-D", "--defined-only", BUILD / "lib" / "libhats-producer.so", exit=0).stdout
        self.assertEqual({name for name in re.findall(r"(\S+)$", symbols, re.M) if not name.startswith("_")}, declared)


if __name__ == "__main__":
    main()
