"""What every report says beside the verdict: the log, attributes, added checks, warnings on the run."""

import html
import json
import re
import xml.etree.ElementTree as ET

from hatstest import ACME_KEY, AT, CONFORMANCE, VALID, Case, has_feature, main

import schemas

core = schemas.fixtures_of("support")
SPANS, LOG = CONFORMANCE / "bundles/spans.json", CONFORMANCE / "logs/service.log"
NOT_COMPARED = "The log was not compared"


def readable(form, report):
    """The words of a report in their order, with single spaces within each line."""
    if form == "junit":
        report = "\n".join(part.get("value") or part.text or "" for part in ET.fromstring(report).iter())
    elif form == "html":
        report = html.unescape(re.sub("<[^>]*>", " ", report.split("<body>")[1]))
    return "\n".join(" ".join(line.split()) for line in report.splitlines() if line.strip())


class Remarks(Case):
    seal = schemas.Case.seal
    forms = ("text", "html", *(("junit",) if has_feature("JUNIT") else ()))

    def reports(self, bundle, *options, exit=0, key=ACME_KEY):
        """Each format for people, of the bundle alone and of a directory that holds it."""
        self.write(f"in/{(self.dir / bundle).name}", (self.dir / bundle).read_bytes())
        self.write("in/copy.json", (self.dir / bundle).read_bytes())
        trust = ("--key", key) if key else ()
        for form in self.forms:
            for source in (bundle, "in"):
                done = self.hats("verify", "--at", AT, *trust, "--format", form, *options, source, exit=exit)
                self.assertNotRegex(done.stdout, "\u202e|<script")
                yield readable(form, done.stdout)
        for path in (self.dir / "in").iterdir():
            path.unlink()

    def test_the_first_lines_say_that_the_log_was_not_compared(self):
        for report in (*self.reports(SPANS), *self.reports(VALID, key=None, exit=3)):
            self.assertIn(NOT_COMPARED, "\n".join(report.splitlines()[:5]), report)

    def test_so_do_those_of_a_series(self):
        text = self.hats("verify", "--at", AT, "--key", ACME_KEY, "--series", SPANS, exit=0).stdout
        self.assertEqual(text.splitlines()[1], f"  {NOT_COMPARED} for 1 of them.")

    def test_they_do_not_when_it_was(self):
        self.write("logs/a.log", LOG.read_bytes())
        self.write("bundles/a.log.hats.json", SPANS.read_bytes())
        for form in self.forms:
            for source in ("bundles/a.log.hats.json", "bundles"):
                done = self.hats("verify", "--at", AT, "--key", ACME_KEY, "--format", form, "--payloads", "logs", source, exit=0)
                self.assertNotIn(NOT_COMPARED, done.stdout)

    def test_an_excerpt_is_not_the_log(self):
        bundle = self.seal("log", 3, "--salted")
        self.hats("disclose", bundle, "log", "--lines", "2", "-o", "excerpt.json", exit=0)
        text = self.hats("verify", "--at", AT, "--key", "acme.pub.json", "--excerpt", "excerpt.json", bundle, exit=0).stdout
        self.assertEqual(text.splitlines()[1], f"  {NOT_COMPARED}, only an excerpt of it.")

    def test_other_evidence_has_no_log(self):
        self.need_feature("H33")
        for report in self.reports(self.write("h33.json", schemas.h33.bundle()), "--allow-unsigned", key=None):
            self.assertNotIn(NOT_COMPARED, report)

    def test_attributes_are_called_signed_only_under_a_trusted_seal(self):
        bundle = self.seal("log", 1, "--attribute", "host=web1<script>\u202e")
        sealed = json.loads((self.dir / bundle).read_text())
        unsealed = self.write("unsealed.json", schemas.changed(sealed, "seal", schemas.GONE))
        altered = self.write("altered.json", schemas.changed(sealed, "attributes.more", "x"))
        for path, options, key, code, heading in (
            (bundle, (), "acme.pub.json", 0, "Signed attributes"),
            (bundle, (), None, 3, "Attributes whose signer is not established"),
            (unsealed, ("--allow-unsealed",), "acme.pub.json", 0, "Attributes that are NOT signed"),
            (altered, (), "acme.pub.json", 1, "Attributes that are NOT signed"),
        ):
            self.write(f"in/{(self.dir / path).name}", (self.dir / path).read_bytes())
            for form in self.forms:
                for source in (path, "in"):
                    trust = ("--key", key) if key else ()
                    report = self.hats("verify", "--at", AT, *trust, "--format", form, *options, source, exit=code).stdout
                    self.assertNotIn("\u202e", report)
                    self.assertEqual("<script>" in report, form == "text")
                    self.assertRegex(readable(form, report), heading + r"\W+host\W+web1<script>\\u\{202e\}")
                    self.assertEqual("Signed attributes" in report, heading == "Signed attributes")
            (self.dir / "in" / (self.dir / path).name).unlink()

    def assert_lists(self, report, name, outcome):
        self.assertRegex(report, f"{name}[ .0-9]* {outcome}|{outcome} (rule|stage) {name}")

    def test_rules_are_listed_with_their_results(self):
        self.need_feature("RULES")
        holds = {"code": "HOLDS", "message": "Never.", "forbid": ["NEVER"]}
        broken = {"code": "BROKEN", "message": "No end.", "last": "END"}
        unknown = {"code": "UNKNOWN", "message": "Needs the log.", "require": ["a == 1"]}
        for rules, code in (([holds], 0), ([holds, broken, unknown], 1)):
            path = self.write("rules.yaml", {"version": 1, "rules": rules})
            for report in self.reports(VALID, "--rules", path, exit=code):
                for rule, outcome in zip(rules, ("passed", "failed", "undecided")):
                    self.assert_lists(report, f"RULE_{rule['code']}", outcome)

    def test_third_party_stages_are_listed_with_their_results(self):
        for settings, code, outcome in (({}, 0, "passed"), ({"code": "ODD", "severity": 1}, 1, "failed"),
                                        ({"code": "ODD", "severity": 2}, 3, "undecided"),
                                        ({"code": "ODD", "severity": 3}, 0, "passed")):
            pipeline = self.write("p.yaml", core.with_probe_as_extension(**settings))
            for report in self.reports(VALID, "--pipeline", pipeline, exit=code):
                self.assert_lists(report, "probe", outcome)

    def test_a_plain_pass_lists_none(self):
        for report in self.reports(VALID):
            self.assertNotRegex(report, "Rules|(?i:third-party stages|attributes)")

    def test_a_series_is_not_counted_among_its_inputs(self):
        page = self.hats("verify", "--at", AT, "--key", ACME_KEY, "--format", "html", "--series", VALID, exit=0).stdout
        self.assertRegex(readable("html", page), r"(?s)1 of 1 input verified.*\nVERIFIED 1\n")


