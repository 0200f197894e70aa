"""Signed reports, whom they are trusted from, and single receipts."""

import base64
import json

import hatstest
from fixtures import CASE, GONE, TENANT, Case, b64, bundle, edited, failed, minute, receipt, sha3
from hatstest import codes

T = "signed_transcript."
FINGERPRINT = "verifier_public_key_fingerprint_hex"


def rewritten(change):
    return lambda text: b64(change(base64.b64decode(text)))


class Reports(Case):
    def pin(self, seed="one"):
        return "--signer", sha3(self.key(seed))

    def trust(self, limit="allow_unsealed: false"):
        return "--trust", self.write("trust.yaml", f"signers:\n- name: v\n  key_id: {sha3(self.key())}\n  {limit}\n")

    def test_only_a_pinned_key_verifies(self):
        report, key = self.report(), self.key()
        for flags in ([], ["--allow-unsigned"]):
            result = self.check(report, *flags, exit=3)
            self.assertEqual(codes(result), ["NO_TRUST_CONFIGURED"])
            self.assertIn(sha3(key), result["failures"][0]["message"])
        self.assertEqual(self.check(report, *self.pin(), exit=0)["signers"], [sha3(key)])
        self.check(report, *self.trust(), exit=0)
        for spelling in (key, key.hex() + "\r\n", base64.encodebytes(key)):
            self.check(report, "--key", self.write("key", spelling), exit=0)
        for flags in (self.pin("two"), ["--key", self.write("key", self.key("two"))], ["--key", hatstest.ACME_KEY],
                      ["--trust", self.write("nobody.yaml", "signers: []\n")]):
            self.assertEqual(codes(self.check(report, *flags, exit=1)), ["SIGNER_UNTRUSTED"])

    def test_replay_does_not_call_an_unpinned_report_trusted(self):
        path = self.write("b.json", bundle())
        replay = ["replay", "--at", hatstest.AT, "--report", self.write("r.json", self.report(path.read_bytes())), path]
        self.assertIn("signer is not established", self.hats(*replay, "--allow-unsigned", exit=0).stdout)
        self.assertIn("intact and trusted", self.hats(*replay, *self.pin(), exit=0).stdout)

    def test_bad_trust_flags(self):
        self.refused(bundle(), "64 hex", "--signer", "abc")
        self.refused(bundle(), "public key", "--key", self.write("key", "abc"))
        self.refused(bundle(), "bad.yaml", "--trust", self.write("bad.yaml", "signer: []\n"))
        for flags in (["--signer", "0" * 64], ["--key", hatstest.ACME_KEY], ["--trust", self.write("t", "signers: []")]):
            self.refused(bundle(), "--allow-unsigned", "--allow-unsigned", *flags)
            self.assertEqual(codes(self.check(bundle(), *flags, exit=3)), ["H33_UNSIGNED"])
        self.assertIn("H33_KEY_NOT_APPLICABLE", codes(self.check(bundle(), "--key", hatstest.ACME_KEY), "warnings"))

    def test_the_trust_file_limits_a_key_even_if_a_flag_gives_it(self):
        report = self.report()
        for limit, expected in [
            (f"not_before: {minute(59)}", []), (f"not_after: {minute(59)}", []),
            ("not_before: 2026-05-02T00:00:00Z", ["KEY_NOT_VALID_AT_TIME"]),
            (f"not_after: {minute(58)}", ["KEY_NOT_VALID_AT_TIME"]),
            (f"revoked_at: {hatstest.AT}", ["KEY_REVOKED"]), ("revoked_at: 2027-01-01T00:00:00Z", []),
            (f"tenants: [acme, {TENANT.upper()}]", []), (f"tenants: [{CASE}]", ["TENANT_NOT_ALLOWED"]),
        ]:
            with self.subTest(limit):
                result = self.check(report, *self.trust(limit), *self.pin(), exit=1 if expected else 0)
                self.assertEqual(codes(result), expected)
                self.assertEqual(codes(result, "warnings"), ["KEY_REVOKED_LATER"] * ("2027" in limit))
        self.check(self.report(signed_at="soon"), *self.trust(f"not_after: {minute(59)}"), exit=1)

    def test_each_step_fails(self):
        good, pin = json.dumps(self.report()), self.pin()
        forged = self.report(strict=True)["signed_transcript"]
        spoiled = [(step, edited(json.loads(good), changes)) for step, changes in [
            ("envelope_known", {"envelope_version": "0.2"}), ("envelope_known", {T + "signature_algorithm": "ML-DSA-44"}),
            ("encoding_valid", {T + "verifier_public_key_b64": lambda old: old.rstrip("=")}),
            ("encoding_valid", {T + "verifier_public_key_b64": rewritten(lambda old: old[1:])}),
            ("encoding_valid", {T + "signature_b64": rewritten(lambda old: old + b"x")}),
            *[("encoding_valid", {T + "signed_payload_b64": text}) for text in ("e31=", "e30=\n\n\n\n", "e===", "e-0=")],
            ("digests_match", {T + FINGERPRINT: str.upper}), ("digests_match", {T + "signed_payload_b64": "e30="}),
            ("signature_valid", {T + "signature_b64": rewritten(lambda old: bytes([old[0] ^ 1]) + old[1:])}),
            ("signature_valid", {T + name: forged[name] for name in ("signed_payload_b64", "signed_payload_sha3_256_hex")}),
        ]]
        spoiled += [(step, self.report(**changes)) for step, changes in [
            ("payload_valid", {"domain": "other"}), ("payload_valid", {FINGERPRINT: "00" * 32}),
            ("payload_valid", {"passed": GONE}), ("payload_valid", {"checks.0.examined": -1}),
            ("records_a_pass", {"passed": False}), ("records_a_pass", {"checks.3.passed": False}),
        ]]
        self.write("bundle.json", bundle())
        for number, (step, report) in enumerate(spoiled):
            with self.subTest(step, number=number):
                result = self.check(report, *pin, exit=1)
                self.assertEqual(failed(result), [step])
                self.assertEqual(result["transcript_verified"], step == "records_a_pass")
                beside = self.verify("--report", "input.json", *pin, "bundle.json", exit=1)
                self.assertIn(codes(result)[0], codes(beside))

    def test_unsigned_copies_are_read_but_not_believed(self):
        report = edited(self.report(), {"report.passed": False, T + "signed_at": "never"})
        self.assertEqual(self.check(report, *self.pin(), exit=0)["payload"]["signed_at"], minute(59))
        self.refused(edited(report, {"report.checks.0.check": "other"}), "11 checks")
        self.refused(edited(self.report(), {T + "signature_b64": GONE}), "signature_b64")

    def test_a_report_ties_down_a_bundle(self):
        text = json.dumps(bundle()).encode()
        self.write("bundle.json", text)
        self.write("other.json", text + b"\n")
        self.write("report.json", self.report(text))
        self.assertTrue(self.verify("report.json", "--bundle", "bundle.json", *self.pin(), exit=0)["bundle_matches"])
        self.assertFalse(self.verify("report.json", "--bundle", "other.json", *self.pin(), exit=1)["bundle_matches"])
        with_report = ["bundle.json", "--report", "report.json"]
        trusted = self.verify(*with_report, *self.trust(), exit=0)
        self.assertEqual(trusted["frame_hash"], self.verify("bundle.json", exit=3)["frame_hash"])
        self.assertEqual(codes(self.verify(*with_report, exit=3)), ["NO_TRUST_CONFIGURED"])
        self.verify(*with_report, "--allow-unsigned", exit=0)
        self.verify(*with_report, *self.pin("two"), exit=1)
        self.verify(*with_report, *self.trust(f"revoked_at: {minute(0)}"), exit=1)
        self.hats("replay", "--at", hatstest.AT, *with_report, *self.pin("two"), exit=1)
        for flags in (self.pin(), ["--allow-unsigned"]):
            result = self.verify("other.json", "--report", "report.json", *flags, exit=1)
            self.assertEqual(codes(result), ["H33_REPORT_OTHER_BUNDLE"])
        for changes in ({"tenant_id": CASE}, {"passed": False}):
            self.write("report.json", self.report(text, **changes))
            self.verify(*with_report, *self.pin(), exit=1)
        self.refused(bundle(), "needs a signed report", "--report", "bundle.json")

    def test_a_pinned_report_does_not_excuse_a_failed_check(self):
        text = json.dumps(edited(bundle(), {"case.continuity_hash_hex": ""})).encode()
        result = self.check(text, "--report", self.write("report.json", self.report(text)), *self.pin(), exit=1)
        self.assertEqual(codes(result), ["H33_CONTINUITY_CONSISTENCY"])


