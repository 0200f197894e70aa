"""hats pipeline check, show, digest and test."""

import hashlib
import json

from hatstest import BUILD, SOURCE, TEST_PLUGINS, VALID, Case, codes, main

ECHO = TEST_PLUGINS / "sdk-echo.so"
CORE = "version: 1\nreader: schema\nchecks: [chain, signature, temporal]\nframe: frame\n"
PIPELINE = f"{CORE}extensions:\n  - trust\n  - payload\n  - plugin: {ECHO}\n    isolation: none\n"


class Explaining(Case):
    def test_every_shipped_pipeline_is_valid(self):
        shipped = sorted((BUILD / "share" / "hats" / "conf").glob("*.yaml"))
        self.assertGreater(len(shipped), 1 if self.has_feature("H33") else 0)
        for path in shipped:
            self.assertIn("is valid", self.hats("pipeline", "check", path.stem, exit=0).stdout)

    def test_check_names_the_line_of_an_unknown_setting(self):
        self.write("p.yaml", PIPELINE + "    with:\n      word: [a]\n")
        error = self.hats("pipeline", "check", "p.yaml", exit=2).stderr
        self.assertRegex(error, r"p\.yaml:11:.*words")

    def test_check_gives_a_run_s_message_for_a_bad_value(self):
        self.write("p.yaml", PIPELINE + "    with:\n\n      words:\n        - a\n\n        - [b]\n")
        error = self.hats("pipeline", "check", "p.yaml", exit=2).stderr
        self.assertIn('p.yaml:15: stage "echo": each word must be text', error)
        self.assertIn(self.verify("--pipeline", "p.yaml", VALID, exit=2)["error"], error)

    def test_check_reads_a_file_that_a_setting_names(self):
        self.need_feature("RULES")
        self.write("conf/p.yaml", CORE + "extensions: [{plugin: rules, with: {file: rules.yaml}}]\n")
        self.assertIn("rules.yaml", self.hats("pipeline", "check", "conf/p.yaml", exit=2).stderr)
        self.write("conf/rules.yaml", "rules:\n  - {code: A, message: m, max_gap: soon}\n")
        self.assertIn("rules.yaml:2:", self.hats("pipeline", "check", "conf/p.yaml", exit=2).stderr)
        self.write("conf/rules.yaml", "rules:\n  - {code: A, message: m, max_gap: 5m}\n")
        self.hats("pipeline", "check", "conf/p.yaml", exit=0)

    def test_check_refuses_a_pipeline_without_a_required_check(self):
        self.write("p.yaml", CORE.replace("signature, ", ""))
        self.assertIn('"signature"', self.hats("pipeline", "check", "p.yaml", exit=2).stderr)

    def test_digest_is_a_run_s_and_ignores_layout(self):
        def digest(text):
            return self.hats("pipeline", "digest", self.write("p.yaml", text), exit=0).stdout.strip()

        plain = digest(PIPELINE)
        self.assertEqual(plain, self.verify("--pipeline", "p.yaml", VALID)["pipeline_digest"])
        self.assertEqual(plain, digest("# note\n\n" + PIPELINE.replace("\n", "\r\n")))
        self.assertNotEqual(plain, digest(PIPELINE + "    with: {words: [a]}\n"))

    def test_show_says_what_loads_from_where(self):
        self.write("p.yaml", PIPELINE + "    with: {words: [no, 08:00]}\n")
        shown = json.loads(self.hats("pipeline", "show", "--format", "json", "p.yaml", exit=0).stdout)
        self.assertEqual([stage["id"] for stage in shown["stages"]],
                         ["schema", "chain", "signature", "temporal", "frame", "trust", "payload", "echo"])
        self.assertEqual([stage["shipped"] for stage in shown["stages"]], [True] * 7 + [False])
        echo = shown["stages"][-1]
        self.assertEqual((echo["role"], echo["path"], echo["isolation"]), ("extension", str(ECHO), "none"))
        self.assertEqual(echo["sha256"], hashlib.sha256(ECHO.read_bytes()).hexdigest())
        self.assertEqual(echo["with"], {"words": ["no", "08:00"]})
        text = self.hats("pipeline", "show", "p.yaml", exit=0).stdout
        for part in (echo["sha256"], 'words: ["no", "08:00"]', "all of your rights", "--break"):
            self.assertIn(part, text)
        self.assertNotIn("\033", text)


