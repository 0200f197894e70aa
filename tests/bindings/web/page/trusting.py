"""Only what is given in step 2 is trusted, and files in the wrong place are named."""

import zipfile

from page_case import EXAMPLES, WEB1_KEY_ID, PageCase

TRUSTS_WEB1 = f"signers: [{{name: web1, key_id: {WEB1_KEY_ID}}}]\n"


class Trusting(PageCase):
    def assert_nobody_is_trusted(self):
        self.assertEqual(self.page.text("#trust-list"), "")
        self.assertIn("nothing can pass", self.page.text("#needs"))
        self.assertEqual(self.page.check(), "PARTIAL")
        self.assertIn("NO_TRUST_CONFIGURED", self.page.report())

    def test_a_key_in_the_folder_or_the_archive_or_the_same_drop_is_not_trusted(self):
        folder = self.example("web1-trail", self.evidence)
        key, trust = self.example("web1.pub.json", folder), self.write(folder / "trust.yaml", TRUSTS_WEB1)
        with zipfile.ZipFile(self.dir / "all.zip", "w") as archive:
            for path in folder.iterdir():
                archive.write(path, f"web1/{path.name}")
        for given in (folder, self.dir / "all.zip"):
            self.page.adding(lambda: self.page.click("#start-again"))
            self.page.add_evidence(given)
            self.assertRegex(self.page.text("#evidence-list"), "Not trusted: .*web1.pub.json")
            self.assert_nobody_is_trusted()
        self.page.lines("#lines-tab")
        self.assertIn("web1 is PARTIAL: read the report", self.page.text("#lines-message"))
        self.page.add_evidence(key, trust, self.write("rules.yaml", "rules: []\n"))
        self.assertEqual(self.page.text("#evidence-list").count("never trusted"), 3)
        self.assert_nobody_is_trusted()
        self.assertEqual(self.page.text("#left-out"), "Left out of this check: all.zip/web1/web1.pub.json, "
                         "all.zip/web1/trust.yaml, web1.pub.json, trust.yaml, rules.yaml.")
        self.page.add_trusted(key)
        self.assertIn("The evidence has a file of this name too", self.page.text("#trust-list"))

    def test_a_key_that_is_given_to_step_2_along_with_the_evidence_is_not_trusted(self):
        bundle, key = EXAMPLES / "bundle.json", EXAMPLES / "acme.pub.json"
        self.page.add_trusted(key, bundle)
        self.assertIn("Not trusted, because it came with evidence", self.page.text("#trust-list"))
        self.page.adding(lambda: self.page.click("#trust-list li:last-child button"))
        self.page.add_evidence(bundle)
        self.assert_refused("Remove acme.pub.json")
        self.page.add_trusted(key)
        self.assertEqual(self.page.check(), "VERIFIED")

    def test_a_trust_file_cannot_take_certificates_from_the_evidence(self):
        folder = self.example("web1-trail", self.evidence)
        self.example("tsa.pem", folder)
        self.page.add_evidence(folder)
        for path, words in [("../evidence/web1-trail/tsa.pem", "from among the evidence"),
                            ("/evidence/web1-trail/tsa.pem", "from among the evidence"),
                            ("web1-trail/tsa.pem", "Add tsa.pem in step 2")]:
            self.page.add_trusted(self.write("t.yaml", f"{TRUSTS_WEB1}anchors: {{authorities: [{{name: a, certificates: {path}}}]}}\n"))
            self.assert_refused(words)

    def test_the_example_fails_and_passes_and_leaves_no_trust_behind(self):
        self.assertEqual(self.page.check("#example-fails"), "FAILED")
        self.assertEqual(self.page.check("#example-passes"), "VERIFIED")
        self.assertIn("built-in example", self.page.text("#result"))
        self.page.add_evidence(EXAMPLES / "audit/trails/web1")
        self.assertEqual(self.page.texts("#evidence-list .name"), ["web1"])
        self.assert_nobody_is_trusted()
        self.assertNotIn("2026-05-1", " ".join(self.command()))
        self.assertNotIn("built-in example", self.page.text("#result"))

    def test_what_cannot_be_trusted_is_named_and_stops_the_check(self):
        self.page.add_evidence(EXAMPLES / "web1-trail")
        self.trust("web1.pub.json")
        for path, words in [
            (EXAMPLES / "bundle.json", "This is a bundle. It belongs with the evidence"),
            (self.write("k.key", {"hats_secret_key": 1}), "This is a secret key"),
            (self.write("cut.pub.json", {"ml_dsa_65": "ML-DSA-65:00"}), "This public key is damaged"),
            (self.write("t.yaml", "signers: 7\n"), "t.yaml:1:"),
            (self.write("p.yaml", "version: 1\nreader: trail\nextensions: [./mine.so]\n"), "cannot run its stages"),
            (self.write("notes.txt", "hello\n"), "This is not a public key"),
        ]:
            self.page.add_trusted(path)
            self.assertIn(words, self.page.text("#trust-list .unused"))
            self.assert_refused(f"Remove {path.name}")
            self.page.adding(lambda: self.page.click("#trust-list .unused button"))

    def test_files_as_windows_saves_them_are_recognised(self):
        self.page.add_evidence(EXAMPLES / "web1-trail")
        for name, text in [("KEY.JSON", (EXAMPLES / "web1.pub.json").read_text()), ("trust.txt", "# ours\n" + TRUSTS_WEB1)]:
            for encoding in ("utf-8-sig", "utf-16"):
                self.page.add_trusted(self.write(name, text.replace("\n", "\r\n").encode(encoding)))
                self.assertIn(WEB1_KEY_ID, self.page.value("document.getElementById('trust-list').textContent"))
                self.assertEqual(self.page.check(), "VERIFIED")
                self.page.adding(lambda: self.page.click("#trust-list button"))

    def test_an_audit_does_not_drop_a_key_unnoticed(self):
        self.page.add_evidence(EXAMPLES / "audit/trails")
        self.trust("audit/trust.yaml", "acme.pub.json")
        self.ask_about_three_days()
        self.assert_refused("acme.pub.json is not one of them")
