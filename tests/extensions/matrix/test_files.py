"""Pebble directories and snapshot archives, whole and damaged."""

import gzip
import os
import shutil
import tarfile

import fixtures
import hatstest
from matrixtest import Case

STORE, RUN = fixtures.busy_store()
STATES, ROOTS = [], []
for _n in (5, 6, 7):
    STORE.write(_n)
    STATES.append(STORE.sealed())
    ROOTS.append(STORE.root())
FILES = fixtures.pebble(STATES)
LOG = FILES["000005.log"]


class Directories(Case):
    def store(self, changes):
        return self.directory({name: content for name, content in {**FILES, **changes}.items() if content is not None})

    def test_it_is_read_and_never_written(self):
        store = self.store({})
        result = self.expect(0, "", store, "--root", ROOTS[2])
        self.assertEqual(self.rebuild("--verify-only", store, "--out", "out.jsonl", exit=0)["post"], ROOTS[2])
        self.hats("matrix", "rebuild", store, "--out", store / "CURRENT", exit=2)
        self.hats("replay", "--at", hatstest.AT, store, exit=0)
        self.assertEqual({path.name: path.read_bytes() for path in store.iterdir()}, FILES)
        self.assertEqual(result["frame_hash"], self.verify(self.dump(STATES[2]), "--root", ROOTS[2])["frame_hash"])

    def test_out_replaces_only_a_dump(self):
        store, archive = self.store({}), self.write("a.tar.zst", b"the only copy")
        earlier = self.write("earlier.jsonl", fixtures.dump(STATES[0]))
        (self.dir / "link").symlink_to(earlier)
        os.mkfifo(self.dir / "pipe")
        for out, words in ((archive, "not a dump"), ("link", "regular"), ("pipe", "regular"), ("-", "regular")):
            self.assertIn(words, self.hats("matrix", "rebuild", store, "--out", out, exit=2).stderr)
        self.assertEqual(archive.read_bytes(), b"the only copy")
        self.assertTrue((self.dir / "link").is_symlink() and (self.dir / "pipe").is_fifo())
        for out in (earlier, self.write("empty", b"")):
            self.rebuild(store, "--out", out, exit=0)
            self.expect(0, "", out, "--root", ROOTS[2])

    def test_the_run_digest_follows_the_contents_and_not_the_path(self):
        other = fixtures.pebble([*STATES, {**STATES[2], b"salience/x": b""}])
        digests = [self.verify(self.store(changes))["run_digest"] for changes in ({}, {}, other)]
        self.assertEqual([digest == digests[0] for digest in digests], [True, True, False])

    def test_rebuild_warns_of_an_empty_export(self):
        self.assertIn("no journal entries", self.hats("matrix", "rebuild", self.dump({}), exit=0).stderr)

    def test_every_back_end_gives_the_same_roots(self):
        for cpu in ("portable", "avx2", "avx512"):
            self.expect(3, "UNSIGNED", self.store({}), "--root", ROOTS[0], env={"HATS_CPU": cpu})

    def test_a_cut_log_is_read_up_to_there(self):
        for size, root in ((len(LOG) - 1, ROOTS[1]), (32768, ROOTS[1]), (20, ROOTS[0]), (5, ROOTS[0])):
            store = self.store({"000005.log": LOG[:size]})
            self.assertEqual(hatstest.codes(self.expect(0, "", store, "--root", root), "warnings"), ["MATRIX_LOG_CUT"])
            self.assertIn("cut in the middle", self.hats("matrix", "rebuild", store, exit=0).stderr)

    def test_no_spoilt_byte_of_a_log_passes(self):
        for place in [*range(12), 500, *range(32768, 32780), len(LOG) - 1]:
            closed = LOG + bytes.fromhex("0000000000000506000000")
            store = self.store({"000005.log": closed[:place] + bytes([closed[place] ^ 0x41]) + closed[place + 1:]})
            self.refused("000005.log: it is damaged", store, "--allow-unsigned")
        store = self.store({"000005.log": LOG[:-1] + bytes([LOG[-1] ^ 1])})
        self.expect(3, "LOG_DAMAGED", store, "--allow-unsigned")
        self.rebuild(store, exit=3)

    def test_damage_is_named(self):
        table, manifest = FILES["000004.sst"], FILES["MANIFEST-000001"]
        first, second = fixtures.batches(STATES, 2)
        for changes, words in [
            ({"000004.sst": None}, "table 000004.sst is missing"), ({"000004.sst": table[:-1]}, "000004.sst has"),
            ({"000004.sst": table[:9] + b"?" + table[10:]}, "checksum"), ({"000005.log": None}, "000005.log is missing"),
            ({"CURRENT": None}, "CURRENT is missing"), ({"MANIFEST-000001": manifest[:-1] + b"?"}, "checksum"),
            ({"MANIFEST-000001": manifest + fixtures.framed([b"\x63"])}, "unknown Pebble format"),
            ({"OPTIONS-000003": b"format_major_version=13\n"}, "unknown Pebble format"),
            ({"marker.format-version.000001.002": b""}, "unknown Pebble format"),
            ({"000005.log": LOG[:-1], "000007.log": b""}, "newer log"),
            ({"000005.log": fixtures.framed([second, first], 5)}, "missing"),
        ]:
            with self.subTest(words):
                store = self.store(changes)
                self.refused(words, store, "--allow-unsigned")
                self.assertIn(words, self.hats("matrix", "rebuild", "--verify-only", store, exit=2).stderr)


