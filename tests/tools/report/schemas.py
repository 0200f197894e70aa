"""What the tests of the JSON Schemas share."""

import copy
import importlib.util
import json
import shutil
import sys

import hatstest
from hatstest import AT, BUILD, CONFORMANCE, SOURCE

sys.path.append("/usr/lib/python3/dist-packages")  # Debian's, for a Python that is not
try:
    from jsonschema import Draft202012Validator
except ImportError:
    Draft202012Validator = None

CASES = [case for name in ("cases.json", "log-cases.json")
         for case in json.loads((CONFORMANCE / name).read_text())["cases"]]


def fixtures_of(area):
    """The module tests/AREA/fixtures.py."""
    spec = importlib.util.spec_from_file_location(f"{area}_fixtures", SOURCE / "tests" / area / "fixtures.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


h33 = fixtures_of("extensions/h33")
GONE = h33.GONE


def changed(document, path, value):
    """A copy in which the member at a dotted path is a value, a function of the old one, or GONE."""
    return h33.edited(copy.deepcopy(document), {path: value})


class Case(hatstest.Case):
    schema_file = None

    def setUp(self):
        super().setUp()
        if Draft202012Validator is None:
            self.skipTest("python3-jsonschema is not installed")
        self.schema = json.loads((BUILD / "share/hats/schemas" / self.schema_file).read_text())
        self.validator = Draft202012Validator(self.schema)

    def complaints(self, document):
        return [f"{list(error.absolute_path)}: {error.message[-300:]}" for error in self.validator.iter_errors(document)]

    def seal(self, name, lines, *flags):
        """Writes the log NAME, seals it with the key of acme.pub.json, and returns the bundle's name."""
        self.need_signing()
        shutil.copy(SOURCE / "tests/tools/seal/data/fixture.key", self.dir / "acme.key")
        shutil.copy(SOURCE / "tests/tools/seal/data/fixture.pub.json", self.dir / "acme.pub.json")
        self.write(name, "".join(json.dumps({"action_type": f"é{i}", "timestamp": AT}) + "\n" for i in range(lines)))
        self.hats("seal", "--signing-key", "acme.key", "--tenant", "acme", "--at", AT, *flags, name, exit=0)
        return f"{name}.hats.json"
