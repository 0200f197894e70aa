"""Many inputs on several threads. .ci/steps/55-threads also runs these under ThreadSanitizer."""

import os

from fleettest import FORGED, GOOD, FleetCase
from hatstest import main


class Threads(FleetCase):
    def test_neither_threads_nor_the_order_of_naming_show(self):
        for n in range(300):
            self.write(f"d/{n}.json", [b"", FORGED, GOOD][n % 100] if n % 100 < 3 else b"[]")
        self.write("d/0-large.json", GOOD.replace(b'"nodes"', b" " * 8_000_000 + b'"nodes"'))
        for format in ("text", "json", "jsonl"):
            outputs = {self.run_many("d", f"-j{jobs}", format=format, exit=1).stdout for jobs in (1, 2, 7)}
            self.assertEqual(len(outputs), 1)
        files = [f"d/{name}" for name in os.listdir(self.dir / "d")]
        self.assertEqual(self.many(*reversed(files))[0], self.many("d")[0])
        self.assertEqual(self.names("d"), sorted(files))

    def test_every_run_goes_into_a_journal_in_order(self):
        self.need_feature("JOURNAL")
        self.hats("journal", "init", "j", "--actor", "auditor", exit=0)
        for name, content in (("c", GOOD), ("a", FORGED), ("b", b"junk")):
            self.write(f"d/{name}.json", content)
        results, summary = self.many("--journal", "j", "-j4", "d", exit=1)
        numbers = [result["journal"]["seq"] for result in results.values()]
        self.assertEqual(numbers, sorted(set(numbers)))
        self.assertIn("pipeline default.yaml", summary["settings"])
        self.hats("journal", "replay", "j", numbers[-1], "d/c.json", exit=0)


if __name__ == "__main__":
    main()
