"""Stages that need payloads."""

import decimal
import random

from hatstest import AT, codes, main
from stages import StageCase, stage



def reader(pointer="/v", **keys):
    return stage("log-reader", {"pointer": pointer}, **keys)


class Payloads(StageCase):
    def seal(self, lines):
        self.need_signing()
        self.log = self.write("log", "".join(f"{line}\n" for line in lines))
        self.hats("keygen", "acme", exit=0)
        self.hats("seal", "--signing-key", "acme.key", "--tenant", "acme", "--at", AT, "-o", "bundle", "log", exit=0)

    def judge(self, *stages, exit, args=("--payloads", "log")):
        return self.run_stages(*stages, args=args, bundle="bundle", key="acme.pub.json", exit=exit)

    def found(self, **keys):
        warnings = self.judge("payload", reader(**keys), exit=0)["warnings"]
        self.assertEqual([w["line"] for w in warnings], list(range(1, len(warnings) + 1)))
        return [(w["error_code"], int(w["field"]), w["expected"], w["actual"], w["message"]) for w in warnings]

    def test_typed_values(self):
        cases = {
            '{"v": 500}': ("INTEGER", 500, "50000", "500", "No."),
            '{"v": 12.5}': ("NUMBER", 0, "1250", "12.5", "No."),
            '{"v": "a\\/b"}': ("STRING", 0, "", "a/b", "Yes."),
            '{"v": "7"}': ("STRING", 0, "", "7", "No."),
            '{"v": true}': ("BOOL", 1, "", "true", "No."),
            '{"v": false}': ("BOOL", 0, "", "false", "No."),
            '{"v": null}': ("NULL", 0, "", "null", "No."),
            '{"v": [1, 2]}': ("ARRAY", 0, "", "[1, 2]", "No."),
            '{"v": {}, "%s": 1}' % ("long name" * 20): ("OBJECT", 0, "", "{}", "No."),
            '{"v": 1e99999999999999999999}': ("NUMBER", 0, "", "1e99999999999999999999", "No."),
            '{"v": 0e-99999999999999999999}': ("INTEGER", 0, "0", "0e-99999999999999999999", "No."),
            '{"w": 1}': ("NOTHING", 0, "", "", "No."),
            '{"v": 1, "v": 2}': ("AMBIGUOUS", 0, "", "", "No."),
            '{"v": 1} and more': ("NOT_JSON", 0, "", "", "No."),
        }
        self.seal(cases)
        for isolation in ("process", "none"):
            self.assertEqual(self.found(isolation=isolation), list(cases.values()))

    def test_numbers_are_exact(self):
        noise = random.Random(5)
        numbers = [str(2**63 + offset) for offset in (-1, 0, 1)] + ["18446744073709551616", "0.000", "1" + "0" * 40 + "e-38"]
        for _ in range(400):
            whole, fraction = (noise.randrange(10 ** noise.randrange(1, 12)) * 10 ** noise.randrange(4) for _ in range(2))
            numbers.append(f"{whole}{noise.choice(['', f'.{fraction}', f'.00{fraction}'])}"
                           f"{noise.choice(['', f'e{noise.randrange(-6, 14)}', f'E+0{noise.randrange(14)}'])}")
        numbers += [f"-{number}" for number in numbers]
        self.seal(f'{{"v": {number}}}' for number in numbers)

        def exact(number, places):
            value = decimal.Decimal(number).scaleb(places, decimal.Context(prec=100))
            return int(value) if value == int(value) and -(2**63) <= value < 2**63 else None

        self.assertEqual([entry[:3] for entry in self.found()], [
            ("NUMBER" if exact(n, 0) is None else "INTEGER", exact(n, 0) or 0, "" if exact(n, 2) is None else str(exact(n, 2)))
            for n in numbers])

    def test_without_the_whole_log_it_is_no_pass(self):
        self.seal(['{"v": 1}', '{"v": 2}'])
        self.assertEqual(codes(self.judge("payload", reader(), args=(), exit=3)), ["PAYLOADS_NEEDED"])
        self.assertIn("PAYLOADS_NEEDED", codes(self.judge(reader(), args=(), exit=3)))
        self.assertIn('must come after "payload"', self.judge(reader(), "payload", exit=2)["error"])
        self.log.write_text('{"v": 1}\n{"v": 3}\n')
        result = self.judge("payload", reader(), exit=1)
        self.assertIn("PAYLOADS_NOT_ALL_READ", codes(result))
        self.assertEqual([w["actual"] for w in result["warnings"]], ["1"])

    def test_an_entry_too_long_to_give(self):
        self.seal(['{"v": 1}', '{"v": "%s"}' % ("x" * 2**20)])
        result = self.judge("payload", reader(), exit=3)
        self.assertEqual(codes(result), ["PAYLOADS_NOT_ALL_READ"])
        self.assertIn("1 of the 2", result["failures"][0]["message"])

    def test_a_bad_pointer_is_the_stages_fault(self):
        self.seal(['{"v": 1}'])
        for isolation in ("process", "none"):
            self.assertIn("not a JSON Pointer", self.judge("payload", reader("v", isolation=isolation), exit=4)["error"])


if __name__ == "__main__":
    main()
