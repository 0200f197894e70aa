"""A vendor, a certifier and an auditor, each with only an installed hats and a home of their own."""

import hashlib
import shutil

from hatstest import codes, main
from installed import Installed

PIPELINE = """version: 1
reader: schema
checks: [chain, signature, temporal]
frame: frame
extensions:
  - trust
  - plugin: widgets/careful@0.1.0
    certifier: lab
    with: {forbid: DELETE_DATABASE}
"""


class Journey(Installed):
    def hand_over(self, person, *names):
        """Goes on as `person`, who is given only these files."""
        giver = self.home
        self.new_home(person)
        for name in names:
            shutil.copy(giver / name, self.home)
        self.give(self.home)

    def test_from_a_new_project_to_a_refused_byte(self):
        self.need_feature("SEAL", "VENDOR")
        self.prefix = self.install()
        plugin = self.build_stage("careful")
        binary = (self.home / plugin).read_bytes()
        self.as_user("hats", "plugin", "certify", plugin)
        self.as_user("hats", "keygen", "widgets")
        self.as_user("hats", "plugin", "pack", "--vendor", "widgets", "--licence", "MIT",
                     "--signing-key", "widgets.key", "-o", "packed.tar.gz", plugin)

        self.hand_over("certifier", "packed.tar.gz", "widgets.pub.json")
        self.as_user("hats", "keygen", "lab")
        self.as_user("hats", "plugin", "sign", "--signing-key", "lab.key", "-o", "signed.tar.gz", "packed.tar.gz")

        self.hand_over("auditor", "packed.tar.gz", "signed.tar.gz", "widgets.pub.json", "lab.pub.json")
        self.as_user("hats", "plugin", "install", "signed.tar.gz", exit=1)
        self.as_user("hats", "plugin", "trust", "--vendor", "widgets", "--key", "widgets.pub.json")
        self.as_user("hats", "plugin", "trust", "--certifier", "lab", "--key", "lab.pub.json")
        self.as_user("hats", "plugin", "install", "--certifier", "lab", "packed.tar.gz", exit=1)
        self.as_user("hats", "plugin", "install", "--certifier", "lab", "signed.tar.gz")

        self.write(self.home / "pipeline.yaml", PIPELINE)
        self.as_user("hats", "keygen", "acme")
        harmless = self.seal("harmless.log", "READ_TICKET")
        harmful = self.seal("harmful.log", "READ_TICKET", "DELETE_DATABASE")
        run = ("--pipeline", "pipeline.yaml", "--key", "acme.pub.json")
        stage = self.result(*run, harmless, exit=0)["stages"][-1]
        self.assertEqual((stage["id"], stage["sha256"], stage["certifier"]),
                         ("careful", hashlib.sha256(binary).hexdigest(), "lab"))
        self.assertEqual(codes(self.result(*run, harmful, exit=1)), ["ACTION_FORBIDDEN"])
        self.assertRegex(self.as_user("hats", "pipeline", "show", "pipeline.yaml").stdout,
                         r"worker process.*\n +vendor +widgets\n +certifier +lab\n")

        # A byte of a message, so that the binary would still load and run if nothing checked it.
        (installed,) = self.home.rglob("*.so")
        self.assertEqual(installed.read_bytes(), binary)
        altered = bytearray(binary)
        altered[binary.index(b"this action is forbidden")] ^= 0x20
        installed.chmod(0o644)
        installed.write_bytes(altered)
        refused = self.result(*run, harmless, exit=2)
        self.assertEqual(refused["status"], "ERROR")
        self.assertRegex(refused["error"], rf"{installed.name}.* altered")
        installed.write_bytes(binary)
        self.result(*run, harmless, exit=0)


if __name__ == "__main__":
    main()
