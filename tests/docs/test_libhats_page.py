"""The page on libhats names the functions of the header, and its program works."""

import os
import re
import shutil

from hatstest import HATS, SOURCE, Case, main

PAGE = (SOURCE / "docs" / "reference" / "libhats.md").read_text()


class LibhatsPage(Case):
    def test_every_function_is_described(self):
        header = (SOURCE / "host" / "include" / "hats" / "hats.h").read_text()
        functions = set(re.findall(r"^HATS_API [^(]*?(\w+)\(", header, re.MULTILINE))
        self.assertIn("hats_verify", functions)
        named = set(re.findall(r"`(hats_\w+)`", PAGE))
        self.assertEqual(functions - named, set())
        self.assertEqual(named - set(re.findall(r"\w+", header)), set())

    def test_the_program(self):
        self.write("check.c", re.search(r"```c\n(.*?)```", PAGE, re.DOTALL)[1])
        shutil.copytree(SOURCE / "examples", self.dir / "examples")
        commands = re.search(r"```sh\n(.*?)```", PAGE, re.DOTALL)[1]
        script = re.sub(r"^(.*?) +# exit (\d)$", r'code=0; \1 || code=$?; test "$code" = \2', commands, flags=re.MULTILINE)
        sanitizers = os.environ.get("HATS_SANITIZE")
        env = {"PATH": f"{HATS.parent}:{os.environ['PATH']}", "CFLAGS": f"-fsanitize={sanitizers}" if sanitizers else ""}
        printed = self.run_program("bash", "-ex", "-c", script, env=env, exit=0).stdout.split()
        self.assertEqual((printed[0], printed[-1]), ("VERIFIED", "ERROR"))
        self.assertIn("NODE_HASH_MISMATCH", printed)


if __name__ == "__main__":
    main()
