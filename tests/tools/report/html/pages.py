"""Pages of real and of edited results, and a test case that has a browser to open them in."""

import copy
import json

from browser import Browser
from hatstest import ACME_KEY, AT, BUILD, CONFORMANCE, Case

RENDER = BUILD / "test" / "render_html"
BUNDLES = CONFORMANCE / "bundles"
MARKUP = "<script>alert(1)</script><img src=x>]]>=1+1 &amp;\"'--></bdi></title>"
HOSTILE = MARKUP + "\u202e\u200f\x1b[31m\r\n\0"
HOSTILE_SHOWN = MARKUP + r"\u{202e}\u{200f}\u{1b}[31m\u{d}\u{a}\u{0}"
DAY_MS = 86_400_000


def run_of(*results, repeat=1, **summary):
    """Results with the summary that a run would give them, but for the members named."""
    exit_code = max((result["exit_code"] for result in results), key=[0, 3, 2, 1, 4].index, default=0)
    return {"bundles": list(results), "repeat": repeat, "summary": {
        "status": ["VERIFIED", "FAILED", "ERROR", "PARTIAL", "ERROR"][exit_code], "exit_code": exit_code,
        "inputs": len(results) * repeat, "verifier_version": "1.0.0", "logical_timestamp": AT,
        "options": ["--at", AT], "sources": ["evidence"], "shard": None, "settings": {"default": "00" * 32},
        "not_checked": ["A note on the run."], **summary}}


def lengthened(tampered, nodes, broken):
    """The result of a bundle with one altered node, as if it had been a long one."""
    result, step = copy.deepcopy(tampered), 1
    while nodes > 64 * step:
        step *= 2
    failed = [node for node in (broken, broken + 1) if node < nodes]
    result["failures"] = [finding | {"node_id": node} for finding, node in zip(result["failures"], failed)]
    parts = []
    for start in range(0, nodes, step):
        end = min(start + step, nodes)
        bad = sum(start <= node < end for node in failed)
        parts.append([end - start - bad, bad, 20000 * DAY_MS + 1000 * start, 20000 * DAY_MS + 1000 * (end - 1)])
    return result | {"nodes_total": nodes, "timeline": {
        "step": step, "parts": parts, "first_failure": [broken, 20000 * DAY_MS + 1000 * broken]}}


class PageCase(Case):
    def result(self, name, *options):
        return self.verify("--key", ACME_KEY, *options, BUNDLES / f"{name}.json") | {"input": f"{name}.json"}

    def render(self, *runs):
        done = self.run_program(RENDER, stdin="\n".join(map(json.dumps, runs)).encode(), exit=0)
        pages = done.stdout.split("\0")[:-1]
        self.assertEqual(len(pages), len(runs))
        return pages


class BrowserCase(PageCase):
    @classmethod
    def setUpClass(cls):
        cls.page = Browser()
        cls.addClassCleanup(cls.page.close)

    def open(self, html, **options):
        """Opens a page, which must ask for nothing else and draw no complaint from the browser."""
        path = self.write("report.html", html)
        self.page.open(path, **options)
        self.assertEqual([sent["request"]["url"] for sent in self.page.seen("Network.requestWillBeSent")], [path.as_uri()])
        self.assertEqual(self.page.seen("Log.entryAdded"), [])

    def show(self, run, **options):
        self.open(self.render(run)[0], **options)

    def text(self, selector):
        [text] = self.page.texts(selector)
        return text
