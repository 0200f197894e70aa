"""hats trail anchor and hats trail checkpoint, on a trail with no recorder running."""

import base64
import json
import shutil
import socket
import subprocess
import time

from anchortest import AnchorCase
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from hatstest import main
from witnessing import (
    WITNESS,
    Signer,
    Witness,
    bad_replies,
    cosigned_times,
    sha256,
    verifier_key,
    wait_for,
)

VERIFIED = ("VERIFIED", [])


class Settings(AnchorCase):
    def listed(self):
        return [(row["kind"], row["url"]) for row in json.loads(self.anchor("--format", "json").stdout)]

    def test_adding_listing_and_removing(self):
        self.assertIn("no witness", self.anchor().stdout)
        witness, tsa = self.start_witness(), self.serve_authority()
        self.anchor(*witness.flags, *tsa.flags)
        self.anchor("--witness", witness.url.replace("//", "//user:secret@") + "/", "--witness-key", witness.key)
        self.assertEqual(self.listed(), [("authority", tsa.url + "/"), ("witness", witness.url + "/")])
        self.assertIn(f"witness {witness.url}/ {witness.key}\n", self.anchor().stdout)
        witness.stop()
        self.record_once("one")
        self.assertEqual(list(self.alarms()), ["witness"])
        self.assertNotIn("secret", json.dumps(self.info()))
        self.anchor("--remove", witness.url)
        self.assertEqual((self.listed(), self.alarms()), ([("authority", tsa.url + "/")], {}))
        self.anchor("--remove", witness.url, exit=2)

    def test_what_fails_its_trial_is_not_saved(self):
        witness, tsa, other = self.start_witness(), self.serve_authority(), self.serve_authority("other")
        stranger = Witness(self.dir / "stranger").start()
        self.addCleanup(stranger.stop)
        for flags, message in [
            (("--witness", stranger.url, "--witness-key", stranger.key), f"hats witness add DIR {self.log_key}"),
            (("--witness", witness.url, "--witness-key", stranger.key), "check that verifier key"),
            (("--witness", witness.url, "--witness-key", self.log_key), "a log's key"),
            (("--witness", "ftp://127.0.0.1", "--witness-key", witness.key), "http://"),
            (("--witness", witness.url), "give both"),
            (("--certificates", tsa.authority.pem), "give both"),
            ((*witness.flags, "--authority", tsa.url, "--certificates", other.authority.pem), "do not back"),
            ((*witness.flags, "--once"), "separate commands"),
            (("--timeout", "1s"), "when you add it"),
            (("--once",), "no witness or authority"),
        ]:
            self.assertIn(message, self.anchor(*flags, exit=2).stderr)
        self.assertEqual(self.listed(), [])

    def test_bad_replies_raise_an_alarm_and_store_nothing(self):
        witness, elsewhere = self.agreeable_witness(), self.agreeable_witness()
        self.anchor(*witness.flags)
        self.record_once("one")
        [stored] = self.trail.glob("*.checkpoint")
        stored.unlink()
        good, signer = witness.answer, Signer("agreeable", WITNESS)
        sizes = iter(range(1000))

        def size_reply(text, content_type="text/x.tlog.size"):
            return lambda handler, _: handler.reply(409, text(), Content_Type=content_type)

        replies = {**bad_replies(elsewhere.url),
                   "another text": (lambda handler, _: handler.reply(200, signer.cosign("other\n", 1)), "does not hold"),
                   "no size": (size_reply(lambda: "-1\n"), "status 409"),
                   "another type": (size_reply(lambda: "99\n", "text/html"), "status 409"),
                   "restless": (size_reply(lambda: f"{1 + next(sizes) % 2}\n"), "keeps changing"),
                   "refuses the empty tree": (lambda handler, _: handler.reply(422, "no"), "status 422")}
        settings = self.trail / ".recorder/anchors.json"
        [setting] = json.loads(settings.read_text())
        for name, (witness.answer, message) in replies.items():
            with self.subTest(name):
                settings.write_text(json.dumps([{**setting, "timeout_ms": 200 if message == "timed out" else 120000}]))
                self.assertNotIn("\x1b", self.anchor("--once", exit=1, env={"http_proxy": elsewhere.url, "no_proxy": ""}).stderr)
                self.assertEqual(list(self.alarms()), ["witness"])
                self.assertRegex(self.alarms()["witness"], message)
                self.assertFalse(stored.exists())
        witness.answer = good
        self.anchor("--once")
        self.assertEqual((self.alarms(), elsewhere.paths), ({}, []))
        self.assertEqual(self.verdict(witnesses=[witness]), VERIFIED)

    def test_cosignatures_are_merged_and_the_earliest_stays(self):
        self.record_once("one")
        self.record_once("two")
        agreeable = self.agreeable_witness()
        agreeable.seconds = first = int(time.time()) - 1
        self.anchor(*agreeable.flags)
        self.anchor("--once")
        agreeable.seconds += 100
        ours = self.add_witness()
        self.assertEqual(ours.size(self.origin), 0)  # so the trial passed no segment by
        damaged = self.write("trail/0000000000.checkpoint", "damaged")
        self.anchor("--once")
        for path, expected in zip(sorted(self.trail.glob("*.checkpoint")), (first + 100, first), strict=True):
            text, lines = path.read_text().split("\n\n")
            self.assertEqual(cosigned_times(agreeable.key, text + "\n", lines), [expected])
            self.assertEqual(len(cosigned_times(ours.key, text + "\n", lines)), 1)
        self.assertEqual([path.read_text() for path in self.trail.glob(f".recorder/{damaged.name}.*")], ["damaged"])
        self.assertEqual(self.verdict(witnesses=[ours, agreeable]), VERIFIED)

    def test_a_second_authority_stands_in_for_the_first(self):
        first, second = self.serve_authority("first"), self.serve_authority("second")
        self.anchor(*first.flags)
        self.anchor(*second.flags)
        self.assertEqual(len(self.listed()), 2)
        first.answer = lambda handler, _: handler.reply(503, "later")
        self.record_once("one")
        self.assertEqual(self.verdict(authority=second), VERIFIED)

    def test_a_wrong_clock_raises_an_alarm(self):
        witness, tsa = self.agreeable_witness(), self.serve_authority()
        self.anchor(*witness.flags)
        witness.seconds = 2**63 - 1
        self.record_once("one")
        self.assertIn("ahead of", self.alarms()["clock"])
        witness.seconds, tsa.at = None, "2021-01-01T00:00:00Z"
        self.assertIn("behind this machine", self.anchor(*tsa.flags).stderr)
        self.record_once("two")
        self.assertRegex(self.alarms()["clock"], "authority .* behind")
        tsa.at = None
        self.record_once("three")
        self.assertEqual(self.alarms(), {})

    def test_a_checkpoint_pins_a_trail_that_has_no_network(self):
        self.assertIn("no segment", self.hats("trail", "checkpoint", "trail", "--sealed", exit=2).stderr)
        shutil.copytree(self.trail, self.dir / "snapshot")
        self.record_once("one", "two")
        note = self.hats("trail", "checkpoint", "trail", exit=0).stdout
        self.assertEqual(self.start_witness().post("old 0\n\n" + note)[0], 200)  # so the log's signature holds
        self.write("kept", note)
        self.assertEqual(self.verdict("--checkpoint", "kept"), VERIFIED)
        recorder = self.start_recorder()
        size = self.feed(3)
        self.assertGreaterEqual(int(self.hats("trail", "checkpoint", "trail", exit=0).stdout.split("\n")[1]), size)
        self.assertEqual(self.hats("trail", "checkpoint", "trail", "--sealed", exit=0).stdout, note)
        self.stop(recorder)
        shutil.rmtree(self.trail)
        (self.dir / "snapshot").rename(self.trail)
        self.record_once()
        self.assertEqual(self.verdict("--checkpoint", "kept"), ("FAILED", ["HISTORY_REWRITTEN"]))

    def start_sigsum_witness(self, log_public):
        if not shutil.which("sigsum-witness"):
            self.skipTest("sigsum-witness is not installed; it is in Debian's sigsum-go")
        self.write("log.pub", Ed25519PublicKey.from_public_bytes(log_public).public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH))
        self.run_program("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "sigsum", exit=0)
        public = base64.b64decode((self.dir / "sigsum.pub").read_text().split()[1])[-32:]
        place = self.start_witness("place")  # for an address that is free
        place.stop()
        process = subprocess.Popen(["env", "GODEBUG=httpmuxgo121=0", "sigsum-witness", "-k", "sigsum", "--log-key", "log.pub",
                                    "--state-file", "state", f"{place.host}:{place.port}"], cwd=self.dir, stderr=subprocess.DEVNULL)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)

        def is_listening():
            with socket.socket() as probe:
                return probe.connect_ex((place.host, place.port)) == 0

        wait_for(is_listening, "sigsum-witness")
        place.key = verifier_key("sigsum.org/v1/witness/" + sha256(public).hex(), WITNESS, public)
        return place

    def test_sigsum_witness_cosigns_and_openssl_stamps(self):
        shutil.rmtree(self.trail)
        (self.dir / "web1.pub.json").unlink()
        self.make_trail("--origin", "sigsum.org/v1/tree/{log-key-hash}")
        sigsum = self.start_sigsum_witness(base64.b64decode(self.log_key.split("+", 2)[2])[1:])
        tsa = self.serve_authority()
        self.anchor("--witness", sigsum.url, "--witness-key", sigsum.key, *tsa.flags)
        for count in (1, 70, 5):
            self.record_once(*(f"line {number} of {count}" for number in range(count)))
        self.assertEqual(self.alarms(), {})
        self.assert_each_segment_has(".checkpoint", ".tsr")
        self.assertEqual(self.verdict(witnesses=[sigsum], authority=tsa), VERIFIED)


if __name__ == "__main__":
    main()
