"""Our libraries and the OpenSSL configuration of a program that embeds them: neither affects the other."""

import os
import shutil

from hatstest import BUILD, OPENSSL_HAS_PQ, SOURCE, Case, main

START = "openssl_conf = start\n[start]\n"
# Each with what it makes of a program's own context.
CONFIGURATIONS = {
    "fips": (START + "alg_section = algorithms\n[algorithms]\ndefault_properties = fips=yes\n",
             "fips=1 base=0 default=1 sha256=0"),
    "no algorithms": (START + "providers = list\n[list]\nbase = base\n[base]\nactivate = 1\n",
                      "fips=0 base=1 default=0 sha256=0"),
}
BROKEN = "config_diagnostics = 1\n" + START + "providers = list\n[list]\nabsent = absent\n[absent]\nactivate = 1\n"
ENGINE = "both" if OPENSSL_HAS_PQ else "builtin"


class Embedding(Case):
    def setUp(self):
        super().setUp()
        shutil.copy(SOURCE / "tests/tools/seal/data/encrypted.key", self.dir / "acme.key")

    def embed(self, configuration, *steps):
        env = {"OPENSSL_CONF": str(self.write("openssl.cnf", configuration)), "PASSPHRASE": "caf\u00e9 au lait"}
        return self.run_program(BUILD / "test/openssl_embedder", *steps, env=env, exit=0).stdout.splitlines()

    def test_a_configuration_that_is_loaded_later_still_applies(self):
        for name, (text, state) in CONFIGURATIONS.items():
            with self.subTest(name):
                self.assertEqual(self.embed(text, "show"), [state])
                self.assertEqual(self.embed(text, "seal", "show"), ["sealed", state])
                self.assertEqual(self.embed(text, ENGINE, "show"), ["VERIFIED", state])

    def test_a_configuration_in_force_is_neither_used_nor_changed(self):
        text, state = CONFIGURATIONS["no algorithms"]
        self.assertEqual(self.embed(text, "show", "seal", ENGINE, "show"), [state, "sealed", "VERIFIED", state])

    def test_fips_mode_set_by_a_call_stays_on(self):
        self.assertEqual(self.embed("", "fips", "seal", ENGINE, "show"), ["sealed", "VERIFIED", CONFIGURATIONS["fips"][1]])

    def test_a_broken_configuration_changes_no_verdict(self):
        self.assertEqual(self.embed(BROKEN, "seal", ENGINE), ["sealed", "VERIFIED"])

    def test_our_own_programs_never_open_the_configuration(self):
        os.mkfifo(self.dir / "openssl.cnf")  # which would block whoever opened it
        self.write("passphrase", "caf\u00e9 au lait")
        self.write("log", "one\n")
        options = {"env": {"OPENSSL_CONF": str(self.dir / "openssl.cnf")}, "timeout": 120, "exit": 0}
        self.hats("seal", "--signing-key", "acme.key", "--passphrase-file", "passphrase", "--tenant", "acme", "log", **options)
        self.hats("verify", "--crypto", ENGINE, "--key", SOURCE / "tests/tools/seal/data/fixture.pub.json", "log.hats.json", **options)


if __name__ == "__main__":
    main()
