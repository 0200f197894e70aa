"""The benchmark still runs."""

import sys

from hatstest import BUILD, SOURCE, Case, main


class Bench(Case):
    def test_quick_run(self):
        if not (BUILD / "bench" / "bench_journal").exists():
            self.skipTest("the benchmarks are not built")
        done = self.run_program(sys.executable, SOURCE / "bench" / "journal" / "run.py", "--quick", exit=0)
        self.assertIn("rebuild of 300 entries", done.stdout)


if __name__ == "__main__":
    main()
