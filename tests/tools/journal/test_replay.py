"""`hats journal replay`."""

import json
import shutil
import sys

from hatstest import CONFORMANCE, SANITIZED, SOURCE, TEST_PLUGINS, VALID, main
from journaltest import BUNDLES, FORK, KEY, SHORTER, JournalCase

sys.path.insert(0, str(SOURCE / "tests" / "extensions" / "matrix"))
import fixtures as matrix  # noqa: E402

CORE = "version: 1\nreader: schema\nchecks: [chain, signature, temporal]\nframe: frame\n"
TRUST = (CONFORMANCE / "trust" / "pinned.yaml").read_text()


class Replay(JournalCase):
    def seq(self, *args, **options):
        return self.record(*args, **options)["journal"]["seq"]

    def test_after_the_files_have_changed(self):
        self.write("trust.yaml", TRUST)
        self.write("own.yaml", CORE + "extensions: [trust, history]\n")
        seq = self.seq("--pipeline", "./own.yaml", "--trust", "trust.yaml", VALID, exit=0)
        self.write("trust.yaml", "signers: []\n")
        (self.dir / "own.yaml").unlink()
        (self.journal / "journal.key").unlink()
        (self.dir / "tmp").mkdir()
        outcome = self.ask("replay", seq, VALID, cwd="/", env={"TMPDIR": str(self.dir / "tmp")})
        self.assertEqual((outcome["match"], outcome["status"], outcome["differences"]), (True, "VERIFIED", []))
        self.assertEqual(list((self.dir / "tmp").iterdir()), [])

    def test_a_file_that_the_pipeline_names(self):
        self.need_feature("RULES")
        self.write("rules/house.yaml", "version: 1\nrules:\n  - {code: ODD, message: Odd., allow: [NOTHING]}\n")
        shutil.copy(TEST_PLUGINS / "journal_reads_file.so", self.dir / "stage.so")
        self.write("conf/note.txt", "not kept")
        stages = "  - plugin: rules\n    with: {file: ../rules/house.yaml}\n  - plugin: ../stage.so\n    isolation: none\n    with: {rules: note.txt}\n"
        self.write("conf/own.yaml", CORE + "extensions:\n  - trust\n" + stages)
        seq = self.seq("--pipeline", "conf/own.yaml", *KEY, VALID, exit=1)
        shutil.rmtree(self.dir / "rules")
        self.assertEqual(self.ask("replay", seq, VALID)["differences"], [])

    def test_a_file_that_the_pipeline_names_in_full(self):
        self.need_feature("RULES")
        rules = self.write("house.yaml", "version: 1\nrules:\n  - {code: ODD, message: Odd., allow: [NOTHING]}\n")
        own = self.write("own.yaml", CORE + "extensions: [trust, {plugin: rules, with: {file: %s}}]\n" % rules)
        seq = self.seq("--pipeline", own, *KEY, VALID, exit=1)
        rules.unlink()
        self.command("replay", seq, VALID)

    def test_with_the_head_and_the_time_of_that_day(self):
        short = self.seq(*KEY, *SHORTER, exit=0)
        early = self.seq(*KEY, VALID, at="2020-01-01", exit=1)
        self.seq(exit=0)
        fork = self.seq(*KEY, FORK, exit=1)
        self.assertEqual(self.ask("replay", short, SHORTER[1])["status"], "VERIFIED")
        self.assertEqual(self.ask("replay", early, VALID)["status"], "FAILED")
        self.assertIn("FAILED", self.command("replay", fork, FORK).stdout)

    def test_another_input_does_not_match(self):
        outcome = self.ask("replay", self.seq(), BUNDLES / "valid-respelt.json", exit=1)
        self.assertEqual((outcome["match"], outcome["differences"]), (False, ["the input"]))

    def test_a_log_is_known_by_hash_alone(self):
        log, spans = self.dir / "service.log", BUNDLES / "spans.json"
        shutil.copy(CONFORMANCE / "logs" / "service.log", log)
        seq = self.seq(*KEY, "--payloads", log, spans, exit=0)
        self.assertNotIn(log.read_bytes().splitlines()[0], self.file.read_bytes())
        self.command("replay", seq, spans)
        moved = log.rename(self.dir / "moved.log")
        self.assertIn("give --payloads again", self.command("replay", seq, spans, exit=2).stderr)
        self.command("replay", seq, spans, "--payloads", moved)
        changed = self.ask("replay", seq, spans, "--payloads", CONFORMANCE / "logs" / "changed.log", exit=1)
        self.assertEqual(changed["differences"], ["the file for payloads"])
        self.command("replay", seq, spans, "--payloads", moved, "--excerpt", moved, exit=2)

    def test_a_directory_of_logs_that_has_moved(self):
        self.write("logs/service.log", (CONFORMANCE / "logs" / "service.log").read_bytes())
        bundle = self.write("service.log.hats.json", (BUNDLES / "spans.json").read_bytes())
        seq = self.seq(*KEY, "--payloads", "logs", bundle, exit=0)
        self.command("replay", seq, bundle, "--payloads", (self.dir / "logs").rename(self.dir / "moved"))
        self.command("replay", seq, bundle, "--payloads", self.dir, exit=2)

    def test_no_secret_is_kept(self):
        self.need_signing()
        self.hats("keygen", "acme", exit=0)
        self.write("a.log", "one\ntwo\n")
        self.hats("seal", "--signing-key", "acme.key", "--tenant", "t", "--salted", "-o", "a.json", "a.log", exit=0)
        (seed,) = self.dir.glob("*seed*")
        seq = self.seq("--key", "acme.pub.json", "--payloads", "a.log", "a.json", at="now", exit=0)
        self.record("--key", "acme.key", "a.json", exit=2)
        self.record("--trust", seed, "a.json", exit=2)
        self.record("--salt-seed", json.loads(seed.read_text())["seed"], "--payloads", "a.log", "a.json", exit=2)
        self.assertEqual([entry["kind"] for entry in self.ask("log")].count("file"), 2)
        for path, member in ((seed, "seed"), (self.dir / "acme.key", "secret")):
            self.assertNotIn(json.loads(path.read_text())[member][:32].encode(), self.file.read_bytes())
        self.command("replay", seq, "a.json")
        self.command("replay", seq, "a.json", "--salt-seed", seed.rename(self.dir / "moved"))

    def matrix_run(self):
        for name, content in matrix.run_files(matrix.messages()).items():
            self.write(f"run/{name}", content)
        return self.dir / "run"

    def test_a_matrix_run_after_its_key_is_gone(self):
        self.need_feature("MATRIX")
        run, key = self.matrix_run(), self.write("signer.pub", matrix.SIGNER.public.hex())
        seq = self.seq("--key", key, run, exit=0)
        self.assertIn("keeps", self.command("replay", seq, run, "--key", key, exit=2).stderr)
        key.unlink()
        self.command("replay", seq, run.rename(self.dir / "moved"))

    def test_only_files_that_differ_are_named(self):
        self.need_feature("MATRIX")
        run, key = self.matrix_run(), self.write("signer.pub", matrix.SIGNER.public.hex())
        pairs = matrix.busy_store()[0].sealed()
        for name, contents in matrix.pebble([pairs]).items():
            self.write(f"store/{name}", contents)
        seq = self.seq("--key", key, "--store", self.write("dump", matrix.dump(pairs)), run, exit=3)
        self.assertEqual(self.ask("replay", seq, run, "--store", "store", exit=1)["differences"],
                         ["the input", "the file for store"])

    def test_no_private_key_of_matrix_is_kept(self):
        self.need_feature("MATRIX")
        run, public, private = self.matrix_run(), matrix.SIGNER.public.hex(), matrix.SIGNER.seed.hex()
        slip, good = self.write("slip.pub", private), self.write("good.pub", public)
        pair = self.write("pair.json", {"public_key": public, "seed": private})
        self.assertNotIn(self.record("--key", slip, run)["status"], ("VERIFIED", "ERROR"))
        self.seq("--key", good, "--key", slip, run, exit=0)
        seq = self.seq("--key", pair, run, exit=0)
        self.assertNotIn(private.encode(), self.file.read_bytes())
        moved = pair.rename(self.dir / "moved.json")
        self.assertIn("give --key again", self.command("replay", seq, run, exit=2).stderr)
        self.command("replay", seq, run, "--key", moved)

    def test_a_rejection_by_files_that_are_gone(self):
        self.need_feature("RULES")
        trust = self.write("trust.yaml", "signers: []\n")
        rules = self.write("house.yaml", "version: 1\nrules:\n  - {code: ODD, message: Odd., allow: [NOTHING]}\n")
        seq = self.seq("--trust", trust, "--rules", rules, VALID, exit=1)
        trust.unlink()
        rules.unlink()
        self.assertEqual(self.ask("replay", seq, VALID)["status"], "FAILED")

    def test_a_strangers_file_is_not_kept(self):
        self.write("conf/secret.txt", "a secret of the plugin")
        shutil.copy(TEST_PLUGINS / "journal_reads_file.so", self.dir / "stage.so")
        stage = "  - plugin: ../stage.so\n    isolation: none\n    with: {rules: secret.txt}\n"
        self.write("conf/own.yaml", CORE + "extensions:\n  - trust\n" + stage)
        seq = self.seq("--pipeline", "conf/own.yaml", *KEY, VALID, exit=0)
        self.assertNotIn(b"a secret of the plugin", self.file.read_bytes())
        self.command("replay", seq, VALID, cwd="/")
        self.write("conf/secret.txt", "another")
        self.assertEqual(self.ask("replay", seq, VALID, exit=1)["differences"], ["the file for rules"])

    def test_an_isolated_stage_and_then_without_it(self):
        self.need_feature("ISOLATION", "RULES")
        shutil.copy(TEST_PLUGINS / "journal_reads_file.so", self.dir / "stage.so")
        self.write("house.yaml", "version: 1\nrules:\n  - {code: ODD, message: Odd., allow: [NOTHING]}\n")
        stages = "  - {plugin: rules, with: {file: house.yaml}}\n  - {plugin: ./stage.so, with: {rules: note.txt}}\n"
        if SANITIZED:  # a worker may not load the sanitizer's library
            stages = stages.replace("./stage.so,", "./stage.so, isolation: none,")
        self.write("note.txt", "not kept")
        seq = self.seq("--pipeline", self.write("own.yaml", CORE + "extensions:\n  - trust\n" + stages), *KEY, VALID, exit=1)
        (self.dir / "house.yaml").unlink()
        self.command("replay", seq, VALID)
        for name in ("note.txt", "stage.so"):
            (self.dir / name).unlink()
            told = self.command("replay", seq, VALID, exit=2).stderr
            self.assertRegex(told, f"the run read {self.dir.resolve()}/(./)?{name}, .* put it back")

    def test_what_cannot_be_repeated_says_so(self):
        self.assertIn("no run", self.command("replay", 0, VALID, exit=2).stderr)
        self.assertIn("ended in an error", self.command("replay", self.seq("absent"), VALID, exit=2).stderr)
        self.command("replay", self.seq(), "absent", exit=2)


if __name__ == "__main__":
    main()
