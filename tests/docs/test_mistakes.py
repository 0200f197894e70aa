"""The mistakes that newcomers make each get an answer that leads on."""

import os

from hatstest import HATS, Case, main

SEAL = "seal --signing-key acme.key --tenant acme"


class Mistakes(Case):
    def setUp(self):
        super().setUp()
        self.need_signing()
        self.write("app.log", "login alice\n")
        self.hats("keygen", "acme", exit=0)
        self.hats(*SEAL.split(), "--salted", "app.log", exit=0)

    def answer(self, command):
        return self.hats(*command.split(), exit=2).stderr

    def test_a_log_in_place_of_its_bundle(self):
        for line in ("login alice\n", "2026-05-15 login\n", "[INFO] login\n", '{"a": 1}\n', '{"a": 1}\n{"a": 2}\n'):
            self.write("other.log", line)
            for command in ("verify", "inspect"):
                self.assertIn("if this is the log, name its bundle", self.answer(f"{command} other.log"))

    def test_flags_of_other_tools_and_a_key_s_name(self):
        for command, advice in [("seal --key acme.key", "--signing-key?"), ("verify --log app.log", "--payloads?"),
                                ("verify --json", "--format json?"), ("verify -k acme.pub.json", "--key?"),
                                ("verify --key acme app.log.hats.json", "--key acme.pub.json?")]:
            self.assertIn(f"did you mean {advice}", self.answer(command))

    def test_a_damaged_bundle_is_not_called_a_log(self):
        whole = (self.dir / "app.log.hats.json").read_text()
        for damaged in ("", whole[:-200], whole + "}"):
            self.write("damaged.json", damaged)
            self.assertNotIn("name its bundle", self.answer("inspect damaged.json"))

    def test_other_files_of_ours_in_place_of_a_bundle(self):
        self.need_feature("JOURNAL")
        self.hats("disclose", "app.log.hats.json", "app.log", "--lines", "1", "-o", "excerpt.json", exit=0)
        self.hats("journal", "init", "audit", "--actor", "a", exit=0)
        self.hats("journal", "prove", "audit", "0", "-o", "receipt.json", exit=0)
        for file, advice in [("excerpt.json", "--excerpt"), ("app.log.hats.json.seed", "--salt-seed"),
                             ("receipt.json", "hats receipt verify"), ("audit/journal.hats", "hats journal")]:
            self.assertIn(advice, self.answer(f"verify {file}"))

    def test_sealing_twice_leads_to_append(self):
        self.assertIn("`hats append`", self.answer(f"{SEAL} app.log"))

    def test_a_log_in_a_directory_that_cannot_be_written(self):
        """Root may write anywhere, so it gives that right up for this command."""
        self.write("logs/app.log", "login alice\n")
        (self.dir / "logs").chmod(0o555)
        self.addCleanup((self.dir / "logs").chmod, 0o755)
        plain = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
        done = self.run_program(*plain, HATS, *SEAL.split(), "logs/app.log", exit=2)
        self.assertIn("give -o BUNDLE", done.stderr)

    def test_the_name_of_a_key_with_its_suffix(self):
        self.hats("keygen", "next.key", exit=0)
        self.assertEqual(sorted(path.name for path in self.dir.glob("next*")), ["next.key", "next.pub.json"])
        self.assertIn("acme.key: already exists", self.answer("keygen acme.key"))

    def test_the_start_of_a_key_id(self):
        self.assertIn("has 16", self.answer("trust add --trust t.yaml --name acme ecfe55faf7d88918"))

    def test_a_space_after_the_passphrase(self):
        self.hats("keygen", "--passphrase-file", self.write("right", "secret\n"), "locked", exit=0)
        self.write("spaced", "secret \r\n")
        self.assertIn("ends with white space",
                      self.answer("seal --signing-key locked.key --passphrase-file spaced --tenant a -o out app.log"))


if __name__ == "__main__":
    main()
