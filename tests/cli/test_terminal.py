"""What a person sees: the text report, help, mistakes on the command line, and failed output."""

import json
import os
import pty
import subprocess
import time

from fixtures import FRAME_HASH, bundle
from hatstest import ACME_KEY, AT, BUILD, CONFORMANCE, HATS, SOURCE, VALID, Case, main

VERIFY = ["verify", "--at", AT, "--key", ACME_KEY]


class Terminal(Case):
    def on_terminal(self, *argv, **env):
        ours, theirs = pty.openpty()
        with subprocess.Popen([str(word) for word in argv], stdin=theirs, stdout=theirs, stderr=theirs,
                              env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **env}) as child:
            os.close(theirs)
            shown = b""
            try:
                while chunk := os.read(ours, 65536):
                    shown += chunk
            except OSError:
                pass
        os.close(ours)
        return child.returncode, shown.decode()

    def report(self, name):
        return self.hats(*VERIFY, CONFORMANCE / "bundles" / f"{name}.json").stdout

    def test_a_pass_answers_the_three_questions_on_one_screen(self):
        text = self.report("valid")
        self.assertRegex(text, rf"(?s)^VERIFIED.*Intact +yes.*Complete +yes.*Trusted +yes.*{FRAME_HASH}")
        self.assertLessEqual(len(text.splitlines()), 24)

    def test_a_failure_leads_with_its_cause(self):
        self.assertRegex(self.report("tampered-action"),
                         r"(?s)^FAILED.*First cause\n  NODE_HASH_MISMATCH at node 1 \(\w+\), line 34")
        self.assertRegex(self.report("tampered-action"), r"(?s)expected +[0-9a-f]{64}\n +actual +0d53.*PREDECESSOR_MISMATCH at node 2.*follows")
        self.assertRegex(self.report("bad-falcon-512"), r"(?s)SIGNATURE_INVALID at node 1 .*line 37 of the bundle\n.*FALCON-512.*signatures\.falcon_512")

    def test_an_independent_failure_is_not_called_a_consequence(self):
        b = bundle("bad-slh-dsa")
        b["nodes"][2]["predecessor_hash"] = "1" * 64
        self.assertRegex(self.hats(*VERIFY, self.write("b.json", b), exit=1).stdout, r"PREDECESSOR_MISMATCH at node 2.*: The node does not")

    def test_colour_only_on_a_terminal(self):
        self.assertNotIn("\033", self.report("valid"))
        self.assertIn("\033[1;32mVERIFIED", self.on_terminal(HATS, *VERIFY, VALID)[1])
        self.assertNotIn("\033", self.on_terminal(HATS, *VERIFY, VALID, NO_COLOR="1")[1])

    def test_a_long_run_shows_progress(self):
        """The key comes late down a pipe, which makes the run a long one on any machine."""
        fifo = self.dir / "key"
        os.mkfifo(fifo)
        with subprocess.Popen(["sh", "-c", 'exec >"$1"; sleep 0.5; cat "$0"', ACME_KEY, fifo]):
            self.assertRegex(self.on_terminal(HATS, "verify", "--key", fifo, VALID)[1], r"\rVerifying \[#+ *\] +\d+%")

    def test_evidence_cannot_act_on_the_terminal(self):
        b = {**bundle(), "\033[2J": 1, "tenant_id": "a\u202eb"}
        for format in ("text", "json"):
            text = self.hats(*VERIFY, "--format", format, self.write("\033]0;x\a.json", b), exit=1).stdout
            self.assertNotRegex(text, "[\033\a\u202e]")
        self.assertNotIn("\033", self.hats("verify", "\033[2J", exit=2).stderr)

    def test_times(self):
        for spelling in ("20260515T143000Z", "2026-05-15 16:30:00+02:00", "2026-05-15T14:30:00.000999Z"):
            self.assertEqual(self.verify(VALID, at=spelling)["frame_hash"], FRAME_HASH)
        self.assertEqual(self.verify(VALID, at="2026-05-16")["logical_timestamp"], "2026-05-16T00:00:00.000Z")
        before = time.strftime("%Y-%m-%dT%H:%M", time.gmtime(time.time() - 60))
        self.assertGreater(self.verify(VALID, at="now")["logical_timestamp"], before)
        self.assertIn("no time zone", self.verify(VALID, at="2026-05-15T14:30:00", exit=2)["error"])

    def test_mistakes_get_a_suggestion(self):
        for args, hint in ((["verify", "--trsut", "x", VALID], "did you mean --trust?"), (["verfy"], '"hats verify"'),
                           (["verify", "--format", "xml", VALID], "text|json"), (["verify", VALID, "--key"], "needs a value"),
                           (["verify", "--trust", "", VALID], "needs a value"), (["verify", "--at", AT, "--at", AT, VALID], "more than once")):
            self.assertIn(hint, self.hats(*args, exit=2).stderr)
        self.assertEqual(json.loads(self.hats("verify", "--trsut", "--format", "json", exit=2).stdout)["status"], "ERROR")
        self.assertIn("HATS_CPU", self.hats("verify", VALID, env={"HATS_CPU": "sse"}, exit=2).stderr)

    def test_every_command_has_help_with_examples(self):
        listed = self.hats("--help", exit=0).stdout.split("Commands:\n")[1].split("\n\n")[0]
        names = [line.split()[0] for line in listed.splitlines() if line[2] != " "]
        self.assertLessEqual({"verify", "replay", "report", "version"}, set(names))
        for name in names:
            self.assertRegex(self.hats(name, "--help", exit=0).stdout, "Examples:|Commands:")

    def test_version_names_the_back_end(self):
        self.assertIn("CPU back end: portable\n", self.hats("version", env={"HATS_CPU": "portable"}, exit=0).stdout)

    def test_hats_host_on_a_terminal_lists_its_stages(self):
        code, shown = self.on_terminal(BUILD / "bin" / "hats-host", "--pipeline", SOURCE / "conf" / "default.yaml")
        self.assertEqual(code, 2)
        self.assertRegex(shown, r"(?s)reader +schema.*check +signature.*extension +trust.*name a file")

    def test_output_that_cannot_be_written_is_an_error(self):
        reading, closed = os.pipe()
        os.close(reading)
        with open("/dev/full", "w") as full, open(closed, "w") as broken:
            for out in (full, broken):
                for args in (VERIFY, [*VERIFY, "--format", "json"], ["replay", "--at", AT]):
                    done = subprocess.run([HATS, *args, VALID], stdout=out, stderr=subprocess.PIPE, text=True)
                    self.assertEqual((done.returncode, "cannot write" in done.stderr), (2, True))

    def test_a_plain_verify_loads_no_heavy_library(self):
        loaded = self.hats(*VERIFY, VALID, env={"LD_DEBUG": "files"}, exit=0).stderr
        self.assertIn("signature.so", loaded)
        self.assertNotRegex(loaded, "libxml2|libarchive|libsqlite|librocksdb")


if __name__ == "__main__":
    main()
