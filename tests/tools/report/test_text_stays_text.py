"""Identifiers and file names that could act on a terminal, a parser or a browser, in every format."""

import itertools
import json
import os
import unicodedata
import xml.etree.ElementTree as ET
from html.parser import HTMLParser

from hatstest import ACME_KEY, AT, CONFORMANCE, VALID, Case, built_formats, main

FORMATS = built_formats("text", "json", "jsonl", "junit", "html")

# Each as it is, and as a person must see it. Every one holds "zq", which no report's own markup does.
IDENTIFIERS = {
    "<script>zq()</script>": None,
    "]]><zq/><![CDATA[": None,
    "--><zq><!--": None,
    "\" zq=\"1' zq='1": None,
    "&lt;zq&#x3e;&amp;": None,
    "=1+1,zq": None,
    "%s%n%zq": None,
    "zq\u202egnp.exe\u200f\u2066": r"zq\u{202e}gnp.exe\u{200f}\u{2066}",
    "zq\u2028VERIFIED": r"zq\u{2028}VERIFIED",
}
NAMES = {
    b"\x1b[2J\x1b]0;zq\x07": r"\u{1b}[2J\u{1b}]0;zq\u{7}",
    b"zq\nVERIFIED  forged\r\t": r"zq\u{a}VERIFIED  forged\u{d}\u{9}",
    b"zq\xff\xc0\x80\xed\xa0\x80": r"zq\xff\xc0\x80\xed\xa0\x80",
    "zq\x9b31m\x7f\uffff".encode(): r"zq\u{9b}31m\u{7f}\u{ffff}",
    **{text.replace("/", "").encode(): (shown or text).replace("/", "") for text, shown in IDENTIFIERS.items()},
}


class Page(HTMLParser):
    """What a browser would show, and apart from that what it would take as markup."""

    def __init__(self, source):
        super().__init__()
        self.shown, self.markup = "", []
        self.feed(source)
        self.close()

    def handle_starttag(self, tag, attrs):
        self.markup += [tag, *(f"{name}={value}" if name in ("href", "src", "style", "class", "id") else name
                               for name, value in attrs)]

    def handle_data(self, data):
        if self.cdata_elem:
            self.markup.append(data)
        else:
            self.shown += data

    def handle_comment(self, data):
        self.markup.append(data)

    unknown_decl = handle_pi = handle_comment


def strings_of(value):
    if isinstance(value, dict):
        value = [*value, *value.values()]
    return [value] if isinstance(value, str) else [
        text for item in (value if isinstance(value, list) else []) for text in strings_of(item)]


class TextStaysText(Case):
    def assert_inert(self, text):
        """Bytes that are not UTF-8 arrive here as surrogates."""
        self.assertEqual([c for c in text if c != "\n" and unicodedata.category(c) in ("Cc", "Cf", "Cs", "Cn", "Zl", "Zp")], [])
        self.assertNotRegex(text, r"(?m)^(VERIFIED  forged|=1\+1)")

    def read(self, form, output):
        """The text that a reader of this format gets."""
        if form in ("json", "jsonl"):
            self.assertNotRegex(output, r"[^\n -\x7f]")  # JSON leaves DEL as it is, and terminals ignore it
            return "\n".join(strings_of([json.loads(part) for part in (output.splitlines() if form == "jsonl" else [output])]))
        self.assert_inert(output)
        if form == "junit":
            elements = list(ET.fromstring(output).iter())
            markup = [name for element in elements for name in (element.tag, *element.attrib)]
            shown = "\n".join(text for element in elements for text in (*element.attrib.values(), element.text or ""))
        else:
            markup, shown = ((page := Page(output)).markup, page.shown) if form == "html" else ([], output)
        self.assertEqual([part for part in markup if "zq" in part or part == "script"], [])
        self.assert_inert(shown)
        return shown

    def check(self, inputs, texts, exit):
        """Each of `texts` is what JSON must hold, what a person must see, and whether it is a file's name."""
        verify = ("verify", "--at", AT, "--key", ACME_KEY)
        for saved in ("json", "jsonl"):
            self.hats(*verify, "--format", saved, "-o", f"saved.{saved}", *inputs, exit=exit)
        for source, form in itertools.product((None, "saved.json", "saved.jsonl"), FORMATS):
            with self.subTest(inputs=ascii(inputs), source=source, format=form):
                done = self.hats(*(("report", source) if source else (*verify, *inputs)), "--format", form, exit=exit)
                self.assert_inert(done.stderr)
                got = self.read(form, done.stdout) + (done.stderr if form == "text" else "")
                lone_json = source == "saved.json" or (not source and form == "json")
                for held, seen, is_name in texts:
                    if not (is_name and lone_json and inputs != ["in"]):  # one file's JSON does not name it
                        self.assertIn(held if form.startswith("json") else seen, got)

    def with_identifier(self, number, text):
        bundle = json.loads(VALID.read_text())
        bundle["nodes"][1]["action_type"] = bundle["tenant_id"] = bundle["session_id"] = text
        self.write(f"in/{number}.json", bundle | {"attributes": {"note": text}, text: 1})
        return f"in/{number}.json", (text, IDENTIFIERS[text] or text, False)

    def with_name(self, name, content):
        self.write(f"in/{os.fsdecode(name)}.json", content)
        return f"in/{os.fsdecode(name)}.json", (name.decode(errors="backslashreplace"), NAMES[name], True)

    def check_alone_and_together(self, files, exit):
        for path, text in files:
            self.check([path], [text], exit)
        self.check(["in"], [text for _, text in files], exit)

    def test_identifiers(self):
        self.check_alone_and_together([self.with_identifier(*pair) for pair in enumerate(IDENTIFIERS)], 1)

    def test_names_of_rejected_files(self):
        tampered = (CONFORMANCE / "bundles/tampered-action.json").read_bytes()
        self.check_alone_and_together([self.with_name(name, tampered) for name in NAMES], 1)

    def test_names_of_unreadable_files(self):
        self.check_alone_and_together([self.with_name(name, b'{"nodes": [') for name in NAMES], 2)

    def test_saved_results_in_which_every_string_was_edited(self):
        def edited(value, text):
            if isinstance(value, dict):
                return {name: item if name in ("status", "severity") else edited(item, text) for name, item in value.items()}
            return [edited(item, text) for item in value] if isinstance(value, list) else text if isinstance(value, str) else value

        result = self.verify("--key", ACME_KEY, self.with_identifier(0, "=1+1,zq")[0], exit=1)
        text = "\x1b[2J\n" + "".join(IDENTIFIERS)
        for form in FORMATS:
            with self.subTest(form):
                done = self.hats("report", "--format", form, self.write("edited.json", edited(result, text)), exit=1)
                self.assert_inert(done.stderr)
                self.assertIn("<script>zq()</script>", self.read(form, done.stdout))


if __name__ == "__main__":
    main()
