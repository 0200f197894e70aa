"""The .deb and the .tar.gz, unpacked and used."""

import re
import shutil

from hatstest import BUILD, main
from installed import Installed


class Packages(Installed):
    def test_deb(self):
        if not shutil.which("dpkg-shlibdeps"):
            self.skipTest("dpkg-dev is not installed")
        package = self.pack(BUILD, "DEB", "hats_*.deb")
        prefix = self.unpack_deb(package)
        depends = self.run_program("dpkg-deb", "-f", package, "Depends", exit=0).stdout
        files = [path for path in prefix.rglob("*") if path.is_file()]
        binaries = [path for path in files if path.read_bytes().startswith(b"\x7fELF")]
        linked = self.run_program("readelf", "-d", *binaries, exit=0)
        for heavy in ("libarchive", "librocksdb", "libsqlite3", "libxml2", "libseccomp"):
            self.assertEqual(heavy in depends, bool(re.search(rf"NEEDED.*{heavy}", linked.stdout)), heavy)
        self.assertEqual("librocksdb" in depends, self.has_feature("MATRIX"))
        self.assertRegex(depends, r"libutf8proc(2 \(>= 2\.8\)|[3-9])")
        self.assertFalse((prefix.parent / "debian").exists())
        for name in ("man/man1/hats-verify.1.gz", "zsh/vendor-completions/_hats", "doc/hats/copyright"):
            self.assertIn(prefix / "share" / name, files)
        for name in ("systemd/system/hats-record.service", "sysusers.d/hats.conf"):
            self.assertEqual(prefix / "lib" / name in files, self.has_feature("RECORD"), name)
        self.need_feature("ISOLATION", "JUNIT", "SEAL")
        self.use(prefix)

    def test_tar(self):
        self.need_feature("ISOLATION", "JUNIT", "SEAL")
        self.use(self.unpack_tar(self.pack(BUILD, "TGZ", "hats-*.tar.gz")))


if __name__ == "__main__":
    main()
