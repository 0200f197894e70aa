"""hats stamp."""

import shutil

from anchortest import MockCase
from hatstest import VALID, main
from witnessing import bad_replies

STAMPED = "2026-05-15T14:30:00Z"
ACME_KEY_ID = "ecfe55faf7d889187e712f43315d6af5af4fa65beb87940d014db245c55125d9"


class Stamp(MockCase):
    def setUp(self):
        super().setUp()
        self.tsa = self.serve_authority()
        self.tsa.at = STAMPED
        shutil.copy(VALID, self.dir / "b.json")
        self.reply = self.dir / "b.json.tsr"

    def stamp(self, *flags, exit=0, **options):
        return self.hats("stamp", *flags, "b.json", exit=exit, **options).stderr

    def test_the_stamp_spares_a_bundle_from_a_later_revocation(self):
        self.assertIn("dated 2026-05-15T14:30:00", self.stamp(*self.tsa.flags))
        signer = {"name": "acme", "key_id": ACME_KEY_ID, "revoked_at": "2026-06-01"}
        self.write("trust.yaml", {"signers": [signer], "anchors": {"authorities": [{"name": "tsa", "certificates": "tsa/root.pem"}]}})
        verify = ("verify", "--trust", "trust.yaml", "--at", "2026-07-01", "b.json")
        self.hats(*verify, "--stamp", self.reply, exit=0)
        self.reply.unlink()
        self.hats(*verify, exit=1)

    def test_an_earlier_stamp_of_the_same_version_is_kept(self):
        self.stamp("--authority", self.tsa.url)
        first = self.reply.read_bytes()
        other = self.serve_authority("other")
        self.assertIn("kept", self.stamp(*self.tsa.flags))
        self.assertIn("another authority", self.stamp(*other.flags, exit=2))
        self.stamp(*other.flags, "-o", "second.tsr")
        self.assertEqual(self.reply.read_bytes(), first)
        self.stamp(*other.flags, "--force")
        self.assertNotEqual(self.reply.read_bytes(), first)
        self.reply.write_bytes(self.tsa.authority.stamp(bytes(32)))  # of another version
        self.assertIn("wrote", self.stamp(*self.tsa.flags))

    def test_mistakes_are_named_and_write_nothing(self):
        notes = self.write("notes", "mine")
        other = self.serve_authority("other").authority.pem
        self.assertIn("do not back", self.stamp("--authority", self.tsa.url, "--certificates", other, exit=2))
        self.assertIn("notes", self.stamp("--authority", self.tsa.url, "--certificates", notes, exit=2))
        self.assertIn("http://", self.stamp("--authority", "tsa.example", exit=2))
        self.assertIn("a time stamp", self.stamp(*self.tsa.flags, "-o", notes, exit=2))
        self.stamp(*self.tsa.flags, "-o", "b.json", exit=2)
        self.assertIn("-o FILE", self.hats("stamp", *self.tsa.flags, "-", stdin=VALID.read_bytes(), exit=2).stderr)
        self.hats("stamp", *self.tsa.flags, notes, exit=2)
        self.assertEqual((notes.read_text(), (self.dir / "b.json").read_bytes()), ("mine", VALID.read_bytes()))
        self.assertEqual(list(self.dir.glob("*.tsr")), [])

    def test_bad_replies_are_refused(self):
        self.stamp(*self.tsa.flags, "-o", "replayed")
        replayed = (self.dir / "replayed").read_bytes()
        asked = len(self.tsa.paths)

        def spoil(handler, body):
            reply = self.tsa.authority.answer(body)
            handler.reply(200, reply[:-1] + bytes([reply[-1] ^ 1]))

        replies = {**bad_replies(self.tsa.url),
                   "replayed": (lambda handler, _: handler.reply(200, replayed), "nonce"),
                   "another digest": (lambda handler, _: handler.reply(200, self.tsa.authority.stamp(bytes(32))), "not the time stamp"),
                   "spoilt": (spoil, "signature does not hold")}
        for name, (answer, message) in replies.items():
            with self.subTest(name):
                timeout = "200ms" if message == "timed out" else "2m"
                said = self.stamp("--authority", self.mock(answer).url, "--timeout", timeout, exit=2,
                                  env={"http_proxy": self.tsa.url, "no_proxy": "", "NO_PROXY": ""})
                self.assertRegex(said, message)
                self.assertFalse(self.reply.exists())
        self.assertEqual(len(self.tsa.paths), asked)


if __name__ == "__main__":
    main()
