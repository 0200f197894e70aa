"""Input at or just under a limit, and input that has none, is handled in 256 MB."""

import base64
import json
import shlex

from capped import MIB, Capped, numbered, packed, repeated, sparse
from hatstest import ACME_KEY, VALID, main
from samples import BUNDLE, H33_BUNDLE, NODES, padded, with_member

ACME_ID = "ecfe55faf7d889187e712f43315d6af5af4fa65beb87940d014db245c55125d9"


class Within(Capped):
    def seal(self, name, *flags):
        self.need_signing()
        if not (self.dir / "acme.key").exists():
            self.hats("keygen", "acme", exit=0)
        command = f"seal --signing-key acme.key --tenant a {name} {shlex.join(flags)}"
        self.check((command, command, "", 0, f"{name}.hats.json"))

    def test_any_number_of_threads_fits(self):
        self.write("app.log", "".join(f"event {i}\n" for i in range(400000)))
        self.seal("app.log", "--salted", "--jobs", "256")
        nodes = json.dumps({**BUNDLE, "nodes": BUNDLE["nodes"] * 400})
        for jobs in ("", "--jobs 4", "--jobs 16", "--jobs 256"):
            self.check(
                (f"a bundle {jobs}", f"verify --key KEY VALID {jobs}", "", 0, "VERIFIED"),
                (f"many nodes {jobs}", f"verify --key KEY FILE {jobs}", nodes, 1, "NODE_INDEX_MISMATCH"),
                (f"many bundles {jobs}", f"verify --key KEY row {jobs}", {f"{i}.json": VALID.read_bytes() for i in range(40)}, 0, "VERIFIED"),
                (f"a log {jobs}", f"verify --key acme.pub.json --payloads app.log app.log.hats.json {jobs}", "", 0, "VERIFIED"),
            )

    def test_bundles(self):
        verify = "verify --key KEY FILE"
        header = {name: value for name, value in BUNDLE.items() if name != "nodes"}
        wide = {f"m{i}": 0 for i in range(256)}
        keys = [{**BUNDLE["keys"][0], "slh_dsa": f"SLH-DSA-SHA2-128f:{i:064x}"} for i in range(1023)]
        self.check(
            ("keys", verify, with_member("keys", BUNDLE["keys"][:1] + keys), 0, "VERIFIED"),
            ("wide objects", verify, json.dumps({**BUNDLE, **{f"x{i}": [wide] * 350 for i in range(8)}}), 0, "VERIFIED"),
            ("long names", verify, json.dumps({**BUNDLE, **{f"{i}" + "x" * 7 * MIB: 0 for i in range(4)}}), 0, "VERIFIED"),
            ("space between nodes", verify, repeated(
                json.dumps(header)[:-1] + ', "nodes": [' + json.dumps(BUNDLE["nodes"][0]) + ",", " ", 2 * MIB,
                json.dumps(BUNDLE["nodes"][1:])[1:] + "}"), 0, "VERIFIED"),
            ("malformed nodes", verify, repeated(NODES, "0,", 200_000, "0]}"), 1, "SCHEMA_INVALID"),
            ("unsigned members", verify, repeated(NODES, json.dumps(wide) + ",", 3000, "0]}"), 1, "SCHEMA_INVALID"),
            ("a key file", "verify --key FILE VALID", padded(ACME_KEY.read_text(), MIB), 0, "VERIFIED"),
        )

    def test_yaml(self):
        signer = f"signers:\n- {{name: a, key_id: {ACME_ID}"
        self.check(
            ("signers", "verify --trust FILE VALID", numbered(signer + "}\n", '- {name: b, key_id: "%064x"}\n', 11000), 0, "VERIFIED"),
            ("listing signers", "trust list --trust FILE", numbered(signer + "}\n", '- {name: b, key_id: "%064x"}\n', 11000), 0, ACME_ID),
            ("revoking signers", "trust revoke --trust FILE b", numbered(signer + "}\n", '- {name: b, key_id: "%064x"}\n', 7000), 0, "evoked"),
            ("tenants", "verify --trust FILE VALID", numbered(signer + ", tenants: [", "t%x,", 130000, BUNDLE["tenant_id"] + "]}"), 0, "VERIFIED"),
            ("actions", "verify --key KEY --rules FILE VALID", numbered("rules: [{code: R, message: m, forbid: [", "A%x,", 130000, "]}]"), 0, "VERIFIED"),
            ("rules", "verify --key KEY --rules FILE VALID", numbered("rules:\n", "- {code: R%d, message: m, count: 3}\n", 256), 0, "VERIFIED"),
        )

    def test_logs_have_no_limit(self):
        verify = "verify --key acme.pub.json --payloads "
        with self.write("long.log", "").open("wb") as log:
            sparse(300 * MIB, b"first\nlong")(log)
        self.seal("long.log", "--final")
        self.write("short.log", '{"a": 1}\n')
        self.seal("short.log", "--per-line")
        self.check(
            ("a line larger than memory", verify + "long.log long.log.hats.json", "", 0, "VERIFIED"),
            ("gzip that unpacks to more than memory", verify + "FILE short.log.hats.json",
             packed("gzip -1", '{"a": 1}\n', repeated("", "a" * 1023 + "\n", 300000)), 3, "LINES_UNSEALED"),
            ("another log altogether", verify + "FILE long.log.hats.json", repeated("", "x\n", 3_000_000), 1, "PAYLOAD_MISMATCH"),
            ("a line that is deep JSON", "seal --signing-key acme.key --tenant a --per-line FILE", repeated("", "[", MIB - 1, "\n"), 0, "UNKNOWN"),
        )

    def test_receipts(self):
        self.need_feature("JOURNAL")
        self.hats("journal", "init", "audit", "--actor", "a", exit=0)
        self.hats("verify", "--journal", "audit", "--key", self.write("key.json", padded(ACME_KEY.read_text(), MIB)), VALID, exit=0)
        receipt = json.loads(self.hats("journal", "prove", "audit", "1", exit=0).stdout)
        verify = "receipt verify --key audit/journal.pub.pem FILE"
        self.check(
            ("a receipt", verify, padded(json.dumps(receipt), 32 * MIB), 0, ""),
            ("a receipt's entry", verify, json.dumps({**receipt, "entry": base64.b64encode(bytes(23 * MIB)).decode()}), 1, "does not hold"),
        )

    def test_h33(self):
        self.need_feature("H33")
        self.check(
            ("H33's items", "verify --allow-unsigned FILE", json.dumps({**H33_BUNDLE, "verifier_artifact_refs": ["h33-pq-verify@"] * 1_000_000}), 0, "VERIFIED"),
        )

    def test_matrix(self):
        self.need_feature("MATRIX")
        intent = '{"id": "I1", "frame": {}, "x": '
        self.check(
            ("a skill", "matrix digest row/a.mtx", {"a.mtx": numbered("§SKILL\n", "k%x=1\n", 1_500_000)}, 0, ""),
            ("a skill's sections", "matrix digest row/a.mtx", {"a.mtx": numbered("", "§S%d\nk=1\n", 1_000_000)}, 0, ""),
            ("an intent's values", "matrix hash FILE", repeated(intent + "[", "0,", 499000, "0]}"), 0, ""),
            ("an intent's members", "matrix hash FILE", numbered(intent + "0", ',"m%x":0', 499000, "}"), 0, ""),
            ("an intent's text", "matrix hash FILE", repeated('{"id": "I1", "frame": {}, "prose": "', "a", 16 * MIB - 50, '"}'), 0, ""),
            ("a pair of a dump", "verify --allow-unsigned FILE", repeated('{"k": "00", "v": "', "00", 16 * MIB - 1, '"}\n'), 0, "MATRIX_KEY_UNKNOWN"),
        )


if __name__ == "__main__":
    main()
