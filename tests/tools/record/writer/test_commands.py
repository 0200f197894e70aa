"""hats trail init, info and key."""

import base64
import hashlib
import os
import stat
import time
import uuid

from hatstest import HATS, main
from trails import START
from writing import SECOND, Refused, WriterCase


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


class Init(WriterCase):
    def init(self, *flags, name="web2", exit=0):
        self.trail = self.dir / "second"
        return self.hats("trail", "init", "second", "--name", name, *flags, exit=exit)

    def test_the_defaults(self):
        info = self.info(exit=0)
        self.assertEqual(uuid.UUID(info["trail_id"]).version, 4)
        self.assertEqual((info["name"], info["tenant"], info["origin"]), ("web1", "web1", f"hats/web1/{info['trail_id']}"))
        name, key_id, key = info["log_key"].split("+", 2)
        key = base64.b64decode(key)
        self.assertEqual((name, key[0], key_id), (info["origin"], 1, hashlib.sha256(f"{name}\n".encode() + key).hexdigest()[:8]))
        self.record("line\n")
        self.assertEqual(self.segments()[0].key_id, info["key_id"])
        self.assert_verifies()

    def test_lines_are_private_until_the_directory_is_shared_with_a_group(self):
        self.record("line\n")
        self.assertEqual({mode(self.trail), mode(self.home)}, {0o700})
        self.assertEqual({mode(path) for path in self.trail.rglob("*") if path.is_file()}, {0o600})
        for shared, expected in ((0o755, 0o600), (0o2750, 0o640)):
            self.trail.chmod(shared)
            self.record("line\n")
            self.assertEqual(mode(max(self.trail.glob("*.zst"))), expected)

    def test_a_given_key_stays_where_it_is_and_may_be_encrypted(self):
        self.write("words", "open sesame\n")
        self.hats("keygen", "web2", "--passphrase-file", "words", exit=0)
        self.assertIn("--passphrase-file", self.init("--signing-key", "web2.key", exit=2).stderr)
        self.init("--signing-key", "web2.key", "--passphrase-file", "words", "--tenant", "cafe\u0301", "--origin", "example.com/log")
        self.assertEqual([path.name for path in self.trail.glob(".recorder/*.key")], ["log.key"])
        self.assertEqual((self.info()["tenant"], self.info()["origin"]), ("caf\u00e9", "example.com/log"))
        self.assertRaisesRegex(Refused, "web2.key.*passphrase", self.writer)
        self.writer(passphrase="open sesame").finish()
        self.assert_verifies()

    def test_a_new_key_is_encrypted_on_request(self):
        self.init("--passphrase-file", self.write("words", "open sesame\r\n"))
        self.assertRaisesRegex(Refused, "passphrase", self.writer)
        self.writer(passphrase="open sesame")

    def test_an_origin_made_from_the_log_key(self):
        self.run_program("openssl", "genpkey", "-algorithm", "ed25519", "-out", "log.pem", exit=0)
        self.run_program("openssl", "pkey", "-in", "log.pem", "-pubout", "-outform", "DER", "-out", "log.der", exit=0)
        public = (self.dir / "log.der").read_bytes()[-32:]
        self.init("--log-key", "log.pem", "--origin", "sigsum.org/v1/tree/{log-key-hash}")
        self.assertEqual(self.info()["origin"], "sigsum.org/v1/tree/" + hashlib.sha256(public).hexdigest())
        self.assertTrue(self.info()["log_key"].endswith("+" + base64.b64encode(b"\1" + public).decode()))

    def test_the_first_event_names_the_trail_that_is_replaced(self):
        self.record("old\n")
        old = self.info()["origin"]
        (self.home / "trail.json").unlink()
        self.assertIn("another origin", self.init("--replaces", "trail", "--origin", old, exit=2).stderr)
        self.init("--replaces", "trail")
        self.record("new\n")
        self.record("newer\n")
        self.assertEqual([segment.events("watching")[0].get("replaces") for segment in self.segments()], [old, None])

    def test_a_refusal_leaves_nothing_behind(self):
        self.write("occupied/file", "")
        before = {path: path.is_file() and path.read_bytes() for path in self.dir.rglob("*")}
        for words, why in (
            (["trail", "--name", "again"], "a trail here already"),
            (["occupied", "--name", "a"], "not empty"),
            (["occupied/file", "--name", "a"], "Not a directory"),
            (["no/parent", "--name", "a"], "cannot create"),
            (["new", "--name", "web1"], "web1.pub.json: already exists"),
            (["new"], "--name"),
            (["new", "--name", "../a"], "cannot be a trail's name"),
            (["new", "--name", "a" * 65], "cannot be a trail's name"),
            (["new", "--name", "a", "--tenant", "a\tb"], "tenant"),
            (["new", "--name", "a", "--origin", "a+b"], "cannot be an origin"),
            (["new", "--name", "a", "--replaces", "occupied"], "no trail can be read"),
            (["new", "--name", "a", "--signing-key", "web1.pub.json"], "public key"),
            (["new", "--name", "a", "--log-key", "web1.pub.json"], "web1.pub.json"),
        ):
            with self.subTest(words):
                self.assertIn(why, self.hats("trail", "init", *words, exit=2).stderr)
        full = self.run_program("bash", "-c", 'ulimit -f 16; "$0" trail init new --name a', HATS, exit=2)
        self.assertIn("too large", full.stderr)
        self.assertEqual({path: path.is_file() and path.read_bytes() for path in self.dir.rglob("*")}, before)

    def test_an_empty_directory_made_under_a_loose_umask(self):
        (self.dir / "second").mkdir()
        (self.dir / "second").chmod(0o775)
        self.init()
        self.record("line\n")


