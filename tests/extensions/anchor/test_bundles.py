"""`hats verify --stamp`: a time stamp spares a bundle from a later revocation, and nothing else does."""

import json
import shutil
import tempfile
from pathlib import Path

from hatstest import BUILD, CONFORMANCE, TEST_PLUGINS, VALID, Case, codes, main
from time_stamps import Authority

STAMPED = "2026-05-15T15:00:00Z"
STOLEN = "2026-06-01T00:00:00Z"
AFTER = "2026-06-02T00:00:00Z"
AUDIT = "2026-07-01T00:00:00Z"
WITNESS = "north.example+54b6bfcf+BP57pG4FGrMY8CaHjFewAAqs7XAs1IJ9Lhs5TK0zOHPM"
FALSE_ANCHOR = str(TEST_PLUGINS / "false-anchor.so")


class StampedBundles(Case):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="hats-test-")
        cls.addClassCleanup(scratch.cleanup)
        cls.tsa = Authority(Path(scratch.name) / "tsa", days=3650)

    def setUp(self):
        super().setUp()
        self.write("policy/certificates/tsa.pem", self.tsa.pem.read_bytes())
        self.acme = self.verify(VALID)["signers"][0]

    def trust(self, revoked=STOLEN, signers=None, certificates="certificates/tsa.pem", **anchors):
        signers = signers or [{"key_id": self.acme, **({"revoked_at": revoked} if revoked else {})}]
        anchors = anchors or {"authorities": [{"name": "example-tsa", "certificates": certificates}]}
        return "--trust", self.write("policy/trust.yaml", {"signers": [{"name": "acme", **s} for s in signers], "anchors": anchors})

    def stamp(self, at=STAMPED, bundle=VALID, authority=None):
        digest = self.run_program(BUILD / "test/stamp_probe", "digest", bundle, exit=0).stdout
        return "--stamp", self.write("bundle.tsr", (authority or self.tsa).stamp(bytes.fromhex(digest), at))

    def outcome(self, *args, at=AUDIT):
        result = self.verify(*args, at=at)
        return result["status"], sorted(codes(result) + codes(result, "warnings"))

    def pipeline(self, extensions, checks=()):
        stages = {"reader": "schema", "checks": ["chain", "signature", "temporal", *checks], "frame": "frame"}
        return "--pipeline", self.write("pipeline.yaml", {"version": 1, **stages, "extensions": extensions})

    def test_a_stamp_from_before_the_theft_spares_the_bundle(self):
        result = self.verify(*self.trust(), *self.stamp(), VALID, at=AUDIT)
        self.assertEqual((result["status"], codes(result, "warnings")), ("VERIFIED", ["KEY_REVOKED_LATER"]))
        self.assertEqual([answer["answer"] for answer in result["answers"].values()], ["yes"] * 3)
        self.assertIn("example-tsa shows that it existed by 2026-05-15T15:00:01", result["answers"]["trusted"]["detail"])
        self.assertEqual(self.outcome(*self.trust(), VALID), ("FAILED", ["KEY_REVOKED"]))

    def test_the_proven_time_must_be_before_the_revocation(self):
        stamp = self.stamp()
        self.assertEqual(self.outcome(*self.trust("2026-05-15T15:00:01Z"), *stamp, VALID), ("FAILED", ["KEY_REVOKED"]))
        self.assertEqual(self.outcome(*self.trust("2026-05-15T15:00:01.001Z"), *stamp, VALID), ("VERIFIED", ["KEY_REVOKED_LATER"]))

    def test_a_backdated_forgery_fails_whatever_stamp_it_has(self):
        self.need_signing()
        self.hats("keygen", "acme", exit=0)
        for name, line in (("honest", "refund denied\n"), ("forged", "refund approved\n")):
            self.hats("seal", "--signing-key", "acme.key", "--tenant", "acme", "--at", "2026-05-15T14:30:00Z", self.write(name, line), exit=0)
        self.acme = self.verify("honest.hats.json")["signers"][0]
        old = self.stamp(bundle="honest.hats.json")
        self.assertEqual(self.outcome(*self.trust(), *old, "honest.hats.json"), ("VERIFIED", ["KEY_REVOKED_LATER"]))
        self.assertEqual(self.outcome(*self.trust(), *old, "forged.hats.json"), ("FAILED", ["ANCHOR_INVALID", "KEY_REVOKED"]))
        self.assertEqual(self.outcome(*self.trust(), *self.stamp(AFTER, "forged.hats.json"), "forged.hats.json"), ("FAILED", ["KEY_REVOKED"]))
        own = self.stamp(STAMPED, "forged.hats.json", Authority(self.dir / "tsa"))
        self.assertEqual(self.outcome(*self.trust(), *own, "forged.hats.json"), ("FAILED", ["ANCHOR_MISSING", "KEY_REVOKED"]))

    def test_a_stamp_speaks_only_for_the_key_of_the_seal(self):
        rotated = CONFORMANCE / "bundles/valid-rotated.json"
        sealing = json.loads(rotated.read_text())["seal"]["key_id"]
        (earlier,) = set(self.verify(rotated)["signers"]) - {sealing}
        stamp = self.stamp(bundle=rotated)
        for revoked, kept, outcome in ((sealing, earlier, ("VERIFIED", ["KEY_REVOKED_LATER"])), (earlier, sealing, ("FAILED", ["KEY_REVOKED"]))):
            trust = self.trust(signers=[{"key_id": revoked, "revoked_at": STOLEN}, {"key_id": kept}])
            self.assertEqual(self.outcome(*trust, *stamp, rotated), outcome)

    def test_what_can_be_wrong_with_a_stamp(self):
        trust = self.trust(revoked=None)
        self.assertEqual(self.outcome(*trust, *self.stamp(), VALID), ("VERIFIED", []))
        self.assertEqual(self.outcome(*trust, *self.stamp(), VALID, at="2031-01-01T00:00:00Z"), ("VERIFIED", ["ANCHOR_CERTIFICATE_EXPIRED"]))
        self.assertEqual(self.outcome(*trust, *self.stamp("2026-05-15T14:25:02Z"), VALID), ("VERIFIED", []))
        self.assertEqual(self.outcome(*trust, *self.stamp("2026-05-15T14:25:01Z"), VALID), ("PARTIAL", ["ANCHOR_EARLY"]))
        self.assertEqual(self.outcome(*trust, "--stamp", self.write("page", "<html>"), VALID), ("FAILED", ["ANCHOR_INVALID"]))
        unsealed = CONFORMANCE / "bundles/tail-and-seal-removed.json"
        self.assertEqual(self.outcome(*trust, *self.stamp(), "--allow-unsealed", unsealed), ("PARTIAL", ["ANCHOR_MISSING", "SEAL_MISSING"]))

    def test_witnesses_are_not_asked_of_a_bundle_and_spare_none(self):
        self.assertEqual(self.outcome(*self.trust(None, witnesses=[WITNESS]), VALID), ("VERIFIED", []))
        self.assertEqual(self.outcome(*self.trust(witnesses=[WITNESS]), VALID), ("FAILED", ["KEY_REVOKED"]))
        both = self.trust(witnesses=[WITNESS], authorities=[{"name": "tsa", "certificates": str(self.tsa.pem)}])
        self.assertEqual(self.outcome(*both, *self.stamp(), VALID), ("VERIFIED", ["KEY_REVOKED_LATER"]))

    def test_a_bundle_needs_no_stamp_unless_its_key_is_revoked(self):
        result = self.verify(*self.trust(revoked=None), VALID, exit=0)
        self.assertIn("When it was signed: no time stamp was checked.", result["not_checked"])

    def test_no_pipeline_spares_a_key_by_a_stamp_that_it_did_not_check(self):
        trust, stamp = self.trust(), self.stamp()
        self.assertEqual(self.outcome(*trust, *self.pipeline(["anchor", "trust"]), VALID), ("FAILED", ["KEY_REVOKED"]))
        self.assertEqual(self.outcome(*trust, *stamp, *self.pipeline(["anchor", "trust"]), VALID), ("VERIFIED", ["KEY_REVOKED_LATER"]))
        self.assertEqual(self.outcome(*trust, *stamp, *self.pipeline(["trust", "anchor"]), VALID), ("FAILED", ["KEY_REVOKED"]))
        self.hats("verify", *trust, *stamp, *self.pipeline(["trust"]), VALID, exit=2)

    def test_a_strangers_stage_called_anchor_spares_no_key(self):
        extension = self.pipeline([{"plugin": FALSE_ANCHOR, "isolation": "none"}, "trust"])
        self.assertEqual(self.outcome(*self.trust(), *extension, VALID), ("FAILED", ["KEY_REVOKED"]))
        check = self.pipeline(["trust"], checks=[{"plugin": FALSE_ANCHOR, "core": "foreign", "isolation": "none"}])
        self.assertIn("belongs to a shipped stage", self.hats("verify", *self.trust(), *check, VALID, exit=2).stderr)

    def test_a_stamp_that_could_not_be_checked_is_refused(self):
        stamp = self.stamp()
        self.assertIn("lists the authority", self.hats("verify", "--signer", self.acme, *stamp, VALID, exit=2).stderr)
        self.assertIn("absent.pem", self.hats("verify", *self.trust(certificates="absent.pem"), *stamp, VALID, exit=2).stderr)
        complaint = self.hats("verify", *self.trust(certificates="trust.yaml"), *stamp, VALID, exit=2).stderr
        self.assertRegex(complaint, r"trust.yaml:\d+: trust.yaml: it holds no certificate")

    def test_the_run_digest_covers_the_certificates_and_not_their_place(self):
        stamp = self.stamp()
        first = self.verify(*self.trust(), *stamp, VALID)["run_digest"]
        shutil.copytree(self.dir / "policy", self.dir / "moved")
        self.assertEqual(self.verify("--trust", "moved/trust.yaml", *stamp, VALID)["run_digest"], first)
        self.write("moved/certificates/tsa.pem", b"a remark\n" + self.tsa.pem.read_bytes())
        self.assertNotEqual(self.verify("--trust", "moved/trust.yaml", *stamp, VALID)["run_digest"], first)

    def test_a_journal_replays_the_run_when_the_trust_file_and_certificates_are_gone(self):
        self.need_feature("JOURNAL")
        self.hats("journal", "init", "journal", "--actor", "auditor", exit=0)
        for certificates in ("../policy/certificates/tsa.pem", str(self.dir / "policy/certificates/tsa.pem")):
            self.trust(certificates=certificates)
            self.hats("verify", "--journal", "journal", "--at", AUDIT, "--trust", "policy/trust.yaml", *self.stamp(), VALID, exit=0)
            runs = [line.split()[0] for line in self.hats("journal", "log", "journal", exit=0).stdout.splitlines() if "VERIFIED" in line]
            (self.dir / "policy").rename(self.dir / "gone")
            self.assertIn("MATCH: the run digest", self.hats("journal", "replay", "journal", runs[-1], VALID, exit=0).stdout)
            (self.dir / "gone").rename(self.dir / "policy")


if __name__ == "__main__":
    main()
