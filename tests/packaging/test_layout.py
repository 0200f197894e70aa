"""What cmake --install puts in a prefix, after that prefix has been moved."""

import os
import re
import shlex

from hatstest import ACME_KEY, BUILD, SOURCE, VALID, main
from installed import Installed

SANITIZE = f"-fsanitize={os.environ['HATS_SANITIZE']}" if os.environ.get("HATS_SANITIZE") else "-O"
PROGRAM = r"""
#include <hats/hats.h>
#include <stdio.h>
int main(int argc, char **argv) {
    hats_problem problem;
    hats_pipeline *pipeline = hats_pipeline_load("default", &problem);
    hats_input *input = hats_input_open(argv[argc - 2], &problem);
    const hats_argument key = {"key", argv[argc - 1]};
    const hats_request request = {.size = sizeof request, .logical_time = 1778855400000,
                                  .arguments = &key, .argument_count = 1};
    hats_result *result = hats_run(pipeline, input, &request);
    puts(hats_status_name(hats_result_status(result)));
    hats_result_free(result);
    hats_input_close(input);
    hats_pipeline_free(pipeline);
}
"""


class Layout(Installed):
    def setUp(self):
        super().setUp()
        self.prefix = self.install().rename(self.dir / "moved")

    def exports(self, library):
        listed = self.run_program("nm", "-D", "--defined-only", library, exit=0).stdout
        return {line.split()[-1] for line in listed.splitlines() if "__odr_asan" not in line}

    def test_the_libraries_have_sonames_and_export_their_headers_alone(self):
        trail = ["trail.h"] if self.has_feature("RECORD") else []
        for library, headers in (("libhats", ["hats.h"]), ("libhats-producer", ["producer.h", *trail])):
            if library == "libhats-producer":
                self.need_signing()
            path = self.prefix / "lib" / f"{library}.so"
            self.assertIn(f"soname: [{library}.so.1]", self.run_program("readelf", "-d", path, exit=0).stdout)
            text = re.sub(r"(?s)/\*.*?\*/", "", "".join((self.prefix / "include/hats" / name).read_text() for name in headers))
            self.assertEqual(self.exports(path), set(re.findall(r"\b(hats_\w+)\(", text)))

    def test_a_plugin_exports_its_entry_alone(self):
        plugins = list(self.prefix.glob("lib/hats/plugins/*.so"))
        self.assertGreater(len(plugins), 5)
        for plugin in plugins:
            self.assertEqual(self.exports(plugin), {"hats_plugin_entry"}, plugin)

    def test_nothing_points_at_where_it_was_built_or_installed(self):
        for path in self.prefix.rglob("*"):
            content = path.read_bytes() if path.is_file() else b""
            if content.startswith(b"\x7fELF"):  # its debugging information may name the source
                content = self.run_program("readelf", "-d", path, exit=0).stdout.encode()
                self.assertNotRegex(content, rb"(NEEDED|RPATH|RUNPATH).*[\[:]/", path)
            for origin in (SOURCE, BUILD, self.dir / "prefix"):
                self.assertNotIn(f"{origin}/lib".encode(), content, path)

    def test_a_link_to_the_program_works(self):
        (self.dir / "hats").symlink_to(self.prefix / "bin/hats")
        self.run_program(self.dir / "hats", "verify", "--key", ACME_KEY, VALID, exit=0)

    def test_a_program_links_libhats_through_pkg_config(self):
        flags = self.run_program("pkg-config", "--cflags", "--libs", "hats", exit=0,
                                 env={"PKG_CONFIG_PATH": f"{self.prefix}/lib/pkgconfig"}).stdout
        self.run_program("cc", SANITIZE, self.write("main.c", PROGRAM), *shlex.split(flags), exit=0)
        self.assertEqual(self.run_program("./a.out", VALID, ACME_KEY, exit=0).stdout, "VERIFIED\n")

    def test_a_program_links_libhats_through_cmake(self):
        self.write("main.c", PROGRAM)
        project = ("cmake_minimum_required(VERSION 3.20)\nproject(user C)\nfind_package(Hats {} REQUIRED)\n"
                   "add_executable(user main.c)\ntarget_link_libraries(user Hats::hats Hats::producer)\n")
        if not self.has_feature("SEAL"):
            project = project.replace(" Hats::producer", "")
        configure = ("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={self.prefix}", f"-DCMAKE_C_FLAGS={SANITIZE}")
        self.write("CMakeLists.txt", project.format("2.0"))
        self.assertIn("version: 1.", self.run_program(*configure, exit=1).stderr)
        self.write("CMakeLists.txt", project.format("1.0"))
        self.run_program(*configure, exit=0)
        self.run_program("cmake", "--build", "build", exit=0)
        self.assertEqual(self.run_program("build/user", VALID, ACME_KEY, exit=0).stdout, "VERIFIED\n")


if __name__ == "__main__":
    main()
