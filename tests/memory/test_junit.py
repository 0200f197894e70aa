"""libxml2 drops text when an allocation fails. The report is then an error, and never a shorter one."""

import itertools

from hatstest import BUILD, Case, main


class JUnit(Case):
    def test_each_allocation_fails_in_turn(self):
        self.need_feature("JUNIT")
        least = {"status": "FAILED", "exit_code": 1, "verifier_version": "1.0.0", "run_digest": None,
                 "failures": [{"error_code": "ODD", "severity": "failure", "message": "a < b"}]}
        args = ("report", "--format", "junit", self.write("saved.json", least))
        usual = self.hats(*args, exit=1).stdout
        for number in itertools.count():
            env = {"LD_PRELOAD": str(BUILD / "test" / "failing_allocator.so"), "HATS_FAIL_ALLOCATION": str(number)}
            done = self.hats(*args, env=env)
            if "(failed)" not in done.stderr:
                break
            if done.returncode not in (2, 4, 127):  # the last is the dynamic loader giving up
                self.assertEqual((done.returncode, done.stdout), (1, usual), f"allocation {number}: {done.stderr}")
        self.assertGreater(number, 100)


if __name__ == "__main__":
    main()
