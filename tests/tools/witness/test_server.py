"""The bounds on a witness's clients, TLS, and being killed."""

import http.client
import random
import signal
import socket
import threading
import time

from hatstest import exhaustive, main
from witnessing import PATIENCE, Signer, leaves, wait_for
from witnesstest import WitnessCase

START = b"POST /add-checkpoint HTTP/1.1\r\nHost: w\r\n"


class Server(WitnessCase):
    def connect(self):
        return self.closed_later(socket.create_connection((self.witness.host, self.witness.port), PATIENCE))

    def closed_later(self, resource):
        self.addCleanup(resource.close)
        return resource

    def answer_to(self, data):
        """The start of the answer, or b"" if the witness hangs up."""
        connection = self.connect()
        try:
            connection.sendall(data)
            return connection.recv(12)
        except ConnectionError:
            return b""

    def test_huge_and_malformed_requests_are_cut_off(self):
        self.witness.start()
        good = self.log.request(0, leaves(3)).encode()
        before = self.files()
        self.assertEqual(self.answer_to(START + b"Content-Length: 131073\r\n\r\n"), b"HTTP/1.1 413")
        self.assertEqual(self.witness.post("x" * 131072)[0], 400)
        chunk = b"10000\r\n" + b"x" * 0x10000 + b"\r\n"
        self.assertEqual(self.answer_to(START + b"Transfer-Encoding: chunked\r\n\r\n" + chunk * 3), b"")
        for data in (START + b"X: " + b"x" * 100000 + b"\r\n\r\n", b"\x16\xff\r\n\r\n" * 9, START + b"Content-Length: -1\r\n\r\n" + good):
            self.assertRegex(self.answer_to(data), rb"^(HTTP/1\.. 4..)?$")
        cut_short = self.connect()
        cut_short.sendall(START + b"Content-Length: %d\r\n\r\n" % (len(good) + 1) + good)
        cut_short.shutdown(socket.SHUT_WR)
        self.assertNotIn(b"200", cut_short.recv(12))
        self.assertEqual(self.files(), before)
        self.send(0, leaves(3))

    def test_idle_and_trickling_connections_are_closed(self):
        self.witness.start("--idle", "300ms")
        idle, trickling = self.connect(), self.connect()
        with self.assertRaises(ConnectionError):
            trickling.sendall(START + b"Content-Length: 100000\r\n\r\n")
            for _ in range(PATIENCE * 20):
                trickling.sendall(b"x")
                time.sleep(0.05)
        self.assertEqual(idle.recv(1), b"")

    @exhaustive
    def test_a_busy_connection_stays_open(self):
        self.witness.start("--idle", "5s")
        connection = self.closed_later(self.witness.connect())
        for size in range(1, 30):
            connection.request("POST", "/add-checkpoint", self.log.request(size - 1, leaves(size)).encode())
            self.assertIn(b"witness.example", connection.getresponse().read())
            time.sleep(0.2)

    def is_served(self):
        return self.answer_to(b"GET / HTTP/1.1\r\nHost: w\r\n\r\n") == b"HTTP/1.1 404"

    def test_connections_are_limited(self):
        self.witness.start("--max-connections", "4", "--idle", "1h")
        self.assertEqual([self.is_served() for _ in range(3)], [True, True, False])  # half for one address
        self.witness.stop()
        self.witness.start("--max-connections", "3", "--max-per-address", "9", "--idle", "1h")
        held = [self.connect() for _ in range(3)]
        waiting = self.connect()
        waiting.settimeout(0.3)
        try:
            waiting.sendall(b"GET / HTTP/1.1\r\nHost: w\r\n\r\n")
            self.assertEqual(waiting.recv(12), b"")
        except (TimeoutError, ConnectionError):
            pass
        for connection in (*held, waiting):
            connection.close()
        wait_for(self.is_served, "a free connection")

    def test_tls(self):
        self.witness.start()
        self.send(0, leaves(3))
        self.witness.stop()
        for name in ("good", "other"):
            self.run_program("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                             "-subj", f"/CN={name}", "-addext", f"subjectAltName=IP:{self.witness.host}",
                             "-keyout", f"{name}.key", "-out", f"{name}.pem", exit=0)
        serve = ("witness", "serve", "w", "--listen", "127.0.0.1:0", "--tls-certificate", "good.pem")
        self.assertIn("give both", self.hats(*serve, exit=2).stderr)
        self.assertIn("belong together", self.hats(*serve, "--tls-key", "other.key", exit=2).stderr)
        self.witness.start("--tls-certificate", self.dir / "good.pem", "--tls-key", self.dir / "good.key")
        self.assertTrue(self.witness.url.startswith("https://"))
        latest = ("witness", "latest", self.witness.url, self.log.name)
        self.assertIn("\n3\n", self.hats(*latest, "--tls-roots", "good.pem", exit=0).stdout)
        self.assertIn("certificate", self.hats(*latest, "--tls-roots", "other.pem", exit=2).stderr)
        self.assertIn("certificate", self.hats(*latest, exit=2).stderr)

    def survive_kills(self, kills):
        logs = [Signer(f"log/{number}") for number in range(3)]
        self.witness.run("add", *(log.key for log in logs))
        cosigned = dict.fromkeys(logs, 0)
        surprises = []

        def submit(log):
            try:
                while not surprises:
                    size = cosigned[log]
                    status, body, _ = self.witness.post(log.request(size, leaves(size + 1)))
                    cosigned[log] = size + 1
                    if status != 200:
                        surprises.append((log.name, size, status, body))
            except (OSError, http.client.HTTPException):
                pass

        generator = random.Random(14)
        for _ in range(kills):
            self.witness.start()
            for log in logs:
                held = self.witness.size(log.name)
                self.assertIn(held - cosigned[log], (0, 1))  # 1 if the answer was lost
                cosigned[log] = held
            clients = [threading.Thread(target=submit, args=(log,)) for log in logs]
            for client in clients:
                client.start()
            time.sleep(generator.uniform(0, 0.012))
            self.witness.stop(signal.SIGKILL)
            for client in clients:
                client.join()
        self.assertEqual(surprises, [])
        self.assertEqual([row for row in self.listed().values() if row["status"] not in ("ok", "new")], [])
        return sum(cosigned.values())

    def test_a_few_kills_never_roll_it_back(self):
        self.survive_kills(10)

    @exhaustive
    def test_300_kills_never_roll_it_back(self):
        self.assertGreater(self.survive_kills(300), 0)


if __name__ == "__main__":
    main()
