"""Pages as Chromium lays them out, on a screen and on paper."""

import itertools
import re
import shutil

from hatstest import VALID, main
from pages import DAY_MS, HOSTILE, HOSTILE_SHOWN, BrowserCase, lengthened, run_of

# The lowest contrast, by WCAG 2, of any text against what lies behind it.
LOWEST_CONTRAST = """(() => {
    const luminance = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(v => v / 255)
        .map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4)
        .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
    const behind = e => (c => c.startsWith('rgba') ? behind(e.parentElement) : c)(getComputedStyle(e).backgroundColor);
    return Math.min(...[...document.querySelectorAll('body *')]
        .filter(e => [...e.childNodes].some(n => n.nodeType == Node.TEXT_NODE && n.data.trim()))
        .map(e => luminance(getComputedStyle(e)[e instanceof SVGElement ? 'fill' : 'color']) / luminance(behind(e)))
        .map(ratio => Math.max(ratio, 1 / ratio)));
})()"""
SIGN = "getComputedStyle(e, '::before').content"


def overlap(a, b):
    return a["left"] < b["right"] and b["left"] < a["right"] and a["top"] < b["bottom"] and b["top"] < a["bottom"]


def spoil_texts(value):
    """Makes every string hostile but those that choose what is shown."""
    if isinstance(value, dict):
        return {name: item if name in ("status", "answer", "severity", "seal_status") else spoil_texts(item)
                for name, item in value.items()}
    return [spoil_texts(item) for item in value] if isinstance(value, list) else HOSTILE if isinstance(value, str) else value


