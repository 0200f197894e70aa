"""The files that H33 publishes, against the verdicts of its own verifiers."""

import json

import hatstest


class Published(hatstest.Case):
    def flags(self, directory, kind, options):
        flags = ["--allow-unsigned"]
        if kind == "signed_report":
            transcript = json.loads((directory / "example-signed-report.json").read_text())["signed_transcript"]
            flags = ["--signer", transcript["verifier_public_key_fingerprint_hex"]]
        if options.get("strict"):
            flags += ["--strict"]
        if "bundle" in options:
            flags += ["--bundle", directory / options["bundle"]]
        if "data_text" in options:
            flags += ["--data", self.write("data", options["data_text"])]
        return flags

    def test_expected(self):
        directory = self.vectors("h33")
        files = json.loads((directory / "expected.json").read_text())["files"]
        self.assertTrue(files)
        for name, file in files.items():
            for run in file["runs"]:
                with self.subTest(name, options=run["options"]):
                    expect = run["expect"]
                    flags = self.flags(directory, file["kind"], run["options"])
                    result = self.verify(*flags, directory / name, exit=expect["exit"])
                    self.assertEqual(result["content_hash"], file["sha3_256"])
                    result["warnings"] = len(result["warnings"])
                    result["passed"] = result["status"] == "VERIFIED"
                    result["verdict"] = "PASS" if result["passed"] else "FAIL"
                    result["exit"] = result["exit_code"]
                    if file["kind"] == "receipt":
                        result["checks"] = {check["check"]: check["passed"] for check in result["checks"]}
                    if "payload" in expect:
                        result["payload"] = {member: result["payload"][member] for member in expect["payload"]}
                    self.assertEqual({member: result[member] for member in expect}, expect)


hatstest.main()
