"""What the tests of the runtime and the npm package share."""

import os
from pathlib import Path

from hatstest import HATS, SOURCE, Case

HERE = Path(__file__).resolve().parent
WEB_BUILD = Path(os.environ.get("HATS_WEB_BUILD", SOURCE / "build-web")).resolve()
TOOLS = SOURCE / "bindings" / "web" / "node_modules" / ".bin"
EXAMPLES = SOURCE / "examples"


class NodeCase(Case):
    def run_typescript(self, name, **options):
        """Bundles a file of this folder and runs it, in the directory that build_inputs.ts expects."""
        script = self.dir / "script.cjs"
        self.run_program(TOOLS / "esbuild", HERE / name, "--bundle", "--platform=node", f"--outfile={script}", exit=0)
        return self.run_program("node", script, cwd=SOURCE / "bindings" / "web",
                                env={"HATS_WEB_BUILD": str(WEB_BUILD), "HATS": str(HATS)}, exit=0, **options)
