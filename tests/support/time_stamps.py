"""A time-stamping authority for tests: `openssl ts`, with its clock set by faketime."""

import subprocess
from pathlib import Path

SIGNER = "basicConstraints=critical,CA:false\nextendedKeyUsage=critical,timeStamping\n"
P256 = ("ec", "-pkeyopt", "ec_paramgen_curve:P-256")


def openssl(*args, cwd, at=None, stdin=b""):
    """Runs openssl and returns its output. `at` is a time such as 2026-05-15T14:30:00Z."""
    clock = ["faketime", "-f", at.replace("T", " ").rstrip("Z")] if at else []
    done = subprocess.run(["env", "TZ=UTC", *clock, "openssl", *map(str, args)], cwd=cwd, input=stdin, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


class Authority:
    """A root and a signer in a new directory. `pem` is the root, for a trust file."""

    def __init__(self, directory, since="2020-01-01T00:00:00Z", days=36500, key=P256, extensions=SIGNER):
        self.dir = Path(directory)
        self.dir.mkdir(parents=True)
        self.pem = self.dir / "root.pem"
        (self.dir / "signer.cnf").write_text(extensions)
        name = self.dir.name
        openssl("req", "-x509", "-newkey", *P256, "-nodes", "-keyout", "root.key", "-out", self.pem.name,
                "-subj", f"/CN={name} root", "-days", 36500, cwd=self.dir, at=since)
        request = openssl("req", "-new", "-newkey", *key, "-nodes", "-keyout", "signer.key", "-subj", f"/CN={name}", cwd=self.dir)
        openssl("x509", "-req", "-CA", self.pem.name, "-CAkey", "root.key", "-set_serial", 2, "-days", days,
                "-extfile", "signer.cnf", "-out", "signer.pem", cwd=self.dir, at=since, stdin=request)

    def answer(self, request, at=None, **settings):
        """The reply to a request. `settings` are those of the tsa section of openssl.cnf."""
        settings = {"serial": "serial", "signer_cert": "signer.pem", "signer_key": "signer.key", "signer_digest": "sha256",
                    "default_policy": "1.2.3.4", "digests": "sha1, sha256, sha512", "ess_cert_id_alg": "sha256", **settings}
        (self.dir / "ts.cnf").write_text("[t]\n" + "".join(f"{key} = {value}\n" for key, value in settings.items()))
        (self.dir / "request").write_bytes(request)
        return openssl("ts", "-reply", "-config", "ts.cnf", "-section", "t", "-queryfile", "request", cwd=self.dir, at=at)

    def stamp(self, digest, at=None, query=("-sha256", "-cert"), **settings):
        """A reply whose imprint is these bytes."""
        return self.answer(openssl("ts", "-query", "-digest", digest.hex(), *query, cwd=self.dir), at, **settings)
