"""Output of Matrix itself. HyperPaxeer — © Paxlabs Inc 2026."""

import hashlib
import json
import struct

import fixtures
import hatstest
from matrixtest import Case, failed_checks

ROOTS = ("journal_root", "memories_root", "edges_root", "journal_entries")
VERDICTS = {"schema": "ENVELOPE_INVALID", "header": "ENVELOPE_INVALID", "kind": "ENVELOPE_INVALID",
            "principal": "SIGNER_UNKNOWN", "unsigned": "SIGNATURE_MISSING", "signature": "SIGNATURE_INVALID", "ok": ""}


class Vectors(Case):
    def rows(self, name):
        rows = [json.loads(line) for line in self.vectors("matrix/" + name).read_bytes().splitlines()]
        self.assertTrue(rows)
        return rows

    def test_mtx(self):
        """test_mtx_vectors.c has the rest."""
        for row in self.rows("mtx/files.jsonl"):
            with self.subTest(row["file"]):
                path = self.vectors("matrix/mtx/" + row["file"])
                done = self.hats("matrix", "digest", path, exit=0 if row["ok"] else 2)
                if not row["ok"]:
                    self.assertIn(f".mtx:{row['error_line']}:", done.stderr)
                    continue
                self.assertEqual(done.stdout, row["digest"] + "\n")
                text = self.hats("matrix", "digest", "--canonical", path, exit=0).stdout
                self.assertEqual(text.encode(errors="surrogateescape").hex(), row["canonical_hex"])

    def test_intents_and_plans(self):
        for kind in ("intent", "plan"):
            for row in self.rows(f"intent/{kind}s.jsonl"):
                with self.subTest(kind=kind, name=row["name"]):
                    path = self.write("input.json", row["input"])
                    command = ["matrix", "hash", path] + (["--kind", kind] if row["input"] == "{}" else [])
                    done = self.hats(*command, exit=0 if row["ok"] else 2)
                    if not row["ok"]:
                        continue
                    self.assertEqual(done.stdout, row["hash"] + "\n")
                    self.assertEqual(self.hats(*command, "--canonical").stdout, row["hashed_text"])
                    for form in filter(None, (row, row.get("go_1_22_and_later"))):
                        result = self.verify(self.write("stored.json", form["canonical"]))
                        self.assertEqual(result["hash"], form["hash"])
                        self.assertNotIn("MATRIX_HASH_MISMATCH", hatstest.codes(result))

    def test_seeds(self):
        for row in self.rows("d11/seeds.jsonl"):
            names = ("seed", "mtx_digest", "model_digest", "model_version", "cortex_snapshot_hash")
            metadata = {name: row[name] for name in names if row[name]}
            document = {"id": row["intent_id"], "actor": row["actor"], "frame": {}, "compile_metadata": metadata}
            document["hash"] = self.hats("matrix", "hash", self.write("i.json", document)).stdout.strip()
            self.expect(0, "", self.write("i.json", document), "--allow-unsigned")

    def test_envelopes(self):
        for row in self.rows("envelope/envelopes.jsonl"):
            with self.subTest(row["name"]):
                key = self.write("key", row["public_key"])
                wire = self.write("envelope.cbor", bytes.fromhex(row["wire_hex"]))
                if not row.get("wire_is_canonical"):
                    self.refused("envelope", wire, "--key", key)
                    continue
                result = self.expect(int(row["verdict"] != "ok"), VERDICTS[row["verdict"]], wire, "--key", key)
                self.assertEqual(result["hash"], row["self_hash"])
                codes = VERDICTS.get(row["json_verdict"], "HASH_MISMATCH SIGNATURE_INVALID")
                self.expect(int(bool(codes)), codes, self.write("envelope.json", row["json"]), "--key", key)

    def run_arguments(self):
        expected = self.vectors("matrix/run/expected.json")
        run = expected.parent / "journal" / json.loads(expected.read_text())["intent_id"]
        return run, "--key", expected, "--skill", expected.parent / "skills/garden-a/SKILL.mtx", "--store"

    def test_run(self):
        result = self.expect(0, "", *self.run_arguments(), self.vectors("matrix/cortex/rich/store"))
        self.assertEqual((result["signatures_valid"], result["warnings"]), (5, []))
        self.assertEqual(result["stores"][0]["entries_signed"], 50)

    def assert_is_store(self, path, expected):
        pairs = fixtures.undump(path.read_text())
        whole = b"".join(struct.pack(">I", len(part)) + part for pair in pairs.items() for part in pair)
        self.assertEqual((len(pairs), hashlib.sha256(whole).hexdigest()),
                         (expected["store_keys"], expected["store_sha256"]))

    def test_stores(self):
        cortex = self.vectors("matrix/cortex")

        def files():
            return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in cortex.glob("*/store/*")}

        before = files()
        for store in [*cortex.glob("*/store"), *cortex.glob("*/dump*.jsonl")]:
            with self.subTest(str(store)):
                expected = json.loads((store.parent / "expected.json").read_text())
                roots = self.rebuild("--verify-only", store, exit=0)
                self.assertEqual([roots["pre"], roots["post"]], [expected["overall_root"]] * 2)
                self.assertEqual([roots[name] for name in ROOTS], [expected[name] for name in ROOTS])
                raced = store.parent.name == "raced"
                result = self.expect(3 * raced, "EMBEDDER_RACE" * raced, store, "--root", roots["post"])
                self.assertEqual(failed_checks(result), {"heads"} if raced else set())
                self.assertEqual(hatstest.codes(result, "warnings"), ["MATRIX_STORE_EMPTY"] * (store.parent.name == "empty"))
                self.assertEqual(expected["rebuild"]["clock_unix_nano"], "1790000000123456789")
                self.rebuild(store, "--out", "out.jsonl", "--at", "2026-09-21T14:13:20.123456789Z", exit=0)
                self.assert_is_store(self.dir / "out.jsonl", expected["rebuild"])
        self.assertEqual(files(), before)

    def test_proofs_are_made_of_the_rebuilt_nodes(self):
        self.rebuild(self.vectors("matrix/cortex/rich/store"), "--out", "out.jsonl", exit=0)
        pairs = fixtures.undump((self.dir / "out.jsonl").read_text())
        for row in self.rows("cortex/rich/proofs.jsonl"):
            path = int(row["key_hash"], 16)
            keys = [(256 - h).to_bytes(2, "big") + ((path >> h ^ 1) << h).to_bytes(32, "big") for h in range(256)]
            siblings = [pairs.get(b"idx/smt/memories/n/" + key, fixtures.EMPTY[h]) for h, key in enumerate(keys)]
            self.assertEqual(b"".join(siblings[::-1]).hex(), row["siblings_hex"])

    def test_tampered(self):
        original = fixtures.undump(self.vectors("matrix/cortex/rich/dump.jsonl").read_text())
        for row in self.rows("cortex/rich/tampered.jsonl"):
            with self.subTest(row["name"]):
                pairs = {**original, **{bytes.fromhex(k): bytes.fromhex(v) for k, v in row["set"].items()}}
                store = self.dump({k: v for k, v in pairs.items() if k.hex() not in row["delete"]})
                roots = self.rebuild("--verify-only", store, exit=int(row["matrix_rebuild"] != "equal"))
                self.assertEqual(roots["post"], row.get("post"))
                self.assertEqual(roots["pre"], row.get("pre", roots["pre"]))
                result = self.verify(store, "--allow-unsigned", exit=int(row["caught_by"] is not None))
                if row["caught_by"]:
                    self.assertEqual(result["stores"][0]["checks"][row["caught_by"]], "fail")
                self.verify(*self.run_arguments(), store, exit=int(row["name"] != "untouched"))


if __name__ == "__main__":
    hatstest.main()
