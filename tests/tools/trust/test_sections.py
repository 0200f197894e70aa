"""hats trust for trails, excuses, erasers, witnesses and authorities."""

import json
import re
import shutil

from hatstest import Case, codes, main
from trails import CASES

A = "aa" * 32
NORTH, SOUTH, EAST = json.loads((CASES / "trust/quorum.yaml").read_text())["anchors"]["witnesses"]
ALIAS = json.loads((CASES / "trust/same-key-twice.yaml").read_text())["anchors"]["witnesses"][1]
OLD, NEW, _ = (signer["key_id"] for signer in json.loads((CASES / "trust/plain.yaml").read_text())["signers"])
ORIGIN = "hats/web1/0b6c1f52-7d3e-4a90-8c11-5e2f9a7b4d60"
OUTAGE = ("--since", "2026-05-15T09:54:00Z", "--until", "2026-05-15T10:36:00Z", "--reason", "power: cut")

# {+...+} is what test_layout_is_kept inserts, and {-...-} what it removes.
LAYOUTS = [
    """# ours
trails:   # é
- name: web1
  signer: web1 # one
  origin: o
  # more on web1{+
  excused:
    - since: 2026-05-15T09:54:00.000Z
      until: 2026-05-15T10:36:00.000Z
      reason: "power: cut"+}

# who dates them
anchors:
    quorum: {-1-}{+2+} # enough
    witnesses:
    - SOUTH  # theirs{+
    - NORTH
    authorities:
      - name: tsa
        certificates: tsa.pem
erasers:
  - name: office
    key_id: KEY+}

# end
""",
    """erasers: # nobody yet{+
  - name: office
    key_id: KEY+}
anchors: {witnesses: [SOUTH,{+ "NORTH"+}]{+, "quorum": 2, "authorities": [{"name": "tsa", "certificates": "tsa.pem"}]+}}
trails:
  - {name: web1, signer: web1, origin: o, excused: [{+{"since": "2026-05-15T09:54:00.000Z", "until": "2026-05-15T10:36:00.000Z", "reason": "power: cut"}+}]}""",
]


