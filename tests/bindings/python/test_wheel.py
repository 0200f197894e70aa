"""What the wheel carries, and whether its Python agrees with the C headers."""

import ctypes
import json
import re
import shutil
import signal
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

import hats
from hats import _native
from hatstest import ACME_KEY, BUILD, SOURCE, VALID, main
from installed import EXAMPLES, PATIENCE, PythonCase, TrailCase

WHEEL = distribution("hats")
FILES = [Path(WHEEL.locate_file(file)).resolve() for file in WHEEL.files]
BINARIES = [path for path in FILES if path.read_bytes().startswith(b"\x7fELF")]
ON_EVERY_SYSTEM = re.compile(r"(ld-linux.*|lib(c|m|dl|pthread|resolv|z))\.so\.\d")

C_TYPES = {
    None: "void", ctypes.c_bool: "bool", ctypes.c_int32: "int32_t", ctypes.c_uint32: "uint32_t",
    ctypes.c_int64: "int64_t", ctypes.c_uint64: "uint64_t",
}


def shape_of(kind):
    """What a call needs to get right: a number's type, or else that it is a pointer and to which struct."""
    target = getattr(kind, "_type_", None)
    if isinstance(target, type) and issubclass(target, ctypes.Structure):
        return f"{target.__name__} *"
    return C_TYPES.get(kind, "*")


def shape_in_c(declaration, structs):
    name = re.search(r"\w+", declaration.replace("const ", ""))[0]
    if "*" in declaration:
        return f"{name} *" if name in structs else "*"
    return C_TYPES[ctypes.c_size_t] if name == "size_t" else name


class Headers(PythonCase):
    STRUCTS = tuple(kind for kind in vars(_native).values() if isinstance(kind, type) and ctypes.Structure in kind.__bases__)

    def compile(self, claims, exit):
        includes = "".join(f"#include <hats/{name}.h>\n" for name in ("hats", "audit", "lines", "trail"))
        self.write("claims.c", includes + "".join(f'_Static_assert({claim}, "{claim}");\n' for claim in claims))
        self.run_program("cc", "-fsyntax-only", "-I", BUILD / "include", "-I", SOURCE / "host/include", "claims.c", exit=exit)

    def test_structs_and_constants(self):
        claims = [f"{name} == {value}" for name, value in vars(_native).items() if name.startswith("HATS_")]
        for struct in self.STRUCTS:
            name = struct.__name__
            claims.append(f"sizeof({name}) == {ctypes.sizeof(struct)}")
            for member, kind in struct._fields_:
                claims.append(f"offsetof({name}, {member}) == {getattr(struct, member).offset}")
                claims.append(f"sizeof((({name} *)0)->{member}) == {ctypes.sizeof(kind)}")
                if kind in C_TYPES:
                    claims.append(f"_Generic((({name} *)0)->{member}, {C_TYPES[kind]}: 1, default: 0)")
        self.assertGreater(len(claims), 150)
        self.compile(claims, exit=0)
        self.compile([claims[-1].replace("==", "!=")], exit=1)

    def test_functions(self):
        headers = "".join(path.read_text() for path in (SOURCE / "host/include/hats/hats.h", *(BUILD / "include/hats").glob("*.h")))
        structs = {struct.__name__ for struct in self.STRUCTS}
        functions = {name: value for name, value in vars(_native).items() if name.startswith("hats_") and name not in structs}
        self.assertIn("hats_verify", functions)
        for name, function in functions.items():
            returns, takes = re.search(rf"^HATS_\w+ ([\w *]+?)\s*\b{name}\(([^)]*)\);", headers, re.MULTILINE).groups()
            in_c = [shape_in_c(part, structs) for part in (returns, *takes.split(",")) if part != "void" or part is returns]
            self.assertEqual([shape_of(kind) for kind in (function.restype, *function.argtypes)], in_c, name)
            self.assertEqual(function.__name__, name)
            self.assertFalse(function._flags_ & ctypes._FUNCFLAG_PYTHONAPI, "it would keep the GIL")


