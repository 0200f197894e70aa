"""The page in Chromium."""

import hashlib
import re
import shutil
import sys
from types import SimpleNamespace

import hatstest
import reading
import trusting
import using
import verdicts
from chromium import Chromium
from driver import DOWNLOADS_A_SECOND, PAGE
from page_case import EXAMPLES
from witnessing import Mock


class InChromium(verdicts.Verdicts, trusting.Trusting, reading.Reading, using.Using):
    browser_class = Chromium

    def drop(self, step, *paths):
        box = self.page.value(f"(document.querySelector('{step} .drop').scrollIntoView(), document.querySelector('{step} .drop').getBoundingClientRect().toJSON())")
        self.page.adding(lambda: self.page.browser.drop(box["x"] + 9, box["y"] + 9, paths))

    def test_folders_and_files_can_be_dropped(self):
        """Firefox cannot be driven to drop a file."""
        trails = self.example("audit/trails", self.evidence)
        self.drop("#evidence-step", trails, EXAMPLES / "acme.pub.json")
        self.drop("#trust-step", self.example("audit/trust.yaml", self.trusted))
        self.ask_about_three_days()
        self.assert_as_native("VERIFIED")
        self.drop("#trust-step", trails)
        self.assertIn("This is a folder", self.page.text("#trust-list"))

    def test_a_folder_can_be_dropped_where_there_are_no_handles(self):
        """That is Firefox's and Safari's way. Chromium offers it only to a page from a server."""
        server = Mock(lambda handler, _: handler.reply(200, PAGE.read_bytes(), Content_Type="text/html"))
        self.addCleanup(server.stop)
        self.page.browser.load(SimpleNamespace(as_uri=lambda: server.url))
        self.page.value("delete DataTransferItem.prototype.getAsFileSystemHandle")
        for number in range(150):  # a folder is listed a hundred names at a time
            self.write(f"trails/{number}/0000000000.hats.zst", "")
        self.drop("#evidence-step", self.dir / "trails")
        self.assertIn("A folder with 150 trails", self.page.text("#evidence-list"))
        self.page.load()

    def test_a_report_can_be_saved_again_and_again(self):
        self.page.check("#example-passes")
        self.assertEqual(len({self.page.saved("json") for _ in range(2 * DOWNLOADS_A_SECOND + 1)}), 1)

    def test_the_page_follows_a_dark_scheme(self):
        self.load_afterwards()
        self.page.check("#example-passes")
        colours = "[document.querySelector('h1'), document.getElementById('report').shadowRoot.querySelector('h2')].map(e => getComputedStyle(e).color)"
        self.assertEqual(self.page.value(colours), ["rgb(27, 33, 40)"] * 2)
        self.page.browser.emulate("dark")
        self.assertEqual(self.page.value(colours), ["rgb(231, 235, 240)"] * 2)


class TheFile(hatstest.Case):
    def test_it_is_small_and_has_its_version_licences_and_policy(self):
        page = PAGE.read_text()
        self.assertLess(PAGE.stat().st_size, 4_000_000)
        self.assertIn(re.search(r"Version ([\d.]+)<", page)[1], self.hats("version", exit=0).stdout)
        self.assertIn((PAGE.parent / "NOTICES.txt").read_text().replace("&", "&amp;").replace("<", "&lt;"), page)
        self.assertEqual(
            re.sub("'sha256-.*?'", "HASH", re.search('"Content-Security-Policy" content="(.*?)"', page)[1]),
            "default-src 'none'; script-src HASH 'wasm-unsafe-eval'; style-src HASH; worker-src blob:; form-action 'none'; base-uri 'none'")

    def test_the_commands_of_the_guide_give_its_hash(self):
        guide = (hatstest.SOURCE / "docs/guides/web-page.md").read_text()
        for system in ("macOS", "Linux"):
            command = re.search(rf"^\| {system}.*`(.*)`", guide, re.MULTILINE)[1]
            self.assertIn(hashlib.sha256(PAGE.read_bytes()).hexdigest(), self.run_program(*command.split(), cwd=PAGE.parent, exit=0).stdout)

    def test_the_benchmark_runs(self):
        output = self.run_program(sys.executable, "-B", hatstest.SOURCE / "bench/web/run.py", "--quick", exit=0).stdout
        self.assertRegex(output, r"(?s)native portable.*peak memory")

    def test_the_module_holds_no_path_of_its_builder(self):
        module = (PAGE.parent / "hats.wasm").read_bytes()
        sources = self.run_program("git", "ls-files", "*/*.c", "*/*.h", cwd=hatstest.SOURCE, exit=0).stdout.split()
        self.assertIn("formats/stamp/authority.c", sources)
        self.assertEqual([path for path in (f"{hatstest.SOURCE}/.deps", *sources) if path.encode() in module], [])

    def test_another_build_gives_the_same_bytes(self):
        shutil.copytree(PAGE.parent / "share", self.dir / "share")
        for name in ("hats.wasm", "NOTICES.txt"):
            shutil.copy(PAGE.parent / name, self.dir)
        self.run_program("npm", "run", "build:page", cwd=hatstest.SOURCE / "bindings/web", env={"HATS_WEB_BUILD": str(self.dir)}, exit=0)
        self.assertTrue((self.dir / "hats.html").read_bytes() == PAGE.read_bytes())


if __name__ == "__main__":
    hatstest.main()
