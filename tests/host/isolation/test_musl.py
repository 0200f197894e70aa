"""A worker and its stages built with musl, whose loader and stdio make other calls than glibc's."""

import json
import shutil

from hatstest import ACME_KEY, AT, BUILD, SOURCE, VALID, main
from stages import FRAME_HASH, HERE, StageCase, stage

# The one function of glibc's own that Debian's libseccomp.a calls, and only to print.
SHIM = "int __fprintf_chk(void) { return 0; }"


class Musl(StageCase):
    def build_worker(self):
        """Copies the built hats, and gives the copy a worker of musl."""
        for part in ("bin", "lib", "share"):
            shutil.copytree(BUILD / part, self.dir / part, symlinks=True)
        units = json.loads((BUILD / "compile_commands.json").read_text())
        sources = [unit["file"] for unit in units if "/hats-worker.dir/" in unit["command"]]
        machine = self.run_program("gcc", "-print-multiarch", exit=0).stdout.strip()
        self.run_program(self.need("musl-gcc"), "-D_GNU_SOURCE", "-I", SOURCE, "-I", SOURCE / "lib",
                         "-I", SOURCE / "sdk/include", "-idirafter", "/usr/include",
                         "-idirafter", f"/usr/include/{machine}", *sources, self.write("shim.c", SHIM),
                         f"/usr/lib/{machine}/libseccomp.a", "-o", "lib/hats/private/hats-worker", exit=0)

    def build_stage(self, *flags):
        return self.compile(HERE / "unruly.c", *flags, compiler="musl-gcc")

    def outcome(self, plugin, does, to="", *, exit):
        pipeline = self.pipeline(stage(plugin, {"does": does, "to": str(to), "in": "batch"}))
        return json.loads(self.run_program(self.dir / "bin/hats", "verify", "--format", "json", "--at", AT,
                                           "--key", ACME_KEY, "--pipeline", pipeline, VALID, exit=exit).stdout)

    def test_stages_fare_as_with_glibc(self):
        self.build_worker()
        plugin = self.build_stage()
        for does in ("environment", "print", "calendar"):
            with self.subTest(does):
                self.assertEqual(self.outcome(plugin, does, exit=0)["frame_hash"], FRAME_HASH)

        with self.subTest("thread-local storage"):
            self.outcome(self.build_stage(self.write("local.c", "_Thread_local int local = 1;")),
                         "environment", exit=0)

        scratch = self.dir / "scratch"
        for does, to, cause in [("read", VALID, "tried to open a file"), ("create", scratch, "tried to open a file"),
                                ("fork", "", "isolation forbids"), ("abort", "", "SIGABRT")]:
            with self.subTest(does):
                self.assertRegex(self.outcome(plugin, does, to, exit=4)["error"], f'^stage "unruly": .*{cause}')

        with self.subTest("a constructor"):
            early = self.build_stage('-DEARLY_DEED="create"', f'-DEARLY_TARGET="{scratch}"')
            self.assertRegex(self.outcome(early, "environment", exit=4)["error"], "while loading: .*open a file")
            self.outcome(self.build_stage('-DEARLY_DEED="read"', f'-DEARLY_TARGET="{VALID}"'), "environment", exit=0)
        self.assertFalse(scratch.exists())

        with self.subTest("a missing library"):
            library = self.compile(self.write("library.c", "int absent;"), "-Wl,-soname,libabsent.so",
                                   compiler="musl-gcc")
            needy = self.build_stage("-Wl,--no-as-needed", library)
            self.assertRegex(self.outcome(needy, "environment", exit=2)["error"], "libabsent.so.*link the rest")


if __name__ == "__main__":
    main()
