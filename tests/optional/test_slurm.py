"""The Slurm recipe, with the archive, on a real Slurm of one node that listens on loopback."""
import os
import socket
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from project import SOURCE, copy, drift, wait_for

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="slurmd needs root")
AUDIT = SOURCE / "recipes/slurm-audit"
CONFIGURATION = """ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={folder}/munge
SlurmUser=root
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
PlugStackConfig=/dev/null
MailProg=/bin/true
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=ALL Default=YES
"""


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]


@pytest.fixture(scope="module")
def slurm():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # a socket's path has to be short
        folder.chmod(0o755)
        (folder / "key").touch(0o600)
        (folder / "key").write_bytes(os.urandom(128))
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder, ports=free_ports()))
        settings = {"SLURM_CONF": str(folder / "slurm.conf")}

        def start(*command):
            # Slurm listens at the address of the host's name, so each daemon gets a name of its own.
            renamed = ["unshare", "--uts", "sh", "-c", 'hostname localhost && exec "$@"', "sh"]
            daemon = subprocess.Popen([*renamed, *command], env=os.environ | settings)
            stack.callback(daemon.wait)
            stack.callback(daemon.terminate)
        start("munged", "--foreground", f"--socket={folder}/munge", f"--key-file={folder}/key",
              f"--pid-file={folder}/munge.pid", f"--seed-file={folder}/seed")
        wait_for((folder / "munge").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D")
        wait_for(lambda: subprocess.run(["sinfo", "--noheader", "--format=%T"], env=os.environ | settings,
                                        capture_output=True).stdout == b"idle\n")
        yield settings


@pytest.fixture
def cluster(project, slurm, unpacked):
    project.environment |= slurm | {"PATH": f"{unpacked}/bin:{os.environ['PATH']}", "SBATCH_EXPORT": "NONE"}
    for name, text in ("a", (SOURCE / "examples/pythagoras.cl").read_text()), ("b", copy()), ("c", drift()):
        project.write(f"my kernels/{name}.cl", text)
    return project


@pytest.mark.parametrize("gate, status", [("none", 0), ("high", 1)])
def test_an_audit_in_shards_gives_the_report_and_status_of_one_run(cluster, gate, status):
    words = ["my kernels", "--no-cache", "--fail-on", gate]
    cluster.execute(AUDIT, "3", "100%a done", *words, status=status)
    printed = cluster.out
    assert printed == cluster.check(*words, status=status)
    cluster.check(*words, "--format", "json", status=status)
    assert cluster.read("100%a done/report.json") == cluster.out
    assert len(list((cluster.root / "100%a done").glob("shard-*.log"))) == 3


def test_shards_that_fail_are_an_error_that_shows_why(cluster):
    assert "--no-such-option" in cluster.execute(AUDIT, "2", "out", "my kernels", "--no-such-option", status=2)
