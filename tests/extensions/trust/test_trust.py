"""The trust stage, beyond the conformance cases."""

import json

from fixtures import ACME_ID, bundle
from hatstest import ACME_KEY, CONFORMANCE, VALID, Case, codes, main

ROTATED = CONFORMANCE / "bundles" / "valid-rotated.json"
NEXT_ID = bundle("valid-rotated")["nodes"][2]["key_id"]


class Trust(Case):
    def trusting(self, *signers):
        return "--trust", self.write("trust.yaml", json.dumps({"signers": signers}, indent=1))

    def acme(self, **limits):
        return {"name": "acme", "key_id": ACME_ID, **limits}

    def test_without_trust_the_key_id_is_shown(self):
        result = self.verify(VALID, exit=3)
        self.assertRegex(result["failures"][0]["message"], ACME_ID + ".*another channel")
        self.assertEqual(result["signers"], [ACME_ID])

    def test_signer_flag(self):
        self.verify("--signer", ACME_ID.upper(), VALID, exit=0)
        self.assertEqual(codes(self.verify("--signer", "0" * 64, VALID, exit=1)), ["SIGNER_UNTRUSTED"])
        self.assertIn("64 hex digits", self.verify("--signer", ACME_ID[:16], VALID, exit=2)["error"])

    def test_an_empty_list_trusts_nobody(self):
        self.assertEqual(codes(self.verify(*self.trusting(), VALID, exit=1)), ["SIGNER_UNTRUSTED"])

    def test_a_listed_key_keeps_its_limits_beside_a_flag(self):
        result = self.verify("--key", ACME_KEY, *self.trusting(self.acme(revoked_at="2026-01-01")), VALID, exit=1)
        self.assertEqual(codes(result), ["KEY_REVOKED"])

    def test_validity_is_inclusive_and_covers_the_seal(self):
        self.verify(*self.trusting(self.acme(not_before="2026-05-15T14:30:00Z", not_after="2026-05-15")), VALID, exit=0)
        early = self.verify(*self.trusting(self.acme(not_before="2026-05-15T14:30:00.001Z")), VALID, exit=1)
        self.assertEqual([f["node_id"] for f in early["failures"]], [0])
        late = self.verify(*self.trusting(self.acme(not_after="2026-05-15T14:30:02.890Z")), VALID, exit=1)
        self.assertEqual([f["record_kind"] for f in late["failures"]], ["node", "seal"])

    def test_one_name_is_one_signer(self):
        self.verify(*self.trusting(self.acme(), self.acme(key_id=NEXT_ID)), ROTATED, exit=0)
        self.assertEqual(codes(self.verify(*self.trusting(self.acme()), "--signer", NEXT_ID, ROTATED, exit=1)), ["SIGNER_MIXED"])

    def test_every_key_in_use_must_allow_a_missing_seal(self):
        unsealed = self.write("b.json", {**bundle("valid-rotated"), "seal": None})
        for second, exit in ((True, 0), (False, 1)):
            trust = self.trusting(self.acme(allow_unsealed=True), self.acme(key_id=NEXT_ID, allow_unsealed=second))
            self.assertEqual(self.verify(*trust, unsealed, exit=exit)["answers"]["complete"]["answer"], "unknown")

    def test_a_bad_trust_file_is_refused_with_its_line(self):
        for signers, cause in (([self.acme(), self.acme()], "repeated"), ([self.acme(revoked="2026-01-01")], 'did you mean "revoked_at"'),
                               ([self.acme(not_after="2026-05-15T14:30:00")], "no time zone"), ([self.acme(tenants="acme")], "list"),
                               ([self.acme(allow_unsealed="maybe")], "true or false"), ([{"name": "acme"}], "key_id"),
                               ([self.acme(revoked_at="")], "not a time")):
            self.assertRegex(self.verify(*self.trusting(*signers), VALID, exit=2)["error"], r"trust\.yaml:\d+:\d+: .*" + cause)

    def test_the_wrong_file_for_a_flag_is_named(self):
        self.assertIn("use --key", self.verify("--trust", ACME_KEY, VALID, exit=2)["error"])
        self.assertIn("this is a bundle", self.verify("--key", VALID, VALID, exit=2)["error"])

    def test_a_key_may_come_from_a_pipe(self):
        self.verify("--key", "/dev/stdin", VALID, stdin=ACME_KEY.read_bytes(), exit=0)


if __name__ == "__main__":
    main()
