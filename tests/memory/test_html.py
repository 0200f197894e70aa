"""When an allocation fails, the HTML report is an error, and never a page with a part left out."""

import itertools
import json

from hatstest import BUILD, Case, main


class Html(Case):
    def test_each_allocation_fails_in_turn(self):
        result = {"status": "FAILED", "exit_code": 1, "verifier_version": "1.0.0", "run_digest": None,
                  "logical_timestamp": "2026-05-15T14:30:00.000Z", "signers": ["ab"], "attributes": {"a": "b"},
                  "failures": [{"error_code": "ODD", "severity": "failure", "node_id": 1}]}
        for count in (1, 2):
            args = ("report", "--format", "html", self.write("saved.jsonl", (json.dumps(result) + "\n") * count))
            usual = self.hats(*args, exit=1).stdout
            for number in itertools.count():
                done = self.hats(*args, env={"LD_PRELOAD": str(BUILD / "test" / "failing_allocator.so"),
                                             "HATS_FAIL_ALLOCATION": str(number)})
                if "(failed)" not in done.stderr:
                    break
                self.assertTrue(done.returncode in (2, 4) or (done.returncode, done.stdout) == (1, usual), (number, done))
            self.assertGreater(number, 100)


if __name__ == "__main__":
    main()
