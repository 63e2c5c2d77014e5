"""Runs the example in three shards on a one-node Slurm, and compares with a local run.

    make slurm
    make slurm ARGS="naive_bayes svm"    # only these experiments

Needs root and Debian's slurmctld, slurmd, slurm-client, munge and iproute2. The daemons live in
private mount, network and process namespaces, so they cannot meet a Slurm that the machine has.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import yaml

from harness import EXAMPLE, ROOT, Project
from snapshots import differences, snapshot

TOOLS = ("unshare", "mount", "ip", "munged", "slurmctld", "slurmd", "sbatch")
NAMESPACES = ("unshare", "--mount", "--net", "--pid", "--mount-proc", "--kill-child")
# The first process of a namespace must collect its orphans, which a shell does.
INIT = ("sh", "-c", '"$@"; exit $?', "sh")
SLURM_CONF = """\
ClusterName=lexmill
SlurmctldHost={host}(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
MinJobAge=3600
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
"""
# This Slurm keeps no accounts to ask about jobs, and the plugin's first look comes after 40 s.
ON_SLURM = (
    "--workflow-profile=slurm",
    "--slurm-status-command=squeue",
    "--slurm-init-seconds-before-status-checks=1",
    "--seconds-between-status-checks=1",
)


@contextmanager
def slurm(folder):
    (folder / "etc").mkdir()
    host = os.uname().nodename.partition(".")[0]
    (folder / "etc/slurm.conf").write_text(SLURM_CONF.format(host=host, folder=folder))
    (folder / "munge.key").touch(0o600)
    (folder / "munge.key").write_bytes(os.urandom(128))
    # The job-step plugin drops SLURM_CONF, so the file must lie where Slurm looks by itself.
    call("mount", "--bind", folder / "etc", "/etc/slurm")
    call("ip", "link", "set", "lo", "up")
    # With no address but 127.0.0.1, the resolver takes the machine to have no IPv4.
    call("ip", "address", "add", "127.0.0.2/8", "dev", "lo")
    files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
    with ExitStack() as stack:

        def start(*command):
            log = stack.enter_context((folder / f"{command[0]}.log").open("w"))
            daemon = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
            stack.callback(daemon.terminate)

        start("munged", "--foreground", f"--socket={folder}/munge.socket", *files)
        wait_for((folder / "munge.socket").exists, folder)
        start("slurmctld", "-D", "-c")
        start("slurmd", "-D")
        wait_for(lambda: call("sinfo", "-h", "-o", "%T", check=False) == "idle", folder)
        yield


def call(*command, check=True):
    return subprocess.run(command, check=check, stdout=subprocess.PIPE, text=True).stdout.strip()


def wait_for(ready, folder):
    deadline = time.monotonic() + 60
    while not ready():
        if time.monotonic() > deadline:
            sys.exit("Slurm did not start:\n" + "".join(map(Path.read_text, folder.glob("*.log"))))
        time.sleep(0.2)


def compare(folder, names):
    config = yaml.safe_load((ROOT / "config/config.yaml").read_bytes()) | {"report": True}
    if names:
        config["experiments"] = {name: config["experiments"][name] for name in names}
    local, cluster = Project(folder / "local"), Project(folder / "cluster")
    local.folder.mkdir()
    cluster.folder.mkdir()
    local.run(config | {"corpus": str(EXAMPLE)})
    sharded = config | {"corpus": {"path": str(EXAMPLE), "shards": 3}}
    with slurm(folder):
        command = cluster.command(sharded, *ON_SLURM)
        # As in the manual, with no `--cores`.
        del command[(at := command.index("--cores")) : at + 2]
        subprocess.run(command, cwd=cluster.folder, env=cluster.env, check=True)
        jobs = call("squeue", "-h", "--states=all", "-o", "%T %m").splitlines()
    entries = [
        json.loads(path.read_bytes()) for path in cluster.results.glob("cache/*/*/done.json")
    ]
    assert any(entry["title"] == "Tokenizing (3 of 3)" for entry in entries)
    # Slurm ran every job but publishing, each once and with the memory that its rule declares.
    assert [job.split()[0] for job in jobs] == ["COMPLETED"] * (len(entries) - 1), jobs
    assert len({job.split()[1] for job in jobs}) > 1, jobs
    expected = snapshot(local.results)
    assert not (differing := differences(snapshot(cluster.results), expected)), differing
    print(f"{len(jobs)} Slurm jobs gave the same {len(expected)} files as the local run.")


def main():
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    os.environ.pop("SLURM_CONF", None)
    if os.geteuid() or not all(map(shutil.which, TOOLS)):
        sys.exit(__doc__)
    if sys.argv[1:2] != ["--inside"]:
        os.execvp(
            "unshare", [*NAMESPACES, *INIT, sys.executable, __file__, "--inside", *sys.argv[1:]]
        )
    with tempfile.TemporaryDirectory() as folder:
        # munged wants its socket in a folder that everyone can enter.
        os.chmod(folder, 0o755)
        compare(Path(folder), sys.argv[2:])


if __name__ == "__main__":
    main()