class Contents(PythonCase):
    def test_it_is_installed_outside_the_checkout(self):
        self.assertFalse(Path(hats.__file__).resolve().is_relative_to(SOURCE))
        self.assertEqual(hats.__version__, WHEEL.version)
        self.assertEqual(shutil.which("hats"), f"{sys.prefix}/bin/hats")

    def test_it_needs_only_glibc_and_zlib_and_its_tag_says_which_glibc(self):
        listing = self.run_program("readelf", "--dynamic", "--version-info", "--wide", *BINARIES, exit=0).stdout
        needed = set(re.findall(r"\(NEEDED\).*\[(.*)\]", listing)) - {path.name for path in BINARIES}
        self.assertEqual([name for name in needed if not ON_EVERY_SYSTEM.fullmatch(name)], [])
        newest = max(map(int, re.findall(r"Name: GLIBC_2\.(\d+)", listing)))
        self.assertLessEqual(newest, int(re.search(r"Tag: py3-none-manylinux_2_(\d+)_", WHEEL.read_text("WHEEL"))[1]))
        ours = [path for path in BINARIES if path.parent.name != "hats.libs"]
        self.assertNotIn("not found", self.run_program("ldd", *ours, exit=0).stdout)
        self.assertLess(sum(path.stat().st_size for path in FILES), 50e6, "a heavy library has come in")

    def test_each_carried_library_has_its_licence(self):
        components = json.loads(WHEEL.read_text("sboms/auditwheel.cdx.json"))["components"]
        packages = {one["name"] for one in components if one["purl"].startswith("pkg:deb/")}
        self.assertIn("libzstd1", packages)
        for package in packages:
            self.assertRegex(WHEEL.read_text(f"licenses/{package}.txt"), "(?i)copyright|licen[sc]e")

    def test_other_copies_of_its_libraries_are_neither_used_nor_replaced(self):
        self.run_program("zstd", "-q", VALID, "-o", "valid.json.zst", exit=0)
        theirs = """
            import ctypes, hashlib, sqlite3, ssl, zlib
            ssl.create_default_context()
            assert hashlib.sha3_256(zlib.decompress(zlib.compress(b""))).hexdigest().startswith("a7ffc6f8")
            others = [ctypes.CDLL(name, ctypes.RTLD_GLOBAL) for name in ("libzstd.so.1", "libcrypto.so.3")]
            print(ssl.OPENSSL_VERSION, *(other.ZSTD_versionNumber() for other in others[:1]))
        """
        ours = f"""
            import hats, tempfile
            def mapped():
                return {{line.split()[-1] for line in open("/proc/self/maps") if ".so" in line}}
            with tempfile.TemporaryDirectory(dir=".") as home:
                before = mapped()
                assert hats.verify("valid.json.zst", key={str(ACME_KEY)!r})
                hats.create_trail(home + "/trail", name="app", public_key=home + "/key")
                hats.Trail(home + "/trail").close()
                assert hats.verify(home + "/trail", key=home + "/key")
                assert all(path.startswith({str(Path(sys.prefix).resolve())!r}) for path in mapped() - before), mapped() - before
        """
        alone = self.python(theirs).stdout
        self.assertEqual(self.python(theirs + ours).stdout, alone)
        self.assertEqual(self.python(ours + theirs).stdout, alone)
        sonames = re.findall(r"\(SONAME\).*\[(.*)\]", self.run_program("readelf", "--dynamic", *BINARIES, exit=0).stdout)
        self.assertEqual([name for name in sonames if not re.match(r"libhats\b|.*-[0-9a-f]{8}\.", name)], [])

    def test_it_works_without_opentelemetry_in_the_systems_python(self):
        script = f"import sys, hats; assert hats.verify(sys.argv[1], key={str(ACME_KEY)!r}); import hats.otel"
        done = self.run_program("/usr/bin/python3", "-S", "-c", script, VALID, env={"PYTHONPATH": str(WHEEL.locate_file(""))}, exit=1)
        self.assertIn("No module named 'opentelemetry'", done.stderr)

    def test_mypy_strict_accepts_the_package_and_catches_a_consumers_mistakes(self):
        self.write("consumer.py", """
import datetime, logging, pathlib
import hats

def use(trail: hats.Trail) -> str:
    trail.record({"a": 1})
    trail.record(17)  # wrong
    logging.getLogger().addHandler(hats.Handler(trail))
    result = hats.verify(pathlib.Path("t"), key=["a", b"b"], since=datetime.date.min)
    hats.verify("t", keys="a")  # wrong
    if result.status == "PASSED":  # wrong
        pass
    hats.audit("t", trust="t", since="a", until="b").report("pdf")  # wrong
    return "".join(line.text for line in hats.lines("t")) + result.failures[0].code
""")
        package = shutil.copytree(Path(hats.__file__).parent, "copied", ignore=shutil.ignore_patterns("_install"))
        done = self.run_program(sys.executable, "-m", "mypy", "--strict", "--cache-dir=/dev/null", "consumer.py", package, exit=1)
        wrong = [f"consumer.py:{n}" for n, line in enumerate(Path("consumer.py").read_text().splitlines(), 1) if "# wrong" in line]
        self.assertEqual(re.findall(r"^(\S+): error", done.stdout, re.MULTILINE), wrong, done.stdout)