class Info(WriterCase):
    def test_a_running_recorder(self):
        self.assertEqual([self.info()[name] for name in ("running", "pid", "segments", "last_closed")], [False, None, 0, None])
        self.assertEqual(self.info("--expect-running", exit=1)["alarms"][0]["name"], "stopped")
        writer = self.writer()
        writer.put("line\n")
        writer.seal()
        writer.behind(12345)
        writer.idle(SECOND)
        info = self.info("--expect-running", exit=0)
        self.assertEqual(
            [info[name] for name in ("running", "behind_bytes", "entries", "segments", "last_closed", "alarms")],
            [True, 12345, 5, 1, "2026-05-15T08:00:00.001Z", []],
        )
        self.assertIn("12345 bytes behind", self.hats("trail", "info", "trail", exit=0).stdout)
        writer.kill()
        self.assertFalse(self.info()["running"])

    def test_alarms_stand_until_they_are_cleared_and_are_escaped(self):
        writer = self.writer()
        writer.alarm("file", "first")
        writer.idle(SECOND)
        writer.alarm("file", "cannot read \x1b[2J")
        writer.anchor_alarm("fork", "start a new trail")
        writer.finish()
        writer.stop()
        self.assertEqual(self.info(exit=1)["alarms"][0], {"name": "file", "message": "cannot read \x1b[2J", "since": "2026-05-15T08:00:00.000Z"})
        shown = self.hats("trail", "info", "trail", exit=1).stdout
        self.assertIn("cannot read", shown)
        self.assertNotIn("\x1b", shown)
        writer = self.writer(START + SECOND)
        self.assertEqual(list(self.alarms()), ["fork"])
        writer.anchor_alarm("fork", None)
        self.info(exit=0)

    def test_more_alarms_than_the_file_holds(self):
        writer = self.writer()
        for number in range(100):
            writer.alarm(f"file {number}", "x" * 5000)
        writer.idle(0)
        self.assertIn("file 20", self.alarms())
        self.assertEqual((self.home / "recorder.status").stat().st_size, 32768)

    def test_a_recorder_that_has_gone_silent_and_a_status_that_is_damaged(self):
        (self.home / "anchor.status").unlink()
        self.assertEqual(list(self.alarms()), ["status"])
        self.writer()
        status = self.home / "recorder.status"
        os.utime(status, (time.time() - 300,) * 2)
        self.assertEqual(list(self.alarms()), ["silent"])
        status.write_bytes(b"rubbish")
        self.assertEqual(list(self.alarms()), ["status"])

    def test_no_trail(self):
        self.assertIn("hats trail init", self.hats("trail", "info", ".", exit=2).stderr)


class Key(WriterCase):
    def test_a_running_writer_takes_up_the_new_key(self):
        old = self.info()["key_id"]
        writer = self.writer()
        writer.seal()
        self.hats("trail", "key", "trail", exit=0)
        writer.finish()
        new = self.info(exit=0)["key_id"]
        self.assertEqual([segment.key_id for segment in self.segments()], [old, new])
        self.assertEqual([path.name for path in self.home.glob("signing-*")], [f"signing-{new[:16]}.key"])
        self.assertTrue((self.dir / f"web1-{new[:8]}.pub.json").exists())
        self.assert_verifies()
        self.assertNotEqual(self.verify("--key", "web1.pub.json", "trail")["status"], "VERIFIED")

    def test_a_key_that_the_writer_cannot_load_is_an_alarm_and_does_not_stop_it(self):
        old = self.info()["key_id"]
        self.hats("keygen", "next", exit=0)
        writer = self.writer()
        self.hats("trail", "key", "trail", "--signing-key", "next.key", exit=0)
        (self.dir / "next.key").rename(self.dir / "away")
        writer.seal()
        writer.idle(0)
        self.assertIn("next.key", self.alarms()["key"])
        (self.dir / "away").rename(self.dir / "next.key")
        writer.finish()
        self.assertEqual([segment.key_id for segment in self.segments()], [old, self.info(exit=0)["key_id"]])
        self.hats("trail", "key", "trail", exit=0)
        self.assertTrue((self.dir / "next.key").exists())

    def test_the_key_that_the_trail_keeps_survives_being_named(self):
        self.hats("trail", "key", "trail", "--signing-key", next(self.home.glob("signing-*")), exit=0)
        self.record("line\n")
        self.assert_verifies()


if __name__ == "__main__":
    main()
