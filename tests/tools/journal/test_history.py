"""What a journal holds a bundle to, and when it must not accuse one."""

import json
import os
import shutil
import subprocess

from hatstest import AT, HATS, SOURCE, VALID, codes, main
from journaltest import BUNDLES, KEY, JournalCase

KEYS = SOURCE / "tests" / "tools" / "seal" / "data"
OWN_KEY = ("--key", KEYS / "fixture.pub.json")


class Unsealed(JournalCase):
    def test_a_header_that_nobody_signed_is_no_version_to_continue(self):
        stripped = {**json.loads(VALID.read_text()), "tenant_id": "other"}
        del stripped["seal"]
        self.record(*KEY, "--allow-unsealed", self.write("stripped.json", stripped), exit=0)
        self.assertIsNone(self.record(exit=0)["journal"]["extends"])
        cut = self.record(*KEY, "--allow-unsealed", BUNDLES / "tail-and-seal-removed.json", exit=1)
        self.assertEqual(codes(cut), ["HISTORY_REWRITTEN"])


class Sealing(JournalCase):
    def setUp(self):
        super().setUp()
        self.need_signing()
        shutil.copy(KEYS / "fixture.key", self.dir / "acme.key")
        (self.dir / "acme.key").chmod(0o600)

    def seal(self, name, text, *flags, tenant="acme"):
        self.write(name, text)
        self.hats("seal", "--signing-key", "acme.key", "--tenant", tenant, "--at", AT, "--force", *flags, name, exit=0)

    def grow(self, name):
        self.write(name, (self.dir / name).read_text() + "one more\n")
        self.hats("append", "--signing-key", "acme.key", "--at", AT, f"{name}.hats.json", name, exit=0)

    def test_a_second_bundle_in_one_place_of_a_series_is_a_rewrite(self):
        for session in (("--session", "web1"), ()):
            self.seal("mon.log", "monday\n", *session)
            after = ("--after", "mon.log.hats.json", *session)
            self.seal("tue.log", "kept\ndeleted\n", *after)
            self.record(*OWN_KEY, "mon.log", exit=0)
            self.record(*OWN_KEY, "tue.log", exit=0)
            self.grow("tue.log")
            self.record(*OWN_KEY, "tue.log", exit=0)
            self.seal("wed.log", "wednesday\n", "--after", "tue.log.hats.json", *session)
            self.record(*OWN_KEY, "wed.log", exit=0)

            self.seal("tue.log", "kept\n", *after)
            for _ in range(2):
                result = self.record(*OWN_KEY, "tue.log", exit=1)
                self.assertEqual(codes(result), ["HISTORY_REWRITTEN"])
            self.command("replay", result["journal"]["seq"], "tue.log")
        self.assertIn("the bundle that it follows", self.command("show", result["journal"]["extends"]).stdout)
        self.assert_invariant()
        shutil.rmtree(self.journal / "derived")
        self.record(*OWN_KEY, "tue.log", exit=1)

    def test_bundles_that_share_less_than_a_place_are_not_accused(self):
        self.seal("first.log", "first\n", "--session", "web1")
        self.seal("beside.log", "another log of that session\n", "--session", "web1")
        after = ("--after", "first.log.hats.json")
        self.seal("next.log", "next\n", "--session", "web1", *after)
        self.seal("branch.log", "branch\n", "--session", "web2", *after)
        for name in ("first.log", "beside.log", "next.log", "branch.log"):
            self.assertIsNone(self.record(*OWN_KEY, name, exit=0)["journal"]["extends"])

    def start(self, *args):
        command = [HATS, "verify", "--format", "json", "--at", AT, "--journal", self.journal, *args]
        process = subprocess.Popen([str(word) for word in command], cwd=self.dir, stdout=subprocess.PIPE,
                                   stderr=subprocess.DEVNULL)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def test_an_append_during_a_run_is_not_called_a_cut(self):
        self.seal("a.log", "a\n")
        self.record(*OWN_KEY, "a.log.hats.json", exit=0)
        os.mkfifo(self.dir / "key")
        process = self.start("--key", "key", "a.log.hats.json")
        with open(self.dir / "key", "w") as fifo:  # opens once the run has its bundle
            self.grow("a.log")
            self.record(*OWN_KEY, "a.log.hats.json", exit=0)
            (self.dir / "key").unlink()
            shutil.copy(OWN_KEY[1], self.dir / "key")
            fifo.write(OWN_KEY[1].read_text())
        result = json.loads(process.communicate(timeout=120)[0])
        self.assertEqual((result["status"], result["nodes_total"]), ("VERIFIED", 2))

    def test_a_pipe_is_never_opened_again(self):
        self.seal("a.log", "a\n")
        self.record(*OWN_KEY, "a.log.hats.json", exit=0)
        os.mkfifo(self.dir / "key")
        process = self.start("--key", "key", "a.log.hats.json")
        with open(self.dir / "key", "w") as fifo:
            self.grow("a.log")
            self.record(*OWN_KEY, "a.log.hats.json", exit=0)
            fifo.write(OWN_KEY[1].read_text())
        self.assertIn("key can be read only once", json.loads(process.communicate(timeout=120)[0])["error"])

    def test_a_piped_bundle_that_was_overtaken_is_an_error_and_an_old_one_a_cut(self):
        self.seal("a.log", "a\n")
        old = (self.dir / "a.log.hats.json").read_bytes()
        os.mkfifo(self.dir / "piped")
        process = self.start(*OWN_KEY, "piped")
        with open(self.dir / "piped", "wb") as fifo:
            self.grow("a.log")
            self.record(*OWN_KEY, "a.log.hats.json", exit=0)
            fifo.write(old)
        self.assertIn("piped can be read only once", json.loads(process.communicate(timeout=120)[0])["error"])
        self.assertEqual(codes(self.record(*OWN_KEY, "-", stdin=old, exit=1)), ["HISTORY_REWRITTEN"])


if __name__ == "__main__":
    main()
