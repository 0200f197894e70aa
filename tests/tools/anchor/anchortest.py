"""A test with a trail, and with witnesses and authorities on loopback."""

import json
import signal
import subprocess
import time
from pathlib import Path

from hatstest import HATS, Case, codes
from time_stamps import Authority
from witnessing import PATIENCE, WITNESS, Mock, Signer, Witness, text_of, wait_for

RARELY = ("--segment", "24h")  # so that the tests say when a segment closes


class MockCase(Case):
    def mock(self, answer):
        mock = Mock(answer)
        self.addCleanup(mock.stop)
        return mock

    def serve_authority(self, name="tsa"):
        """`openssl ts` behind a server. Its `at` sets the authority's clock."""
        authority = Authority(self.dir / name)
        mock = self.mock(lambda handler, body: handler.reply(200, authority.answer(body, mock.at)))
        mock.at, mock.authority = None, authority
        mock.flags = ("--authority", mock.url, "--certificates", authority.pem)
        return mock


class AnchorCase(MockCase):
    def setUp(self):
        super().setUp()
        self.need_feature("RECORD", "WITNESS")
        self.trail = self.dir / "trail"
        self.log = self.write("app.log", "")
        self.make_trail()

    def make_trail(self, *flags):
        self.hats("trail", "init", "trail", "--name", "web1", *flags, exit=0)
        self.origin, self.log_key = (self.info()[member] for member in ("origin", "log_key"))

    def info(self):
        done = self.hats("trail", "info", "trail", "--format", "json")
        info = json.loads(done.stdout)
        self.assertEqual(done.returncode, int(bool(info["alarms"])))
        return info

    def alarms(self):
        """Their messages, by the first words of their names."""
        return {alarm["name"].split()[0]: alarm["message"] for alarm in self.info()["alarms"]}

    def anchor(self, *flags, exit=0, **options):
        return self.hats("trail", "anchor", "trail", *flags, exit=exit, **options)

    def start_witness(self, name="witness"):
        witness = Witness(self.dir / name, name)
        self.addCleanup(witness.stop)
        witness.run("add", self.log_key)
        witness.start()
        witness.flags = ("--witness", witness.url, "--witness-key", witness.key)
        return witness

    def add_witness(self, name="witness"):
        witness = self.start_witness(name)
        self.anchor(*witness.flags)
        return witness

    def agreeable_witness(self):
        """A mock that cosigns whatever it is sent, at the time `seconds` if that is set."""
        def cosign(handler, body):
            mock.texts.append(text_of(body.decode()))
            handler.reply(200, signer.cosign(mock.texts[-1], mock.seconds or int(time.time())))

        signer = Signer("agreeable", WITNESS)
        mock = self.mock(cosign)
        mock.key, mock.seconds, mock.texts = signer.key, None, []
        mock.flags = ("--witness", mock.url, "--witness-key", signer.key)
        return mock

    def append(self, *lines):
        with self.log.open("a") as log:
            log.writelines(line + "\n" for line in lines)

    def record_once(self, *lines, **options):
        self.append(*lines)
        return self.hats("record", "--once", "trail", self.log, *RARELY, exit=0, **options)

    def start(self, *words):
        """Starts hats in a process group of its own."""
        with open(self.dir / "errors", "ab") as errors:
            process = subprocess.Popen([HATS, *words], cwd=self.dir, stdin=subprocess.DEVNULL, stderr=errors, start_new_session=True)
        self.addCleanup(self.kill, process)
        return process

    def start_recorder(self):
        recorder = self.start("record", "trail", self.log, *RARELY)
        wait_for(lambda: self.info()["pid"] == recorder.pid, "the recorder")
        return recorder

    def stop(self, process):
        process.send_signal(signal.SIGTERM)
        self.assertEqual(process.wait(PATIENCE), 0, (self.dir / "errors").read_text())

    def kill(self, process):
        """Kills it alone, and waits for what it started to end by itself."""
        if process.returncode is None:
            process.kill()
            process.wait()
            wait_for(lambda: not group_of(process), "the anchoring process to end")

    def seal(self, recorder):
        count = len(self.files(".hats.zst"))
        recorder.send_signal(signal.SIGUSR1)
        wait_for(lambda: len(self.files(".hats.zst")) > count, "a segment")

    def feed(self, count):
        """Gives a running recorder so many lines, and returns the size of a tree that has most of them."""
        size = self.info()["entries"] + count
        self.append(*(f"line {size} {number}" for number in range(count)))
        wait_for(lambda: self.info()["entries"] >= size, "the lines to be recorded")
        return size

    def files(self, suffix):
        return sorted(path.name.split(".")[0] for path in self.trail.glob("*" + suffix))

    def assert_each_segment_has(self, *suffixes):
        for suffix in suffixes:
            self.assertEqual(self.files(suffix), self.files(".hats.zst"))

    def verdict(self, *flags, witnesses=(), authority=None):
        """The status and the codes that an auditor gets who requires these anchors."""
        anchors = {"witnesses": [witness.key for witness in witnesses]} if witnesses else {}
        if authority:
            anchors["authorities"] = [{"name": "tsa", "certificates": str(authority.authority.pem)}]
        key_id = self.info()["key_id"]
        self.write("trust.yaml", {"signers": [{"name": "web1", "key_id": key_id}], **({"anchors": anchors} if anchors else {})})
        result = self.verify("--trust", "trust.yaml", *flags, "trail", at="now")
        return result["status"], sorted(set(codes(result)))


def group_of(process):
    """The living processes of its group, but for itself."""
    found = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, group = path.read_text().rsplit(")", 1)[1].split()[:3]
        except (OSError, IndexError):
            continue
        if int(group) == process.pid != int(path.parent.name) and state != "Z":
            found.append(int(path.parent.name))
    return found
