"""Each allocation of a run fails in turn. The run ends with an error, or as if nothing had happened."""

import itertools

from hatstest import ACME_KEY, AT, BUILD, CONFORMANCE, Case, exhaustive, main


class EachAllocation(Case):
    def fail_each(self, exit, *args, step=1):
        usual = self.hats("verify", "--at", AT, *args, cwd=CONFORMANCE, exit=exit).stdout
        for number in itertools.count(0, step):
            env = {"LD_PRELOAD": str(BUILD / "test" / "failing_allocator.so"), "HATS_FAIL_ALLOCATION": str(number)}
            done = self.hats("verify", "--at", AT, *args, cwd=CONFORMANCE, env=env, timeout=60)
            if "(failed)" not in done.stderr:
                break
            if done.returncode not in (2, 4):
                self.assertEqual((done.returncode, done.stdout), (exit, usual), f"allocation {number}: {done.stderr}")
        self.assertGreater(number, 100)

    def test_a_sample(self):
        self.fail_each(1, "--key", ACME_KEY, "--payloads", "logs/changed.log", "bundles/spans.json", step=23)

    @exhaustive
    def test_a_wrong_tenant(self):
        self.fail_each(1, "--trust", "trust/wrong-tenant.yaml", "--format", "json", "bundles/valid-attributes.json")

    @exhaustive
    def test_a_changed_line(self):
        self.fail_each(1, "--key", ACME_KEY, "--payloads", "logs/changed.log", "bundles/spans.json")


if __name__ == "__main__":
    main()
