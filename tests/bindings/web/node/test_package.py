"""The npm package, installed from its tarball outside the checkout."""

import fcntl
import json
import os
import pty
import shutil
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

from hatstest import AT, HATS, SOURCE, main
from nodetest import EXAMPLES, HERE, TOOLS, WEB_BUILD, NodeCase

sys.path.append(str(SOURCE / "tests" / "docs"))
import test_pages

VERSION = subprocess.run([HATS, "version"], capture_output=True, text=True, check=True).stdout.split()[1]
TARBALL = WEB_BUILD / f"hats-verify-{VERSION}.tgz"
ACME = ("--at", AT, "--key", "acme.pub.json")
WEB1 = ("--at", AT, "--key", "web1.pub.json")
DAYS = ("--at", "2026-05-19", "--trust", "audit/trust.yaml", "--since", "2026-05-11", "--until", "2026-05-14")


def offline_npm(directory):
    """With an empty cache, so that the package can get nothing that it does not carry."""
    return {"npm_config_offline": "true", "npm_config_cache": str(directory / "npm-cache"), "npm_config_audit": "false",
            "npm_config_update_notifier": "false"}


class Readme(NodeCase):
    def test_its_examples_run(self):
        shutil.copy(TARBALL, self.dir)
        self.write("package.json", {})
        readme = SOURCE / "bindings" / "web" / "node" / "README.md"
        script = test_pages.Pages().script_of(readme)
        done = self.run_program("bash", "-ex", "-o", "pipefail", "-c", script, env=offline_npm(self.dir), exit=0)
        self.assertRegex(done.stdout, "\nVERIFIED [0-9a-f]{64}\n")
        self.assertRegex(done.stdout, r"\n\w+ SEGMENT_ALTERED ")
        self.assertEqual((self.dir / "node_modules" / "hats-verify" / "README.md").read_text(), readme.read_text())


