"""Isolated stages when one command verifies many inputs at once."""

import json
import shutil

from hatstest import ACME_KEY, AT, CONFORMANCE, HATS, main
from stages import StageCase, stage, unruly

COPIES = 25


class ManyInputs(StageCase):
    def setUp(self):
        super().setUp()
        (self.dir / "in").mkdir()
        for number in range(COPIES):
            for name in ("valid", "no-nodes", "tampered-action"):
                shutil.copy(CONFORMANCE / "bundles" / f"{name}.json", self.dir / "in" / f"{number}-{name}.json")

    def results(self, pipeline, jobs, exit):
        """With too few descriptors for a run to leak even one."""
        done = self.run_program("sh", "-c", 'ulimit -n 72; exec "$@"', "sh", HATS, "verify", "--format", "jsonl", "--at", AT,
                                "--key", ACME_KEY, "--pipeline", pipeline, "--jobs", str(jobs), "in", exit=exit)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def test_threads_change_nothing(self):
        pipeline = self.pipeline(stage("mirror-parallel"))
        alone = self.results(pipeline, 1, exit=1)
        self.assertEqual(alone[-1]["summary"]["counts"]["VERIFIED"], COPIES)
        self.assertEqual(self.results(pipeline, 5, exit=1), alone)

    def test_a_crash_ends_only_its_own_run(self):
        pipeline = self.pipeline(unruly("crash"))  # at the first record, which one bundle in three lacks
        alone = self.results(pipeline, 1, exit=4)
        self.assertEqual(["SIGSEGV" in (result["error"] or "") for result in alone[:-1]],
                         ["no-nodes" not in result["input"] for result in alone[:-1]])
        self.assertEqual(self.results(pipeline, 5, exit=4), alone)


if __name__ == "__main__":
    main()
