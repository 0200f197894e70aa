"""Evidence of each sort gets the verdict and the reports of the hats command."""

import json
import re
import shutil
import zipfile
from unittest import mock

from hatstest import AT
from page_case import EXAMPLES, WEB1_KEY_ID, PageCase


class Verdicts(PageCase):
    def test_an_export_passes_for_the_period_that_it_claims_once_that_is_accepted(self):
        self.page.add_evidence(self.export())
        self.trust("audit/trust.yaml")
        self.assertIn("An export with 3 trails", self.page.text("#evidence-list"))
        self.assertIn("33bf40597ab5906a69d13c18536f39600f66efdb5da1ea9ecd45428b1930655e", self.page.text("#trust-list"))
        self.assertRegex(self.page.text("#claims"), r"2026-05-11 00:00 to 2026-05-14 00:00 UTC\.\s+That is the exporter's claim")
        self.page.fill(until_date="2026-05-14")
        self.assert_refused("Give the period")
        self.page.click("#claims button")
        self.page.fill(at_date="2026-05-19", at_time="09:30")
        self.assertEqual(self.page.text("#needs"), "")
        self.assert_as_native("VERIFIED")
        self.assertEqual(" ".join(self.command()), "hats audit --trust trusted/trust.yaml --since 2026-05-11T00:00:00Z "
                         "--until 2026-05-14T00:00:00Z --at 2026-05-19T09:30:00Z evidence/may.zip")
        self.assertIn("dated by witness.example", self.page.saved("json").decode())

    def rezipped(self, change):
        """An export, deflated as other programs do it, with `change` made to its members."""
        path = self.export()
        with zipfile.ZipFile(path) as old:
            members = {name: old.read(name) for name in old.namelist()}
        change(members)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
            for name, data in members.items():
                new.writestr(name, data)
        return path

    def audit(self, export, status, code):
        self.page.add_evidence(export)
        self.trust("audit/trust.yaml")
        self.ask_about_three_days()
        self.assert_as_native(status)
        self.assertIn(code, self.page.report())

    def test_a_tampered_export_fails(self):
        name = "web1/0000000001.hats.zst"
        self.audit(self.rezipped(lambda members: members.update({name: members[name][:-10]})), "FAILED", "SEGMENT_ALTERED")
        self.assertIn("2026-05-14", self.page.text("#claims"))

    def test_a_forged_cosignature_fails(self):
        def forge(members):
            note = members["web1/0000000001.checkpoint"]
            members["web1/0000000001.checkpoint"] = note[:-20] + (b"B" if note[-20:-19] == b"A" else b"A") + note[-19:]

        self.audit(self.rezipped(forge), "FAILED", "ANCHOR_INVALID")

    def test_a_missing_machine_is_no_pass(self):
        self.audit(self.export("db1", "web1"), "PARTIAL", "TRAIL_MISSING")
        self.page.lines("#lines-tab")
        self.assertIn("Only the period and sources of step 3 are searched. The check gave PARTIAL", self.page.text("#lines-message"))

    def test_what_a_pass_does_not_cover_is_named(self):
        self.audit(self.export(), "VERIFIED", "web2")
        self.assertEqual(self.page.text("#left-out"), "")
        self.page.add_evidence(self.rezipped(lambda members: members.update({"app.log.hats.json": b"{}"})))
        self.assertEqual(self.page.check(), "VERIFIED")
        self.assertEqual(self.page.text("#left-out"), "Left out of this check: the earlier may.zip, may.zip/app.log.hats.json.")
        self.page.add_evidence(self.example("bundle.json", self.evidence))
        self.assert_refused("Check bundles and trails separately")

    def test_a_stray_file_in_a_trail_and_a_hidden_one_are_named(self):
        trail = self.example("web1-trail", self.evidence)
        for name in ("access.log", ".old/a.log", ".recorder/state", ".DS_Store"):
            self.write(trail / name, "made up\n")
        self.page.add_evidence(trail)
        self.trust("web1.pub.json")
        self.assertEqual(self.page.check(), "VERIFIED")
        self.assertEqual(self.page.text("#left-out"), "Left out of this check: web1-trail/access.log, web1-trail/.old/a.log.")

    def test_a_folder_with_bundles_beside_a_trail_or_a_zip_file_is_refused(self):
        self.sealed("evidence/one/a.log", "evidence/two/a.log")
        self.example("web1-trail", self.evidence / "one")
        self.export().rename(self.evidence / "two/may.zip")
        for name in ("one", "two"):
            self.page.add_evidence(self.evidence / name)
            self.assert_refused(f"{name} has bundles as well as trails or ZIP files")

    def test_a_zip_file_in_a_folder_that_holds_no_trail_is_named(self):
        folder = self.evidence / "given"
        export = self.write(folder / "may.zip", self.export().read_bytes())
        with zipfile.ZipFile(folder / "twice.zip", "w") as twice:
            twice.write(export, "may.zip")
        self.audit(folder, "VERIFIED", "web2")
        self.assertEqual(self.page.text("#left-out"), "Left out of this check: given/twice.zip.")

    def test_an_export_that_is_cut_short_is_an_error(self):
        export = self.export()
        export.write_bytes(export.read_bytes()[:-30])
        self.audit(export, "ERROR", "may.zip")

    def test_an_export_with_the_directory_of_a_large_zip_file_is_listed(self):
        with mock.patch.object(zipfile, "ZIP_FILECOUNT_LIMIT", 1):
            export = self.rezipped(lambda members: members.update({"hats-export.json": b'{"since": 1}'}))
        whole = export.read_bytes()
        export.write_bytes(whole[:-6] + b"\xff" * 4 + whole[-2:])  # only ZIP64 says where the directory is
        self.page.add_evidence(export)
        self.assertIn("An export with 3 trails", self.page.text("#evidence-list"))
        self.assertEqual(self.page.text("#claims"), "")

    def test_an_audit_that_cannot_start_says_why(self):
        self.page.fill(max_gap="soon")
        self.audit(self.export(), "ERROR", "soon")

    def test_an_audit_is_held_to_a_checkpoint(self):
        origin, size, _, rest = (EXAMPLES / "audit/trails/web1/0000000001.checkpoint").read_text().split("\n", 3)
        self.page.add_trusted(self.write("trusted/checkpoints/web1", f"{origin}\n{size}\n{'A' * 43}=\n{rest}"))
        self.audit(self.export(), "FAILED", "HISTORY_REWRITTEN")
        self.page.click("#lines-tab")
        self.page.lines()
        self.page.fill(search_machine="web1")
        self.page.lines("#search-button")
        self.assertIn("web1 is FAILED", self.page.text("#lines-message"))

    def test_a_trail_passes_with_its_key_and_fails_with_another(self):
        self.page.add_evidence(self.example("web1-trail", self.evidence))
        self.trust("acme.pub.json")
        self.assert_as_native("FAILED")
        self.assertIn("SIGNER_UNTRUSTED", self.page.report())
        self.assertEqual(self.page.lines("#lines-tab"), [])
        self.page.adding(lambda: self.page.click("#trust-list button"))
        self.assertIsNone(self.page.status())
        self.trust("web1.pub.json")
        self.assertIn(WEB1_KEY_ID, self.page.text("#trust-list"))
        self.assert_as_native("VERIFIED")

    def test_segments_without_their_folder_pass_with_a_typed_key_id(self):
        trail = shutil.copytree(EXAMPLES / "web1-trail", self.evidence / "trail")
        self.page.add_evidence(*trail.iterdir())
        self.page.fill(signer=f" {WEB1_KEY_ID.upper()}")
        self.page.adding(lambda: self.page.click("#signer-form button"))
        self.assert_as_native("VERIFIED")
        self.page.adding(lambda: self.page.click("#trust-list button"))
        self.page.fill(signer=WEB1_KEY_ID)
        self.assertEqual(self.page.check(), "VERIFIED")

    def test_exports_in_a_folder_are_verified(self):
        self.hats("export", EXAMPLES / "web1-trail", "--since", "2026-05-15", "--until", "2026-05-16", "-o", "day.zip", exit=0)
        self.page.add_evidence(self.write("evidence/given/day.zip", (self.dir / "day.zip").read_bytes()).parent)
        self.trust("web1.pub.json")
        self.assert_as_native("VERIFIED")

    def test_a_file_that_is_no_evidence_is_named(self):
        self.page.add_evidence(self.write("evidence/notes.txt", "Dear auditor,\n"))
        self.assertIn("does not look like evidence", self.page.text("#evidence-list"))
        self.trust("web1.pub.json")
        self.assert_as_native("ERROR")

    def test_evidence_that_the_module_cannot_check_is_named(self):
        self.page.add_evidence(self.write("evidence/SKILL.mtx", "skill\n"))
        self.assertEqual(self.page.check(), "ERROR")
        self.assertIn("Matrix", self.page.report())

    def sealed(self, *logs):
        self.hats("keygen", "trusted/acme", exit=0)
        for log in logs:
            self.write(log, "".join(f"refund {number} approved\n" for number in range(1, 21)))
            self.hats("seal", "--signing-key", "trusted/acme.key", "--tenant", "acme", "--salted", log, exit=0)
        self.page.add_trusted(self.trusted / "acme.pub.json")

    def test_a_bundle_is_compared_with_its_log(self):
        self.sealed("evidence/app.log")
        log = self.evidence / "app.log"
        self.page.add_evidence(self.evidence / "app.log.hats.json")
        self.assertIn("Add the bundle's log", self.page.text("#needs"))
        self.page.add_evidence(log, self.evidence / "app.log.hats.json.seed")
        self.assert_as_native("VERIFIED")
        self.assertEqual(self.page.lines("#lines-tab"), log.read_text().splitlines())

        honest = log.read_text()
        for changed, status, line in [
            (honest.replace("9 approved", "9 denied", 1), "FAILED", "refund 9 denied"),
            (re.sub("refund [67] approved\n", "", honest), "FAILED", "refund 8 approved"),
            (honest + "one more\nand another\n", "PARTIAL", "one more"),
        ]:
            log.write_text(changed)
            self.page.add_evidence(log)
            self.assertEqual(self.page.check(), status)
            self.page.lines("#findings button")
            self.assertEqual(self.page.texts("#lines .unverified[aria-current] code"), [line])
            self.assertNotIn(line, self.page.lines("#search-button"))

    def test_a_folder_of_bundles_is_compared_with_its_logs(self):
        self.sealed("evidence/logs/a.log", "evidence/logs/eu/b.log")
        self.write("evidence/logs/a.log", "another\n")
        self.page.add_evidence(self.evidence / "logs")
        self.assert_as_native("FAILED")
        self.assertEqual(len(self.page.lines("#lines-tab")), 20)
        self.assertEqual(self.page.text("#left-out"), "")

    def test_an_honest_copy_in_a_subfolder_does_not_stand_in_for_a_changed_log(self):
        self.sealed("evidence/logs/a.log", "evidence/logs/b.log")
        self.write("evidence/logs/logs/a.log", (self.evidence / "logs/a.log").read_text())
        self.write("evidence/logs/a.log", "another\n")
        self.page.add_evidence(self.evidence / "logs")
        self.assert_as_native("FAILED")
        self.assertEqual(self.page.text("#left-out"), "Left out of this check: logs/logs/a.log.")

    def test_the_log_in_a_folder_with_one_bundle_may_have_any_name(self):
        self.sealed("evidence/given/app.log")
        log = (self.evidence / "given/app.log").rename(self.evidence / "given/app (1).log")
        log.write_text(log.read_text().replace("9 approved", "9 denied"))
        self.write("evidence/given/.old/app.log", "older\n")
        self.page.add_evidence(log.parent)
        self.assertIn("though their names differ", self.page.text("#needs"))
        self.assert_as_native("FAILED")
        self.assertEqual(self.page.text("#left-out"), "Left out of this check: given/.old/app.log.")
        self.page.fill(since_date="2026-05-11")
        self.assert_refused("They apply only to trails")

    def test_bundles_do_not_pass_beside_logs_that_were_not_compared(self):
        self.sealed("evidence/given/a.log", "evidence/given/b.log")
        for name in "ab":
            (self.evidence / f"given/{name}.log").rename(self.evidence / f"given/{name}.txt")
        self.page.add_evidence(self.evidence / "given")
        self.assert_refused("No bundle has its log beside it")

    def test_a_time_stamp_is_checked_with_the_certificates_that_the_trust_file_names(self):
        (self.trusted / "certificates").mkdir()
        certificates = self.example("tsa.pem", self.trusted / "certificates")
        self.hats("trust", "add", "--trust", "trusted/t.yaml", "--name", "acme", EXAMPLES / "acme.pub.json", exit=0)
        self.hats("trust", "add-authority", "--trust", "trusted/t.yaml", "--name", "tsa", certificates, exit=0)
        stamp = self.example("bundle.json.tsr", self.evidence)
        self.page.add_evidence(self.example("bundle.json", self.evidence), stamp)
        self.page.add_trusted(self.trusted / "t.yaml")
        self.assert_refused("Add tsa.pem in step 2")
        self.page.add_trusted(certificates)
        self.page.fill(at_date=AT[:10], at_time="15:00")
        self.assert_as_native("VERIFIED")
        self.assertIn("tsa shows that it existed", json.loads(self.page.saved("json"))["answers"]["trusted"]["detail"])
        stamp.write_bytes(stamp.read_bytes()[:-1] + bytes([stamp.read_bytes()[-1] ^ 1]))
        self.page.add_evidence(stamp)
        self.assert_as_native("FAILED")
