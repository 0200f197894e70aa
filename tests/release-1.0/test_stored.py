"""Work goes on with the files that release 1.0 made. test_results.py verifies and reads them."""

import json
import platform
import shutil

import calls
import stored
from hatstest import AT, SOURCE, Case, built_formats, codes, main
from stored import TRUST


class Stored(Case):
    def setUp(self):
        super().setUp()
        self.dir = calls.copy_of_stored(self.dir)


class Sealing(Stored):
    def setUp(self):
        super().setUp()
        self.need_signing()
        for name in ("fixture.key", "encrypted.key"):
            self.write(name, (stored.KEYS / name).read_bytes()).chmod(0o600)

    def test_each_bundle_takes_more_lines(self):
        for name in ("plain", "salted", "per-line", "next"):
            with self.subTest(name):
                bundle, log = f"bundles/{name}.hats.json", self.dir / f"{name}.log"
                earlier = shutil.copy(self.dir / bundle, self.dir / "earlier.json")
                nodes = self.verify(*TRUST, bundle, exit=0)["nodes_total"]
                log.write_text(log.read_text() + json.dumps({"action_type": "PAY", "timestamp": AT}) + "\n")
                self.hats("append", "--signing-key", "fixture.key", "--at", AT, bundle, log, exit=0)
                result = self.verify(*TRUST, "--payloads", log, "--extends", earlier, bundle, exit=0)
                self.assertEqual(result["nodes_total"], nodes + 1)

    def test_the_encrypted_key_continues_the_series(self):
        seal = ["seal", "--signing-key", "encrypted.key", "--passphrase-file", "phrase", "--tenant", "acme",
                "--at", AT, "--after", "bundles/next.hats.json", "-o", "third.json", "plain.log"]
        self.write("phrase", "wrong\n")
        self.hats(*seal, exit=2)
        self.write("phrase", stored.PASSPHRASE + "\n")
        self.hats(*seal, exit=0)
        self.verify(*TRUST, "--series", "third.json", "bundles/plain.hats.json", "bundles/next.hats.json", exit=0)


class Keeping(Stored):
    def test_the_seed_gives_the_same_excerpt(self):
        done = self.hats("disclose", "bundles/salted.hats.json", "salted.log", "--lines", "2", exit=0)
        self.assertEqual(json.loads(done.stdout), json.loads((self.dir / "excerpt.json").read_text()))

    def test_a_key_of_the_trust_file_can_be_revoked(self):
        (signer,) = self.verify(*TRUST, "bundles/plain.hats.json", exit=0)["signers"]
        self.hats("trust", "revoke", *TRUST, "--at", "2026-02-01", signer, exit=0)
        self.assertIn("KEY_REVOKED", codes(self.verify(*TRUST, "bundles/plain.hats.json", exit=1)))

    def test_saved_results_give_every_report(self):
        for saved in (["result.json"], ["batch.json"], ["shard-1.jsonl", "shard-2.jsonl"]):
            for form in built_formats("text", "jsonl", "html", "junit"):
                with self.subTest(saved=saved, form=form):
                    self.assertIn("VERIFIED", self.hats("report", "--format", form, *saved, exit=0).stdout)

    def test_the_vendor_bundle_installs(self):
        self.need_feature("VENDOR")
        data = SOURCE / "tests/tools/plugin/data"
        env = {"HATS_HOME": str(shutil.copytree(data / "home", self.dir / "home"))}
        done = self.hats("plugin", "install", "--certifier", "lab", data / "acme-quirk-1.0.0.tar.gz", env=env)
        if platform.machine() != "x86_64":
            self.assertIn("another architecture", done.stdout + done.stderr)
            return
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("VERIFIED", self.hats("plugin", "verify", "acme/quirk@1.0.0", env=env, exit=0).stdout)


class Journal(Stored):
    def setUp(self):
        super().setUp()
        self.need_feature("JOURNAL")

    def ask(self, command, *args, exit=0):
        return json.loads(self.hats("journal", command, "--format", "json", "journal", *args, exit=exit).stdout)

    def runs(self):
        return [entry["seq"] for entry in self.ask("log") if entry["kind"] == "run"]

    def test_every_run_replays_although_the_stages_were_built_again(self):
        for seq, (evidence, by_hash, flags) in zip(self.runs(), stored.RUNS, strict=True):
            with self.subTest(evidence, seq=seq):
                if "--rules" in flags:
                    self.need_feature("RULES")
                if not evidence.startswith("bundles/"):
                    self.need_feature(evidence.partition("/")[0].upper())
                self.assertTrue(self.ask("replay", seq, evidence, *by_hash)["match"])

    def test_another_input_does_not_replay(self):
        outcome = self.ask("replay", self.runs()[3], "bundles/plain.hats.json", exit=1)
        self.assertFalse(outcome["match"])

    def assert_takes_a_run(self):
        earlier = self.runs()
        result = self.verify("--journal", "journal", *TRUST, "bundles/plain.hats.json", exit=0)
        self.assertEqual(self.runs(), [*earlier, result["journal"]["seq"]])
        self.assertTrue(self.ask("replay", result["journal"]["seq"], "bundles/plain.hats.json")["match"])
        self.assertTrue(self.ask("rebuild", "--checkpoint", "checkpoint.txt")["match"])
        self.hats("journal", "prove", "journal", earlier[0], "-o", "new-receipt.json", exit=0)
        self.hats("receipt", "verify", "--key", "journal/journal.pub.pem", "new-receipt.json", exit=0)

    def test_it_takes_another_run(self):
        self.assert_takes_a_run()

    def test_it_takes_another_run_without_its_derived_state(self):
        shutil.rmtree(self.dir / "journal/derived")
        self.ask("rebuild")
        self.assert_takes_a_run()


if __name__ == "__main__":
    main()
