"""The 11 checks of a replay bundle, its reading and its frame."""

import json
import struct
import uuid

import hatstest
from fixtures import (AGENT, BLOBS, CASE, CHECKS, GONE, HUMAN, TENANT, Case, action, bundle, edited, event, failed,
                      link_actions, link_events, minute, receipt, sha3, uid)
from hatstest import codes

E = "timeline.entries."
B = "substrate_bindings."
G = "governance_events."
TIP = "governance_chain_tips.0."
MIN = "export_metadata.verifier_min_version"
EXAMINED = [1, 4, 0, 3, 1, 1, 7, 4, 7, 2, 3]


def version(text, schema):
    return {"version": text, "export_metadata.bundle_version": text,
            "export_metadata.schema_hash": sha3(f"h33-replay-bundle-v{schema}-schema".encode())}


def governed(*events):
    return {"governance_events": list(events), "governance_chain_tips": GONE}


def chain(*events):
    return governed(*link_events(list(events)))


# The checks that fail, by number, and the changes that make them.
SPOILED = [
    ([1], version("1.0", "0.1")), ([1], version("00.1", "0.1")), ([1], version("0.2", "0.1")),
    ([1], version("0.2\0", "0.2")),
    ([1], {"export_metadata.schema_hash": str.upper}),
    ([1], {"export_metadata.bundle_version": "0.1"}),
    ([1], {"export_metadata.case_id": TENANT}),
    ([1], {"export_metadata.exporter_tenant_id": CASE}),
    *[([1], {MIN: text}) for text in ("0.4.1", "0.10.0", "1.0.0", "0.4", "0.4.0-rc1", "0.4.0.0", "0..0", "++0.1.0",
                                      "0.3.4294967296", " 0.4.0", "0.4.0\0")],
    ([2], {E + "3.timestamp": minute(11)}),
    ([2], {E + "3.timestamp": minute(12)[:-1]}),
    ([2], {E + "2.sequence_in_session": 1}),
    ([2], {"timeline.entries": lambda old: [dict(e, timestamp=minute(10)) for e in reversed(old)]}),
    ([4], {E + "1.receipt_hex": "00" * 74}), ([4], {E + "1.receipt_hex": lambda old: "0X" + old}),
    ([4], {E + "2.commitment_hex": "00" * 32}), ([4], {E + "0.prior_action_hash_hex": ""}),
    ([4], {E + "1.prior_action_hash_hex": None}), ([4], {E + "1.prior_action_hash_hex": "00" * 32}),
    ([4], {E + "2.sequence_in_session": None}), ([4], {E + "2.session_id": uid(1)}),
    ([5], {"frames.0.action_ids": [uid(9)]}), ([5], {"frames.0.proof_ids": [uid(0)]}),
    ([5], {E + "3.event_kind": "note"}),
    ([6], {"case.continuity_hash_hex": "AB"}), ([6], {"case.continuity_hash_hex": "ab\0"}),
    ([7], {E + "1.event_id": uid(0).replace("-", "")}), ([7], {"frames": lambda old: old * 2}),
    ([7], {B + "1.binding_id": uid(0xC0)}), ([7], {"agents.0.agent_id_hex": "0x" + AGENT}),
    ([8], {"verifier_artifact_refs.3": "h33-pq-verify"}),
    ([9, 10], {B + "1.tenant_id": CASE}), ([9, 10], {B + "1.case_id": TENANT}),
    ([10], {B + "0.attributes.0.1": "us"}), ([10], {B + "0.actor_kind": "Agent"}),
    ([10], {B + "0.agent_id_hex": None}), ([10], {B + "1.human_id": GONE}),
    ([10], {B + "1.signing_message_hex": "5a"}), ([10], {B + "1.verification_hash_hex": "zz"}),
]

