"""What the page's scenarios share. Files are laid out as the page names them for hats."""

import shlex
import shutil

from driver import PAGE, Page
from hatstest import SOURCE, Case

EXAMPLES = SOURCE / "examples"
WEB1_KEY_ID = "945299f260d08cdeb5de413877072a66f75bda10332e72715c45eaa18917a4c8"


class PageCase(Case):
    """A subclass sets `browser_class`. Tests share one page, which must ask the network for nothing."""

    @classmethod
    def setUpClass(cls):
        cls.page = cls.enterClassContext(Page(cls.browser_class))
        cls.page.load()

    def setUp(self):
        super().setUp()
        self.evidence, self.trusted = self.dir / "evidence", self.dir / "trusted"
        self.evidence.mkdir()
        self.trusted.mkdir()
        self.page.adding(lambda: self.page.click("#start-again"))

    def load_afterwards(self):
        """For a test that changes more than "Start again" undoes."""
        self.addCleanup(self.page.load)

    def tearDown(self):
        self.assertEqual(self.requests(), [])

    def requests(self):
        """But for the page itself, its worker, its downloads and the icons of the browser's controls."""
        return [url for url in self.page.browser.requests() if url != PAGE.as_uri() and not url.startswith(("blob:", "data:"))]

    def example(self, name, folder):
        source, copy = EXAMPLES / name, folder / (EXAMPLES / name).name
        (shutil.copytree if source.is_dir() else shutil.copy)(source, copy)
        return copy

    def trust(self, *examples):
        self.page.add_trusted(*(self.example(name, self.trusted) for name in examples))

    def export(self, *machines):
        """Of the three days that pass."""
        trails = [EXAMPLES / "audit/trails" / name for name in machines or ("db1", "web1", "web2")]
        self.hats("export", *trails, "--since", "2026-05-11", "--until", "2026-05-14", "-o", "evidence/may.zip", exit=0)
        return self.evidence / "may.zip"

    def ask_about_three_days(self):
        self.page.fill(since_date="2026-05-11", until_date="2026-05-14", at_date="2026-05-19")

    def command(self):
        return shlex.split(self.page.value("document.getElementById('command').textContent"))

    def assert_as_native(self, status):
        """Checks, and holds what is saved to what the command on show prints."""
        self.assertEqual(self.page.check(), status)
        self.assertIn(status, self.page.report())
        for form in ("html", "json"):
            self.assertEqual(self.page.saved(form).decode(), self.hats(*self.command()[1:], "--format", form).stdout)

    def assert_refused(self, words):
        self.assertIn(words, self.page.check())
        self.assertIsNone(self.page.status())