class Installed(NodeCase):
    """Each test works in its own copy of examples/, beneath the project that has the package."""

    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="hats-test-")
        cls.addClassCleanup(scratch.cleanup)
        cls.project = Path(scratch.name)
        (cls.project / "package.json").write_text("{}")
        subprocess.run(["npm", "install", "--silent", TARBALL], cwd=cls.project, env={**os.environ, **offline_npm(cls.project)}, check=True)
        cls.command = cls.project / "node_modules" / ".bin" / "hats-verify"

    def setUp(self):
        self.dir = shutil.copytree(EXAMPLES, self.project / self._testMethodName)

    def assert_as_native(self, *args, exit, **options):
        command = () if args[0] in ("audit", "show", "verify") else ("verify",)
        native = self.hats(*command, *args, exit=exit, **options)
        ours = self.run_program(self.command, *args, exit=exit, **options)
        self.assertEqual((ours.stdout, ours.stderr), (native.stdout, native.stderr))
        return ours

    def test_it_has_its_licences_and_nothing_to_fetch_or_run(self):
        package = self.project / "node_modules" / "hats-verify"
        manifest = json.loads((package / "package.json").read_text())
        self.assertEqual([name for name in manifest if name == "scripts" or name.lower().endswith("dependencies")], [])
        self.assertEqual((package / "LICENSE").read_text(), (SOURCE / "LICENSE").read_text())
        self.assertEqual((package / "NOTICES.txt").read_text(), (WEB_BUILD / "NOTICES.txt").read_text())
        self.assertIn(f"hats {VERSION}\n", self.run_program(self.command, "--version", exit=0).stdout)

    def test_the_functions(self):
        shutil.copy(HERE / "api.mjs", self.dir)
        self.assertRegex(self.run_program("node", "api.mjs", env={"HATS": str(HATS)}, exit=0).stdout, r"pass [1-9]")

    def test_a_typescript_consumer(self):
        names = [shutil.copy(HERE / "consumer.ts", self.dir / name) for name in ("consumer.mts", "consumer.cts")]
        self.run_program(TOOLS / "tsc", "--strict", "--noEmit", "--skipDefaultLibCheck", "--module", "node16", *names, exit=0)

    def test_each_exit_code_and_command(self):
        self.assert_as_native(*ACME, "bundle.json", exit=0)
        self.assert_as_native("verify", *ACME, "tampered.json", exit=1)
        self.assert_as_native(*ACME, "absent é", exit=2)
        self.assert_as_native("--at", AT, self.dir / "web1-trail", exit=3)
        self.assert_as_native("audit", *DAYS, "audit/trails", exit=0)

    def test_standard_input(self):
        self.assert_as_native(*ACME, stdin=(EXAMPLES / "bundle.json").read_bytes(), exit=0)
        self.assert_as_native(*ACME, "/dev/stdin", stdin=(EXAMPLES / "tampered.json").read_bytes(), exit=1)
        self.assert_as_native(*ACME, exit=2)
        self.run_program("bash", "-c", '"$@" <bundle.json && "$@" <(cat bundle.json)', "-", self.command, *ACME, exit=0)

    def test_scratch_files_go_to_tmpdir_and_leave_nothing(self):
        options = {"stdin": (EXAMPLES / "bundle.json").read_bytes(), "env": {"TMPDIR": str(self.dir / "scratch")}}
        self.assertIn("cannot make a scratch file", self.run_program(self.command, *ACME, exit=2, **options).stderr)
        (self.dir / "scratch").mkdir()
        self.run_program(self.command, *ACME, exit=0, **options)
        self.assertEqual(os.listdir(self.dir / "scratch"), [])

    def test_an_output_file(self):
        before = set(os.listdir(self.dir))
        report = self.dir / "report.html"
        self.assertEqual(self.run_program(self.command, *ACME, "-o", report.name, "bundle.json", exit=0).stdout, "")
        report.chmod(0o600)
        self.run_program(self.command, *ACME, "--output", report, "tampered.json", exit=1)
        self.assertEqual(report.read_text(), self.hats("verify", *ACME, "--format", "html", "tampered.json").stdout)
        self.assertEqual(report.stat().st_mode & 0o777, 0o600)
        self.assertEqual(set(os.listdir(self.dir)) - before, {report.name})
        self.assert_as_native(*ACME, "-o", "/dev/stdout", "bundle.json", exit=0)
        self.assert_as_native(*ACME, "-o", "absent/report.json", "bundle.json", exit=2)

    def test_the_output_never_replaces_an_input(self):
        os.link(self.dir / "bundle.json", self.dir / "hard.json")
        (self.dir / "soft.json").symlink_to("bundle.json")
        for name in ("hard.json", "soft.json"):
            self.assert_as_native(*ACME, "-o", name, "bundle.json", exit=2)
        self.assertEqual((self.dir / "hard.json").read_bytes(), (EXAMPLES / "bundle.json").read_bytes())

    def test_links_pipes_and_names_that_are_not_utf8(self):
        many = self.dir / "many"
        (many / "deep").mkdir(parents=True)
        shutil.copy(self.dir / "bundle.json", many / os.fsdecode(b"caf\xe9.json"))
        os.mkfifo(many / "pipe.json")
        for name, target in {"a.json": "../bundle.json", "deep/up": "..", "trail": self.dir / "web1-trail", "gone.json": "absent"}.items():
            (many / name).symlink_to(target)
        self.assert_as_native(*ACME, "--key", "web1.pub.json", "--format", "json", "many", exit=None)
        self.assert_as_native(*ACME, "many/trail/../bundle.json", exit=0)
        segment = self.dir / "web1-trail" / "0000000002.hats.zst"
        segment.symlink_to(segment.rename(self.dir / "moved"))
        self.assert_as_native(*WEB1, "--format", "json", "web1-trail", exit=None)
        segment.unlink()
        os.mkfifo(segment)
        self.assertNotEqual(self.assert_as_native(*WEB1, "--format", "json", "web1-trail", exit=None).returncode, 0)

    def test_all_output_reaches_a_full_pipe_that_does_not_block(self):
        args = ("show", *WEB1, "--format", "jsonl", "web1-trail")
        expected = self.hats(*args, exit=0).stdout.encode(errors="surrogateescape")
        ours, theirs = os.pipe()
        room = fcntl.fcntl(theirs, fcntl.F_SETPIPE_SZ, 4096)
        self.assertGreater(len(expected), room)
        os.set_blocking(theirs, False)
        with subprocess.Popen([self.command, *args], cwd=self.dir, stdout=theirs, stderr=subprocess.DEVNULL) as process, open(ours, "rb") as pipe:
            os.close(theirs)
            while process.poll() is None and fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)) == bytes(4):
                time.sleep(0.05)
            self.assertEqual(pipe.read(), expected)
        self.assertEqual(process.returncode, 0)

    def test_output_that_is_lost_is_no_pass(self):
        done = self.run_program("bash", "-c", '"$@" >/dev/full', "-", self.command, *ACME, "bundle.json", exit=2)
        self.assertIn("cannot write", done.stderr)

    def test_a_terminal_is_known_for_one(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        native, done = (subprocess.run([*command, *ACME], cwd=self.dir, stdin=theirs, capture_output=True, timeout=120, check=False)
                        for command in ([HATS, "verify"], [self.command]))
        self.assertEqual((done.returncode, done.stderr), (2, native.stderr))

    def test_a_lack_of_memory_is_named_and_accuses_nobody(self):
        codes = set()
        for pages in (16, 32, 36, 40, 48, 64, 1024):
            done = self.run_program("node", f"--wasm-max-mem-pages={pages}", self.command, *WEB1, "web1-trail")
            codes.add(done.returncode)
            if done.returncode != 0:
                self.assertIn(done.returncode, (2, 4), done.stdout)
                self.assertRegex(done.stdout + done.stderr, "(?i)memory")
        self.assertGreater(codes, {0})


if __name__ == "__main__":
    main()