HARMLESS = [
    version("0.1", "0.1"), version("0.3", "0.1"), version("0", "0.1"),
    {MIN: "+0.+004.00"}, {MIN: "0.3.4294967295"},
    {"case_id": CASE.upper(), "tenant_id": "{%s}" % TENANT, "export_metadata.case_id": "urn:uuid:" + CASE},
    {E + "1.receipt_hex": lambda old: "0x0x" + old.upper(), E + "1.commitment_hex": lambda old: "0x" + old.upper()},
    {E + "0.sequence_in_session": -(2**63), E + "2.sequence_in_session": 2**63 - 1},
    {E + "0.sequence_in_session": None, E + "1.sequence_in_session": None},
    {E + "2.session_id": None, E + "2.receipt_hex": "junk"},
    {E + "3.timestamp": minute(12), E + "3.agent_id_hex": "nobody", E + "3.requires_authority_scope": "x"},
    {E + "1.action_kind": "a\0\x1b[2J", "case.title": "\0"},
    {B + "0.attributes": lambda old: old[::-1], B + "0.human_id": HUMAN, "frames.0.action_ids": [uid(1)] * 2},
    {TIP + "subject_human_id": HUMAN},
    chain(event("delegation", minute(10))),
    chain(event("delegation", minute(1)), event("revocation", minute(2)), event("delegation", minute(2))),
    governed(*link_events([event("delegation", minute(1)), event("other", minute(50), authority_state_after="?")])[::-1]),
    governed(),
]

CHAIN, TEMPORAL = "chain_integrity_violation", "temporal_violation"
AUTHORITY = [
    (CHAIN, 2, {G + "0.subject_human_id": HUMAN}), (CHAIN, 2, {G + "0.subject_actor_id_hex": None}),
    (CHAIN, 2, {G + "1.authority_state_after": "delegated"}), (CHAIN, 2, {G + "0.prior_event_hash_hex": ""}),
    (CHAIN, 2, {G + "1.prior_event_hash_hex": str.upper}), (CHAIN, 2, {G + "1.receipt_hex": lambda old: "0x" + old}),
    (CHAIN, 2, {G + "1.receipt_hex": "00" * 74}), (CHAIN, 2, {G + "1.effective_at": minute(0)}),
    (CHAIN, 1, {G + "1": GONE}), (CHAIN, 2, {TIP + "event_count": 3}), (CHAIN, 2, {TIP + "authority_scope": "x"}),
    (CHAIN, 2, {TIP + "terminal_event_hash_hex": str.upper}), (CHAIN, 0, {"governance_events": GONE}),
    (CHAIN, 3, {E + "1.agent_id_hex": None}), (CHAIN, 3, chain(event("other", minute(1)))),
    (TEMPORAL, 3, {G + "1.effective_at": minute(12)}), (TEMPORAL, 3, {G + "0.effective_at": minute(11)}),
    (TEMPORAL, 3, {E + "1.requires_authority_scope": ""}),
    (TEMPORAL, 3, chain(event("delegation", minute(1)), event("revocation", minute(1)))),
    (TEMPORAL, 3, chain(event("delegation", minute(1), subject_actor_id_hex=None, subject_human_id=HUMAN))
     | {"agents.0.agent_id_hex": HUMAN} | {E + f"{n}.agent_id_hex": HUMAN for n in range(3)}),
]


