"""hats replay --vary."""

import json

from hatstest import ACME_KEY, AT, CONFORMANCE, SANITIZED, VALID, main
from vendoring import VendorCase


class Vary(VendorCase):
    def replay(self, *args, exit=0, **options):
        return json.loads(self.hats("replay", "--format", "json", "--at", AT, *args, exit=exit, **options).stdout)

    def changed(self, quirk, *lines):
        report = self.replay("--vary", "--pipeline", self.pipeline(self.quirk(quirk), *lines), VALID, exit=4)
        self.assertEqual(report["status"], "NON_DETERMINISTIC")
        return [variation["name"] for variation in report["variations"] if variation["changed"]], report

    def test_it_agrees_with_a_plain_replay(self):
        for bundle, exit in [(VALID, 0), (CONFORMANCE / "bundles" / "nodes-swapped.json", 1)]:
            plain = self.replay("--key", ACME_KEY, "--frame-out", "plain", bundle, exit=exit)
            varied = self.replay("--key", ACME_KEY, "--frame-out", "varied", "--vary", bundle, exit=exit)
            self.assertEqual(set(varied) - set(plain), {"variations", "variation_error"})
            for member in set(plain) - {"iterations", "per_iteration_ms", "total_duration_ms"}:
                self.assertEqual(varied[member], plain[member], member)
            self.assertEqual(varied["iterations"], len(varied["variations"]))
            self.assertEqual((self.dir / "plain").read_bytes(), (self.dir / "varied").read_bytes())

    def test_a_pipe_more_iterations_and_the_present(self):
        self.assertEqual(self.replay("--vary", "-n", "25", stdin=VALID.read_bytes())["iterations"], 25)
        done = self.hats("replay", "--vary", "-n", "2", "--at", "now", "--expect", "0" * 64, VALID, exit=1)
        self.assertIn("Result: DETERMINISTIC", done.stdout)
        self.assertRegex(done.stdout, "Unchanged by: time zone.*batch size.*thread.*heap")
        self.assertIn("one for each variation", done.stderr)

    def test_unreadable_input_is_an_error(self):
        done = self.hats("replay", "--vary", "--at", AT, CONFORMANCE / "bundles" / "cut-short.json", exit=2)
        self.assertIn("cut-short.json", done.stderr)

    def test_time_zone(self):
        names, report = self.changed("zone", "isolation: none")
        self.assertEqual(names, ["time zone +13:45", "time zone -11:00"])
        self.assertEqual(report["divergent_iterations"], [3, 4])
        self.assertEqual(report["first_difference"], {"stage": "quirk", "record_kind": "node", "node_id": 0})

    def test_locale(self):
        names, _ = self.changed("environment", "isolation: none")
        self.assertEqual({name.split()[0] for name in names}, {"locale"})

    def test_batch_size_and_threads(self):
        self.assertIn("batch size 1", self.changed("batch")[0])
        self.assertEqual(self.changed("threads", "isolation: none")[0], ["5 threads with batch size 1"])

    def test_heap(self):
        for lines in [[]] if SANITIZED else [[], ["isolation: none"]]:  # ASan has a heap of its own
            names, _ = self.changed("heap", *lines)
            self.assertEqual(names[:2], ["heap filled with 0x5a", "heap filled with 0xa5"])

    def test_cpu(self):
        pipeline = self.pipeline(self.quirk("cpu"))
        names = [variation["name"] for variation in self.replay("--vary", VALID)["variations"]]
        if "CPU back end portable" in names:
            done = self.hats("replay", "--vary", "--at", AT, "--pipeline", pipeline, VALID, exit=4)
            self.assertIn("  Changed by: CPU back end portable\n", done.stdout)
        self.replay("--vary", "--pipeline", pipeline, VALID, env={"HATS_CPU": "portable"})

    def test_a_crash_is_a_difference(self):
        for lines, cause in [([], "quirk"), (["isolation: none"], "signal")]:
            names, report = self.changed("crash", *lines)
            self.assertIn("batch size 1", names)
            self.assertIn(cause, report["variation_error"])

    def test_no_variation_is_blamed_for_an_address(self):
        done = self.hats("replay", "--vary", "--at", AT, "--pipeline", self.pipeline(self.quirk("address")), VALID, exit=4)
        self.assertIn("Changed by: a fresh process alone", done.stdout)


if __name__ == "__main__":
    main()
