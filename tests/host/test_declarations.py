"""What a stage declares reaches help, explanations, the search for files and the journal."""

import json
import os
import re
import shutil

from fixtures import pipeline
from hatstest import (
    ACME_KEY,
    AT,
    BUILD,
    CONFORMANCE,
    SOURCE,
    TEST_PLUGINS,
    VALID,
    Case,
    codes,
    has_feature,
    main,
    need_feature,
)

KEY = ("--key", ACME_KEY)
CONF = BUILD / "share" / "hats" / "conf"
ISOLATIONS = ["none", *(["process"] if has_feature("ISOLATION") else [])]


class ThirdParty(Case):
    def use(self, build="declaring", isolation="none"):
        (self.dir / "stage.so").unlink(missing_ok=True)
        shutil.copy(TEST_PLUGINS / f"{build}.so", self.dir / "stage.so")
        stage = {"plugin": "./stage.so", "isolation": isolation}
        return ("--pipeline", self.write("own.yaml", pipeline(extensions=["trust", "payload", stage])))

    def test_help_and_explanations(self):
        for isolation in ISOLATIONS:
            own = self.use(isolation=isolation)
            shown = self.hats("verify", *own, "--help", exit=0).stdout
            self.assertRegex(shown, r"Options of the stage declaring:\n  --notes BUNDLE.notes +notes on")
            self.assertNotIn("\x1b", shown)
            self.assertIn("What to do: Read it too.", self.hats("explain", *own, "note_seen", exit=0).stdout)
            self.assertEqual(self.hats("explain", *own, exit=0).stdout, self.hats("explain").stdout + "NOTE_SEEN\n")
        self.hats("explain", "NOTE_SEEN", exit=2)
        stage = json.loads(self.hats("pipeline", "show", "--format", "json", own[1], exit=0).stdout)["stages"][-1]
        self.assertEqual(stage["codes"], ["NOTE_SEEN"])
        self.assertEqual([option["name"] for option in stage["options"] if option["public"]], ["list", "salt-seed"])

    def test_its_option_is_its_own_whatever_ours_are_called(self):
        self.verify(*self.use(), *KEY, "--kind", "anything", VALID, exit=0)

    def test_a_file_beside_the_bundle_is_found_and_is_about_that_bundle_alone(self):
        cases = json.loads((CONFORMANCE / "log-cases.json").read_text())["cases"]
        args = next(case["args"] for case in cases if case["exit"] == 0 and "--payloads" in case["args"])
        bundle = shutil.copy(CONFORMANCE / args[-1], self.dir / "a.json")
        log = ("--payloads", CONFORMANCE / args[args.index("--payloads") + 1])
        for isolation in ISOLATIONS:
            own = self.use(isolation=isolation)
            self.assertEqual(self.verify(*own, *KEY, *log, bundle, exit=0)["warnings"], [])
            notes = self.write("a.json.notes", "a note")
            self.assertEqual(codes(self.verify(*own, *KEY, *log, bundle, exit=0), "warnings"), ["NOTE_SEEN"])
            self.assertIn("--notes is about one bundle", self.hats("verify", *own, "--notes", notes, bundle, VALID, exit=2).stderr)
            notes.unlink()

    def journal(self, *args):
        need_feature("JOURNAL")
        self.hats("journal", "init", "audit", "--actor", "a", exit=0)
        return self.verify("--journal", "audit", *self.use(), *KEY, *args, VALID, exit=0)["journal"]["seq"]

    def test_a_journal_keeps_what_is_public_but_no_secret_of_ours(self):
        self.journal("--list", self.write("list", "for all to see"), "--notes", self.write("notes", "for few to see"),
                     "--own-key", self.write("key", "for few to see too"))
        kept = (self.dir / "audit" / "journal.hats").read_bytes()
        self.assertEqual((b"for all to see" in kept, b"for few to see" in kept), (True, False))
        alone = self.write("alone.yaml", pipeline(extensions=["trust", "history", {"plugin": "./stage.so", "isolation": "none"}]))
        again = self.verify("--journal", "audit", "--pipeline", alone, *KEY, "--salt-seed", self.write("seed", "a secret seed"), VALID, exit=0)
        self.assertNotIn(b"a secret seed", (self.dir / "audit" / "journal.hats").read_bytes())
        self.assertEqual(again["stages"][-1]["facts"], {"earlier": f"3:{again['content_hash']}"})

    def test_a_replay_tells_a_newer_stage_from_other_findings(self):
        seq = self.journal("--notes", self.write("notes", "a note"))

        def replay(*flags, exit):
            return self.hats("journal", "replay", "audit", seq, VALID, *flags, exit=exit).stdout

        self.assertTrue(json.loads(replay("--format", "json", exit=0))["same_run_digest"])
        self.use("declaring-newer")
        self.assertIn("another version of a stage gives the same findings", replay(exit=0))
        outcome = json.loads(replay("--format", "json", exit=0))
        self.assertEqual((outcome["match"], outcome["same_run_digest"]), (True, False))
        self.assertIn("the version of the stage declaring", outcome["differences"])
        self.write("notes", "another note")
        self.assertIn("MISMATCH", replay(exit=1))
        self.write("notes", "a note")
        self.use("declaring-changed")
        self.assertIn("MISMATCH", replay(exit=1))

    def test_each_frame_refuses_a_reader_that_it_does_not_know(self):
        reader = {"plugin": str(TEST_PLUGINS / "declaring.so"), "isolation": "none", "core": "foreign"}
        frames = {re.search(r"^frame: (\S+)", path.read_text(), re.MULTILINE)[1] for path in CONF.glob("*.yaml")}
        self.assertIn("frame", frames)
        for frame in frames:
            own = self.write("own.yaml", {"version": 1, "reader": reader, "frame": frame})
            error = self.verify("--pipeline", own, self.write("empty", ""), exit=2)["error"]
            self.assertIn(f'the frame stage "{frame}" does not know the reader "declaring"', error)


