"""What the tests of isolation and of the ABI share: building plugins, and running pipelines of them."""

import json
import os
import shutil
from pathlib import Path

from hatstest import ACME_KEY, CONFORMANCE, SOURCE, TEST_PLUGINS, VALID, Case

HERE = Path(__file__).resolve().parent
SDK = SOURCE / "sdk" / "include"
CASES = {case["id"]: case for case in json.loads((CONFORMANCE / "cases.json").read_text())["cases"]}
FRAME_HASH = CASES["valid"]["frame_hash"]
CORE = {"version": 1, "reader": "schema", "checks": ["chain", "signature", "temporal"], "frame": "frame"}


def stage(plugin, settings=None, **keys):
    path = plugin if isinstance(plugin, Path) else TEST_PLUGINS / f"{plugin}.so"
    return {"plugin": str(path), "with": settings or {}, **keys}


def unruly(does, to="", during="batch", **keys):
    return stage("unruly", {"does": does, "to": str(to), "in": during}, **keys)


class StageCase(Case):
    def pipeline(self, *extensions, **core):
        return self.write("pipeline.yaml", {**CORE, "extensions": ["trust", *extensions], **core})

    def run_stages(self, *extensions, exit, args=(), bundle=VALID, key=ACME_KEY, env=None, **core):
        return self.verify("--pipeline", self.pipeline(*extensions, **core), "--key", key, *args, bundle, exit=exit, env=env)

    def need(self, program):
        if not shutil.which(program):
            self.skipTest(f"{program} is not installed")
        return program

    def compile(self, source, *flags, compiler=None, include=SDK):
        output = self.dir / f"built-{len(list(self.dir.glob('built-*')))}.so"
        self.run_program(compiler or os.environ.get("CC", "cc"), "-shared", "-fPIC", "-D_GNU_SOURCE", "-I", include,
                         source, *flags, "-o", output, exit=0)
        return output
