"""Holds the build in build-static/, made with HATS_STATIC_STAGES, against the ordinary one."""

import gzip
import json

from fixtures import with_probe_as_extension
from hatstest import ACME_KEY, AT, BUILD, CONFORMANCE, SOURCE, VALID, Case, main

STATIC = SOURCE / "build-static" / "bin" / "hats"


class Static(Case):
    def same(self, *args, **options):
        ordinary = self.hats(*args, **options)
        self.assertEqual(self.run_program(STATIC, *args, **options).stdout, ordinary.stdout)

    def test_every_conformance_case(self):
        for name in ("cases.json", "log-cases.json"):
            for case in json.loads((CONFORMANCE / name).read_text())["cases"]:
                self.same("verify", "--format", "json", *case["args"], cwd=CONFORMANCE, exit=case["exit"])

    def test_every_case_of_trails(self):
        folder = SOURCE / "tests" / "data" / "trail"
        for case in json.loads((folder / "cases.json").read_text())["cases"]:
            self.same("verify", "--format", "json", *case["args"], cwd=folder, exit=case["exit"])

    def test_a_packed_bundle_and_a_stage_that_an_option_adds(self):
        packed = self.write("a.json.gz", gzip.compress(VALID.read_bytes()))
        rules = self.write("rules.yaml", "version: 1\nrules: [{code: ODD, message: Odd., allow: [NOTHING]}]\n")
        self.same("verify", "--format", "json", "--at", AT, "--key", ACME_KEY, "--rules", rules, packed, exit=1)

    def test_every_shipped_pipeline_loads(self):
        for path in (BUILD / "share" / "hats" / "conf").glob("*.yaml"):
            self.same("pipeline", "digest", path.stem, exit=0)

    def test_a_shared_object_is_refused_by_name(self):
        own = self.write("own.yaml", with_probe_as_extension())
        self.assertIn("HATS_STATIC_STAGES", self.run_program(STATIC, "verify", "--pipeline", own, VALID, exit=2).stderr)


if __name__ == "__main__":
    main()
