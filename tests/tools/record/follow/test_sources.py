"""What `hats record` takes in: bytes, patterns, standard input, flags and signals."""

import gzip
import json
import os
import random
import resource
import shutil
import signal
import subprocess

from hatstest import BUILD, HATS, exhaustive, main
from recording import LINE, PATIENCE, PIECE, RecordingCase, numbered

A, B = numbered(0, 10), numbered(10, 20)


def odd_machine(**settings):
    asan = "verify_asan_link_order=0:" + os.environ["ASAN_OPTIONS"]
    return {**os.environ, "LD_PRELOAD": str(BUILD / "test" / "odd_machine.so"), "ASAN_OPTIONS": asan, **settings}


class Bytes(RecordingCase):
    def check(self, *parts):
        """Each part is added to the file and recorded by a run of its own."""
        for part in parts:
            self.append("app.log", part)
            self.hats("record", "--once", "trail", "logs/app.log", exit=0)
        for argv in (["zstd", "-dc", *sorted(self.trail.glob("*.zst"))], [HATS, "show", "--key", "web1.pub.json", "trail"]):
            printed = subprocess.run(argv, cwd=self.dir, capture_output=True, check=True).stdout
            self.assertTrue(printed == b"".join(parts), argv)

    def test_binary_data_crlf_and_no_final_lf(self):
        noise = random.Random(1).randbytes(1500000)
        self.check(gzip.compress(A), b"\xef\xbb\xbfone\r\ntwo\r", b"\n\n\n\0\0", noise, b"x" * (2**20 + 1) + b"\n", b"no end")

    @exhaustive
    def test_a_line_of_100_mb(self):
        self.check(b"first\n" + random.Random(2).randbytes(50000).hex().encode() * 1000 + b"\nlast")


