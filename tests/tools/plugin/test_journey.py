"""From nothing to a vendor's stage in use, outside the checkout and against an installed hats."""

import os
import re

from hatstest import ACME_KEY, AT, BUILD, VALID, main
from vendoring import VendorCase


class Journey(VendorCase):
    def installed(self, *argv, exit=0):
        return self.run_program(*argv, exit=exit, env={"PATH": f"{self.dir}/prefix/bin:{os.environ['PATH']}"})

    def test_new_build_certify_pack_countersign_install_use(self):
        self.need_signing()
        self.run_program("cmake", "--install", BUILD, "--prefix", self.dir / "prefix", exit=0)
        self.assertTrue((self.dir / "prefix/share/hats/plugin-manifest.xsd").exists())
        self.write("bundle.json", VALID.read_bytes())
        self.write("signer.pub.json", ACME_KEY.read_bytes())
        for line in [
            "hats plugin new no-delete",
            "cmake -S no-delete -B no-delete/build",
            "cmake --build no-delete/build",
            "hats plugin certify no-delete/build/no-delete.so",
            "hats keygen tools",
            "hats keygen lab",
            "hats plugin pack --vendor tools --licence MIT --signing-key tools.key -o b.tar.gz no-delete/build/no-delete.so",
            "hats plugin sign --signing-key lab.key b.tar.gz",
            "hats plugin trust --vendor tools --key tools.pub.json",
            "hats plugin trust --certifier lab --key lab.pub.json",
            "hats plugin install b.tar.gz",
        ]:
            self.installed(*line.split())
        self.assertIn(f"={self.dir}/prefix/", re.search("Hats_DIR.*", (self.dir / "no-delete/build/CMakeCache.txt").read_text())[0])

        def use(forbidden, exit):
            pipeline = self.pipeline("tools/no-delete@0.1.0", "certifier: lab", f"with: {{forbid: {forbidden}}}")
            return self.installed("hats", "verify", "--at", AT, "--pipeline", pipeline, "--key", "signer.pub.json", "bundle.json", exit=exit)

        use("DELETE_DATABASE", 0)
        self.assertIn("ACTION_FORBIDDEN", use("POLICY_BIND", 1).stdout)

        (binary,) = (self.dir / "home").rglob("*.so")
        content = bytearray(binary.read_bytes())
        content[-1] ^= 1
        binary.write_bytes(content)
        self.assertIn("was altered", use("DELETE_DATABASE", 2).stderr)


if __name__ == "__main__":
    main()
