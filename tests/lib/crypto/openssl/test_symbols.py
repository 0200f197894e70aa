"""What the shipped binaries link: who can sign, and who can reach OpenSSL's default context."""

import re

from hatstest import BUILD, Case, main

PROGRAMS = [BUILD / "bin/hats", BUILD / "bin/hats-host"]
PRODUCER = BUILD / "lib/libhats-producer.so"
VERIFIERS = [*PROGRAMS, BUILD / "lib/libhats.so", *BUILD.glob("lib/hats/plugins/*.so")]
LIBRARIES = sorted({PRODUCER, *VERIFIERS, *BUILD.glob("lib/hats/private/*.so")} - set(PROGRAMS))

SIGNERS = {"hats_ml_dsa_sign", "hats_slh_dsa_sign", "hats_falcon_sign"}
# Each has a twin that takes a library context, or changes the whole process.
DEFAULT_CONTEXT = re.compile(
    r"OPENSSL_(init_crypto|config)|OSSL_LIB_CTX_set0_default|EVP_(set_)?default_properties\w*|RAND_(priv_)?bytes"
    r"|EVP_(aes|sha|get_)\w+|EVP_Digest(Sign|Verify)Init|EVP_PBE_scrypt|EVP_PKEY_(CTX_new(_id)?|new_raw_\w+_key)"
    r"|SHA(256|512)"
)


class Symbols(Case):
    def symbols(self, path, *flags):
        return {line.split()[-1].split("@")[0] for line in self.run_program("nm", *flags, path, exit=0).stdout.splitlines()}

    def imports(self, path):
        return self.symbols(path, "-D", "--undefined-only")

    def test_what_verifies_holds_no_signer(self):
        self.assertLessEqual(SIGNERS, self.symbols(PRODUCER))
        self.assertGreater(len(VERIFIERS), 8)
        for path in VERIFIERS:
            self.assertFalse(SIGNERS & self.symbols(path), path)

    def test_only_a_program_touches_the_default_context(self):
        for path in [*PROGRAMS, *LIBRARIES]:
            expected = ["OPENSSL_init_crypto"] if path in PROGRAMS else []
            self.assertEqual([name for name in self.imports(path) if DEFAULT_CONTEXT.fullmatch(name)], expected, path)

    def test_a_library_that_makes_a_context_is_never_unloaded(self):
        for path in [PRODUCER, *BUILD.glob("lib/hats/plugins/*signature.so")]:
            self.assertIn("NODELETE", self.run_program("readelf", "-d", path, exit=0).stdout, path)


if __name__ == "__main__":
    main()
