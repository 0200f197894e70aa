"""A build does without the optional libraries, whether they are missing or their features are off."""

import re
from pathlib import Path

from hatstest import FEATURES, SOURCE, exhaustive, has_feature, main
from installed import Installed

USERS = {"libxml2": ["JUNIT", "VENDOR"], "libarchive": ["MATRIX", "VENDOR"], "libsqlite3": ["JOURNAL"],
         "librocksdb": ["MATRIX"], "libseccomp": ["ISOLATION"], "libmicrohttpd": ["WITNESS"],
         "libcurl": ["ANCHOR", "WITNESS"]}


class OptionalLibraries(Installed):
    def test_an_install_needs_those_of_its_features_and_no_other(self):
        files = [path for path in self.install().rglob("*") if path.is_file()]
        binaries = [path for path in files if path.read_bytes().startswith(b"\x7fELF")]
        linked = self.run_program("readelf", "-d", *binaries, exit=0).stdout
        for library, users in USERS.items():
            self.assertEqual(f"[{library}" in linked, any(map(has_feature, users)), library)
        loaded = self.run_program("ldd", *binaries, exit=0).stdout
        self.assertIn("libjansson", loaded)
        if not FEATURES:
            self.assertEqual([library for library in USERS if library in loaded], [])

    def configure(self, missing, *flags, exit):
        """As on a machine where pkg-config knows all of this one's packages but those."""
        known = self.dir / "pkgconfig"
        known.mkdir(exist_ok=True)
        search = self.run_program("pkg-config", "--variable", "pc_path", "pkg-config", exit=0).stdout
        for folder in search.strip().split(":"):
            for file in Path(folder).glob("*.pc"):
                if file.stem not in missing and not (known / file.name).exists():
                    (known / file.name).symlink_to(file)
        done = self.run_program("cmake", "-S", SOURCE, "-B", "build", "-G", "Ninja", "-DHATS_BUILD_TESTS=OFF", *flags,
                                env={"PKG_CONFIG_LIBDIR": str(known), "PKG_CONFIG_PATH": ""}, exit=exit)
        return " ".join(done.stderr.split())

    def linked(self):
        return set(re.findall("|".join(USERS), (self.dir / "build/build.ninja").read_text()))

    @exhaustive
    def test_a_missing_library_switches_its_features_off_and_says_so(self):
        self.need_feature("JOURNAL", "JUNIT", "MATRIX", "VENDOR")
        missing = ["sqlite3", "libxml-2.0", "rocksdb", "libcurl"]
        said = self.configure(missing, exit=0)
        for feature, package in (("the journal", "sqlite3"), ("reports in JUnit XML", "libxml-2.0"),
                                 ("certification and vendor bundles", "libxml-2.0|libarchive"),
                                 ("support for Matrix's evidence", "rocksdb|libarchive")):
            self.assertRegex(said, rf"Without {feature}: ({package})\S* was not found; install it")
        self.assertEqual(self.linked(), {"libseccomp"})
        self.assertRegex(self.configure(missing, "-DHATS_REQUIRE_FEATURES=ON", exit=1),
                         r"Install \S+ for .*, or set HATS_WITH_\w+=OFF")


if __name__ == "__main__":
    main()
