"""A test with a witness that serves one log."""

import json

from hatstest import Case
from witnessing import Signer, Witness


class WitnessCase(Case):
    def setUp(self):
        super().setUp()
        self.log = Signer("example.com/log")
        self.witness = self.make_witness("w", self.log.key)

    def make_witness(self, name, *keys):
        witness = Witness(self.dir / name)
        self.addCleanup(witness.stop)
        witness.run("add", *keys)
        return witness

    def send(self, old, tree, status=200, proof=None):
        answer = self.witness.post(self.log.request(old, tree, proof))
        self.assertEqual(answer[0], status, answer)
        return answer[1]

    def listed(self, *flags):
        return {row["origin"]: row for row in json.loads(self.witness.run("list", "--format", "json", *flags))["logs"]}

    def files(self):
        return {path: path.read_bytes() for path in self.witness.directory.rglob("*") if path.is_file()}
