"""What the Matrix tests share."""

import json

import fixtures
import hatstest


class Case(hatstest.Case):
    def setUp(self):
        super().setUp()
        self.key = self.write("executor.pub", fixtures.SIGNER.public.hex() + "\n")
        self.made = 0

    def directory(self, files):
        self.made += 1
        for name, content in files.items():
            self.write(f"d{self.made}/{name}", content)
        return self.dir / f"d{self.made}"

    def dump(self, pairs):
        return self.write("dump.jsonl", fixtures.dump(pairs))

    def rebuild(self, *args, **options):
        return json.loads(self.hats("matrix", "rebuild", "--format", "json", *args, **options).stdout)

    def expect(self, exit, codes, *args, **options):
        """Verifies, and checks the exit code and the set of failure codes, less their MATRIX_."""
        result = self.verify(*args, exit=exit, **options)
        self.assertEqual({code[len("MATRIX_"):] for code in hatstest.codes(result)}, set(codes.split()), result)
        return result

    def refused(self, words, *args, **options):
        self.assertIn(words, self.verify(*args, exit=2, **options)["error"])


def failed_checks(result):
    return {name for name, outcome in result["stores"][0]["checks"].items() if outcome != "pass"}
