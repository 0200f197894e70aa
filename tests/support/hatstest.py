"""What the script tests share: paths, a way to run the programs, and their main()."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(os.environ.get("HATS_SOURCE", Path(__file__).resolve().parents[2]))
BUILD = Path(os.environ.get("HATS_BUILD", SOURCE / "build"))
HATS = BUILD / "bin" / "hats"
TEST_PLUGINS = BUILD / "test" / "plugins"
CONFORMANCE = SOURCE / "tests" / "data" / "conformance"
VECTORS = Path(os.environ.get("HATS_VECTORS", SOURCE.parent / "shared" / "vectors"))
SANITIZED = bool(os.environ.get("HATS_SANITIZE"))
OPENSSL_HAS_PQ = os.environ.get("HATS_OPENSSL_HAS_PQ", "ON") == "ON"

# The names after HATS_WITH_. They are listed so that a misspelt one cannot leave a test out for ever.
ALL_FEATURES = frozenset({"ANCHOR", "H33", "ISOLATION", "JOURNAL", "JUNIT", "MATRIX", "RECORD", "RULES", "SEAL", "VENDOR", "WITNESS"})
FEATURES = frozenset(os.environ.get("HATS_FEATURES", ",".join(ALL_FEATURES)).split(",")) - {""}
CAN_SIGN = "SEAL" in FEATURES
LEFT_OUT = "this build is without "

AT = "2026-05-15T14:30:00Z"
VALID = CONFORMANCE / "bundles" / "valid.json"
ACME_KEY = CONFORMANCE / "keys" / "acme.pub.json"

# A sanitizer's own exit code is 1, which would read as a rejected bundle.
for _name in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"):
    os.environ[_name] = "exitcode=99:" + os.environ.get(_name, "")


def has_feature(*names):
    """Whether all these features are built."""
    if not ALL_FEATURES.issuperset(names):
        raise ValueError(f"{names}: the features are {sorted(ALL_FEATURES)}")
    return FEATURES.issuperset(names)


def need_feature(*names):
    """Leaves out the running test, subtest or class unless all these features are built."""
    if not has_feature(*names):
        raise unittest.SkipTest(LEFT_OUT + ", ".join(sorted(set(names) - FEATURES)))


def built_formats(*names):
    """Those of these report formats that the build can write."""
    return [name for name in names if name != "junit" or has_feature("JUNIT")]


def exhaustive(method):
    """Marks a test that `make test-all` runs and `make test` does not."""
    method.is_exhaustive = True
    return method


class PartLoader(unittest.TestLoader):
    """Takes the tests of HATS_TEST_PART, `quick` or `exhaustive`, or all if it is not set."""

    def getTestCaseNames(self, testCaseClass):
        names = super().getTestCaseNames(testCaseClass)
        if "HATS_TEST_PART" not in os.environ:
            return names
        wanted = {"quick": False, "exhaustive": True}[os.environ["HATS_TEST_PART"]]
        return [name for name in names if hasattr(getattr(testCaseClass, name), "is_exhaustive") == wanted]


class Case(unittest.TestCase):
    """A test with a scratch directory, self.dir, in which commands run."""

    maxDiff = None
    has_feature = staticmethod(has_feature)
    need_feature = staticmethod(need_feature)

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="hats-test-")
        self.addCleanup(scratch.cleanup)
        self.dir = Path(scratch.name)

    def write(self, name, content):
        """Writes bytes, text or a JSON value into the scratch directory and returns the path."""
        if not isinstance(content, (bytes, str)):
            content = json.dumps(content, indent=2)
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run_program(self, *argv, exit=None, stdin=None, env=None, cwd=None, timeout=600):
        """Runs a program with `stdin` (bytes) on a pipe; checks the exit code if one is given."""
        done = subprocess.run(
            [str(word) for word in argv],
            capture_output=True,
            cwd=cwd or self.dir,
            env={**os.environ, **(env or {})},
            timeout=timeout,
            **({"stdin": subprocess.DEVNULL} if stdin is None else {"input": stdin}),
        )
        done.stdout = done.stdout.decode(errors="surrogateescape")
        done.stderr = done.stderr.decode(errors="surrogateescape")
        shown = f"{done.args}\n{done.stdout[:4000]}\n{done.stderr[:4000]}"
        self.assertNotEqual(done.returncode, 99, shown)
        if exit is not None:
            self.assertEqual(done.returncode, exit, shown)
        return done

    def hats(self, *args, **options):
        return self.run_program(HATS, *args, **options)

    def verify(self, *args, at=AT, **options):
        """The JSON result of `hats verify`."""
        return json.loads(self.hats("verify", "--format", "json", "--at", at, *args, **options).stdout)

    def vectors(self, relative):
        """A path of outside data; skips where it is absent."""
        path = VECTORS / relative
        if not path.exists():
            self.skipTest(f"{path} is absent; set HATS_VECTORS")
        return path

    def need_signing(self):
        need_feature("SEAL")

    def need_openssl_pq(self):
        """For a test that compares with OpenSSL's own ML-DSA or SLH-DSA."""
        if not OPENSSL_HAS_PQ:
            self.skipTest("this needs OpenSSL 3.5 or later")


def codes(result, member="failures"):
    return [finding["error_code"] for finding in result[member]]


def main():
    """Exits 0, 1, or 77 if nothing failed and something was skipped.

    In CI a skip is a failure, unless its reason is a feature that the build is without.
    """
    result = unittest.main(exit=False, verbosity=2, testLoader=PartLoader()).result
    if not result.wasSuccessful() or not (result.testsRun or result.skipped):
        sys.exit(1)
    if os.environ.get("CI") and not all(reason.startswith(LEFT_OUT) for _, reason in result.skipped):
        sys.exit(1)
    if result.skipped:
        sys.exit(77)