class Patterns(RecordingCase):
    def test_a_quiet_log_is_known_to_have_been_followed_and_a_deleted_one_is_not(self):
        for name in ("quiet.log", "gone.log"):
            self.append(name, A)
        self.once("*.log")
        (self.logs / "gone.log").unlink()
        self.once("*.log")
        self.once("*.log")
        for number in (0, 1):
            (self.trail / f"{number:010}.hats.zst").unlink()
        sources = self.verify("--key", "web1.pub.json", "trail", at="now")["trail"]["sources"]
        self.assertEqual([(source["name"], source["lines"]) for source in sources], [(f"{self.logs}/quiet.log", 0)])

    def test_what_matches(self):
        wanted = ["a.log", "deep/x.jsonl", "deep/1/2/y.jsonl", "all/1/z", "[odd].txt", "home/ann/.tool/t.txt"]
        for name in [*wanted, ".hidden.log", "a.txt", "deep/.git/x.jsonl", "deep/1/y.json", "other/b.log"]:
            self.append(name, name.encode())
        (self.logs / "deep" / "loop").symlink_to(self.logs / "deep")
        (self.logs / "folder.log").mkdir()
        recorded = self.once("./?.lo[fg]", "*.log", "../logs/deep/**/*.jsonl", f"{self.logs}//all/**", "[odd].txt", "home/*/.tool/*")
        self.assert_holds(recorded, {name: name.encode() for name in wanted})
        self.assertEqual(recorded.events("watching")[0]["patterns"][2], f"{self.logs}/deep/**/*.jsonl")

    def test_a_pattern_that_matches_nothing_is_named_once(self):
        self.append("a.log", A)
        self.append("folder/b", B)
        hints = {"*.lgo": "appears later", "folder": "a directory", "{a,b}.log": "braces", "~/a.log": "home directory", "/dev/stdin": "pattern -"}
        notes = self.hats("record", "--once", self.trail, "a.log", "*.log", *hints, cwd=self.logs, stdin=B, exit=0).stderr.splitlines()
        self.assertEqual(len(notes), len(hints), notes)
        for note, (pattern, hint) in zip(notes, hints.items()):
            self.assertIn(f"{pattern}: matches no file", note)
            self.assertIn(hint, note)
        self.assertIn("no pattern", self.hats("record", "--once", self.trail, exit=0).stderr)

    def test_nothing_in_the_current_directory_is_a_wildcard(self):
        self.append("[a]/x.log", A)
        self.append("a/x.log", B)
        self.assert_holds(self.once("*.log", cwd=self.logs / "[a]"), {"[a]/x.log": A})

    def test_files_that_are_identical_empty_or_linked(self):
        for name in ("a.log", "b.log", "worker", "worker-1", "10.0.0.1", "10.0.0.2"):
            os.utime(self.append(name, A), (1e9, 1e9))
        self.append("empty.log", b"")
        os.link(self.logs / "a.log", self.logs / "hard.log")
        (self.logs / "soft.log").symlink_to("b.log")
        self.once("*")
        self.append("hard.log", B)
        self.append("empty.log", B)
        others = dict.fromkeys(("b.log", "worker", "worker-1", "10.0.0.1", "10.0.0.2"), A)
        self.assert_holds(self.once("*"), {"a.log": A + B, "empty.log": B, **others})

    def test_a_name_that_is_not_utf8(self):
        name = os.fsdecode(b"caf\xe9\n.log")
        self.append(name, A)
        recorded = self.once(os.fsdecode(b"caf\xe9*"))
        self.assert_holds(recorded, {name: A})
        self.assertEqual(recorded.events("following")[0]["path"], f"{self.logs}/caf\\xe9\n.log")

    def appear_later(self, **options):
        recorder = self.start("new/**/*.log", "--segment", "1s", **options)
        for name, text in (("new/1/2/a.log", A), ("new/b.log", A), ("new/b.log", b"unfinished")):
            self.append(name, text)
            expected = (self.logs / name).read_bytes()
            self.wait_until(lambda name=name, expected=expected: self.recorded().text.get(name) == expected, 0.3)
        self.assertEqual([e.kind for e in self.stop(recorder).entries if e.data == b"unfinished"], [PIECE])

    def test_files_and_directories_that_appear_later(self):
        self.appear_later()

    def test_the_same_when_watches_have_run_out(self):
        self.appear_later(env=odd_machine(ODD_NO_WATCHES="1"))

    def test_more_files_than_descriptors(self):
        names = [f"{number}.log" for number in range(200)]
        for name in names:
            self.append(name, A)
        recorder = self.start("*.log", before=["prlimit", "--nofile=64"])
        self.wait_for_text(recorder, dict.fromkeys(names, A))
        for name in names:
            self.append(name, B)
            self.move(name, name + ".1")
            self.append(name, A)
        self.wait_for_text(recorder, dict.fromkeys(names, A + B + A))
        self.assertEqual(self.stop(recorder).losses, [])

    def test_a_large_file_does_not_hold_up_a_small_one(self):
        self.append("a.log", (b"x" * 9999 + b"\n") * 1000)
        self.append("b.log", A)
        sources = [entry.source for entry in self.once("*.log").entries if entry.kind == LINE]
        self.assertLess(sources.index("b.log"), 300)

    def test_a_file_that_is_gone_is_forgotten_after_a_week(self):
        for days, name in (("6", "a.log"), ("15", "b.log")):
            self.append(name, A)
            self.once("*.log")
            self.move(name, "../away")
            self.once("*.log")
            self.once("*.log", env=odd_machine(ODD_DAYS=days))
            self.move("../away", name)
        self.assertEqual(self.once("*.log").text, {"a.log": A, "b.log": A + A})


