"""Skills, intents and plans."""

import json
import random
import struct

import fixtures
import hatstest
from matrixtest import Case

DIGEST = fixtures.sha(fixtures.SKILL_TEXT).hex()


class Skills(Case):
    def digest(self, text, exit=0):
        return self.hats("matrix", "digest", self.write("a.mtx", text), exit=exit)

    def test_layout_is_not_hashed(self):
        for text in (fixtures.SKILL, "# note\n" + fixtures.SKILL.replace("\n", "\r\n").replace("=", " = ")):
            done = self.digest(text)
            self.assertEqual((done.stdout, done.stderr), (DIGEST + "\n", ""))
        self.assertEqual(self.hats("matrix", "digest", "--canonical", "a.mtx").stdout, fixtures.SKILL_TEXT)

    def test_errors_have_a_place_and_a_cause(self):
        for text, words in [("§A\né=-1\n", "a.mtx:2:3:"), ("\ufeff§A\n", "byte order mark"),
                            ("§A\nprompt\n\0end\n", "NUL byte"),
                            ("§A\n  # note\n", "indented comment"), ('§A\nx="open\n', "not closed"),
                            ("§A\nx=" + "[" * 10**5, "limit of 256"), ("§A\n" + "on unknown\n" * 10**5, "limit of 256")]:
            self.assertIn(words, self.digest(text, exit=2).stderr)

    def test_files_that_share_a_digest_are_warned_of(self):
        for odd, plain in [('a.prompt\nuser="x"\nend\n', 'prompt\nuser="x"\nend\n'),
                           ("slot a: b\n  least=1\n", "slot a: b\n  default=1\n"), ("a=true/b\n", "a=false/b\n"),
                           ("a=1\n\0b=2\n", "a=1\n"), ("§HASH\nb=2\n", "")]:
            done = self.digest("§A\n" + odd)
            self.assertEqual(done.stdout, self.digest("§A\n" + plain).stdout)
            self.assertIn("warning", done.stderr)

    def test_an_empty_file_is_warned_of(self):
        self.assertIn("is missing", self.digest("").stderr)

    def test_nothing_unsigned_passes_unasked(self):
        skill = self.write("a.mtx", fixtures.SKILL)
        self.expect(3, "UNSIGNED", skill)
        self.expect(0, "", skill, "--allow-unsigned")
        self.expect(0, "", skill, "--root", DIGEST.upper())
        self.expect(1, "ROOT_UNKNOWN", skill, "--root", "0" * 64, "--allow-unsigned")
        self.refused("64 hex digits", skill, "--root", "12")
        self.refused("nothing in this input is signed", skill, "--key", self.key)
        self.hats("replay", "--at", hatstest.AT, skill, exit=0)

    def test_a_stated_digest_must_hold(self):
        for digest, exit, codes in ((DIGEST, 0, ""), ("a" * 64, 1, "HASH_MISMATCH")):
            skill = self.write("a.mtx", fixtures.SKILL.replace("digest=", f'digest="{digest}"'))
            self.expect(exit, codes, skill, "--allow-unsigned")


class Intents(Case):
    def check(self, exit, codes, document, *args):
        return self.expect(exit, codes, self.write("i.json", document), "--allow-unsigned", *args)

    def test_each_rule(self):
        skill = ("--skill", self.write("a.mtx", fixtures.SKILL))
        self.check(0, "", fixtures.intent(), *skill)
        self.expect(3, "UNSIGNED", "i.json")
        self.check(1, "HASH_MISMATCH", {**fixtures.intent(), "prose": "more"})
        self.check(1, "HASH_MISMATCH", {**fixtures.intent(), "hash": ""})
        self.check(1, "SEED_MISMATCH", fixtures.intent(seed="0" * 64))
        self.check(1, "METADATA_INVALID", fixtures.intent(model_version="other"))
        self.check(1, "METADATA_INVALID", fixtures.intent(temperature=0.5))
        self.check(1, "METADATA_INVALID", fixtures.intent(snapshot="short"))
        self.check(1, "SKILL_MISMATCH", fixtures.intent(skill_version="2"), *skill)
        self.check(1, "SKILL_MISMATCH", fixtures.intent(), "--skill", self.write("b.mtx", "§B\n"))
        self.check(0, "", fixtures.hashed({"intent_id": "I1", "root": {"step": {"inputs": {}}}}))

    def test_ignored_members_are_warned_of(self):
        text = json.dumps(fixtures.intent())
        for odd in ('{"extra":1,' + text[1:], '{"id":"first",' + text[1:], text.replace('"actor"', '"Actor"')):
            self.assertEqual(hatstest.codes(self.check(0, "", odd), "warnings"), ["MATRIX_MEMBER_IGNORED"])

    def test_bad_input(self):
        for text, words in [('{"id":\n 3}', "i.json:2:2: id is a number"), ('{"frame":{},"frame":{}}', "merge"),
                            ('{"root":' + '{"children":[' * 10**4, "256"), ("[]", "needs an object")]:
            self.assertIn(words, self.hats("matrix", "hash", self.write("i.json", text), exit=2).stderr)

    def test_numbers_are_shortest(self):
        generator = random.Random(7)
        numbers = [2.0**n for n in range(-1074, 1024)]
        numbers += [struct.unpack(">d", fixtures.u64(generator.randrange(1, 0x7FF << 52)))[0] for _ in range(2000)]
        items = ",".join(f'{{"min":{number:.30e}}}' for number in numbers)
        path = self.write("i.json", f'{{"frame":{{"constraints":[{items}]}}}}')
        text = self.hats("matrix", "hash", "--canonical", path, exit=0).stdout
        for number, item in zip(numbers, json.loads(text, parse_float=str, parse_int=str)["frame"]["constraints"]):
            digits = [spelling.split("e")[0].replace(".", "").strip("0") for spelling in (item["min"], repr(number))]
            self.assertEqual((float(item["min"]), digits[0], "e" in item["min"]),
                             (number, digits[1], not 1e-6 <= number < 1e21))


if __name__ == "__main__":
    hatstest.main()
