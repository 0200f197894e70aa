"""Clones the last commit, builds it, and uses the build tree, an install and both packages after
the checkout has gone. It takes minutes, so .ci/steps/70-packages runs it, and CTest does not."""

import shutil

from hatstest import SOURCE, main
from installed import Installed


class FromClone(Installed):
    def clone(self):
        clone = self.dir / "clone"
        self.run_program("git", "clone", "-q", SOURCE.as_uri(), clone, exit=0)
        openssl = SOURCE / ".deps" / "openssl"
        if openssl.exists():  # spares set-up a second download
            shutil.copytree(openssl / "include/openssl", clone / ".deps/openssl/include/openssl")
            (clone / ".deps/openssl/lib").mkdir()
            for library in openssl.glob("lib/libcrypto.so*"):
                shutil.copy(library, clone / ".deps/openssl/lib")
        return self.give(clone)

    def test_everything_works_without_the_checkout(self):
        clone = self.clone()
        installed = self.give(self.dir / "installed")
        self.as_user("make", "install", f"PREFIX={installed}", cwd=clone)
        package = self.pack(clone / "build", "DEB", "*.deb")
        self.run_program("lintian", "--fail-on", "error", package, exit=0)
        unpacked = [self.unpack_deb(package), self.unpack_tar(self.pack(clone / "build", "TGZ", "*.tar.gz"))]
        moved = (clone / "build").rename(self.dir / "moved")
        shutil.rmtree(clone)
        for number, prefix in enumerate([moved, installed, *unpacked]):
            with self.subTest(prefix):
                self.new_home(f"home-{number}")
                self.use(prefix)


if __name__ == "__main__":
    main()
