"""--format junit, read as a CI server would."""

import itertools
import xml.etree.ElementTree as ET

from hatstest import ACME_KEY, AT, CONFORMANCE, VALID, Case, main

BUNDLES = CONFORMANCE / "bundles"
TRUSTING = ("verify", "--at", AT, "--key", ACME_KEY)

# Of each element that we write, as Jenkins xUnit's junit-10.xsd has it: the attributes that it needs,
# some that it allows, and some elements that may stand in it.
XUNIT = {
    "testsuites": (set(), {"name", "time", "tests", "failures", "errors"}, {"testsuite"}),
    "testsuite": ({"name", "tests", "failures", "errors"}, {"skipped", "time"}, {"properties", "testcase", "system-out"}),
    "properties": (set(), set(), {"property"}),
    "property": ({"name", "value"}, set(), set()),
    "testcase": ({"name"}, {"classname", "time"}, {"failure", "error", "system-out"}),
    "failure": (set(), {"type", "message"}, set()),
    "error": (set(), {"type", "message"}, set()),
    "system-out": (set(), set(), set()),
}


class JUnit(Case):
    def setUp(self):
        super().setUp()
        self.need_feature("JUNIT")

    def cases(self, *args, exit):
        """The test cases by name, once the counts above them are seen to be right."""
        root = ET.fromstring(self.hats(*args, "--format", "junit", exit=exit).stdout)
        (suite,) = root
        self.assertEqual((root.tag, suite.tag), ("testsuites", "testsuite"))
        counts = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
        for group, (name, path) in itertools.product((root, suite), counts.items()):
            if (group, name) != (root, "skipped"):
                self.assertEqual(int(group.get(name)), len(suite.findall(path)), name)
        self.assert_fits_xunit(root)
        cases = {case.get("name"): case for case in suite.findall("testcase")}
        self.assertEqual(any(case.find(red) is not None for case in cases.values() for red in ("failure", "error")),
                         exit != 0)
        return cases

    def assert_fits_xunit(self, element):
        required, optional, children = XUNIT[element.tag]
        self.assertLessEqual(required, set(element.attrib), element.tag)
        self.assertLessEqual(set(element.attrib), required | optional, element.tag)
        for child in element:
            self.assertIn(child.tag, children)
            self.assert_fits_xunit(child)

    def mixed(self):
        for name in ("valid", "valid-unsigned-field", "tampered-action", "node-deleted", "seal-key-unknown", "cut-short"):
            self.write(f"in/{name}.json", (BUNDLES / f"{name}.json").read_bytes())
        return "in"

    def test_each_status(self):
        cases = self.cases(*TRUSTING, self.mixed(), exit=1)
        self.assertEqual([(name, [(part.tag, part.get("type")) for part in case]) for name, case in cases.items()], [
            ("in/cut-short.json", [("error", "ERROR")]),
            ("in/node-deleted.json", [("failure", "CHAIN_BREAK")]),
            ("in/seal-key-unknown.json", [("failure", "FAILED")]),
            ("in/tampered-action.json", [("failure", "FAILED")]),
            ("in/valid-unsigned-field.json", [("system-out", None)]),
            ("in/valid.json", [])])
        self.assertIn("UNSIGNED_FIELD", cases["in/valid-unsigned-field.json"][0].text)
        self.assertEqual(cases["in/cut-short.json"][0].get("message"), self.verify("in/cut-short.json")["error"])
        failure = cases["in/tampered-action.json"][0]
        self.assertRegex(failure.get("message"), r"^NODE_HASH_MISMATCH at node 1 \(\w+\): .")
        self.assertEqual(failure.text, self.hats(*TRUSTING, "in/tampered-action.json").stdout)

    def test_the_message_is_about_a_failure_though_a_doubt_came_first(self):
        bundle = BUNDLES / "seal-key-unknown.json"
        doubt, failure = self.verify("--key", ACME_KEY, bundle, exit=1)["failures"]
        self.assertEqual((doubt["severity"], failure["severity"]), ("undecided", "failure"))
        (case,) = self.cases(*TRUSTING, bundle, exit=1).values()
        self.assertRegex(case[0].get("message"), f"^{failure['error_code']}")

    def test_a_pass(self):
        self.assertEqual(list(self.cases(*TRUSTING, VALID, exit=0)), [str(VALID)])

    def test_a_shard_with_no_input_has_no_case(self):
        shards = [self.cases(*TRUSTING, "--shard", f"{shard}/2", VALID, exit=0) for shard in (1, 2)]
        self.assertEqual(sorted(map(len, shards)), [0, 1])

    def test_partial_is_red(self):
        (case,) = self.cases("verify", "--at", AT, VALID, exit=3).values()
        self.assertEqual((case[0].tag, case[0].get("type")), ("failure", "PARTIAL"))
        self.assertRegex(case[0].get("message"), "^NO_TRUST_CONFIGURED.*not a pass")

    def test_an_error_before_any_input(self):
        (self.dir / "nothing").mkdir()
        for args in (("verify", "--no-such-flag", VALID), ("verify", "--at", "soon", VALID), ("verify", "nothing"),
                     ("report", "absent.jsonl")):
            (case,) = self.cases(*args, exit=2).values()
            self.assertEqual(case[0].tag, "error")

    def test_the_bytes_depend_on_the_results_alone(self):
        usual = self.hats(*TRUSTING, "--format", "junit", "--jobs", "1", self.mixed(), exit=1).stdout
        self.assertEqual(self.hats(*TRUSTING, "--format", "junit", "--jobs", "4", "in", env={"TZ": "Asia/Tokyo"}).stdout, usual)
        for shard in (1, 2):
            self.hats(*TRUSTING, "--format", "jsonl", "--shard", f"{shard}/2", "-o", f"{shard}.jsonl", "in")
        self.hats("report", "--format", "junit", "-o", "out.xml", "2.jsonl", "1.jsonl", exit=1)
        self.assertEqual((self.dir / "out.xml").read_text(), usual)

    def test_no_other_format_loads_libxml2(self):
        for name in ("text", "json", "jsonl", "html", "junit"):
            loaded = self.hats(*TRUSTING, "--format", name, VALID, env={"LD_DEBUG": "files"}, exit=0).stderr
            self.assertEqual("libxml2" in loaded, name == "junit", name)


if __name__ == "__main__":
    main()