class Checks(Case):
    def run_edited(self, changes, *flags, **options):
        return self.check(edited(bundle(), changes), "--allow-unsigned", *flags, **options)

    def test_a_consistent_bundle_is_partial_unless_allowed(self):
        result = self.check(bundle(), exit=3)
        self.assertEqual((codes(result), result["frame_result"]), (["H33_UNSIGNED"], "VERIFIED"))
        self.assertEqual(result["checks"], [dict(check=c, passed=True, examined=n) for c, n in zip(CHECKS, EXAMINED)])
        self.assertEqual(codes(self.run_edited({}, exit=0), "warnings"), ["H33_BLOBS_NOT_CHECKED"])

    def test_each_check_fails(self):
        for numbers, changes in SPOILED:
            with self.subTest(changes):
                result = self.run_edited(changes, exit=1)
                self.assertEqual(failed(result), [CHECKS[n - 1] for n in numbers])
                self.assertEqual(codes(result), ["H33_" + name.upper() for name in failed(result)])
                if "frames" not in changes:
                    self.assertEqual([c["examined"] for c in result["checks"]], EXAMINED)

    def test_what_the_reference_lets_pass(self):
        for changes in HARMLESS:
            with self.subTest(changes):
                result = self.run_edited(changes, exit=0)
                self.assertEqual([c["examined"] for c in result["checks"]], EXAMINED)

    def test_authority(self):
        for mode, examined, changes in AUTHORITY:
            with self.subTest(changes):
                result = self.run_edited(changes, exit=1)
                self.assertEqual(failed(result), CHECKS[10:])
                self.assertEqual((result["checks"][10]["failure_mode"], result["checks"][10]["examined"]), (mode, examined))
        unscoped = {E + f"{n}.requires_authority_scope": None for n in range(3)}
        self.assertEqual(self.run_edited(unscoped, exit=0)["checks"][10]["examined"], 2)
        strict = self.run_edited(governed(), "--strict", exit=1)
        self.assertEqual((failed(strict), strict["checks"][10]["failure_mode"]), ([CHECKS[2], CHECKS[10]], CHAIN))

    def test_a_failure_names_its_entry_and_line(self):
        failure = self.run_edited({E + "2.commitment_hex": "spoiled"}, exit=1)["failures"][0]
        self.assertEqual((failure["node_id"], failure["field"]), (2, "commitment_hex"))
        self.assertIn("spoiled", (self.dir / "input.json").read_text().splitlines()[failure["line"] - 1])

    def test_repeated_attribute_keys_keep_their_order(self):
        pairs = [["k", str(n)] for n in range(40, 0, -1)]
        sized = b"".join(struct.pack(">I", len(text)) + text.encode() for pair in pairs for text in pair)
        digest = sha3(b"H33-SUBSTRATE-BINDING-V1" + b"\x5a" * 74 + uuid.UUID(TENANT).bytes + b"H"
                      + uuid.UUID(HUMAN).bytes + b"-" + struct.pack(">I", 40) + sized)
        self.run_edited({B + "1.attributes": pairs, B + "1.verification_hash_hex": digest}, exit=0)
        self.run_edited({B + "1.attributes": pairs[::-1], B + "1.verification_hash_hex": digest}, exit=1)

    def test_times_whose_text_misleads_get_a_warning(self):
        changes = {G + "1.effective_at": minute(12), E + "2.timestamp": minute(12)[:-1] + ".5Z"}
        self.assertIn("H33_TIME_ORDER_MISLEADS", codes(self.run_edited(changes, exit=0), "warnings"))

    def test_blobs(self):
        for name, content in BLOBS.items():
            self.write("blobs/" + name, content)
        outside = self.write("outside.bin", BLOBS["frame.bin"])
        (self.dir / "blobs" / "link").symlink_to(outside)
        ref = "frames.0.frame_blob_ref"
        again = {"evidence_bundles.0.bundle_blob_ref": "frame.bin"}
        for passed, examined, changes in [
            (True, 2, {}), (True, 1, {ref: None}),
            (True, 2, again | {"evidence_bundles.0.bundle_root_hash_hex": sha3(BLOBS["frame.bin"])}),
            (False, 2, again), (False, 2, {"evidence_bundles.0.bundle_root_hash_hex": str.upper}),
            *[(False, 1, {ref: name}) for name in ("absent", "", "deep", "../outside.bin", str(outside), "link",
                                                   "frame.bin\0", "deep/evidence.bin", "x" * 5000)],
        ]:
            with self.subTest(changes):
                result = self.run_edited(changes, "--strict", "--payloads", "blobs", exit=0 if passed else 1)
                self.assertEqual(result["checks"][2], dict(check="merkle_roots", passed=passed, examined=examined))
                self.assertEqual(result["warnings"], [])
        self.refused(bundle(), "nowhere", "--payloads", "nowhere")

    def test_many_entries(self):
        count = 20000
        document = edited(bundle(), {
            "timeline.entries": link_actions([action(n, minute(10)) for n in range(count)]),
            "frames.0.action_ids": [uid(n) for n in range(count)], "frames.0.proof_ids": [],
            **chain(*[event("delegation", minute(1)) for _ in range(count)])})
        result = self.check(json.dumps(document), "--allow-unsigned", exit=0)
        self.assertEqual(result["checks"][10]["examined"], count)


