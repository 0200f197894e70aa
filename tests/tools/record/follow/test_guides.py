"""The guides' commands that name system paths, and the systemd unit, with those paths moved here.

`hats record` is given --once. What would change the machine or read its journal is a stand-in.
"""

import os
import re
import shlex

from hatstest import HATS, SOURCE, exhaustive, main
from recording import Recorded, RecordingCase

SYSTEMD = SOURCE / "packaging" / "systemd"
MARKED = re.compile(r"<!-- tested by: \S+/test_guides.py -->\n```sh\n(.*?)```", re.DOTALL)
STAND_INS = {
    "hats": f'[ "$1" = record ] && set -- "$@" --once\nexec {HATS} "$@"',
    "journalctl": """echo '{"MESSAGE":"hello"}'""",
    "systemctl": "",
    "systemd-sysusers": "",
    "install": 'for last; do :; done; mkdir -p "$last"',
    "runuser": 'shift 3; exec "$@"',
}


def guide(name):
    return (SOURCE / "docs" / "guides" / name).read_text()


class Guides(RecordingCase):
    def moved(self, text):
        return re.sub(r"/(var|home|etc|run)/", rf"{self.logs}/\1/", text)

    def run_block(self, block, **options):
        for name, script in STAND_INS.items():
            self.write(f"bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)
        env = {"PATH": f"{self.dir}/bin:{os.environ['PATH']}"}
        return self.run_program("bash", "-e", "-o", "pipefail", "-c", self.moved(block), env=env, exit=0, **options).stdout

    def make_logs(self, *names):
        for name in names:
            self.append(name, f"{name}\n".encode())
        return {name: f"{name}\n".encode() for name in names}

    def test_the_first_two_commands(self):
        text = self.make_logs("var/log/nginx/access.log", "home/ann/.claude/projects/shop/1.jsonl")
        self.run_block(MARKED.findall(guide("recording.md"))[0], cwd=self.logs)
        self.assert_holds(Recorded(self.logs / "trail", self.logs), text)

    def test_the_service_as_the_guide_sets_it_up(self):
        text = self.make_logs("var/log/nginx/access.log", "var/log/syslog")
        self.run_block(MARKED.findall(guide("recording.md"))[1])
        unit = self.moved((SYSTEMD / "hats-record.service").read_text())
        for settings in ((self.logs / "etc/systemd/system/hats-record.service.d/patterns.conf").read_text(), unit):
            patterns = shlex.join(re.search(r'^Environment="HATS_PATTERNS=(.*)"$', settings, re.MULTILINE)[1].split())
            self.run_block(re.search(r"^ExecStart=(.*)$", unit, re.MULTILINE)[1].replace("$HATS_PATTERNS", patterns).replace(str(self.logs), ""))
            self.assert_holds(Recorded(self.logs / "var/lib/hats/trail", self.logs), text)
            text |= self.make_logs(f"var/log/other/{len(text)}.log")

    @exhaustive
    def test_systemd_accepts_the_unit_and_finds_it_hardened(self):
        unit = (SYSTEMD / "hats-record.service").read_text().replace("ExecStart=hats", f"ExecStart={HATS}")
        path = self.write("hats-record.service", unit)
        self.assertNotIn("hats-record", self.run_program("systemd-analyze", "verify", "--man=no", path, exit=0).stderr)
        self.run_program("systemd-analyze", "security", "--offline=yes", "--threshold=25", path, exit=0)
        self.run_program("systemd-sysusers", "--dry-run", "--root", self.logs, SYSTEMD / "hats.conf", exit=0)

    @exhaustive
    def test_common_logs(self):
        transcripts = self.make_logs("home/ann/.claude/projects/shop/1.jsonl", "home/bob/.codex/sessions/2026/12/31/2.jsonl")
        text = self.make_logs(
            "var/log/nginx/access.log",
            "var/log/syslog",
            "var/log/auth.log",
            "var/log/remote/db1/cron.log",
            "var/lib/docker/containers/3f2a/3f2a-json.log",
            "var/log/pods/default_shop_77/web/0.log",
        )
        blocks = MARKED.findall(guide("common-logs.md"))
        printed = [self.run_block(block) for block in blocks]
        self.assertEqual(printed[-1], "home/ann/.claude/projects/shop/1.jsonl\n")

        rotated = {
            "var/lib/docker/containers/3f2a/3f2a-json.log": ".1",
            "var/log/pods/default_shop_77/web/0.log": ".20261231-235959",
        }
        for name in (*rotated, "var/log/nginx/access.log"):
            text[name] = self.append(name, b"more\n").read_bytes()
        for name, ending in rotated.items():
            self.move(name, name + ending)
        nginx = self.spawn("sleep", "1000")
        self.append("run/nginx.pid", str(nginx.pid).encode())
        rules = self.write("rotation", self.moved(re.search(r"```logrotate\n(.*?)```", guide("common-logs.md"), re.DOTALL)[1]))
        for path in (rules, self.logs / "var/log/nginx"):
            path.chmod(0o755 if path.is_dir() else 0o644)
        self.run_program("/usr/sbin/logrotate", "--force", "--state", "state", rules, exit=0)
        self.assertEqual((self.logs / "var/log/nginx/access.log").read_bytes(), b"")
        for block in blocks[0], blocks[3]:
            self.run_block(block)
        self.assert_holds(self.recorded(), {**text, **transcripts, "-": b'{"MESSAGE":"hello"}\n'})


if __name__ == "__main__":
    main()
