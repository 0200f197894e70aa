"""What the tests of the installed wheel share."""

import os
import sys
import textwrap

import hats
from hatstest import SOURCE, Case

EXAMPLES = SOURCE / "examples"
PATIENCE = 120


class PythonCase(Case):
    """Runs in its scratch directory. self.hats is the command of the build tree, and not the wheel's."""

    def setUp(self):
        super().setUp()
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.dir)

    def python(self, script, exit=0, **options):
        return self.run_program(sys.executable, "-c", textwrap.dedent(script), exit=exit, timeout=PATIENCE, **options)


class TrailCase(PythonCase):
    """Has a new trail, whose public key is in app.pub.json."""

    def setUp(self):
        super().setUp()
        hats.create_trail("trail", name="app")

    def open(self, **options):
        trail = hats.Trail("trail", **options)
        self.addCleanup(trail.close)
        return trail

    def lines(self, **options):
        return list(hats.lines("trail", key="app.pub.json", **options))

    def texts(self, **options):
        return [line.text for line in self.lines(**options)]
