"""Input past each limit of docs/reference/limits.md is refused, in words that name the limit, in 256 MB."""

import json

from capped import GIB, KIB, MIB, Capped, numbered, packed, repeated, sparse
from hatstest import exhaustive, main
from samples import BUNDLE, H33, H33_BUNDLE, H33_END, HUGE, NODES, PEBBLE, PIPELINE
from samples import locked_key, tar_header, vendor_archive, with_member, with_node_member, zstd_of_zeros


class Past(Capped):
    @exhaustive
    def test_bundles(self):
        verify = "verify --key KEY FILE"
        self.check(
            ("nesting", verify, repeated(NODES, "[", 32 * MIB), 2, "limit of 64 levels"),
            ("members", verify, numbered(NODES + "{", '"m%d": 0', 100000, "}]}", ","), 2, "limit of 256 members"),
            ("a node", verify, repeated(NODES + '{"x": [', "0,", 16 * MIB, "0]}]}"), 2, "limit of 1 MiB"),
            ("a string in a node", verify, repeated(NODES + '{"x": "', "a", 32 * MIB, '"}]}'), 2, "limit of 1 MiB"),
            ("a top-level member", verify, repeated(NODES + '0], "x": [', "0,", 16 * MIB, "0]}"), 2, "limit of 1 MiB"),
            ("a top-level string", verify, repeated(NODES + '0], "x": "', "a", 32 * MIB, '"}'), 2, "limit of"),
            ("a member's name", verify, repeated(NODES + '0], "', "a", 32 * MIB, '": 0}'), 2, "limit of 8 MiB"),
            ("a number", verify, repeated(NODES, "1", 32 * MIB, "]}"), 2, "limit of"),
            ("bytes of keys", verify, repeated(NODES + '0], "keys": [', " ", 9 * MIB, "]}"), 2, "limit of 8 MiB"),
            ("keys", verify, with_member("keys", BUNDLE["keys"][:1] * 1025), 2, "1024"),
            ("nodes", verify, repeated(NODES, "0,", 100_000_000, "0]}"), 2, "limit of 100000000"),
            ("a later node", verify, repeated(NODES + '{}, {"x": "', "a", 32 * MIB, '"}]}'), 2, "limit of 1 MiB"),
            ("text as given", verify, with_member("tenant_id", "a" * 4097), 2, "1,024 bytes"),
            ("text in NFC", verify, with_member("tenant_id", "a" * 1025), 2, "1,024 bytes"),
            ("an attribute's name", verify, with_member("attributes", {"a" * 65: "b"}), 2, "1 to 64"),
            ("a span", verify, with_node_member("lines", "0" * 64 * 10001), 1, "10,000 hashes"),
            ("a count", verify, with_node_member("node_index", 1 << 53), 1, "2^53-1"),
            ("zeros", verify, HUGE, 2, "row/input:1:1"),
            ("zeros after a start", verify, sparse(8 * GIB, NODES.encode() + b"{"), 2, "control character"),
            ("inspect", "inspect FILE", repeated(NODES + '{"x": "', "a", 32 * MIB, '"}]}'), 2, "limit of 1 MiB"),
        )

    def test_small_files(self):
        self.write("app.log", "a line\n")
        for source in ("FILE", "/dev/zero"):
            self.check(*((f"{command}, of {source}", command.replace("FILE", source), HUGE, 2, "limit of " + limit)
                         for command, limit in [
                ("verify --key FILE VALID", "1 MiB"),
                ("verify --trust FILE VALID", "1 MiB"),
                ("verify --rules FILE VALID", "1 MiB"),
                ("verify --pipeline FILE VALID", "1 MiB"),
                ("trust list --trust FILE", "1 MiB"),
                ("trust add --trust t.yaml --name a FILE", "1 MiB"),
                ("seal --signing-key FILE --tenant a app.log", "1 MiB"),
                ("receipt verify --key FILE VALID", "64 KiB"),
                ("plugin trust --vendor a --key FILE", "1 MiB"),
            ]))

    def test_a_passphrase_file(self):
        self.need_signing()
        self.check(*((f"a passphrase file, of {source}", f"keygen --passphrase-file {source} k", HUGE, 2, "limit of 16 KiB")
                     for source in ("FILE", "/dev/zero")))

    @exhaustive
    def test_yaml(self):
        for flag in ("--trust", "--rules", "--pipeline"):
            verify = f"verify {flag} FILE VALID"
            self.check(
                (f"{flag}: flow nesting", verify, "[" * MIB, 2, "limit of 32 levels"),
                (f"{flag}: block nesting", verify, "- " * (MIB // 2), 2, "limit of 32 levels"),
                (f"{flag}: aliases", verify, "a: &a [1, 1]\nb: [*a, *a]\n", 2, "not allowed"),
                (f"{flag}: the most items", verify, repeated("x: [", "a,", MIB // 2 - 4, "]"), 2, '"x"'),
                (f"{flag}: the most maps", verify, repeated("x: [", "?,", MIB // 2 - 4, "]"), 2, "row/input:1"),
                (f"{flag}: the most keys", verify, numbered("", "k%x:\n", 130000), 2, '"k0"'),
            )
        rules = "verify --rules FILE VALID"
        self.check(
            ("stages", "verify --pipeline FILE VALID", repeated(PIPELINE, "- trust\n", 100000), 2, "64 stages"),
            ("rules", rules, numbered("rules:\n", "- {code: R%d, message: m, count: 1}\n", 257), 2, "256"),
            ("members of rules", rules, "rules:\n" + "".join(
                f"- {{code: R{i}, message: m, require: [a{i} == 1, b{i} == 1]}}\n" for i in range(129)), 2, "256"),
            ("comparisons", rules, repeated("rules: [{code: R, message: m, require: [", "a == 1,", 65, "]}]"), 2, "1 to 64"),
        )

    @exhaustive
    def test_logs(self):
        self.need_signing()
        self.write("app.log", "a line\n")
        self.hats("keygen", "acme", exit=0)
        self.hats("seal", "--signing-key", "acme.key", "--tenant", "a", "--salted", "app.log", exit=0)
        verify = "verify --key acme.pub.json app.log.hats.json "
        seal = "seal --signing-key acme.key -o row/out "
        bundle_id = json.loads((self.dir / "app.log.hats.json").read_text())["bundle_id"]
        excerpt = f'{{"hats_excerpt": 1, "bundle_id": "{bundle_id}", "lines": [{{"line": 1, "salt": "{"0" * 64}", '
        self.check(
            ("a seed", verify + "--payloads app.log --salt-seed FILE", HUGE, 2, "not a seed file"),
            ("an excerpt's text", verify + "--excerpt FILE", repeated(excerpt + '"text": "', "a", 32 * MIB), 2, "limit of"),
            ("an excerpt of zeros", verify + "--excerpt FILE", HUGE, 2, "row/input:1:1"),
            ("an earlier bundle", verify + "--extends FILE", repeated(NODES + '{"x": "', "a", 32 * MIB), 2, "limit of 1 MiB"),
            ("an earlier result", verify + "--extends FILE", repeated('{"status": "', "a", 32 * MIB), 2, "limit of"),
            ("an earlier state of zeros", verify + "--extends FILE", HUGE, 2, "row/input:1:1"),
            ("a bundle to follow", seal + "--tenant a --after FILE app.log", HUGE, 2, "row/input:1:1"),
            ("a bundle to append to", "append --signing-key acme.key FILE app.log", HUGE, 2, "row/input:1:1"),
            ("a passphrase", "keygen --passphrase-file FILE row/k", "a" * KIB, 2, "shorter than 1024 bytes"),
            ("a tenant", seal + "app.log --tenant " + "a" * 1025, "", 2, "1,024 bytes"),
            ("attributes", seal + "--tenant a app.log" + "".join(f" --attribute a{i}=b" for i in range(257)), "", 2, "256"),
            *((f"scrypt's {name}", "seal --signing-key FILE --passphrase-file app.log --tenant a -o row/out app.log",
               locked_key(**{name: cost}), 2, "scrypt costs") for name, cost in (("n", 1 << 23), ("r", 33), ("p", 17))),
            ("a secret key's JSON", "seal --signing-key FILE --tenant a -o row/out app.log", "[" * MIB, 2, "row/input"),
        )

    def test_the_command_line(self):
        self.check(
            ("--jobs", "verify --jobs 257 VALID", "", 2, "256"),
            ("--iterations", "replay --at AT --iterations 1000001 VALID", "", 2, "1000000"),
            ("--files-from", "verify --files-from FILE", HUGE, 2, "limit of 64 MiB"),
            ("--shard", "verify --shard 1/1000001 VALID", "", 2, "1000000"),
            ("--limit", "inspect --limit 100001 VALID", "", 2, "100000"),
        )

    def test_journals(self):
        self.need_feature("JOURNAL")
        self.hats("journal", "init", "audit", "--actor", "a", exit=0)
        checkpoint = self.hats("journal", "checkpoint", "audit", exit=0).stdout
        journal = (self.dir / "audit" / "journal.hats").read_bytes()
        receipt = "receipt verify --key audit/journal.pub.pem FILE"
        rebuild = "journal rebuild --verify-only "
        size = 16 * MIB + 1
        frame = size.to_bytes(4, "big") + (size ^ 0xFFFFFFFF).to_bytes(4, "big")
        self.check(
            ("a receipt", receipt, HUGE, 2, "limit of 32 MiB"),
            ("a receipt without end", receipt.replace("FILE", "/dev/zero"), "", 2, "limit of 32 MiB"),
            ("a receipt's values", receipt, repeated('{"inclusion": [', "[],", 10 * MIB, "0]}"), 2, "10000 values"),
            ("a receipt's nesting", receipt, repeated("", "[", 9000), 2, "limit of 256 levels"),
            ("a checkpoint", rebuild + "--checkpoint FILE audit", HUGE, 2, "limit of 1 MiB"),
            ("a checkpoint's signatures", rebuild + "--checkpoint FILE audit",
             checkpoint + checkpoint.splitlines(True)[-1] * 100, 2, "100 signatures"),
            ("an entry", rebuild + "row", {"journal.hats": sparse(8 * GIB, journal + frame)}, 2, "damaged"),
            ("a journal's key", "journal checkpoint row", {"journal.hats": journal, "journal.key": HUGE}, 2, "limit of 16 KiB"),
        )

    @exhaustive
    def test_plugins(self):
        self.need_feature("ISOLATION")
        verify = "plugin verify FILE"
        self.check(
            ("a plugin", "verify --pipeline row/p.yaml VALID", {"p.yaml": PIPELINE + "- plugin: ./p.so\n", "p.so": HUGE}, 2, "limit of 256 MiB"),
            ("a plugin to describe", "plugin info FILE", HUGE, 2, "limit of 256 MiB"),
            ("a plugin to certify", "plugin certify FILE", HUGE, 2, "limit of 256 MiB"),
            ("a plugin to pack", "plugin pack --vendor a --licence MIT FILE", HUGE, 2, "limit of 256 MiB"),
            ("a stage's case", "pipeline test default FILE", HUGE, 2, "limit of 1 MiB"),
            ("a vendor's archive", verify, HUGE, 2, "limit of 264 MiB"),
            ("a manifest", verify, sparse(3 * MIB, tar_header("manifest.xml", 2 * MIB)), 2, "1 MiB"),
            ("a manifest's tags", verify, sparse(2 * MIB, tar_header("manifest.xml", 900000) + b"<a>" * 300000), 2, "4096"),
            ("an unpacked archive", verify, packed("gzip", tar_header("a", GIB), bytes(MIB)), 2, "limit of 256 MiB"),
            ("an archive's entries", verify, tar_header("a") * 2049, 2, "2048 entries"),
            ("a vendor's files", verify, vendor_archive(files=257), 2, "limit of 256"),
            ("their size", verify, vendor_archive(size=129 * MIB), 2, "limit of 256 MiB"),
            ("a vendor's stages", verify, vendor_archive(stages=17), 2, "limit of 16"),
            ("a stage's platforms", verify, vendor_archive(binaries=9), 2, "limit of 8"),
            ("a vendor's signatures", verify, vendor_archive(signatures=10), 1, "at most 9"),
            ("a path's length", verify, vendor_archive(path="a" * 241), 2, "240"),
            ("a path's depth", verify, vendor_archive(path="a/" * 6 + "a"), 2, "6 levels"),
            ("vendors.yaml", "plugin trust --vendor a --key KEY", {"home/vendors.yaml": HUGE}, 2, "limit of 1 MiB"),
            ("conformance cases", "conformance row", {"cases.json": HUGE}, 2, "limit of 1 MiB"),
        )

    @exhaustive
    def test_h33(self):
        self.need_feature("H33")
        self.check(
            ("a file", "verify FILE", sparse(256 * MIB + 1, (H33 + H33_END).encode()), 2, "limit of 256 MiB"),
            ("a report", "verify --report FILE row/b.json", {"input": HUGE, "b.json": json.dumps(H33_BUNDLE)}, 2, "limit of 256 MiB"),
            ("items", "verify FILE", repeated(H33 + '"verifier_artifact_refs": [', '"",', 4_000_000, '""], ' + H33_END), 2, "limit of 4000000"),
            ("nesting", "verify --pipeline h33 FILE", repeated(H33 + '"x": ', "[", 32 * MIB), 2, "limit of 256 levels"),
        )

    @exhaustive
    def test_matrix_files(self):
        self.need_feature("MATRIX")
        intent = '{"id": "I1", "frame": {}, "x": '
        envelope = '{"schema_version": 1, "kind": "a", "from": "b", "intent": "c", "x": '
        self.check(
            ("a skill", "verify row/a.mtx", {"a.mtx": HUGE}, 2, "limit of 16 MiB"),
            ("a skill's nesting", "verify row/a.mtx", {"a.mtx": repeated("§SKILL\na=", "[", 15 * MIB)}, 2, "256"),
            ("an intent", "verify FILE", sparse(8 * GIB, intent.encode()), 2, "limit of 16 MiB"),
            ("an intent's nesting", "verify FILE", repeated(intent, "[", 15 * MIB), 2, "limit of 256 levels"),
            ("an intent's values", "verify FILE", repeated(intent + "[", "0,", 7 * MIB, "0]}"), 2, "limit of"),
            ("an intent's skill", "verify --skill FILE row/i.json", {"input": HUGE, "i.json": intent + "0}"}, 2, "limit of 16 MiB"),
            ("an envelope", "verify FILE", sparse(8 * GIB, envelope.encode()), 2, "limit of 16 MiB"),
            ("an envelope's members", "verify FILE", numbered(envelope + "{", '"%x":0', MIB, "}}", ","), 2, "limit of"),
            ("an envelope in CBOR", "verify FILE", sparse(8 * GIB, b"\xa8\0"), 2, "limit of 16 MiB"),
            ("nesting in CBOR", "verify FILE", b"\xa8\0" + b"\x81" * 15 * MIB, 2, "cut short"),
            ("an envelope of a run", "verify row", {"0001-intent-compiled.json": envelope + "0}", "0002-a.json": HUGE}, 2, "limit of 16 MiB"),
            ("a key", "verify --key FILE row/e.json", {"input": HUGE, "e.json": envelope + "0}"}, 2, "limit of 64 KiB"),
        )

    @exhaustive
    def test_matrix_stores(self):
        self.need_feature("MATRIX")
        self.need("zstd")
        member = "cortex/a/store/000004.sst"
        self.check(
            ("a pair of a dump", "verify FILE", repeated('{"k": "00", "v": "', "00", 17 * MIB, '"}\n'), 2, "limit of 16 MiB"),
            ("a dump of zeros", "matrix rebuild --verify-only FILE", HUGE, 2, "row/input"),
            ("a store's manifest", "verify row", {**PEBBLE, "MANIFEST-000001": HUGE}, 2, "limit of 1 GiB"),
            ("a store's log", "verify row", {**PEBBLE, "000005.log": HUGE}, 2, "limit of 1 GiB"),
            ("a store's options", "verify row", {**PEBBLE, "OPTIONS-000003": HUGE}, 2, "limit of 1 MiB"),
            ("stores", "verify FILE", packed("zstd", *(tar_header(f"cortex/{i}/store/CURRENT") for i in range(1025))), 2, "1024 stores"),
            ("an archive's members", "verify FILE", packed("zstd -1", repeated("", tar_header("a").decode(), 500_001)), 2, "500000 members"),
            ("a skipped member", "verify FILE", zstd_of_zeros(tar_header("a", 7 * GIB), 7 * GIB), 2, "limit of 1 GiB"),
            ("an unpacked store", "verify FILE", zstd_of_zeros(tar_header(member, GIB), GIB), 2, "limit of 64 MiB"),
            ("unpacked envelopes", "verify FILE", b"".join(zstd_of_zeros(tar_header(f"journal/a/{i:04}-plan-step.json", 16 * MIB), 16 * MIB) for i in range(20)), 2, "limit of 64 MiB"),
            ("zeros after an archive", "verify FILE", zstd_of_zeros(tar_header("a"), 64 * GIB), 2, "limit of 1 GiB"),
            ("an envelope of an archive", "verify FILE", packed("zstd", tar_header("journal/a/0001-plan-step.json", 17 * MIB)), 2, "limit of 16 MiB"),
        )


if __name__ == "__main__":
    main()
