"""Made-up evidence in H33's formats, which passes until a test spoils it."""

import base64
import hashlib
import json
import uuid

import hatstest

CHECKS = """schema_parse timeline_ordering merkle_roots receipt_commitments frame_refs_resolve
    continuity_consistency no_orphans hash_algorithms_known same_scope_isolation substrate_bindings
    authority_temporal_validity""".split()
TENANT = "00112233-4455-6677-8899-aabbccddeeff"
CASE = "ffeeddcc-bbaa-9988-7766-554433221100"
HUMAN = "01234567-89ab-cdef-0123-456789abcdef"
AGENT = "01" * 32
BLOBS = {"frame.bin": b"a frame", "deep/evidence.bin": b"some evidence"}
ENVELOPE = "h33-signed-verify-report/0.1"


def sha3(data):
    return hashlib.sha3_256(data).hexdigest()


def uid(number):
    return str(uuid.UUID(int=number))


def minute(number):
    return f"2026-05-01T10:{number:02}:00Z"


def link(items, prior, this):
    """Chains the items' receipts in the order given."""
    last = None
    for item in items:
        item[prior] = last
        last = item[this] = sha3(bytes.fromhex((last or "") + item["receipt_hex"]))
    return items


def link_actions(actions):
    return link(actions, "prior_action_hash_hex", "commitment_hex")


def link_events(events):
    return link(events, "prior_event_hash_hex", "this_event_hash_hex")


def action(number, time, **more):
    return dict(event_kind="action", event_id=uid(number), session_id=uid(0x5E), sequence_in_session=number,
                action_kind="transfer", receipt_hex=f"{number + 0xA0:0148x}", timestamp=time,
                agent_id_hex=AGENT, requires_authority_scope="pay") | more


def event(kind, time, **more):
    return dict(event_id=uid(0xE0), event_kind="authority_" + kind, subject_actor_id_hex=AGENT,
                authority_scope="pay", effective_at=time, receipt_hex="ab" * 74) | more


def bundle():
    proof = dict(event_kind="proof", event_id=uid(9), commitment_hex="?", receipt_hex="?", timestamp=minute(30))
    events = link_events([event("delegation", minute(1), authority_state_after="delegated"),
                          event("revocation", minute(40))])
    binding = dict(signing_message_hex="5a" * 74, tenant_id=TENANT, bound_at=minute(5))
    return dict(
        version="0.2",
        export_metadata=dict(exported_at=minute(59), exporter_principal_kind="service", exporter_tenant_id=TENANT,
                             case_id=CASE, bundle_version="0.2", verifier_min_version="0.4.0",
                             schema_hash=sha3(b"h33-replay-bundle-v0.2-schema")),
        tenant_id=TENANT,
        case_id=CASE,
        case=dict(case_number="1", title="A test", case_type="test", status="open", priority="low",
                  severity="minor", opened_by_human_id=HUMAN, continuity_hash_hex="ab", created_at=minute(0)),
        agents=[dict(agent_id_hex=AGENT, canonical_name="a", display_name="A", agent_type="x", tier_depth=0,
                     status="active")],
        timeline=dict(continuity_hash_hex="ab",
                      entries=link_actions([action(n, minute(10 + n)) for n in range(3)]) + [proof]),
        frames=[dict(frame_id=uid(0xF0), frame_scope="case", snapshot_kind="full", frame_receipt_hex="",
                     frame_root_hash_hex=sha3(BLOBS["frame.bin"]), frame_blob_ref="frame.bin",
                     frame_size_bytes=0, created_at=minute(31), action_ids=[uid(0), uid(2)], proof_ids=[uid(9)])],
        evidence_bundles=[dict(bundle_id=uid(0xB0), bundle_root_hash_hex=sha3(BLOBS["deep/evidence.bin"]),
                               bundle_receipt_hex="", bundle_blob_ref="deep/evidence.bin", bundle_size_bytes=0,
                               item_count=1, status="sealed", created_at=minute(32))],
        substrate_bindings=[
            dict(binding, binding_id=uid(0xC0), actor_kind="agent", agent_id_hex=AGENT, case_id=CASE,
                 attributes=[["zone", "eu"], ["app", "é"]],
                 verification_hash_hex="0dc444a1ac3bee5beafc7f324432ef32a33e3fe29b2eb4d73cf3d3903d6e7c0b"),
            dict(binding, binding_id=uid(0xC1), actor_kind="human", human_id=HUMAN,
                 verification_hash_hex="96445319c922dc2c0ac22485fad50905cea29d643542281d5af4962d53b1df87")],
        verifier_artifact_refs=["h33-pq-verify@1", "h33-zk-verify@", "h33-replay-verify@2", "h33-substrate-verify@3"],
        governance_events=events,
        governance_chain_tips=[dict(subject_actor_id_hex=AGENT, authority_scope="pay", event_count=2,
                                    terminal_event_hash_hex=events[-1]["this_event_hash_hex"])],
    )


def receipt(head=b"\x01\xff", data=b"the data", tail=b""):
    substrate = head + bytes.fromhex(sha3(data)) + (1744156800000).to_bytes(8, "big") + b"\xcd" * 16 + tail
    return dict(on_chain_hash=sha3(substrate), receipt_hex="07" * 42, substrate_hex=substrate.hex())


GONE = object()


def edited(document, changes):
    """Sets each dotted path to a value, to a function of the old one, or to GONE."""
    for path, value in changes.items():
        *parents, last = [int(step) if step.isdigit() else step for step in path.split(".")]
        owner = document
        for step in parents:
            owner = owner[step]
        if value is GONE:
            del owner[last]
        else:
            owner[last] = value(owner[last]) if callable(value) else value
    return document


def failed(result):
    return [check["check"] for check in result["checks"] if not check["passed"]]


def b64(data):
    return base64.b64encode(data).decode()


class Case(hatstest.Case):
    def sign(self, message, seed="one"):
        self.need_signing()
        done = self.run_program(hatstest.BUILD / "test" / "h33_signer", seed, stdin=message, exit=0)
        return [bytes.fromhex(word) for word in done.stdout.split()]

    def key(self, seed="one"):
        return self.sign(b"x", seed)[0]

    def report(self, about=b"", **changes):
        """A report on the bytes `about`, signed after `changes` to its payload."""
        key = self.key()
        verdict = dict(bundle_version="0.2", tenant_id=TENANT, case_id=CASE, passed=True, strict=False)
        stamp = dict(verifier_name="test", verifier_version="0.4.0", signed_at=minute(59),
                     bundle_sha3_256_hex=sha3(about), verifier_public_key_fingerprint_hex=sha3(key))
        checks = [dict(check=name, passed=True, examined=1) for name in CHECKS]
        payload = json.dumps(edited(dict(domain=ENVELOPE, **stamp, **verdict, checks=checks), changes)).encode()
        return dict(
            envelope_version=ENVELOPE,
            report=dict(verdict, warnings=[], checks=[dict(check=CHECKS[0], passed=True, message="", examined=1)]),
            signed_transcript=dict(stamp, signed_payload_b64=b64(payload), signed_payload_sha3_256_hex=sha3(payload),
                                   signature_algorithm="ML-DSA-65", verifier_public_key_b64=b64(key),
                                   signature_b64=b64(self.sign(payload)[1])),
        )

    def check(self, document, *flags, **options):
        return self.verify(*flags, self.write("input.json", document), **options)

    def refused(self, document, words, *flags):
        result = self.check(document, *flags, exit=2)
        self.assertIn(words, result["error"])
