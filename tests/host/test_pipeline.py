"""Pipeline files, the rules that the host holds stages to, and the two digests."""

import hashlib
import json

from fixtures import AT_MS, FRAME_HASH, bundle, frame_hash, pipeline, probe, with_probe_as_check, with_probe_as_extension
from hatstest import ACME_KEY, CONFORMANCE, TEST_PLUGINS, VALID, Case, codes, main


def cbor(value):
    def head(major, number):
        size = next(size for size in (0, 1, 2, 4, 8) if number < (256**size if size else 24))
        return bytes([major << 5 | (23 + size.bit_length() if size else number)]) + (number.to_bytes(size, "big") if size else b"")

    if value is None or isinstance(value, bool):
        return {None: b"\xf6", True: b"\xf5", False: b"\xf4"}[value]
    if isinstance(value, int):
        return head(0, value)
    if isinstance(value, (bytes, str)):
        return head(2, len(value)) + value if isinstance(value, bytes) else head(3, len(value.encode())) + value.encode()
    if isinstance(value, dict):
        return head(5, len(value)) + b"".join(sorted(cbor(key) + cbor(item) for key, item in value.items()))
    return head(4, len(value)) + b"".join(map(cbor, value))


def sha3(data):
    return hashlib.sha3_256(data).digest()


