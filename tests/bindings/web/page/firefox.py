"""Headless Firefox, driven by WebDriver BiDi over a WebSocket on loopback."""

import base64
import json
import os
import socket
import struct
import subprocess
import tempfile
from pathlib import Path

from witnessing import wait_for

PATIENCE_S = 300
KEYS = {"Tab": "\ue004", "Enter": "\ue007", "ArrowLeft": "\ue012", "ArrowRight": "\ue014"}

# Being driven switches off updates, telemetry and most else. These see to the rest.
PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "browser.newtabpage.enabled": False,
    "browser.newtab.preload": False,
    "browser.startup.page": 0,
    "dom.ipc.processPrelaunch.enabled": False,
    "ui.prefersReducedMotion": 1,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
}


class WebSocket:
    """As much of a client as Firefox needs: whole text messages."""

    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE_S)
        self.reader = self.socket.makefile("rb")
        self.socket.sendall(
            f"GET /session HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            f"Sec-WebSocket-Key: {base64.b64encode(os.urandom(16)).decode()}\r\nSec-WebSocket-Version: 13\r\n\r\n".encode())
        answer = b"".join(iter(lambda: self.reader.readline().strip(), b""))
        if not answer.startswith(b"HTTP/1.1 101"):
            raise RuntimeError(f"Firefox refused the connection: {answer}")

    def send(self, data):
        size = len(data)
        length = bytes([128 + size]) if size < 126 else struct.pack(">BH", 128 + 126, size) if size < 65536 else struct.pack(">BQ", 128 + 127, size)
        mask = os.urandom(4)
        self.socket.sendall(b"\x81" + length + mask + bytes(byte ^ mask[i % 4] for i, byte in enumerate(data)))

    def receive(self):
        message, is_last = b"", False
        while not is_last:
            first, size = self.reader.read(2)
            if size >= 126:
                size = int.from_bytes(self.reader.read(2 if size == 126 else 8), "big")
            message, is_last = message + self.reader.read(size), first & 128
        return message

    def close(self):
        self.reader.close()
        self.socket.close()


class Firefox:
    def __init__(self, downloads):
        self.profile = tempfile.TemporaryDirectory(prefix="hats-firefox-", ignore_cleanup_errors=True)
        folder = Path(self.profile.name)
        preferences = PREFERENCES | {"browser.download.dir": str(downloads)}
        (folder / "user.js").write_text("".join(f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items()))
        self.process = subprocess.Popen(
            ["firefox-esr", "--headless", "--no-remote", "--profile", folder, "--remote-debugging-port", "0", "about:blank"],
            env=os.environ | {"HOME": str(folder), "TZ": "America/Los_Angeles", "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.events, self.last_id = [], 0
        try:
            address = folder / "WebDriverBiDiServer.json"
            wait_for(lambda: address.exists() and address.read_text().rstrip().endswith("}"), "Firefox to listen")
            self.connection = WebSocket(json.loads(address.read_text())["ws_port"])
            self.call("session.new", capabilities={})
            self.context = self.call("browsingContext.create", type="tab")["context"]
            self.call("session.subscribe", events=["network.beforeRequestSent"], contexts=[self.context])
        except BaseException:
            self.process.kill()
            raise

    def close(self):
        self.call("browser.close")
        self.connection.close()
        self.process.wait(PATIENCE_S)
        self.profile.cleanup()

    def call(self, method, **params):
        self.last_id += 1
        self.connection.send(json.dumps({"id": self.last_id, "method": method, "params": params}).encode())
        while (message := json.loads(self.connection.receive())).get("id") != self.last_id:
            self.events.append(message)
        if message["type"] == "error":
            raise RuntimeError(f"{method}: {message['message']}")
        return message["result"]

    def load(self, path):
        self.resize(1000)
        self.events.clear()
        self.call("browsingContext.navigate", context=self.context, url=path.as_uri(), wait="complete")

    def evaluate(self, expression):
        answer = self.call("script.evaluate", expression=expression, target={"context": self.context}, awaitPromise=True, userActivation=True)
        if answer["type"] == "exception":
            raise RuntimeError(f"{expression}: {answer['exceptionDetails']['text']}")
        return answer["result"]

    def value(self, expression):
        return json.loads(self.evaluate(f"Promise.resolve({expression}).then(value => JSON.stringify(value ?? null))")["value"])

    def set_files(self, identifier, paths):
        picker = {"sharedId": self.evaluate(f"document.getElementById('{identifier}')")["sharedId"]}
        self.call("input.setFiles", context=self.context, element=picker, files=[str(path) for path in paths])

    def set_folder(self, identifier, folder):
        """Firefox cannot be driven to choose a folder. So its files are chosen, and given their paths in it."""
        paths = sorted(path for path in Path(folder).rglob("*") if path.is_file())
        self.value("void document.body.append(Object.assign(document.createElement('input'), {id: 'all', type: 'file', multiple: true}))")
        self.set_files("all", paths)
        self.value(f"""{json.dumps([str(path.relative_to(Path(folder).parent)) for path in paths])}
            .forEach((value, i) => Object.defineProperty(all.files[i], 'webkitRelativePath', {{value}}))""")
        self.value(f"""(picker => {{
            picker.files = all.files;
            all.remove();
            picker.dispatchEvent(new Event('change'));
        }})(document.getElementById('{identifier}'))""")

    def press(self, key):
        """A character, or a key of KEYS."""
        strokes = [{"type": step, "value": KEYS.get(key, key)} for step in ("keyDown", "keyUp")]
        self.call("input.performActions", context=self.context, actions=[{"type": "key", "id": "keys", "actions": strokes}])

    def resize(self, width):
        self.call("browsingContext.setViewport", context=self.context, viewport={"width": width, "height": 800})

    def requests(self):
        """The address of all that was asked for since the page was loaded."""
        self.value("0")  # which takes in the events that are waiting
        return [event["params"]["request"]["url"] for event in self.events if event.get("method") == "network.beforeRequestSent"]

    def pdf(self):
        return base64.b64decode(self.call("browsingContext.print", context=self.context)["data"])
