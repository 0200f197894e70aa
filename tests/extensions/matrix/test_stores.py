"""The cross-checks of a store, and its rebuild."""

import math
import random
import struct

import fixtures
import hatstest
from fixtures import u64
from matrixtest import Case, failed_checks


def flipped(value, place=-1):
    return value[:place] + bytes([value[place] ^ 1]) + value[place:][1:]


def f32(number):
    return struct.unpack("f", struct.pack("f", number))[0]


class Stores(Case):
    def test_only_something_from_outside_makes_it_verified(self):
        store, _ = fixtures.busy_store()
        older = store.root()
        store.write(5)
        self.expect(3, "UNSIGNED", self.dump(store.sealed()))
        for args, complete in ((["--allow-unsigned"], "unknown"), (["--root", store.root()], "yes")):
            self.assertEqual(self.expect(0, "", "dump.jsonl", *args)["answers"]["complete"]["answer"], complete)
        self.assertEqual(self.expect(3, "UNSIGNED", "dump.jsonl", "--root", older)["stores"][0]["entries_recorded"], 14)
        self.expect(1, "ROOT_UNKNOWN", "dump.jsonl", "--root", "1" * 64)
        self.expect(3, "ROOTS_ONLY", "dump.jsonl", "--allow-unsigned", "--pipeline", "matrix-store-roots")
        self.hats("replay", "--at", hatstest.AT, "dump.jsonl", exit=0)

    def test_each_check_catches_its_record(self):
        pairs = fixtures.busy_store()[0].sealed()
        for start, check, place, words in [
            (b"meta/journal_head", "journal", -1, "journal_head"), (b"accum/mmr/n/", "nodes", -1, "node 1"),
            (b"idx/smt/memories/n/\1\0", "nodes", -1, "depth 256"), (b"idx/smt/edges/n/\0\x40", "nodes", -1, "depth 64"),
            (b"mv/", "versions", 26, "Version 1 of memory 01040G2081040G2081040G2081"), (b"tomb/", "tombs", -1, "reason"),
            (b"e/to/", "edges", -1, "e/to/"), (b"chk/", "checkpoints", -1, "Entry 10"),
            (b"snap/", "manifests", 30, "Manifest 0"), (b"vec/meta/", "vectors", 15, "hash"),
        ]:
            with self.subTest(start):
                key = min(k for k in pairs if k.startswith(start))
                result = self.verify(self.dump({**pairs, key: flipped(pairs[key], place)}), "--allow-unsigned", exit=1)
                self.assertIn(check, failed_checks(result))
                self.assertIn(words, result["failures"][0]["message"])
                self.assertTrue(self.rebuild("dump.jsonl", exit=0)["match"])

    def test_no_record_can_be_removed_or_added(self):
        pairs = fixtures.busy_store()[0].records()
        for key in pairs:
            with self.subTest(key):
                if not key.startswith(b"vec/"):
                    rest = {k: v for k, v in pairs.items() if k != key}
                    self.verify(self.dump(fixtures.seal(rest)[0]), "--allow-unsigned", exit=1)
                if not key.startswith(b"meta/"):
                    more = {**pairs, key[:-1] + b"\x7f": pairs[key]}
                    self.verify(self.dump(fixtures.seal(more)[0]), "--allow-unsigned", exit=1)

    def test_heads_that_were_edited_and_sealed_again(self):
        for n, change, check in ((4, {9: 5}, "heads"), (1, {3: 1}, "heads"), (2, {5: 2}, "head-hash"),
                                 (1, {5: 2}, "manifests"), (4, {7: ["other"]}, "indexes")):
            store, _ = fixtures.busy_store()
            before = store.sealed()
            store.heads[n].update(change)
            self.assertIn(check, failed_checks(self.verify(self.dump(store.sealed()), exit=1)))
            roots = self.rebuild(self.dump({**before, **store.records()}), exit=1)
            self.assertEqual((roots["match"], roots["post"]), (False, store.root()))
            self.assertIn("root", failed_checks(self.verify("dump.jsonl", exit=1)))

    def test_the_embedder_race_is_told_from_tampering(self):
        for lose in (lambda s: s.write(1, "lost"), lambda s: s.tombstone(1), lambda s: s.update_head(1, 9)):
            store = fixtures.Store()
            store.write(1)
            store.embed(1, lambda: lose(store))
            self.expect(3, "EMBEDDER_RACE", self.dump(store.sealed()), "--allow-unsigned")
            store.heads[1][11] = {1: "forged", 2: "forged"}
            self.assertNotIn("MATRIX_EMBEDDER_RACE", hatstest.codes(self.verify(self.dump(store.sealed()), exit=1)))
        store = fixtures.Store()
        store.write(1)
        store.embed(1, lambda: store.write(1, "lost"))
        store.write(1, "takes the same number")
        self.expect(3, "EMBEDDER_RACE", self.dump(store.sealed()), "--allow-unsigned")
        store.embed(1, lambda: (store.write(1, "long before"), setattr(store, "now", store.now + 3600)))
        self.verify(self.dump(store.sealed()), exit=1)

    def test_any_moment_of_a_random_history_is_recovered(self):
        generator = random.Random(11)
        store, roots = fixtures.Store(), []
        for step in range(40):
            n, m = generator.randrange(1, 12), generator.randrange(1, 4)
            if n not in store.heads or step % 4 == 0:
                store.write(n, f"step {step}")
            elif step % 4 == 1:
                store.embed(n)
            elif step % 4 == 2 or 8 in store.heads[n]:
                store.edge(n, m, remove=(n, m) in store.edges)
            else:
                store.tombstone(n)
            roots += ["--root", store.root()]
        digests = {self.expect(0, "", self.dump(store.sealed()), *roots, "--jobs", jobs, env={"HATS_CPU": cpu})["run_digest"]
                   for jobs, cpu in ((1, "portable"), (3, "avx512"))}
        self.assertEqual(len(digests), 1)

    def test_rebuild_writes_the_derived_keys(self):
        store, _ = fixtures.busy_store()
        for cited in range(1, 13):
            store.attest("I2", *[4] * cited * 7, 2)
        pairs = store.sealed()
        self.rebuild(self.dump(pairs), "--out", "out.jsonl", "--at", "2026-01-01T00:00:00.000000001Z", exit=0)
        out = fixtures.undump((self.dir / "out.jsonl").read_text())
        self.assertEqual(list(out), sorted(out))
        for key in pairs:
            self.assertEqual(out.get(key), None if key.startswith((b"vec/", b"idx/t")) else pairs[key])
        now = 1767225600 * fixtures.SECOND + 1
        for n, count, importance in ((1, 1, 3), (2, 12, 7), (4, 546, 3)):
            share, score, total = f32(math.log(1 + count) / math.log(1001)), 0.0, 0.0
            for weight, factor in ((0.25, 1), (0.15, share), (0.3, share), (0.2, f32(importance / 10))):
                score, total = f32(score + f32(f32(weight) * factor)), f32(total + f32(weight))
            record = {0: 1, 1: now, 2: count, 3: count, 4: importance, 6: f32(score / total), 7: now}
            self.assertEqual(out[b"salience/" + bytes([n]) * 16], fixtures.cbor(record))
        self.expect(0, "", "out.jsonl", "--root", store.root())
        self.assertIn("would change the store", self.hats("matrix", "rebuild", "out.jsonl", "--out", "./out.jsonl", exit=2).stderr)
        del pairs[b"j/" + u64(3)]
        self.assertIsNone(self.rebuild(self.dump(pairs), "--out", "none.jsonl", exit=1)["post"])
        self.assertFalse((self.dir / "none.jsonl").exists())

    def test_dumps_as_people_save_them(self):
        store, _ = fixtures.busy_store()
        lines = fixtures.dump(store.sealed()).splitlines()
        self.expect(0, "", self.write("s.txt", "\ufeff" + "\r\n\r\n".join(lines[::-1])), "--root", store.root())
        self.assertEqual(hatstest.codes(self.verify(self.dump({}), exit=3), "warnings"), ["MATRIX_STORE_EMPTY"])
        self.refused("twice", self.write("s.txt", "\n".join(lines + lines[:1])))
        self.refused("s.txt:2:", self.write("s.txt", lines[0] + '\n{"k":"6","v":""}'))
        result = self.verify(self.dump({**store.sealed(), b"other": b""}), "--allow-unsigned", exit=0)
        self.assertEqual(hatstest.codes(result, "warnings"), ["MATRIX_KEY_UNKNOWN"])


if __name__ == "__main__":
    hatstest.main()
