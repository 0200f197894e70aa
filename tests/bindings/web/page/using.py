"""Cancelling, the keyboard, a phone, printing, and the page's policy."""

import re

from page_case import EXAMPLES, PageCase
from witnessing import Mock, wait_for

# Clicks as soon as the element is shown, so before any answer of the worker can come in.
CLICK_WHEN_SHOWN = """new MutationObserver((_, observer) => {{
    observer.disconnect();
    {act};
}}).observe(document.getElementById('{shown}'), {{attributeFilter: ['hidden']}})"""


class Using(PageCase):
    def give_a_trail(self):
        self.page.add_evidence(EXAMPLES / "web1-trail")
        self.trust("web1.pub.json")

    def test_a_check_and_a_search_can_be_cancelled_and_made_again(self):
        self.give_a_trail()
        cancel = "document.querySelector('#{} button').click()".format
        self.page.value(CLICK_WHEN_SHOWN.format(shown="check-activity", act=cancel("check-activity")))
        self.assertEqual(self.page.check(), "You cancelled the check. Nothing is verified.")
        self.assertEqual(self.page.value("document.activeElement.id"), "check")
        self.assertEqual(self.page.check(), "VERIFIED")
        self.assertTrue(0 < self.page.value("document.querySelector('#check-activity progress').value") < 1)
        self.assertEqual(len(self.page.lines("#lines-tab")), 31)
        self.page.value(CLICK_WHEN_SHOWN.format(shown="lines-activity", act=cancel("lines-activity")))
        self.assertEqual(self.page.lines("#search-button"), [])
        self.assertEqual(self.page.text("#lines-message"), "You cancelled the search.")
        self.assertEqual(len(self.page.lines("#search-button")), 31)

    def test_a_change_withdraws_a_result_and_ends_a_running_check(self):
        self.give_a_trail()
        self.assertEqual(self.page.check(), "VERIFIED")
        self.page.fill(until_date="2026-05-16")
        self.assertIsNone(self.page.status())
        self.assertIn("withdrawn", self.page.text("#check-message"))
        change = "document.getElementById('max-gap').dispatchEvent(new Event('input', {bubbles: true}))"
        self.page.value(CLICK_WHEN_SHOWN.format(shown="check-activity", act=change))
        self.assertIn("withdrawn", self.page.check())
        self.assertEqual(self.page.texts("#check-activity"), [])
        self.assertEqual(self.page.check(), "PARTIAL")

    def test_a_period_that_is_unfinished_or_backwards_stops_the_check(self):
        self.give_a_trail()
        self.page.value("document.getElementById('since-date').focus()")
        self.page.browser.press("5")
        self.assert_refused("Finish the date and time under “From”")
        self.page.adding(lambda: self.page.click("#start-again"))
        self.assertNotIn("Finish", self.page.text("#needs"))
        self.page.fill(since_date="2026-05-15", until_date="2026-05-15")
        self.assert_refused("must end after it starts")

    def test_a_file_that_changes_after_it_was_chosen_is_no_pass(self):
        trail = self.example("web1-trail", self.evidence)
        self.page.add_evidence(trail)
        self.trust("web1.pub.json")
        (trail / "0000000004.hats.zst").unlink()
        self.assertRegex(self.page.check(), "could not be made.*0000000004.hats.zst.*Nothing is verified")

    def focused(self):
        return self.page.value("document.activeElement.id || document.activeElement.innerText")

    def tab_to(self, wanted):
        for _ in range(40):
            self.page.browser.press("Tab")
            if self.focused().startswith(wanted):
                return
        self.fail(f"Tab does not reach {wanted}")

    def test_the_keyboard_is_enough(self):
        self.page.load()
        press = self.page.browser.press
        self.tab_to("example-fails")
        press("Enter")
        self.assertEqual((self.page.verdict(), self.focused()), ("FAILED", "result-heading"))
        self.tab_to("report-tab")
        press("ArrowRight")
        self.tab_to("Go to segment 3")
        press("Enter")
        self.assertEqual((len(self.page.lines()), self.focused()), (80, "lines-message"))
        self.page.value("document.getElementById('result-heading').focus()")
        self.tab_to("search-text")
        for key in (*"A-408", "Enter"):
            press(key)
        self.assertEqual(len(self.page.lines()), 1)

    def test_each_picker_is_opened_by_a_button(self):
        self.page.load()
        self.load_afterwards()
        self.page.value("addEventListener('click', e => e.target.type == 'file' && (window.opened = e.target.id, e.preventDefault()))")
        for button, picker in [("choose-evidence", "evidence-files"), ("Choose a folder", "evidence-folder"), ("choose-trust", "trust-files")]:
            self.tab_to(button)
            self.page.browser.press("Enter")
            self.assertEqual(self.page.value("window.opened"), picker)

    def test_nothing_is_wider_than_a_phone(self):
        self.load_afterwards()
        self.page.browser.resize(360)
        self.assertEqual(self.page.check("#example-fails"), "FAILED")
        self.page.value("document.querySelectorAll('details').forEach(details => details.open = true)")
        for tab in ("#report-tab", "#findings-tab", "#lines-tab"):
            self.page.lines(tab)
            self.assertEqual(self.page.value("[innerWidth, document.documentElement.scrollWidth <= document.documentElement.clientWidth]"), [360, True])

    def test_the_report_alone_is_printed_whole(self):
        self.assertEqual(self.page.check("#example-fails"), "FAILED")
        report = self.page.report()
        self.page.lines("#lines-tab")
        printed = self.run_program("pdftotext", "-raw", self.write("report.pdf", self.page.browser.pdf()), "-", exit=0).stdout
        printed = re.sub(r"Page \d+ of \d+", "", printed)
        self.assertRegex(printed, r"^\s*This is the built-in example, and not your evidence.\s+Audit of logs")
        self.assertEqual(printed.split()[-8:], report.split()[-8:])
        self.assertIn("SEGMENT_ALTERED", printed)

    def test_the_policy_stops_connections_that_would_else_be_made_and_seen(self):
        server = Mock(lambda handler, _: handler.reply(200, b""))
        self.addCleanup(server.stop)
        url, paths = server.url, server.paths
        connect = f"""Promise.all([
            fetch('{url}/page', {{mode: 'no-cors'}}).catch(() => 0),
            new Promise(done => Object.assign(new Image(), {{onerror: done, src: '{url}/image'}})),
            new Promise(done => new Worker(URL.createObjectURL(new Blob(
                ["fetch('{url}/worker', {{mode: 'no-cors'}}).catch(() => 0).then(() => postMessage(0))"]))).onmessage = done),
        ]).then(() => 0)"""
        self.page.value(connect)
        self.assertEqual(paths, [])

        self.page.browser.load(self.write("no-policy.html", "<!DOCTYPE html><title>No policy</title>"))
        self.page.value(connect)
        self.assertEqual(sorted(paths), ["/image", "/page", "/worker"])
        wait_for(lambda: {url + path for path in paths} <= set(self.requests()), "the requests to be seen")
        self.page.load()