class ChangedPatterns(RecordingCase):
    def paths(self, event):
        return sorted(e["path"].removeprefix(f"{self.logs}/") for e in self.recorded().events(event))

    def test_a_log_that_is_taken_out_is_not_read_or_declared_until_it_is_put_back(self):
        others = ["app-secret.log", "app.log.7", "secret.log"]
        self.append("app.log.7", b"own\n")
        self.once("app.log.7")
        for name in ["app.log", *others]:
            self.append(name, name.encode() + A)
        before = self.once("*.log", "app.log.7").text
        for name in before:
            self.append(name, B)
        self.once("app.log")
        recorder = self.start("app.log")
        for name in [*others, "app.log"]:
            self.append(name, A)
        expected = {**before, "app.log": before["app.log"] + B + A}
        self.wait_for_text(recorder, expected)
        self.assert_holds(self.stop(recorder), expected)
        self.assertEqual(self.paths("unfollowed"), others)
        shutil.copytree(self.trail, self.dir / "later", ignore=shutil.ignore_patterns(".*", "000000000[01].*"))
        sources = self.verify("--key", "web1.pub.json", "later", at="now")["trail"]["sources"]
        self.assertEqual([source["name"] for source in sources], [f"{self.logs}/app.log"])
        self.assert_holds(self.once("*.log", "app.log.7"), {name: text + B + A for name, text in before.items()})
        self.assertEqual(self.paths("followed_again"), others)

    def test_a_file_that_was_gone_is_not_read_when_it_comes_back(self):
        self.append("secret.log", A)
        self.once("*.log")
        self.move("secret.log", "../away")
        self.once("*.log")
        self.move("../away", "secret.log")
        self.append("secret.log", B)
        self.assertEqual(self.once("app.log").text, {"secret.log": A})
        self.assertEqual(self.once("*.log").text, {"secret.log": A + B})

    def test_a_file_that_gets_a_name_which_matches_is_read_on(self):
        self.append("old.log", A)
        self.once("old.log")
        self.move("old.log", "new.log")
        self.append("new.log", B)
        self.assert_holds(self.once("new.log"), {"old.log": A + B})
        self.assertEqual(self.paths("unfollowed"), [])

    def test_other_runs_take_nothing_from_the_usual_one(self):
        self.append("app.log", A)
        self.once("*.log")
        self.append("app.log", B)
        self.move("app.log", "app.log.1")
        self.pack("app.log.1")
        self.append("new.log.1", B)
        self.append("new.log", A)
        self.once("-", stdin=b"typed\n")
        self.once("other.txt", env=odd_machine(ODD_DAYS="9"))
        self.assert_holds(self.once("*.log"), {"app.log": A + B, "new.log": B + A, "-": b"typed\n"})

    def test_a_log_that_is_put_back_is_caught_up_or_has_a_loss(self):
        for name in ("a.log", "b.log"):
            self.append(name, name.encode() + A)
        self.once("*.log")
        self.once("other.txt")
        (self.logs / "b.log").unlink()
        self.move("a.log", "a.2.log")
        later = (self.logs / "a.2.log").stat().st_mtime_ns + 1
        os.utime(self.append("a.1.log", B), ns=(later, later))
        self.append("a.log", A)
        recorded = self.once("a.log", "b.log")
        self.assertEqual(recorded.text["a.log"], b"a.log" + A + B + A)
        self.assertEqual([loss["source"] for loss in recorded.losses], ["b.log"])


class Input(RecordingCase):
    def test_alone_its_end_is_the_recorders(self):
        text = A + b"\0" * 3000000 + b"\nno end"
        self.hats("record", "trail", "-", stdin=text, exit=0)
        self.assert_holds(self.recorded(), {"-": text})
        self.assertEqual(self.once("-", stdin=B).lines("-"), (text.splitlines(True) + B.splitlines(True)))

    def test_with_patterns_the_recorder_goes_on(self):
        recorder = self.start("-", "*.log", stdin=subprocess.PIPE)
        recorder.stdin.write(A)
        recorder.stdin.close()
        self.wait_for(recorder, lambda recorded: recorded.events("input_ended"))
        self.append("a.log", B)
        self.wait_for_text(recorder, {"-": A, "a.log": B})

    def test_an_unfinished_line_is_recorded_and_the_next_input_does_not_continue_it(self):
        recorder = self.start("-", stdin=subprocess.PIPE, bufsize=0)
        recorder.stdin.write(b"half")
        self.wait_for_text(recorder, {"-": b"half"})
        self.stop(recorder)
        self.assertEqual(self.once("-", stdin=b"next\n").lines("-"), [b"half\n", b"next\n"])


