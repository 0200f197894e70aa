"""Other people's code reads what the journal signs."""

import shutil

from hatstest import main
from journaltest import HERE, JournalCase


class Interop(JournalCase):
    def check(self, kind, contents, exit):
        if not shutil.which("node") or not (HERE / "cose" / "node_modules").exists():
            self.skipTest("needs node, and `npm ci` in tests/tools/journal/cose")
        self.run_program("node", HERE / "cose" / "check.mjs", self.public_key, kind, self.write("signed", contents), exit=exit)

    def test_a_cose_library_verifies_each_kind_of_entry(self):
        for seq in (0, 1, self.record(exit=0)["journal"]["seq"]):
            envelope = self.command("show", seq, "--format", "cose").stdout.encode(errors="surrogateescape")
            self.check("entry", envelope, 0)
        self.check("entry", envelope.replace(b"VERIFIED", b"VERIFIEd"), 1)

    def test_a_checkpoint_is_a_signed_note(self):
        checkpoint = self.command("checkpoint").stdout
        self.check("checkpoint", checkpoint, 0)
        self.check("checkpoint", checkpoint.replace("\n1\n", "\n2\n"), 1)


if __name__ == "__main__":
    main()