class Rendering(BrowserCase):
    def batch(self):
        names = ("cut-short", "node-deleted", "tampered-action", "valid", "valid-unsigned-field")
        return run_of(*map(self.result, names), self.result("tail-and-seal-removed", "--allow-unsealed"), self.partial())

    def partial(self):
        return self.verify(VALID, exit=3) | {"input": "partial.json"}

    def assert_picture_is_readable(self):
        for width in (1000, 320):
            self.page.emulate(width=width)
            labels = self.page.boxes("figure text")
            for label in labels:
                self.assertTrue(0 <= label["left"] and label["right"] <= width and label["height"] >= 11, label)
            self.assertEqual([pair for pair in itertools.combinations(labels, 2) if overlap(*pair)], [], width)
            for shape in self.page.boxes("figure :is(rect, circle, line, path)"):
                self.assertTrue(0 <= shape["left"] and shape["right"] <= width, shape)

    def test_a_pass(self):
        result = self.result("valid")
        self.show(run_of(result))
        self.assertEqual(self.page.value("document.title"), "VERIFIED: valid.json")
        self.assertEqual(self.page.texts("h1, .answers dt, .answers .sign"),
                         ["VERIFIED", "Intact", "yes", "Complete", "yes", "Trusted", "yes"])
        self.assertEqual(self.page.texts("#signers li"), result["signers"])
        self.assertEqual(self.page.texts("#not-checked li"), result["not_checked"] + ["A note on the run."])
        for member in ("input_sha256", "content_hash", "frame_hash", "run_digest", "bundle_id", "tenant_id"):
            self.assertIn(result[member], self.page.texts(".facts dd"))
        self.assertEqual((len(self.page.boxes(".bead.sound")), self.page.boxes(".bad, .open, .mark")), (3, []))
        self.assert_picture_is_readable()

    def test_a_break(self):
        result = self.result("tampered-action")
        self.show(run_of(result))
        self.assertEqual(self.page.texts("h1, .answers .sign, .flag"), ["FAILED", "NO", "unknown", "unknown", "Break at node 1"])
        self.assertIn("NODE_HASH_MISMATCH at node 1 (DATA_EXPORT)", self.text(".cause"))
        self.assertIn(result["failures"][0]["expected"], self.text(".cause"))
        self.assertEqual(["follows from" in row for row in self.page.texts(".findings tbody tr")], [False, True])
        self.assertIn("What to do: Do not rely on that node.", self.text(".codes"))
        self.assertIn("does not establish trust", self.text("#signers"))
        self.assertEqual(self.page.boxes(".good"), [])
        self.assert_picture_is_readable()

    def test_one_break_stands_out_among_100000_nodes(self):
        tampered = self.result("tampered-action")
        for broken in (0, 33_000, 61_803, 76_000, 99_999):
            self.show(run_of(lengthened(tampered, 100_000, broken)))
            self.assertEqual(self.text(".flag"), f"Break at node {broken}")
            self.assertEqual(self.page.each("svg[role=img]", "e.ariaLabel"), self.page.texts("figcaption > p:first-child"))
            blocks, [bad], [pointer] = map(self.page.boxes, (".block", ".block.bad", ".pointer"))
            share = (pointer["x"] + pointer["width"] / 2 - blocks[0]["left"]) / (blocks[-1]["right"] - blocks[0]["left"])
            self.assertAlmostEqual(share, broken / 100_000, delta=0.005)
            self.assertGreater(bad["width"], 8)
            self.assertGreater(bad["height"], 1.5 * max(block["height"] for block in self.page.boxes(".block.sound")))
            self.assert_picture_is_readable()
        self.assertIn("Break at node 99999, dated 2024-10-05 03:46:39 UTC.", self.text("figcaption"))

    def test_chains_of_every_length_fit(self):
        tampered = self.result("tampered-action")
        for nodes in (1, 2, 5, 6, 10, 11, 64, 65, 4097, 10**8):
            self.show(run_of(lengthened(tampered, nodes, nodes - 1)))
            self.assertEqual(len(self.page.boxes(".part.bad")), 1)
            self.assert_picture_is_readable()

    def test_equal_backward_extreme_and_missing_times(self):
        result = self.result("tampered-action")
        for times, lines, words in [
            ([DAY_MS] * 3, 3, "3 nodes, dated 1970-01-02 00:00:00 UTC."),
            ([3000, 1000, 2000], 3, "Some times run backwards."),
            ([-62135596800000, 0, 253402300799999], 3, "from 0001-01-01 00:00:00 to 9999-12-31 23:59:59.999 UTC"),
            ([0, None, 1], 2, "Break at node 1. 2 nodes failed the chain's checks. The seal holds. Some nodes have no"),
            ([None] * 3, 0, "3 nodes. Break at node 1."),
        ]:
            parts = [part[:2] + ([] if time is None else [time, time]) for part, time in zip(result["timeline"]["parts"], times)]
            self.show(run_of(result | {"timeline": {"step": 1, "parts": parts, "first_failure": None}}))
            self.assertIn(words, self.text("figcaption"))
            self.assertEqual(len(self.page.boxes(".fan")), lines)
            self.assert_picture_is_readable()

    def test_a_seal_that_does_not_hold_is_marked(self):
        self.show(run_of(self.result("tail-removed")))
        self.assertEqual((self.text(".flag"), len(self.page.boxes(".seal.bad"))), ("Break at the seal", 1))
        self.assert_picture_is_readable()

    def test_a_batch_puts_its_problems_first(self):
        self.show(self.batch())
        self.assertEqual(self.page.texts("h1, .subject"), ["FAILED", "3 of 7 inputs verified"])
        self.assertEqual(self.page.texts(".counts div > *"),
                         ["CHAIN_BREAK", "1", "FAILED", "1", "ERROR", "1", "PARTIAL", "1", "VERIFIED", "3"])
        problems = ["node-deleted.json", "tampered-action.json", "cut-short.json", "partial.json"]
        self.assertEqual(self.page.texts("#problems td:nth-child(2) > bdi"), problems)
        self.assertEqual(self.page.texts("article h3 bdi"), problems)
        self.assertEqual(self.page.texts("#inputs td:nth-child(2) > bdi"),
                         problems + ["valid.json", "valid-unsigned-field.json", "tail-and-seal-removed.json"])
        self.assertEqual(self.page.texts("#inputs tr:nth-child(2) td:nth-child(n+3):nth-child(-n+6)"), ["NO", "unknown", "unknown", "3"])
        self.assertEqual(self.page.texts(".flag"), ["Break at node 1"] * 2)
        self.assertIn("(6 inputs)", self.text("#signers li"))
        self.assertEqual(self.text("#reproduce pre"), "hats verify --at 2026-05-15T14:30:00Z evidence")

    def test_a_batch_of_100000_opens(self):
        self.show(run_of(*[self.result("valid")] * 999, self.result("tampered-action"), repeat=100))
        self.assertEqual(self.page.value("document.querySelectorAll('#inputs tbody tr').length"), 10_000)
        self.assertIn("90,000 VERIFIED", self.text("#inputs .left-out"))

    def test_light_dark_and_narrow(self):
        for run in (self.batch(), run_of(self.result("valid")), run_of(self.partial()), run_of(self.result("valid-unsigned-field"))):
            self.show(run)
            papers = []
            for scheme, media in (("light", "screen"), ("dark", "screen"), ("dark", "print")):
                self.page.emulate(scheme, media=media)
                self.assertGreaterEqual(self.page.value(LOWEST_CONTRAST), 4.5, scheme)
                papers += self.page.each("html", "getComputedStyle(e).backgroundColor")
            self.assertEqual([int(re.search(r"\d+", paper)[0]) > 127 for paper in papers], [True, False, True])
            for width in (320, 720):
                self.page.emulate(width=width)
                self.assertEqual(self.page.value("document.documentElement.scrollWidth"), width)

    def test_each_colour_comes_with_a_sign(self):
        self.show(self.batch())
        signs = [set(self.page.each(f":is(.sign, .verdict).{tone}", SIGN)) for tone in ("good", "bad", "open")]
        self.assertEqual(signs, [{'"✓"'}, {'"✕"'}, {'"?"'}])
        glyphs = [set(self.page.each(f".bead.{tone} path", "e.getAttribute('d')")) for tone in ("sound", "bad")]
        self.assertTrue(all(glyphs) and glyphs[0].isdisjoint(glyphs[1]))

    def test_hostile_text_stays_text_everywhere(self):
        bad = spoil_texts(self.result("tampered-action")) | {"attributes": {HOSTILE[:-1]: HOSTILE}}
        error = spoil_texts(self.result("cut-short"))
        for run, least in ((run_of(bad), 30), (run_of(bad, error), 30), (run_of(error), 4)):
            self.show(run | {"summary": spoil_texts(run["summary"])}, scripts=True)
            self.assertEqual(self.page.boxes("script, img"), [])
            shown = self.text("body")
            self.assertGreaterEqual(shown.count(HOSTILE_SHOWN), least)
            self.assertNotRegex(shown + self.page.value("document.title"), "[\u202e\u200f\x1b\r\0]")
            self.page.emulate(width=320)
            self.assertEqual(self.page.value("document.documentElement.scrollWidth"), 320)

    def test_right_to_left_letters_reorder_nothing_around_them(self):
        result = self.result("tampered-action")
        result["stages"][:2] = [{"id": "\u05d0", "version": "1"}, {"id": "\u05d1", "version": "2"}]
        self.show(run_of(result))
        lefts = [box["left"] for box in self.page.boxes("#reproduce dd:last-child > *")[:4]]
        self.assertEqual((len(lefts), lefts), (4, sorted(set(lefts))))

    def test_the_policy_stops_what_escaping_would_miss(self):
        [html] = self.render(run_of(self.result("valid")))
        self.write("dot.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="5" height="5"/>')
        html = html.replace("<main>", "<main><script>document.title = 'ran'</script><img src=dot.svg><style>h1 { display: none }</style>")
        effects = "[document.title == 'ran', document.images[0].naturalWidth == 5, !document.querySelector('h1').offsetHeight]"
        for page, expected in ((html, False), (re.sub("<meta http-equiv.*", "", html), True)):
            self.page.open(self.write("injected.html", page), scripts=True)
            self.assertEqual(self.page.value(effects), [expected] * 3)

    def test_it_prints(self):
        if not shutil.which("pdftotext"):
            self.skipTest("pdftotext is absent; run scripts/setup browser")
        result = lengthened(self.result("tampered-action"), 100_000, 61_803)
        self.show(run_of(result))
        self.page.emulate(media="")
        pages = self.run_program("pdftotext", "-raw", self.write("report.pdf", self.page.pdf()), "-", exit=0).stdout.split("\f")[:-1]
        self.assertLessEqual(len(pages), 3)
        for words in ("FAILED", "Intact", "Break at node 61803", "node 99999", f"Page 1 of {len(pages)}"):
            self.assertIn(words, pages[0])
        for words in (result["run_digest"], result["signers"][0], "hats verify --at"):
            self.assertIn(words, "".join(pages))


if __name__ == "__main__":
    main()
