"""Envelopes, runs, and the roots that they sign."""

import base64
import json

import fixtures
import hatstest
from matrixtest import Case


class Envelopes(Case):
    def test_both_forms(self):
        text, wire = fixtures.envelope(fixtures.messages()[1])
        for good, bad, codes in ((wire, wire.replace(b"E1", b"E9"), ""),
                                 (text, text.replace('"E1"', '"E9"'), "HASH_MISMATCH")):
            self.expect(0, "", self.write("e", good), "--key", self.key)
            self.expect(3, "KEY_NEEDED", "e")
            self.expect(1, "SIGNER_UNKNOWN", "e", "--key", self.write("k", fixtures.Signer("other").public.hex()))
            self.expect(1, "SIGNATURE_INVALID " + codes, self.write("e", bad), "--key", self.key)
        self.expect(1, "SIGNATURE_MISSING", self.write("e", bytes([wire[0] - 1]) + wire[1:-67]), "--allow-unsigned")
        self.refused("bytes follow", self.write("e", wire + b"\0"))
        self.refused("canonical", self.write("e", wire[:2] + b"\x18" + wire[2:]))
        result = self.expect(0, "", self.write("e", {**json.loads(text), "note": 1}), "--key", self.key)
        self.assertEqual(hatstest.codes(result, "warnings"), ["MATRIX_MEMBER_IGNORED"])

    def test_header(self):
        for change in ({"schema_version": 2}, {"id": ""}, {"at": ""}):
            text, _ = fixtures.envelope({**fixtures.messages()[1], **change})
            self.expect(1, "ENVELOPE_INVALID", self.write("e", text), "--key", self.key)

    def test_key_files(self):
        self.write("e", fixtures.envelope(fixtures.messages()[1])[0])
        key = fixtures.SIGNER.public
        der = bytes.fromhex("302a300506032b6570032100") + key
        pem = b"-----BEGIN PUBLIC KEY-----\r\n" + base64.b64encode(der) + b"\r\n-----END PUBLIC KEY-----\r\n"
        for form in (key, der, pem, base64.b64encode(key), key.hex().upper().encode("utf-16"), {"public_key": key.hex()}):
            self.expect(0, "", "e", "--key", self.write("k", form))
        self.refused("not an Ed25519 public key", "e", "--key", self.write("k", "12"))
        self.refused("private key", "e", "--key", self.write(".matrix/executor.key", fixtures.SIGNER.seed.hex()))


class RunCase(Case):
    def check(self, exit, codes, run, *args):
        files = run if isinstance(run, dict) else fixtures.run_files(run)
        return self.expect(exit, codes, self.directory(files), "--key", self.key, *args)


class Runs(RunCase):
    def test_a_whole_run(self):
        files = fixtures.run_files(fixtures.messages())
        self.check(0, "", files, "--skill", self.write("a.mtx", fixtures.SKILL))
        self.check(1, "SKILL_MISMATCH", files, "--skill", self.write("a.mtx", "§B\n"))
        self.check(0, "", dict(fixtures.under("I1", files) + fixtures.under("I2", fixtures.run_files(fixtures.messages("I2")))))
        listing = {"envelopes": [{"envelope": json.loads(text)} for text in files.values()]}
        self.expect(0, "", self.write("intent.json", listing), "--key", self.key)
        self.expect(3, "KEY_NEEDED", self.directory(files))
        self.hats("replay", "--at", hatstest.AT, "--key", self.key, self.directory(files), exit=0)

    def test_any_missing_message_is_seen_even_after_renumbering(self):
        run = fixtures.messages()
        files = fixtures.run_files(run)
        for place, name in enumerate(files):
            for rest in ({k: v for k, v in files.items() if k != name}, run[:place] + run[place + 1:]):
                self.assertEqual(self.check(1, "RUN_INCOMPLETE", rest)["answers"]["complete"]["answer"], "no")

    def test_order(self):
        run = fixtures.messages()
        self.check(1, "RUN_DISORDERED", run[:4] + run[3:])
        self.check(1, "RUN_DISORDERED", run[:4] + [{**run[4], "causation_id": "E0"}])
        self.check(0, "", run[:4] + [{**run[4], "causation_id": "E2"}])
        cancel = {**run[4], "kind": "intent.cancel", "body": {"cancelled_at": "t"}}
        self.check(0, "", run[:4] + [cancel])
        self.check(1, "RUN_DISORDERED", run + [{**cancel, "id": "E5", "causation_id": "E4"}])

    def test_signed_messages_that_do_not_belong_together(self):
        run, other = fixtures.messages(), fixtures.messages("I2")
        self.check(1, "RUN_MISMATCH", run[:3] + other[3:4] + run[4:])
        for place in (1, 2, 4):
            self.check(1, "RUN_MISMATCH", run[:place] + [{**run[place], "body": other[place]["body"]}] + run[place + 1:])
        for name in ("intent_id", "intent_hash", "plan_id", "plan_hash"):
            self.check(1, "RUN_MISMATCH", fixtures.messages(**{name: "x"}))
        edited = {"intent_json": run[0]["body"]["intent_json"].replace(b"find", b"sell")}
        self.check(1, "HASH_MISMATCH RUN_MISMATCH", [{**run[0], "body": edited}] + run[1:])
        self.check(1, "ENVELOPE_MALFORMED RUN_INCOMPLETE", {**fixtures.run_files(run), "0005-intent-attest.json": b"{"})


class SignedRoots(RunCase):
    def test_they_vouch_for_a_store(self):
        store, run = fixtures.busy_store()
        result = self.check(0, "", run, "--store", self.dump(store.sealed()))
        self.assertIn("first 11 of the 14 journal entries", " ".join(result["not_checked"]))
        self.expect(3, "KEY_NEEDED UNSIGNED", self.directory(fixtures.run_files(run)), "--store", "dump.jsonl")

    def test_they_expose_what_no_cross_check_can(self):
        store, run = fixtures.busy_store()
        store.edges[2, 3][11] = b"forged"
        self.expect(0, "", self.dump(store.sealed()), "--allow-unsigned")
        self.check(1, "SIGNED_ROOT_MISMATCH", run, "--store", "dump.jsonl")

    def test_an_inexact_rewind_is_no_pass_and_no_failure(self):
        store, run = fixtures.busy_store()
        store.update_head(1, 9)
        self.check(3, "SIGNED_ROOT_UNSETTLED", run, "--store", self.dump(store.sealed()), "--allow-unsigned")
        self.check(0, "", run, "--store", "dump.jsonl", "--root", store.root())

    def test_another_store(self):
        store = fixtures.Store()
        empty = store.root()
        store.write(9)
        self.check(1, "SIGNED_ROOT_MISMATCH UNSIGNED", fixtures.busy_store()[1], "--store", self.dump(store.sealed()))
        self.check(3, "UNSIGNED", fixtures.messages(snapshot=empty), "--store", "dump.jsonl")


if __name__ == "__main__":
    hatstest.main()