class Sections(Case):
    def setUp(self):
        super().setUp()
        shutil.copy(CASES / "trust/tsa.pem", self.dir)

    def trust(self, command, *args, exit=0, file="t.yaml"):
        done = self.hats("trust", command, "--trust", file, *args, exit=exit)
        return done.stdout + done.stderr

    def listed(self):
        return json.loads(self.hats("trust", "list", "--trust", "t.yaml", "--format", "json", exit=0).stdout)

    def outcome(self, trail, file="t.yaml"):
        result = self.verify("--trust", file, CASES / "trails" / trail)
        return [result["status"], *sorted({*codes(result), *codes(result, "warnings")})]

    def add_all(self):
        self.trust("excuse", *OUTAGE, "web1")
        self.trust("add-witness", "--quorum", 2, NORTH)
        self.trust("add-authority", "--name", "tsa", "tsa.pem")
        self.trust("add-eraser", "--name", "office", A)

    def test_a_trail_is_listed_with_its_keys_and_a_second_call_adds_the_new_one(self):
        shown = self.trust("add", "--name", "ops", "--trail", CASES / "trails/valid")
        self.assertTrue(OLD in shown and ORIGIN in shown and "another channel" in shown, shown)
        self.assertEqual((self.outcome("valid"), self.outcome("key-changed")), (["VERIFIED"], ["FAILED", "SIGNER_UNTRUSTED"]))
        self.assertIn(f"Added ops, key {NEW}", self.trust("add", "--trail", CASES / "trails/key-changed"))
        self.assertEqual(self.outcome("key-changed"), ["VERIFIED"])

        self.trust("revoke", OLD)
        before = (self.dir / "t.yaml").read_text()
        self.assertIn("stays revoked", self.trust("add", "--trail", CASES / "trails/key-changed"))
        self.assertIn("as ops", self.trust("add", "--name", "other", "--trail", CASES / "trails/valid", exit=2))
        self.assertEqual((self.dir / "t.yaml").read_text(), before)
        (trail,) = self.listed()["trails"]
        self.assertEqual((trail["name"], trail["signer"], trail["origin"]), ("web1", "ops", ORIGIN))

    def test_a_given_key_is_the_only_one_that_is_trusted(self):
        self.assertIn("does not use", self.trust("add", "--trail", CASES / "trails/key-changed", A, exit=2))
        self.trust("add", "--trail", CASES / "trails/key-changed", NEW)
        self.assertEqual([signer["key_id"] for signer in self.listed()["signers"]], [NEW])

    def test_a_trail_with_no_segment_yet(self):
        self.need_feature("RECORD")
        self.hats("trail", "init", "trail", "--name", "web1", exit=0)
        info = json.loads(self.hats("trail", "info", "--format", "json", "trail").stdout)
        self.trust("add", "--trail", "trail")
        listed = self.listed()
        self.assertEqual((listed["signers"][0]["key_id"], listed["trails"][0]["origin"]), (info["key_id"], info["origin"]))

    def test_what_is_no_sound_trail_is_refused(self):
        shutil.copytree(CASES / "trails/valid", self.dir / "trail")
        second = self.dir / "trail/0000000001.hats.zst"
        self.write(second, second.read_bytes().replace(b"hats/web1", b"hats/web2"))
        self.assertIn("another trail", self.trust("add", "--trail", "trail", exit=2))
        self.write(second, "rubbish")
        self.assertIn("0000000001.hats.zst: its head is malformed", self.trust("add", "--trail", "trail", exit=2))
        for wrong in (("--trail", "."), ("--trail", "absent"), ("--trail", "tsa.pem"), ("--name", "a"), (A,)):
            self.trust("add", *wrong, exit=2)
        self.assertFalse((self.dir / "t.yaml").exists())

    def test_verify_obeys_what_is_added(self):
        self.trust("add", "--trail", CASES / "trails/valid")
        self.assertEqual(self.outcome("long-gap")[0], "PARTIAL")
        self.trust("excuse", *OUTAGE, ORIGIN)
        self.assertEqual(self.outcome("long-gap"), ["VERIFIED", "EXCUSED"])
        self.trust("add-witness", NORTH)
        self.assertEqual((self.outcome("valid"), self.outcome("witness-only")), (["PARTIAL", "ANCHOR_MISSING"], ["VERIFIED"]))
        self.assertIn("2 of 2 witnesses", self.trust("add-witness", EAST))
        self.assertEqual(self.outcome("witness-only"), ["PARTIAL", "ANCHOR_MISSING"])
        self.assertIn("1 of 2 witnesses within 3 h", self.trust("add-witness", "--quorum", 1, "--max-delay", "3h", EAST))
        self.trust("add-authority", "--name", "tsa", "tsa.pem")
        self.assertEqual((self.outcome("witness-only"), self.outcome("anchored")), (["PARTIAL", "ANCHOR_MISSING"], ["VERIFIED"]))
        self.assertEqual(self.listed()["anchors"], {"witnesses": [NORTH, EAST], "quorum": 1, "max_delay_ms": 3 * 3600 * 1000,
                                                    "authorities": [{"name": "tsa", "certificates": "tsa.pem"}]})
        self.trust("add-eraser", "--name", "office", A)
        shown = self.trust("list")
        for part in (ORIGIN, "power: cut", EAST, "1 of 2", "tsa.pem", "3 h", f"office, with key {A}"):
            self.assertIn(part, shown)

    def test_certificates_are_named_from_the_trust_file(self):
        self.write("policy/certificates/own.pem", (self.dir / "tsa.pem").read_bytes())
        self.trust("add-authority", "--name", "own", "policy/certificates/own.pem", file="policy/t.yaml")
        self.trust("add-authority", "--name", "far", "tsa.pem", file="policy/t.yaml")
        self.trust("add", "--trail", CASES / "trails/valid", file="policy/t.yaml")
        self.assertIn("certificates: certificates/own.pem", (self.dir / "policy/t.yaml").read_text())
        (self.dir / "policy").rename(self.dir / "moved")
        self.assertEqual(self.outcome("anchored", "moved/t.yaml"), ["VERIFIED"])

    def test_a_change_that_would_spoil_the_file_is_refused(self):
        self.trust("add", "--trail", CASES / "trails/valid")
        self.trust("add-witness", NORTH)
        before = (self.dir / "t.yaml").read_text()
        for command, complaint in (
            (("add-witness", ALIAS), "count twice"),
            (("add-witness", "--quorum", 3, SOUTH), "quorum must be"),
            (("add-witness", "--max-delay", "soon", SOUTH), "--max-delay takes"),
            (("add-witness", "north.example"), "verifier key"),
            (("add-authority", "--name", "tsa", "t.yaml"), "no certificate"),
            (("add-eraser", "--name", "web1", OLD), "key of its own"),
            (("excuse", *OUTAGE, "web2"), "any trail"),
            (("excuse", "--since", "2026-01-01", "--until", "2026-01-01", "--reason", "r", "web1"), "later than since"),
        ):
            self.assertIn(complaint, self.trust(*command, exit=2))
            self.assertEqual((self.dir / "t.yaml").read_text(), before)

    def test_layout_is_kept(self):
        for layout in LAYOUTS:
            before = re.sub(r"(?s)\{\+.*?\+\}|\{-(.*?)-\}", r"\1", layout)
            after = re.sub(r"(?s)\{\+(.*?)\+\}|\{-.*?-\}", r"\1", layout)
            for encoding, end in (("utf-8", "\n"), ("utf-16", "\r\n")):
                texts = [text.replace("KEY", A).replace("SOUTH", SOUTH).replace("NORTH", NORTH).replace("\n", end) for text in (before, after)]
                path = self.write("t.yaml", texts[0].encode(encoding))
                self.add_all()
                self.assertEqual(path.read_bytes().decode(encoding), texts[1])

    def test_a_file_in_json_stays_so(self):
        path = self.write("t.yaml", {"signers": [], "anchors": {"witnesses": [SOUTH]}})
        self.trust("add", "--trail", CASES / "trails/valid")
        self.add_all()
        saved = json.loads(path.read_text())
        self.assertEqual((saved["anchors"]["quorum"], saved["trails"][0]["excused"][0]["reason"]), (2, "power: cut"))


if __name__ == "__main__":
    main()
