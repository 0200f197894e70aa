"""What the tests of many inputs share."""

import json

from hatstest import ACME_KEY, AT, CONFORMANCE, VALID, Case

GOOD = VALID.read_bytes()
FORGED = (CONFORMANCE / "bundles" / "bad-slh-dsa.json").read_bytes()
KEYLESS = json.dumps({k: v for k, v in json.loads(GOOD).items() if k != "keys"}).encode()
SIGNER = "ecfe55faf7d889187e712f43315d6af5af4fa65beb87940d014db245c55125d9"


class FleetCase(Case):
    def run_many(self, *args, format="jsonl", at=AT, key=ACME_KEY, **options):
        trust = ["--key", key] if key else ["--signer", SIGNER]
        return self.hats("verify", "--at", at, *trust, "--format", format, *args, **options)

    def many(self, *args, **options):
        """The results by input, in their order, and the summary."""
        *results, last = [json.loads(line) for line in self.run_many(*args, **options).stdout.splitlines()]
        self.assertEqual(last["summary"]["inputs"], len(results))
        return {result["input"]: result for result in results}, last["summary"]

    def statuses(self, *args, **options):
        return [(name, result["status"]) for name, result in self.many(*args, **options)[0].items()]

    def names(self, *args, **options):
        return list(self.many(*args, **options)[0])

    def refusal(self, *args, **options):
        """The message of a run that ends with one error."""
        (result,) = self.many(*args, exit=2, **options)[0].values()
        return result["error"]
