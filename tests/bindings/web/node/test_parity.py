"""The module gives the native exit code and the same bytes, on Node's files and on the page's.

What it cannot check is listed in `test_what_the_module_lacks`, and must be refused by name.
"""

import gzip
import json
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from hatstest import AT, BUILD, CONFORMANCE, SOURCE, TEST_PLUGINS, main
from nodetest import EXAMPLES, NodeCase
from time_stamps import Authority
from trails import CASES as TRAILS

sys.path.append(str(SOURCE / "tests" / "release-1.0"))
import calls as release

BOTH = ("disk", "tree")
REFUND_RULE = {"rules": [{"code": "REFUND_LIMIT", "message": "Over the limit.", "require": "amount_cents <= 20000"}]}


@dataclass
class Call:
    name: str
    args: list
    directory: Path
    exit: int | None  # that of the native hats, where the test knows it
    stdin: bytes = b""
    says: str = ""  # which shows that the call reached what it is meant to test


class Parity(NodeCase):
    def setUp(self):
        super().setUp()
        self.files = shutil.copytree(EXAMPLES, self.dir / "files é")

    def answers(self, calls, systems=BOTH):
        """Each call with its exit code, stdout and stderr on each of these file systems."""
        self.assertTrue(calls)
        wire = [{"args": call.args, "directory": str(call.directory), "stdin": call.stdin.decode("latin-1")} for call in calls]
        request = json.dumps({"calls": wire, "systems": systems}).encode()
        answers = json.loads(self.run_typescript("run_calls.ts", stdin=request).stdout)
        for call, answer in zip(calls, answers, strict=True):
            yield call, {files: (code, out.encode("latin-1").decode(errors="surrogateescape"), err)
                         for files, (code, out, err) in answer.items()}

    def assert_same(self, calls, systems=BOTH):
        for call, answer in self.answers(calls, systems):
            with self.subTest(call.name, args=call.args):
                native = self.hats(*call.args, cwd=call.directory, stdin=call.stdin, exit=call.exit)
                self.assertIn(call.says, native.stdout + native.stderr)
                for system in systems:
                    code, stdout, stderr = answer[system]
                    self.assertEqual(stdout, native.stdout, system)
                    self.assertEqual((code, stderr), (native.returncode, native.stderr), system)

    def call(self, line, exit, **more):
        return Call(line, line.split(), self.files, exit, **more)

    def recorded(self, group):
        """The calls that release 1.0 answered, each in a directory with its files."""
        for number, (call, answer) in enumerate(release.load(group)):
            directory = self.dir / group / str(number)
            directory.mkdir(parents=True)
            for name, content in call.files.items():
                if content is None:
                    (directory / name).mkdir(parents=True, exist_ok=True)
                else:
                    self.write(directory / name, content)
            yield Call(call.name, call.args, directory, int(answer["exit"]), call.stdin)

    def test_every_hats_and_trail_case(self):
        lists = sorted((SOURCE / "tests" / "data").rglob("*cases.json"))
        self.assertLessEqual({CONFORMANCE / "cases.json", CONFORMANCE / "log-cases.json", TRAILS / "cases.json"}, set(lists))
        self.assert_same([Call(case["id"], ["verify", "--format", "json", *case["args"]], path.parent, case["exit"], says='"run_digest"')
                          for path in lists for case in json.loads(path.read_text())["cases"]])

    def test_the_rules_and_h33_cases_of_release_1_0(self):
        calls = [*self.recorded("rules"), *self.recorded("h33")]
        for call in calls:
            call.exit = None  # a few are judged anew, which tests/release-1.0 looks after
        self.assert_same(calls, ["tree"])

    def test_the_files_that_release_1_0_stored(self):
        stored = release.copy_of_stored(self.dir)
        self.assert_same([Call(call.name, call.args, stored, int(answer["exit"]), call.stdin)
                          for call, answer in release.load("stored-bundles") if call.args[0] in ("verify", "report")])

    def test_audits(self):
        self.write(self.files / "refunds.yaml", REFUND_RULE)
        shutil.copytree(TRAILS / "trust", self.files / "trust")
        for name in ("anchored", "rewritten-old-stamps"):
            shutil.copytree(TRAILS / "trails" / name, self.files / name)
        segment = shutil.copytree(self.files / "audit" / "trails", self.files / "tampered") / "web1" / "0000000001.hats.zst"
        data = bytearray(segment.read_bytes())
        data[-100] ^= 1
        segment.write_bytes(data)
        days = "--since 2026-05-11 --until 2026-05-14"
        for name in ("audit/trails", "tampered"):
            self.hats("export", *days.split(), "-o", f"{name}.zip", *sorted((self.files / name).iterdir()), cwd=self.files, exit=0)

        fleet = "audit --at 2026-05-19 --trust audit/trust.yaml"
        hours = f"audit --at {AT} --since 2026-05-15T09:00Z --until 2026-05-15T12:00Z"
        audits = [
            (f"{fleet} {days} audit/trails", 0, "VERIFIED"),
            (f"{fleet} --since 2026-05-11 --until 2026-05-18 audit/trails", 1, "SEGMENT_ALTERED"),
            (f"{fleet} {days} audit/trails/db1 audit/trails/web1", 3, "web2"),
            (f"{fleet} {days} audit/trails.zip", 0, "VERIFIED"),
            (f"{fleet} {days} tampered", 1, "web1"),
            (f"{fleet} {days} tampered.zip", 1, "web1"),
            (f"{hours} --trust trust/both.yaml anchored", 0, "example-tsa"),
            (f"{hours} --trust trust/authority.yaml rewritten-old-stamps", 1, "ANCHOR"),
            (f"{hours} --trust trust/plain.yaml --source *.jsonl --rules refunds.yaml anchored", 1, "REFUND_LIMIT"),
        ]
        self.assert_same([self.call(f"{line} --format {form}", code, says=says if form == "json" else "")
                          for line, code, says in audits for form in ("json", "text", "html")]
                         + [self.call(f"{audits[1][0]} --format {form}", 1) for form in ("jsonl", "junit")])

    def test_many_inputs_packed_files_pipes_and_the_other_commands(self):
        bundle = (EXAMPLES / "bundle.json").read_bytes()
        for name in ("a.json", "ü/ö.json", "\ufeffmarked.json", "<b>&\x1b.json"):
            self.write(self.files / "many" / name, bundle)
        self.write(self.files / "many" / "packed.json.gz", gzip.compress(bundle))
        self.write(self.files / "cut.json.gz", gzip.compress(bundle)[:-999])
        self.run_program("zstd", "-q", "bundle.json", "-o", "many/packed.json.zst", cwd=self.files, exit=0)
        self.hats("trust", "add", "--trust", "t.yaml", "--name", "acme", "acme.pub.json", cwd=self.files, exit=0)
        self.hats("trust", "add-authority", "--trust", "t.yaml", "--name", "tsa", "tsa.pem", cwd=self.files, exit=0)
        self.hats("trust", "revoke", "--trust", "t.yaml", "--at", "2026-06-01", "acme", cwd=self.files, exit=0)
        verify = f"verify --at {AT} --key acme.pub.json"
        saved = self.hats(*verify.split(), "--format", "jsonl", "many", "tampered.json", cwd=self.files, exit=1).stdout

        self.assert_same([
            *(self.call(f"{verify} --key web1.pub.json --format {form} many tampered.json web1-trail absent", 1)
              for form in ("json", "jsonl", "text", "html")),
            self.call(f"{verify} --format json many/ü/../ü/ö.json", 0),
            self.call(f"{verify} --format json many/packed.json.gz", 0),
            self.call(f"{verify} --format json many/packed.json.zst", 0),
            self.call(f"{verify} --format json cut.json.gz", 2),
            self.call(f"{verify} --format json bundle.json/", 2),
            self.call(f"{verify} --format json --shard 2/3 many", 0),
            self.call(f"{verify} --format json", 0, stdin=gzip.compress(bundle)),
            self.call(f"{verify} --format json --files-from -", 1, stdin=b"bundle.json\ntampered.json\n"),
            self.call(f"{verify} --format json --kee x bundle.json", 2, says="did you mean"),
            self.call("verify --at 2026-07-01 --trust t.yaml --stamp bundle.json.tsr --format json bundle.json", 0, says="KEY_REVOKED_LATER"),
            self.call(f"show --at {AT} --key web1.pub.json web1-trail", 0),
            self.call(f"show --at {AT} --key web1.pub.json --format jsonl --source *.jsonl web1-trail", 0),
            self.call("report --format html", 1, stdin=saved.encode()),
            self.call("explain SEGMENT_ALTERED", 0),
        ])

    def test_time_stamps_by_each_kind_of_key(self):
        """The module's OpenSSL is built with much left out."""
        digest = bytes.fromhex(self.run_program(BUILD / "test" / "stamp_probe", "digest", self.files / "bundle.json", exit=0).stdout)
        signer = self.verify(self.files / "bundle.json")["signers"][0]
        curves = {curve: (("ec", "-pkeyopt", f"ec_paramgen_curve:{curve}"), 0) for curve in ("P-384", "P-521", "brainpoolP256r1", "sect283k1")}
        calls = []
        for name, (key, code) in {"rsa": (("rsa:2048",), 0), "weak": (("rsa:1024",), 1), **curves}.items():
            authority = Authority(self.dir / name, key=key)
            stamp = authority.stamp(digest, "2026-05-15T15:00:00Z", signer_digest="sha512" if name == "P-521" else "sha384")
            self.write(authority.dir / "good.tsr", stamp)
            self.write(authority.dir / "spoilt.tsr", stamp[:-1] + bytes([stamp[-1] ^ 1]))
            self.write(authority.dir / "trust.yaml", {
                "signers": [{"name": "acme", "key_id": signer, "revoked_at": "2026-06-01T00:00:00Z"}],
                "anchors": {"authorities": [{"name": name, "certificates": "root.pem"}]}})
            verify = ["verify", "--at", "2026-07-01", "--trust", "trust.yaml", "--format", "json", str(self.files / "bundle.json")]
            calls += [Call(name, [*verify, "--stamp", "good.tsr"], authority.dir, code),
                      Call(name, [*verify, "--stamp", "spoilt.tsr"], authority.dir, 1)]
        self.assert_same(calls, ["disk"])

    def test_what_the_module_lacks(self):
        shutil.copy(TEST_PLUGINS / "probe.so", self.files)
        for isolation in ("none", "process"):
            self.write(self.files / f"{isolation}.yaml", {
                "version": 1, "reader": "schema", "checks": ["chain", "signature", "temporal"], "frame": "frame",
                "extensions": ["trust", {"plugin": "./probe.so", "isolation": isolation}]})
        verify = f"verify --at {AT} --key acme.pub.json"
        audit = "audit --at 2026-05-19 --trust audit/trust.yaml --since 2026-05-11 --until 2026-05-14"
        passes = (call for call in self.recorded("matrix") if call.exit == 0 and call.args[0] == "verify")
        matrix = next(call for call in passes if "--skill" not in call.args)
        matrix.says = "Matrix"
        lacking = [
            self.call(f"{verify} --pipeline none.yaml bundle.json", None, says="probe.so"),
            self.call(f"{verify} --pipeline process.yaml bundle.json", None, says="probe.so is a native stage"),
            self.call(f"{verify} --journal journal bundle.json", None, says="journal"),
            self.call(f"{audit} --journal journal audit/trails", None, says="journal"),
            self.call(f"{verify} --crypto openssl bundle.json", None, says="OpenSSL"),
            self.call(f"{verify} --crypto both bundle.json", None, says="OpenSSL"),
            self.call(f"{verify} --format junit bundle.json", None, says="junit"),
            self.call(f"{verify} --skill a.mtx bundle.json", None, says="--skill"),
            matrix,
        ]
        for call, answer in self.answers(lacking):
            for files, (code, stdout, stderr) in answer.items():
                with self.subTest(call.name, files=files):
                    self.assertEqual(code, 2, stdout + stderr)
                    self.assertIn(call.says.lower(), (stdout + stderr).lower())
                    self.assertNotIn("VERIFIED", stdout)


if __name__ == "__main__":
    main()