class Pipelines(Case):
    def run_with(self, text, exit, *flags, evidence=VALID):
        return self.verify("--pipeline", self.write("p.yaml", text), "--key", ACME_KEY, *flags, evidence, exit=exit)

    def test_a_pipeline_without_a_required_check_is_refused(self):
        for missing in ("chain", "signature", "temporal"):
            checks = [check for check in ("chain", "signature", "temporal") if check != missing]
            self.assertIn(f'requires the check "{missing}"', self.run_with(pipeline(checks), 2)["error"])
        self.assertIn("role of extension", self.run_with(pipeline(["chain", "temporal"], ["signature"]), 2)["error"])

    def test_deleting_an_extension_never_passes(self):
        self.assertEqual(codes(self.run_with(pipeline(extensions=[]), 3)), ["STAGE_MISSING"])
        forged = CONFORMANCE / "bundles" / "digest-changed.json"
        self.assertEqual(self.run_with(pipeline(), 3, evidence=forged)["failures"][0]["expected"], "payload")

    def test_an_option_that_no_stage_takes_is_an_error(self):
        self.assertIn("takes --allow-unsealed", self.run_with(pipeline(extensions=[]), 2, "--allow-unsealed")["error"])
        if self.has_feature("H33"):
            self.assertIn("takes --strict", self.verify("--strict", VALID, exit=2)["error"])

    def test_the_order_of_the_checks_does_not_matter(self):
        self.assertEqual(self.run_with(pipeline(["temporal", "signature", "chain"]), 0)["frame_hash"], FRAME_HASH)

    def test_the_yaml_is_strict(self):
        good = "version: 1\nreader: schema\nchecks: [chain, signature, temporal]\nframe: frame\n"
        for text, line, cause in ((good + "extension: [trust]", 5, 'did you mean "extensions"'), (good + "frame: frame", 5, "repeated"),
                                  (good + "extensions: [trsut]", 5, 'did you mean "trust"'), (good.replace("1", "2"), 1, "version 1 only"),
                                  (good + "extensions:\n- plugin: trust\n  with: {x: 1}", 7, 'unknown key "x"'),
                                  (good + "extensions: &a [trust]", 5, "anchors"), (good + "---\n" + good, 5, "second"),
                                  (good + "extensions:\n\t- trust", 6, "tabs"), (good + "extensions: [./absent.so]", 5, "absent.so"),
                                  (good.replace("chain,", "chain, chain,"), 3, "already has"), ("", 1, "empty")):
            self.assertRegex(self.run_with(text, 2)["error"], rf"p\.yaml:{line}:\d+: .*{cause}")

    def test_a_pin_is_checked(self):
        digest = hashlib.sha256((TEST_PLUGINS / "probe.so").read_bytes()).hexdigest()
        result = self.run_with(pipeline(extensions=["trust", {**probe(), "sha256": digest}]), 0)
        self.assertEqual(result["stages"][-1]["sha256"], digest)
        self.assertIn("pins", self.run_with(pipeline(extensions=["trust", {**probe(), "sha256": "0" * 64}]), 2)["error"])

    def test_an_extension_vetoes_without_changing_the_frame(self):
        for severity, exit, status in ((1, 1, "FAILED"), (2, 3, "PARTIAL"), (3, 0, "VERIFIED")):
            result = self.run_with(with_probe_as_extension(code="NODE_HASH_MISMATCH", severity=severity, node=1), exit)
            self.assertEqual((result["status"], result["frame_result"], result["frame_hash"]), (status, "VERIFIED", FRAME_HASH))

    def test_a_check_changes_the_frame_even_when_late(self):
        for late in ({}, {"late": "yes"}):
            result = self.run_with(with_probe_as_check(code="NODE_HASH_MISMATCH", node=1, **late), 1)
            self.assertEqual(result["frame_hash"], frame_hash([1, 4, 1], 2))
        self.assertIn("NOVEL", self.run_with(with_probe_as_check(code="NOVEL"), 4)["error"])

    def test_the_findings_kept_are_the_first_by_record(self):
        many = self.write("b.json", {**bundle("bare"), "nodes": [0] * 1200})
        result = self.run_with(with_probe_as_extension(code="LATE", late="yes"), 1, evidence=many)
        self.assertEqual([f["node_id"] for f in result["failures"] if f["error_code"] == "LATE"], list(range(1000)))

    def test_a_mistake_is_a_fault_even_if_the_stage_goes_on(self):
        for mistake in ("undeclared", "frame", "file", "finding", "record", "silent"):
            self.assertIn('stage "probe"', self.run_with(with_probe_as_extension(mistake=mistake), 4)["error"])
        self.assertRegex(self.run_with(with_probe_as_extension(mistake="setting"), 2)["error"], r"p\.yaml:\d+: .*that will not do")

    def test_a_stranger_cannot_answer_yes(self):
        self.assertEqual(self.run_with(pipeline(extensions=[probe()]), 3)["answers"]["trusted"]["answer"], "unknown")

    def test_a_stage_declares_its_own_flags(self):
        result = self.run_with(with_probe_as_extension(code="ECHO", node=0), 1, "--probe-text", "08:00")
        self.assertEqual(result["failures"][0]["actual"], "08:00")

    def test_the_pipeline_digest_ignores_layout(self):
        block = "# ours\r\nframe: 'frame'\r\nextensions:\r\n  - trust\r\n\r\nchecks: [chain, signature, temporal]\r\nreader: schema\r\nversion: 1\r\n"
        expected = sha3(cbor(["hats-pipeline", 1, {**json.loads(pipeline()), "version": "1"}])).hex()
        self.assertEqual([self.run_with(text, 0)["pipeline_digest"] for text in (pipeline(), block)], [expected] * 2)

    def test_the_run_digest_is_as_documented(self):
        evidence = CONFORMANCE / "bundles" / "bare.json"
        spoilt = self.write("b.json", evidence.read_text().replace("COMPUTE", "COMMUTE"))
        result = self.run_with(pipeline(), 1, evidence=spoilt)

        def stage(info):
            own = [f for f in result["failures"] if f["stage"] == info["id"]]
            hashes = [sha3(b"".join(cbor([f["node_id"], f["error_code"], 1, f["field"], f["expected"], f["actual"]])
                                    for f in own if (f["node_id"] is None) == late)) for late in (False, True)]
            files = [["key", b"", hashlib.sha256(ACME_KEY.read_bytes()).digest()]] if info["id"] in ("signature", "trust") else []
            return [info["id"], info["version"], True, files, *hashes]

        self.assertEqual(codes(result), ["NODE_HASH_MISMATCH", "PREDECESSOR_MISMATCH", "SEAL_MISSING"])
        self.assertEqual(result["input_sha256"], hashlib.sha256(spoilt.read_bytes()).hexdigest())
        digests = [bytes.fromhex(result[name]) for name in ("input_sha256", "pipeline_digest", "frame_hash")]
        expected = cbor(["hats-run", 1, digests[0], AT_MS, *digests[1:], [stage(info) for info in result["stages"]]])
        self.assertEqual(result["run_digest"], sha3(expected).hex())


if __name__ == "__main__":
    main()
