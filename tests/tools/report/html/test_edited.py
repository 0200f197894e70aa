"""The writer on saved results that were edited: it shows no pass that they do not carry."""

import copy
import json
import re
from html.parser import HTMLParser

from hatstest import CONFORMANCE, SANITIZED, main
from pages import HOSTILE, RENDER, PageCase, lengthened, run_of

ABSENT = object()
WRONG = (ABSENT, None, True, -1, 2**63 - 1, -2**63, 1.5, "", HOSTILE, [], [[HOSTILE]], {HOSTILE[:-1]: HOSTILE})


def verdict_of(page):
    return re.search("<h1>(.*)</h1>", page)[1]


def paths(value, path=()):
    """Of each member, and of the first items of each list."""
    inner = value.items() if isinstance(value, dict) else enumerate(value[:4]) if isinstance(value, list) else ()
    for key, item in inner:
        yield (*path, key)
        if not (isinstance(key, int) and key > 0 and isinstance(item, (dict, list))):
            yield from paths(item, (*path, key))


def changed(value, path, new):
    value = copy.copy(value)
    if len(path) > 1:
        value[path[0]] = changed(value[path[0]], path[1:], new)
    elif new is ABSENT:
        del value[path[0]]
    else:
        value[path[0]] = new
    return value


class Nesting(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.open, self.faults = [], []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.open += [tag] if tag != "meta" else []

    def handle_endtag(self, tag):
        self.faults += [tag] if self.open.pop() != tag else []


class Edited(PageCase):
    def test_a_pass_needs_the_whole_result_to_agree(self):
        good = self.result("valid")
        spoilt = [("status", ABSENT), ("status", "verified"), ("status", "VERIFIED\0"), ("status", True),
                  ("status", "EMPTY"), ("exit_code", ABSENT), ("exit_code", 1), ("exit_code", "0"),
                  ("failures", ABSENT), ("failures", {}), ("failures", [7]), ("error", "it went wrong")]
        self.assertEqual([verdict_of(page) for page in self.render(run_of(good), run_of(good, good))], ["VERIFIED"] * 2)
        for run in (run_of(good), run_of(good, good)):
            for page in self.render(*(changed(run, ("bundles", 0, name), new) for name, new in spoilt),
                                    changed(run, ("bundles", 0), 7)):
                self.assertEqual(verdict_of(page), "NO VERDICT")
                self.assertNotIn('"verdict good"', page)
                self.assertEqual('"sign good"' in page, len(run["bundles"]) == 2)

    def test_a_summary_may_be_worse_than_its_results_but_not_better(self):
        good, bad = self.result("valid"), self.result("tampered-action")
        claims_a_pass = {"status": "VERIFIED", "exit_code": 0}
        for run, verdict in [
            (run_of(good, bad, **claims_a_pass), "NO VERDICT"), (run_of(bad, **claims_a_pass), "NO VERDICT"),
            (run_of(good, bad, status="PARTIAL", exit_code=3), "NO VERDICT"), (run_of(), "NO VERDICT"),
            (run_of(good, good, inputs=3), "NO VERDICT"), (run_of(good, inputs=2), "NO VERDICT"),
            (run_of(good, exit_code=2), "NO VERDICT"), (run_of(good) | {"summary": None}, "NO VERDICT"),
            (run_of(good, status="ERROR", exit_code=2), "ERROR"), (run_of(status="EMPTY"), "EMPTY"),
        ]:
            [page] = self.render(run)
            self.assertEqual(verdict_of(page), verdict, run["summary"])
            self.assertNotIn('"verdict good"', page)

    def test_a_shard_of_one_result_says_that_it_is_a_shard(self):
        [page] = self.render(run_of(self.result("valid"), shard={"index": 2, "count": 5}))
        self.assertIn("1 of 1 input verified, in shard 2 of 5 alone", page)
        self.assertIn(" --shard 2/5 evidence<", page)

    def test_any_member_may_be_missing_or_wrong(self):
        bad = lengthened(self.result("tampered-action"), 100, 7) | {
            "warnings": self.result("valid-unsigned-field")["warnings"], "omitted": {"NODE_HASH_MISMATCH": 5},
            "attributes": {"name": "value"}, "journal": {"seq": 1}}
        bad["stages"][0] |= {"sha256": "00" * 32, "facts": {}}
        for run in (run_of(bad), run_of(bad, repeat=2, shard={"index": 1, "count": 2})):
            for path in paths(run):
                pages = self.render(*(changed(run, path, new) for new in WRONG)) if path != ("repeat",) else []
                for page in pages:
                    self.assertNotRegex(page, '"verdict good"|<script|<img|]]>|[\u202e\u200f\x1b\r]', path)
                for nesting in map(Nesting, pages[:1] + pages[8:9]):
                    self.assertEqual((nesting.open, nesting.faults), ([], []), path)

    def test_nodes_are_drawn_as_holding_only_where_the_timeline_counts_them(self):
        good = run_of(self.result("valid"))
        holds, timeline = "signatures hold</li>", ("bundles", 0, "timeline")
        self.assertIn(holds, self.render(good)[0])
        for path, new in [((), ABSENT), (("step",), 2), (("parts",), [[1, 0]]), (("parts",), [[]] * 3),
                          (("parts",), [[2, 0]] * 3), (("parts",), [[1, 1]] * 3), (("parts",), [["1", 0]] * 3)]:
            self.assertNotIn(holds, self.render(changed(good, timeline + path, new))[0], new)

    def test_a_break_with_no_place_is_still_told(self):
        bad = self.result("tampered-action") | {"timeline": None}
        bad["failures"] = [bad["failures"][0] | {"node_id": None}]
        self.assertIn("The chain is broken, but no finding names the node.", self.render(run_of(bad))[0])

    def test_long_values_and_lists_are_cut_and_say_so(self):
        bad = self.result("tampered-action")
        bad |= {"failures": [bad["failures"][0] | {"error_code": f"CODE_{n}"} for n in range(5000)],
                "omitted": {"CODE_0": 70000}, "tenant_id": "<" * 100_000, "not_checked": ["x"] * 5000,
                "attributes": {f"a{n}": "b" for n in range(5000)}}
        [page] = self.render(run_of(bad))
        for words in ("4,900 findings", "70,000 further findings", "70,001 findings", "Other codes account for 4,960",
                      "&lt;… (cut)", "4,744 others", "4,936 others"):
            self.assertIn(words, page)
        self.assertLess(len(page), 100_000)

    def test_a_command_says_what_was_not_saved(self):
        good = self.result("valid")
        for run, command, note in [
            (run_of(good, options=None), "--at 2026-05-15T14:30:00.000Z FILE", "options of the run were not saved"),
            (run_of(good, good, sources=None), "--files-from LIST", "inputs was not saved"),
            (run_of(good, good, sources=["a"] * 201), "--files-from LIST", "too many inputs"),
            (run_of(good | {"input": "-"}), "FILE", "name was not recorded"),
        ]:
            [page] = self.render(run)
            self.assertRegex(page, f"{command}</pre>\n<p[^>]*>[^<]*{note}")

    def test_a_changed_line_of_a_log_is_no_break_of_the_chain(self):
        [page] = self.render(run_of(self.result("spans", "--payloads", CONFORMANCE / "logs" / "changed.log")))
        self.assertIn("Failure at node 2", page)
        self.assertNotIn("Break", page)

    def test_memory_and_size_stop_growing(self):
        results = [self.result(name) for name in ("valid", "valid", "tampered-action", "cut-short")]
        peaks, sizes = [], []
        for repeat in (7_500, 25_000):
            done = self.run_program("time", "-f", "%M", RENDER, stdin=json.dumps(run_of(*results, repeat=repeat)).encode(), exit=0)
            peaks.append(int(done.stderr))
            sizes.append(len(done.stdout))
        self.assertIn("50,000 of 100,000 inputs verified", done.stdout)
        self.assertIn("Left out of this table: 15,200 FAILED, 24,900 ERROR, 49,900 VERIFIED.", done.stdout)
        self.assertIn("Not shown here or in detail: 24,979 FAILED, 24,997 ERROR.", done.stdout)
        self.assertLess(max(sizes), 5_000_000)
        if not SANITIZED:  # whose allocator holds on to what is freed
            self.assertLess(peaks[1], peaks[0] + 4096)


if __name__ == "__main__":
    main()
