"""The timer and logrotate set-up of docs/guides/sealing.md, moved into a scratch directory."""

import json
import os
import re
import shutil

from hatstest import HATS, SOURCE, main
from sealing import SealingCase, numbered

EXAMPLE = SOURCE / "examples" / "producer" / "rotation"
PATH = f"{HATS.parent}:{os.environ['PATH']}:/usr/sbin:/sbin"


class Rotation(SealingCase):
    def moved(self, text):
        return re.sub(r"(?<![\w.])/(etc|var|usr/local)/", rf"{self.dir}/\1/", text)

    def blocks(self):
        page = (SOURCE / "docs" / "guides" / "sealing.md").read_text()
        return re.findall(r"<!-- tested by: tests/tools/seal/test_rotation.py -->\n```sh\n(.*?)```", page, re.S)

    def shell(self, commands, **options):
        return self.run_program("bash", "-e", "-c", commands, env={"PATH": f"{self.dir}/stubs:{PATH}"}, **options)

    def tick(self, *flags):
        """What the service does."""
        unit = (self.dir / "etc/systemd/system/seal-log.service").read_text()
        words = re.findall(r"^(?:Environment|ExecStart)=(.*)$", unit, re.M)
        return self.shell(" ".join([*words, *flags]), exit=0)

    def test_three_days(self):
        if not shutil.which("logrotate", path=PATH):
            self.skipTest("logrotate is not installed")
        for file in EXAMPLE.iterdir():
            self.write(f"examples/producer/rotation/{file.name}", self.moved(file.read_text()))
        self.write("stubs/systemctl", f'#!/bin/sh\necho "$@" >> {self.dir}/calls\n').chmod(0o755)
        log = self.write("var/log/app/app.log", b"")
        log.parent.chmod(0o755)
        install, audit = (self.moved(block) for block in self.blocks())
        self.shell(install, exit=0)

        for day in range(3):
            for part in (numbered(100 * day, 5), b"half a li", b"ne\nno line end"):
                with log.open("ab") as live:
                    live.write(part)
                self.tick()
            self.tick("--force")
        self.assertEqual((self.dir / "calls").read_text().count("reload app.service"), 3)
        self.shell(audit, exit=0)

        days = sorted((log.parent / "sealed").glob("2*"))
        self.assertEqual([len(json.loads((day / "app.log.hats.json").read_text())["nodes"]) > 1 for day in days], [True] * 3)
        shutil.rmtree(days[1])
        self.assertIn("SERIES_BROKEN", self.shell(audit, exit=1).stdout)


if __name__ == "__main__":
    main()
