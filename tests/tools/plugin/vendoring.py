"""What the tests of vendor bundles share."""

import io
import json
import shutil
import tarfile
from pathlib import Path

from hatstest import TEST_PLUGINS, Case

DATA = Path(__file__).resolve().parent / "data"
CORE = "version: 1\nreader: schema\nchecks: [chain, signature, temporal]\nframe: frame\nextensions:\n  - trust\n"


class VendorCase(Case):
    """A test with its own HATS_HOME."""

    def run_program(self, *argv, env=None, **options):
        return super().run_program(*argv, env={"HATS_HOME": str(self.dir / "home"), **(env or {})}, **options)

    def plugin(self, *args, **options):
        return self.hats("plugin", *args, **options)

    def quirk(self, name):
        """A copy of a test plugin, beside which a report may be written."""
        return shutil.copy(TEST_PLUGINS / f"quirk_{name}.so", self.dir / f"{name}.so")

    def pipeline(self, plugin, *lines, name="pipeline.yaml"):
        return self.write(name, CORE + f"  - plugin: {plugin}\n" + "".join(f"    {line}\n" for line in lines))


class Certifying(VendorCase):
    def certify(self, plugin, *args, exit):
        return json.loads(self.plugin("certify", "--format", "json", plugin, *args, exit=exit).stdout)

    def details(self, report, outcome="failed"):
        return "\n".join(f"{row['check']}: {row['detail']}" for row in report["checks"] if row["outcome"] == outcome)

    def fails(self, plugin, pattern, *args):
        report = self.certify(plugin, *args, exit=1)
        self.assertEqual(report["result"], "FAILED")
        self.assertRegex(self.details(report), pattern)
        return report


def members(path):
    """An archive's files, by name."""
    with tarfile.open(path) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive}


def archive(files, extra=(), mode="w:gz"):
    """The bytes of an archive. `extra` adds pairs of a name and bytes, or bare headers."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode=mode) as tar:
        for item in [*files.items(), *extra]:
            if isinstance(item, tarfile.TarInfo):
                tar.addfile(item)
            else:
                header = tarfile.TarInfo(item[0])
                header.size = len(item[1])
                tar.addfile(header, io.BytesIO(item[1]))
    return out.getvalue()


def header(name, kind, target=""):
    made = tarfile.TarInfo(name)
    made.type, made.linkname = kind, target
    return made
