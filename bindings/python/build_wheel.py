"""Packs a finished build tree into a wheel: build_wheel.py BUILD writes BUILD/wheel/hats-*.whl.

auditwheel copies in the shared libraries, under names that cannot clash with another copy in the
process, and gives the wheel the oldest manylinux tag that its symbols allow.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parents[1]

# Matrix needs RocksDB. Vendor bundles and verify's JUnit need libxml2, which brings 32 MB of ICU.
LEFT_OUT = (
    "lib/hats/*/matrix*.so",
    "share/hats/conf/matrix*.yaml",
    "lib/hats/private/junit.so",
    "lib/hats/private/plugin.so",
    "lib/hats/private/vendor.so",
    "lib/hats/private/libcrypto.so.*",  # auditwheel renames only what it brings in itself
)
LIBRARIES = ("hats", "hats-audit", "hats-lines", "hats-producer")

METADATA = """\
Metadata-Version: 2.1
Name: hats
Version: {version}
Summary: Record logs that an auditor can check offline, and check them
License: Apache-2.0; the libraries that it carries have their own, in the folder licenses
Requires-Python: >=3.10
Classifier: Operating System :: POSIX :: Linux
Classifier: Typing :: Typed
Provides-Extra: otel
Requires-Dist: opentelemetry-sdk; extra == "otel"
Description-Content-Type: text/markdown

"""


def run(*argv: str | Path) -> str:
    return subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True).stdout


def stage_install(build: Path, scratch: Path, prefix: Path) -> None:
    whole = scratch / "whole"
    run("cmake", "--install", build, "--strip", "--prefix", whole)
    for pattern in LEFT_OUT:
        for path in whole.glob(pattern):
            path.unlink()
    for folder in ("lib/hats", "share/hats"):
        shutil.copytree(whole / folder, prefix / folder)
    (prefix / "bin").mkdir()
    for name in ("bin/hats", *(f"lib/lib{library}.so.1" for library in LIBRARIES)):
        shutil.copy(whole / name, prefix / name)
    # These load libzstd on demand, by a name that the carried copy does not have.
    for path in prefix.rglob("*"):
        if path.is_file() and b"libzstd is needed to read it" in path.read_bytes():
            run("patchelf", "--add-needed", "libzstd.so.1", path)


def stage_licences(prefix: Path, licences: Path) -> None:
    """Debian's notice for each library that is linked, and where to get its source."""
    licences.mkdir()
    shutil.copy(SOURCE / "LICENSE", licences)
    programs = [path for path in prefix.rglob("*") if path.is_file() and path.read_bytes().startswith(b"\x7fELF")]
    linked = {Path(path).resolve() for path in re.findall(r"=> (/.*) \(0x", run("ldd", *programs))}
    system = [path for path in linked if path.is_relative_to("/usr/lib") or path.is_relative_to("/lib")]
    if any(path.name.startswith("libcrypto.") for path in linked.difference(system)):
        shutil.copy(SOURCE / "packaging" / "NOTICE-OpenSSL", licences)
    owners = run("dpkg-query", "--search", *(f"*/{path.parent.name}/{path.name}" for path in system))
    packages = {line.partition(":")[0] for line in owners.splitlines()} - {"libc6", "zlib1g"}  # every system has these
    for package in packages:
        notice = Path("/usr/share/doc", package, "copyright").read_bytes()
        (licences / f"{package}.txt").write_bytes(notice)
        for name in re.findall(r"/usr/share/common-licenses/([\w.-]*\w)", notice.decode(errors="replace")):
            if (text := Path("/usr/share/common-licenses", name)).exists():
                shutil.copy(text, licences)
    sources = run("dpkg-query", "--show", "-f", "${Package}: ${source:Package}=${source:Version}\n", *sorted(packages))
    (licences / "SOURCES.txt").write_text(f"The libraries in hats.libs come from Debian. `apt-get source` fetches these:\n{sources}")


def main(build: Path) -> None:
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    os.environ["LD_LIBRARY_PATH"] = str(build / "lib/hats/private")  # where libcrypto is, if it is carried
    version = run(build / "bin/hats", "version").split()[1]
    with tempfile.TemporaryDirectory(prefix="hats-wheel-") as name:
        scratch = Path(name)
        tree = scratch / "tree"
        info = tree / f"hats-{version}.dist-info"
        shutil.copytree(HERE / "hats", tree / "hats", ignore=shutil.ignore_patterns("__pycache__"))
        stage_install(build, scratch, tree / "hats/_install")
        info.mkdir()
        stage_licences(tree / "hats/_install", info / "licenses")
        (info / "METADATA").write_bytes(METADATA.format(version=version).encode() + (HERE / "README.md").read_bytes())
        (info / "entry_points.txt").write_text("[console_scripts]\nhats = hats.__main__:main\n")
        platform = sysconfig.get_platform().replace("-", "_")
        (info / "WHEEL").write_text(f"Wheel-Version: 1.0\nGenerator: hats\nRoot-Is-Purelib: false\nTag: py3-none-{platform}\n")
        run(sys.executable, "-m", "wheel", "pack", "--dest-dir", scratch, tree)
        shutil.rmtree(build / "wheel", ignore_errors=True)
        run(sys.executable, "-m", "auditwheel", "repair", "--wheel-dir", build / "wheel", *scratch.glob("*.whl"))
    print("The wheel is", *(build / "wheel").glob("*.whl"))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
