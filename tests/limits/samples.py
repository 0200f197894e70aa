"""Parts of files in each format, from which the rows are built."""

import json
import sys
import tarfile

from capped import GIB, KIB, sparse
from hatstest import SOURCE, VALID

sys.path.append(str(SOURCE / "tests" / "h33"))
import fixtures  # noqa: E402

H33_BUNDLE = fixtures.bundle()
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


def zstd_of_zeros(head, size):
    """A frame of one raw block and then blocks that repeat a zero, as RFC 8878 lays them out."""

    def block(kind, length, is_last=False):
        return (length << 3 | kind << 1 | is_last).to_bytes(3, "little")

    zeros = (block(1, 128 * KIB) + b"\0") * (size // (128 * KIB))
    return b"\x28\xb5\x2f\xfd\0\x50" + block(0, len(head)) + head + zeros + block(0, 0, True)
