"""hats trust and hats inspect."""

import fcntl
import json
import re
from concurrent.futures import ThreadPoolExecutor, wait

from hatstest import ACME_KEY, CONFORMANCE, VALID, Case, codes, main

A, B = "aa" * 32, "bb" * 32
WHEN = "2026-01-01T00:00:00.000Z"

# Each file; with B added; and then with A revoked. {+...+} is what the first step inserts, {~...~} the second.
LAYOUTS = [
    "# ours\nsigners:   # é\n- name: a # one\n  key_id: A\n  # more on a{~\n  revoked_at: WHEN~}{+\n- name: b\n  key_id: B+}\n\n# end\n",
    "signers:\n    -   key_id: A\n        tenants:\n          - x\n        name: a{~\n        revoked_at: WHEN~}{+\n    -   name: b\n        key_id: B+}",
    "signers:\n  - {name: a, key_id: A{~, \"revoked_at\": \"WHEN\"~}\t} # c{+\n  - name: b\n    key_id: B+}\n",
    "signers:\n  - {name: 'a }''s', key_id: A{~, \"revoked_at\": \"WHEN\"~}} # c{+\n  - name: b\n    key_id: B+}\n...\n",
    '{"signers": [\n {"name": "é]\\"", "key_id": "A"{~, "revoked_at": "WHEN"~}}{+, {"name": "b", "key_id": "B"}+}\n]}\n',
]


def steps(layout):
    text = re.sub(r"\bB\b", B, re.sub(r"\bA\b", A, layout)).replace("WHEN", WHEN)
    for added, revoked in [("", ""), (r"\1", ""), (r"\1", r"\1")]:
        yield re.sub(r"(?s)\{\+(.*?)\+\}", added, re.sub(r"(?s)\{~(.*?)~\}", revoked, text))


class Trust(Case):
    def trust(self, command, *args, exit=0):
        return self.hats("trust", command, "--trust", "t.yaml", *args, exit=exit)

    def listed(self):
        return json.loads(self.trust("list", "--format", "json").stdout)["signers"]

    def test_the_id_of_a_key_is_that_of_its_signatures(self):
        self.assertEqual(self.hats("trust", "id", ACME_KEY, exit=0).stdout.split(), self.verify(VALID)["signers"])
        self.assertEqual(self.hats("trust", "id", self.write("cut.json", ACME_KEY.read_bytes()[:999]), exit=2).stdout, "")

    def test_layout_is_kept(self):
        for layout in LAYOUTS:
            for encoding, end in [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]:
                before, added, revoked = (step.replace("\n", end).encode(encoding) for step in steps(layout))
                path = self.write("t.yaml", before)
                self.trust("add", "--name", "b", B)
                self.assertEqual(path.read_bytes(), added)
                self.trust("revoke", A, "--at", "2026-06-01")
                self.trust("revoke", A, "--at", "2026-01-01")
                self.assertIn("already", self.trust("revoke", A).stdout)
                self.assertEqual(path.read_bytes(), revoked)

    def test_empty_files(self):
        for start in ("", "# nobody yet", "signers:\n", "signers: []  # none\n"):
            self.write("t.yaml", start)
            self.trust("add", "--name", 'no: "#"', "--tenant", "x, y", "--not-after", "2026-01-01", A)
            (entry,) = self.listed()
            self.assertEqual((entry["name"], entry["tenants"], entry["not_after"]),
                             ('no: "#"', ["x, y"], "2026-01-01T23:59:59.999Z"))

    def test_verify_obeys(self):
        self.trust("add", "--name", "acme", ACME_KEY)
        self.verify("--trust", "t.yaml", VALID, exit=0)
        self.trust("revoke", "acme", "--at", "2026-01-01")
        self.assertIn("KEY_REVOKED", codes(self.verify("--trust", "t.yaml", VALID, exit=1)))
        self.assertIn("revoked from 2026-01-01", self.trust("list").stdout)
        self.assertIn("revoked", self.trust("add", "--name", "again", ACME_KEY, exit=2).stderr)
        self.trust("revoke", "nobody", exit=2)

    def test_a_bad_file_is_left_alone(self):
        path = self.write("t.yaml", "singers:\n")
        self.assertIn("t.yaml:1", self.trust("add", "--name", "a", A, exit=2).stderr)
        self.assertEqual(path.read_text(), "singers:\n")

    def test_links_modes_and_races(self):
        real = self.write("real/t.yaml", "")
        real.chmod(0o640)
        (self.dir / "t.yaml").symlink_to(real)
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda n: self.trust("add", "--name", "a", f"{n:064x}"), range(8)))
        self.assertEqual(len(self.listed()), 8)
        self.assertEqual(((self.dir / "t.yaml").is_symlink(), real.stat().st_mode & 0o777), (True, 0o640))

    def test_a_change_waits_for_the_lock_file(self):
        """Unlike a lock on the directory, NFS shows this one to other machines."""
        with ThreadPoolExecutor(1) as pool, open(self.dir / ".hats.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            adding = pool.submit(self.trust, "add", "--name", "b", B)
            self.assertFalse(wait([adding], timeout=0.5).done)
            self.write("t.yaml", f"signers:\n- name: a\n  key_id: {A}\n")
        adding.result()
        self.assertEqual([signer["name"] for signer in self.listed()], ["a", "b"])
        self.assertEqual([path.name for path in self.dir.iterdir()], ["t.yaml"])


class Inspect(Case):
    def test_it_shows_claims_and_says_so(self):
        shown = self.hats("inspect", CONFORMANCE / "bundles" / "bad-slh-dsa.json", exit=0).stdout
        for part in ("Nothing was verified", "COMPUTE_EXECUTE", self.verify(VALID)["signers"][0], "and the seal"):
            self.assertIn(part, shown)
        self.assertLess(len(shown), 1000)
        self.hats("inspect", CONFORMANCE / "bundles" / "cut-short.json", exit=2)

    def test_a_long_timeline_keeps_its_ends(self):
        long = json.loads(VALID.read_text())
        long["nodes"] = [{**long["nodes"][0], "action_type": "a\u202eb", "signatures": {}}] * 10 + [7]
        path = self.write("long.json", long)
        view = json.loads(self.hats("inspect", "--limit", 5, "--format", "json", path, exit=0).stdout)
        self.assertEqual([row["node_id"] for row in view["timeline"]], [0, 1, 2, 9, 10])
        shown = self.hats("inspect", "--limit", 5, path, exit=0).stdout
        self.assertTrue("6 more" in shown and "malformed" in shown and "\u202e" not in shown)


if __name__ == "__main__":
    main()