class Shipped(Case):
    def test_help_and_the_manual_have_every_option_of_every_stage(self):
        shown = " ".join(self.hats("verify", "--help", exit=0).stdout.split())
        manual = (BUILD / "share" / "man" / "man1" / "hats-verify.1").read_text().replace("\\", "")
        options = [option for path in CONF.glob("*.yaml")
                   for stage in json.loads(self.hats("pipeline", "show", "--format", "json", path, exit=0).stdout)["stages"]
                   for option in stage["options"]]
        self.assertGreater(len(options), 10)
        for option in options:
            self.assertIn(f"--{option['name']} ", shown)
            self.assertIn(option["help"], shown)
            self.assertIn(f"--{option['name']}", manual)

    def test_an_option_adds_its_stage_without_a_file_for_that(self):
        need_feature("RULES")
        for folder in ("bin", "lib", "share/hats"):
            shutil.copytree(BUILD / folder, self.dir / "copy" / folder, symlinks=True)
        (self.dir / "copy/share/hats/conf/rules.yaml").unlink()
        rules = self.write("rules.yaml", "version: 1\nrules:\n  - {code: ODD, message: Odd., allow: [NOTHING]}\n")
        args = ("--format", "json", "--at", AT, *KEY, "--rules", rules, VALID)
        added = self.run_program(self.dir / "copy/bin/hats", "verify", *args, exit=1).stdout
        self.assertEqual(added, self.hats("verify", "--pipeline", "rules", *args, exit=1).stdout)
        self.assertIn("no stage of", self.hats("verify", "--pipeline", "default", *args, exit=2).stderr)

    def test_conf_names_the_installed_pipelines_unless_the_file_is_there(self):
        command = (BUILD / "bin" / "hats-host", "--pipeline", "conf/default.yaml", "--at", AT, *KEY, VALID)
        self.run_program(*command, exit=0)
        self.write("conf/default.yaml", pipeline(extensions=[]))
        self.assertIn("no stage of conf/default.yaml takes", self.run_program(*command[:5], "--signer", "0" * 64, VALID, exit=2).stderr)
        self.assertIn("conf/other.yaml: cannot open", self.hats("pipeline", "check", "conf/other.yaml", exit=2).stderr)


class Header(Case):
    def test_its_example_verifies_and_survives_a_missing_file(self):
        header = (SOURCE / "host" / "include" / "hats" / "hats.h").read_text()
        example = "\n".join(re.findall(r"^ \*     (.*)", header.split("*/")[0], re.MULTILINE))
        source = self.write("example.c", "#include <hats/hats.h>\n#include <stdio.h>\nint main(void) {\n"
                            f"const int64_t now_ms = 1778855400000;\n{example}\nreturn exit_code;\n}}\n")
        sanitize = [f"-fsanitize={os.environ['HATS_SANITIZE']}"] if os.environ.get("HATS_SANITIZE") else []
        self.run_program("cc", "-std=c11", "-Wall", "-Werror", *sanitize, "-I", BUILD / "include", source, "-o", "example",
                         "-L", BUILD / "lib", "-lhats", f"-Wl,-rpath,{BUILD / 'lib'}",
                         f"-Wl,-rpath-link,{BUILD / 'lib/hats/private'}", exit=0)
        self.assertIn("bundle.json: cannot open", self.run_program(self.dir / "example", exit=2).stderr)
        shutil.copy(VALID, self.dir / "bundle.json")
        self.assertIn("acme.pub.json: cannot open", self.run_program(self.dir / "example", exit=2).stderr)
        shutil.copy(ACME_KEY, self.dir)
        self.run_program(self.dir / "example", exit=0)


if __name__ == "__main__":
    main()
