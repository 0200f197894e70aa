"""Record logs that an auditor can check offline, and check them.

To record, use `create_trail` and `Trail`, or `Handler` for the logging module. `hats.otel` has an
exporter of OpenTelemetry spans. To check, use `verify`, `audit` and `lines`.

The work is done by the C libraries of the `hats` command, which this package carries. Every call
into them releases the GIL.
"""

from ._errors import (
    ClosedError,
    DiskError,
    Error,
    FaultError,
    ForkError,
    InputError,
    NotVerifiedError,
)
from ._handler import Handler
from ._lines import Line, Lines, lines, trails
from ._native import hats_version
from ._results import Audit, Finding, Result
from ._trail import Trail, create_trail
from ._verify import audit, verify

__version__: str = hats_version().decode()

__all__ = [
    "Audit",
    "ClosedError",
    "DiskError",
    "Error",
    "FaultError",
    "Finding",
    "ForkError",
    "Handler",
    "InputError",
    "Line",
    "Lines",
    "NotVerifiedError",
    "Result",
    "Trail",
    "audit",
    "create_trail",
    "lines",
    "trails",
    "verify",
]
