"""Runs the commands that the docs show.

A page's ```sh blocks run in order under `bash -e`, in a scratch directory with a copy of examples/.
A command that should fail ends with `# exit N`. A block that starts with `# file: NAME` is written
to NAME, and so is one without comments after "this as `NAME`:". A block after
`<!-- tested by: PATH -->` is left to that file, which must exist.
"""

import os
import re
import shlex
import shutil

from hatstest import BUILD, CAN_SIGN, SOURCE, Case, main

PAGES = sorted([*SOURCE.glob("*.md"), *(SOURCE / "docs").rglob("*.md")])
BLOCK = re.compile(r"(?:<!-- tested by: (\S+) -->\s*|this as `(\S+)`:\s*)?^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FILE = re.compile(r"(?:#|/\*|//) file: (\S+)")
EXPECTS = re.compile(r"^((?:.*\\\n)*.*?) +# exit (\d)$", re.MULTILINE)


class Pages(Case):
    def script_of(self, page):
        steps = []
        for tester, saved_as, language, text in BLOCK.findall(page.read_text()):
            if tester:
                self.assertTrue((SOURCE / tester).exists(), tester)
            elif saved_as or FILE.match(text):
                name = saved_as or FILE.match(text)[1]
                steps.append(f'mkdir -p "$(dirname {name})"; printf %s {shlex.quote(text)} >{name}')
            elif language == "sh":
                steps.append(EXPECTS.sub(r'code=0; { \1; } || code=$?; test "$code" = \2', text))
        return "\n".join(steps)

    def test_commands(self):
        for page in PAGES:
            with self.subTest(page.name):
                script = self.script_of(page)
                if not CAN_SIGN and re.search("hats keygen|--crypto", script):
                    self.need_signing()
                home = self.dir / page.relative_to(SOURCE).with_suffix("")
                shutil.copytree(SOURCE / "examples", home / "examples")
                env = {"PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}", "HATS_HOME": str(home / "hats-home")}
                self.run_program("bash", "-ex", "-o", "pipefail", "-c", script, cwd=home, env=env, exit=0)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for target in re.findall(r"\]\((?!https?:)([^)#]+)", BLOCK.sub("", page.read_text())):
                self.assertTrue((page.parent / target).exists(), f"{page.name} links to {target}")


if __name__ == "__main__":
    main()
