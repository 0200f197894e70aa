"""The conformance cases for trails, which a separate implementation of the format made."""

import json

import hatstest
from hatstest import codes
from trails import CASES

ALL = json.loads((CASES / "cases.json").read_text())["cases"]


class Cases(hatstest.Case):
    def result_of(self, case, *more, **options):
        return json.loads(self.hats("verify", "--format", "json", *more, *case["args"], cwd=CASES, exit=case["exit"], **options).stdout)

    def test_each_case_gives_its_verdict_codes_and_frame(self):
        for case in ALL:
            with self.subTest(case["id"]):
                result = self.result_of(case)
                for member in ("status", "frame_result", "frame_hash"):
                    self.assertEqual(result[member], case.get(member, result[member]))
                self.assertLessEqual(set(case["codes"]), set(codes(result) + codes(result, "warnings")))

    def test_a_result_does_not_depend_on_threads_or_the_processor(self):
        for case in ALL[::6]:
            with self.subTest(case["id"]):
                plain = self.result_of(case, "--jobs", "1", env={"HATS_CPU": "portable"})
                self.assertEqual(self.result_of(case, "--jobs", "5"), plain)


if __name__ == "__main__":
    hatstest.main()
