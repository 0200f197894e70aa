"""`--format html` as a user asks for it, for every kind of evidence, and the command on the page."""

import importlib
import json
import os
import shutil
import sys

from chains import START_MS, sealed
from hatstest import ACME_KEY, AT, CONFORMANCE, HATS, SOURCE, VALID, main
from pages import BUNDLES, MARKUP, BrowserCase

sys.path.append(str(SOURCE / "tests" / "extensions"))
h33, matrix = (importlib.import_module(f"{area}.fixtures") for area in ("h33", "matrix"))
NAMES = ["two  spaces.json", "it's.json", "$(touch ran)`touch ran`;*.json", "=1+1.json", "~#!.json", "-dash.json",
         "<script>]]>.json", "back\\slash\\x41.json", "\x1b[2J\x1b]0;title\x07.json", "line\nend\n",
         "\u202egpj.json", "no\u00a0break \u05d0\u05d1 \u00e9.json", os.fsdecode(b"latin-\xe9.json")]


class Commands(BrowserCase):
    def html(self, *args, exit, **options):
        return self.hats("verify", "--format", "html", "--at", AT, *args, exit=exit, **options).stdout

    def rerun(self, selector, more, exit, shell="bash"):
        """Runs the command as a reader would copy it."""
        copied = self.page.value(f"getSelection().selectAllChildren(document.querySelector('{selector}')); getSelection().toString()")
        return self.run_program(shell, "-c", f"{copied} {more}", exit=exit,
                                env={"PATH": f"{HATS.parent}:{os.environ['PATH']}"}).stdout

    def assert_page_and_command_agree(self, *args, status, exit, shells=("bash",)):
        self.open(self.html(*args, exit=exit))
        self.assertEqual(self.text("h1"), status)
        for shell in shells:
            again = json.loads(self.rerun("#reproduce pre", "--format json", exit, shell))
            self.assertIn(again["run_digest"], self.page.texts("#reproduce dd"), (args, shell))
        self.assertEqual([word.lower() for word in self.page.texts(".answers .sign")],
                         [answer["answer"] for answer in again["answers"].values()])

    def test_the_command_runs_whatever_the_names(self):
        key = self.write("key 'a' $HOME.pub.json", ACME_KEY.read_bytes())
        for name in NAMES:
            self.write(name, VALID.read_bytes())
            shells = ("bash", "zsh") + (("sh",) if name.isprintable() else ())
            self.assert_page_and_command_agree("--key", key.name, f"./{name}", status="VERIFIED", exit=0, shells=shells)
            self.assertTrue(self.text("header").replace("\n", "").replace("\u00a0", "").isprintable(), name)
        self.assertFalse((self.dir / "ran").exists())

    def test_a_batch_and_each_of_its_problems_can_be_repeated(self):
        for name in NAMES[:9]:
            self.write(f"the evidence/{name}", VALID.read_bytes())
        shutil.copy(BUNDLES / "node-deleted.json", self.dir / "the evidence" / NAMES[8])
        self.open(self.html("--key", ACME_KEY, "the evidence", exit=1))
        self.assertEqual(self.page.texts("h1, .subject"), ["FAILED", "8 of 9 inputs verified"])
        self.assertEqual(self.text("article h3 bdi"), r"the evidence/\u{1b}[2J\u{1b}]0;title\u{7}.json")
        summary = json.loads(self.rerun("#reproduce pre", "--format jsonl", 1).splitlines()[-1])["summary"]
        self.assertIn(summary["results_digest"], self.page.texts("#reproduce dd"))
        self.assertEqual(json.loads(self.rerun("article pre", "--format json", 1))["status"], "CHAIN_BREAK")

    def test_saved_results_give_the_same_bytes(self):
        for inputs in ([BUNDLES], [BUNDLES / "tampered-action.json"]):
            args = ("--key", ACME_KEY, *inputs)
            direct = self.html(*args, "--jobs", 1, exit=1)
            self.assertEqual(self.html(*args, "--jobs", 3, exit=1, env={"TZ": "Asia/Tokyo", "LC_ALL": "C.UTF-8"}), direct)
            self.hats("verify", "--format", "jsonl", "--at", AT, "-o", "saved.jsonl", *args, exit=1)
            self.hats("report", "--format", "html", "-o", "saved.html", "saved.jsonl", exit=1)
            self.assertEqual((self.dir / "saved.html").read_text(), direct)

    def test_a_missing_shard_is_an_error_with_no_command(self):
        self.hats("verify", "--format", "jsonl", "--at", AT, "--key", ACME_KEY, "--shard", "1/2", "-o", "1.jsonl", BUNDLES)
        self.open(self.hats("report", "--format", "html", "1.jsonl", exit=2).stdout)
        self.assertEqual((self.text("h1"), self.page.boxes(".good, pre")), ("ERROR", []))
        self.assertIn("missing shard", self.page.texts(".cause")[0])

    def test_a_sealed_log_with_an_altered_node(self):
        bundle = sealed(self, [START_MS + 60_000 * n for n in range(70)])
        bundle["nodes"][41]["action_type"] = "<script>]]>=1+1"
        self.write("altered.json", bundle)
        self.assert_page_and_command_agree("--key", "key.pub.json", "altered.json", status="FAILED", exit=1)
        self.assertIn("70 nodes, dated from 2026-05-15 00:00:00 to 2026-05-15 01:09:00 UTC. "
                      "Break at node 41, dated 2026-05-15 00:41:00 UTC.", self.text("figcaption"))
        self.assertIn("<script>]]>=1+1", self.text(".cause"))

    def test_a_signed_header_stays_text(self):
        self.need_signing()
        self.hats("keygen", "key", exit=0)
        self.write("app.log", "one\n")
        self.hats("seal", "--signing-key", "key.key", "--at", AT, "--tenant", MARKUP + "\u200f",
                  "--attribute", "note==1+1\u202e", "app.log", exit=0)
        self.assert_page_and_command_agree("--key", "key.pub.json", "app.log.hats.json", status="VERIFIED", exit=0)
        self.assertLessEqual({MARKUP + r"\u{200f}", r"=1+1\u{202e}"}, set(self.page.texts("#evidence dd")))

    def test_a_series(self):
        self.need_signing()
        self.hats("keygen", "key", exit=0)
        days = [f"{day}.log.hats.json" for day in range(3)]
        for day in range(3):
            self.hats("seal", "--signing-key", "key.key", "--at", AT, "--tenant", "acme",
                      *(["--after", days[day - 1]] if day else []), self.write(f"{day}.log", "one\n"), exit=0)
        self.open(self.html("--key", "key.pub.json", "--series", *days, exit=0))
        self.assertEqual(self.page.texts("h1, .subject"), ["VERIFIED", "3 of 3 inputs verified, and so is their series"])
        self.open(self.html("--key", "key.pub.json", "--series", days[0], days[2], exit=1))
        self.assertEqual(self.page.texts("h1, .subject"), ["FAILED", "2 of 2 inputs verified; their series is not"])
        self.assertIn("Whether later bundles exist", self.text("#not-checked"))
        self.assertIn("SERIES_BROKEN", self.rerun("article pre", "", 1))

    def test_a_changed_line(self):
        self.assert_page_and_command_agree("--key", ACME_KEY, "--payloads", CONFORMANCE / "logs" / "changed.log",
                                           BUNDLES / "spans.json", status="FAILED", exit=1)
        self.assertIn("line 4 of the log was changed", self.text(".cause"))

    def test_other_producers(self):
        self.need_feature("H33", "MATRIX")
        self.assert_page_and_command_agree(self.write("h33.json", h33.bundle()), status="PARTIAL", exit=3)
        self.assertIn("no chain of nodes", self.text("#chain"))
        self.assert_page_and_command_agree("--allow-unsigned", "h33.json", status="VERIFIED", exit=0)
        files = matrix.run_files(matrix.busy_store()[1])
        for name, content in files.items():
            self.write(f"I1/{name}", content)
        key = self.write("executor.pub", matrix.SIGNER.public.hex())
        self.assert_page_and_command_agree("--key", key, "I1", status="VERIFIED", exit=0)
        self.assertIn("The result gives no times.", self.text("figcaption"))
        (self.dir / "I1" / sorted(files)[1]).unlink()
        self.assert_page_and_command_agree("--key", key, "I1", status="FAILED", exit=1)
        self.assertEqual(self.text(".flag"), "Break at node 1")

    def test_errors(self):
        for args, words in ((["absent.json"], "absent.json"), ([BUNDLES / "cut-short.json"], "cut short"),
                            (["--jobs", "many", VALID], "--jobs")):
            self.open(self.html(*args, exit=2))
            self.assertEqual((self.text("h1"), self.page.boxes(".good, figure")), ("ERROR", []))
            self.assertIn(words, self.text(".cause"))


if __name__ == "__main__":
    main()