class Archives(Case):
    SECRET = fixtures.SIGNER.seed.hex()
    MEMBERS = [("./.matrix/executor.key", SECRET.encode()), *fixtures.under("./cortex/a/store", FILES),
               *fixtures.under("./journal/I1", fixtures.run_files(RUN))]

    def setUp(self):
        super().setUp()
        if not shutil.which("zstd"):
            self.skipTest("making archives needs the zstd program")
        (self.dir / "scratch").mkdir()

    def hats(self, *args, **options):
        done = super().hats(*args, env={"TMPDIR": str(self.dir / "scratch")}, **options)
        self.assertEqual(list((self.dir / "scratch").iterdir()), [])
        self.assertNotIn(self.SECRET[:16], done.stdout + done.stderr)
        return done

    def archive(self, members):
        return self.write("latest.tar.zst", fixtures.archive(members))

    def test_it_may_start_with_a_skippable_frame_as_from_pzstd(self):
        packed = fixtures.archive(self.MEMBERS)
        packed = b"\x50\x2a\x4d\x18\4\0\0\0" + len(packed).to_bytes(4, "little") + packed
        for name in ("latest.tar.zst", "latest"):
            path = self.write(name, packed)
            self.assertEqual(self.expect(0, "", path, "--key", self.key)["stores"][0]["entries_signed"], 11)
            self.expect(0, "", self.directory(fixtures.run_files(RUN)), "--key", self.key, "--store", path)
            self.assertEqual(self.rebuild(path, exit=0)["post"], ROOTS[2])
        self.expect(0, "", "-", "--allow-unsigned", stdin=packed)

    def test_it_is_taken_as_it_is(self):
        path = self.archive(self.MEMBERS)
        self.assertEqual(self.expect(0, "", path, "--key", self.key)["stores"][0]["entries_signed"], 11)
        self.expect(3, "KEY_NEEDED UNSIGNED", path)
        self.expect(0, "", "-", "--allow-unsigned", stdin=path.read_bytes())
        self.expect(0, "", self.directory(fixtures.run_files(RUN)), "--key", self.key, "--store", path)
        self.assertEqual(self.rebuild(path, "--out", "out.jsonl", exit=0)["post"], ROOTS[2])
        self.expect(0, "", "out.jsonl", "--root", ROOTS[2])
        self.hats("replay", "--at", hatstest.AT, "--key", self.key, path, exit=0)

    def test_every_store_needs_its_own_root(self):
        other = fixtures.Store()
        other.write(9)
        path = self.archive(self.MEMBERS + fixtures.under("cortex/b/store", fixtures.pebble([other.sealed()])))
        self.expect(3, "UNSIGNED", path, "--key", self.key)
        self.expect(0, "", path, "--key", self.key, "--root", other.root())
        self.assertEqual([store["post"] for store in self.rebuild(path, exit=0)["stores"]], [ROOTS[2], other.root()])

    def test_a_run_in_progress_is_no_failure(self):
        self.expect(3, "RUN_INCOMPLETE", self.archive(self.MEMBERS[:-1]), "--key", self.key)

    def test_an_archive_that_lost_its_store_is_no_pass(self):
        path = self.archive([member for member in self.MEMBERS if "cortex" not in member[0]])
        self.expect(3, "SIGNED_ROOT_UNSETTLED", path, "--key", self.key)
        without_cortex = fixtures.under("journal/I1", fixtures.run_files(fixtures.messages()))
        self.expect(0, "", self.archive(without_cortex), "--key", self.key)

    def test_a_run_in_the_place_of_another(self):
        for name in ("I2", "xI1", "1"):
            copy = fixtures.under("journal/" + name, fixtures.run_files(RUN))
            self.expect(1, "RUN_MISMATCH", self.archive(self.MEMBERS + copy), "--key", self.key)
        result = self.expect(0, "", self.directory(dict(copy)) / "journal", "--key", self.key)
        self.assertEqual(hatstest.codes(result, "warnings"), ["MATRIX_RUN_MISMATCH"])

    def test_an_unpacked_archive_is_named_and_its_key_never_shown(self):
        data = self.directory(dict(self.MEMBERS))
        self.refused("whole data directory", data)
        self.refused("whole data directory", data, "--key", self.key)
        self.refused("such as cortex/ACTOR/store", data / "cortex")
        key = data / ".matrix/executor.key"
        (self.dir / "link.pub").symlink_to(key)
        self.refused("private key", key)
        for path in (key, "link.pub"):
            for flag in ("--key", "--skill", "--store"):
                self.refused("private key", data / "journal/I1", flag, path)
            for command in ("digest", "hash", "rebuild"):
                self.assertIn("private key", self.hats("matrix", command, path, exit=2).stderr)

    def test_other_packings_are_named(self):
        with tarfile.open(self.dir / "latest.tar", "w") as plain:
            plain.add(self.directory(FILES), "cortex/a/store")
        self.write("dump.gz", gzip.compress(fixtures.dump(STATES[0]).encode()))
        self.hats("matrix", "rebuild", "dump.gz", exit=0)
        self.assertIn("would change the store", self.hats("matrix", "rebuild", "dump.gz", "--out", "dump.gz", exit=2).stderr)
        self.write("cr", fixtures.dump(STATES[0]).replace("\n", "\r"))
        self.write("array", [{"k": "00", "v": ""}])
        for name, words in (("latest.tar", "plain tar"), ("cr", "lone CR"), ("array", "JSON array")):
            self.assertIn(words, self.hats("matrix", "rebuild", name, exit=2).stderr)
        self.hats("matrix", "rebuild", "dump.gz", exit=0)

    def test_no_file_reaches_a_store_or_a_run_unseen(self):
        def link(name, target):
            return name, {"type": tarfile.SYMTYPE, "linkname": target}

        def run(*more):
            return self.archive(self.MEMBERS + list(more)), "--key", self.key

        for name in ("journal//I1/0006-intent-fail.json", "journal/I1/./0006-intent-fail.json"):
            self.expect(1, "ENVELOPE_MALFORMED RUN_DISORDERED", *run((name, b"{")))
        for name in ("cortex/a/store//CURRENT", "cortex/./a/store/CURRENT"):
            self.refused("twice", *run((name, b"")))
        self.refused("leads out", *run(("cortex/a/store/x/../CURRENT", b"")))
        self.refused("beneath a link", *run(link("x", "cortex/a/store"), ("x.json", b""), ("x/CURRENT", b"")))
        self.refused("beneath a link", *run(link("x", "."), link("x/y", "cortex/a/store"), ("y/CURRENT", b"")))
        self.refused("beneath a link", *run(link("cortex/a", "other")))
        self.expect(0, "", *run(link("work/x", "y"), ("work/x2/CURRENT", b""), ("work/y/000001.log", b"")))

    def test_bad_members(self):
        name = "./cortex/a/store/000009.sst"
        for member, words in [((name, {"type": tarfile.LNKTYPE, "linkname": "./.matrix/executor.key"}), "is a link"),
                              ((name, {"type": tarfile.SYMTYPE, "linkname": "../../../.matrix/executor.key"}), "is a link"),
                              (("../cortex/a/store/CURRENT", b""), "leads out"), (self.MEMBERS[1], "twice"),
                              (self.MEMBERS[-1], "twice")]:
            self.refused(words, self.archive(self.MEMBERS + [member]), "--allow-unsigned")
        self.refused("not a Matrix snapshot", self.archive(self.MEMBERS[:1]))
        self.refused("cortex/a/store: the table", self.archive([m for m in self.MEMBERS if ".sst" not in m[0]]))
        whole = fixtures.archive(self.MEMBERS)
        for spoilt in (whole[:len(whole) // 2], whole[:-2], whole[:-1] + bytes([whole[-1] ^ 1])):
            self.assertRegex(self.verify(self.write("latest.tar.zst", spoilt), "--allow-unsigned", exit=2)["error"], "damaged|cut short")


if __name__ == "__main__":
    hatstest.main()
