"""Runs the tests that are written in TypeScript."""

from hatstest import main
from nodetest import NodeCase


class TypeScript(NodeCase):
    def assert_passes(self, name):
        self.assertRegex(self.run_typescript(name).stdout, r"pass [1-9]")

    def test_the_runtime(self):
        self.assert_passes("runtime.test.ts")

    def test_lines(self):
        self.assert_passes("lines.test.ts")

    def test_the_listing_of_a_zip_file(self):
        self.assert_passes("../page/zip_listing.test.ts")

    def test_windows_paths(self):
        self.assert_passes("windows_paths.test.ts")


if __name__ == "__main__":
    main()
