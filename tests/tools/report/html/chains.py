"""Bundles whose nodes are dated as a test needs."""

import json
from datetime import datetime, timedelta, timezone

from hatstest import AT

START_MS = 1778803200000  # 2026-05-15T00:00:00Z
EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


def spelt(milliseconds):
    return (EPOCH + timedelta(milliseconds=milliseconds)).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def sealed(case, times):
    """A bundle with a node for each time, which key.pub.json in the scratch directory signed."""
    case.need_signing()
    case.hats("keygen", "key", exit=0)
    case.write("actions.jsonl", "".join(
        json.dumps({"action_type": "TOOL_CALL", "timestamp": spelt(time)}) + "\n" for time in times))
    case.hats("seal", "--signing-key", "key.key", "--tenant", "acme", "--per-line", "--at", AT,
              "actions.jsonl", exit=0)
    return json.loads((case.dir / "actions.jsonl.hats.json").read_text())
