"""An OpenTelemetry exporter that records spans in a trail. It needs `opentelemetry-sdk`."""

import base64
import math
import time
from collections.abc import Mapping, Sequence

from opentelemetry.sdk.trace import ReadableSpan, export
from opentelemetry.trace import SpanContext

from ._errors import Error, complain
from ._trail import Trail

__all__ = ["SpanExporter"]


def _plain(value: object) -> object:
    """An attribute as JSON can hold it. Bytes and floats that are not finite are spelt as in OTLP."""
    if isinstance(value, float) and not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, Mapping):
        return {name: _plain(member) for name, member in value.items()}
    if isinstance(value, (list, tuple)):
        return [_plain(item) for item in value]
    return value


def _time(nanoseconds: int | None) -> str | None:
    if nanoseconds is None:
        return None
    seconds, fraction = divmod(int(nanoseconds), 10**9)
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{fraction:09}Z"


def _ids(context: SpanContext | None) -> dict[str, object]:
    return {} if context is None else {"trace_id": f"{context.trace_id:032x}", "span_id": f"{context.span_id:016x}"}


def _line_of(span: ReadableSpan) -> dict[str, object]:
    scope = span.instrumentation_scope
    return {
        "name": span.name,
        **_ids(span.context),
        "parent_span_id": _ids(span.parent).get("span_id"),
        "kind": span.kind.name,
        "start_time": _time(span.start_time),
        "end_time": _time(span.end_time),
        "status": span.status.status_code.name,
        "status_message": span.status.description,
        "attributes": _plain(span.attributes or {}),
        "events": [
            {"name": event.name, "time": _time(event.timestamp), "attributes": _plain(event.attributes or {})}
            for event in span.events
        ],
        "links": [{**_ids(link.context), "attributes": _plain(link.attributes or {})} for link in span.links],
        "dropped": {"attributes": span.dropped_attributes, "events": span.dropped_events, "links": span.dropped_links},
        "resource": _plain(span.resource.attributes),
        "scope": None if scope is None else {"name": scope.name, "version": scope.version},
    }


class SpanExporter(export.SpanExporter):
    """Records each span as one line of JSON.

    Use it with `SimpleSpanProcessor`: recording only copies the line, and `BatchSpanProcessor` drops
    spans when its queue is full. A span that the trail refuses is reported on standard error.
    Shutting the exporter down leaves the trail open.
    """

    def __init__(self, trail: Trail, *, source: str = "spans") -> None:
        """`source` is the name of the log within the trail."""
        if not isinstance(trail, Trail):
            raise TypeError(f"the exporter takes an open hats.Trail, and not {type(trail).__name__}")
        self.trail = trail
        self.source = source

    def export(self, spans: Sequence[ReadableSpan]) -> export.SpanExportResult:
        """Records the spans. One that fails does not keep the others out."""
        result = export.SpanExportResult.SUCCESS
        for span in spans:
            try:
                self.trail.record(_line_of(span), source=self.source)
            except (Error, TypeError, ValueError) as error:
                complain(f"{error}. This span was not recorded: {span.name}")
                result = export.SpanExportResult.FAILURE
        return result

    def force_flush(self, timeout_millis: int = 30000) -> bool:
        """Waits until the spans are durable, and says whether they are."""
        try:
            self.trail.flush(timeout_millis / 1000)
        except Error:
            return False
        return True

    def shutdown(self) -> None:
        """Waits until the spans are durable."""
        if not self.trail.closed and not self.force_flush():
            complain("the last spans are not durable yet")
