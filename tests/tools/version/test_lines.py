"""What `hats version` says of the build."""

from hatstest import BUILD, FEATURES, SANITIZED, Case, main


class Lines(Case):
    def test_the_features_are_those_built(self):
        self.assertIn(f"\nFeatures: {' '.join(sorted(FEATURES)) or 'none'}\n", self.hats("version", exit=0).stdout)

    def test_the_library_is_the_one_loaded(self):
        self.assertRegex(self.hats("version", exit=0).stdout, r"\nLibrary: OpenSSL \d+\.\d+\.\d+")
        env = {"LD_PRELOAD": str(BUILD / "test/other_openssl.so")}
        if SANITIZED:
            env["ASAN_OPTIONS"] = "verify_asan_link_order=0"
        self.assertIn("\nLibrary: OpenSSL 9.8.7\n", self.hats("version", env=env, exit=0).stdout)


if __name__ == "__main__":
    main()
