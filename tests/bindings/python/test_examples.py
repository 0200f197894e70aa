"""The README, the exporter and the MCP example, with the real opentelemetry-sdk and mcp."""

import json
import re
import shutil
import sys
from contextlib import redirect_stderr
from importlib.metadata import metadata
from io import StringIO

import hats.otel
from hatstest import SOURCE, main
from installed import EXAMPLES, PythonCase, TrailCase
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SimpleSpanProcessor
from opentelemetry.trace import Link, SpanKind

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


class Pages(PythonCase):
    def run_blocks(self, page):
        """A `text` block is what the one before it prints. Returns all that they printed."""
        shutil.copytree(EXAMPLES, "examples")
        printed = []
        for language, text in BLOCK.findall(page):
            if language == "text":
                self.assertEqual(printed[-1], text)
            elif language == "python":
                done = self.run_program(sys.executable, self.write("block.py", text), exit=0)
                self.assertEqual(done.stderr, "")
                printed.append(done.stdout)
            elif not text.startswith("make wheel"):  # which is how we got here
                for command, _, code in (line.partition("# exit") for line in text.splitlines()):
                    printed.append(self.run_program("sh", "-c", command, exit=int(code or 0)).stdout)
        return printed

    def test_the_readme_in_the_wheel_is_the_guide_and_works(self):
        readme = metadata("hats").get_payload()
        self.assertEqual(readme.strip(), (SOURCE / "docs/guides/python.md").read_text().strip())
        self.run_blocks(readme)
        sources = [line.source for line in hats.lines("trail", key="agent.pub.json")]
        self.assertEqual(sources, ["messages", "actions", "log", "actions", "spans"])
        self.assertTrue(hats.verify("worker2", key="worker2.pub.json"))

    def test_the_rule_catches_the_mcp_clients_bad_call(self):
        good, bad, auditors = self.run_blocks((EXAMPLES / "mcp/README.md").read_text())
        self.assertEqual(good, "VERIFIED\n")
        self.assertRegex(bad, "^FAILED\nRULE_REFUND_TOO_LARGE: .*line 7 of tools.*\n$")
        self.assertIn("RULE_REFUND_TOO_LARGE", auditors)
        lines = [json.loads(line.data) for line in hats.lines("mcp-trail", key="mcp-agent.pub.json")]
        self.assertEqual([line["event"] for line in lines], ["call", "result"] * 4)
        self.assertEqual(lines[6]["arguments"], {"order": 17, "amount_cents": 99000})
        self.assertEqual(lines[7]["result"]["content"][0]["text"], "refunded 99000 cents for order 17")

    def test_the_benchmark_runs(self):
        self.assertIn("hats.Handler / FileHandler, CPU", self.run_program(sys.executable, SOURCE / "bench/python/run.py", "--quick", exit=0).stdout)


class Exporter(TrailCase):
    def tracer(self, processor):
        self.trail = self.open()
        self.exporter = hats.otel.SpanExporter(self.trail)
        self.provider = TracerProvider(resource=Resource({"service.name": "shop"}), shutdown_on_exit=False)
        self.provider.add_span_processor(processor(self.exporter))
        return self.provider.get_tracer("tests", "1.0")

    def test_a_span_keeps_what_it_had(self):
        tracer = self.tracer(BatchSpanProcessor)
        with self.assertRaises(KeyError), tracer.start_as_current_span("outer", start_time=1778855400_000000007) as outer:
            attributes = {"ratio": float("nan"), "bounds": (0.5, float("-inf")), "text": "a\nb", "big": 2**63 - 1}
            tracer.start_span("inner", kind=SpanKind.CLIENT, attributes=attributes, links=[Link(outer.context, {"why": "test"})]).end()
            raise KeyError("lost")
        self.provider.shutdown()
        self.trail.close()
        first, second = (json.loads(text, parse_constant=self.fail) for text in self.texts(source="spans"))
        ids = {"trace_id": f"{outer.context.trace_id:032x}", "span_id": f"{outer.context.span_id:016x}"}
        self.assertEqual(first["attributes"], {"ratio": "NaN", "bounds": [0.5, "-Infinity"], "text": "a\nb", "big": 2**63 - 1})
        self.assertEqual((first["kind"], first["trace_id"], first["parent_span_id"]), ("CLIENT", *ids.values()))
        self.assertEqual(first["links"], [{**ids, "attributes": {"why": "test"}}])
        self.assertEqual((first["resource"], first["scope"]), ({"service.name": "shop"}, {"name": "tests", "version": "1.0"}))
        self.assertEqual((second["start_time"], second["status"], second["parent_span_id"]), ("2026-05-15T14:30:00.000000007Z", "ERROR", None))
        self.assertEqual(second["events"][0]["attributes"]["exception.type"], "KeyError")

    def test_a_rule_reads_spans(self):
        tracer = self.tracer(SimpleSpanProcessor)
        tracer.start_span("refund", attributes={"shop.amount": 70}).end()
        self.assertTrue(self.exporter.force_flush())
        self.trail.close()
        for most, status in ((100, "VERIFIED"), (50, "FAILED")):
            self.write("rules.yaml", f"rules:\n- code: LIMIT\n  message: Too much.\n  require: /attributes/shop.amount <= {most}\n"
                                     "- code: FRESH\n  message: Too old.\n  time_at: /end_time\n  max_age: 1d\n")
            self.assertEqual(hats.verify("trail", key="app.pub.json", rules="rules.yaml").status, status)

    def test_the_last_batch_of_a_provider_that_is_older_than_the_import(self):
        self.python("""
            from opentelemetry.sdk.trace import TracerProvider, export
            provider = TracerProvider()
            import hats.otel
            provider.add_span_processor(export.BatchSpanProcessor(hats.otel.SpanExporter(hats.Trail("trail"))))
            provider.get_tracer("tests").start_span("last").end()
        """)
        self.assertEqual([json.loads(text)["name"] for text in self.texts()], ["last"])
        self.assertRaises(TypeError, hats.otel.SpanExporter, "trail")

    def test_a_span_that_is_not_recorded_is_reported(self):
        span = self.tracer(SimpleSpanProcessor).start_span("late")
        self.trail.close()
        with redirect_stderr(StringIO()) as errors:
            span.end()
            self.assertEqual(self.exporter.export([span]).name, "FAILURE")
        self.assertEqual(errors.getvalue().count("This span was not recorded: late"), 2)


if __name__ == "__main__":
    main()