class Control(RecordingCase):
    def test_signals(self):
        text = b""
        for number in (signal.SIGTERM, signal.SIGINT):
            recorder = self.start("*.log")
            recorder.send_signal(signal.SIGHUP)
            recorder.send_signal(signal.SIGUSR2)
            self.append("a.log", A)
            text += A
            self.wait_for_text(recorder, {"a.log": text})
            self.assert_holds(self.stop(recorder, number), {"a.log": text})
        self.assertEqual(self.verdict()["status"], "VERIFIED")

    def test_one_recorder_at_a_time_and_never_a_new_trail(self):
        recorder = self.start()
        self.assertIn("recorder", self.hats("record", "--once", "trail", exit=2).stderr)
        self.stop(recorder)
        self.assertIn("hats trail init", self.hats("record", "--once", "missing", exit=2).stderr)
        self.assertFalse((self.dir / "missing").exists())

    def test_a_trail_that_is_moved_away_or_is_only_a_copy_is_called_so(self):
        recorder = self.start("*.log", stderr=subprocess.PIPE, text=True)
        self.trail.rename(self.dir / "moved")
        recorder.terminate()
        notes = recorder.communicate(timeout=PATIENCE)[1]
        self.assertEqual(recorder.returncode, 2)
        self.assertIn("was moved or deleted", notes.splitlines()[-1])
        self.assertNotIn("make room", notes)
        self.hats("record", "--once", "moved", exit=0)
        (self.dir / "moved" / ".recorder").rename(self.dir / "state")
        for command in (["trail", "info"], ["record", "--once"]):
            self.assertIn("`hats verify` can check it", self.hats(*command, "moved", exit=2).stderr)

    def test_a_new_trail_in_the_place_of_one_that_is_recording_is_left_alone(self):
        def files():
            return {path: path.read_bytes() for path in self.trail.rglob("*") if path.is_file()}

        recorder = self.start("*.log", stderr=subprocess.PIPE, text=True)
        self.trail.rename(self.dir / "moved")
        self.hats("trail", "init", "trail", "--name", "newcomer", exit=0)
        before = files()
        self.append("a.log", A)
        recorder.terminate()
        self.assertIn("was moved or deleted", recorder.communicate(timeout=PATIENCE)[1].splitlines()[-1])
        self.assertEqual((recorder.returncode, files()), (2, before))
        self.trail.rename(self.dir / "new")
        (self.dir / "moved").rename(self.trail)
        self.assert_holds(self.once("*.log"), {"a.log": A})
        self.assertEqual(self.verdict()["status"], "VERIFIED")

    def test_bad_usage_is_refused_before_anything_is_recorded(self):
        for words, said in (
            (["--segment", "10"], "such as 90s"),
            (["--segment", "0s"], "from 1s to 24h"),
            (["--segment", "25h"], "from 1s to 24h"),
            (["logs/"], "names no file"),
            ([""], "names no file"),
            (["x/" * 3000 + "y"], "must be shorter"),
        ):
            self.assertIn(said, self.hats("record", "--once", "trail", *words, exit=2, timeout=PATIENCE).stderr)
        self.assertEqual(list(self.trail.glob("*.zst")), [])

    @exhaustive
    def test_an_encrypted_key(self):
        secret = ("--passphrase-file", self.write("passphrase", "open sesame\n"))
        self.hats("keygen", *secret, "locked", exit=0)
        self.hats("trail", "init", "other", "--name", "other", "--signing-key", "locked.key", *secret, exit=0)
        self.assertIn("--passphrase-file", self.hats("record", "other", "-", stdin=A, exit=2).stderr)
        self.hats("record", "other", "-", *secret, stdin=A, exit=0)
        self.hats("record", "other", "-", "--signing-key", "locked.key", *secret, stdin=B, exit=0)
        self.assertEqual(self.hats("show", "--key", "locked.pub.json", "other", exit=0).stdout.encode(), A + B)


