"""Parts of files in each format, from which the rows are built."""

import hashlib
import json
import runpy
import struct
import tarfile

from capped import GIB, KIB, sparse
from hatstest import SOURCE, VALID

H33_BUNDLE = runpy.run_path(SOURCE / "tests" / "extensions" / "h33" / "fixtures.py")["bundle"]()
PEBBLE = runpy.run_path(SOURCE / "tests" / "extensions" / "matrix" / "fixtures.py")["pebble"]([{b"k": b"v"}])
BUNDLE = json.loads(VALID.read_text())
HEADER = json.dumps({name: value for name, value in BUNDLE.items() if name not in ("nodes", "seal", "keys")})[:-1]
NODES = HEADER + ', "nodes": ['
H33 = '{"version": "0.2", '
H33_END = '"export_metadata": {}, "timeline": {}}'
PIPELINE = "version: 1\nreader: schema\nchecks: [chain, signature, temporal]\nframe: frame\nextensions:\n"
HUGE = sparse(8 * GIB)


def padded(text, size):
    return text.encode().ljust(size)


def with_member(name, value):
    return json.dumps({**BUNDLE, name: value})


def with_node_member(name, value):
    return with_member("nodes", [{**BUNDLE["nodes"][0], name: value}])


def tar_header(name, size=0):
    header = tarfile.TarInfo(name)
    header.size = size
    return header.tobuf()


def vendor_archive(stages=1, binaries=1, files=2, size=0, signatures=0, path="f0"):
    stage = "".join(f'<binary platform="linux-p{i}" path="f0" certification="f1"/>' for i in range(binaries))
    names = [path, *(f"f{i}" for i in range(1, files))]
    manifest = (
        '<bundle format="1"><vendor>a</vendor><licence name="MIT"/>'
        + "".join(f'<stage id="s{i}" version="1.0.0" abi-major="1" abi-minor="0">{stage}</stage>' for i in range(stages))
        + "".join(f'<file path="{name}" size="{size}" sha3-256="{"0" * 64}"/>' for name in names)
        + "</bundle>"
    ).encode()
    rest = b"".join(tar_header(f"signatures/{i:064x}.json") for i in range(signatures))
    return tar_header("manifest.xml", len(manifest)) + manifest + bytes(-len(manifest) % 512) + rest + bytes(1024)


def locked_key(n=2, r=2, p=1):
    """A secret key file that is whole but for its costs, as docs/reference/keys.md lays it out."""
    parts = {"key_id": 32, "salt": 16, "nonce": 12, "tag": 16, "secret": 1377}
    check = hashlib.sha3_256(b"HATSKEY1" + bytes(32) + struct.pack("<3I", n, r, p) + bytes(16 + 12 + 16 + 1377))
    return json.dumps({"hats_secret_key": 1, "encryption": "scrypt-aes-256-gcm", "scrypt_n": n, "scrypt_r": r, "scrypt_p": p,
                       **{name: "00" * size for name, size in parts.items()}, "check": check.hexdigest()[:16]})


def zstd_of_zeros(head, size):
    """A frame of one raw block and then blocks that repeat a zero, as RFC 8878 lays them out."""

    def block(kind, length, is_last=False):
        return (length << 3 | kind << 1 | is_last).to_bytes(3, "little")

    zeros = (block(1, 128 * KIB) + b"\0") * (size // (128 * KIB))
    return b"\x28\xb5\x2f\xfd\0\x50" + block(0, len(head)) + head + zeros + block(0, 0, True)