class Command(TrailCase):
    def test_it_is_the_real_program(self):
        arguments = ("verify", "--format", "json", "--at", "2026-05-19", "--key", EXAMPLES / "acme.pub.json", EXAMPLES / "tampered.json")
        self.assertEqual(self.run_program("hats", *arguments, exit=1).stdout, self.hats(*arguments, exit=1).stdout)

    def test_it_loads_no_library_of_the_system_for_zstandard(self):
        self.run_program("zstd", "-q", VALID, "-o", "valid.json.zst", exit=0)
        done = self.run_program(f"{_native.PREFIX}/bin/hats", "verify", "--key", ACME_KEY, "valid.json.zst", env={"LD_DEBUG": "files"}, exit=0)
        self.assertRegex(done.stderr, r"file=libzstd-\w+\.so")
        self.assertNotIn("file=libzstd.so", done.stderr)

    def test_it_says_what_is_left_out(self):
        self.assertIn("\nFeatures: ANCHOR H33 ISOLATION JOURNAL RECORD RULES SEAL WITNESS\n", self.run_program("hats", "version").stdout)
        self.assertIn("lacks the pipeline", self.run_program("hats", "verify", self.write("skill.mtx", "x"), exit=2).stderr)
        for arguments in (("verify", "--format", "junit", VALID), ("plugin", "list")):
            self.assertIn('"hats version" lists them', self.run_program("hats", *arguments, exit=2).stderr)

    def test_it_anchors_a_trail_that_python_recorded(self):
        def run(*arguments):
            return self.run_program("hats", *arguments, exit=0).stdout

        witness_key = run("witness", "init", "witness", "--name", "witness.example").strip()
        run("witness", "add", "witness", re.search("Log key +(.*)", run("trail", "info", "trail"))[1])
        server = subprocess.Popen(["hats", "witness", "serve", "witness", "--listen", "127.0.0.1:0"], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.addCleanup(server.communicate, timeout=PATIENCE)
        self.addCleanup(server.send_signal, signal.SIGTERM)
        address = re.search(r"127\.0\.0\.1:\d+", server.stdout.readline())[0]
        run("trail", "anchor", "trail", "--witness", f"http://{address}", "--witness-key", witness_key)
        run("trust", "add", "--trust", "trust.yaml", "--trail", "trail")
        run("trust", "add-witness", "--trust", "trust.yaml", witness_key)
        with self.open() as trail:
            trail.record("witnessed")
        self.assertFalse(hats.verify("trail", trust="trust.yaml"))
        run("trail", "anchor", "trail", "--once")
        self.assertTrue(hats.verify("trail", trust="trust.yaml"))


if __name__ == "__main__":
    main()