class Guards(RecordingCase):
    def alarms(self, exit):
        return json.dumps(json.loads(self.hats("trail", "info", "--format", "json", "trail", exit=exit).stdout)["alarms"])

    def test_never_its_own_directory(self):
        self.append("a.log", A)
        self.once("*.log")
        private = next(path for path in (self.trail / ".recorder").iterdir() if path.is_file())
        (self.logs / "file.log").symlink_to(private)
        (self.logs / "folder").symlink_to(private.parent)
        recorded = self.once("*.log", "folder/*", "../trail/**", "../trail/.recorder/*", "../**/*.zst")
        self.assert_holds(recorded, {"a.log": A})

    def test_never_a_secret_key_or_the_passphrase(self):
        self.hats("keygen", "logs/own", exit=0)
        self.hats("trail", "key", "trail", "--signing-key", "logs/own.key", exit=0)
        key = (self.logs / "own.key").read_bytes()
        secrets = {
            "sorted": b"\xef\xbb\xbf" + json.dumps(json.loads(key), sort_keys=True).encode(),
            "packed.gz": gzip.compress(key),
            "pem": (self.trail / ".recorder" / "log.key").read_bytes(),
            "passphrase": b"open sesame\n",
        }
        logs = {"mention.log": json.dumps({"grep": "hats_secret_key"}).encode(), "large.log": secrets["sorted"] + 1000 * A}
        for name, text in {**secrets, **logs, "later": b""}.items():
            self.append(name, text)
        (self.logs / "own.pub.json").unlink()
        self.once("*", "--passphrase-file", "passphrase")
        self.append("later", key)
        recorded = self.once("*", "--passphrase-file", "passphrase")
        self.assert_holds(recorded, logs)
        self.assertEqual({e["path"] for e in recorded.events("refused")}, {f"{self.logs}/{name}" for name in (*secrets, "own.key", "later")})

    def test_keys_that_others_can_read_get_a_warning(self):
        self.assertEqual(self.hats("record", "trail", "-", stdin=A, exit=0).stderr, "")
        for path in (self.trail / ".recorder").glob("*.key"):
            path.chmod(0o644)
        self.assertEqual(self.hats("record", "trail", "-", stdin=A, exit=0).stderr.count("other users can read"), 2)

    def test_once_records_the_rest_and_exits_1_if_a_file_is_unreadable(self):
        self.append("open.log", A)
        self.append("shut.log", B).chmod(0)
        powerless = ["setpriv", "--bounding-set=-all"] if os.geteuid() == 0 else []
        result = self.run_program(*powerless, HATS, "record", "--once", "trail", "logs/*.log", exit=1)
        self.assertIn("shut.log: not recorded: Permission denied", result.stderr)
        self.assert_holds(self.recorded(), {"open.log": A})
        (self.logs / "shut.log").chmod(0o600)
        self.assert_holds(self.once("*.log"), {"open.log": A, "shut.log": B})

    def test_never_a_fifo_or_a_device(self):
        os.mkfifo(self.logs / "fifo.log")
        (self.logs / "device.log").symlink_to("/dev/null")
        self.append("a.log", A)
        with open(os.open(self.logs / "fifo.log", os.O_RDWR | os.O_NONBLOCK), "r+b", buffering=0) as fifo:
            fifo.write(B)
            recorded = self.once("*.log", timeout=PATIENCE)
            self.assertEqual(fifo.read(1000), B)
        self.assert_holds(recorded, {"a.log": A})
        self.assertEqual([e["path"] for e in recorded.events("refused")], [f"{self.logs}/device.log", f"{self.logs}/fifo.log"])

    def test_never_through_a_link_of_another_user(self):
        if os.geteuid() != 0:
            self.skipTest("only root can give a link away")
        self.write("private/secret.log", A)
        self.write("public/open.log", B)
        links = {"file.log": "../private/secret.log", "folder": "../private", "middle": "../private/secret.log"}
        for name, target in links.items():
            (self.logs / name).symlink_to(target)
            os.lchown(self.logs / name, 12345, 12345)
        (self.logs / "indirect.log").symlink_to("middle")
        (self.logs / "ours").symlink_to("../public")
        recorded = self.once("*.log", "*/*.log", "folder/secret.log")
        self.assert_holds(recorded, {"ours/open.log": B})
        refused = [e["path"].removeprefix(f"{self.logs}/") for e in recorded.events("refused")]
        self.assertEqual(refused, ["file.log", "folder", "indirect.log", "middle"])

    def test_an_unreadable_file_gets_an_event_and_an_alarm_until_it_can_be_read(self):
        self.append("open.log", A)
        self.append("dir/known.log", A)
        self.once("**/*.log")
        shut = [self.append("dir/known.log", B).parent, self.append("shut.log", B)]
        for path in shut:
            path.chmod(0)
            self.addCleanup(path.chmod, 0o700)
        powerless = ["setpriv", "--bounding-set=-all"] if os.geteuid() == 0 else []
        recorder = self.start("**/*.log", before=powerless, stderr=subprocess.DEVNULL)
        self.append("open.log", B)
        self.wait_for(recorder, lambda recorded: recorded.text["open.log"] == A + B and len(recorded.events("unreadable")) == 3)
        self.assertIn("Permission denied", self.alarms(exit=1))
        for path in shut:
            path.chmod(0o700)
        text = {"open.log": A + B, "dir/known.log": A + B, "shut.log": B}
        self.wait_for_text(recorder, text)
        self.wait_until(lambda: self.hats("trail", "info", "trail").returncode == 0)
        recorded = self.stop(recorder)
        self.assert_holds(recorded, text)
        self.assertEqual(len(recorded.events("unreadable")), 3)

    @exhaustive
    def test_with_a_full_disk_it_waits_and_then_catches_up(self):
        first = random.Random(3).randbytes(20_000_000) + b"\n"
        self.append("a.log", A)
        recorder = self.start("*.log", stderr=subprocess.DEVNULL)
        resource.prlimit(recorder.pid, resource.RLIMIT_FSIZE, (100_000, resource.RLIM_INFINITY))
        self.append("a.log", first)
        self.wait_until(lambda: self.hats("trail", "info", "trail").returncode == 1, 0.1)
        self.move("a.log", "a.log.1")
        self.append("a.log", B)
        self.wait_until(lambda: f"{self.logs}/a.log" in self.open_files(recorder))
        (self.logs / "a.log.1").unlink()
        resource.prlimit(recorder.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        self.wait_until(lambda: self.hats("trail", "info", "trail").returncode == 0, 0.1)
        self.wait_for(recorder, lambda recorded: recorded.text["a.log"].endswith(B))
        self.assert_holds(self.stop(recorder), {"a.log": A + first + B})

    def test_a_compression_that_it_cannot_read_is_named(self):
        self.append("app.log.1.xz", b"\xfd7zXZ\0" + A)
        self.append("app.log", B)
        recorded = self.once("*")
        self.assert_holds(recorded, {"app.log": B})
        self.assertIn("other than gzip and zstd", recorded.events("refused")[0]["reason"])


if __name__ == "__main__":
    main()
