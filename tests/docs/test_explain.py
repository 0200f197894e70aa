"""hats explain knows every code that a shipped stage reports."""

import re

from hatstest import ALL_FEATURES, FEATURES, SOURCE, Case, main


class Explain(Case):
    def test_every_reported_code_is_explained_once(self):
        known = self.hats("explain", exit=0).stdout.split()
        self.assertEqual(len(known), len(set(known)))
        sources = "".join(path.read_text() for part in ("plugins", "extensions", "host") for path in (SOURCE / part).rglob("*.[ch]")
                          if path.relative_to(SOURCE).parts[1].upper() not in ALL_FEATURES - FEATURES)
        reported = set(re.findall(r'\.code = "([A-Z0-9_]+)"', sources))
        self.assertGreater(len(reported), 10)
        self.assertEqual(reported - set(known), set())

    def test_any_case_and_a_suggestion(self):
        self.assertIn("What to do: ", self.hats("explain", "seal_missing", exit=0).stdout)
        self.assertIn("did you mean SEAL_MISSING?", self.hats("explain", "SEAL_MISING", exit=2).stderr)

    def test_a_status_leads_to_its_cause(self):
        self.assertRegex(self.hats("explain", "partial", exit=0).stdout, "(?s)not a pass.*First cause")


if __name__ == "__main__":
    main()