class Receipts(Case):
    def test_a_valid_receipt(self):
        self.assertEqual(codes(self.check(receipt(), exit=3)), ["H33_UNSIGNED"])
        spaced = edited(receipt(), {"on_chain_hash": lambda old: "\u00a0 " + old.upper() + "\n"})
        result = self.check(spaced, "--allow-unsigned", "--data", self.write("data", "the data"), exit=0)
        self.assertEqual((len(result["checks"]), result["timestamp_ms"]), (7, 1744156800000))
        for type in (0x01, 0x18, 0x1E, 0x22, 0x60, 0x63):
            self.check(receipt(bytes([1, type])), "--allow-unsigned", exit=0)

    def test_each_check_fails(self):
        message = "signing_message_matches_on_chain_hash"
        invalid = ["substrate_decodes", "version_byte_v1", "computation_type_recognized", message]
        for expected, document in [
            (invalid, receipt(b"\x02\x01")), (invalid, receipt(tail=b"x")), (invalid, receipt() | {"substrate_hex": ""}),
            *[(invalid, receipt(bytes([1, type]))) for type in (0x00, 0x19, 0x1D, 0x23, 0x5F, 0x64, 0xFE)],
            ([message], receipt() | {"on_chain_hash": "00" * 32}),
            (["receipt_length_42"], receipt() | {"receipt_hex": "07" * 41}),
            ([message, "on_chain_hash_length_32"], edited(receipt(), {"on_chain_hash": lambda old: old + "00"})),
            (["fhe_commitment_matches"], receipt(data=b"the data\n")),
        ]:
            with self.subTest(document):
                result = self.check(document, "--allow-unsigned", "--data", self.write("data", "the data"), exit=1)
                self.assertEqual(failed(result), expected)
                self.assertEqual(len(result["checks"]), 6 if expected == invalid else 7)

    def test_bad_hex_is_an_error(self):
        for text in ("0x07", "070", "07 07", "zz", 7):
            self.refused(receipt() | {"receipt_hex": text}, "receipt_hex")


hatstest.main()
