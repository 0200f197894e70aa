import json
import os
import pty
import select
import signal
import subprocess
import termios

from hatstest import HATS, main
from sealing import DATA, SealingCase, sha3

PASSPHRASE = "café au lait"


class Keygen(SealingCase):
    def keygen(self, *args, exit=0):
        return self.hats("keygen", *args, exit=exit)

    def on_terminal(self, args, answers, interrupt=False):
        """The exit code, all that the terminal showed, and whether it echoes afterwards."""
        ours, theirs = pty.openpty()
        process = subprocess.Popen([HATS, *args], stdin=theirs, stdout=theirs, stderr=theirs, cwd=self.dir)
        shown = b""
        for answer in answers:
            start = len(shown)
            while not shown[start:].endswith(b": "):
                self.assertTrue(select.select([ours], [], [], 120)[0], shown)
                shown += os.read(ours, 4096)
            if interrupt:
                process.send_signal(signal.SIGTERM)
            else:
                os.write(ours, answer.encode() + b"\n")
        code = process.wait(120)
        while select.select([ours], [], [], 0.2)[0]:
            shown += os.read(ours, 4096)
        echoes = bool(termios.tcgetattr(theirs)[3] & termios.ECHO)
        os.close(ours)
        os.close(theirs)
        return code, shown.decode(), echoes

    def test_writes_a_pair_without_asking(self):
        done = self.keygen("new")
        self.assertEqual((self.dir / "new.key").stat().st_mode & 0o777, 0o600)
        secret = self.load("new.key")
        self.assertEqual(next(iter(secret.items())), ("hats_secret_key", 1))
        public = b"".join(bytes.fromhex(part.split(":")[1]) for part in self.load("new.pub.json").values())
        self.assertEqual(secret["key_id"], sha3(public).hex())
        self.assertIn(secret["key_id"], done.stdout)
        self.write("log", b"a\n")
        self.seal("log", key="new.key")
        self.assert_seals(b"a\n", trust=("--key", "new.pub.json"))

    def test_replaces_neither_half_without_force(self):
        self.assert_refused(self.keygen, "--force", "acme")
        (self.dir / "acme.key").unlink()
        self.assert_refused(self.keygen, "acme.pub.json: already exists", "acme")
        self.write("acme.key", "old").chmod(0o644)
        self.keygen("--force", "acme")
        self.assertEqual((self.dir / "acme.key").stat().st_mode & 0o777, 0o600)
        self.assertEqual(sorted(self.files()), ["acme.key", "acme.pub.json"])

    def test_bad_names(self):
        self.assert_refused(self.keygen, "NAME", "")
        self.assert_refused(self.keygen, "No such file", "absent/key")
        self.assert_refused(self.keygen, "passphrase file", "--force", "--passphrase-file", "acme.key", "acme")

    def test_passphrase_files_as_people_save_them(self):
        self.write("log", b"a\n")
        self.write("pass", PASSPHRASE + "\n")
        self.keygen("--passphrase-file", "pass", "new")
        self.assertEqual(self.load("new.key")["encryption"], "scrypt-aes-256-gcm")
        for text in (PASSPHRASE, "\ufeff" + PASSPHRASE + "\r\nsecond line\r\n"):
            self.write("pass", text)
            self.seal("--force", "--passphrase-file", "pass", "log", key="new.key")
        for text, words in [
            ("other\n", "new.key: wrong passphrase"),
            ("\n", "is empty"),
            (PASSPHRASE.encode("utf-16"), "UTF-16"),
            ("x" * 2000, "shorter than"),
        ]:
            self.write("pass", text)
            self.assert_refused(self.seal, words, "--force", "--passphrase-file", "pass", "log", key="new.key")
        self.assert_refused(self.seal, "give --passphrase-file", "--force", "log", key="new.key")

    def test_asks_twice_on_a_terminal_without_echo(self):
        code, shown, echoes = self.on_terminal(["keygen", "new"], ["sesame", "sesame"])
        self.assertEqual((code, echoes), (0, True), shown)
        self.assertNotIn("sesame", shown)
        self.write("log", b"a\n")
        seal = ["seal", "--signing-key", "new.key", "--tenant", "acme", "log"]
        self.assertIn("wrong passphrase", self.on_terminal(seal, ["barley"])[1])
        self.assertEqual(self.on_terminal(seal, ["sesame"])[0], 0)

    def test_other_answers_on_a_terminal(self):
        code, shown, _ = self.on_terminal(["keygen", "new"], ["one", "two"])
        self.assertEqual(code, 2)
        self.assertIn("differ", shown)
        code, _, echoes = self.on_terminal(["keygen", "new"], [""], interrupt=True)
        self.assertEqual((code, echoes), (-signal.SIGTERM, True))
        self.assertEqual([name for name in self.files() if name.startswith("new")], [])
        self.assertEqual(self.on_terminal(["keygen", "new"], [""])[0], 0)
        self.assertEqual(self.load("new.key")["encryption"], "none")

    def test_what_is_no_secret_key_is_named_and_never_quoted(self):
        self.write("log", b"a\n")
        text = (DATA / "fixture.key").read_text()
        secret = json.loads(text)["secret"]
        self.assert_refused(self.seal, "this is a public key", "log", key="acme.pub.json")
        self.assert_refused(self.seal, "not a hats secret key", "log", key="log")
        for spoilt, words in [
            (text[:-200], "damaged"),
            (text.replace(secret, secret[::-1]), "checksum"),
            (text.replace('"hats_secret_key": 1', '"hats_secret_key": 2'), "upgrade hats"),
            (text.replace('"hats_secret_key": 1', '"hats_secret_key": 1.0'), "misspelt"),
        ]:
            self.write("bad.key", spoilt)
            self.assert_refused(self.seal, words, "log", key="bad.key")
            self.assertNotIn(secret[:8], self.seal("log", key="bad.key", exit=2).stderr)

    def test_a_key_that_an_editor_saved_again(self):
        self.write("log", b"a\n")
        text = (DATA / "fixture.key").read_text()
        for saved in ("\ufeff" + text.replace("\n", "\r\n"), text.encode("utf-16"), json.dumps(json.loads(text), sort_keys=True)):
            self.write("saved.key", saved)
            self.seal("--force", "log", key="saved.key")


if __name__ == "__main__":
    main()
