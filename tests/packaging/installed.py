"""Uses an installed hats as a user who is not root, and who knows nothing of the checkout."""

import json
import os
import pwd
import shutil
from pathlib import Path

from hatstest import BUILD, Case, codes

AT = "2026-05-15T14:30:00Z"
TOOLS = sorted({str(Path(shutil.which(tool)).parent) for tool in ("cmake", "cc", "make", "env")})


class Installed(Case):
    def setUp(self):
        super().setUp()
        self.dir.chmod(0o755)
        self.prefix = None
        self.new_home("home")

    def new_home(self, name):
        self.home = self.give(self.dir / name)

    def give(self, directory):
        """Makes the directory if need be, and hands all of it to the user."""
        directory.mkdir(exist_ok=True)
        if os.geteuid() == 0:
            self.run_program("chown", "-R", "nobody:", directory, exit=0)
        return directory

    def install(self, name="prefix"):
        self.run_program("cmake", "--install", BUILD, "--prefix", self.dir / name, exit=0)
        self.run_program("chmod", "-R", "a+rX", self.dir / name, exit=0)
        return self.dir / name

    def as_user(self, *argv, exit=0, cwd=None, **variables):
        nobody = pwd.getpwnam("nobody")
        drop = ["setpriv", f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups"]
        path = ([f"{self.prefix}/bin"] if self.prefix else []) + TOOLS + ["/usr/bin", "/bin"]
        kept = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
        variables = {"PATH": ":".join(path), "HOME": self.home, **kept, **variables}
        return self.run_program(*(drop if os.geteuid() == 0 else []), "env", "-i",
                                *(f"{name}={value}" for name, value in variables.items()), *argv,
                                exit=exit, cwd=cwd or self.home, timeout=1200)

    def result(self, *args, exit):
        return json.loads(self.as_user("hats", "verify", "--format", "json", "--at", AT, *args,
                                       exit=exit).stdout)

    def seal(self, name, *actions):
        """Writes the log NAME and seals it with the key acme, a node for each action."""
        self.write(self.home / name, "".join(
            json.dumps({"action_type": action, "timestamp": AT}) + "\n" for action in actions))
        self.give(self.home)
        self.as_user("hats", "seal", "--signing-key", "acme.key", "--tenant", "acme", "--per-line",
                     "--at", AT, name)
        return f"{name}.hats.json"

    def build_stage(self, name):
        self.as_user("hats", "plugin", "new", name)
        self.as_user("cmake", "-S", name, "-B", f"{name}/build")
        self.as_user("cmake", "--build", f"{name}/build")
        return f"{name}/build/{name}.so"

    def use(self, prefix):
        """keygen, seal, verify, replay and building a plugin, with the hats under `prefix`."""
        self.prefix = prefix
        self.assertNotEqual(self.as_user("id", "-u").stdout, "0\n")
        self.assertIn(f"Stages: {prefix.resolve()}/lib/hats/plugins\n", self.as_user("hats", "version").stdout)
        self.as_user("hats", "keygen", "acme")
        bundle = self.seal("agent.log", "READ_TICKET", "DELETE_DATABASE")
        trusted = ("--key", "acme.pub.json", bundle)
        verified = self.result("--payloads", "agent.log", *trusted, exit=0)
        self.assertEqual((verified["status"], verified["nodes_verified"]), ("VERIFIED", 2))
        self.as_user("hats-host", "--at", AT, *trusted)
        replayed = self.as_user("hats", "replay", "--at", AT, "--iterations", "3", bundle).stdout
        self.assertIn(verified["frame_hash"][:16], replayed)

        self.write(self.home / "forged.json", (self.home / bundle).read_text().replace("DELETE_", "BACKUP_"))
        self.give(self.home)
        self.result("--key", "acme.pub.json", "forged.json", exit=1)
        self.assertIn('<failure type="FAILED"', self.as_user("hats", "verify", "--format", "junit", *trusted,
                                                            "forged.json", exit=1).stdout)
        for name in ("bundle", "result"):
            self.assertIn("$schema", json.loads(self.as_user("cat", prefix / f"share/hats/schemas/{name}.schema.json").stdout))

        self.build_stage("careful")
        self.assertIn(f"Hats_DIR:PATH={prefix}/lib/cmake/Hats",
                      (self.home / "careful/build/CMakeCache.txt").read_text())
        self.assertIn("0 tests failed out of 2", self.as_user("ctest", "--test-dir", "careful/build").stdout)
        vetoed = self.result("--pipeline", "careful/pipeline.yaml", *trusted, exit=1)
        self.assertEqual(codes(vetoed), ["ACTION_FORBIDDEN"])
        self.assertEqual(vetoed["frame_hash"], verified["frame_hash"])

    def pack(self, build, generator, pattern):
        """The one package that CPack makes of a build tree."""
        self.run_program("cpack", "--config", build / "CPackConfig.cmake", "-G", generator,
                         "-B", self.dir / generator, exit=0)
        (package,) = (self.dir / generator).glob(pattern)
        return package

    def unpack_deb(self, package):
        self.run_program("dpkg-deb", "-x", package, self.dir / "root", exit=0)
        return self.dir / "root" / "usr"

    def unpack_tar(self, package):
        elsewhere = self.dir / "some where"
        elsewhere.mkdir()
        elsewhere.chmod(0o755)
        self.run_program("tar", "-xpzf", package, "-C", elsewhere, exit=0)
        (prefix,) = elsewhere.iterdir()
        return prefix
