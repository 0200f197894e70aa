"""The benchmarks of verifying still run, and the check on includes can fail."""

import sys

from hatstest import SOURCE, Case, main


class Tooling(Case):
    def test_the_benchmark_runs(self):
        self.need_signing()
        output = self.run_program(sys.executable, SOURCE / "bench" / "verify" / "run.py", "--quick", exit=0).stdout
        self.assertRegex(output, r"(?s)baseline / portable.*SHA-256 floor.*start to verdict.*pipe, all failing")
        output = self.run_program(sys.executable, SOURCE / "bench" / "fleet" / "run.py", "--quick", exit=0).stdout
        self.assertRegex(output, r"(?s)speed per node.*peak memory, html")

    def test_a_wrong_include_is_caught(self):
        check = [sys.executable, SOURCE / "scripts" / "check-includes", self.dir]
        self.write("host/run/run.h", "")
        self.write("plugins/a/a.h", "")
        self.write("plugins/a/a.c", '#include "a.h"\n')
        self.run_program(*check, exit=0)
        for wrong in ("a/a.h", "../../host/run.h"):
            self.write("plugins/b/b.c", f'#include "{wrong}"\n')
            self.assertIn("plugins/b/b.c: must not include", self.run_program(*check, exit=1).stderr)


if __name__ == "__main__":
    main()
