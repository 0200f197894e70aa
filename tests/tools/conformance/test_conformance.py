"""The conformance cases, and the command that runs them."""

import json
import os
import shutil

from fixtures import CASES, FRAME_HASH
from hatstest import AT, BUILD, CONFORMANCE, HATS, SOURCE, VALID, ACME_KEY, Case, main


class Conformance(Case):
    def few_cases(self, **changes):
        for part in ("bundles", "keys"):
            shutil.copytree(CONFORMANCE / part, self.dir / "set" / part, dirs_exist_ok=True)
        cases = [{**CASES["valid"], "walkthrough": [], **changes}, CASES["tampered-action"], CASES["cut-short"]]
        self.write("set/cases.json", {"cases": cases})
        return "set"

    def test_every_case_and_the_walkthrough_hold(self):
        lines = self.hats("conformance", CONFORMANCE, exit=0).stdout.splitlines()
        self.assertEqual(lines[-1], f"{len(CASES) + 5} passed, 0 failed")
        self.assertEqual(lines[-2], "PASS  HATS-VW-005-REPLAY-DETERMINISM: 100 replays, one hash")

    def test_each_expectation_can_fail(self):
        for change in ({"exit": 1}, {"status": "PARTIAL"}, {"frame_result": "FAILED"}, {"frame_hash": "00"},
                       {"content_hash": "00"}, {"codes": ["SEAL_MISSING"]}):
            with self.subTest(change):
                self.assertIn("FAIL  valid: ", self.hats("conformance", self.few_cases(**change), exit=1).stdout)

    def test_another_verifier(self):
        cases = self.few_cases()
        for command in (os.path.relpath(HATS, self.dir), f"{HATS} verify", BUILD / "bin" / "hats-host"):
            self.hats("conformance", "--command", command, cases, exit=0)
        self.assertIn("0 passed", self.hats("conformance", "--command", "true", cases, exit=1).stdout)
        self.assertIn("cannot run", self.hats("conformance", "--command", "./absent", cases, exit=2).stderr)

    def test_no_cases_is_no_pass(self):
        self.write("cases.json", {"cases": []})
        self.hats("conformance", ".", exit=2)

    def test_every_back_end_and_thread_count_prints_the_same_bytes(self):
        for case in CASES.values():
            outputs = {self.hats("verify", "--format", "json", "--jobs", jobs, *case["args"], cwd=CONFORMANCE,
                                 env={"HATS_CPU": cpu}, exit=case["exit"]).stdout
                       for cpu, jobs in (("portable", 2), ("avx2", 5), ("avx512", 1))}
            self.assertEqual(len(outputs), 1, case["id"])

    def test_openssl_gives_the_same_results(self):
        self.need_openssl_pq()
        for name in ("valid", "bad-ml-dsa-65", "bad-falcon-512", "bad-slh-dsa", "family-missing"):
            outputs = {self.hats("verify", "--format", "json", "--crypto", engine, *CASES[name]["args"], cwd=CONFORMANCE).stdout
                       for engine in ("builtin", "openssl", "both")}
            self.assertEqual(len(outputs), 1, name)

    def test_a_log_may_be_piped_and_its_match_is_reported(self):
        log = (CONFORMANCE / "logs" / "service.log").read_bytes()
        args = ["--key", ACME_KEY, "--payloads", "-", CONFORMANCE / "bundles" / "spans.json"]
        self.assertRegex(self.verify(*args, stdin=log, exit=0)["answers"]["intact"]["detail"], "signatures hold; .*log")
        self.verify(*args, stdin=log.replace(b"stop", b"halt"), exit=1)

    def test_hats_host_gives_the_same_hash_from_a_file_or_a_pipe(self):
        host = [BUILD / "bin" / "hats-host", "--pipeline", SOURCE / "conf" / "default.yaml", "--at", AT, "--key", ACME_KEY, "--format=json"]
        from_file = self.run_program(*host, VALID, exit=0).stdout
        self.assertEqual(json.loads(from_file)["frame_hash"], FRAME_HASH)
        self.assertEqual(self.run_program(*host, stdin=VALID.read_bytes(), exit=0).stdout, from_file)


if __name__ == "__main__":
    main()
