"""hats replay, whose output scripts rely on."""

import json
import os

from fixtures import CASES, FRAME_HASH, pipeline, with_probe_as_check, with_probe_as_extension
from hatstest import ACME_KEY, AT, CONFORMANCE, VALID, Case, main

FORGED = CONFORMANCE / "bundles" / "tampered-action.json"


class Replay(Case):
    def replay(self, *args, **options):
        return self.hats("replay", "--at", AT, *args, **options).stdout

    def test_the_text_is_exact(self):
        lines = self.replay("--iterations", 100, VALID, exit=0).splitlines()
        self.assertRegex(lines.pop(-3), r"^  Duration: \d+ms \(\d+\.\d\dms/iteration\)$")
        self.assertEqual(lines, [
            "HATS Replay Engine v1.1.0", "Bundle: b8f3c2a1-4e5d-4a6b-9c8d-7e6f5a4b3c2d",
            "Logical timestamp: 2026-05-15T14:30:00.000Z", "Running 100 iterations...",
            *(f"  Iteration {n}: frame_hash = {FRAME_HASH}" for n in (1, 2, 3)), "  ...", f"  Iteration 100: frame_hash = {FRAME_HASH}",
            "Result: DETERMINISTIC", "  Iterations: 100", "  Unique hashes: 1", "  Match rate: 100.0%", f"  Frame hash: {FRAME_HASH}",
            f"  Content hash: {CASES['valid']['content_hash']}", "  Verdict: intact; signer and completeness not checked (use hats verify)"])

    def test_the_json_keys_are_in_order(self):
        text = self.replay("--format", "json", "--iterations", 2, stdin=VALID.read_bytes(), exit=0)
        report = json.loads(text)
        self.assertEqual(list(report)[:13], ["status", "bundle_id", "logical_timestamp", "iterations", "unique_frame_hashes", "frame_hash",
                                             "match_rate", "per_iteration_ms", "total_duration_ms", "frame_result", "content_hash",
                                             "trust_checked", "divergent_iterations"])
        self.assertIn('"match_rate": 1.0,', text)
        self.assertEqual((report["frame_hash"], report["trust_checked"]), (FRAME_HASH, False))

    def test_directory_time_zone_and_locale_do_not_show(self):
        self.run_program("localedef", "-i", "tr_TR", "-f", "ISO-8859-9", self.dir / "tr_TR", exit=0)
        for cwd, zone, locale in (("/", "XXX-13:45", "tr_TR"), (self.dir, "EST5EDT", "C.UTF-8")):
            env = {"TZ": zone, "LC_ALL": locale, "LOCPATH": str(self.dir)}
            self.assertIn(f"Frame hash: {FRAME_HASH}", self.replay(os.path.relpath(VALID, cwd), cwd=cwd, env=env, exit=0))

    def test_the_exit_code_is_the_verdict(self):
        self.assertRegex(self.replay("-n", 3, FORGED, exit=1), r"(?s)Result: DETERMINISTIC.*Verdict: FAILED: NODE_HASH_MISMATCH at node 1")
        self.replay(CONFORMANCE / "bundles" / "bare.json", exit=3)
        self.replay(CONFORMANCE / "bundles" / "cut-short.json", exit=2)
        self.assertIn("--at", self.hats("replay", VALID, exit=2).stderr)
        self.replay("--iterations", 0, VALID, exit=2)

    def test_trust_applies_only_when_asked_for(self):
        self.assertIn("intact, complete and trusted", self.replay("--key", ACME_KEY, VALID, exit=0))
        self.replay("--signer", "0" * 64, VALID, exit=1)
        untrusting = self.write("p.yaml", pipeline(extensions=[]))
        self.replay("--pipeline", untrusting, VALID, exit=0)
        self.replay("--pipeline", untrusting, "--key", ACME_KEY, VALID, exit=3)

    def test_expect_goes_by_the_frame_hash_alone(self):
        self.replay("--expect", CASES["tampered-action"]["frame_hash"].upper(), FORGED, exit=0)
        self.replay("--expect", CASES["tampered-action"]["frame_hash"], VALID, exit=1)
        self.replay("--expect", "abc", VALID, exit=2)

    def test_the_frame_is_saved_but_never_over_the_bundle(self):
        self.replay("--frame-out", "frame.bin", VALID, exit=0)
        self.assertEqual((self.dir / "frame.bin").read_bytes().hex(), CASES["valid"]["frame"])
        copy = self.write("b.json", VALID.read_bytes())
        self.replay("--frame-out", "./b.json", copy, exit=2)
        self.replay("--frame-out", "b.json", VALID, exit=2)
        self.assertEqual(copy.read_bytes(), VALID.read_bytes())
        self.replay("--frame-out", "frame.bin", VALID, exit=0)

    def test_a_piped_option_is_refused_and_not_blamed_on_the_verifier(self):
        spans, log = CONFORMANCE / "bundles" / "spans.json", (CONFORMANCE / "logs" / "service.log").read_bytes()
        replay = ("replay", "--at", "2030-01-01", spans, "--payloads")
        for pipe in ("-", "/dev/stdin"):
            self.hats(*replay, pipe, stdin=log, exit=0)
            for more in ("-n2", "--vary"):
                self.assertIn("save it in a file", self.hats(*replay, pipe, more, stdin=log, exit=2).stderr)
        self.replay("-n2", "--frame-out", "/dev/stdout", VALID, exit=0)

    def test_a_flaky_check(self):
        flaky = self.write("p.yaml", with_probe_as_check(code="NODE_HASH_MISMATCH", node=1, runs=[14, 67, 82]))
        text = self.replay("--pipeline", flaky, "-n", 100, VALID, exit=4)
        for line in ("Result: NON_DETERMINISTIC", "Unique hashes: 2", "Match rate: 97.0%", "Divergent iterations: [14, 67, 82]",
                     "ERROR: Verifier is non-deterministic. 3 of 100 iterations produced different frame hashes. "
                     "This implementation is non-conformant.", "First difference: stage probe, node 1"):
            self.assertIn(line + "\n", text)

    def test_a_flaky_extension_shows_in_the_run_digest(self):
        flaky = self.write("p.yaml", with_probe_as_extension(code="FLAKY", severity=3, node=2, runs=[1]))
        report = json.loads(self.replay("--pipeline", flaky, "-n", 4, "--format", "json", "--expect", FRAME_HASH, VALID, exit=4))
        self.assertEqual([report[key] for key in ("status", "unique_frame_hashes", "match_rate", "divergent_iterations")],
                         ["NON_DETERMINISTIC", 1, 0.75, [1]])
        self.assertEqual(report["first_difference"], {"stage": "probe", "record_kind": "node", "node_id": 2})


if __name__ == "__main__":
    main()
