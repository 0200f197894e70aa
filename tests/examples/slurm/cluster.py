"""A Slurm cluster of one node, with its own configuration, key and state, on loopback ports."""

import getpass
import ipaddress
import os
import shutil
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

PATH = f"{os.environ['PATH']}:/usr/sbin"
PROGRAMS = ("munged", "slurmctld", "slurmd", "sbatch", "scancel", "scontrol", "sinfo", "squeue")

# No cgroups and no accounting, so that it runs in a container and needs no root.
CONFIGURATION = """\
ClusterName=hats-test
SlurmctldHost={host}({address})
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={dir}/munge.socket
StateSaveLocation={dir}/state
SlurmdSpoolDir={dir}/spool
SlurmctldPidFile={dir}/slurmctld.pid
SlurmdPidFile={dir}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
# sbatch --wait asks more often when finished jobs are soon forgotten.
MinJobAge=4
NodeName=node NodeHostname={host} NodeAddr={address} CPUs=4
PartitionName=all Nodes=node Default=YES State=UP
"""


def wait_until(is_done, what, explain=lambda: ""):
    """Returns the first true value of is_done(). The limit only keeps a hang from lasting."""
    limit = time.monotonic() + 300
    while not (value := is_done()):
        if time.monotonic() > limit:
            raise TimeoutError(f"waiting for {what}\n{explain()}")
        time.sleep(0.1)
    return value


def free_ports(address):
    with socket.create_server((address, 0)) as first, socket.create_server((address, 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]


class Cluster:
    def __init__(self, add_cleanup):
        """Starts it. add_cleanup(function, *arguments) gets what must be undone, to run in reverse."""
        missing = [name for name in PROGRAMS if not shutil.which(name, path=PATH)]
        if missing:
            raise unittest.SkipTest(f"{', '.join(missing)} not found; run scripts/setup slurm")
        # The daemons can be bound to the address of the machine's name, and to no other.
        address = socket.gethostbyname(socket.gethostname())
        if not ipaddress.ip_address(address).is_loopback:
            raise unittest.SkipTest(f"this machine's name stands for {address}, which is not loopback")

        self.dir = Path(tempfile.mkdtemp(prefix="hats-slurm-"))
        add_cleanup(shutil.rmtree, self.dir)
        self.dir.chmod(0o755)  # munged insists
        (self.dir / "state").mkdir()
        (self.dir / "spool").mkdir()
        (self.dir / "munge.key").touch(0o600)
        (self.dir / "munge.key").write_bytes(os.urandom(128))
        (self.dir / "slurm.conf").write_text(CONFIGURATION.format(
            host=socket.gethostname().partition(".")[0], address=address, ports=free_ports(address),
            user=getpass.getuser(), dir=self.dir))
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("SLURM", "SBATCH"))}
        self.env.update(PATH=PATH, SLURM_CONF=str(self.dir / "slurm.conf"))

        self.daemons = []
        add_cleanup(self.stop_daemons)
        self.start("munged", "--foreground", f"--socket={self.dir}/munge.socket", f"--key-file={self.dir}/munge.key",
                   f"--pid-file={self.dir}/munged.pid", f"--seed-file={self.dir}/munge.seed")
        self.wait_until((self.dir / "munge.socket").exists, "munged")
        self.start("slurmctld", "-D")
        self.start("slurmd", "-D", "-N", "node")
        self.wait_until(lambda: self.run("sinfo", "-h", "-o", "%t", check=False) == "idle", "the node")
        add_cleanup(self.cancel_all)

    def start(self, *argv):
        with open(self.dir / f"{argv[0]}.log", "wb") as log:
            self.daemons.append(subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                                                 env=self.env, cwd=self.dir))

    def logs(self):
        return "\n".join(f"{log.name}:\n{log.read_text()[-3000:]}" for log in sorted(self.dir.glob("*.log")))

    def wait_until(self, is_done, what):
        def is_done_while_up():
            if any(daemon.poll() is not None for daemon in self.daemons):
                raise RuntimeError(f"a daemon has stopped\n{self.logs()}")
            return is_done()

        return wait_until(is_done_while_up, what, self.logs)

    def run(self, *argv, check=True):
        return subprocess.run(argv, env=self.env, check=check, stdout=subprocess.PIPE, text=True,
                              timeout=300).stdout.strip()

    def jobs(self, name):
        """The ids of the jobs of that name that have not ended, an array's tasks one by one."""
        return self.run("squeue", "-h", "--array", "--name", name, "-o", "%i").split()

    def cancel_all(self):
        self.run("scancel", "--partition", "all")
        self.wait_until(lambda: not self.run("squeue", "-h"), "an empty queue")

    def stop_daemons(self):
        for daemon in reversed(self.daemons):
            daemon.terminate()
            try:
                daemon.wait(30)
            except subprocess.TimeoutExpired:
                daemon.kill()
                daemon.wait()
