"""bundle.schema.json agrees with hats on what a bundle looks like."""

import json

import schemas
from hatstest import ACME_KEY, AT, CONFORMANCE, SOURCE, VALID, main
from schemas import CASES, GONE, changed

BUNDLE = json.loads(VALID.read_text())
FAMILIES = ("ml_dsa_65", "falcon_512", "slh_dsa")

RESPELT = [
    ("schema_version", "1.20.03"), ("bundle_id", str.upper), ("attributes", None), ("attributes", {}),
    ("keys", None), ("keys", []), ("keys", GONE), ("seal", None), ("seal", GONE), ("seal.key_id", None),
    ("nodes.0.key_id", None), ("nodes.0.lines", None), ("nodes.0.node_hash", str.upper), ("note", [1]),
    ("nodes.0.note", 1), ("created_at", lambda time: time.replace("T", " ").replace("Z", "-00:00")),
    ("created_at", lambda time: time.lower().replace("z", "000z" if "." in time else ".0000z")),
    *((f"{triple}.{family}", str.swapcase) for triple in ("keys.0", "nodes.1.signatures") for family in FAMILIES),
]

SPOILED = [
    *((member, GONE) for member in ("schema_version", "bundle_id", "session_id", "tenant_id", "created_at", "nodes")),
    *((f"nodes.1.{member}", value) for member in BUNDLE["nodes"][1] if member != "key_id" for value in (GONE, None, [])),
    *(("schema_version", version) for version in ("2.0.0", "1.0", "01.0.0", "1.0.0-rc1", 1)),
    *(("tenant_id", text) for text in ("", "a\tb", "a\n", "\x85", "x" * 4097, 7)),
    *(("created_at", time) for time in ("2026-05-15", "2026-05-15T14:30:00", "2026-05-15T14:30:60Z", "0000-01-01T00:00:00Z",
                                        "2026-13-01T00:00:00Z", "2026-05-15T24:00:00Z", "2026-05-15T14:30:00.0001Z", 0)),
    *(("nodes.0.node_index", count) for count in (-1, 0.5, "0", 2**53, False)),
    *(("nodes.0.payload_hash", text) for text in ("a" * 63, "a" * 65, "g" * 64, "a" * 64 + "\n")),
    *(("nodes.0.lines", text) for text in ("ab", "g" * 64, "a" * 64 * 10001, ["a" * 64])),
    *((f"{triple}.{family}", change)
      for triple in ("keys.0", "nodes.2.signatures", "seal.signatures") for family in FAMILIES
      for change in (GONE, lambda text: text[:-1], lambda text: text + "00" * 752, lambda text: text[1:] + "0",
                     lambda text: text[:-1] + "g")),
    ("bundle_id", lambda text: text.replace("-", "")), ("nodes", []), ("nodes.0", 7), ("nodes.0.key_id", "acme"),
    ("attributes", {"Zone": "eu"}), ("attributes", {"a" * 65: "eu"}), ("attributes", {"zone": 1}), ("attributes", []),
    ("attributes", {f"a{i}": "x" for i in range(257)}), ("keys", {}), ("keys", lambda keys: keys * 1025),
    ("seal", []), ("seal.node_count", GONE), ("seal.node_count", 0), ("seal.signatures", GONE), ("seal.key_id", ""),
]


class BundleSchema(schemas.Case):
    schema_file = "bundle.schema.json"

    def verdict(self, bundle):
        return self.verify("--key", ACME_KEY, "--allow-unsealed", self.write("bundle.json", bundle))

    def test_it_is_a_schema(self):
        self.validator.check_schema(self.schema)

    def test_every_sound_conformance_bundle_fits(self):
        names = {word for case in CASES if case.get("frame_result") == "VERIFIED"
                 for word in case["args"] if word.startswith("bundles/")}
        self.assertGreater(len(names), 10)
        for path in [*(CONFORMANCE / name for name in names), SOURCE / "examples/bundle.json"]:
            self.assertEqual(self.complaints(json.loads(path.read_bytes())), [], path)

    def test_what_hats_seals_fits(self):
        first = self.seal("spans", 10001)
        names = [first, self.seal("empty", 0), self.seal("salted", 3, "--salted"),
                 self.seal("per-line", 2, "--per-line", "--assume-zone", "+02:00"),
                 self.seal("next", 1, "--after", first, "--attribute", "zone=é")]
        with open(self.dir / "next", "a") as log:
            log.write("one more\n")
        self.hats("append", "--signing-key", "acme.key", "--at", AT, names[-1], "next", exit=0)
        for name in names:
            self.assertEqual(self.complaints(json.loads((self.dir / name).read_bytes())), [], name)

    def test_both_take_another_spelling(self):
        for path, value in RESPELT:
            bundle = changed(BUNDLE, path, value)
            self.assertEqual(self.verdict(bundle)["status"], "VERIFIED", path)
            self.assertEqual(self.complaints(bundle), [], path)

    def test_neither_takes_a_spoiled_bundle(self):
        for number, (path, value) in enumerate(SPOILED):
            bundle = changed(BUNDLE, path, value)
            self.assertIn(self.verdict(bundle)["exit_code"], (1, 2), (number, path))
            self.assertNotEqual(self.complaints(bundle), [], (number, path))


if __name__ == "__main__":
    main()
