"""Real nginx, rsyslogd and Python write numbered lines while real logrotate rotates them.

Every line that is in some file at the end must be in the trail exactly once, and no other line
twice: with the recorder running, and with it stopped across two rotations.
"""

import getpass
import gzip
import http.client
import logging.handlers
import shutil
import signal
import socket
import threading
import time
from collections import Counter

from hatstest import SOURCE, codes, exhaustive, main
from recording import PATIENCE, RecordingCase, unpack

SERVERS = SOURCE / ".deps" / "servers"
ZSTD = "compress\ncompresscmd {zstd}\ncompressoptions -q\ncompressext .zst"
MODES = {
    "create": "create",
    "copytruncate": "copytruncate",
    "compress": "create\ncompress",
    "delaycompress": "create\ncompress\ndelaycompress",
    "dateext": "create\ndateext\ndateformat -%Y%m%d-%s",
    "zstd": "create\n" + ZSTD,
    "copytruncate_compress": "copytruncate\ncompress",
    "nocreate_dateext_zstd": "nocreate\ndateext\ndateformat -%s\n" + ZSTD,
}


def text_of(path):
    data = path.read_bytes()
    return {".gz": gzip.decompress, ".zst": unpack}.get(path.suffix, bytes)(data)


class RealPrograms(RecordingCase):
    def program(self, name):
        path = shutil.which(name, path=f"{SERVERS}/usr/sbin:/usr/sbin:/usr/bin")
        if path is None:
            self.skipTest(f"{name} is missing; run scripts/setup test")
        return path

    def start_nginx(self):
        address = self.dir / "nginx.sock"
        temporary = "".join(f"{kind}_temp_path temp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        logs = "".join(f"access_log {self.logs}/nginx_{mode}.log numbered;" for mode in MODES)
        settings = f"""daemon off; user {getpass.getuser()}; pid nginx.pid; events {{}}
            http {{ {temporary} log_format numbered '$uri $http_host'; {logs} server {{ listen unix:{address}; return 204; }} }}"""
        server = self.spawn(self.program("nginx"), "-p", self.dir, "-e", "error.txt", "-c", self.write("nginx.conf", settings))
        self.addCleanup(server.wait, PATIENCE)
        self.addCleanup(server.terminate)  # its worker would outlive a kill
        self.wait_until((self.dir / "nginx.pid").exists)

        def send(number):
            connection = http.client.HTTPConnection("web1")
            connection.sock = socket.socket(socket.AF_UNIX)
            connection.sock.connect(str(address))
            connection.request("GET", f"/{number}")
            connection.getresponse().read()
            connection.close()

        return server, send

    def start_rsyslogd(self):
        address = self.dir / "syslog.sock"
        logs = "\n".join(f'action(type="omfile" file="{self.logs}/rsyslog_{mode}.log")' for mode in MODES)
        settings = f"""global(workDirectory="{self.dir}")
            module(load="imuxsock" SysSock.Use="off")
            input(type="imuxsock" Socket="{address}")
            if $programname == "numbered" then {{ {logs} }}"""
        modules = [f"-M{path}/" for path in SERVERS.glob("usr/lib/*/rsyslog")]
        server = self.spawn(self.program("rsyslogd"), "-n", *modules, "-iNONE", "-f", self.write("rsyslog.conf", settings))
        self.wait_until(address.exists)

        def send(number):
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as client:
                client.sendto(f"<14>numbered: /{number} web1".encode(), str(address))

        return server, send

    def start_python(self):
        self.handler = logging.handlers.RotatingFileHandler(self.logs / "python.log", maxBytes=4000, backupCount=1000)
        self.addCleanup(self.handler.close)
        return lambda number: self.handler.handle(logging.makeLogRecord({"msg": f"/{number} web1 {'x' * 60}"}))

    def write_rotation_settings(self, reopen):
        zstd = self.program("zstd")
        stanzas = [
            f"{self.logs}/{name}_{mode}.log {{\nrotate 100\n{rules.format(zstd=zstd)}\npostrotate\n{command}\nendscript\n}}\n"
            for name, command in reopen.items()
            for mode, rules in MODES.items()
        ]
        self.write("logrotate.conf", "".join(stanzas)).chmod(0o644)

    def rotate(self):
        self.let_lines_flow()
        time.sleep(1)  # dated names are told apart by the second
        self.run_program(self.program("logrotate"), "--force", "--state", "logrotate.state", "logrotate.conf", exit=0)
        with self.handler.lock:
            self.handler.doRollover()
        self.let_lines_flow()

    def let_lines_flow(self):
        enough = self.sent + 30
        self.wait_until(lambda: self.sent > enough)
        self.wait_until(lambda: all((self.logs / name).exists() and (self.logs / name).stat().st_size for name in self.names[1:]))

    def send_until_told(self, senders, is_told):
        while not is_told.wait(0.005):
            for send in senders:
                send(self.sent)
            self.sent += 1

    def run_with(self, pattern):
        nginx, to_nginx = self.start_nginx()
        rsyslogd, to_rsyslogd = self.start_rsyslogd()
        self.write_rotation_settings({"nginx": f"kill -USR1 {nginx.pid}", "rsyslog": f"kill -HUP {rsyslogd.pid}"})
        self.names = ["python.log", *(f"{name}_{mode}.log" for name in ("nginx", "rsyslog") for mode in MODES)]
        recorder = self.start(pattern)
        self.sent, is_told = 0, threading.Event()
        sender = threading.Thread(target=self.send_until_told, args=([to_nginx, to_rsyslogd, self.start_python()], is_told))
        sender.start()
        self.addCleanup(sender.join)
        self.addCleanup(is_told.set)

        self.rotate()
        self.rotate()
        self.stop(recorder)
        self.rotate()
        self.rotate()
        recorder = self.start(pattern)
        self.rotate()
        is_told.set()
        sender.join()
        for server, number in ((nginx, signal.SIGQUIT), (rsyslogd, signal.SIGTERM)):
            server.send_signal(number)
            server.wait(PATIENCE)
        self.stop(recorder)
        self.check(self.once(pattern))

    def check(self, recorded):
        self.assertEqual(sorted(recorded.text), sorted(self.names))
        for name in self.names:
            with self.subTest(name):
                files = list(self.logs.glob(name + "*"))
                in_files = Counter(line for path in files for line in text_of(path).splitlines(True))
                in_trail = Counter(recorded.lines(name))
                self.assertGreaterEqual(len(files), 6)
                self.assertGreater(len(in_files), 200)
                self.assertEqual(list(in_files - in_trail), [])
                self.assertEqual([line for line, count in in_trail.items() if count > 1], [])
        # Only copytruncate can destroy a line that the recorder has seen and not yet read.
        self.assertEqual([loss for loss in recorded.losses if "copytruncate" not in loss["source"] or "bytes" not in loss], [])
        self.assertLessEqual(set(codes(self.verdict())), {"LINES_LOST"})

    @exhaustive
    def test_a_pattern_for_the_current_files(self):
        self.run_with("*.log")

    @exhaustive
    def test_a_pattern_that_matches_the_rotated_files_too(self):
        self.run_with("*")

    def test_the_handler_of_python_across_several_rotations(self):
        send = self.start_python()
        for first in range(0, 600, 200):
            self.once("*.log")
            for number in range(first, first + 200):
                send(number)
        self.assertEqual([int(line.split()[0][1:]) for line in self.once("*.log").lines("python.log")], list(range(600)))


if __name__ == "__main__":
    main()
