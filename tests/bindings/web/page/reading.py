"""Reading and searching the lines, whatever bytes they have."""

from page_case import EXAMPLES, PageCase
from trails import HOUR, START, Trail, line, source

MARKUP = "<img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>"


class Reading(PageCase):
    def give(self, trail):
        self.page.add_evidence(trail.path)
        self.page.add_trusted(self.write("trusted/trust.yaml", {"signers": trail.trust()["signers"]}))

    def search(self, **fields):
        self.page.fill(**{f"search_{name}": value for name, value in fields.items()})
        return self.page.lines("#search-button")

    def test_markup_and_invisible_characters_stay_visible_text(self):
        trail = Trail(self.evidence / "<b>it's&amp;\u202e").hours([
            source(f"/log/{MARKUP}\u202e"),
            line(f"{MARKUP}\n".encode()),
            line("\ufeffé\u202eevil\x1b[2J\0\r".encode() + b"\xff\xe2\x82\n"),
            line(b"x" * 70000 + b"\n"),
        ])
        self.give(trail)
        self.page.add_trusted(self.write("trusted/<i>.yaml", {"rules": [{"code": "R", "message": MARKUP, "require": "amount < 1"}]}))
        self.assertIn(self.page.check(), ("FAILED", "PARTIAL"))
        self.assertIn(f"/log/{MARKUP}\\u{{202e}}", self.page.report())
        self.assertEqual(self.page.texts("#evidence-list .name"), ["<b>it's&amp;\\u{202e}"])
        command = self.page.value("document.getElementById('command').textContent")
        native = self.run_program("bash", "-c", f'hats() {{ printf "%s\\n" "$@"; }}; {command}', exit=0)
        self.assertEqual(native.stdout.split("\n")[-2], "evidence/<b>it's&amp;\u202e")
        self.assertEqual(self.page.lines("#lines-tab"), [
            MARKUP, "\\u{feff}é\\u{202e}evil\\u{1b}[2J\\u{0}\\u{d}\\xff\\xe2\\x82", "x" * 65536])
        self.assertIn("of its 70,000 bytes", self.page.text("#lines"))
        for tree in ("document.querySelector('main')", "document.getElementById('report').shadowRoot"):
            self.assertEqual(self.page.value(f"{tree}.querySelectorAll('img, script').length"), 0)
            self.assertNotIn("\u202e", self.page.value(f"{tree}.textContent"))
        self.assertNotEqual(self.page.value("document.title"), "ran")

    def test_a_report_with_an_active_element_is_not_shown(self):
        """hats writes no such report, so the element is slipped in where the page parses it."""
        self.load_afterwards()
        self.page.value("""(parse => DOMParser.prototype.parseFromString = function (html, type) {
            return parse.call(this, html + window.slipped, type);
        })(DOMParser.prototype.parseFromString) && 0""")
        for slipped in ("<form></form>", "<a href=elsewhere.html>a link</a>"):
            self.page.value(f"window.slipped = '{slipped}'")
            self.assertIn("an element that it should not have", self.page.check("#example-passes"))

    def test_lines_are_searched_by_machine_time_source_and_text(self):
        self.assertEqual(self.page.check("#example-fails"), "FAILED")
        self.page.lines("#lines-tab")
        show = ("show", "--trust", EXAMPLES / "audit/trust.yaml", "--at", "2026-05-19", "--source", "/var/log/auth.log",
                "--since", "2026-05-13T15:00Z", "--until", "2026-05-16")
        native = self.hats(*show, EXAMPLES / "audit/trails/web2", exit=1).stdout.splitlines()
        found = self.search(machine="web2", source="/var/log/auth.log", since_date="2026-05-13", since_time="15:00", until_date="2026-05-16")
        self.assertEqual((found, len(found)), (native, 13))
        self.assertIn("What failed is left out", self.page.text("#lines-message"))
        found = self.search(machine="All", text="t16:00")
        self.assertEqual([text[8:10] + text.split()[1] for text in found],
                         ["13db1", "14db1", "15db1", "13web1", "14web1", "15web1", "13web2", "15web2"])
        self.assertEqual(self.search(text="no such words"), [])
        self.assertIn("No verified line matches", self.page.text("#lines-message"))

    def test_pages_have_each_line_once_and_only_the_last_fifty_are_kept(self):
        texts = [f"line {number}" for number in range(5150)]
        self.give(Trail(self.evidence / "trail").hours([source("/log"), *(line(f"{text}\n".encode()) for text in texts)]))
        self.assertEqual(self.page.check(), "VERIFIED")
        self.assertEqual([text for button in ["#lines-tab"] + ["#later"] * 51 for text in self.page.lines(button)], texts)
        self.assertEqual(self.page.texts("#lines-panel .buttons button"), ["Previous page"])
        self.page.value("Array.from({length: 48}, () => document.getElementById('earlier').click())")
        self.assertEqual(self.page.lines("#earlier"), texts[200:300])
        self.assertEqual(self.page.texts("#lines-panel .buttons button"), ["Next page"])

    def test_a_broken_rule_leads_to_its_line(self):
        amounts = [line(b'{"amount": %d}\n' % amount, at=START + HOUR // 2) for amount in [*range(150), 999, 1]]
        self.give(Trail(self.evidence / "trail").hours([source("/log"), *amounts]))
        self.page.add_trusted(self.write("trusted/rules.yaml", "rules:\n  - {code: BIG, message: Too big., require: amount < 500}\n"))
        for period in ({}, {"since_date": "2026-05-15", "since_time": "08:00", "until_date": "2026-05-15", "until_time": "09:00"}):
            self.page.fill(**period)
            self.assert_as_native("FAILED")
            self.assertEqual(self.command()[1], "audit" if period else "verify")
            self.assertEqual(len(self.page.lines("#findings button")), 5)
            self.assertEqual(self.page.value("document.activeElement.querySelector('code').textContent"), '{"amount": 999}')
            self.assertEqual(self.page.texts("#lines .unverified"), [])

    def test_an_altered_segment_is_shown_only_from_its_finding(self):
        self.assertEqual(self.page.check("#example-fails"), "FAILED")
        lines = self.page.lines("#findings button")
        marked = self.page.texts("#lines .unverified code")
        self.assertEqual(marked, [text for text in lines if "2026-05-14T" in text])
        self.assertEqual(self.page.text("#lines").count("NOT VERIFIED"), 20)
        self.assertEqual(self.search(text="2026-05-14T"), [])
