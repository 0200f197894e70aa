"""The systemd unit and its user."""

import re
import shutil
import subprocess

from hatstest import HATS, SOURCE, main
from witnessing import PATIENCE
from witnesstest import WitnessCase

UNIT = (SOURCE / "tools/witness/hats-witness.service").read_text()
STATE = "/var/lib/hats-witness"


class Service(WitnessCase):
    def test_systemd_accepts_it_and_finds_it_confined(self):
        if not shutil.which("systemd-analyze"):
            self.skipTest("systemd is not installed")
        unit = self.write("hats-witness.service", UNIT.replace("ExecStart=hats", f"ExecStart={HATS}"))
        self.assertNotIn(unit.name, self.run_program("systemd-analyze", "verify", "--man=no", unit, exit=0).stderr)
        self.run_program("systemd-analyze", "security", "--offline=true", "--threshold=15", unit, exit=0)
        (self.dir / "root/etc").mkdir(parents=True)
        made = self.run_program("systemd-sysusers", "--dry-run", "--root", "root", SOURCE / "tools/witness/hats-witness.conf", exit=0)
        self.assertIn(re.search("(?m)^User=(.*)", UNIT)[1], made.stderr)

    def test_its_command_serves_and_stops_cleanly(self):
        command = re.search("(?m)^ExecStart=hats (.*)", UNIT)[1].replace("$HATS_WITNESS_OPTIONS", "--listen 0")
        self.assertIn(f"StateDirectory={STATE.removeprefix('/var/lib/')}\n", UNIT)
        with subprocess.Popen([HATS, *command.replace(STATE, "w").split()], cwd=self.dir, stdout=subprocess.PIPE, text=True) as server:
            said = server.stdout.readline()
            server.terminate()
            self.assertEqual(server.wait(PATIENCE), 0)
        self.assertRegex(said, r"^Listening on http://127\.0\.0\.1:\d+$")


if __name__ == "__main__":
    main()