class WarningsOnTheRun(Case):
    def shard(self, index, warnings):
        """A saved shard whose summary has warnings with these messages; with None, as 1.0 wrote it."""
        *results, last = self.hats("verify", "--at", AT, "--key", ACME_KEY, "--format", "jsonl", "--shard", f"{index}/2",
                                   VALID, exit=0).stdout.splitlines()
        summary = json.loads(last)["summary"]
        self.assertEqual(summary.pop("warnings"), [])
        if warnings is not None:
            summary["warnings"] = [{"error_code": "ODD", "severity": "warning", "message": text} for text in warnings]
        return self.write(f"{index}.jsonl", "\n".join([*results, json.dumps({"summary": summary})]))

    def test_each_is_shown_once_in_every_format(self):
        many = [f"log {number:03} <b>" for number in range(300)]
        shards = self.shard(1, many[100:] + ["\u202e"]), self.shard(2, many[:200])
        self.hats("report", "-o", "merged.jsonl", *shards, exit=0)
        for saved in (shards, shards[::-1], ["merged.jsonl"]):
            for form in ("json", "jsonl"):
                report = self.hats("report", "--format", form, *saved, exit=0).stdout
                summary = json.loads(report if form == "json" else report.splitlines()[-1])["summary"]
                self.assertEqual([warning["message"] for warning in summary["warnings"]], [*many, "\u202e"])
            for form in Remarks.forms:
                report = self.hats("report", "--format", form, *saved, exit=0).stdout
                self.assertNotIn("\u202e", report)
                shown = readable(form, report).split("Warnings about the run")[1]
                self.assertEqual(re.findall(r"log \d+ <b>", shown), many, form)

    def test_a_summary_of_1_0_has_none(self):
        report = self.hats("report", self.shard(1, None), self.shard(2, None), exit=0).stdout
        self.assertNotIn("Warnings", report)

    def test_a_failure_is_no_warning(self):
        one, two = self.shard(1, ["a"]), self.shard(2, [])
        self.write(one, one.read_text().replace('"severity": "warning"', '"severity": "failure"'))
        self.assertIn("edited", self.hats("report", one, two, exit=2).stderr)


if __name__ == "__main__":
    main()
