"""scripts/setup, against stand-ins for the package tools."""

import os
import re

from hatstest import SOURCE, Case, main

SETUP = SOURCE / "scripts/setup"

# Each subcommand fails as often as it has a line in refusals-SUBCOMMAND, with that line.
APT_GET = """#!/bin/sh
cd "$(dirname "$0")/.."
echo "$*" >>calls
if [ -s "refusals-$2" ]; then
    head -n 1 "refusals-$2" >&2
    sed -i 1d "refusals-$2"
    exit 100
fi
"""
HELD = "E: Could not get lock /var/lib/apt/lists/lock. It is held by process 1 (apt-get)\n"


class Setup(Case):
    def set_up(self, group, exit):
        """Returns what it printed and the calls of apt-get, on a machine without any package."""
        for name, text in [("apt-get", APT_GET), ("dpkg-query", "#!/bin/sh\nexit 1"),
                           ("sleep", "#!/bin/sh"), ("id", "#!/bin/sh\necho 0")]:
            self.write(f"bin/{name}", text).chmod(0o755)
        done = self.run_program(SETUP, group, exit=exit, env={"PATH": f"{self.dir}/bin:{os.environ['PATH']}"})
        return done.stderr, [line.split()[1:] for line in (self.dir / "calls").read_text().splitlines()]

    def test_it_waits_for_a_held_lock(self):
        self.write("refusals-update", HELD * 2)
        self.write("refusals-install", HELD)
        printed, calls = self.set_up("cross", exit=0)
        self.assertEqual([call[0] for call in calls], ["update"] * 3 + ["install"] * 2)
        self.assertIn("waiting", printed)

    def test_it_gives_up_on_a_lock_that_stays(self):
        self.write("refusals-update", HELD * 1000)
        self.assertIn(HELD, self.set_up("cross", exit=1)[0])

    def test_another_error_ends_it_at_once(self):
        self.write("refusals-install", "E: Unable to locate package qemu-user\n")
        printed, calls = self.set_up("cross", exit=1)
        self.assertEqual(len(calls), 2)
        self.assertIn("Unable to locate package", printed)

    def test_no_package_is_named_for_one_release_of_a_compiler(self):
        self.assertEqual(re.findall(r"\S*(?:clang|gcc|llvm)[a-z-]*-\d+\S*", SETUP.read_text()), [])


if __name__ == "__main__":
    main()
