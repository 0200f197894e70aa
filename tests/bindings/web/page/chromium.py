"""Headless Chromium, as the page's driver needs it."""

import json
import sys
from unittest import mock

from hatstest import SOURCE

sys.path.append(str(SOURCE / "tests" / "tools" / "report" / "html"))
import browser

KEY_CODES = {"Tab": 9, "Enter": 13, "ArrowLeft": 37, "ArrowRight": 39}


class Chromium(browser.Browser):
    def __init__(self, downloads):
        # It still resolves no host, but can reach a test's server, so that only the page's policy is in the way.
        flags = [flag.replace("~NOTFOUND", "~NOTFOUND, EXCLUDE 127.0.0.1") for flag in browser.FLAGS]
        with mock.patch.object(browser, "FLAGS", flags):
            super().__init__()
        self.call("Page.setDownloadBehavior", behavior="allow", downloadPath=str(downloads))
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.call("Emulation.setTimezoneOverride", timezoneId="Pacific/Auckland")
        self.call("Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=True, flatten=True)

    def receive(self):
        """Has each new worker report its requests too, from its start."""
        message = super().receive()
        if message.get("method") == "Target.attachedToTarget" and message["params"]["waitingForDebugger"]:
            for method in ("Network.enable", "Runtime.runIfWaitingForDebugger"):
                self.process.stdin.write(json.dumps({"id": 0, "method": method, "sessionId": message["params"]["sessionId"]}).encode() + b"\0")
            self.process.stdin.flush()
        return message

    def emulate(self, scheme="light", width=1000, media=""):
        super().emulate(scheme, width, media)

    def load(self, path):
        self.open(path, scripts=True)

    def value(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True, userGesture=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{expression}: {answer['exceptionDetails']}")
        return answer["result"].get("value")

    def set_files(self, identifier, paths):
        picker = self.call("Runtime.evaluate", expression=f"document.getElementById('{identifier}')")["result"]["objectId"]
        self.call("DOM.setFileInputFiles", objectId=picker, files=[str(path) for path in paths])

    def set_folder(self, identifier, folder):
        self.set_files(identifier, [folder])

    def drop(self, x, y, paths):
        """As from the desktop."""
        data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "drop"):
            self.call("Input.dispatchDragEvent", type=step, x=x, y=y, data=data)

    def press(self, key):
        """A character, or a key of KEY_CODES."""
        text = "\r" if key == "Enter" else "" if key in KEY_CODES else key
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=text, windowsVirtualKeyCode=KEY_CODES.get(key, 0))
        self.call("Input.dispatchKeyEvent", type="keyUp", key=key, windowsVirtualKeyCode=KEY_CODES.get(key, 0))

    def resize(self, width):
        self.emulate(width=width)

    def requests(self):
        """The address of all that was asked for since the page was loaded."""
        self.value("0")  # which takes in the events that are waiting
        return [event["request"]["url"] for event in self.seen("Network.requestWillBeSent")]
