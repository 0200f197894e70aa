"""The fact `timeline`, against a plain model of it."""

import json

from chains import START_MS, sealed, spelt
from hatstest import ACME_KEY, CONFORMANCE, SANITIZED, VALID, Case, main


def model(times, failed, undecided=()):
    step = 1
    while len(times) > 64 * step:
        step *= 2
    parts = []
    for start in range(0, len(times), step):
        nodes = range(start, min(start + step, len(times)))
        dated = [times[n] for n in nodes if times[n] is not None]
        parts.append([sum(n not in failed and n not in undecided for n in nodes), sum(n in failed for n in nodes),
                      *([min(dated), max(dated)] if dated else [])])
    first = min(failed, default=None)
    is_dated = first is not None and times[first] is not None
    return {"step": step, "parts": parts, "first_failure": [first, times[first]] if is_dated else None}


class Timeline(Case):
    def test_a_small_bundle_has_a_part_for_each_node(self):
        times = [1778855400000, 1778855401247, 1778855402891]
        self.assertEqual([spelt(time) for time in times],
                         [node["timestamp"] for node in json.loads(VALID.read_text())["nodes"]])
        self.assertEqual(self.verify("--key", ACME_KEY, VALID)["timeline"], model(times, ()))
        tampered = self.verify("--key", ACME_KEY, CONFORMANCE / "bundles" / "tampered-action.json")
        self.assertEqual(tampered["timeline"], model(times, {1, 2}))
        self.assertEqual(self.verify(CONFORMANCE / "bundles" / "bare.json")["timeline"], model(times, (), range(3)))

    def test_parts_merge_and_keep_counts_and_extremes_whatever_the_threads(self):
        times = [START_MS + n * n for n in range(131)]
        bundle = sealed(self, times)
        for count in (64, 65, 128, 129):
            cut = {name: value for name, value in bundle.items() if name != "seal"} | {"nodes": bundle["nodes"][:count]}
            self.assertEqual(self.verify(self.write("cut.json", cut))["timeline"], model(times[:count], ()))
        times[70], times[101] = -1000, None
        bundle["nodes"][70]["timestamp"] = spelt(-1000)
        bundle["nodes"][101]["timestamp"] = "noon"
        path = self.write("spoilt.json", bundle)
        for jobs in (1, 2, 7):
            self.assertEqual(self.verify("--jobs", jobs, path)["timeline"], model(times, {70, 71, 101, 102}))

    def test_a_part_without_times_has_counts_alone(self):
        bundle = json.loads(VALID.read_text())
        del bundle["nodes"][0]["timestamp"]
        timeline = self.verify(self.write("undated.json", bundle))["timeline"]
        self.assertEqual((timeline["parts"][0], timeline["first_failure"]), ([0, 1], None))

    def test_it_stays_small_for_a_long_chain(self):
        times = [START_MS + 7919 * n % 1000003 for n in range(10_000 if SANITIZED else 100_000)]
        bundle = json.loads(VALID.read_text()) | {"nodes": [{"timestamp": spelt(time)} for time in times]}
        timeline = self.verify(self.write("long.json", json.dumps(bundle)))["timeline"]
        self.assertEqual(timeline, model(times, range(len(times))))
        self.assertLess(len(json.dumps(timeline)), 3000)


if __name__ == "__main__":
    main()
