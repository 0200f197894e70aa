"""Headless Chromium, driven through the DevTools protocol on a pair of pipes. It opens local files
only, and can resolve no host."""

import base64
import json
import os
import select
import shutil
import subprocess
import tempfile
import unittest

PROGRAMS = ("chromium-headless-shell", "chromium")
FLAGS = ("--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-dev-shm-usage", "--hide-scrollbars",
         "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
         "--host-resolver-rules=MAP * ~NOTFOUND",
         "--no-sandbox")  # which neither root nor most containers can have
PATIENCE_S = 300


class Browser:
    def __init__(self):
        program = next(filter(None, map(shutil.which, PROGRAMS)), None)
        if program is None:
            raise unittest.SkipTest("Chromium is absent; run scripts/setup browser")
        self.profile = tempfile.TemporaryDirectory(prefix="hats-browser-")
        # Chromium reads commands from descriptor 3, and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", program, *FLAGS,
             f"--user-data-dir={self.profile.name}", "about:blank"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.pending, self.events, self.last_id, self.session = bytearray(), [], 0, None
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        for domain in ("Page", "Network", "Log"):
            self.call(f"{domain}.enable")

    def close(self):
        self.session = None
        self.send("Browser.close", {})
        self.process.communicate(timeout=PATIENCE_S)
        shutil.rmtree(self.profile.name, ignore_errors=True)

    def send(self, method, params):
        self.last_id += 1
        message = {"id": self.last_id, "method": method, "params": params}
        self.process.stdin.write(json.dumps(message | ({"sessionId": self.session} if self.session else {})).encode() + b"\0")
        self.process.stdin.flush()

    def receive(self):
        while 0 not in self.pending:
            is_ready = select.select([self.process.stdout], [], [], PATIENCE_S)[0]
            more = os.read(self.process.stdout.fileno(), 1 << 20) if is_ready else b""
            if not more:
                raise RuntimeError("Chromium stopped answering")
            self.pending += more
        text, _, self.pending = self.pending.partition(b"\0")
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.send(method, params)
        while (message := self.receive()).get("id") != self.last_id:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path, scripts=False):
        """Loads a file, by default with the page's own scripts turned off."""
        self.emulate()
        self.call("Emulation.setScriptExecutionDisabled", value=not scripts)
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not (self.seen("Page.frameNavigated") and self.seen("Page.loadEventFired")):
            self.receive()

    def emulate(self, scheme="light", width=1000, media="screen"):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", media=media, features=[{"name": "prefers-color-scheme", "value": scheme}])

    def value(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{expression}: {answer['exceptionDetails']}")
        return answer["result"].get("value")

    def each(self, selector, expression):
        """An expression in `e`, for every element that matches."""
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {expression})")

    def texts(self, selector):
        return self.each(selector, "e.innerText ?? e.textContent")

    def boxes(self, selector):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")

    def screenshot(self, most_height=4000):
        size = self.call("Page.getLayoutMetrics")["cssContentSize"]
        clip = {"x": 0, "y": 0, "width": size["width"], "height": min(size["height"], most_height), "scale": 1}
        return base64.b64decode(self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)["data"])

    def pdf(self):
        return base64.b64decode(self.call("Page.printToPDF", paperWidth=8.27, paperHeight=11.69, preferCSSPageSize=True)["data"])
