"""hats witness init, add, retire, list and latest."""

import os
import socket
from datetime import datetime, timedelta, timezone

from hatstest import BUILD, HATS, main
from witnessing import WITNESS, Mock, Signer, bad_replies, leaves
from witnesstest import WitnessCase


class Commands(WitnessCase):
    def test_init_keeps_the_key_secret_and_never_replaces_it(self):
        self.assertRegex(self.witness.key, r"^witness\.example\+[0-9a-f]{8}\+B\S{43}$")
        self.assertEqual((self.dir / "w/witness.key").stat().st_mode & 0o077, 0)
        before = self.files()
        self.assertIn("already holds files", self.hats("witness", "init", "w", "--name", "x", exit=2).stderr)
        self.assertEqual(self.files(), before)
        for name in ("a b", "a+b", "a\nb", "a" * 256):
            self.assertIn("cannot name a key", self.hats("witness", "init", "new", "--name", name, exit=2).stderr)
        self.assertFalse((self.dir / "new").exists())

    def test_mistakes_are_named(self):
        before = self.files()
        taken = socket.create_server(("127.0.0.1", 0))
        self.addCleanup(taken.close)
        for words, message in [
            (["add", "w", Signer("good").key, self.witness.key], "a witness's key"),
            (["add", "w", self.log.key[:-1]], "copy it again"),
            (["add", "w", "x" + self.log.key], "its own id"),
            (["add", "w", self.log.name], "NAME+ID+KEY"),
            (["add", "nowhere", self.log.key], "hats witness init"),
            (["list", "."], "hats witness init"),
            (["list", "w", "--quiet-after", "2"], "such as 90s"),
            (["retire", "w", "unknown"], "has no log"),
            (["serve", "w", "--listen", "127.0.0.1"], "an address and a port"),
            (["serve", "w", "--listen", "127.0.0.1:65536"], "an address and a port"),
            (["serve", "w", "--listen", f"127.0.0.1:{taken.getsockname()[1]}"], "in use"),
            (["latest", f"file://{self.dir}/w/witness.vkey", "x"], "http://"),
            (["latest", "http://", "x"], "not an address"),
            (["latest", "http://127.0.0.1", "x", "--witness-key", self.log.key], "a log's key"),
        ]:
            self.assertIn(message, self.hats("witness", *words, exit=2).stderr)
        self.assertEqual(self.files(), before)

    def test_it_refuses_a_key_that_is_not_its_own(self):
        (self.dir / "w/witness.vkey").write_text(Signer("witness.example", WITNESS).key)
        self.assertIn("is not the key of", self.hats("witness", "serve", "w", "--listen", "0", exit=2).stderr)
        if os.geteuid() == 0:
            os.chown(self.dir / "w/witness.key", 12345, -1)
            self.assertIn("another user", self.hats("witness", "add", "w", self.log.key, exit=2).stderr)

    def test_logs_and_keys_come_and_go_while_it_runs(self):
        self.witness.start()
        self.send(0, leaves(3))
        old, self.log = self.log, Signer(self.log.name, seed=bytes(32))
        self.send(3, leaves(4), status=403)
        self.assertIn("2 keys", self.witness.run("add", self.log.key, self.log.key))
        self.send(0, leaves(4), status=409)
        self.send(3, leaves(4))
        self.witness.run("retire", self.log.name)
        self.send(4, leaves(5), status=404)
        self.assertEqual((self.witness.size(self.log.name), self.listed()[self.log.name]["status"]), (4, "retired"))
        self.witness.run("add", self.log.key)
        self.assertEqual(self.witness.post(old.request(4, leaves(5)))[0], 403)
        self.send(4, leaves(5))

    def test_list_shows_trails_that_have_gone_quiet(self):
        self.witness.start().run("add", Signer("a/new").key)
        self.send(0, leaves(3))
        later = ("--at", (datetime.now(timezone.utc) + timedelta(hours=3)).strftime("%Y-%m-%dT%H:%M:%SZ"))
        for flags, statuses in [((), ["new", "ok"]), (later, ["quiet", "quiet"]), ((*later, "--quiet-after", "4h"), ["new", "ok"])]:
            self.assertEqual([row["status"] for row in self.listed(*flags).values()], statuses)
            self.hats("witness", "list", "w", "--check", *flags, exit=int("quiet" in statuses))
        self.assertIn("example.com/log: quiet; size 3 at 2", self.hats("witness", "list", "w", *later, exit=0).stdout)

    def mock(self, answer):
        mock = Mock(answer)
        self.addCleanup(mock.stop)
        return mock

    def test_latest_gives_only_what_the_witness_cosigned(self):
        self.witness.start()
        latest = ("witness", "latest", self.witness.url + "/", self.log.name)
        self.assertIn("no checkpoint", self.hats(*latest, exit=2).stderr)
        self.send(0, leaves(3))
        note = self.witness.latest(self.log.name)
        self.assertEqual(self.hats(*latest, exit=0).stdout, note)
        self.assertEqual(self.hats(*latest, "--witness-key", self.witness.key, exit=0).stdout, note)
        self.assertEqual(self.hats(*latest, "--witness-key", Signer("witness.example", WITNESS).key, exit=1).stdout, "")
        forger = self.mock(lambda handler, _: handler.reply(200, note.replace("\n3\n", "\n2\n")))
        self.hats("witness", "latest", forger.url + "/prefix", self.log.name, "--witness-key", self.witness.key, exit=1)
        self.assertRegex(forger.paths[0], "^/prefix/[0-9a-f]{64}/checkpoint$")
        self.assertIn("another log", self.hats("witness", "latest", forger.url, "other", exit=2).stderr)

    def test_latest_survives_bad_replies_and_contacts_nobody_else(self):
        elsewhere = self.mock(lambda handler, _: handler.reply(200, self.log.checkpoint([])))
        proxies = {name: elsewhere.url for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY")}
        for name, (answer, message) in bad_replies(elsewhere.url).items():
            with self.subTest(name):
                url = self.mock(answer).url.replace("//", "//user:secret@")
                timeout = "200ms" if message == "timed out" else "2m"
                done = self.hats("witness", "latest", url, self.log.name, "--timeout", timeout, exit=2,
                                 env={**proxies, "no_proxy": "", "NO_PROXY": ""})
                self.assertRegex(done.stderr, message)
                self.assertNotRegex(done.stderr + done.stdout, "\x1b|secret")
        self.assertEqual(elsewhere.paths, [])

    def test_only_programs_of_their_own_link_network_libraries(self):
        shared_objects = [*(BUILD / "lib").rglob("*.so"), HATS]
        self.assertNotRegex(self.run_program("readelf", "-d", *shared_objects, exit=0).stdout, "libcurl|libmicrohttpd")


if __name__ == "__main__":
    main()