class Reading(Case):
    def test_wrong_members_are_errors(self):
        for words, changes in [
            ('has no member "title"', {"case.title": GONE}), ("case.title must be a string", {"case.title": None}),
            ("humans must be an array", {"humans": None}), ('has no member "frames"', {"frames": GONE}),
            ("timeline.entries[1] must be an object", {E + "1": []}),
            *[("agents[0].tier_depth must be an integer", {"agents.0.tier_depth": n})
              for n in (1.0, "1", 2**31, -(2**31) - 1, True)],
            *[("sequence_in_session must be", {E + "0.sequence_in_session": n}) for n in (2**63, 2**64 + 1)],
            *[("event_count must be", {TIP + "event_count": n}) for n in (-1, 2**32)],
            *[("case_id must be a UUID", {"case_id": text})
              for text in (CASE[1:], "{%s}" % CASE.replace("-", ""), "URN:UUID:" + CASE, CASE + "\0", "")],
            *[("attributes[0]", {B + "0.attributes.0": pair}) for pair in (["a"], ["a", "b", "c"], ["a", 1], "a")],
        ]:
            with self.subTest(changes):
                self.refused(edited(bundle(), changes), words)

    def test_repeated_members(self):
        text = json.dumps(bundle())
        self.refused(text.replace('"title"', '"closed_at": null, "closed_\\u0061t": null, "title"'), "given twice")
        unknown = '"x": 1e999, "x": [{"a": 1, "a": %s}], "title\\u0000": 0, "Title": 0, "title"' % ("9" * 400)
        self.check(text.replace('"title"', unknown), "--allow-unsigned", exit=0)

    def test_damaged_and_resaved_files_name_the_cause(self):
        text = json.dumps(bundle())
        self.refused(b"\xef\xbb\xbf" + text.encode(), "byte order mark")
        self.refused(text.encode("utf-16"), "UTF-16")
        self.refused(text.encode("utf-16-be"), "UTF-16", "--pipeline", "h33")
        for damaged in (text + "{}", text[:-9], "", "[]", text.encode().replace(b"A test", b"\xff")):
            self.refused(damaged, "input.json", "--pipeline", "h33")
        self.refused("", "input.json:1:1: the file is empty", "--allow-unsigned")
        self.refused("<html>", "input.json:1:1: this is HTML", "--strict")
        self.refused({"a": 1}, "not an H33", "--pipeline", "h33")
        self.refused(edited(bundle(), {"timeline": GONE}), '"timeline"', "--pipeline", "h33")

    def test_a_file_of_two_kinds_is_refused(self):
        self.refused(bundle() | receipt(), "single receipt")
        self.refused(bundle() | receipt(), "single receipt", "--pipeline", "h33")

    def test_a_file_past_the_limit_is_refused(self):
        with open(self.write("big.json", bundle()), "ab") as file:
            file.truncate(256 * 2**20 + 1)
        self.assertIn("256 MiB", self.verify("--pipeline", "h33", "big.json", exit=2)["error"])

    def test_a_flag_for_another_kind_is_refused(self):
        self.write("data", "")
        self.refused(bundle(), "single receipt", "--data", "data")
        self.refused(bundle(), "signed report", "--bundle", "data")
        for flags in (["--strict"], ["--payloads", "."], ["--report", "data"]):
            self.refused(receipt(), "replay bundle", *flags)


class Frame(Case):
    def replay(self, document, *flags, exit):
        done = self.hats("replay", "--at", hatstest.AT, "--iterations", "3", "--format", "json", "--frame-out",
                         "frame.bin", *flags, self.write("input.json", document), exit=exit)
        frame = (self.dir / "frame.bin").read_bytes()
        (self.dir / "frame.bin").unlink()
        self.assertEqual(json.loads(done.stdout)["frame_hash"], sha3(frame))
        return frame

    def test_layout(self):
        def head(id, session):
            return id + struct.pack("<I", len(session)) + session.encode() + struct.pack("<q", 1778855400000)

        start = head(uuid.UUID(CASE).bytes, "h33-replay-bundle:" + TENANT)
        self.assertEqual(self.replay(bundle(), exit=0), start + bytes([1, 1, 3] + [1] * 9))
        self.assertEqual(self.replay(bundle(), "--allow-unsigned", exit=0), start + bytes([1, 1, 3] + [1] * 9))
        self.assertEqual(self.replay(bundle(), "--strict", exit=1), start + bytes([1, 1, 2] + [1] * 8 + [2]))
        self.assertEqual(self.replay(receipt(), exit=0), head(b"\xcd" * 16, "h33-receipt") + bytes([1] * 6 + [3, 1]))
        self.assertEqual(self.replay(self.report(), exit=0),
                         head(uuid.UUID(CASE).bytes, "h33-signed-report:" + TENANT) + bytes([1] * 5 + [3, 1, 1]))

    def test_deleting_a_stage_passes_nothing(self):
        pipeline = (hatstest.SOURCE / "extensions" / "h33" / "h33.yaml").read_text()
        self.check(bundle(), "--pipeline", self.write("a.yaml", pipeline.replace("[h33-trust]", "[]")), exit=3)
        self.refused(bundle(), "h33-checks", "--pipeline", self.write("b.yaml", pipeline.replace("[h33-checks]", "[]")))


hatstest.main()
