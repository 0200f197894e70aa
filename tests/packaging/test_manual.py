"""The manual pages and completions say what --help says."""

import os
import pty
import re
import select
import shlex
import shutil
import subprocess

from hatstest import BUILD, Case, main

SHARE = BUILD / "share"


class Manual(Case):
    def commands(self, *words):
        """(words, flags, subcommands, help) of a command and of all below it."""
        text = self.run_program(BUILD / "bin" / words[0], *words[1:], "--help", exit=0).stdout
        listed = re.search(r"(?s)\nCommands:\n(.*?)(\n\n|$)", text)
        names = re.findall(r"(?m)^  (\S+)", listed[1]) if listed else []
        yield words, set(re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", text)), names, text
        for name in names:
            yield from self.commands(*words, name)

    def everything(self):
        found = [*self.commands("hats"), *self.commands("hats-host")]
        self.assertIn(("hats", "pipeline", "show"), [entry[0] for entry in found])
        return found

    def need(self, tool):
        if not shutil.which(tool):
            self.skipTest(f"{tool} is not installed")

    def test_a_page_has_every_word_of_the_help(self):
        self.need("groff")
        pages = {}
        for path in (SHARE / "man/man1").iterdir():
            shown = self.run_program("groff", "-man", "-ww", "-Tascii", "-P-cbou", path, exit=0)
            self.assertEqual(shown.stderr, "", path)
            pages[path.stem] = set(shown.stdout.replace(".", " ").split())
        for words, _, names, text in self.everything():
            said = set(text.replace(".", " ").split()) - {"Usage:", "Options:", "Examples:", "Commands:", *names}
            self.assertEqual(said - pages["-".join(words[:2])], set(), words)

    def bash(self, *lines):
        """What bash offers for the last word of each list of words."""
        script = "".join(f"source {SHARE}/bash-completion/completions/{name}\n" for name in ("hats", "hats-host"))
        for words in lines:
            script += (f"COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}\n"
                       f"$(complete -p {words[0]} | cut -d ' ' -f 5); echo \"${{COMPREPLY[*]}}\"\n")
        done = self.run_program("bash", self.write("complete.bash", script), exit=0)
        self.assertEqual(done.stderr, "")
        return [set(line.split()) for line in done.stdout.splitlines()]

    def test_bash_offers_every_command_and_flag(self):
        found = self.everything()
        self.assertEqual(self.bash(*([*words, ""] for words, *_ in found)), [set(entry[2]) for entry in found])
        self.assertEqual(self.bash(*([*words, "--"] for words, *_ in found)),
                         [entry[1] | {"--help"} for entry in found])

    def test_bash_knows_values_from_flags(self):
        self.assertEqual(
            self.bash(["hats", "pipeline", "show", "--format", "j"],
                      ["hats", "pipeline", "show", "--format", "=", "t"],
                      ["hats", "pipeline", "show", "--format", "="],
                      ["hats", "verify", "--key", "-"],
                      ["hats", "verify", "--key", "=", "k", "seal", "--form"],
                      ["hats", "verify", "--", "--form"]),
            [{"json"}, {"text"}, {"text", "json"}, set(), {"--format"}, set()])

    def test_zsh_completes_on_a_terminal(self):
        self.need("zsh")
        self.write("bundle-one.json", "")
        self.write(".zshrc", f"fpath=({SHARE}/zsh/site-functions $fpath)\nautoload -U compinit; compinit -u -D\n"
                             "PS1='> '; hats() { print -r -- $* >> typed }; hats-host() { hats $* }\n")
        lines = [("hats pipel\tsh\t--form\tj\t", "pipeline show --format=json"),
                 ("hats verify --key bundle-o\t", "verify --key bundle-one.json"),
                 ("hats-host --allow-unsea\tbundle-o\t", "--allow-unsealed bundle-one.json")]
        lines += [(" ".join(words) + " --hel\t", " ".join([*words[1:], "--help"]))
                  for words, _, names, _ in self.everything() if not names]
        keys = [(typed + "\n").encode() for typed, _ in lines] + [b"exit\n"]
        terminal, inside = pty.openpty()
        self.addCleanup(os.close, terminal)
        shell = subprocess.Popen(["zsh", "-d", "-i"], stdin=inside, stdout=inside, stderr=inside, cwd=self.dir,
                                 env={"PATH": os.environ["PATH"], "ZDOTDIR": str(self.dir), "TERM": "vt100"},
                                 start_new_session=True)
        os.close(inside)
        self.addCleanup(shell.wait)
        self.addCleanup(shell.kill)
        for line in keys:
            shown = b""
            while b"\x1b[?2004h" not in shown:  # zsh turns this mode on when it is ready for a line
                self.assertTrue(select.select([terminal], [], [], 120)[0], shown)
                shown += os.read(terminal, 4096)
            os.write(terminal, line)
        shell.wait(120)
        self.assertEqual((self.dir / "typed").read_text().splitlines(), [result for _, result in lines])


if __name__ == "__main__":
    main()
