"""hats verify --extends, --continues and --series."""

import itertools
import json

from bundles import LogCase, bundle, numbered
from hatstest import ACME_KEY, AT, CONFORMANCE, VALID, codes, main


class History(LogCase):
    def test_rewriting(self):
        lines = numbered(6)
        old = self.write("old.json", bundle(lines[:4], 1))
        result = self.verify(old)
        claims = [["--extends", old], ["--extends", self.write("result.json", json.dumps(result).encode("utf-16"))],
                  ["--continues", f"4:{result['content_hash']}"]]
        for new, cause in [
            (bundle(lines, 1), None),
            (bundle(lines[:4], 1), None),
            (bundle(lines[:3], 1), "cut from 4 nodes to 3"),
            (bundle(lines[:1] + lines[2:], 1), "from node 1 on"),
            (bundle(lines, 1, tenant_id="other"), "header"),
            (bundle(lines, 1, attributes={"a": "b"}), "header"),
            (bundle(lines, 1, bundle_id="00000000-0000-4000-8000-000000000000"), "another bundle_id"),
        ]:
            self.write("new.json", new)
            found = [self.found(self.verify(*c, "new.json", exit=1 if cause else 3), "history") for c in claims]
            self.assertEqual([[code for code, _ in f] for f in found], [["HISTORY_REWRITTEN"] if cause else []] * 3)
            self.assertTrue(cause is None or cause in found[0][0][1], found)

    def test_an_earlier_state_must_hold_together(self):
        self.verify("--key", ACME_KEY, "--extends", VALID, VALID, exit=0)
        for name in ("tampered-action", "tail-removed", "tenant-changed", "digest-changed", "cut-short"):
            old = CONFORMANCE / "bundles" / f"{name}.json"
            self.verify("--key", ACME_KEY, "--extends", old, VALID, exit=2)
            self.verify("--key", ACME_KEY, "--extends", self.write("r.json", self.verify(old)), VALID, exit=2)
        self.verify("--extends", ACME_KEY, VALID, exit=2)
        self.assertIn("give an earlier bundle", self.verify("--extends", self.log([b"x"]), VALID, exit=2)["error"])
        for claim in ("3", "0:" + "00" * 32, "3:00"):
            self.verify("--continues", claim, VALID, exit=2)

    def test_an_unsealed_earlier_bundle_must_hold_its_last_signature(self):
        old = {**json.loads(VALID.read_bytes()), "seal": None}
        self.verify("--key", ACME_KEY, "--extends", self.write("old.json", old), VALID, exit=0)
        old["nodes"][-1]["signatures"] = old["nodes"][0]["signatures"]
        result = self.verify("--key", ACME_KEY, "--extends", self.write("old.json", old), VALID, exit=2)
        self.assertIn("has a wrong signature", result["error"])

    def test_a_header_that_nobody_signed_accuses_nobody(self):
        old = self.write("old.json", {**json.loads(VALID.read_bytes()), "seal": None, "tenant_id": "other"})
        saved = self.write("saved.json", self.verify("--key", ACME_KEY, "--allow-unsealed", old, exit=0))
        for earlier in (old, saved):
            result = self.verify("--key", ACME_KEY, "--extends", earlier, VALID, exit=3)
            self.assertEqual(codes(result), ["HISTORY_UNSEALED"])
            fork = self.verify("--key", ACME_KEY, "--extends", earlier, CONFORMANCE / "bundles/valid-nfc.json", exit=1)
            self.assertEqual(codes(fork), ["HISTORY_REWRITTEN"])


class Series(LogCase):
    def day(self, name, after=None, **header):
        link = {"previous": self.verify(after)["content_hash"].upper()} if after else {}
        self.write(name, bundle([name.encode()], attributes=link, **header))

    def series(self, *names, **options):
        return self.verify("--series", *names, **options)

    def test_links(self):
        for name, after in [("c", None), ("b", "c"), ("a", "b"), ("twin", "c"), ("alone", None)]:
            self.day(name, after)
        self.day("moved", "a", tenant_id="other")
        results = [self.series(*names, exit=3) for names in itertools.permutations("abc")]
        self.assertTrue(all(result == results[0] for result in results))
        self.assertEqual((results[0]["failures"], [b["input"] for b in results[0]["bundles"]]), ([], ["c", "b", "a"]))
        self.assertIn("starts earlier", self.series("a", "b", exit=3)["not_checked"][0])
        for names, cause in [("a c", "missing between c and a"), ("c b twin", "fork"), ("c b b", "duplicate"),
                             ("c alone", "does not follow"), ("a moved", "tenant changes")]:
            ((code, message),) = self.found(self.series(*names.split(), exit=1), "series")
            self.assertEqual(code, "SERIES_BROKEN")
            self.assertIn(cause, message)
        self.assertIn("between c and a", self.hats("verify", "--at", AT, "--series", "a", "c", exit=1).stdout)

    def test_the_worst_bundle_decides(self):
        self.series("--key", ACME_KEY, VALID, exit=0)
        self.series("--key", ACME_KEY, VALID, "absent.json", exit=2)
        self.series("--key", ACME_KEY, CONFORMANCE / "bundles" / "bad-slh-dsa.json", "absent.json", exit=1)
        self.series("--payloads", self.log([]), VALID, VALID, exit=2)

    def test_a_change_of_signer(self):
        self.need_signing()
        for name, link in [("a", []), ("b", ["--after", "a.json"])]:
            self.hats("keygen", name, exit=0)
            self.hats("seal", "--signing-key", f"{name}.key", "--tenant", "t", *link, "-o", f"{name}.json",
                      self.log([b"x"]), exit=0)
            self.hats("trust", "add", "--trust", "one.yaml", "--name", "both", f"{name}.pub.json", exit=0)
            self.hats("trust", "add", "--trust", "two.yaml", "--name", name, f"{name}.pub.json", exit=0)
        rotated = self.series("--trust", "one.yaml", "b.json", "a.json", at="now", exit=0)
        self.assertEqual(codes(rotated, "warnings"), ["SERIES_KEY_CHANGED"])
        self.assertEqual(codes(self.series("--trust", "two.yaml", "b.json", "a.json", at="now", exit=1)), ["SIGNER_MIXED"])
        self.series("--key", "a.pub.json", "--key", "b.pub.json", "a.json", "b.json", at="now", exit=0)
        for listed, flagged in ("ab", "ba"):
            self.hats("trust", "add", "--trust", f"{listed}.yaml", "--name", listed, f"{listed}.pub.json", exit=0)
            anchors = ["--trust", f"{listed}.yaml", "--key", f"{flagged}.pub.json"]
            self.assertEqual(codes(self.series(*anchors, "a.json", "b.json", at="now", exit=1)), ["SIGNER_MIXED"])

    def test_a_bundle_that_grew_after_it_was_linked(self):
        self.day("a")
        self.day("b", "a")
        self.write("a", bundle([b"a", b"late"], 1))
        self.assertIn("a was appended to", self.found(self.series("a", "b", exit=1), "series")[0][1])

    def test_it_says_that_no_log_was_compared(self):
        self.assertIn("No log was compared", self.hats("verify", "--at", AT, "--key", ACME_KEY, "--series", VALID, exit=0).stdout)

    def test_a_link_without_a_seal(self):
        self.day("a")
        self.day("b", "a")
        self.write("b", {**json.loads((self.dir / "b").read_text()), "seal": None})
        self.assertEqual(codes(self.series("--allow-unsealed", "a", "b")), ["SERIES_LINK_UNSEALED"])


if __name__ == "__main__":
    main()
