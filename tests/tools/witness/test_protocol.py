"""What a witness answers, and what it keeps."""

import copy
import json
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

from hatstest import main
from witnessing import Signer, b64, cosigned_times, leaves, proof_of, root_of, text_of
from witnesstest import WitnessCase

# Where a recorded witness departed from the specification, and what follows from that for its next request.
SPECIFIED = {
    "sigsum": {"proof with old 0": 422, "extension line": 200, "extra unknown 21 KB signature": 409},
    "litewitness": {"proof with old 0": 422, "first": 200, "unknown origin": 404, "extra unknown 21 KB signature": 200},
}


class Protocol(WitnessCase):
    def setUp(self):
        super().setUp()
        self.witness.start()

    def test_both_transcripts_get_the_specified_answers(self):
        for peer, specified in SPECIFIED.items():
            transcript = json.loads(self.vectors(f"witness/transcript-{peer}.json").read_text())
            self.witness.run("add", transcript["vkeys"][0])
            self.assertEqual(len(transcript["exchanges"]), 14)
            held = "0"
            for exchange in transcript["exchanges"]:
                with self.subTest(peer=peer, case=exchange["case"]):
                    before = int(time.time())
                    status, body, content_type = self.witness.post(exchange["request"])
                    self.assertEqual(status, specified.get(exchange["case"], exchange["status"]))
                    if status == 409:
                        self.assertEqual((body, content_type), (held + "\n", "text/x.tlog.size"))
                    if status == 200:
                        [cosigned] = cosigned_times(self.witness.key, text_of(exchange["request"]), body)
                        self.assertTrue(before - 1 <= cosigned <= time.time())
                        self.assertEqual(body.count("\n"), 1)
                        held = text_of(exchange["request"]).split("\n")[1]

    def test_it_hands_out_the_last_checkpoint_with_both_lines(self):
        self.assertEqual(self.witness.latest(self.log.name), "")
        self.send(0, leaves(3))
        stranger = Signer("stranger").line(bytes(64))
        line = self.witness.post(self.log.request(3, leaves(7)) + stranger)[1]
        self.assertEqual(self.witness.latest(self.log.name), self.log.checkpoint(leaves(7)) + line)

    def test_a_refused_request_changes_nothing(self):
        self.send(0, leaves(3))
        good = self.log.request(3, leaves(7))
        proof_line = good.split("\n")[1] + "\n"
        refusals = [
            (400, ""), (400, "old 3\n"), (400, b"\xff" * 100), (400, good[:-1]), (400, good + "\n"),
            (400, good.replace("old 3", "old 03")), (400, good.replace("old 3", "old -3")),
            (400, good.replace("old 3", "old 18446744073709551619")), (400, good.replace("\n", "\r\n")),
            (400, good.replace(proof_line, proof_line * 61)), (400, good.replace(proof_line, proof_line[4:])),
            (400, good.replace("old 3", "old 8")), (400, good + Signer("x").line(bytes(64)) * 100),
            (403, Signer(self.log.name, seed=bytes(32)).request(3, leaves(7))),
            (403, good.replace("\n7\n", "\n8\n")), (403, good + self.log.line(bytes(64))),
            (404, Signer("../other").request(0, leaves(1))),
            (409, self.log.request(0, leaves(7))), (409, self.log.request(4, leaves(7))),
            (409, self.log.request(2, leaves(2))),
            (422, self.log.request(3, leaves(3), proof=[bytes(32)])),
        ]
        before = self.files()
        for status, request in refusals:
            self.assertEqual(self.witness.post(request)[0], status, request)
        for status, method, path in [(405, "GET", "/add-checkpoint"), (404, "POST", "/"), (404, "GET", "/../witness.key"),
                                     (404, "GET", f"/{'0' * 64}/checkpoint"), (405, "PUT", f"/{'0' * 64}/checkpoint")]:
            self.assertEqual(self.witness.ask(method, path, good)[0], status, path)
        self.assertEqual(self.files(), before)
        self.assertEqual(self.witness.post(good)[0], 200)

    def test_an_empty_tree_has_one_root(self):
        text = f"{self.log.name}\n0\n{b64(bytes(32))}\n"
        self.assertEqual(self.witness.post(f"old 0\n\n{text}\n{self.log.line(self.log.secret.sign(text.encode()))}")[0], 422)
        self.send(0, [])
        self.send(0, leaves(1))

    def test_of_conflicting_requests_at_once_exactly_one_succeeds(self):
        other = copy.copy(self.witness)
        other.port = 0
        self.addCleanup(other.start().stop)  # a second server on the same directory
        tree = []
        barrier = Barrier(6)

        def race(number, request):
            barrier.wait()
            return (self.witness, other)[number % 2].post(request)[0]

        with ThreadPoolExecutor(6) as pool:
            for _ in range(25):
                trees = [[*tree, b"rival %d" % number] for number in range(6)]
                statuses = list(pool.map(race, range(6), [self.log.request(len(tree), each) for each in trees]))
                self.assertEqual(sorted(statuses), [200] + [409] * 5)
                tree = trees[statuses.index(200)]
                self.assertIn(b64(root_of(tree)), self.witness.latest(self.log.name))

    def test_a_fork_is_kept_as_evidence_and_never_cosigned(self):
        self.send(0, leaves(7))
        held = self.witness.latest(self.log.name)
        for tree in (leaves(7, fork_at=2), leaves(9, fork_at=2), leaves(9, fork_at=2)):
            self.send(7, tree, status=422)
        self.assertEqual(self.witness.latest(self.log.name), held)
        row = self.listed()[self.log.name]
        self.assertEqual(row["status"], "forked")
        self.assertEqual([(fork["size"], fork["cosigned_size"], fork["proven"]) for fork in row["forks"]],
                         [(7, 7, True), (9, 7, True)])
        evidence = json.loads(Path(row["forks"][1]["file"]).read_text())
        self.assertEqual(evidence["cosigned"], held)
        self.assertEqual(evidence["proof"] + evidence["refused"], self.log.request(7, leaves(9, fork_at=2)))
        self.assertRegex(self.hats("witness", "list", "w", "--check", exit=1).stdout, r"fork at .*size 9 contradicts size 7")
        self.send(7, leaves(9))

    def test_only_the_log_can_prove_a_fork_against_itself(self):
        pairs = [(old, size) for old in range(1, 14) for size in (old + 1, old + 6, 37)]
        logs = [Signer(f"log/{old}/{size}") for old, size in pairs]
        self.witness.run("add", *(log.key for log in logs))
        for log, (old, size) in zip(logs, pairs):
            self.assertEqual(self.witness.post(log.request(0, leaves(old)))[0], 200)
            for request in (log.request(old, leaves(size), proof_of(old, leaves(size, fork_at=size - 1))),
                            log.request(old, leaves(size), proof_of(old, leaves(size)) * 2),
                            log.request(old, leaves(size, fork_at=0))):
                self.assertEqual(self.witness.post(request)[0], 422)
        rows = self.listed()
        for log, (old, _) in zip(logs, pairs):
            is_provable = old & (old - 1) != 0  # else the proof says nothing of the old tree
            self.assertEqual([fork["proven"] for fork in rows[log.name]["forks"]], [is_provable, False], log.name)
            self.assertEqual(rows[log.name]["status"], "forked" if is_provable else "possibly forked")

    def test_bad_proofs_fill_no_disk_and_crowd_out_no_fork(self):
        self.send(0, leaves(3))
        for size in range(4, 20):
            self.send(3, leaves(size), status=422, proof=[])
        self.send(3, leaves(5, fork_at=1), status=422)
        self.assertEqual([fork["proven"] for fork in self.listed()[self.log.name]["forks"]], [True] + [False] * 8)

    def test_a_damaged_state_is_never_taken_for_an_empty_one(self):
        self.send(0, leaves(7))
        [path] = self.witness.directory.glob("logs/*/checkpoint")
        whole = path.read_text()
        for damaged in ("", whole[:-5], whole.replace("\n7\n", "\n3\n"), self.log.checkpoint(leaves(3))):
            path.write_text(damaged)
            self.send(0, leaves(9), status=500)
            self.send(3, leaves(9), status=500)
            self.assertEqual(self.listed()[self.log.name]["status"], "damaged")
        self.assertIn("is damaged", (self.dir / "w.errors").read_text())
        path.write_text(whole)
        self.send(7, leaves(9))


if __name__ == "__main__":
    main()
