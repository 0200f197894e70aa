"""C2SP logs and witnesses for tests and benchmarks: an implementation of the formats that shares
nothing with ours, and a way to run `hats witness serve` on loopback."""

import base64
import hashlib
import http.client
import os
import signal
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cryptography.hazmat.primitives.asymmetric.ed25519 import (
    Ed25519PrivateKey,
    Ed25519PublicKey,
)
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from hatstest import HATS

LOG, WITNESS = 1, 4
PATIENCE = 120


def b64(data):
    return base64.b64encode(data).decode()


def sha256(data):
    return hashlib.sha256(data).digest()


def split_point(count):
    return 1 << (count - 1).bit_length() - 1


def root_of(leaves):
    if len(leaves) < 2:
        return sha256(b"\0" + leaves[0] if leaves else b"")
    k = split_point(len(leaves))
    return sha256(b"\1" + root_of(leaves[:k]) + root_of(leaves[k:]))


def proof_of(old, leaves, whole=True):
    if old in (0, len(leaves)):
        return [] if whole else [root_of(leaves)]
    k = split_point(len(leaves))
    if old <= k:
        return [*proof_of(old, leaves[:k], whole), root_of(leaves[k:])]
    return [*proof_of(old - k, leaves[k:], False), root_of(leaves[:k])]


def leaves(count, fork_at=None):
    return [b"fork" if i == fork_at else b"leaf %d" % i for i in range(count)]


def verifier_key(name, kind, public):
    typed = bytes([kind]) + public
    return "+".join([name, sha256(name.encode() + b"\n" + typed)[:4].hex(), b64(typed)])


class Signer:
    """A log's key, or a witness's."""

    def __init__(self, name, kind=LOG, seed=None):
        self.name = name
        self.secret = Ed25519PrivateKey.from_private_bytes(seed or sha256(name.encode()))
        self.public = self.secret.public_key().public_bytes(Encoding.Raw, PublicFormat.Raw)
        self.key = verifier_key(name, kind, self.public)

    def line(self, field):
        return f"\u2014 {self.name} {b64(bytes.fromhex(self.key.split('+')[1]) + field)}\n"

    def checkpoint(self, tree):
        text = f"{self.name}\n{len(tree)}\n{b64(root_of(tree))}\n"
        return f"{text}\n{self.line(self.secret.sign(text.encode()))}"

    def request(self, old, tree, proof=None):
        hashes = proof_of(old, tree) if proof is None else proof
        return f"old {old}\n" + "".join(b64(h) + "\n" for h in hashes) + "\n" + self.checkpoint(tree)

    def cosign(self, text, seconds):
        return self.line(seconds.to_bytes(8, "big") + self.secret.sign(f"cosignature/v1\ntime {seconds}\n{text}".encode()))


def text_of(request):
    """The checkpoint's text in a request."""
    return request.split("\n\n")[1] + "\n"


def cosigned_times(key, text, lines):
    """The times of a witness's lines. Raises if one does not hold."""
    name, key_id, typed = key.split("+", 2)
    public = Ed25519PublicKey.from_public_bytes(base64.b64decode(typed)[1:])
    times = []
    for line in lines.splitlines():
        _, line_name, digits = line.split(" ")
        field = base64.b64decode(digits, validate=True)
        if (line_name, field[:4].hex()) == (name, key_id):
            times.append(int.from_bytes(field[4:12], "big"))
            public.verify(field[12:], f"cosignature/v1\ntime {times[-1]}\n{text}".encode())
    return times


