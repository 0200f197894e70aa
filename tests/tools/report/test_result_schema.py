"""result.schema.json describes every result that hats prints, and nothing that it does not."""

import json

import schemas
from hatstest import ACME_KEY, AT, CONFORMANCE, SOURCE, TEST_PLUGINS, VALID, main
from schemas import CASES, GONE, changed, fixtures_of, h33

core, matrix = fixtures_of("support"), fixtures_of("extensions/matrix")
TAMPERED = CONFORMANCE / "bundles/tampered-action.json"
ISOLATED = {"plugin": str(TEST_PLUGINS / "unruly.so")}  # the probe may need a sanitizer's library


class ResultSchema(schemas.Case):
    schema_file = "result.schema.json"
    sign, key, report = h33.Case.sign, h33.Case.key, h33.Case.report

    def undescribed(self, kind, value):
        """The schema is open, for its readers' sake, so it does not itself notice a new member."""
        inside = {"bundles": "result", "failures": "finding", "warnings": "finding", "stages": "stage",
                  "summary": "summary", "journal": "journal"}
        kind = "links" if value.get("input") == "(the series)" else kind
        described = {*self.schema["$defs"][kind]["properties"],
                     *(self.schema["$defs"]["links"]["properties"] if kind == "series" else ())}
        found = {f"{kind}.{name}" for name in value if name not in described}
        for name in inside.keys() & value.keys():
            for item in value[name] if isinstance(value[name], list) else [value[name]]:
                found |= self.undescribed(inside[name], item)
        return found

    def fits(self, value, kind="result"):
        self.assertEqual(self.complaints(value), [], value)
        self.assertEqual(self.undescribed(kind, value), set())
        return value

    def results_of_trails(self):
        for name in ("erased", "erased-by-recorder", "loss", "long-gap", "head-cut"):
            result = self.fits(self.verify("--trust", "trust/plain.yaml", "--source", "*", f"trails/{name}", cwd=SOURCE / "tests/data/trail"))
            self.assertEqual(self.undescribed("trail", result["trail"]), set())
            yield result

    def results_of_bundles(self):
        for case in CASES:
            yield json.loads(self.hats("verify", "--format", "json", *case["args"], cwd=CONFORMANCE).stdout)
        salted = self.seal("log", 3, "--salted")
        self.hats("disclose", salted, "log", "--lines", "2", "-o", "excerpt.json", exit=0)
        yield self.verify("--key", "acme.pub.json", "--excerpt", "excerpt.json", salted, exit=0)
        yield self.verify("--key", "acme.pub.json", "--payloads", "log", "--rules",
                          SOURCE / "examples/rules/payments.yaml", salted)
        yield from self.fits(self.verify("--key", "acme.pub.json", "--series", "--payloads", ".", salted, exit=0), "series")["bundles"]
        self.hats("journal", "init", "audit", "--actor", "Audit", exit=0)
        for _ in range(2):
            yield self.verify("--journal", "audit", "--key", ACME_KEY, VALID, exit=0)
        many = changed(core.bundle(), "nodes", [7] * 1002)
        yield self.verify(self.write("many.json", many), exit=1)

    def results_of_other_stages(self):
        for pipeline in (core.with_probe_as_check(), core.pipeline(extensions=["trust", ISOLATED])):
            yield self.verify("--pipeline", self.write("p.yaml", pipeline), "--key", ACME_KEY, VALID, exit=0)

    def results_of_h33(self):
        for document in (h33.bundle(), h33.receipt(), h33.receipt(head=b""), changed(h33.bundle(), "version", 2)):
            yield self.verify("--allow-unsigned", self.write("h33.json", document))
        yield self.verify("--bundle", self.write("about", b""), self.write("h33.json", self.report()))

    def results_of_matrix(self):
        store, run = matrix.busy_store()
        key = self.write("executor.pub", matrix.SIGNER.public.hex())
        for name, content in matrix.run_files(run).items():
            self.write(f"I1/{name}", content)
        snapshot = matrix.archive(matrix.under("cortex/a/store", matrix.pebble([store.sealed()])) +
                                  matrix.under("journal/I1", matrix.run_files(run)))
        for signed in ("I1", self.write("envelope.cbor", matrix.envelope(run[0])[1]), self.write("a.tar.zst", snapshot)):
            yield self.verify("--key", key, signed, exit=0)
        for name, content in (("a.mtx", matrix.SKILL), ("intent.json", matrix.intent()),
                              ("dump.jsonl", matrix.dump(store.sealed()))):
            yield self.verify(self.write(name, content), exit=3)

    def errors(self):
        yield self.verify("absent.json", exit=2)
        yield self.verify(self.write("junk", b"\xff\x1b"), exit=2)
        yield self.verify("--no-such-flag", VALID, exit=2)
        yield self.verify(VALID, at="soon", exit=2)
        yield self.verify("--pipeline", self.write("p.yaml", "version: 7"), VALID, exit=2)
        for stage in (core.probe(mistake="silent"), {**ISOLATED, "with": {"does": "crash", "in": "batch"}}):
            faulty = core.pipeline(extensions=["trust", stage])
            yield self.verify("--pipeline", self.write("p.yaml", faulty), VALID, exit=4)

    def test_it_is_a_schema(self):
        self.validator.check_schema(self.schema)

    def test_every_kind_of_result_fits(self):
        self.need_feature("H33", "ISOLATION", "JOURNAL", "MATRIX", "RULES")
        results = [*self.results_of_bundles(), *self.results_of_other_stages(), *self.results_of_h33(),
                   *self.results_of_matrix(), *self.results_of_trails(), *self.errors()]
        for result in results:
            self.fits(result)
            alone = {name: value for name, value in result.items() if name != "input"}
            self.assertEqual(self.hats("report", self.write("saved", alone), exit=result["exit_code"]).stderr, "")
        self.assertEqual({name for result in results for name in result},
                         set(self.schema["$defs"]["result"]["properties"]))

    def lines_fit(self, *args, exit):
        *results, last = map(json.loads, self.hats(*args, "--format", "jsonl", exit=exit).stdout.splitlines())
        for result in results:
            self.fits(result)
        return self.fits(last, "last_line")["summary"]

    def test_many_results_fit(self):
        run = ("verify", "--at", AT, "--key", ACME_KEY)
        self.write("one.json", self.verify(VALID, exit=3))
        self.hats(*run, "--shard", "1/2", "--format", "jsonl", "-o", "half.jsonl", VALID, exit=0)
        summaries = []
        for args, exit in (((*run, CONFORMANCE / "bundles"), 1), ((*run, VALID, "absent.json"), 2),
                           ((*run, "--shard", "1/2", VALID), 0), ((*run, "--shard", "2/2", VALID), 0),
                           (("report", "one.json"), 3), (("report", "half.jsonl"), 2), (("report", "absent"), 2),
                           (("verify", "--no-such-flag"), 2)):
            summaries.append(self.lines_fit(*args, exit=exit))
            whole = json.loads(self.hats(*args, "--format", "json", exit=exit).stdout)
            self.fits(whole, "batch" if "bundles" in whole else "result")
        self.assertEqual({summary["status"] for summary in summaries}, set(self.schema["$defs"]["batch_status"]["enum"]))

    def test_a_spoiled_batch_does_not_fit(self):
        batch = self.verify(VALID, TAMPERED, exit=1)
        self.assert_spoils(batch, [
            *((name, GONE) for name in batch), *((f"summary.{name}", GONE) for name in self.schema["$defs"]["summary"]["required"]),
            *((f"summary.{name}", 1.5) for name in batch["summary"]), ("status", "VERIFIED"), ("bundles.0.input", GONE),
            ("bundles.1.status", "OK"), ("summary.counts.ERROR", GONE), ("summary.shard", {"index": 0, "count": 2})])
        self.assert_spoils({"summary": batch["summary"]}, [("summary.format", "hats-results-2"), ("status", "VERIFIED")])

    def test_a_series_fits(self):
        for exit, *bundles in ((0, VALID), (1, VALID, TAMPERED, "absent.json"), (2, VALID, "absent.json")):
            args = ("--key", ACME_KEY, "--series", *bundles)
            whole = self.fits(self.verify(*args, exit=exit), "series")
            self.assert_spoils(whole, [(name, GONE) for name in whole])
            self.lines_fit("verify", *args, exit=exit)
            self.fits(json.loads(self.hats("report", "--format", "json", self.write("series.json", whole)).stdout), "batch")

    def test_a_new_member_is_noticed(self):
        result = self.verify(TAMPERED, exit=1)
        for path, named in (("mood", "result.mood"), ("failures.0.mood", "finding.mood"), ("stages.1.mood", "stage.mood")):
            self.assertEqual(self.undescribed("result", changed(result, path, 1)), {named})
        self.fits(changed(result, "stages.1.facts.mood", [{}]))

    def assert_spoils(self, value, changes):
        self.assertEqual(self.complaints(value), [])
        for path, new in changes:
            self.assertNotEqual(self.complaints(changed(value, path, new)), [], (path, new))

    def test_a_spoiled_result_does_not_fit(self):
        failed, error = self.verify(TAMPERED, exit=1), self.verify("absent.json", exit=2)
        self.assert_spoils(error, [*((name, GONE) for name in error), ("error", None), ("exit_code", 0)])
        self.assert_spoils(self.verify("--key", ACME_KEY, VALID, exit=0), [
            ("status", "EMPTY"), ("status", "OK"), ("status", "PARTIAL"), ("exit_code", 3), ("error", "no"),
            ("failures", failed["failures"]), ("frame_result", "FAILED"), ("run_digest", None)])
        self.assert_spoils(failed, [
            *((name, 1.5) for name in failed), ("frame_hash", str.upper), ("nodes_total", -1),
            ("logical_timestamp", AT), ("answers.intact.answer", True), ("answers.trusted", GONE),
            ("failures.0.severity", "warning"), ("failures.0.error_code", "odd"), ("failures.0.message", GONE),
            ("warnings", failed["failures"]), ("stages.0.role", "judge"), ("stages.0.facts", []), ("signers", [1])])


if __name__ == "__main__":
    main()
