"""Stages in C++ and Rust certify, and their runtimes excuse no clock."""

import json
import os
import re
import shutil

from hatstest import SOURCE, main
from vendoring import VendorCase

RUST_FLAGS = ["--edition", "2021", "--crate-type", "cdylib", "-O", "-C", "panic=abort", "-C", "strip=debuginfo"]
RUST_CLOCK = """
#[used]
#[link_section = ".init_array"]
static START: extern "C" fn() = start;
extern "C" fn start() { assert!(std::time::SystemTime::now() != std::time::UNIX_EPOCH); }
"""
CPP_CLOCK = "\n#include <chrono>\nstatic const volatile auto started = std::chrono::system_clock::now().time_since_epoch().count();\n"


class Runtimes(VendorCase):
    def build(self, compiler, example, source, edit, *flags):
        if not shutil.which(compiler):
            self.skipTest(f"{compiler} is not installed")
        shutil.copytree(SOURCE / "examples" / example, self.dir, dirs_exist_ok=True)
        self.write(source, edit((self.dir / source).read_text()))
        plugin = source.rsplit(".", 1)[0] + ".so"
        self.run_program(compiler, source, *flags, "-o", plugin, exit=0)
        return plugin

    def rust_with_std(self, added=""):
        """The example, which does without std, built with it by each rustc on the PATH."""

        def edit(text):
            text, removed = re.subn(r"#!\[no_std\]|///[^\n]*\n#\[panic_handler\].*?\n}", "", text, flags=re.DOTALL)
            self.assertEqual(removed, 2)
            return text.replace("let hours: &Hours =", 'assert!(format!("{count}") != "0");\nlet hours: &Hours =') + added

        found = [shutil.which("rustc", path=directory) for directory in os.get_exec_path()]
        for rustc in {os.path.realpath(path): path for path in found if path}.values() or ["rustc"]:
            yield self.build(rustc, "stage-rust", "office-hours.rs", edit, *RUST_FLAGS)

    def cpp(self, added="", *more):
        flags = ["-std=c++17", "-shared", "-fPIC", "-fvisibility=hidden", f"-I{SOURCE}/sdk/include", *more]
        return self.build("c++", "stage-cpp", "repeat-limit.cpp", lambda text: text + added, *flags)

    def rows(self, plugin, outcome, exit):
        report = json.loads(self.plugin("certify", "--format", "json", plugin, exit=exit).stdout)
        return "\n".join(row["detail"] for row in report["checks"] if row["outcome"] == outcome)

    def test_rust(self):
        plugin = self.build("rustc", "stage-rust", "office-hours.rs", str, *RUST_FLAGS, "-C", "lto")
        self.assertEqual(self.rows(plugin, "warning", 0), "")

    def test_rust_with_std(self):
        for plugin in self.rust_with_std():
            self.assertIn("the Rust runtime brings", self.rows(plugin, "warning", 0))

    def test_rust_that_reads_the_clock(self):
        for plugin in self.rust_with_std(RUST_CLOCK):
            self.assertIn("clock_gettime", self.rows(plugin, "failed", 1))

    def test_cpp(self):
        self.assertIn("ABI 1.1", self.rows(self.cpp(), "passed", 0))

    def test_cpp_with_its_runtime_linked_in(self):
        plugin = self.cpp("", "-static-libstdc++", f"-Wl,--version-script={SOURCE}/sdk/cmake/stage.map")
        self.assertIn("ABI 1.1", self.rows(plugin, "passed", 0))

    def test_cpp_that_reads_the_clock(self):
        self.assertIn("system_clock", self.rows(self.cpp(CPP_CLOCK), "failed", 1))


if __name__ == "__main__":
    main()