def wait_for(condition, what):
    """The first true value that `condition` gives."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.02)
    return value


class Witness:
    """A new witness of ours. It keeps its port when it is started again."""

    def __init__(self, directory, name="witness.example"):
        self.directory = directory
        self.key = self.run("init", "--name", name).strip()
        self.process = None
        self.port = 0

    def run(self, command, *words):
        argv = [HATS, "witness", command, self.directory, *words]
        return subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True).stdout

    def start(self, *flags):
        # Each process has a loopback address of its own, so no other test can take a port that is briefly free.
        pid = os.getpid()
        self.host = f"127.{1 + (pid >> 16)}.{pid >> 8 & 255}.{pid & 255}"
        argv = [HATS, "witness", "serve", self.directory, "--listen", f"{self.host}:{self.port}", *flags]
        with open(f"{self.directory}.errors", "ab") as errors:
            self.process = subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=errors, text=True)
        with self.process.stdout:
            self.url = self.process.stdout.readline().split()[-1]
        self.port = int(self.url.rsplit(":", 1)[1])
        return self

    def stop(self, how=signal.SIGTERM):
        if self.process and self.process.returncode is None:
            self.process.send_signal(how)
            code = self.process.wait(PATIENCE)
            assert code == (0 if how == signal.SIGTERM else -how), code

    def connect(self):
        return http.client.HTTPConnection(self.host, self.port, timeout=PATIENCE)

    def ask(self, method, path, body=None):
        """The status, the text and the content type of the answer."""
        connection = self.connect()
        try:
            connection.request(method, path, body.encode() if isinstance(body, str) else body)
            reply = connection.getresponse()
            return reply.status, reply.read().decode(), reply.getheader("Content-Type")
        finally:
            connection.close()

    def post(self, request):
        return self.ask("POST", "/add-checkpoint", request)

    def latest(self, origin):
        """The last cosigned checkpoint, or ""."""
        status, note, _ = self.ask("GET", f"/{sha256(origin.encode()).hex()}/checkpoint")
        assert status in (200, 404), note
        return note if status == 200 else ""

    def size(self, origin):
        return int((self.latest(origin) or "\n0").split("\n")[1])


class Mock(ThreadingHTTPServer):
    """A loopback server that gives each request to `self.answer(handler, body)`, and keeps its path."""

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), MockHandler)
        self.answer = answer
        self.paths = []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class MockHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.paths.append(self.path)
        try:
            self.server.answer(self, self.rfile.read(int(self.headers.get("Content-Length", 0))))
        except OSError:
            pass  # the client gave up

    def do_GET(self):
        self.do_POST()

    def reply(self, status, body, **headers):
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def bad_replies(elsewhere):
    """Answers for a Mock by their names, each with what hats should say of it. One redirects to `elsewhere`."""

    def endless(start, piece, pause):
        def answer(handler, _):
            handler.wfile.write(start)
            for _ in range(2000):
                handler.wfile.write(piece)
                if handler.server.closing.wait(pause):
                    break
        return answer

    return {
        "silent": (lambda handler, _: handler.server.closing.wait(PATIENCE), "timed out"),
        "slow": (endless(b"HTTP/1.0 200 OK\r\n\r\n", b"x", 0.05), "timed out"),
        "huge": (endless(b"HTTP/1.0 200 OK\r\n\r\n", b"x" * 65536, 0), "larger than 256 KiB"),
        "huge headers": (endless(b"HTTP/1.0 200 OK\r\n", b"X: " + b"x" * 8000 + b"\r\n", 0), "larger than 256 KiB|no answer"),
        "redirected": (lambda handler, _: handler.reply(307, "", Location=elsewhere), "follows no redirect"),
        "not HTTP": (lambda handler, _: handler.wfile.write(b"\x1b[2Jhello\n"), "no answer"),
        "cut short": (lambda handler, _: handler.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 9\r\n\r\nx"), "no answer"),
        "an error": (lambda handler, _: handler.reply(503, "\x1b[2Jlater\n"), r"status 503: .*later"),
        "nonsense": (lambda handler, _: handler.reply(200, b"\x1b[2J\xff<html>"), r"\bnot\b"),
        "empty": (lambda handler, _: handler.reply(200, ""), r"\bnot\b"),
    }