class MadeUpRecords(Case):
    def run_case(self, case, exit, pipeline=PIPELINE):
        self.write("p.yaml", pipeline)
        self.write("case.yaml", case)
        return self.hats("pipeline", "test", "p.yaml", "case.yaml", exit=exit)

    def echoed(self, case, **options):
        lines = self.run_case(case + "expect: []\n", 1, **options).stdout.splitlines()[1:]
        return sorted(line.split("}  ", 1)[1] for line in lines)

    def test_a_stage_sees_what_the_case_says(self):
        case = ("at: 1970-01-02\ncreated_at: 1970-01-01\ntenant_id: acme\nattributes: {env: prod}\nnodes:\n"
                "  - {action_type: A, timestamp: 1970-01-01T00:00:05Z, entry: '{\"a\": \"é\"}'}\n"
                "  - action_type: B\n  - entries: [one, two]\n")
        self.assertEqual(self.echoed(case), ['1 {"a": "é"}', "2 {}", "3 one", "4 two", "A 5000", "B 6000",
                                             "LOG_SPAN 7000", "acme prod 86400000", "sealed"])

    def test_a_case_may_be_unsealed_and_without_a_log(self):
        found = self.run_case("sealed: false\nnodes: [{action_type: A}]\nexpect: []\n", 1).stdout
        self.assertIn("{code: PAYLOADS_NEEDED, severity: undecided}", found)
        self.assertNotIn("SEAL", found)

    def test_settings_arrive_as_written(self):
        words = ['a "b" \\ c', "é€😀", "no", "#, ]}"]
        pipeline = PIPELINE + f"    with: {{words: {json.dumps(words, ensure_ascii=False)}}}\n"
        self.assertLessEqual(set(words), set(self.echoed("nodes: []\n", pipeline=pipeline)))

    def test_the_findings_must_be_exactly_those_expected(self):
        exact = [{"code": "HEADER", "severity": "warning"},
                 {"code": "NODE", "node": 0, "severity": "warning"},
                 {"code": "ENTRY", "node": 0, "severity": "warning"}]

        def run(expected, exit):
            case = {"sealed": False, "nodes": [{"action_type": "A", "entry": "x"}], "expect": expected}
            return self.run_case(case, exit).stdout

        self.assertEqual(run(exact[::-1], 0), "ok      case.yaml\n")
        self.assertIn("unexpected  {code: ENTRY, node: 0", run(exact[:2], 1))
        self.assertIn("missing     {code: ENTRY, node: 0", run(exact + exact[2:], 1))
        for change in ({"code": "OTHER"}, {"node": 1}, {"severity": "failure"}):
            self.assertRegex(run(exact[:2] + [{**exact[2], **change}], 1), r"(?s)unexpected.*missing")

    def test_a_stage_s_fault_is_exit_4(self):
        self.assertIn("told to break",
                      self.run_case("options: {break: true}\nnodes: []\nexpect: []\n", 4).stderr)

    def test_a_later_good_case_does_not_hide_a_bad_one(self):
        self.write("good.yaml", "nodes: []\nexpect: []\n")
        self.write("bad.yaml", "nodes: []\nexpect: [{code: X}]\n")
        self.hats("pipeline", "test", "default", "good.yaml", exit=0)
        self.hats("pipeline", "test", "default", "bad.yaml", "good.yaml", exit=1)
        self.hats("pipeline", "test", "default", "absent.yaml", "good.yaml", exit=2)

    def test_a_bad_case_is_refused_with_its_line(self):
        for body, message in [
            ("nodes: []\n", "expect"),
            ("expect: []\nnodes:\n  - action_typ: A\n", r":3:.*action_type"),
            ("expect: []\nnodes:\n  - {action_type: A, timestamp: noon}\n", r":3:.*not a time"),
            ("expect: []\nnodes:\n  - {action_type: A, entry: {a: 1}}\n", r":3:.*one line of text"),
            ('expect: []\nnodes:\n  - {action_type: A, entry: "a\\nb"}\n', r":3:.*one line"),
            ("expect: []\nnodes:\n  - {action_type: A, entries: [a]}\n", r":3:.*span"),
            ("nodes: []\nexpect: [{code: A, node: -1}]\n", r":2:.*position"),
            ("nodes: []\nexpect: [{code: A, severity: bad}]\n", r":2:.*severity"),
            ("version: 2\nnodes: []\nexpect: []\n", r":1:.*version 1"),
            ("options: {brake: true}\nnodes: []\nexpect: []\n", "did you mean --break"),
        ]:
            with self.subTest(body):
                self.assertRegex(self.run_case(body, 2).stderr, message)

    def test_a_path_is_relative_to_the_case(self):
        self.need_feature("RULES")
        self.write("cases/rules.yaml", "version: 1\nrules:\n  - {code: NOT_ALLOWED, message: no, allow: [A]}\n")
        self.write("cases/case.yaml", "options: {rules: rules.yaml}\n"
                   "nodes: [{action_type: A}, {action_type: B}]\nexpect: [{code: RULE_NOT_ALLOWED, node: 1}]\n")
        self.hats("pipeline", "test", "rules", "cases/case.yaml", exit=0)

    def test_made_up_records_are_never_verified(self):
        stage = "{{plugin: {}/lib/hats/private/made-up-{}.so, core: foreign, isolation: none}}"
        self.write("p.yaml", f"version: 1\nreader: {stage.format(BUILD, 'reader')}\n"
                             f"frame: {stage.format(BUILD, 'frame')}\n")
        self.write("case.yaml", "nodes: [{action_type: A}]\nexpect: []\n")
        self.assertEqual(codes(self.verify("--pipeline", "p.yaml", "case.yaml", exit=3)), ["RECORDS_MADE_UP"])


if __name__ == "__main__":
    main()
