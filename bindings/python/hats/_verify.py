"""`hats verify` and `hats audit`."""

import os
from collections.abc import Mapping
from ctypes import c_char_p, pointer, sizeof

from . import _native as c
from ._errors import InputError, error_of, printable
from ._lines import trails
from ._request import (
    Duration,
    Option,
    Path,
    Paths,
    Texts,
    Time,
    count_of,
    each_spelt,
    encoded,
    request_of,
)
from ._results import Audit, Result, result_of


def refuse_if_above_trails(path: str) -> None:
    """The command would search such a directory. The library only says that it is no evidence."""
    if os.path.isdir(path) and os.path.normpath(first := trails(path)[0]) != os.path.normpath(path):
        advice = f"name one, such as {first}, or check them all with hats.audit"
        raise InputError(printable(f"{path}: this is not a trail, but has trails beneath it; {advice}")) from None


def verify(
    path: Path,
    *,
    key: Paths | None = None,
    trust: Path | None = None,
    signer: Texts | None = None,
    rules: Path | None = None,
    since: Time | None = None,
    until: Time | None = None,
    source: Texts | None = None,
    checkpoint: Paths | None = None,
    max_gap: Duration | None = None,
    payloads: Path | None = None,
    options: Mapping[str, Option] | None = None,
    at: Time | None = None,
    pipeline: Path | None = None,
    jobs: int | None = None,
    max_unpacked: int | None = None,
) -> Result:
    """Says whether evidence is intact, complete and from a signer that you trust.

    `path` is a trail, an export of one trail, a bundle, or a log with its bundle beside it. For
    several trails use `audit`, which also notices a missing one, or loop over `trails(path)`.

    The keywords are the flags of `hats verify`:

    - `key`, `trust`, `signer`: whom to trust, by public key files, a trust file, or key ids. With
      none of these, the result is PARTIAL at best.
    - `rules`: a file of rules that the lines must keep.
    - `since`, `until`, `source`: the period and the sources of a trail to ask about.
    - `checkpoint`: checkpoints, got elsewhere, that the trail must agree with.
    - `max_gap`: the longest that the trail's recorder may have been down.
    - `payloads`: the log to compare with a bundle.
    - `options`: any other flag of a stage, such as `{"allow-unsealed": True}`.
    - `at`: the logical timestamp, by default the present.
    - `pipeline`, `jobs`, `max_unpacked`: the stages to run, the number of threads, and the most
      bytes that a compressed input may unpack to.

    Evidence that fails gives a false result. If there is no verdict, this raises `InputError` or
    `FaultError`.
    """
    whom = {"key": key, "trust": trust, "signer": signer}
    scope = {"since": since, "until": until, "source": source}
    checks = {"rules": rules, "payloads": payloads, "checkpoint": checkpoint, "max_gap": max_gap}
    request = request_of(at, jobs, {**whom, **scope, **checks}, options)
    request.max_unpacked = count_of("max_unpacked", max_unpacked, 64)
    if pipeline is not None:
        problem = c.hats_problem()
        request.pipeline = c.hats_pipeline_load(encoded(pipeline), problem)
        if request.pipeline is None:
            raise error_of(problem.exit_code, problem.message)
    result = None
    try:
        result = c.hats_verify(encoded(path), request)
        return result_of(result)
    except InputError:
        refuse_if_above_trails(os.fsdecode(path))
        raise
    finally:
        c.hats_result_free(result)
        c.hats_pipeline_free(request.pipeline)


def audit(
    paths: Paths,
    *,
    trust: Path,
    since: Time,
    until: Time,
    source: Texts | None = None,
    rules: Path | None = None,
    max_gap: Duration | None = None,
    checkpoints: Path | None = None,
    at: Time | None = None,
    jobs: int | None = None,
) -> Audit:
    """Says whether these are all the logs of every machine for a period, unchanged.

    `paths` are one or several trails, exports, or directories that have either beneath them. The
    `trust` file says which trails should exist. `checkpoints` is a directory of checkpoints that
    you got from the witnesses. The other keywords are as for `verify`.

    Where `hats audit` exits with 2 or 4, this raises `InputError` or `FaultError`. If the cause is
    one trail that cannot be read, the exception's `result` is the audit with all the others.
    """
    scope = {"since": since, "until": until, "source": source}
    run = request_of(at, jobs, {"trust": trust, **scope, "rules": rules, "max_gap": max_gap})
    words = each_spelt("paths", paths)
    handle = c.hats_audit_run(
        c.hats_audit_request(
            size=sizeof(c.hats_audit_request),
            run=pointer(run),
            paths=(c_char_p * len(words))(*words),
            path_count=len(words),
            checkpoints=None if checkpoints is None else encoded(checkpoints),
        )
    )
    try:
        result = Audit(c.take_text(c.hats_audit_report(handle, c.HATS_AUDIT_JSON_LINE)))
    finally:
        c.hats_audit_free(handle)
    if result.json["error"] is not None:
        raise error_of(result.exit_code, result.json["error"])
    if result.status == "ERROR":
        causes = [str(finding) for finding in result.failures if finding.severity in ("error", "fault")]
        raise error_of(result.exit_code, "; ".join(causes[:3]), result)
    return result
