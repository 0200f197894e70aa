"""RFC 3161 requests and replies: those of public authorities, and of `openssl ts`."""

import gzip
import hashlib
import json
import struct
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from hatstest import AT, BUILD, VALID, Case, main
from time_stamps import SIGNER, Authority, openssl

DIGEST = hashlib.sha256(b"evidence").digest()
UNTRUSTED_VECTORS = {"identrust-wrong-root", "local-cms-mldsa", "local-rsa1024", "local-eku-noncritical", "local-leaf-is-ca"}
# With this, OpenSSL's default context has no algorithm at all.
NO_ALGORITHMS = "openssl_conf = start\n[start]\nproviders = list\n[list]\nbase = base\n[base]\nactivate = 1\n"


def der(tag, *parts):
    body = b"".join(parts)
    size = len(body).to_bytes(max(1, (len(body).bit_length() + 7) // 8), "big")
    return bytes([tag]) + (size if len(body) < 128 else bytes([0x80 + len(size)]) + size) + body


def reply_with(token, status=0):
    return der(0x30, der(0x30, der(2, bytes([status]))), token)


class Replies(Case):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="hats-test-")
        cls.addClassCleanup(scratch.cleanup)
        cls.tsa = Authority(Path(scratch.name) / "tsa")

    def probe(self, *args, **options):
        return self.run_program(BUILD / "test/stamp_probe", *args, **options).stdout.strip()

    def check(self, reply, *pems, digest=DIGEST, nonce="-", **options):
        return self.probe("check", digest.hex(), nonce, self.write("reply", reply), *(pems or [self.tsa.pem]), **options)

    def token(self, time=b"20260515143000Z", more=b"", after=b"", flags=()):
        """A token that `openssl ts` would not make."""
        imprint = der(0x30, der(0x30, der(6, bytes.fromhex("608648016503040201"))), der(4, DIGEST))
        statement = der(0x30, der(2, b"\1"), der(6, b"\x2a\3\4"), imprint, der(2, b"\1"), der(0x18, time), more)
        return openssl("cms", "-sign", "-binary", "-nodetach", "-cades", "-econtent_type", "id-smime-ct-TSTInfo", "-outform", "DER",
                       "-signer", "signer.pem", "-inkey", "signer.key", *flags, cwd=self.tsa.dir, stdin=statement + after)

    def test_the_vectors_hold_whatever_openssl_is_told(self):
        folder = self.vectors("rfc3161")
        cases = json.loads((folder / "expected.json").read_text())
        self.assertGreaterEqual(len(cases), 25)
        hostile = {"OPENSSL_CONF": str(self.write("openssl.cnf", NO_ALGORITHMS)),
                   "SSL_CERT_FILE": str(folder / "roots/IdenTrust_Commercial_Root_CA_1.pem")}
        for case in cases:
            with self.subTest(case["name"]):
                pem = self.write("pem", b"\n".join((folder / case[part]).read_bytes() for part in ("root", "untrusted") if case[part]))
                token = folder / case["token"]
                whole = token.with_suffix(".tsr")
                reply = whole.read_bytes() if whole.exists() else reply_with(token.read_bytes())
                answer = self.check(reply, pem, digest=bytes.fromhex(case["check_digest"]))
                self.assertEqual(self.check(reply, pem, digest=bytes.fromhex(case["check_digest"]), env=hostile), answer)
                if case["verdict"] == "valid":
                    stated = datetime.fromisoformat(case["genTime"].rstrip("Z"))
                    accuracy = 2 if case["name"].startswith("local-") else 1  # the local tokens state 1.5 s
                    proven = stated.replace(microsecond=0) + timedelta(seconds=bool(stated.microsecond) + accuracy)
                    self.assertEqual(answer, f"valid: {proven.isoformat()}.000Z by 0")
                else:
                    self.assertEqual(answer.split(":")[0], "untrusted" if case["name"] in UNTRUSTED_VECTORS else "invalid", answer)

    def test_a_reply_must_echo_the_request(self):
        first, second = (self.probe("request", DIGEST.hex(), "request") for _ in range(2))
        self.assertIn(b"Certificate required: yes", openssl("ts", "-query", "-in", "request", "-text", cwd=self.dir))
        reply = self.tsa.answer((self.dir / "request").read_bytes(), AT)
        self.assertEqual(self.check(reply, nonce=second), "valid: 2026-05-15T14:30:01.000Z by 0")
        self.assertIn("invalid: it answers another request", self.check(reply, nonce=first))
        self.assertIn("another request", self.check(self.tsa.stamp(DIGEST, query=("-sha256", "-cert", "-no_nonce")), nonce=first))
        self.assertEqual(self.check(reply, digest=bytes(32)), "invalid: it dates other content")

    def test_time_and_accuracy_are_each_rounded_up(self):
        for time, accuracy, proven in (
            (b"20260515143000.0000001Z", b"", "14:30:02"),
            (b"20260515143000.000Z", der(0x30), "14:30:01"),
            (b"20260515143000Z", der(0x30, der(2, b"\x3c"), der(0x81, b"\1")), "14:31:01"),
            (b"20260515143000.5Z", der(0x30, der(0x80, b"\x64")), "14:30:02"),
        ):
            self.assertEqual(self.check(reply_with(self.token(time, accuracy))), f"valid: 2026-05-15T{proven}.000Z by 0")

    def test_each_spoilt_part_is_named(self):
        token = self.token()
        self.assertIn("valid: 2026", self.check(reply_with(token, status=1)))
        second = Authority(self.dir / "second").dir
        extension = der(0xA1, der(0x30, der(6, b"\x2a\3"), der(1, b"\xff"), der(4)))
        for reply, complaint in (
            (b"", "invalid: it is empty"),
            (b"<html>", "invalid: it is not an RFC 3161 reply"),
            (token, "invalid: it is a bare token"),
            (reply_with(token)[:-1], "cut short"),
            (reply_with(token) + b"\n", "invalid: other bytes follow"),
            (reply_with(token) + bytes(65536), "invalid: it is larger"),
            (reply_with(token, status=2), "invalid: the authority refused"),
            (reply_with(b""), "invalid: it holds no readable token"),
            (reply_with(token.replace(b"20260515143000Z", b"20260515142000Z")), "invalid: its signature does not hold"),
            (reply_with(self.token(after=b"\0")), "invalid: the time stamp within it is malformed"),
            (reply_with(self.token(time=b"20260515143000+0100")), "invalid: its time is malformed"),
            (reply_with(self.token(more=der(0x30, der(2, b"\xff")))), "invalid: its accuracy"),
            (reply_with(self.token(more=extension)), "invalid: it has a critical extension"),
            (reply_with(self.token(flags=("-signer", second / "signer.pem", "-inkey", second / "signer.key"))), "exactly one signer"),
            (reply_with(self.token(flags=("-md", "sha1"))), "untrusted: its signer hashes with none"),
            (reply_with(self.token(time=b"20190515143000Z")), "untrusted: its signer's certificates are refused for 2019"),
        ):
            with self.subTest(complaint):
                self.assertIn(complaint, self.check(reply))
        self.assertIn("other content", self.check(self.tsa.stamp(bytes(20), query=("-sha1", "-cert")), digest=bytes(20)))

    def test_only_a_listed_authority_counts_and_only_while_its_certificate_lasts(self):
        brief = Authority(self.dir / "brief", since="2026-05-14T14:30:00Z", days=1, extensions=SIGNER + "subjectKeyIdentifier=hash\n")
        reply = brief.stamp(DIGEST, "2026-05-15T14:29:59Z")
        self.assertEqual(self.check(reply), "untrusted: no listed authority issued it")
        self.assertEqual(self.check(reply, self.tsa.pem, brief.pem), "valid: 2026-05-15T14:30:00.000Z by 1")
        self.assertIn("expired", self.check(brief.stamp(DIGEST, AT), brief.pem, self.tsa.pem))
        bare = self.tsa.stamp(DIGEST, AT, query=("-sha256",))
        self.assertIn("untrusted: neither it nor a listed authority", self.check(bare))
        self.assertIn("valid: 2026", self.check(bare, self.tsa.dir / "signer.pem"))

    def test_another_certificate_for_the_signers_key_is_not_the_signers(self):
        request = openssl("req", "-new", "-key", "signer.key", "-subj", "/CN=tsa", cwd=self.tsa.dir)
        twin = self.write("twin.pem", openssl("x509", "-req", "-CA", "root.pem", "-CAkey", "root.key", "-set_serial", 2,
                                              "-days", 9, "-extfile", "signer.cnf", cwd=self.tsa.dir, at="2026-05-10T00:00:00Z", stdin=request))
        for algorithm in ("sha1", "sha256", "sha512"):
            bare = self.tsa.stamp(DIGEST, AT, query=("-sha256",), ess_cert_id_alg=algorithm)
            self.assertIn("valid: 2026", self.check(bare, self.tsa.dir / "signer.pem"))
            self.assertEqual(self.check(bare, twin), "invalid: its signature does not name its signer's certificate")

    def test_certificates_as_people_save_them(self):
        reply, pem = self.tsa.stamp(DIGEST, AT), self.tsa.pem.read_bytes()
        for saved, answer in (
            (b"\xef\xbb\xbf" + pem.replace(b"\n", b"\r\n"), "valid: 2026"),
            (b"subject=CN = tsa\n" + pem.rstrip(), "valid: 2026"),
            (pem.decode().encode("utf-16"), "UTF-16"),
            (openssl("x509", "-outform", "DER", cwd=self.dir, stdin=pem), "in DER"),
            (pem + (self.tsa.dir / "root.key").read_bytes(), "private key"),
            (pem + pem[:200], "cut short"),
            (b"", "no certificate"),
        ):
            self.assertIn(answer, self.check(reply, self.write("saved.pem", saved)))

    def test_the_seal_digest_of_a_bundle(self):
        bundle = json.loads(VALID.read_text())
        parts = [bytes.fromhex(bundle["seal"]["signatures"][family].split(":")[1]) for family in ("ml_dsa_65", "falcon_512", "slh_dsa")]
        result = self.verify(VALID)
        expected = hashlib.sha256(b"HATSDATE" + bytes.fromhex(result["content_hash"] + result["signers"][0])
                                  + parts[0] + struct.pack("<I", len(parts[1])) + parts[1] + parts[2]).hexdigest()
        self.assertEqual(self.probe("digest", VALID), expected)
        self.assertEqual(self.probe("digest", self.write("packed.gz", gzip.compress(VALID.read_bytes()))), expected)
        bundle["seal"]["signatures"]["falcon_512"] = "x"
        self.assertIn("seal is malformed", self.probe("digest", self.write("spoilt", bundle)))
        del bundle["seal"]
        self.assertIn("has no seal", self.probe("digest", self.write("unsealed", bundle)))


if __name__ == "__main__":
    main()
