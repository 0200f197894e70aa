"""One thing spoilt, or spelt otherwise, in a bundle that passes."""

import json
import lzma

from fixtures import FRAME_HASH, bundle, frame_hash
from hatstest import ACME_KEY, VALID, Case, codes, main

MIB = 1024 * 1024


class Bundles(Case):
    def check(self, content, exit, *flags):
        return self.verify("--key", ACME_KEY, *flags, self.write("b.json", content), exit=exit)

    def refused(self, content, cause):
        result = self.check(content, 2)
        self.assertRegex(result["error"], r"b\.json:\d+:\d+: .*" + cause)
        self.assertEqual((result["status"], result["frame_hash"], result["failures"]), ("ERROR", None, []))

    def test_spellings_give_the_same_frame(self):
        b = bundle()
        text = json.dumps(b, indent=1)
        header_last = {name: b[name] for name in ("seal", "nodes", "keys", "created_at", "tenant_id", "session_id", "bundle_id", "schema_version")}
        with_nulls = {**b, "attributes": None, "nodes": [{**node, "key_id": None, "lines": None} for node in b["nodes"]]}
        for spelling in (b"\xff\xfe" + text.encode("utf-16-le"), b"\xfe\xff" + text.encode("utf-16-be"), text.replace("\n", "\r"),
                         text.replace("node_hash", "node\\u005fhash").replace("ML-DSA", "ml\\u002Ddsa"), header_last, with_nulls):
            self.assertEqual(self.check(spelling, 0)["frame_hash"], FRAME_HASH)
        self.assertEqual(self.verify("--key", ACME_KEY, stdin=json.dumps(header_last).encode(), exit=0)["frame_hash"], FRAME_HASH)

    def test_a_misspelt_or_missing_member_makes_its_node_invalid(self):
        wrong = {"node_index": ["1", 1.0, -1, 2**53, None], "action_type": ["", "a\n", "a" * 1025, "\u0378", 7],
                 "payload_hash": ["0" * 63, "g" * 64, []], "timestamp": ["2026-05-15T14:30:01", 0], "predecessor_hash": [{}],
                 "node_hash": ["0x" + "0" * 62], "key_id": ["", 1], "lines": ["0" * 65, "0" * 64 * 10001, "z" * 64]}
        for member, values in wrong.items():
            for value in values + ([] if member in ("key_id", "lines") else [...]):
                b = bundle()
                b["nodes"][1][member] = value
                if value is ...:
                    del b["nodes"][1][member]
                result = self.check(b, 1)
                self.assertEqual(result["frame_hash"], frame_hash([1, 2, 3], 2), (member, value))
                self.assertEqual((result["failures"][0]["error_code"], result["failures"][0]["field"]), ("SCHEMA_INVALID", member))

    def test_a_malformed_last_node_has_a_hash_of_zeros(self):
        b = bundle()
        b["nodes"][2] = []
        result = self.check(b, 1)
        self.assertEqual((result["frame_hash"], result["head_hash"]), (frame_hash([1, 1, 2], 2), "0" * 64))

    def test_unreadable_signatures_are_wrong_signatures(self):
        good = bundle()["nodes"][0]["signatures"]
        for value, count in ((None, 3), ("", 3), ({}, 3), ({**good, "slh_dsa": good["slh_dsa"] + "0"}, 1),
                             ({**good, "slh_dsa": good["slh_dsa"] + "00"}, 1), ({**good, "falcon_512": good["ml_dsa_65"]}, 1)):
            b = bundle()
            b["nodes"][0]["signatures"] = value
            result = self.check(b, 1)
            self.assertEqual((result["frame_hash"], codes(result)), (frame_hash([5, 1, 1], 2), ["SIGNATURE_INVALID"] * count))
            self.assertEqual(result["signatures_valid"], 9 - count)

    def test_a_spoilt_seal_fails_the_frame(self):
        seal = bundle()["seal"]
        for value in ([], False, {}, {**seal, "node_count": 2}, {**seal, "node_count": "3"}, {**seal, "key_id": "x"},
                      {"node_count": 3}, {**seal, "node_count": 4, "key_id": "1" * 64}):
            result = self.check({**bundle(), "seal": value}, 1)
            self.assertEqual((result["frame_hash"], codes(result)[0]), (frame_hash([1, 1, 1], 2), "SEAL_INVALID"))
        self.assertEqual(codes(self.check({**bundle(), "seal": None}, 1)), ["SEAL_MISSING"])

    def test_unsigned_members_are_named_at_every_level(self):
        b = bundle()
        for part in (b, b["keys"][0], b["nodes"][1], b["nodes"][1]["signatures"], b["seal"]):
            part["note"] = {"NODES": [1e300]}
        warnings = self.check(b, 0)["warnings"]
        self.assertEqual([(w["node_id"], w["field"]) for w in warnings],
                         [(1, "signatures.note"), (1, "note"), (None, "note"), (None, "keys.0.note"), (None, "note")])

    def test_a_lookalike_member_is_refused_at_every_level(self):
        for find, name in ((lambda b: b, "Seal"), (lambda b: b["keys"][0], "SLH_DSA"), (lambda b: b["nodes"][2], "Lines"),
                           (lambda b: b["seal"], "Key_Id"), (lambda b: b["seal"]["signatures"], "Falcon_512")):
            b = bundle()
            find(b)[name] = None
            self.refused(b, "letter case")

    def test_a_misspelt_header_is_refused(self):
        key = bundle()["keys"][0]
        for member, value in (("schema_version", "1.0"), ("schema_version", 1), ("schema_version", "01.0.0"), ("bundle_id", "x"),
                              ("session_id", ""), ("tenant_id", None), ("created_at", "2026-05-15"), ("nodes", {}), ("keys", {}),
                              ("keys", [{**key, "slh_dsa": key["slh_dsa"] + "00"}]), ("keys", [None]), ("attributes", [])):
            self.refused({**bundle(), member: value}, member)
        self.refused({**bundle(), "attributes": {"Upper": "x"}}, "attribute")
        self.refused({**bundle(), "attributes": {"a": 1}}, "attribute")
        self.refused({"nodes": 1, "schema_version": "2.0.0"}, "major version 2")
        self.refused(VALID.read_text().replace("tenant_id", "tennant_id"), 'no "tenant_id".*tennant_id')

    def test_limits_are_exact(self):
        def nested(depth):
            return json.loads("[" * depth + "]" * depth)

        def node_of_size(size):
            b = bundle()
            b["nodes"][0]["pad"] = ""
            b["nodes"][0]["pad"] = "x" * (size - len(json.dumps(b["nodes"][0])))
            return json.dumps(b)

        b = bundle()
        for at_limit, past in (({**b, "x": nested(63)}, {**b, "x": nested(64)}),
                               ({**b, "x": dict.fromkeys(range(256))}, {**b, "x": dict.fromkeys(range(257))}),
                               ({**b, "x": "x" * (MIB - 2)}, {**b, "x": "x" * (MIB - 1)}),
                               (node_of_size(MIB), node_of_size(MIB + 1)),
                               ({**b, "keys": b["keys"] * 1024}, {**b, "keys": b["keys"] * 1025})):
            self.check(at_limit, 0)
            self.refused(past, "limit")
        self.refused({**b, "keys": [{**b["keys"][0], "x": "x" * 5 * MIB}] * 2}, "limit")

    def test_what_is_not_a_bundle_is_named(self):
        whole = VALID.read_bytes()
        for content, cause in ((b"", "empty"), (b"\n<!DOCTYPE html><html>", "HTML"), (lzma.compress(whole), "xz"),
                               (ACME_KEY.read_bytes(), "public key file"), (whole[:-3], "cut short"), (whole[:60000], "cut short"),
                               (whole + whole, "two files"), (whole.decode().encode("utf-16-le"), "UTF-16"), (b"[]", "an array"),
                               (whole.replace(b"acme", b"acm\xe9"), "UTF-8"), ({"hats_secret_key": 1}, "secret key")):
            self.refused(content, cause)
        self.assertIn("directory", self.verify(self.write("none/x.txt", "").parent, exit=2)["error"])
        self.assertIn("No such file", self.verify("absent.json", exit=2)["error"])

    def test_an_error_among_the_nodes_is_placed_exactly(self):
        lines = VALID.read_text().splitlines()
        number = next(i for i, line in enumerate(lines) if "COMPUTE_EXECUTE" in line)
        lines[number] = lines[number].replace('EXECUTE"', "EXECUTE")
        self.assertIn(f"b.json:{number + 1}:{len(lines[number]) + 1}: a line break", self.check("\n".join(lines), 2)["error"])

    def test_a_file_of_two_kinds_is_refused(self):
        """Also a large one, whose verifying starts before its end has been looked at."""
        self.need_feature("H33")
        for padding in ({}, {f"pad{n}": "x" * (MIB // 2) for n in range(6)}):
            for jobs in (1, 2):
                self.check({**bundle(), **padding}, 0, "--jobs", jobs)
                both = {**bundle(), **padding, "version": "0.2", "export_metadata": {}, "timeline": {}}
                self.assertIn("looks like both", self.check(both, 2, "--jobs", jobs)["error"])

    def test_many_findings_are_capped_and_do_not_depend_on_threads(self):
        b = bundle("bare")
        node = {**b["nodes"][0], "signatures": {}}
        b["nodes"] = [node] * 1500
        results = [self.check(b, 1, "--jobs", jobs) for jobs in (1, 4)]
        self.assertEqual(results[0], results[1])
        self.assertEqual(results[0]["frame_hash"], frame_hash([5] + [3] * 1499, 2))
        self.assertEqual(results[0]["omitted"], {"NODE_INDEX_MISMATCH": 499, "PREDECESSOR_MISMATCH": 499, "SIGNATURE_INVALID": 3500})


if __name__ == "__main__":
    main()
