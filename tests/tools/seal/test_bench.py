import sys

from hatstest import SOURCE, Case, main


class Bench(Case):
    def test_quick_run(self):
        self.need_signing()
        output = self.run_program(sys.executable, SOURCE / "bench" / "seal" / "run.py", "--quick", exit=0).stdout
        self.assertIn("bytes a line", output)


if __name__ == "__main__":
    main()
