"""Allocations of an install fail in turn: it is refused and leaves nothing, or it is whole.

Most are libxml2's, so by default every 5th is tried; HATS_ALLOCATION_STEP=1 tries all.
"""

import itertools
import os
import shutil

from hatstest import BUILD, main
from vendoring import DATA, VendorCase

ALLOCATOR = BUILD / "test" / "failing_allocator.so"


class EachAllocation(VendorCase):
    def test_install(self):
        home = shutil.copytree(DATA / "home", self.dir / "home")
        args = ["install", "--certifier", "lab", DATA / "acme-quirk-1.0.0.tar.gz"]
        usual = self.plugin(*args)
        shutil.rmtree(home / "plugins", ignore_errors=True)
        for number in itertools.count(0, int(os.environ.get("HATS_ALLOCATION_STEP", "5"))):
            done = self.plugin(*args, env={"LD_PRELOAD": str(ALLOCATOR), "HATS_FAIL_ALLOCATION": str(number)})
            if "(failed)" not in done.stderr:
                break
            with self.subTest(number):
                # The dynamic loader gives up with 127.
                if done.returncode in (2, 4, 127):
                    self.assertEqual([path.name for path in home.iterdir()], ["vendors.yaml"], done.stderr)
                else:
                    self.assertEqual((done.returncode, done.stdout), (usual.returncode, usual.stdout), done.stderr)
            for made in ("plugins", ".staging"):
                shutil.rmtree(home / made, ignore_errors=True)
        self.assertGreater(number, 100)


if __name__ == "__main__":
    main()
