"""When an allocation fails, a run over many inputs and a merge leave out nothing, and no report is cut."""

import gzip
import itertools
import json

from hatstest import AT, BUILD, Case, main


def inputs_of(report):
    return [line["input"] for line in map(json.loads, report.splitlines()) if "input" in line]


class Fleet(Case):
    def each_failure(self, *args):
        for number in itertools.count():
            done = self.hats(*args, env={"LD_PRELOAD": str(BUILD / "test" / "failing_allocator.so"),
                                         "HATS_FAIL_ALLOCATION": str(number)})
            if "(failed)" not in done.stderr:
                break
            yield done
        self.assertGreater(number, 100)

    def test_many_inputs(self):
        self.write("d/a.json.gz", gzip.compress(b"")[:-1])
        self.write("d/notes.txt", b"")
        self.write("e/b.json", gzip.compress(b"")[:-1])
        (self.dir / "d/link").symlink_to("../e")
        for done in self.each_failure("verify", "--at", AT, "-j1", "--format", "jsonl", "--files-from", self.write("list", "d\n")):
            self.assertIn(done.returncode, (2, 4), done)
            if '{"summary":' in done.stdout:
                self.assertIn(inputs_of(done.stdout), (["(the command)"], ["d/a.json.gz", "d/link/b.json"]), done)

    def test_a_merge_that_lacks_a_shard(self):
        shares = [self.hats("verify", "--at", AT, "--shard", f"{index}/2", "--format", "jsonl", "absent") for index in (1, 2)]
        empty = self.write("empty", min(shares, key=lambda done: done.returncode).stdout)
        for done in self.each_failure("report", empty):
            self.assertIn(done.returncode, (2, 4), done)

    def test_a_report_in_a_file_is_whole_or_absent(self):
        saved = self.write("saved", 2 * json.dumps({"status": "VERIFIED", "exit_code": 0, "failures": []}))
        usual = self.hats("report", "--format", "jsonl", saved, exit=0).stdout
        out = self.dir / "out.jsonl"
        for done in self.each_failure("report", "-o", out, saved):
            if not out.exists():
                self.assertIn(done.returncode, (2, 4), done)
            elif out.read_text() != usual:
                self.assertIn(done.returncode, (2, 4), done)
                self.assertEqual(json.loads(out.read_text().splitlines()[-1])["summary"]["status"], "ERROR", done)
            out.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
