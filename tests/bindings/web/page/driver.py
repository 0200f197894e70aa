"""Uses hats.html from file:// as an auditor would, in Chromium or Firefox.

    with Page(Chromium) as page:
        page.load()
        page.add_evidence(folder)
        page.add_trusted(key)
        assert page.check() == "VERIFIED"

`page.browser.process` is the browser's first process.
"""

import json
import os
import tempfile
import time
from collections import deque
from pathlib import Path

from hatstest import SOURCE
from witnessing import wait_for

PAGE = Path(os.environ.get("HATS_WEB_BUILD", SOURCE / "build-web")).resolve() / "hats.html"
PATIENCE_MS = 280_000
DOWNLOADS_A_SECOND = 10  # Chromium drops any more, and says nothing


def element(selector):
    return f"document.querySelector({json.dumps(selector)})"


class Page:
    def __init__(self, browser_class):
        self.downloads = tempfile.TemporaryDirectory(prefix="hats-downloads-")
        self.browser = browser_class(Path(self.downloads.name))
        self.value = self.browser.value
        self.download_ends = deque([0.0] * DOWNLOADS_A_SECOND, maxlen=DOWNLOADS_A_SECOND)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.browser.close()
        self.downloads.cleanup()

    def load(self):
        self.browser.load(PAGE)

    def wait(self, condition):
        """Until a JavaScript expression about the document is true."""
        self.value(f"""new Promise((resolve, reject) => {{
            const look = () => {{ if ({condition}) {{ observer.disconnect(); resolve(); }} }};
            const observer = new MutationObserver(look);
            observer.observe(document, {{subtree: true, childList: true, attributes: true}});
            setTimeout(() => reject(new Error(document.body.innerText)), {PATIENCE_MS});
            look();
        }})""")

    def texts(self, selector):
        """Of the matching elements that are on show."""
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].filter(e => e.checkVisibility()).map(e => e.innerText)")

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def click(self, selector):
        self.value(f"{element(selector)}.click()")

    def fill(self, **values):
        """Sets fields by their ids, in which _ stands for -."""
        for name, value in values.items():
            field = element("#" + name.replace("_", "-"))
            self.value(f"({field}.value = {json.dumps(value)}, {field}.dispatchEvent(new Event('input', {{bubbles: true}})))")

    def adding(self, act):
        """Does something that gives the page files, and waits until it has read them."""
        self.value(f"{element('#steps')}.removeAttribute('aria-busy')")
        act()
        self.wait(f"{element('#steps')}.getAttribute('aria-busy') == 'false'")

    def add_evidence(self, *paths):
        """Files, or one folder."""
        if Path(paths[0]).is_dir():
            self.adding(lambda: self.browser.set_folder("evidence-folder", *paths))
        else:
            self.adding(lambda: self.browser.set_files("evidence-files", paths))

    def add_trusted(self, *paths):
        self.adding(lambda: self.browser.set_files("trust-files", paths))

    def status(self):
        """That of the result on show, or None."""
        return self.value(f"{element('#result')}.hidden ? null : {element('#result')}.dataset.status")

    def check(self, button="#check"):
        """Returns the verdict, or what the page says instead."""
        self.click(button)
        return self.verdict()

    def verdict(self):
        is_refused = f"document.activeElement == {element('#needs')} && {element('#needs .obstacle')}"
        self.wait(f"!{element('#result')}.hidden || {element('#check-message')}.textContent || {is_refused}")
        return self.status() or self.text("#check-message") or self.text("#needs")

    def report(self):
        return self.value(f"{element('#report')}.shadowRoot.firstChild.innerText")

    def saved(self, suffix):
        """The bytes of the report that is saved as `html` or `json`."""
        path = Path(self.downloads.name) / f"hats-report.{suffix}"
        time.sleep(max(0, self.download_ends[0] + 1 - time.monotonic()))
        self.click(f"#save-{suffix}")
        wait_for(lambda: list(path.parent.iterdir()) == [path] and path.stat().st_size > 0, "the download")
        self.download_ends.append(time.monotonic())
        saved = path.read_bytes()
        path.unlink()
        return saved

    def lines(self, button=None):
        """The text of the lines on show, after a click on `button`."""
        if button:
            self.click(button)
        self.wait(f"{element('#lines')}.getAttribute('aria-busy') == 'false'")
        return self.texts("#lines code")
