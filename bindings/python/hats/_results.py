"""Views of the JSON that the libraries give. They hold nothing else, so they can be pickled."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from . import _native as c
from ._errors import error_of, printable

Status: TypeAlias = Literal["VERIFIED", "PARTIAL", "FAILED", "CHAIN_BREAK", "ERROR"]

REPORT_FORMATS = {
    "text": c.HATS_AUDIT_TEXT,
    "json": c.HATS_AUDIT_JSON,
    "junit": c.HATS_AUDIT_JUNIT,
    "html": c.HATS_AUDIT_HTML,
}


@dataclass(frozen=True)
class Finding:
    """One failure or warning. `hats explain CODE` says what it means and what to do."""

    code: str
    severity: str
    """Such as "failure", "undecided" or "warning"."""
    message: str
    """It may quote evidence. `str(finding)` is safe to print."""
    json: dict[str, Any] = field(repr=False, hash=False)
    """All its members, such as `log` for the line that it is about, or an audit's `machine`."""

    def __str__(self) -> str:
        machine = f" on {self.json['machine']}" if self.json.get("machine") else ""
        return printable(f"{self.code}{machine}: {self.message}")


class Verdict:
    """What a result and an audit share."""

    json: dict[str, Any]
    """What the command prints with `--format json`."""
    status: Status
    exit_code: int
    """What the command exits with: 0 for VERIFIED, 1 for FAILED or CHAIN_BREAK, 3 for PARTIAL."""
    failures: tuple[Finding, ...]
    """What keeps it from being VERIFIED, including what could not be decided."""
    warnings: tuple[Finding, ...]
    not_checked: tuple[str, ...]
    """What even a pass does not establish."""

    def __init__(self, text: str) -> None:
        self.json = json.loads(text)
        self.status = self.json["status"]
        self.exit_code = self.json["exit_code"]
        self.failures = self._findings("failures")
        self.warnings = self._findings("warnings")
        self.not_checked = tuple(self.json["not_checked"])

    def _findings(self, member: str) -> tuple[Finding, ...]:
        return tuple(Finding(one["error_code"], one["severity"], one["message"], one) for one in self.json[member])

    def __bool__(self) -> bool:
        """True only for VERIFIED. PARTIAL is not a pass."""
        return self.status == "VERIFIED"

    def __str__(self) -> str:
        """The status and the first failure."""
        if not self.failures:
            return self.status
        more = f" (and {len(self.failures) - 1} more)" if len(self.failures) > 1 else ""
        return f"{self.status}: {self.failures[0]}{more}"

    def __repr__(self) -> str:
        return f"<hats.{type(self).__name__} {self}>"


class Result(Verdict):
    """The verdict on one trail, bundle or log. It is true only if the status is VERIFIED."""

    @property
    def run_digest(self) -> str | None:
        """The same on every machine, for the same evidence, options and `at`. None for an ERROR."""
        digest: str | None = self.json["run_digest"]
        return digest


class Audit(Verdict):
    """The verdict on a period across machines. It is true only if the status is VERIFIED."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._saved = text.encode()

    @property
    def machines(self) -> dict[str, Status]:
        """Each machine's status, by its name."""
        return {machine["name"]: machine["status"] for machine in self.json["machines"]}

    def report(self, format: Literal["text", "json", "junit", "html"] = "text") -> str:
        """What `hats audit --format FORMAT` prints. Nothing is verified again."""
        if format not in REPORT_FORMATS:
            raise ValueError(f"the formats are {', '.join(REPORT_FORMATS)}, and not {format!r}")
        audit = c.hats_audit_merge(c.hats_memory_file(b"the audit", self._saved, len(self._saved)), 1)
        try:
            return c.take_text(c.hats_audit_report(audit, REPORT_FORMATS[format]))
        finally:
            c.hats_audit_free(audit)


def result_of(pointer: int) -> Result:
    """Copies a hats_result."""
    result = Result(c.take_text(c.hats_result_json(pointer)))
    if result.status == "ERROR":
        raise error_of(result.exit_code, result.json["error"], result)
    return result
