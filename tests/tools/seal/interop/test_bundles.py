"""Our bundles, as @noble/post-quantum and OpenSSL see them."""

import json
import shutil
from pathlib import Path

from hatstest import AT, Case, main

HERE = Path(__file__).resolve().parent
FAMILIES = ("ml_dsa_65", "falcon_512", "slh_dsa")
NODES = 20


class Interop(Case):
    def setUp(self):
        """A bundle signed by two new keys, one after the other."""
        super().setUp()
        self.need_signing()
        lines = [json.dumps({"action_type": f"é{i}", "timestamp": 1778853600 + i}) + "\n" for i in range(NODES)]
        for name in ("first", "second"):
            self.hats("keygen", name, exit=0)
        self.write("log", "".join(lines[: NODES // 2]))
        self.hats("seal", "--signing-key", "first.key", "--tenant", "acme", "--per-line", "--at", AT, "-o", "bundle", "log", exit=0)
        self.write("log", "".join(lines))
        self.hats("append", "--signing-key", "second.key", "--previous-key", "first.pub.json", "--at", AT, "bundle", "log", exit=0)

    def spoilt(self, family):
        bundle = json.loads((self.dir / "bundle").read_text())
        bundle["nodes"][0]["signatures"][family] = bundle["nodes"][1]["signatures"][family]
        return self.write("spoilt", bundle)

    def noble(self, bundle):
        return json.loads(self.run_program("node", HERE / "check.mjs", bundle, exit=0).stdout)

    def test_noble(self):
        if not shutil.which("node") or not (HERE / "node_modules" / "@noble" / "post-quantum").exists():
            self.skipTest("needs Node.js 20.19 or later, and `npm ci` in tests/tools/seal/interop")
        all_hold = {**dict.fromkeys(FAMILIES, NODES + 1), "wrong_hashes": 0}
        self.assertEqual(self.noble("bundle"), all_hold)
        for family in FAMILIES:
            self.assertEqual(self.noble(self.spoilt(family)), {**all_hold, family: NODES})

    def test_openssl(self):
        flags = ["--crypto", "openssl", "--key", "first.pub.json", "--key", "second.pub.json"]
        self.assertEqual(self.verify(*flags, "bundle")["status"], "VERIFIED")
        for family in FAMILIES:
            self.assertEqual(self.verify(*flags, self.spoilt(family))["status"], "FAILED")


if __name__ == "__main__":
    main()
