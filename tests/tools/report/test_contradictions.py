"""`hats report` on saved results whose verdict was improved by an edit."""

import hashlib
import json
import xml.etree.ElementTree as ET

from hatstest import ACME_KEY, AT, CONFORMANCE, SOURCE, VALID, Case, has_feature, main

import schemas
from schemas import CASES, GONE, changed

BUNDLES, LOGS = CONFORMANCE / "bundles", CONFORMANCE / "logs"
A_PASS = {"status": "VERIFIED", "exit_code": 0, "failures": []}
DOUBT = {"error_code": "KEY_UNKNOWN", "severity": "undecided", "message": "Who knows."}
A_PARTIAL = {"status": "PARTIAL", "exit_code": 3, "failures": [DOUBT]}


def as_lines(results, summary):
    """JSON Lines with the digest that these results have."""
    lines = [json.dumps(result, separators=(",", ":")) + "\n" for result in results]
    digest = hashlib.sha3_256(b"".join(hashlib.sha256(line.encode()).digest() for line in lines)).hexdigest()
    return "".join(lines) + json.dumps({"summary": summary | {"results_digest": digest}}) + "\n"


class Contradictions(Case):
    seal = schemas.Case.seal

    def refused(self, saved, words="do not agree", about=None):
        done = self.hats("report", self.write("saved", saved))
        self.assertEqual((done.returncode, done.stdout[:6]), (2, "ERROR "), about)
        self.assertIn(words, done.stderr, about)

    def accepted(self, result):
        self.hats("report", self.write("saved", result), exit=result["exit_code"])

    def test_every_format_gives_an_error(self):
        saved = self.write("saved", self.verify("--key", ACME_KEY, BUNDLES / "tampered-action.json", exit=1) | A_PASS)

        def report(form):
            self.hats("report", "--format", form, "-o", "out", saved, exit=2)
            return (self.dir / "out").read_text()

        self.assertRegex(report("text"), "^ERROR .*\n.*do not agree")
        self.assertEqual(json.loads(report("json"))["status"], "ERROR")
        self.assertEqual(json.loads(report("jsonl").splitlines()[-1])["summary"]["status"], "ERROR")
        self.assertIn("<h1>ERROR</h1>", report("html"))
        if has_feature("JUNIT"):
            self.assertEqual(ET.fromstring(report("junit")).get("errors"), "1")

    def test_no_conformance_case_can_be_promoted(self):
        for case in CASES:
            result = json.loads(self.hats("verify", "--format", "json", *case["args"], cwd=CONFORMANCE).stdout)
            self.accepted(result)
            if result["exit_code"] != 0:
                self.refused(result | A_PASS | {"error": None}, about=case["id"])
            if result["exit_code"] in (1, 2) and result["sealed"] is not False:
                self.refused(result | A_PARTIAL | {"error": None}, about=case["id"])

    def test_each_member_of_a_pass_must_agree(self):
        good = self.verify("--key", ACME_KEY, "--payloads", LOGS / "service.log", BUNDLES / "spans.json", exit=0)
        frame, payload = ([stage["id"] for stage in good["stages"]].index(name) for name in ("frame", "payload"))
        self.accepted(good)
        for path, value, words in [
            ("error", "it went wrong", "error"), ("frame_result", "FAILED", "frame result"),
            ("frame_result", "PARTIAL", "frame result"),
            ("run_digest", None, "digests"), ("frame_hash", None, "digests"),
            *((f"answers.{question}.answer", answer, "answers")
              for question in good["answers"] for answer in ("no", "unknown", "NO")),
            ("nodes_verified", 1, "counts"), ("nodes_total", 9, "counts"), ("signatures_valid", 0, "counts"),
            ("chain_integrity", "BROKEN", "chain"), ("sealed", False, "seal"),
            *(("seal_status", status, "seal") for status in ("INVALID", "KEY_UNKNOWN", "ABSENT")),
            ("timeline.parts.0.1", 1, "chain"), ("timeline.first_failure", [0, 0], "chain"),
            ("omitted", {"PAYLOAD_MISMATCH": 3}, "only counts"),
            ("warnings", [DOUBT], "warnings"), ("warnings", [DOUBT | {"severity": "failure"}], "warnings"),
            ("tenant_id", "another", "stages"),
            (f"stages.{frame}.facts.nodes_verified", 1, "stages"),
            *((f"stages.{payload}.facts.entries_{how}", 1, "stages")
              for how in ("changed", "inserted", "removed", "unsealed")),
        ]:
            self.refused(changed(good, path, value), words, about=(path, value))

    def test_a_trimmed_result_is_held_to_what_it_has(self):
        good = self.verify("--key", ACME_KEY, VALID, exit=0)
        edited = self.verify("--key", ACME_KEY, BUNDLES / "tampered-action.json", exit=1) | A_PASS
        for name in ("frame_result", "answers", "nodes_verified", "chain_integrity", "timeline", "stages"):
            self.accepted(A_PASS | {name: good[name]})
            self.accepted(changed(good, name, GONE))
            self.refused(changed(edited, name, GONE), about=name)

    def test_a_partial_result_has_a_doubt_and_no_failure(self):
        partial = self.verify(VALID, exit=3)
        for path, value in (("failures", []), ("failures.0.severity", "failure"), ("frame_result", "CHAIN_BREAK"),
                            ("answers.trusted.answer", "no"), ("seal_status", "INVALID"), ("error", "no")):
            self.refused(changed(partial, path, value), about=path)

    def test_a_rule_that_did_not_hold(self):
        self.need_feature("RULES")
        broken = self.write("rules.yaml", {"version": 1, "rules": [{"code": "END", "message": "No end.", "last": "END"}]})
        failed = self.verify("--key", ACME_KEY, "--rules", broken, VALID, exit=1)
        undecided = self.verify("--key", ACME_KEY, "--rules", SOURCE / "examples/rules/payments.yaml", VALID, exit=3)
        self.accepted(undecided)
        for edited in (failed | A_PASS, failed | A_PARTIAL, undecided | A_PASS):
            self.refused(edited, "facts of its stages")

    def test_a_third_party_may_answer_no_without_a_finding(self):
        pipeline = self.write("p.yaml", schemas.fixtures_of("support").with_probe_as_extension())
        good = self.verify("--pipeline", pipeline, "--key", ACME_KEY, VALID, exit=0)
        self.accepted(changed(good, "answers.trusted.answer", "no"))
        self.refused(changed(good, "frame_result", "FAILED"))

    def lines(self, *args, exit):
        done = self.hats("verify", "--at", AT, "--key", ACME_KEY, "--format", "jsonl", *args, exit=exit)
        *results, last = map(json.loads, done.stdout.splitlines())
        self.hats("report", self.write("saved", as_lines(results, last["summary"])), exit=exit)
        return results, last["summary"]

    def test_a_summary_must_agree_with_its_results(self):
        self.write("good.json", VALID.read_bytes())
        (good, bad), summary = self.lines("good.json", self.write("z.json", (BUNDLES / "bad-slh-dsa.json").read_bytes()).name, exit=1)
        both_good = [good, good | {"input": bad["input"]}]
        self.refused(as_lines(both_good, summary))
        self.refused(as_lines(both_good, summary | {"status": "VERIFIED", "exit_code": 0}))
        self.refused(as_lines(both_good, summary | {"counts": summary["counts"] | {"VERIFIED": 2, "FAILED": 0}}))
        results, summary = self.lines("good.json", "absent.json", exit=2)
        self.refused(as_lines(results, summary | {"status": "VERIFIED", "exit_code": 0}))
        self.refused(self.verify("--key", ACME_KEY, "good.json", "z.json", exit=1) | {"status": "VERIFIED", "exit_code": 0})

    def test_a_series_must_agree_with_its_bundles(self):
        days = [self.seal("0.log", 1)]
        for day in (1, 2):
            days.append(self.seal(f"{day}.log", 1, "--after", days[-1]))
        whole = self.verify("--key", "acme.pub.json", "--series", *days, exit=0)
        self.accepted(whole)
        gap = self.verify("--key", "acme.pub.json", "--series", days[0], days[2], exit=1)
        rejected = self.verify("--key", ACME_KEY, "--series", BUNDLES / "bad-slh-dsa.json", exit=1)
        for edited in (gap | A_PASS, gap | A_PARTIAL, rejected | A_PASS, self.verify("--series", VALID, exit=3) | A_PASS,
                       whole | {"bundles": whole["bundles"][::2]}):
            self.refused(edited, "the bundles of its series")
        (series, bundle), summary = self.lines("--series", BUNDLES / "bad-slh-dsa.json", exit=1)
        self.refused(as_lines([series | A_PASS, bundle], summary | {"counts": summary["counts"] | {"VERIFIED": 1, "FAILED": 1}}))


if __name__ == "__main__":
    main()
