"""`hats journal prove` and `hats receipt verify`."""

import base64
import json
import shutil

from hatstest import ACME_KEY, VALID, main
from journaltest import BUNDLE_ID, FORK, KEY, OTHER_ID, JournalCase


def flipped(hex_text):
    return ("1" if hex_text[0] == "0" else "0") + hex_text[1:]


class Receipts(JournalCase):
    def setUp(self):
        super().setUp()
        self.passed = self.record(exit=0)["journal"]["seq"]
        self.failed = self.record(*KEY, FORK, exit=1)["journal"]["seq"]

    def prove(self, *args):
        return json.loads(self.command("prove", *args).stdout)

    def check(self, receipt, exit, key=None):
        path = self.write("receipt.json", receipt)
        done = self.hats("receipt", "verify", "--key", key or self.public_key, "--format", "json", path, exit=exit)
        answer = json.loads(done.stdout)
        self.assertEqual(answer["valid"], exit == 0)
        return answer

    def test_the_three_claims_hold_without_the_journal(self):
        receipts = [self.prove(self.passed), self.prove("--bundle", BUNDLE_ID.upper()), self.prove("--bundle", OTHER_ID)]
        key = self.write("key.txt", self.ask("root")["verifier_key"])
        shutil.rmtree(self.journal)
        entry, latest, never = (self.check(receipt, 0, key) for receipt in receipts)
        self.assertEqual((entry["claim"], entry["entry"]["status"], entry["entries"]), ("entry", "VERIFIED", 5))
        self.assertEqual((latest["claim"], latest["entry"]["seq"], latest["bundle_id"]), ("latest", self.failed, BUNDLE_ID))
        self.assertEqual((never["claim"], never["entry"], never["bundle_id"]), ("never-checked", None, OTHER_ID))
        text = self.hats("receipt", "verify", "--key", key, "-", stdin=json.dumps(receipts[1]).encode(), exit=0).stdout
        self.assertIn("was FAILED", text.splitlines()[0])

    def test_each_part_of_a_receipt_matters(self):
        latest, older = self.prove("--bundle", BUNDLE_ID), self.prove(self.passed)
        entry = base64.b64decode(latest["entry"])
        for change in [
            {"entry": base64.b64encode(entry.replace(b"FAILED", b"PASSED")).decode()},
            {"entry": older["entry"]},
            {"entry": older["entry"], "inclusion": older["inclusion"]},
            {"inclusion": [flipped(h) for h in latest["inclusion"]]},
            {"inclusion": latest["inclusion"] * 2},
            {"bundle_id": OTHER_ID},
            {"head_siblings": latest["head_siblings"][:-1]},
            {"head_leaf": []},
            {"checkpoint": latest["checkpoint"].replace("\n5\n", "\n6\n")},
            {"checkpoint": older["checkpoint"]},
            {"checkpoint": "nothing"},
        ]:
            self.check({**latest, **change}, 1)
        for change in [{"status": "VERIFIED"}, {"version": 2}, {"version": "1"}, {"claim": "entry"}, {"entry": "?"}, {"inclusion": ["00"]}]:
            self.check({**latest, **change}, 2)

    def test_a_checked_bundle_cannot_be_shown_as_unchecked(self):
        never, latest = self.prove("--bundle", OTHER_ID), self.prove("--bundle", BUNDLE_ID)
        proof = {name: latest[name] for name in ("head_siblings", "head_leaf")}
        for bundle in (BUNDLE_ID, BUNDLE_ID.upper()):
            for change in ({}, proof, {**proof, "head_leaf": []}):
                self.check({**never, **change, "bundle_id": bundle}, 1)
        self.assertIn("is a file", self.command("prove", "--bundle", VALID, exit=2).stderr)

    def test_nor_can_another_spelling_of_its_id(self):
        """The proofs for a few unchecked ids cover every path in so small a tree."""
        proofs = {json.dumps(self.prove("--bundle", f"{OTHER_ID[:-2]}{i:02}")) for i in range(16)}
        proofs = {str((p["head_siblings"], p["head_leaf"])): p for p in map(json.loads, proofs)}.values()
        for spelling in (BUNDLE_ID + " ", BUNDLE_ID + "\u200b", BUNDLE_ID.replace("a", "\u0430"), BUNDLE_ID[:8],
                         BUNDLE_ID.replace("-", ""), "urn:uuid:" + BUNDLE_ID, "{%s}" % BUNDLE_ID):
            self.assertIn("only a UUID", self.command("prove", "--bundle", spelling, exit=2).stderr)
            for proof in proofs:
                self.assertIn("UUID", self.check({**proof, "bundle_id": spelling}, 1)["error"])

    def test_only_the_journals_public_key_will_do(self):
        receipt = self.prove(0)
        self.hats("journal", "init", "other", "--actor", "Internal Audit", exit=0)
        self.check(receipt, 1, self.dir / "other" / "journal.pub.pem")
        self.assertIn("secret key", self.check(receipt, 2, self.journal / "journal.key")["error"])
        self.assertIn("journal.pub.pem", self.check(receipt, 2, ACME_KEY)["error"])
        self.check(receipt, 2, self.write("key.txt", "x" + self.ask("root")["verifier_key"]))

    def test_files_as_editors_and_shells_save_them(self):
        texts = self.command("prove", 0).stdout, self.public_key.read_text(), self.command("checkpoint").stdout
        for save in [
            lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
            lambda text: text.replace("\n", "\r\n").encode("utf-16"),
            lambda text: ("\ufeff" + text).encode("utf-16-be"),
            lambda text: text.rstrip(),
            lambda text: "\n" + text.replace("\n", " \n") + "\n\n",
        ]:
            self.check(save(texts[0]), 0, self.write("key.pem", save(texts[1])))
            self.command("rebuild", "--checkpoint", self.write("checkpoint.txt", save(texts[2])))

    def test_prove_replaces_no_file(self):
        self.command("prove", 0, "-o", "out.json")
        self.assertIn("already exists", self.command("prove", 1, "-o", "out.json", exit=2).stderr)
        self.command("prove", exit=2)
        self.command("prove", 0, "--bundle", BUNDLE_ID, exit=2)


if __name__ == "__main__":
    main()
