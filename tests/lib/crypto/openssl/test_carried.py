"""The private copy of libcrypto: where the build finds it, and that building again updates it."""

import os
import shutil
import time

from hatstest import SOURCE, Case, main

PROJECT = f"""
cmake_minimum_required(VERSION 3.20)
project(carrier LANGUAGES C)
include("{SOURCE}/cmake/Layout.cmake")
include("{SOURCE}/cmake/Dependencies.cmake")
add_library(user STATIC user.c)
target_link_libraries(user PRIVATE hats_openssl)
"""


class Carried(Case):
    def put_library(self, content):
        """A package's files keep the date on which it was made, which may be before our build."""
        os.utime(self.write("prefix/lib64/libcrypto.so.4", content), (1e9, 1e9))

    def test_a_rebuild_carries_what_is_now_in_lib64(self):
        self.write("CMakeLists.txt", PROJECT)
        self.write("user.c", "int user;\n")
        self.write("prefix/include/openssl/opensslv.h", '# define OPENSSL_VERSION_STR "4.7.9"\n')
        self.put_library("first")
        done = self.run_program("cmake", "-S", ".", "-B", "out", "-G", "Ninja", f"-DHATS_OPENSSL_ROOT={self.dir}/prefix", exit=0)
        self.assertIn("OpenSSL 4.7.9", done.stdout)
        for content in ("first", "later"):
            time.sleep(1.1)  # cmake --install takes files dated within a second of each other for equal
            self.put_library(content)
            self.run_program("cmake", "--build", "out", "--target", "user", exit=0)
            self.assertEqual((self.dir / "out/lib/hats/private/libcrypto.so.4").read_text(), content)
            self.run_program("cmake", "--install", "out", "--prefix", "installed", exit=0)
            self.assertEqual((self.dir / "installed/lib/hats/private/libcrypto.so.4").read_text(), content)

    def test_setup_asks_for_an_update_at_most_once_an_hour(self):
        (self.dir / "scripts").mkdir()
        shutil.copy(SOURCE / "scripts/setup", self.dir / "scripts")
        self.write(".deps/openssl/lib/libcrypto.so", "")
        history = self.write(".deps/openssl/conda-meta/history", "")
        for name, script in {"micromamba": 'echo "$1" >>calls; exit 1', "dpkg-query": "printf installed", "apt-get": "", "sudo": ""}.items():
            self.write(f"mocks/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)
        env = {"PATH": f"{self.dir / 'mocks'}:{os.environ['PATH']}"}
        os.utime(history, (1e9, 1e9))
        self.assertIn("could not be updated", self.run_program("scripts/setup", "build", env=env, exit=0).stderr)
        self.run_program("scripts/setup", "build", env=env, exit=0)
        self.assertEqual((self.dir / "calls").read_text(), "update\n")
        self.assertTrue((self.dir / ".deps/openssl/lib/libcrypto.so").exists())


if __name__ == "__main__":
    main()
